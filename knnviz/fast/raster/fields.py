"""Continuous fields: the regression surface, the winning vote proportion and the k-th distance."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from knnviz.cancellation.checkpoints import yield_to_scheduler
from knnviz.core import voting
from knnviz.core.arrays import Array, Floats, Ints
from knnviz.core.ties import is_at_least
from knnviz.fast.groups import CHUNK_SIZE, compute_offsets
from knnviz.fast.nearest import NeighborReducer, Neighbors
from knnviz.fast.protocols import FittedClassifier, FittedKNN, FittedRegressor
from knnviz.fast.raster.arcs import suits_arcs, sum_cosine_weights
from knnviz.fast.raster.candidates import Candidates, CenterDistances
from knnviz.fast.raster.grid import CellBuffer, Grid
from knnviz.fast.raster.quadtree import PixelCells, Plane
from knnviz.fast.raster.ranking import Ranking, rank_simple_cells
from knnviz.fast.raster.wedges import rasterize_by_search

_MAX_WEIGHTED_SIDE = 8
_SORTED_SIDE = 4


def is_weighted(model: FittedKNN) -> bool:
    """Return whether distance weights affect the predictions of `model`. At k = 1 they don't."""
    return model.weights == "distance" and model.k > 1


class NeighborSums:
    """Accumulates, for each pixel, its neighbors' weights by class, or their weighted values.

    A point is added to a whole cell as soon as it is certain to be a neighbor of every pixel there.
    """

    def __init__(self, model: FittedKNN, plane: Plane) -> None:
        self.plane, self.y = plane, model.y_
        self.by_class = isinstance(model, FittedClassifier)
        self.channels = len(model.classes_) if isinstance(model, FittedClassifier) else 2
        self.is_weighted = is_weighted(model)
        votes = CellBuffer(plane.grid, np.min_scalar_type(model.k), self.channels)
        self.uniform_sums = votes if self.by_class else CellBuffer(plane.grid, float)
        side = plane.grid.padded_size
        self.weighted_sums = np.zeros((self.channels if self.is_weighted else 0, side, side))
        self.ambiguous = CellBuffer(plane.grid, np.uint8)  # Pixels that need an exact search.

    def visit_cells(self, cells: PixelCells) -> PixelCells:
        """Add the certain neighbors of `cells` to the sums, and return the unresolved cells."""
        candidates = Candidates(self.plane, cells)
        if self.is_weighted and cells.side > _MAX_WEIGHTED_SIDE:
            return cells.filter_candidates(
                cells.needed > 0, candidates.group_ids, candidates.certain | candidates.uncertain
            )
        pairs = np.flatnonzero(candidates.certain)
        group_ids, points = candidates.group_ids[pairs], cells.points[pairs]
        (self._add_weighted if self.is_weighted else self._add_uniform)(cells, group_ids, points)
        needed = cells.needed - np.bincount(group_ids, minlength=len(cells))
        cells = replace(cells, needed=needed).filter_candidates(
            needed > 0, candidates.group_ids, candidates.uncertain
        )
        if cells.side == 1:
            self.ambiguous.add(1, cells.rows, cells.columns, 1)
        return rank_simple_cells(self.plane, cells, self._resolve_ranking)

    def _resolve_ranking(self, ranking: Ranking) -> None:
        self.ambiguous.add(1, ranking.rows, ranking.columns, ranking.ambiguous[None])
        (self._add_weighted_ranked if self.is_weighted else self._add_uniform_ranked)(ranking)

    def _add_uniform(self, cells: PixelCells, group_ids: Ints, points: Ints) -> None:
        """Add the vote or value of each of `points` to all pixels of its cell in `group_ids`."""
        sums: Array
        if self.by_class:
            sums = np.bincount(
                self.y[points] * len(cells) + group_ids, None, self.channels * len(cells)
            )
        else:
            sums = np.bincount(group_ids, self.y[points], len(cells))
        self.uniform_sums.add(cells.side, cells.rows, cells.columns, sums.reshape(-1, len(cells)))

    def _add_uniform_ranked(self, ranking: Ranking) -> None:
        """Add each ranked candidate's vote or value to the pixels that have it as a neighbor."""
        sums = np.zeros((self.uniform_sums.channels, *ranking.rows.shape), self.uniform_sums.dtype)
        for candidate in ranking:
            y = self.y.take(candidate.points)
            values = y == np.arange(self.channels)[:, None, None] if self.by_class else y
            sums[..., candidate.cells] += values * candidate.is_neighbor
        self.uniform_sums.add(1, ranking.rows, ranking.columns, sums)

    def _add_weighted(self, cells: PixelCells, group_ids: Ints, points: Ints) -> None:
        """Add the 1/d-weighted terms of each of `points` to its cell's pixels, by `group_ids`."""
        sums, width, step = (
            self.weighted_sums.reshape(-1),
            self.plane.grid.padded_size,
            CHUNK_SIZE // cells.side**2,
        )
        for start in range(0, len(points), step):
            yield_to_scheduler()
            cell, point = group_ids[start : start + step], points[start : start + step]
            rows, columns = cells.get_pixels(cell)
            # A pixel on a point gets an infinite sum, so it falls back to an exact search.
            with np.errstate(all="ignore"):
                weights = voting.invert_distances(
                    self.plane.compute_distances(rows, columns, point)
                )
                terms = [weights] if self.by_class else [weights, weights * self.y[point]]
                if self.by_class:
                    rows += self.y[point] * width
                elif len(points) > 4 * len(cells):  # Faster to sum each cell's terms first.
                    starts = np.flatnonzero(np.diff(cell, prepend=-1))
                    terms = [np.add.reduceat(term, starts, axis=2) for term in terms]
                    rows, columns = rows[:, starts], columns[:, starts]
                pixels = (rows[:, None] * width + columns).ravel()
                for channel, term in enumerate(terms):
                    np.add.at(sums[channel * width**2 :], pixels, term.ravel())

    def _add_weighted_ranked(self, ranking: Ranking) -> None:
        """Add each ranked candidate's 1/d-weighted terms to the pixels where it is a neighbor."""
        width = self.plane.grid.padded_size
        sums, pixels = self.weighted_sums.reshape(-1), ranking.rows * width + ranking.columns
        for candidate in ranking:
            y, indices = self.y.take(candidate.points), pixels[:, candidate.cells]
            with np.errstate(all="ignore"):
                weights = candidate.is_neighbor * voting.invert_distances(candidate.distances)
                terms = [(y, weights)] if self.by_class else [(0, weights), (1, weights * y)]
                for channel, term in terms:
                    np.add.at(sums, (indices + channel * width**2).ravel(), term.ravel())


def _compute_mean_field(
    model: FittedKNN,
    grid: Grid,
    reducer: NeighborReducer,
    select_total: Callable[[Array], Array] = lambda totals: totals.max(axis=0),
) -> Floats:
    """Return each pixel's mean value, or the vote proportion of the class total `select_total`.

    `reducer` handles ambiguous pixels.
    """
    if suits_arcs(model):
        totals, ambiguous = sum_cosine_weights(model, grid), np.zeros((grid.size,) * 2, bool)
    elif model.metric_.is_norm:
        sums = NeighborSums(model, Plane(model, grid))
        sums.plane.traverse_cells(sums.visit_cells)
        ambiguous = sums.ambiguous.to_image()[0] > 0
        totals = sums.weighted_sums if sums.is_weighted else sums.uniform_sums.to_image()
    else:
        return rasterize_by_search(model, grid, reducer, lambda _: is_weighted(model))
    yield_to_scheduler()
    totals, by_class = totals[:, : grid.size, : grid.size], isinstance(model, FittedClassifier)
    if is_weighted(model):
        ambiguous |= ~np.isfinite(totals).all(axis=0)
        numerator = select_total(totals) if by_class else totals[1]
        with np.errstate(invalid="ignore"):
            image = numerator / (totals.sum(axis=0) if by_class else totals[0])
    else:
        image = (select_total(totals) if by_class else totals[0]) / model.k
    image[ambiguous] = model.map_neighbors(grid.compute_points(*np.nonzero(ambiguous)), reducer)
    return image


def compute_regression_surface(model: FittedRegressor, grid: Grid) -> Floats:
    """Return the prediction at each pixel, shape (size, size)."""
    return _compute_mean_field(model, grid, model.compute_mean)


def compute_winning_proportion(model: FittedClassifier, grid: Grid) -> Floats:
    """Return the winning class's proportion of the vote at each pixel, shape (size, size)."""

    def select_total(totals: Array) -> Array:
        if model.threshold is None:
            return totals.max(axis=0)
        positive = totals[model.positive_index]
        with np.errstate(invalid="ignore"):  # An ambiguous pixel's totals may be 0 or infinite.
            is_positive = is_at_least(positive / totals.sum(axis=0), model.threshold)
        return np.where(is_positive, positive, totals[1 - model.positive_index])

    def compute_proportion(neighbors: Neighbors) -> Floats:
        totals = model.count_votes(neighbors)
        return select_total(totals) / totals.sum(axis=0)

    return _compute_mean_field(model, grid, compute_proportion, select_total)


def compute_kth_distance(model: FittedKNN, grid: Grid) -> Floats:
    """Return the distance to the k-th neighbor at each pixel, shape (size, size)."""
    if not model.metric_.is_norm:
        return rasterize_by_search(
            model, grid, lambda neighbors: neighbors.distances[:, -1], lambda _: True
        )
    plane, side = Plane(model, grid), min(_SORTED_SIDE, grid.padded_size)
    image = np.empty((grid.padded_size // side, side) * 2)

    def visit(cells: PixelCells) -> PixelCells:
        center = CenterDistances(plane, cells)
        beyond_kth = center.distances - center.kth.take(center.group_ids)
        slack = center.slack.take(center.group_ids)
        needed = cells.needed - center.count_per_cell(beyond_kth < -slack)
        may_be_kth = np.abs(beyond_kth) <= slack
        cells = replace(cells, needed=needed).filter_candidates(
            needed > 0, center.group_ids, may_be_kth
        )
        if cells.side == side:
            image[cells.rows, :, cells.columns] = _compute_kth_in_cells(plane, cells)
        return cells

    plane.traverse_cells(visit, last_side=side)
    return image.reshape(grid.padded_size, -1)[: grid.size, : grid.size]


def _compute_kth_in_cells(plane: Plane, cells: PixelCells) -> Floats:
    """Return the k-th distances, shape (n_cells, side, side), by sorting each pixel's candidates.

    Cells with similar candidate counts are batched together.
    """
    result = np.empty((len(cells), cells.side, cells.side))
    starts, widths = compute_offsets(cells.counts), 2 ** np.ceil(np.log2(cells.counts)).astype(int)
    for width in np.unique(widths):
        yield_to_scheduler()
        indices = np.flatnonzero(widths == width)
        points = cells.points.take(starts[indices, None] + np.arange(width), mode="clip")
        rows, columns = cells.get_pixels(indices)
        dx = plane.xs[columns.T, None] - plane.x[points][:, None]
        dy = plane.ys[rows.T, None] - plane.y[points][:, None]
        distances = plane.compute_norm(dx[:, None], dy[:, :, None])
        distances += np.where(np.arange(width) < cells.counts[indices, None, None, None], 0, np.inf)
        distances.sort()
        result[indices] = distances[np.arange(len(indices)), :, :, cells.needed[indices] - 1]
    return result
