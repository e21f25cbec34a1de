"""Least squares: the line, or plane, that minimizes the sum of squared errors."""

from typing import Self

import numpy as np

from knnviz.core.arrays import Floats
from knnviz.core.scaling import compute_spreads, invert_spread
from knnviz.core.ties import TOLERANCE, snap_to_zero


class LeastSquares:
    """Ordinary least squares with an intercept, solved by singular value decomposition.

    Attributes
    ----------
    slopes_ : ndarray of shape (n_features,)
    intercept_ : float
    leverages_ : ndarray of shape (n_samples,)
        The influence of each row on its own prediction, from 0 to 1.
    """

    def fit(self, X: Floats, y: Floats, sample_weight: Floats | None = None) -> Self:
        """Fit to `X` of shape (n_samples, n_features) and `y` of shape (n_samples,)."""
        weights = np.ones(len(y)) if sample_weight is None else sample_weight
        # The line passes through the means. Standardizing keeps mixed units well conditioned.
        self.center_, self.mean_ = np.average(X, 0, weights), np.average(y, 0, weights)
        factors = invert_spread(compute_spreads(X, "standard"))
        # Multiplying a row by the root of its weight multiplies its squared error by the weight.
        roots = np.sqrt(weights / weights.mean())
        Z = (X - self.center_) * factors * roots[:, None]

        # Solve Z @ slopes = y along each direction with nonzero variance.
        U, singular, directions = np.linalg.svd(Z, full_matrices=len(X) < X.shape[1])
        rank = int((singular > TOLERANCE * singular[0]).sum())
        components = U[:, :rank].T @ ((y - self.mean_) * roots) / singular[:rank]
        slopes = snap_to_zero(components @ directions[:rank], np.abs(y).max()) * factors

        # In the null space every slope fits equally well, so take the minimum-norm solution.
        null_space = (snap_to_zero(directions[rank:], 1) * factors).T
        self.slopes_ = slopes - null_space @ np.linalg.lstsq(null_space, slopes)[0]
        self.intercept_ = float(self.predict(np.zeros((1, X.shape[1])))[0])
        self.leverages_ = weights / weights.sum() + np.square(U[:, :rank]).sum(axis=1)
        return self

    def predict(self, Q: Floats) -> Floats:
        """Return the prediction for each row of `Q`, shape (n_queries,)."""
        centered = Q - self.center_
        magnitude = abs(self.mean_) + np.abs(centered) @ np.abs(self.slopes_)
        return snap_to_zero(self.mean_ + centered @ self.slopes_, magnitude)
