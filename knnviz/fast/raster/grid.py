"""The pixel grid of an image, and a buffer that is filled one square cell at a time."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from knnviz.core.arrays import Array, Floats, Ints

Limits = tuple[float, float]


@dataclass(frozen=True)
class Grid:
    """The centers of `size` x `size` pixels that cover `xlim` and `ylim`. Row 0 is the lowest y."""

    xlim: Limits
    ylim: Limits
    size: int

    @property
    def padded_size(self) -> int:
        """The size rounded up to a power of two, which halves evenly down to single pixels."""
        return 1 << (int(self.size) - 1).bit_length()

    def compute_centers(self, count: int | None = None) -> tuple[Floats, Floats]:
        """Return the x and y coordinates of `count` pixel centers, `size` by default."""
        steps = np.arange(count or self.size) + 0.5
        (x0, x1), (y0, y1) = self.xlim, self.ylim
        return x0 + steps * (x1 - x0) / self.size, y0 + steps * (y1 - y0) / self.size

    def compute_points(self, rows: Ints, columns: Ints) -> Floats:
        """Return the (x, y) of the pixels at `rows` and `columns`, shape (n_pixels, 2)."""
        xs, ys = self.compute_centers()
        return np.column_stack([xs[columns], ys[rows]])

    def compute_all_points(self) -> Floats:
        """Return the (x, y) of every pixel in row-major order, shape (size * size, 2)."""
        return self.compute_points(*np.divmod(np.arange(self.size**2), self.size))


class CellBuffer:
    """An image that sums one value per cell, stored at a separate resolution for each cell size."""

    def __init__(self, grid: Grid, dtype: Any, channels: int = 1) -> None:
        self.grid, self.dtype, self.channels = grid, dtype, channels
        self.levels: dict[int, Array] = {}

    def add(self, side: int, rows: Ints, columns: Ints, values: Any) -> None:
        """Add `values`, of shape (channels, n_cells), to cells of one size, at most once each."""
        if not len(rows):
            return
        cells_per_side = self.grid.padded_size // side
        if side not in self.levels:
            self.levels[side] = np.zeros(
                (self.channels, cells_per_side * cells_per_side), self.dtype
            )
        indices = rows * cells_per_side + columns
        for channel, added in zip(self.levels[side], np.atleast_2d(values), strict=True):
            channel[indices] = added

    def to_image(self) -> Array:
        """Upsample and sum all the levels, shape (channels, size, size)."""
        side = max(self.levels, default=1)
        image = np.zeros((self.channels, *[self.grid.padded_size // side] * 2), self.dtype)
        while True:
            if side in self.levels:
                image += self.levels[side].reshape(image.shape)
            if side == 1:
                return image[:, : self.grid.size, : self.grid.size]
            wide = np.stack([image, image], axis=3).reshape(self.channels, image.shape[1], -1)
            image, side = wide.repeat(2, axis=1), side // 2
