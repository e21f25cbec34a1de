"""Square cells of pixels, each with the training points that may be its pixels' neighbors."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from knnviz.cancellation.checkpoints import yield_to_scheduler
from knnviz.core.arrays import Array, Bools, Floats, Ints
from knnviz.core.metrics.mahalanobis import Mahalanobis
from knnviz.core.metrics.metric import DifferenceMetric
from knnviz.fast.groups import CHUNK_SIZE, rank_in_group
from knnviz.fast.protocols import FittedKNN
from knnviz.fast.raster.grid import Grid


@dataclass(frozen=True)
class PixelCells:
    """A batch of cells of one size. Their candidates are stored contiguously, in row order."""

    side: int  # in pixels
    rows: Ints  # in cells
    columns: Ints
    needed: Ints  # How many neighbors each cell still needs from its candidates.
    fixed_votes: Array  # (classes, cells): votes of neighbors no longer listed as candidates.
    counts: Ints  # Candidates per cell.
    points: Ints

    def __len__(self) -> int:
        return len(self.rows)

    def filter_candidates(
        self, cell_mask: Bools, group_ids: Ints, candidate_mask: Bools
    ) -> PixelCells:
        """Return the cells in `cell_mask`, with only their candidates in `candidate_mask`."""
        kept, pairs = (
            np.flatnonzero(cell_mask),
            np.flatnonzero(candidate_mask & cell_mask.take(group_ids)),
        )
        counts = np.bincount(group_ids.take(pairs), minlength=len(self))[kept]
        fixed_votes = self.fixed_votes.take(kept, axis=1)
        rows, columns, needed = self.rows[kept], self.columns[kept], self.needed[kept]
        return PixelCells(
            self.side, rows, columns, needed, fixed_votes, counts, self.points.take(pairs)
        )

    def get_pixels(self, indices: Ints) -> tuple[Ints, Ints]:
        """Return the pixel rows and columns of the cells at `indices`, each (side, n_cells)."""
        offsets = np.arange(self.side)[:, None]
        return self.rows.take(indices) * self.side + offsets, self.columns.take(
            indices
        ) * self.side + offsets

    def select_cells(self, cell_mask: Bools) -> PixelCells:
        """Return the cells in `cell_mask`, with all their candidates."""
        group_ids = np.repeat(np.arange(len(self)), self.counts)
        return self.filter_candidates(cell_mask, group_ids, np.ones(len(group_ids), bool))

    def split_batch(self) -> list[PixelCells]:
        """Split the batch into two smaller batches of the same cells."""
        is_first_half = np.arange(len(self)) < len(self) // 2
        return [self.select_cells(is_first_half), self.select_cells(~is_first_half)]

    def subdivide(self) -> PixelCells:
        """Divide each cell into four, which inherit its candidates."""
        top, left = 2 * self.rows, 2 * self.columns
        return PixelCells(
            self.side // 2,
            np.concatenate([top, top, top + 1, top + 1]),
            np.concatenate([left, left + 1, left, left + 1]),
            np.concatenate([self.needed] * 4),
            np.concatenate([self.fixed_votes] * 4, axis=1),
            np.concatenate([self.counts] * 4),
            np.concatenate([self.points] * 4),
        )


class Plane:
    """A fitted 2-D model's points and a grid's pixels, both in the model's scaled units."""

    def __init__(self, model: FittedKNN, grid: Grid) -> None:
        assert isinstance(model.metric_, DifferenceMetric)
        self.grid, self.k, self.metric = grid, model.k, model.metric_
        self.whitening = self.metric.whitening if isinstance(self.metric, Mahalanobis) else None
        X, factors = model.X_, self.metric.factors
        x_factor, y_factor = (1.0, 1.0) if factors is None else factors
        xs, ys = grid.compute_centers(grid.padded_size)
        self.x, self.y = (X[:, 0] - xs[0]) * x_factor, (X[:, 1] - ys[0]) * y_factor
        self.xs, self.ys = (xs - xs[0]) * x_factor, (ys - ys[0]) * y_factor
        self.spacing_error = 8 * float(
            np.spacing(np.abs(xs).max()) * x_factor + np.spacing(np.abs(ys).max()) * y_factor
        )

        # Duplicates have the same location ID. Only the first k of them can ever be neighbors.
        order = np.lexsort((self.x, self.y))
        is_new_location = (np.diff(self.x[order]) != 0) | (np.diff(self.y[order]) != 0)
        self.location_ids = np.empty(len(X), np.intp)
        self.location_ids[order] = np.concatenate([[0], np.cumsum(is_new_location)])
        duplicate_rank = rank_in_group(self.location_ids[order])
        self.eligible_rows, self.max_duplicates = (
            np.sort(order[duplicate_rank < self.k]),
            duplicate_rank.max() + 1,
        )

    def compute_norm(self, dx: Floats, dy: Floats) -> Floats:
        """Return the length of the vectors (`dx`, `dy`) under the metric."""
        if self.whitening is None:
            return self.metric.reduce_differences([dx, dy])
        return self.metric.reduce_differences(
            [dx * along_x + dy * along_y for along_x, along_y in self.whitening.T]
        )

    def compute_distances(self, rows: Ints, columns: Ints, points: Ints) -> Floats:
        """Return the distances from each cell's pixels to its point, (side, side, n_cells)."""
        dx = self.xs.take(columns) - self.x.take(points)
        dy = self.ys.take(rows) - self.y.take(points)
        return self.compute_norm(dx[None], dy[:, None])

    def traverse_cells(
        self, visit: Callable[[PixelCells], PixelCells], n_classes: int = 0, last_side: int = 1
    ) -> None:
        """Visit cells from large down to `last_side`. `visit` returns the cells to subdivide."""
        points, corner = self.eligible_rows, np.zeros(1, np.intp)
        # Vote counts use the narrowest dtype that holds them, which is the fastest.
        no_votes = np.zeros((n_classes, 1), np.min_scalar_type(-2 * len(points)))
        count = np.array([len(points)])
        side = self.grid.padded_size
        pending = [PixelCells(side, corner, corner, corner + self.k, no_votes, count, points)]
        # Larger cells than these prune too few points to be worth a visit.
        cells_per_side = 4 if len(points) > 1000 + 100 * self.k else 8
        first_side = max(last_side, side // cells_per_side)
        if side == last_side:
            visit(pending.pop())
        while pending:
            yield_to_scheduler()
            cells = pending.pop()
            if len(cells) > 1 and len(cells.points) + cells.fixed_votes.size // 4 > CHUNK_SIZE // 4:
                pending += cells.split_batch()
                continue
            cells = cells.subdivide()
            if cells.side <= first_side:
                cells = visit(cells)
            if len(cells) and cells.side > last_side:
                pending.append(cells)
