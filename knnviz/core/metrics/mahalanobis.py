"""Mahalanobis distance: Euclidean distance after whitening the training rows."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Self

import numpy as np

from knnviz.core.arrays import Array, Floats
from knnviz.core.metrics.metric import UNIT_CIRCLE, TransformedMetric
from knnviz.core.scaling import compute_spreads, invert_spread
from knnviz.core.ties import TOLERANCE

RANK_TOLERANCE = 1e-6  # A singular value below this proportion of the largest counts as 0.


@dataclass(frozen=True, eq=False)
class Mahalanobis(TransformedMetric):
    """sqrt((a - b)^T S^-1 (a - b)), where S is the covariance matrix of the training rows."""

    name = "mahalanobis"
    fixed_scale = "none"  # Whitening already normalizes the variance in every direction.
    is_data_dependent = True
    is_norm = True

    # Fitted: `whitening @ whitening.T` is the inverse of the covariance matrix S.
    mean: Floats = field(default_factory=lambda: np.zeros(0))
    whitening: Floats = field(default_factory=lambda: np.zeros((0, 0)))
    singular_values: Floats = field(default_factory=lambda: np.zeros(1))

    @property
    def rank(self) -> int:
        """The number of directions with nonzero variance."""
        return int((self.singular_values > RANK_TOLERANCE * self.singular_values[0]).sum())

    def fit(self, X: Array) -> Self:
        """Return a copy with the whitening matrix of `X`, ignoring directions with no variance."""
        # Standardizing first keeps a column in small units from counting as constant.
        mean, factors = X.mean(axis=0), invert_spread(compute_spreads(X, "standard"))
        _, singular, axes = np.linalg.svd((X - mean) * factors, full_matrices=False)
        kept = singular > RANK_TOLERANCE * singular[0]
        axes, deviations = axes[kept], singular[kept] / np.sqrt(len(X) - 1)
        whitening = factors[:, None] * (axes.T / deviations) @ axes
        return replace(self, mean=mean, whitening=whitening, singular_values=singular)

    def transform_rows(self, rows: Floats) -> Floats:
        return (rows - self.mean) @ self.whitening

    def reduce_differences(self, differences: Iterable[Array]) -> Array:
        distances = np.sqrt(reduce(np.add, map(np.square, differences)))
        return distances * (distances > TOLERANCE)  # Rounding can separate equal rows.

    def compute_contour(self, query: Floats, radius: float, extent: Floats) -> Floats:
        """Return an ellipse along the principal axes of the training rows."""
        axes, singular, _ = np.linalg.svd(extent[:, None] * self.whitening)
        semi_axes = np.ones(len(query))  # In units of `extent`.
        semi_axes[: self.rank] = radius / singular[: self.rank]
        return query + UNIT_CIRCLE[:, : len(query)] * semi_axes @ axes.T * extent
