"""Validation: a model's error on rows that it was not fitted on.

For the error curve, each row is predicted from the rows outside its fold, at k = 1, 2, and so on.
fast/sweep.py runs that loop: it finds the neighbors once, and adds their votes one at a time.
"""

import numpy as np

from knnviz.core.arrays import Array, Floats, Ints
from knnviz.core.folds import NO_FOLD
from knnviz.core.metrics import Metric
from knnviz.core.neighbors import find_k_nearest
from knnviz.core.ties import is_at_least, snap_to_zero


def find_left_out_neighbors(metric: Metric, X: Array, row: int, k: int) -> tuple[Floats, Ints]:
    """Find the neighbors of `X[row]` among the other rows, with `metric` fitted on those only.

    Parameters
    ----------
    metric : Metric
    X : ndarray of shape (n_samples, n_features)
    row, k : int

    Returns
    -------
    distances, rows : ndarray of shape (k,)
        The neighbors' distances and indices into `X`, nearest first.
    """
    others = np.delete(np.arange(len(X)), row)
    distances, nearest = find_k_nearest(metric.fit(X[others]), X[others], X[row], k)
    return distances, others[nearest]


def compute_error(y: Array, predicted: Array) -> Floats:
    """Compute the error rate for integer labels, or the RMSE for float values, at each k.

    Parameters
    ----------
    y : ndarray of shape (n_samples,)
    predicted : ndarray of shape (n_samples, n_ks)
        `predicted[row, k - 1]` is that row's prediction from k neighbors.

    Returns
    -------
    errors : ndarray of shape (n_ks,)
    """
    if y.dtype.kind == "f":
        rmse = np.sqrt(np.square(predicted - y[:, None]).mean(axis=0))
        return snap_to_zero(rmse, np.abs(y).mean())
    return (predicted != y[:, None]).mean(axis=0)


def find_best_ks(validation_error: Floats) -> list[int]:
    """Return every k that minimizes `validation_error`, of shape (n_ks,), in ascending order."""
    is_minimum = is_at_least(validation_error.min(), validation_error)  # No more than the minimum.
    return (np.flatnonzero(is_minimum) + 1).tolist()  # Index 0 is k = 1.


def compute_min_training_size(n_samples: int, folds: Ints | None) -> int:
    """Return the number of rows outside the largest fold. `folds=None` is leave-one-out."""
    if folds is None:
        return n_samples - 1
    return n_samples - int(np.unique(folds[folds != NO_FOLD], return_counts=True)[1].max())
