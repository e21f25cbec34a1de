"""Builds the board's display list. Every size, color and drawing order is decided here."""

from typing import NamedTuple

import numpy as np

from knnviz.analysis import ground_truth, samples, shapes
from knnviz.analysis.curve import compute_predictions
from knnviz.analysis.fit import Fit, get_held_out_fold
from knnviz.analysis.formatting import format_count, format_exact, format_percent, format_rounded
from knnviz.analysis.metric_display import METRIC_DISPLAYS
from knnviz.analysis.models import get_model_kind
from knnviz.analysis.prediction import predict_query
from knnviz.analysis.results import QueryResult, Vote
from knnviz.analysis.shading import DISAGREEMENT_THRESHOLD, compute_shading, find_disagreement
from knnviz.analysis.tree_search import TreeSearch, can_use_tree, run_tree_search
from knnviz.drawing import distances, folds, layers, marks, overlays, palette, units
from knnviz.drawing.grid import GRID_SCALE, draw_board_grid
from knnviz.drawing.label_layout import LabelLayout
from knnviz.drawing.labels import draw_labels
from knnviz.drawing.marks import (
    ColorBar,
    Discs,
    Length,
    Look,
    Mark,
    Markers,
    Pane,
    Pen,
    Style,
    place_at,
)
from knnviz.drawing.new_rows import draw_new_rows
from knnviz.drawing.overlays import draw_path
from knnviz.drawing.progressive import FULL_SIZE, LayerRenderer
from knnviz.scene import axes
from knnviz.scene.kind import Kind
from knnviz.scene.points import TEST
from knnviz.scene.scene import Scene

_CURVE_SIZE, _CURVE_STEPS = 64, 1024  # From this size up, a curve has all its steps.
_SCALE = marks.Scale(460, 0.9, 1.5)
_VALUE_COLORS = palette.to_hex(
    palette.sample_gradient(palette.VALUE_COLORS, (np.arange(32) + 0.5) / 32)
)

NEIGHBOR_MARKERS = Markers("neighbors", [Look(1.2, Pen("ink", 3, fill="own"), 0.6)])
_LOOKS = [  # Of a point that trains, one that is held out, and one of the test set.
    Look(1, Pen("paper", 2.4, fill="own"), 0.6),
    Look(0.85, Pen("own", 3.4, fill="paper"), 0.6),
    Look(0.85, Pen("own", 3.4, opacity=0.4, fill="paper"), 0.6),
]
_RING = Length(radii=2.05)
OUTLINE_PENS = {
    Kind.CLASSES: Pen("ink", 1.6, 0.85, fill="paper", fill_opacity=0.4),
    Kind.CURVE: Pen("ink", 1.6, 0.85, fill="ink", fill_opacity=0.07),
    Kind.SURFACE: Pen("ink", 1.6, 0.85),  # A fill would change the colors, which are values.
}


class _PaneShading(NamedTuple):
    layers: list[Mark]
    keys: list[list[str]]
    bar: ColorBar | None


def build_styles(scene: Scene) -> list[Style]:
    """Return the point styles, indexed by class slot or by level on the color bar."""
    if scene.is_regression:
        colors = [palette.get_color(0)] if scene.kind is Kind.CURVE else _VALUE_COLORS
        return [Style(color) for color in colors]
    slots = range(max(label.slot for label in scene.classes) + 1)
    return [Style(palette.get_color(slot), palette.get_marker(slot).corners) for slot in slots]


def draw_board(
    fits: list[Fit], resolution: int | LayerRenderer = FULL_SIZE, with_query: bool = True
) -> marks.Picture:
    """Return the board with a pane for each fit.

    `resolution` is the shading's width in pixels, or a renderer whose budget may reduce that.
    """
    scene = fits[0].scene
    renderer = LayerRenderer(resolution) if isinstance(resolution, int) else resolution
    with_query = with_query and scene.view.query
    names = [column.name for column in scene.columns] + [scene.target]
    x_axis, y_axis = (
        marks.Axis(name, list(limits), axes.count_decimals(limits, scene.view.snap))
        for name, limits in zip(names[:2], scene.ranges[:2], strict=True)
    )
    shaded = [_PaneShading([], [], None)] * len(fits)
    if not scene.view.hidden:
        looks = scene.ranges, scene.view.shading, scene.view.dots
        key = ("layers", *(fit.key for fit in fits), looks)
        shaded = renderer.draw_layer(key, lambda size: _shade_panes(fits, size))
        if renderer.coarse_size is not None:
            shaded = [_remove_measurements(pane) for pane in shaded]
    crowding = min(1.3, max(0.45, (150 / (len(scene.points) + 1)) ** 0.22))
    return marks.Picture(
        axes=[x_axis, y_axis],
        points=_build_points(fits[0]),
        radius=marks.Radius(*(round(base * crowding, 5) for base in (3.8, 1 / 118, 1 / 70))),
        grid=list(draw_board_grid(x_axis.name, scene.ranges[0], y_axis.name, scene.ranges[1])),
        panes=[
            _draw_pane(fit, index, shaded[index], renderer, with_query)
            for index, fit in enumerate(fits)
        ],
        scale=_SCALE,
        grid_scale=GRID_SCALE,
        is_bare=not with_query,
        footer_height=folds.STRIP_HEIGHT if folds.has_strip(scene) else 0,
    )


def _build_points(fit: Fit) -> marks.Points:
    """Build the points' drawing data. `held` is 0 for training, 1 for held out and 2 for test."""
    scene, y = fit.scene, fit.scene.points.y
    held = np.where(scene.points.roles == TEST, 2, 1)
    held[fit.rows] = 0
    style = np.zeros(len(y), int) if scene.is_regression else y.astype(int)
    if scene.kind is Kind.SURFACE:
        style = layers.quantize_values(y, scene.ranges[2], len(_VALUE_COLORS))
    return marks.Points(
        id=scene.points.ids.tolist(),
        x=scene.coordinates[:, 0].tolist(),
        y=scene.coordinates[:, 1].tolist(),
        style=style.tolist(),
        held=held.tolist() if held.any() else [],
        value=y.tolist() if scene.kind is Kind.SURFACE else None,
        names=scene.points.names,
    )


def _shade_panes(fits: list[Fit], size: int) -> list[_PaneShading]:
    """Build each fit's shading, with dots where two fits disagree if `view.dots` is set."""
    scene, shadings = fits[0].scene, [compute_shading(fit, size) for fit in fits]
    panes = []
    class_count = max(2, len(set(scene.points.y.tolist())))
    for result in shadings:
        keys = [["tied", "tied vote"]] if result.tied is not None and result.tied.any() else []
        new_marks = layers.draw_layers(result, scene.ranges[-1], class_count)
        panes.append(_PaneShading(new_marks, keys, layers.build_distance_bar(result)))
    has_dots = len(fits) == 2 and scene.view.dots
    if has_dots and (differs := find_disagreement(fits[0], *shadings)) is not None:
        dots, label = layers.draw_dots(differs), "disagree"
        if scene.is_regression:
            label = (
                "differ by over "
                f"{format_rounded(DISAGREEMENT_THRESHOLD * float(np.ptp(scene.ranges[2])), 2)}"
            )
        for pane in panes:
            pane.layers.append(dots)
            pane.keys.append(["dots", f"{label}: {format_percent(differs.mean())} of the board"])
    return panes


def _remove_measurements(shaded: _PaneShading) -> _PaneShading:
    """Return `shaded` without the legend's numbers, which a coarse raster only approximates."""
    keys = [[symbol, text.partition(":")[0]] for symbol, text in shaded.keys]
    bar = shaded.bar and ColorBar(shaded.bar.name, ["…", "…"], shaded.bar.colors)
    return _PaneShading(shaded.layers, keys, bar)


def _draw_pane(
    fit: Fit, index: int, shaded: _PaneShading, renderer: LayerRenderer, with_query: bool
) -> Pane:
    """Draw the marks and legend keys of model `index`. `view.hidden` omits the query's result."""
    scene, bar = fit.scene, shaded.bar
    result = predict_query(fit) if with_query and not scene.view.hidden else None
    query = list(scene.query)
    if scene.kind is Kind.CURVE:  # The query sits on its prediction, or else halfway up.
        query.append(result.prediction if result else sum(scene.ranges[1]) / 2)
    search = run_tree_search(fit) if result and scene.view.tree_search else None
    if search and isinstance(result, Vote):
        result = search.build_partial_vote(result)
    if scene.kind is Kind.SURFACE and not bar:
        bar = ColorBar(scene.target, [format_exact(end) for end in scene.ranges[2]], _VALUE_COLORS)
    pane = Pane(
        query=query,
        neighbors=result.rows[: result.k].tolist() if isinstance(result, Vote) else [],
        inside=list(shaded.layers),
        above=[Markers("others", _LOOKS)],
        keys=list(shaded.keys),
        bar=bar,
    )
    if scene.new_rows:
        pane.above += draw_new_rows(fit, build_styles(scene))
        pane.keys.append(["new", format_count(len(scene.new_rows), "new row")])
    if len(fit.rows) < len(scene.points):
        has_test = (scene.points.roles == TEST).any()
        pane.keys.append(["held", "held out (faint: test set)" if has_test else "held out"])
    if not scene.view.hidden:
        _add_cells(fit, search, renderer, pane)
        _add_samples_and_truth(fit, renderer, pane)
    if isinstance(result, Vote):
        pane.inside.append(
            draw_path(
                scene, [shapes.compute_neighborhood_outline(fit, result)], OUTLINE_PENS[scene.kind]
            )
        )
        pane.above.append(NEIGHBOR_MARKERS)
    elif result:
        pane.inside += draw_class_outlines(fit, result)
    has_errors = scene.view.hidden or _prepare_errors(scene, index, renderer)
    if len(fit.rows) and not scene.view.hidden:
        if scene.kind is Kind.CURVE and scene.view.shading != "none":
            pane.inside.append(_draw_fitted_curve(fit, renderer))
        if has_errors:
            _add_errors(scene, index, pane)
    if folds.has_strip(scene):
        pane.footer = folds.draw_strip(scene, index, has_errors)
    if with_query:
        # The rank of a single neighbor would be mistaken for a difference of 1.
        has_ranks = len(pane.neighbors) > 1 or not scene.view.distances
        pane.above += draw_labels(scene, query, pane.neighbors if has_ranks else [])
        is_annotated = scene.view.distances or scene.view.units
        is_searching = search is not None and not search.is_finished
        drawn_rows = _add_annotations(fit, pane) if is_annotated and not is_searching else []
        if set(pane.neighbors) - set(drawn_rows):
            pane.inside.append(draw_links(fit, len(pane.neighbors)))
        pane.above += draw_query(scene)
    return pane


def _draw_fitted_curve(fit: Fit, renderer: LayerRenderer) -> Mark:
    """Return a one-feature regression's prediction line, with `_CURVE_STEPS` steps if exact."""

    def draw_curve(size: int) -> Mark:
        curve = shapes.compute_fitted_curve(fit, _CURVE_STEPS * size // _CURVE_SIZE)
        return draw_path(fit.scene, [curve], Pen(palette.ACCENT, 2.6))

    return renderer.draw_layer(("curve line", fit.key, fit.scene.ranges), draw_curve, _CURVE_SIZE)


def _prepare_errors(scene: Scene, index: int, renderer: LayerRenderer) -> bool:
    """Cache the predictions for the rings and the strip. Return whether the budget sufficed."""
    subsets = set() if scene.is_regression else {scene.view.rings} - {"none"}
    if folds.has_strip(scene) and get_held_out_fold(scene) is not None:
        subsets.add("validation")
    key = scene.points.digest, scene.models[index], scene.validation.scheme, tuple(sorted(subsets))
    return not subsets or renderer.try_precompute(
        key, lambda: [compute_predictions(scene, index, subset) for subset in subsets]
    )


def draw_class_outlines(fit: Fit, result: QueryResult) -> list[Mark]:
    """Return the outlines of the classes' distributions, if the model has any."""
    outlines = get_model_kind(fit).compute_class_outlines(result)
    return [
        draw_path(fit.scene, [outline], Pen(palette.get_color(slot), 1.6, 0.9))
        for slot, outline in outlines
    ]


def _add_overlay(pane: Pane, overlay: overlays.Overlay) -> None:
    pane.inside += overlay.marks
    pane.keys += overlay.keys


def _add_annotations(fit: Fit, pane: Pane) -> list[int]:
    """Add the enabled units and distances to `pane`. Return the rows whose distances are drawn."""
    view, rows = fit.scene.view, []
    if not isinstance(vote := predict_query(fit), Vote):
        return []
    layout = LabelLayout(fit.scene, pane.query, pane.above)
    if view.units:
        _add_overlay(pane, units.draw_scale_bars(fit, vote, layout))
        if not view.hidden:
            units.label_neighborhood(fit, vote, layout)
    if view.distances:
        rows = distances.select_rows(fit, vote, layout)
        _add_overlay(pane, distances.draw_distances(fit, vote, rows, layout))
    pane.above.append(layout.texts)
    return rows


def draw_links(fit: Fit, count: int) -> marks.Links:
    """Return the lines from the query to its `count` neighbors."""
    route: list[list[float]] = [[0, 0], [1, 1]]
    if fit.scene.kind is Kind.CURVE:  # Only the distance across counts.
        route = [[0, 1], [1, 1]]
    elif METRIC_DISPLAYS[fit.settings.metric].has_elbows:
        route = [[0, 0], [1, 0], [1, 1]]
    opacity = min(0.6, max(0.06, 2.2 / count**0.5))
    return marks.Links(route, Pen("ink", 0.5 if count > 50 else 1.2, round(opacity, 2)))


def draw_query(scene: Scene) -> list[Mark]:
    """Return the query's question mark, or a ring if the query is one of the rows."""
    if scene.query_row is not None and scene.kind is not Kind.CURVE:
        ring = Discs(place_at("query"), Length(4, _RING.radii), Pen("ink", 3))
        return [Markers([scene.query_row], _LOOKS), ring]
    disc = Discs(place_at("query"), Length(9.5), Pen("paper", 2, fill="ink"))
    return [disc, marks.Texts(place_at("query"), ["?"], 14, 700, "paper")]


def _add_cells(fit: Fit, search: TreeSearch | None, renderer: LayerRenderer, pane: Pane) -> None:
    """Add the enabled Voronoi and k-d tree overlays to `pane`, for kNN with training rows only."""
    if not len(fit.rows) or not get_model_kind(fit).has_k:
        return
    view = fit.scene.view
    if view.voronoi:
        _add_overlay(pane, overlays.draw_voronoi_cells(fit, renderer))
    if view.tree_search and can_use_tree(fit):
        _add_overlay(pane, overlays.draw_kdtree(fit, search))


def _add_samples_and_truth(fit: Fit, renderer: LayerRenderer, pane: Pane) -> None:
    """Add the 20 samples and the true boundary, which depend only on the generator, to `pane`."""
    scene = fit.scene
    if has_samples := scene.view.samples and samples.can_sample(scene):
        new_marks, keys = overlays.draw_samples(fit, renderer)
        pane.overlay += new_marks
        pane.keys += keys
    has_truth = has_samples or (scene.view.truth and ground_truth.is_known(scene))
    if has_truth and (lines := ground_truth.get_ground_truth(scene).lines):
        layer = pane.overlay if has_samples else pane.inside
        layer.append(draw_path(scene, lines, Pen("ink", 1.8, 0.85, dash=(7, 5))))
        levels = " at 2, 4, 6, 8" if scene.kind is Kind.SURFACE else ""
        pane.keys.append(["truth", ground_truth.get_line_name(scene) + levels])
    elif scene.view.truth:
        reason = "the data was edited" if samples.can_sample(scene) else "the data is not generated"
        reason = "every prediction is equally good" if has_truth else reason
        pane.keys.append(["note", f"no {ground_truth.get_line_name(scene)}: {reason}"])


def _add_errors(scene: Scene, index: int, pane: Pane) -> None:
    """Add a ring to `pane`, in the predicted color, for each misclassified row of `view.rings`.

    Above the strip of folds, the rows are the held-out fold's, and a curve shows their residuals.
    """
    subset, result = scene.view.rings, None
    if folds.has_strip(scene) and subset != "training":
        result = folds.predict_held_out_fold(scene, index)
    if result and scene.kind is Kind.CURVE:
        _add_overlay(pane, folds.draw_residuals(scene, result))
    if scene.is_regression:
        return
    if result:
        condition = "in this fold"
    elif subset != "none" and (result := compute_predictions(scene, index, subset)):
        condition = "in training" if subset == "training" else "when held out"
    else:
        return
    wrong = result.select_misclassified()
    for slot in np.unique(wrong.predicted).tolist():
        positions = place_at(*wrong.rows[wrong.predicted == slot].tolist())
        pane.above.append(Discs(positions, _RING, Pen(palette.get_color(slot), 2.2)))
    count = f"{len(wrong.rows):,} of {len(result.rows):,}"
    pane.keys.append(["ring", f"{count} misclassified {condition}, in the predicted color"])
