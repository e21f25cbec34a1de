"""Vectorized voting. The first axis of totals and masks is the class."""

import numpy as np

from knnviz.core.arrays import Array, Bools, Floats, Ints
from knnviz.core.voting import find_leaders


def select_first_leader(is_leading: Bools) -> Array:
    """Apply the tie rule "first": `is_leading.argmax(axis=0)`, but several times faster."""
    n_classes = len(is_leading)
    descending = np.arange(n_classes, 0, -1, dtype=np.min_scalar_type(n_classes))
    return n_classes - (is_leading.T * descending).T.max(axis=0)


def select_nearest_leader(is_leading: Bools, priority: Array) -> Array:
    """Apply the tie rule "nearest". A class's `priority` is higher if its neighbor is nearer."""
    priority = priority * is_leading
    return select_first_leader(is_leading & (priority == priority.max(axis=0)))


def compute_winners_along_k(labels: Ints, weights: Floats, n_classes: int, ties: str) -> Array:
    """Return the winner at k = 1, 2, ..., by cumulative sums. Arrays are (n_queries, k)."""
    is_class = labels == np.arange(n_classes)[:, None, None]
    votes = is_class * weights
    is_leading = find_leaders(np.cumsum(votes, axis=2, out=votes))
    if ties == "first":
        return select_first_leader(is_leading)
    k = labels.shape[1]
    priority = k - is_class.argmax(axis=2, keepdims=True)
    return select_nearest_leader(is_leading, priority.astype(np.min_scalar_type(k)))


def compute_means_along_k(values: Floats, weights: Floats) -> Floats:
    """Return the weighted mean at k = 1, 2, ..., by cumulative sums. Arrays are (n_queries, k)."""
    return np.cumsum(values * weights, axis=1) / np.cumsum(weights, axis=1)


def count_votes_by_bincount(labels: Ints, weights: Floats, n_classes: int) -> Array:
    """Compute `core.voting.count_votes` in one pass, for any number of classes."""
    n_queries = len(labels)
    bins = labels * n_queries + np.arange(n_queries)[:, None]  # One for each class and query.
    return np.bincount(bins.ravel(), weights.ravel(), n_classes * n_queries).reshape(
        n_classes, n_queries
    )
