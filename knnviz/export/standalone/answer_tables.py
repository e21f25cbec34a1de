"""Tabulates a model's verdict, neighbors and outline on a grid of query locations."""

from collections.abc import Callable
from functools import cached_property, partial

import numpy as np

from knnviz.analysis import shapes
from knnviz.analysis.fit import Fit
from knnviz.analysis.formatting import format_rounded, format_target
from knnviz.analysis.models import get_model_kind
from knnviz.analysis.results import QueryResult, Vote
from knnviz.analysis.verdict import Verdict, describe_result, format_headline, list_result_notes
from knnviz.cancellation.checkpoints import yield_to_scheduler
from knnviz.core import voting
from knnviz.core.arrays import Array, Floats
from knnviz.core.metrics.cosine import Cosine
from knnviz.core.ties import FLOAT_NOISE, is_at_least
from knnviz.drawing import labels
from knnviz.drawing.marks import Places
from knnviz.drawing.overlays import draw_path
from knnviz.drawing.picture import OUTLINE_PENS
from knnviz.export.standalone.blobs import BlobStore
from knnviz.export.standalone.columns import (
    add_integers,
    add_list,
    add_row_lists,
    add_values,
    round_as_displayed,
    round_to_step,
)
from knnviz.export.standalone.messages import (
    AnswerTable,
    FigureVerdict,
    ListedOutline,
    NeighborTable,
    ScaledOutline,
    TableColumn,
    WedgeOutline,
)
from knnviz.fast.nearest import Neighbors
from knnviz.scene.kind import Kind
from knnviz.scene.positive_class import get_positive_slot

_OUTLINE_STEP = 1 / 400  # Of the board's width. An outline is within half a step of the exact one.
_ANGLE_UNIT = 0.001
_PERCENT_STEP = 0.001  # The precision of `format_percent`.
_RANK_DIRECTION_COUNT = 8
_RANK_BATCH_SIZE = 500  # Locations. It limits the memory of the layout.


def list_locations(grid: list[Floats]) -> Floats:
    """Return the locations of `grid`, with x varying fastest, shape (locations, features)."""
    return np.column_stack([coordinates.ravel() for coordinates in np.meshgrid(*grid)])


def convert_verdict(fit: Fit, verdict: Verdict, result: QueryResult | None) -> FigureVerdict:
    """Return `verdict` with the vote bars of `result`, which are masked if that is None."""
    slots = [label.slot for label in fit.scene.classes]
    totals = [result.totals.get(slot, 0.0) if result else 0.0 for slot in slots]
    return FigureVerdict(
        verdict.headline,
        verdict.prediction,
        verdict.reason,
        " ".join(verdict.notes),
        [round(total / (sum(totals) or 1), 2) for total in totals],
        [get_model_kind(fit).format_total(total) if result else "?" for total in totals],
    )


def tabulate_baseline(blobs: BlobStore, fit: Fit, grid: list[Floats]) -> AnswerTable:
    """Return the answers of a model other than kNN, by predicting each location on its own."""
    verdicts, predictions = [], []
    for location in list_locations(grid).tolist():
        yield_to_scheduler()
        moved = fit.move_query(tuple(location))
        result = get_model_kind(fit).predict_query(moved, 0)
        verdicts.append(convert_verdict(fit, describe_result(moved, result), result))
        predictions.append(result.prediction)
    classes = range(len(fit.scene.classes))
    return AnswerTable(
        add_list(blobs, [(verdict.headline, verdict.prediction) for verdict in verdicts]),
        add_list(blobs, [verdict.reason for verdict in verdicts]),
        add_list(blobs, [verdict.notes for verdict in verdicts]),
        [add_list(blobs, [verdict.proportions[i] for verdict in verdicts]) for i in classes],
        [add_list(blobs, [verdict.totals[i] for verdict in verdicts]) for i in classes],
        add_list(blobs, predictions) if fit.scene.kind is Kind.CURVE else None,
    )


class GridNeighbors:
    """One search of every location of `grid`, which serves `fit` at each k up to `max_k`."""

    def __init__(self, blobs: BlobStore, fit: Fit, grid: list[Floats], max_k: int) -> None:
        self.scene, self.locations = fit.scene, list_locations(grid)
        self.row_length = len(grid[0])
        # One more neighbor shows whether the k-th is tied with it.
        count = min(max_k + 1, len(fit.rows))
        self.distances, self.indices = fit.model.kneighbors(self.locations, count)
        self.rows = fit.rows[self.indices]
        self.row_column = add_row_lists(blobs, self.rows[:, :max_k])
        self.rank_column = self._add_rank_directions(blobs, max_k)

    def _add_rank_directions(self, blobs: BlobStore, max_k: int) -> TableColumn:
        """Store the direction from each of the first neighbors to its rank, or None to omit it."""
        low, high = np.array(self.scene.ranges[:2]).T
        rows = self.rows[:, : min(max_k, labels.MAX_RANK_LABELS)]
        points = (self.scene.coordinates[rows, :2] - low) / (high - low)
        centers = points.mean(axis=1)  # On a curve, the query's height depends on k.
        for axis, coordinates in enumerate(self.locations.T):
            centers[:, axis] = (coordinates - low[axis]) / (high[axis] - low[axis])
        step = 2 * np.pi / _RANK_DIRECTION_COUNT
        angles = np.empty(rows.shape)
        for start in range(0, len(rows), _RANK_BATCH_SIZE):
            yield_to_scheduler()
            batch = slice(start, start + _RANK_BATCH_SIZE)
            angles[batch] = labels.choose_rank_angles(points[batch], centers[batch])
        indices = np.nan_to_num(np.rint(angles / step) % _RANK_DIRECTION_COUNT + 1)
        column = add_integers(blobs, indices)
        steps = np.arange(_RANK_DIRECTION_COUNT) * step
        column.values = [None, *np.column_stack([np.cos(steps), np.sin(steps)]).round(2).tolist()]
        return column


class GridVotes:
    """The votes of the kNN `fit` at every location of `search`."""

    def __init__(self, fit: Fit, search: GridNeighbors) -> None:
        self.fit, self.search, self.k = fit, search, fit.k
        model, location_count = fit.model, len(search.locations)
        neighbors = Neighbors(
            np.arange(location_count), search.distances[:, : fit.k], search.indices[:, : fit.k]
        )
        self.weights = model.compute_weights(neighbors.distances)
        # By class slot, then by location. A regression has no classes.
        self.totals = np.zeros((max(fit.slots, default=-1) + 1, location_count))
        self.is_leading = np.zeros(self.totals.shape, bool)
        if fit.scene.is_regression:
            self.predictions = model.compute_mean(neighbors)
            return
        totals = model.count_votes(neighbors)
        winners, _ = model.select_winners(totals, model.y_[neighbors.rows])
        self.predictions = fit.present_slots[winners]
        self.totals[fit.present_slots] = totals
        if fit.threshold is None:
            self.is_leading = voting.find_leaders(self.totals)

    @cached_property
    def proportions(self) -> Floats:
        return self.totals / self.weights.sum(axis=1)

    def get_vote(self, index: int) -> Vote:
        """Return the vote at the location `index`, with one runner-up."""
        return Vote(
            float(self.predictions[index]),
            dict(enumerate(self.totals[:, index].tolist())),
            self.k,
            self.search.rows[index, : self.k + 1],
            self.search.distances[index, : self.k + 1],
            self.weights[index],
            tuple(np.flatnonzero(self.is_leading[:, index]).tolist()),
            self.fit.model.metric_,
        )

    def tabulate(self, blobs: BlobStore) -> AnswerTable:
        """Return the table. Its texts are those of the live board's verdict."""
        fit, scene = self.fit, self.fit.scene

        def get_name(index: int) -> str:
            return format_target(scene, float(self.predictions[index]))

        def build_headline(index: int) -> tuple[str, str]:
            name = get_name(index)
            return format_headline(fit, name), name

        def build_reason(index: int) -> str:
            kind = get_model_kind(fit)
            return kind.explain_prediction(fit, self.get_vote(index), get_name(index))

        def build_notes(index: int) -> str:
            return " ".join(list_result_notes(self._move_fit(index), self.get_vote(index)))

        def add_numbers(
            numbers: Floats, keys: Floats, convert: Callable[[float], object]
        ) -> TableColumn:
            return add_values(blobs, [keys], lambda index: convert(float(numbers[index])))

        slots = [label.slot for label in scene.classes]
        add_rounded = partial(add_numbers, convert=float)
        return AnswerTable(
            add_values(blobs, [round_as_displayed(self.predictions)], build_headline),
            add_values(blobs, self._list_reason_keys(), build_reason),
            add_values(blobs, self._list_note_keys(), build_notes),
            [add_rounded(row, row) for row in self.proportions[slots].round(2)],
            [
                add_numbers(row, round_as_displayed(row), format_rounded)
                for row in self.totals[slots]
            ],
            add_rounded(self.predictions, self.predictions) if scene.kind is Kind.CURVE else None,
            NeighborTable(
                self.k,
                self.search.row_column,
                self.search.rank_column,
                labels.draw_ranks(Places([], [], labels.RANK_LABEL_GAP), []),
                self._add_outline(blobs),
                OUTLINE_PENS[scene.kind],
            ),
        )

    def _move_fit(self, index: int) -> Fit:
        return self.fit.move_query(tuple(self.search.locations[index].tolist()))

    def _list_reason_keys(self) -> list[Array]:
        """Return the quantities that `KNNKind.explain_prediction` depends on."""
        fit, predictions = self.fit, self.predictions
        if self.k == 1:
            return [predictions]
        if fit.scene.is_regression:
            return [np.zeros(len(predictions))]
        if fit.threshold is None:
            proportions = self.proportions[predictions, np.arange(len(predictions))]
        else:
            proportions = self.proportions[get_positive_slot(fit.scene)]
        if fit.settings.weights == "uniform":
            return [predictions, proportions]
        keys = round_to_step(proportions, _PERCENT_STEP)
        if fit.threshold is not None:  # Near the threshold, the text has more decimals.
            keys = np.where(abs(proportions - fit.threshold) < 2 * _PERCENT_STEP, proportions, keys)
        return [predictions, keys]

    def _list_note_keys(self) -> list[Array]:
        """Return the quantities that `KNNKind.list_notes` depends on."""
        k, distances, metric = self.k, self.search.distances, self.fit.model.metric_
        is_tied = self.is_leading.sum(axis=0) > 1
        keys = [np.where(is_tied, self.predictions, -1), *(self.is_leading & is_tied)]
        if distances.shape[1] > k:
            is_tied_at_cut = is_at_least(distances[:, k - 1], distances[:, k])
            keys.append(np.where(is_tied_at_cut, round_as_displayed(distances[:, k - 1]), -1))
        if self.fit.settings.weights == "distance":
            keys.append((distances[:, :k] == 0).sum(axis=1))
        if isinstance(metric, Cosine):
            is_zero = metric.is_zero(self.fit.scene.points.X)[self.search.rows[:, :k]]
            keys += [metric.is_zero(self.search.locations), is_zero.any(axis=1)]
        return keys

    def _add_outline(self, blobs: BlobStore) -> ScaledOutline | WedgeOutline | ListedOutline:
        """Store the contour at the k-th distance around each location."""
        scene, metric, search = self.fit.scene, self.fit.model.metric_, self.search
        radii, strides = search.distances[:, self.k - 1], [1, search.row_length]
        if scene.kind is Kind.CURVE:

            def build_line(index: int) -> list[float]:
                line = shapes.compute_neighborhood_outline(
                    self._move_fit(index), self.get_vote(index)
                )
                return draw_path(scene, [line], OUTLINE_PENS[scene.kind]).lines[0]

            return ListedOutline(add_values(blobs, [np.arange(len(radii))], build_line))
        spans = np.ptp(scene.ranges[:2], axis=1)
        if isinstance(metric, Cosine):
            origin = np.zeros(2) if metric.origin is None else metric.origin
            factors = np.ones(2) if metric.factors is None else metric.factors
            semi_axes = 1 / np.maximum(factors, FLOAT_NOISE * (factors.max() or 1))
            semi_axes *= 10 * ((spans + np.abs(search.locations[0] - origin)) / semi_axes).max()
            x, y = metric.transform_rows(search.locations).T
            half_angles = np.arccos((1 - radii).clip(-1, 1)) * ((x != 0) | (y != 0))
            angles = (
                add_integers(blobs, np.rint(radians / _ANGLE_UNIT), strides)
                for radians in (np.arctan2(y, x), half_angles)
            )
            return WedgeOutline(origin.tolist(), semi_axes.tolist(), _ANGLE_UNIT, *angles)
        # Every other contour is an affine function of its radius.
        radius = float(search.distances.max()) or 1.0
        offsets, largest = (
            metric.compute_contour(np.zeros(2), r, 100 * spans) for r in (0, radius)
        )
        step_count = max(1.0, float(np.abs((largest - offsets) / spans).max()) / _OUTLINE_STEP)
        sizes = add_integers(blobs, np.rint(radii / radius * step_count), strides)
        directions = (largest - offsets) / step_count
        shape = blobs.add_json([_round_vertices(offsets), _round_vertices(directions)])
        return ScaledOutline(shape, sizes)


def _round_vertices(vertices: Floats) -> list[float]:
    return [float(f"{value:.5g}") for value in vertices.ravel().tolist()]
