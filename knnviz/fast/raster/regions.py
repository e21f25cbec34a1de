"""Decision regions, equal at every pixel to the model's own prediction."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from knnviz.core import voting
from knnviz.core.arrays import Array, Bools, Floats, Ints
from knnviz.core.ties import TOLERANCE, is_at_least
from knnviz.fast.groups import compute_group_max, compute_group_range
from knnviz.fast.nearest import Neighbors
from knnviz.fast.protocols import FittedClassifier
from knnviz.fast.raster.arcs import suits_arcs, sum_cosine_weights
from knnviz.fast.raster.candidates import Candidates
from knnviz.fast.raster.fields import NeighborSums, is_weighted
from knnviz.fast.raster.grid import CellBuffer, Grid
from knnviz.fast.raster.quadtree import PixelCells, Plane
from knnviz.fast.raster.ranking import Ranking, rank_simple_cells
from knnviz.fast.raster.wedges import rasterize_by_search
from knnviz.fast.ties import DISTINCT_TOLERANCE
from knnviz.fast.voting import select_first_leader, select_nearest_leader

_MAX_SUMMED_SIDE = 4


class Regions(NamedTuple):
    winners: Array  # (size, size) indices into classes_
    tied: Bools


def compute_knn_regions(model: FittedClassifier, grid: Grid) -> Regions:
    """Return the predicted class index, and whether the vote is tied, at each pixel of `grid`."""
    if model.metric_.is_norm:
        return (_WeightedRasterizer if is_weighted(model) else _UniformRasterizer)(
            model, grid
        ).compute_regions()
    if suits_arcs(model):
        totals = sum_cosine_weights(model, grid).reshape(len(model.classes_), -1)
        winners = _select_clear_winners(model, totals).reshape(grid.size, -1)
        return _resolve_undecided(model, grid, winners, np.zeros(winners.shape, bool))

    def encode_outcome(neighbors: Neighbors) -> Ints:
        """Return the winner's index, plus the number of classes if the vote is tied."""
        winners, tied = model.select_winners(model.count_votes(neighbors), model.y_[neighbors.rows])
        return winners + len(model.classes_) * tied

    def depends_on_distance(neighbors: Neighbors) -> Bools | bool:
        return is_weighted(model) or (
            model.ties == "nearest" and voting.is_tied(model.count_votes(neighbors))
        )

    outcomes = rasterize_by_search(model, grid, encode_outcome, depends_on_distance).astype(
        np.int32
    )
    tied = outcomes >= len(model.classes_)
    return Regions(outcomes - len(model.classes_) * tied, tied)


def _scale_totals(model: FittedClassifier, totals: Floats) -> Floats:
    """Scale `totals` (n_classes, n) so that the highest wins, under a threshold t too.

    positive / (positive + negative) >= t is equivalent to (1 - t) * positive >= t * negative.
    """
    if model.threshold is None:
        return totals
    threshold = float(model.threshold) * (1 - TOLERANCE)
    factors = np.where(np.arange(2) == model.positive_index, 1 - threshold, threshold)
    with np.errstate(invalid="ignore"):  # 0 * infinity is NaN, which forces an exact search.
        return totals * factors[:, None]


def _select_clear_winners(model: FittedClassifier, totals: Floats) -> Array:
    """Return 1 plus the winner of each of `totals` (n_classes, n), or 0 if it is a near tie."""
    totals = _scale_totals(model, totals)
    best = totals.max(axis=0)
    close = totals >= best * (1 - DISTINCT_TOLERANCE)
    is_certain = np.isfinite(best) & (close.sum(axis=0, dtype=np.min_scalar_type(len(close))) == 1)
    return (select_first_leader(close) + 1) * is_certain


def _resolve_undecided(model: FittedClassifier, grid: Grid, winners: Array, tied: Bools) -> Regions:
    """Predict the pixels where `winners` is 0 by an exact search. Others hold 1 plus the index."""
    rows, columns = np.divmod(np.flatnonzero(winners == 0), grid.size)
    winners = winners - 1
    if len(rows):
        pixels = grid.compute_points(rows, columns)
        winners[rows, columns], tied[rows, columns] = model.compute_votes(pixels)
    return Regions(winners, tied)


class _RegionRasterizer:
    """Bounds each class's total over a cell, and fills the cell when one class must win."""

    def __init__(self, model: FittedClassifier, grid: Grid) -> None:
        self.model, self.grid, self.plane = model, grid, Plane(model, grid)
        self.n_classes = len(model.classes_)
        # Holds the winner's index plus one, so that 0 means "not decided".
        self.winners = CellBuffer(grid, np.min_scalar_type(self.n_classes))
        self.tied = CellBuffer(grid, bool)

    def compute_bins(self, candidates: Candidates) -> Ints:
        """Return each candidate's flat index into an array of shape (n_classes, n_cells)."""
        return (
            self.model.y_.take(candidates.cells.points) * len(candidates.cells)
            + candidates.group_ids
        )

    def count_votes(self, bins: Ints, cells: PixelCells, weights: Floats | None = None) -> Array:
        totals = np.bincount(bins, weights, self.n_classes * len(cells)).reshape(self.n_classes, -1)
        return totals.astype(cells.fixed_votes.dtype) if weights is None else totals

    def fill_cells(self, cells: PixelCells, mask: Bools, can_win: Bools) -> None:
        """Fill each cell in `mask` with the first class that can still win it."""
        indices = np.flatnonzero(mask)
        first = select_first_leader(can_win.take(indices, axis=1))
        self.winners.add(
            cells.side, cells.rows.take(indices), cells.columns.take(indices), first + 1
        )

    def resolve_undecided(self, winners: Array) -> Regions:
        return _resolve_undecided(self.model, self.grid, winners, self.tied.to_image()[0])


class _UniformRasterizer(_RegionRasterizer):
    def compute_regions(self) -> Regions:
        """Compute each pixel's winner, and whether its vote is tied, under uniform weights."""
        k = self.model.k
        can_tie = k > 1 and (self.n_classes > 2 or k % 2 == 0)
        self.needs_nearest = can_tie and self.model.ties == "nearest"
        self.required_votes = None  # Under a threshold, the count with which each class wins.
        if self.model.threshold is not None:
            count = int(is_at_least(np.arange(k + 1) / k, self.model.threshold).argmax())
            is_positive = np.arange(2) == self.model.positive_index
            self.required_votes = np.where(is_positive, count, k + 1 - count)
            self.needs_nearest = False
        self.plane.traverse_cells(
            lambda cells: rank_simple_cells(
                self.plane, self.visit_cells(cells), self.resolve_ranking
            ),
            self.n_classes,
        )
        return self.resolve_undecided(self.winners.to_image()[0])

    def resolve_ranking(self, ranking: Ranking) -> None:
        """Record the vote at each pixel of `ranking`, leaving ambiguous pixels undecided."""
        votes = ranking.fixed_votes[:, None].repeat(len(ranking.rows), axis=1)
        priority = np.zeros(votes.shape, np.uint8)  # 255 minus the rank of a class's nearest.
        classes = np.arange(self.n_classes)[:, None, None]
        for candidate in ranking:
            is_class = self.model.y_.take(candidate.points) == classes
            votes[..., candidate.cells] += (is_class & candidate.is_neighbor).view(np.int8)
            if self.needs_nearest:
                running_max = priority[..., candidate.cells]
                np.maximum(running_max, is_class.view(np.uint8) * ~candidate.rank, out=running_max)
        leaders = self._find_possible_winners(votes, votes)
        first = select_nearest_leader(leaders, priority)
        target = 1, ranking.rows, ranking.columns
        self.winners.add(*target, (first[None] + 1) * ~ranking.ambiguous)
        self.tied.add(*target, leaders.sum(axis=0, dtype=first.dtype, keepdims=True) > 1)

    def _find_possible_winners(self, lower: Array, upper: Array) -> Bools:
        """Return which classes can win, given the bounds on their votes. Axis 0 is the class."""
        if self.required_votes is None:
            return upper >= lower.max(axis=0)
        return (self.required_votes <= upper.T).T

    def visit_cells(self, cells: PixelCells) -> PixelCells:
        """Fill the `cells` that the vote count bounds decide, and return those to subdivide."""
        candidates = Candidates(self.plane, cells)
        bins = self.compute_bins(candidates)
        certain = self.count_votes(bins.compress(candidates.certain), cells)
        uncertain = self.count_votes(bins.compress(candidates.uncertain), cells)
        needed = cells.needed.astype(certain.dtype) - certain.sum(axis=0, dtype=certain.dtype)
        guaranteed = cells.fixed_votes + certain
        lower = guaranteed + np.maximum(
            uncertain - (uncertain.sum(axis=0, dtype=certain.dtype) - needed), 0
        )
        upper = guaranteed + np.minimum(uncertain, needed)
        can_win = self._find_possible_winners(lower, upper)
        is_decided = can_win.sum(axis=0, dtype=self.winners.dtype) == 1
        tied = ~is_decided & ~(can_win & (lower < upper)).any(axis=0)
        self.tied.add(cells.side, cells.rows.compress(tied), cells.columns.compress(tied), True)
        if not self.needs_nearest:
            self.fill_cells(cells, is_decided | tied, can_win)
            remaining = replace(cells, needed=needed, fixed_votes=guaranteed)
            return remaining.filter_candidates(
                ~(is_decided | tied), candidates.group_ids, candidates.uncertain
            )

        class_can_win = can_win.take(bins)
        if tied.any():
            can_win, is_decided = self._break_ties_by_nearest(
                candidates, class_can_win, tied, can_win
            )
        self.fill_cells(cells, is_decided, can_win)
        if cells.side == 1:  # Undecided pixels fall back to an exact search.
            return cells
        return self._keep_tie_breakers(candidates, bins, class_can_win, tied, ~is_decided)

    def _break_ties_by_nearest(
        self, candidates: Candidates, class_can_win: Bools, tied: Bools, can_win: Bools
    ) -> tuple[Bools, Bools]:
        """In tied cells, keep only the classes that may have the nearest point.

        Return the remaining classes, and a mask of the cells that have only one.
        """
        pairs = np.flatnonzero(class_can_win & tied.take(candidates.group_ids))
        group_ids, distances = candidates.group_ids.take(pairs), candidates.distances.take(pairs)
        limit = candidates.slack - compute_group_max(group_ids, -distances, len(tied))
        close = pairs.compress(distances <= limit.take(group_ids))
        can_win = can_win & ~tied
        can_win[
            self.model.y_.take(candidates.cells.points.take(close)),
            candidates.group_ids.take(close),
        ] = True
        return can_win, can_win.sum(axis=0, dtype=self.winners.dtype) == 1

    def _keep_tie_breakers(
        self,
        candidates: Candidates,
        bins: Ints,
        class_can_win: Bools,
        tied: Bools,
        undecided: Bools,
    ) -> PixelCells:
        """Count the certain votes, but keep as candidates the points that could break a tie.

        A cell that is tied at every pixel continues with k = 1 among the tied classes' points.
        """
        cells, group_ids = candidates.cells, candidates.group_ids
        nearest = -compute_group_max(bins, -candidates.distances, cells.fixed_votes.size)
        may_decide = class_can_win & (
            candidates.distances <= nearest.take(bins) + candidates.slack.take(group_ids)
        )
        fixed_votes = self.count_votes(bins.compress(candidates.certain & ~may_decide), cells)
        needed = np.where(tied, 1, cells.needed - fixed_votes.sum(axis=0))
        kept = (may_decide & (candidates.certain | candidates.uncertain)) | (
            candidates.uncertain & ~tied.take(group_ids)
        )
        remaining = replace(
            cells, needed=needed, fixed_votes=(cells.fixed_votes + fixed_votes) * ~tied
        )
        return remaining.filter_candidates(undecided, group_ids, kept)


class _WeightedRasterizer(_RegionRasterizer):
    def compute_regions(self) -> Regions:
        """Compute each pixel's winner under 1/d weights, resolving near ties by an exact search."""
        self.sums = NeighborSums(self.model, self.plane)
        self.plane.traverse_cells(self.visit_cells)
        winners = self.winners.to_image()[0]
        undecided = (winners == 0) & (self.sums.ambiguous.to_image()[0] == 0)
        rows, columns = np.divmod(np.flatnonzero(undecided), self.grid.size)
        totals = self.sums.weighted_sums.reshape(self.n_classes, -1).take(
            rows * self.grid.padded_size + columns, 1
        )
        winners[rows, columns] = _select_clear_winners(self.model, totals)
        return self.resolve_undecided(winners)

    def visit_cells(self, cells: PixelCells) -> PixelCells:
        """Fill the `cells` that the weight bounds decide, and return those to subdivide.

        Undecided cells of side `_MAX_SUMMED_SIDE` or less are summed per pixel, by `self.sums`.
        """
        if cells.side < _MAX_SUMMED_SIDE:
            return self.sums.visit_cells(cells)
        candidates = Candidates(self.plane, cells)
        bins, possible = self.compute_bins(candidates), candidates.certain | candidates.uncertain
        farthest = candidates.distances + candidates.radius + 1e-200
        closest = np.maximum(candidates.distances - candidates.radius, 1e-200)
        lower = self.count_votes(
            bins, cells, candidates.certain * voting.invert_distances(farthest)
        )
        upper = self.count_votes(bins, cells, possible * voting.invert_distances(closest))
        lower, upper = _scale_totals(self.model, lower), _scale_totals(self.model, upper)
        can_win = (upper > 0) & (upper >= lower.max(axis=0) * (1 - DISTINCT_TOLERANCE))
        is_decided = can_win.sum(axis=0) == 1
        self.fill_cells(cells, is_decided, can_win)
        if self.plane.max_duplicates >= self.model.k:
            is_decided |= self._fill_duplicates(candidates, possible, ~is_decided)
        remaining = cells.filter_candidates(~is_decided, candidates.group_ids, possible)
        return (
            self.sums.visit_cells(remaining)
            if cells.side == _MAX_SUMMED_SIDE and len(remaining)
            else remaining
        )

    def _fill_duplicates(self, candidates: Candidates, possible: Bools, undecided: Bools) -> Bools:
        """Fill and return the cells whose k neighbors are duplicates, and so have equal weights."""
        cells, pairs = candidates.cells, np.flatnonzero(possible)
        location_ids = self.plane.location_ids.take(cells.points.take(pairs)).astype(float)
        all_duplicates = undecided & (
            compute_group_range(candidates.group_ids.take(pairs), location_ids, len(cells)) == 0
        )
        if not all_duplicates.any():
            return all_duplicates
        rows = cells.points.compress(possible & all_duplicates.take(candidates.group_ids))
        labels = self.model.y_[rows].reshape(-1, self.model.k)
        totals = voting.count_votes(labels, np.ones(labels.shape), self.n_classes)
        target = cells.side, cells.rows[all_duplicates], cells.columns[all_duplicates]
        winners, tied = self.model.select_winners(totals, labels)
        self.winners.add(*target, winners + 1)
        self.tied.add(*target, tied)
        return all_duplicates
