"""Brute-force neighbor search: compute the distances, sort them, and take the first k."""

import numpy as np

from knnviz.core.arrays import Array, Floats, Ints
from knnviz.core.metrics import Metric
from knnviz.core.ties import is_at_least


def find_k_nearest(metric: Metric, X: Array, query: Array, k: int) -> tuple[Floats, Ints]:
    """Find the `k` rows of `X` that are nearest to `query`.

    The rows are `np.argsort(distances, kind="stable")[:k]`, except that distances which differ
    only by rounding error count as equal.

    Parameters
    ----------
    metric : Metric
        Already fitted.
    X : ndarray of shape (n_samples, n_features)
    query : ndarray of shape (n_features,)
    k : int, from 1 to n_samples

    Returns
    -------
    distances, rows : ndarray of shape (k,)
        The neighbors' distances and row indices, nearest first.
    """
    distances = metric.compute_distances(query, X).astype(float)
    kth = np.sort(distances)[k - 1]

    # Take every row nearer than the k-th, then the earliest of those that tie with it.
    nearer = np.flatnonzero(~is_at_least(distances, kth))
    tied = np.flatnonzero(is_at_least(distances, kth) & is_at_least(kth, distances))
    rows = sort_by_distance(np.concatenate([nearer, tied])[:k], distances)
    return distances[rows], rows


def sort_by_distance(rows: Ints, distances: Floats) -> Ints:
    """Sort the indices `rows` by `distances[rows]`. Among equal distances, the lower is first."""
    rows = rows[np.argsort(distances[rows])]
    is_farther = ~is_at_least(distances[rows[:-1]], distances[rows[1:]])
    ranks = np.append(0, np.cumsum(is_farther))  # Equal distances have the same rank.
    return rows[np.lexsort((rows, ranks))]
