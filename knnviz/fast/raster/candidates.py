"""Finds which of a cell's candidates are neighbors of all of its pixels, and which of none."""

import numpy as np

from knnviz.core.arrays import Bools, Floats, Ints
from knnviz.fast.groups import compute_group_range, compute_offsets, take_sorted
from knnviz.fast.raster.quadtree import PixelCells, Plane
from knnviz.fast.ties import DISTINCT_TOLERANCE, EQUAL_TOLERANCE, select_first_tied

# The tighter bound costs as much as it saves, unless it is applied at only these cell sizes.
_TIGHTENED_SIDES = (8, 4)
# It also pays at side 2 above this mean candidate count, which only duplicate points reach.
_DUPLICATE_THRESHOLD = 8


class CenterDistances:
    """The distances from each cell's center to its candidates, with the k-th and (k + 1)-th.

    No pixel is farther than `radius` from the center, so by the triangle inequality the difference
    between two distances changes by at most twice that within the cell.
    """

    def __init__(self, plane: Plane, cells: PixelCells) -> None:
        self.plane, self.cells = plane, cells
        side = cells.side
        self.half_width, self.half_height = plane.xs[side - 1] / 2, plane.ys[side - 1] / 2
        # Far from the origin, pixel centers are not quite evenly spaced.
        padding = plane.spacing_error if side > 1 else 0
        corners = (
            np.array([-1, 1]) * (self.half_width + padding),
            np.full(2, self.half_height + padding),
        )
        self.radius = float(plane.compute_norm(*corners).max())
        self.group_ids: Ints = np.repeat(np.arange(len(cells)), cells.counts)
        center_x = plane.xs[cells.columns * side] + self.half_width
        center_y = plane.ys[cells.rows * side] + self.half_height
        self.dx = plane.x.take(cells.points) - center_x.take(self.group_ids)
        self.dy = plane.y.take(cells.points) - center_y.take(self.group_ids)
        self.distances: Floats = plane.compute_norm(self.dx, self.dy)

        last = compute_offsets(cells.counts) + cells.needed - 1
        positions = np.array([last, last + 1])
        self.kth, self.next = take_sorted(self.group_ids, self.distances, positions)
        self.next[cells.counts == cells.needed] = np.inf
        self.margin = DISTINCT_TOLERANCE * (self.kth + 3 * self.radius)
        self.slack = 2 * self.radius + self.margin

    def count_per_cell(self, mask: Bools) -> Ints:
        """Return the number of candidates in `mask` for each cell."""
        return np.bincount(self.group_ids.compress(mask), minlength=len(self.cells))


class Candidates(CenterDistances):
    """Classifies candidates as neighbors of every pixel (`certain`), maybe some, or none."""

    def __init__(self, plane: Plane, cells: PixelCells) -> None:
        super().__init__(plane, cells)
        self.certain: Bools = self.distances < (self.next - self.slack).take(self.group_ids)
        self.uncertain: Bools = (
            self.distances <= (self.kth + self.slack).take(self.group_ids)
        ) & ~self.certain
        if cells.side == 1:
            self._break_ties(np.ones(len(cells), bool))
        elif cells.side in _TIGHTENED_SIDES or (
            cells.side == 2 and cells.counts.mean() > _DUPLICATE_THRESHOLD
        ):
            self._break_ties(self._tighten_bounds())

    def _tighten_bounds(self) -> Bools:
        """Apply a tighter bound, since the distances to nearby points change almost equally.

        Return a mask of the cells in which they change exactly equally, and so keep their order.
        """
        pairs = np.flatnonzero(self.uncertain)
        group_ids, dx, dy = self.group_ids.take(pairs), self.dx.take(pairs), self.dy.take(pairs)
        width, height = self.half_width, self.half_height
        power, whitening = self.plane.metric.power, self.plane.whitening
        if whitening is not None:  # How fast each squared distance changes along x and along y.
            dx, dy = whitening @ whitening.T @ np.array([dx, dy])
        if power == np.inf:  # Chebyshev is Manhattan distance, rotated by 45 degrees.
            dx, dy = (dx + dy) / 2, (dx - dy) / 2
            width = height = (width + height) / 2
        width, height = width + self.plane.spacing_error, height + self.plane.spacing_error
        if power in (1, np.inf):
            # From outside, a shortest path to any pixel passes the cell's nearest edge point.
            dx, dy = dx.clip(-width, width), dy.clip(-height, height)
        x_range = compute_group_range(group_ids, dx, len(self.cells))
        y_range = compute_group_range(group_ids, dy, len(self.cells))
        if power == 2:  # A difference of squared distances is linear in the pixel.
            drift = 2 * (
                width * x_range + height * y_range + self.margin * (self.kth + 3 * self.radius)
            )
            inner = np.sqrt(np.maximum(np.square(self.next) - drift, 0))
            outer = np.sqrt(np.square(self.kth) + drift)
        else:
            drift = 2 * (x_range + y_range) + self.margin
            inner, outer = self.next - drift, self.kth + drift
        distances = self.distances.take(pairs)
        inside = distances < inner.take(group_ids)
        self.certain[pairs] = inside
        self.uncertain[pairs] = ~inside & (distances <= outer.take(group_ids))
        return x_range + y_range == 0

    def _break_ties(self, keeps_order: Bools) -> None:
        """Where the uncertain candidates tie at every pixel, select the earliest rows."""
        is_tied = keeps_order & (self.next - self.kth <= self.margin)
        if not is_tied.any():
            return
        pairs = np.flatnonzero(self.uncertain & is_tied.take(self.group_ids))
        group_ids = self.group_ids.take(pairs)
        spread = compute_group_range(group_ids, self.distances.take(pairs), len(self.cells))
        is_tied &= spread <= EQUAL_TOLERANCE * np.maximum(self.kth - self.radius, 0)
        tied = is_tied.take(group_ids)
        self.certain[
            pairs[
                select_first_tied(
                    group_ids, tied, self.cells.needed - self.count_per_cell(self.certain)
                )
            ]
        ] = True
        self.uncertain[pairs] = ~tied
