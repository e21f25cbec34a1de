"""Computes every frame of a standalone figure, within a size limit."""

import math
import time
from collections.abc import Hashable
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import msgspec
import numpy as np

from knnviz.analysis.curve import compute_curve
from knnviz.analysis.fit import Fit, create_displayed_fit, create_displayed_fits
from knnviz.analysis.formatting import SCALE_ADJECTIVES
from knnviz.analysis.metric_display import format_metric_title
from knnviz.analysis.models import MODELS, format_model_title, format_slide_title, get_model_kind
from knnviz.analysis.prediction import predict_query
from knnviz.analysis.tree_search import get_unfinished_search
from knnviz.analysis.verdict import HIDDEN_VERDICT, build_verdict
from knnviz.cancellation.checkpoints import yield_to_scheduler
from knnviz.core.arrays import Floats
from knnviz.drawing import picture
from knnviz.drawing.curve import Chart
from knnviz.drawing.labels import draw_labels
from knnviz.drawing.marks import Mark, Pane, Picture
from knnviz.drawing.progressive import FULL_SIZE
from knnviz.export.curve import build_chart_painter, build_curve_chart
from knnviz.export.standalone.answer_tables import (
    GridNeighbors,
    GridVotes,
    convert_verdict,
    tabulate_baseline,
)
from knnviz.export.standalone.blobs import BlobStore, encode_json
from knnviz.export.standalone.messages import (
    Figure,
    FigureControl,
    FigureCurve,
    FigureFrame,
    FigureModel,
    GridFrame,
    StoredPane,
    StoredPicture,
)
from knnviz.fast.sweep import ProgressCallback
from knnviz.scene import axes, edits
from knnviz.scene.kind import Kind
from knnviz.scene.options import Model
from knnviz.scene.positive_class import get_positive_slot, supports_threshold
from knnviz.scene.scene import Scene

_MAX_DEFAULT_K = 25
_PREFERRED_KS = (1, 5, 15, 3, 25, 9, 7, 2)  # These are dropped last, from the end.
_MIN_K_COUNT = 8  # The grid gets coarser before fewer values of k are offered.
_COARSER_GRID_SIZES = (51, 26, 11)
_MAX_BASELINE_GRID_SIZE = 51  # Models other than kNN predict one location at a time.
_MAX_NEIGHBOR_COUNT = 1_100_000  # In one table: locations times the largest k.
_MAX_FULL_POINT_COUNT = 1_000  # With more points, only `_PREFERRED_KS` are offered by default.
_MAX_INLINE_MARK_BYTES = 600
_CONTROL_LABELS = {"k": "k", "metric": "Metric", "scale": "Scaling", "weights": "Weights"}


@dataclass(frozen=True)
class FigureChoices:
    """The values offered for the first model, besides its own, and the figure's limits."""

    ks: tuple[int, ...] = ()
    metrics: tuple[str, ...] = ()
    scales: tuple[str, ...] = ()
    weights: tuple[str, ...] = ()
    moves_query: bool = True
    max_bytes: int = 900_000  # Only the scene's own k on the coarsest grid may exceed it.
    max_cpu_seconds: float = math.inf  # After this much, no further value of k is added.
    grid_size: int = 101  # The maximum number of query locations along an axis.
    min_grid_size: int = 0  # To fit `max_bytes`, the grid gets no coarser than this.
    shading_size: int = FULL_SIZE
    has_curve: bool = True
    is_slide: bool = False  # Titles omit "Euclidean", as on the app's slides.


def list_default_ks(scene: Scene) -> tuple[int, ...]:
    """Return the values of k to offer for `scene`: 1 to 25, or fewer if it has many points."""
    is_large = len(scene.points) > _MAX_FULL_POINT_COUNT
    return tuple(sorted(_PREFERRED_KS) if is_large else range(1, _MAX_DEFAULT_K + 1))


def add_figure(
    blobs: BlobStore, scene: Scene, choices: FigureChoices, progress: ProgressCallback | None = None
) -> str:
    """Store the figure of `scene` in `blobs`, and return its name for `<knn-figure>`."""
    return blobs.add_json(build_figure(blobs, scene, choices, progress))


def build_figure(
    blobs: BlobStore, scene: Scene, choices: FigureChoices, progress: ProgressCallback | None = None
) -> Figure:
    """Store the frames of `scene` in `blobs`, and return their index.

    To stay within `choices.max_bytes`, values of k are dropped, and then the grid gets coarser.
    Raise ValueError if `scene` has no board.
    """
    if not scene.on_board:
        raise ValueError("A standalone figure needs a board: 2 features, or 1 for a regression.")
    options = _list_options(scene, choices)
    ks = options.pop("k")
    variants = [dict(zip(options, row, strict=True)) for row in product(*options.values())]
    initial_count, max_size = len(blobs), blobs.size + choices.max_bytes
    grids = _list_grids(scene, choices, max(ks + [model.k for model in scene.models[1:]]))
    cpu_deadline = time.thread_time() + choices.max_cpu_seconds
    for grid in grids:
        blobs.truncate(initial_count)
        builder = _FrameBuilder(blobs, grid, max(ks), choices)
        frames: dict[tuple[Any, ...], str] = {}
        offered_ks: list[int] = []
        for k in ks:
            if progress:
                progress(len(offered_ks) / len(ks))
            previous_count = len(blobs)
            new_frames = {
                (k, *variant.values()): builder.add_frame(edits.set_model(scene, k=k, **variant))
                for variant in variants
            }
            if offered_ks and blobs.size > max_size:
                blobs.truncate(previous_count)
                break
            frames |= new_frames
            offered_ks.append(k)
            if time.thread_time() > cpu_deadline:
                break
        is_final = (
            len(offered_ks) >= min(len(ks), _MIN_K_COUNT) or time.thread_time() > cpu_deadline
        )
        if is_final and blobs.size <= max_size:
            break
    options = {"k": sorted(offered_ks)} | options
    return Figure(
        [_build_control(scene.models[0], name, values) for name, values in options.items()],
        {",".join(map(str, key)): name for key, name in frames.items()},
        list(scene.query),
        [coordinates.tolist() for coordinates in grid],
        [(slot, name) for slot, name in scene.classes],
        get_positive_slot(scene) if supports_threshold(scene) else None,
        picture.build_styles(scene),
    )


def _list_options(scene: Scene, choices: FigureChoices) -> dict[str, list[Any]]:
    """Return each control's values. Those of k are in order of priority, the scene's own first."""
    model = scene.models[0]
    if not MODELS[model.kind].has_k:
        choices = FigureChoices()
    row_count = len(create_displayed_fit(scene).rows)
    ks = sorted((k for k in choices.ks if k <= row_count), key=lambda k: (k % 2 == 0, k))
    preferred_ks = [k for k in _PREFERRED_KS if k in ks]
    offered = {"metric": choices.metrics, "scale": choices.scales, "weights": choices.weights}
    return {"k": list(dict.fromkeys([model.k, *preferred_ks, *ks]))} | {
        name: list(dict.fromkeys([*values, getattr(model, name)]))
        for name, values in offered.items()
    }


def _build_control(model: Model, name: str, values: list[Any]) -> FigureControl:
    def format_label(value: Any) -> str:
        if name == "metric":
            return format_metric_title(model.replace_fields(metric=value).unfitted_metric)
        return {**SCALE_ADJECTIVES, "distance": "1/d"}.get(value, str(value))

    texts, labels = list(map(str, values)), list(map(format_label, values))
    return FigureControl(name, _CONTROL_LABELS[name], texts, labels, str(getattr(model, name)))


def _list_grids(scene: Scene, choices: FigureChoices, max_k: int) -> list[list[Floats]]:
    """Return the grids to try, finest first. Each has the query's coordinates along each axis."""
    if not (choices.moves_query and scene.view.query and len(create_displayed_fit(scene).rows)):
        return [[]]
    max_size = choices.grid_size
    if scene.kind is not Kind.CURVE:
        max_size = min(max_size, int((_MAX_NEIGHBOR_COUNT / min(max_k, len(scene.points))) ** 0.5))
        if not all(MODELS[model.kind].has_k for model in scene.models):
            max_size = min(max_size, _MAX_BASELINE_GRID_SIZE)

    def build_axis(limits: tuple[float, float], size: int) -> Floats:
        decimals = axes.count_decimals(limits, scene.view.snap)
        values = [round(value, decimals) + 0.0 for value in np.linspace(*limits, size).tolist()]
        return np.unique(np.clip(values, *limits))

    sizes = [
        max_size,
        *(size for size in _COARSER_GRID_SIZES if choices.min_grid_size <= size < max_size),
    ]
    ranges = scene.ranges[: len(scene.columns)]
    return [[build_axis(limits, size) for limits in ranges] for size in sizes]


class _FrameBuilder:
    """Stores frames, and reuses the searches, tables and charts that several frames have."""

    def __init__(
        self, blobs: BlobStore, grid: list[Floats], max_k: int, choices: FigureChoices
    ) -> None:
        self._blobs, self._grid, self._max_k, self._choices = blobs, grid, max_k, choices
        self._searches: dict[Hashable, GridNeighbors] = {}
        self._tables: dict[Model, str] = {}
        self._charts: dict[Model, Chart | None] = {}

    def add_frame(self, scene: Scene) -> str:
        """Store the `FigureFrame` of `scene`, and return its name."""
        yield_to_scheduler()
        fits = create_displayed_fits(scene)
        frame = FigureFrame(
            self._store_picture(picture.draw_board(fits, self._get_shading_size(scene))),
            [_build_model(fit, self._choices.is_slide) for fit in fits],
            self._build_curve(scene) if self._choices.has_curve and not scene.view.hidden else None,
            self._build_grid_frame(scene) if self._grid else None,
        )
        return self._blobs.add_json(frame)

    def _build_grid_frame(self, scene: Scene) -> GridFrame:
        # As in the app, a row that was the query trains again once the query has moved.
        scene = replace(scene, query_id=None, query_trains=False)
        fits = create_displayed_fits(scene)
        board = picture.draw_board(fits, self._get_shading_size(scene), with_query=False)
        for fit, pane in zip(fits, board.panes, strict=True):
            if not scene.view.hidden and get_model_kind(fit).has_k:
                pane.inside.append(picture.draw_links(fit, fit.k))
                pane.above.append(picture.NEIGHBOR_MARKERS)
            elif not scene.view.hidden and (result := predict_query(fit)):
                pane.inside += picture.draw_class_outlines(fit, result)
            pane.above += draw_labels(scene, pane.query, []) + picture.draw_query(scene)
        tables = [None if scene.view.hidden else self._add_table(fit) for fit in fits]
        return GridFrame(self._store_picture(board), tables)

    def _get_shading_size(self, scene: Scene) -> int:
        """Return the shading's width in pixels. An image takes far more bytes than regions."""
        return self._choices.shading_size // (2 if scene.kind is Kind.SURFACE else 1)

    def _add_table(self, fit: Fit) -> str:
        """Store the `AnswerTable` of `fit`, and return its name."""
        if fit.settings in self._tables:
            return self._tables[fit.settings]
        if get_model_kind(fit).has_k:
            max_k = max(self._max_k, fit.k)
            key = fit.settings.unfitted_metric.name, fit.settings.p, fit.settings.scale, max_k
            if key not in self._searches:
                self._searches[key] = GridNeighbors(self._blobs, fit, self._grid, max_k)
            table = GridVotes(fit, self._searches[key]).tabulate(self._blobs)
        else:
            table = tabulate_baseline(self._blobs, fit, self._grid)
        self._tables[fit.settings] = self._blobs.add_json(table)
        return self._tables[fit.settings]

    def _build_curve(self, scene: Scene) -> FigureCurve | None:
        """Return the curve with the scene's k marked, or None if the first model has no curve."""
        key = scene.models[0].replace_fields(k=1)
        if key not in self._charts:
            errors = compute_curve(scene) if MODELS[key.kind].has_k else None
            self._charts[key] = build_curve_chart(scene, errors) if errors else None
        if (chart := self._charts[key]) is None:
            return None
        painter, k = build_chart_painter(scene, chart, 1, 1), scene.models[0].k
        current = f" At k = {k}: {chart.labels[k - 1]}." if k <= len(chart.labels) else ""
        return FigureCurve(
            self._store_picture(painter.picture),
            painter.styles,
            [(name, pen) for name, _, pen in chart.lines],
            chart.best_name,
            f"The curve of {chart.y_name} against k, with the {chart.best_name}.{current}",
        )

    def _store_picture(self, board: Picture) -> StoredPicture:
        base = self._blobs.add_json(msgspec.structs.replace(board, panes=[]))
        return StoredPicture(base, [self._store_pane(pane) for pane in board.panes])

    def _store_pane(self, pane: Pane) -> StoredPane:
        inside, above, overlay, footer = (
            [self._store_mark(mark) for mark in layer]
            for layer in (pane.inside, pane.above, pane.overlay, pane.footer)
        )
        return StoredPane(
            pane.query, pane.neighbors, inside, above, overlay, footer, pane.keys, pane.bar
        )

    def _store_mark(self, mark: Mark) -> Mark | str:
        """Return `mark` if it is small, or else the name of a blob that other frames can share."""
        encoded = encode_json(mark)
        return mark if len(encoded) <= _MAX_INLINE_MARK_BYTES else self._blobs.add_bytes(encoded)


def _build_model(fit: Fit, is_slide: bool) -> FigureModel:
    """Return the title of `fit`, and its verdict at the scene's own query."""
    view, verdict = fit.scene.view, None
    if view.query and view.hidden:
        verdict = convert_verdict(fit, HIDDEN_VERDICT, None)
    elif view.query:
        result = None if get_unfinished_search(fit) else predict_query(fit)
        verdict = convert_verdict(fit, build_verdict(fit), result)
    format_title = format_slide_title if is_slide else format_model_title
    return FigureModel(format_title(fit.settings, fit.k), verdict, fit.threshold)
