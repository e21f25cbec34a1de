"""Leave-one-out scaling parameters, derived from each whole column's extremes or sums."""

import numpy as np

from knnviz.core.arrays import Floats
from knnviz.core.scaling import invert_spread
from knnviz.core.ties import is_constant


def compute_left_out_factors(X: Floats, scale: str) -> Floats | None:
    """Return, for each row, the factors fitted on the other rows, shape (n_samples, n_features)."""
    if scale == "none":
        return None
    factors = np.empty_like(X, float)
    for index, column in enumerate(X.T):
        factors[:, index] = invert_spread(compute_left_out_spreads(column, scale))
    return factors


def compute_left_out_spreads(column: Floats, scale: str) -> Floats:
    """Return the range or standard deviation of `column` without each row, shape (n_samples,)."""
    n = len(column)
    extremes = np.partition(column, [0, 1, n - 2, n - 1])
    lowest = np.where(extremes[0] == column, extremes[1], extremes[0])
    highest = np.where(extremes[-1] == column, extremes[-2], extremes[-1])
    constant = is_constant(lowest, highest)
    if scale == "minmax":
        return np.where(constant, 0, highest - lowest)

    centered = column - column.mean()
    squares = np.square(centered - centered.mean())
    remaining = squares.sum() - squares * (n / (n - 1))
    # An outlier contributes nearly all of the sum, so subtracting it is too inaccurate.
    for row in np.flatnonzero(remaining < squares.sum() / 100):
        remaining[row] = np.delete(column, row).var() * (n - 1)
    return np.where(constant, 0, np.sqrt(remaining / (n - 1)))


def compute_left_out_origins(X: Floats, scale: str) -> Floats:
    """Return, for each row, the origin fitted on the other rows, shape (n_samples, n_features)."""
    if scale == "minmax":
        lowest, second = np.partition(X, 1, axis=0)[:2]
        return np.where(lowest == X, second, lowest)
    mean = X.mean(axis=0)
    return mean + (mean - X) / (len(X) - 1)
