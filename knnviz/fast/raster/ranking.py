"""Resolves small cells with few candidates, by ranking the candidates at each pixel."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from knnviz.cancellation.checkpoints import yield_to_scheduler
from knnviz.core.arrays import Array, Bools, Floats, Ints
from knnviz.fast.groups import compute_offsets
from knnviz.fast.raster.quadtree import PixelCells, Plane
from knnviz.fast.ties import compare_distances

# Within these limits, comparing every pair of candidates is faster than subdividing.
_SIDE, _MAX_CANDIDATES, _MIN_CELLS = 4, 16, 400
_BATCH_SIZE = 1024


class Candidate(NamedTuple):
    """The j-th candidate of each cell that has more than j."""

    cells: slice
    points: Ints
    distances: Floats
    rank: Array  # 0 for the nearest.
    is_neighbor: Bools


class Ranking:
    """The candidates' ranks at each pixel of the cells at `indices`.

    `indices` is in descending order of candidate count. Arrays are (pixels per cell, n_cells).
    """

    def __init__(self, plane: Plane, cells: PixelCells, indices: Ints) -> None:
        counts, starts, side = (
            cells.counts[indices],
            compute_offsets(cells.counts)[indices],
            cells.side,
        )
        self.needed = cells.needed[indices].astype(np.uint8)
        self.fixed_votes = cells.fixed_votes.take(indices, axis=1)
        rows, columns = cells.get_pixels(indices)
        self.rows, self.columns = rows.repeat(side, axis=0), np.tile(columns, (side, 1))

        self._points = [cells.points[starts[counts > j] + j] for j in range(counts[0])]
        self._distances = np.empty((counts[0], *self.rows.shape))
        self._ranks = np.zeros(self._distances.shape, np.uint8)
        self.ambiguous = np.zeros(self.rows.shape, bool)  # Pixels that need an exact search.
        for j, points in enumerate(self._points):
            n = len(points)
            distances = plane.compute_distances(rows[:, :n], columns[:, :n], points).reshape(-1, n)
            self._distances[j, :, :n], earlier = distances, self._distances[:j, :, :n]
            # Candidates are in row order.
            precedes, may_precede = compare_distances(distances, earlier)
            if np.count_nonzero(may_precede) > np.count_nonzero(precedes):
                self.ambiguous[:, :n] |= (may_precede > precedes).any(axis=0)
            self._ranks[:j, :, :n] += precedes.view(np.uint8)
            self._ranks[j, :, :n] = j - precedes.view(np.uint8).sum(axis=0, dtype=np.uint8)

    def __iter__(self) -> Iterator[Candidate]:
        for j, points in enumerate(self._points):
            cells = slice(len(points))
            distances, rank = self._distances[j, :, cells], self._ranks[j, :, cells]
            yield Candidate(cells, points, distances, rank, rank < self.needed[cells])


def rank_simple_cells(
    plane: Plane, cells: PixelCells, resolve: Callable[[Ranking], None]
) -> PixelCells:
    """Pass the small cells with few candidates to `resolve`, and return the other cells."""
    if cells.side != _SIDE:
        return cells
    is_simple = cells.counts <= _MAX_CANDIDATES
    indices = np.flatnonzero(is_simple)
    if len(indices) < max(_MIN_CELLS, len(cells) / 2):
        return cells
    indices = indices[np.argsort(-cells.counts[indices].astype(np.int8), kind="stable")]
    for start in range(0, len(indices), _BATCH_SIZE):
        yield_to_scheduler()
        resolve(Ranking(plane, cells, indices[start : start + _BATCH_SIZE]))
    return cells.select_cells(~is_simple)
