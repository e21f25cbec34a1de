"""Cosine distance: 1 - cos of the angle between two rows, as seen from the origin."""

from collections.abc import Iterable
from functools import reduce

import numpy as np

from knnviz.core.arrays import Array, Bools, Floats
from knnviz.core.metrics.metric import TransformedMetric
from knnviz.core.ties import FLOAT_NOISE


class Cosine(TransformedMetric):
    """1 - (a . b) / (|a| |b|). A zero vector is at distance 1 from every row."""

    name = "cosine"

    def transform_rows(self, rows: Floats) -> Floats:
        """Scale `rows` and normalize each to length 1. A zero vector stays zero."""
        rows = self.scale_rows(rows)
        largest = np.abs(rows).max(axis=-1, keepdims=True)
        rows = rows / np.where(largest > 0, largest, 1)  # So that no square underflows.
        return rows / np.where(largest > 0, np.linalg.norm(rows, axis=-1, keepdims=True), 1)

    def reduce_differences(self, differences: Iterable[Array]) -> Array:
        # At length 1, |u - v|^2 = 2 - 2 cos. Unlike 1 - cos, this is accurate for small angles.
        distances = reduce(np.add, map(np.square, differences)) / 2
        return np.where(distances <= FLOAT_NOISE**2, 0, distances)

    def compute_distances(self, a: Array, b: Array) -> Array:
        """Compute 1 minus the cosine similarity, or 1 where either scaled row is a zero vector."""
        return np.where(
            self.is_zero(a) | self.is_zero(b),
            1,
            self.reduce_differences(self.compute_differences(a, b)),
        )

    def is_zero(self, rows: Floats) -> Bools:
        """Return whether each of `rows` is the zero vector after scaling."""
        return np.all(self.scale_rows(rows) == 0, axis=-1)

    def compute_contour(self, query: Floats, radius: float, extent: Floats) -> Floats:
        """Return a wedge with its apex at the origin."""
        origin = np.zeros(len(query)) if self.origin is None else self.origin
        direction, extent = self.transform_rows(query), extent + 100 * np.abs(query - origin)
        if not direction.any():
            return np.array([query, query])
        if len(query) == 1:  # There are only two directions.
            return origin + np.array([-direction if radius > 1 else [0], direction]) * extent
        half_angle = np.arccos(max(1 - radius, -1))
        angles = np.arctan2(direction[1], direction[0]) + np.linspace(-half_angle, half_angle, 97)
        rays = np.column_stack([np.cos(angles), np.sin(angles)])
        if self.factors is not None:
            rays /= np.maximum(self.factors, FLOAT_NOISE * self.factors.max())
        rays /= np.abs(rays / extent).max(axis=1, keepdims=True)
        return np.vstack([origin, origin + rays, origin])
