"""Feature scaling: a value becomes (value - origin) * factor, column by column.

`X` has the shape (n_samples, n_features), `scale` is one of `SCALES`, and each result has the shape
(n_features,).
"""

import numpy as np

from knnviz.core.arrays import Bools, Floats
from knnviz.core.ties import is_constant

SCALES = ("none", "standard", "minmax")


def compute_origin(X: Floats, scale: str) -> Floats | None:
    """Return each column's mean ("standard") or minimum ("minmax"), or None for "none"."""
    if scale == "none":
        return None
    return X.min(axis=0) if scale == "minmax" else X.mean(axis=0)


def compute_factors(X: Floats, scale: str) -> Floats | None:
    """Return 1 / each column's spread, or None if `scale` is "none"."""
    if scale == "none":
        return None
    return invert_spread(compute_spreads(X, scale))


def compute_spreads(X: Floats, scale: str) -> Floats:
    """Return each column's range ("minmax") or standard deviation; exactly 0 if it is constant."""
    spread = np.ptp(X, axis=0) if scale == "minmax" else X.std(axis=0)
    return np.where(find_constant_columns(X), 0, spread)


def find_constant_columns(X: Floats) -> Bools:
    """Return whether each column of `X` is constant, ignoring rounding error."""
    return is_constant(X.min(axis=0), X.max(axis=0))


def invert_spread(spread: Floats) -> Floats:
    """Return 1 / `spread`, or 0 for a constant column, which then adds nothing to a distance."""
    return np.divide(1, spread, out=np.zeros(spread.shape), where=spread > 1e-300)
