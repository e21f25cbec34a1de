"""Predictions from neighbors: the majority vote for classes, and the mean for values."""

import numpy as np

from knnviz.core.arrays import Array, Bools, Floats, Ints
from knnviz.core.ties import is_at_least, snap_to_zero

WEIGHTS = ("uniform", "distance")
TIE_RULES = ("nearest", "first")


def compute_weights(distances: Floats, weights: str) -> Floats:
    """Compute each neighbor's weight.

    Parameters
    ----------
    distances : ndarray of shape (n_queries, k)
        Nearest first.
    weights : {"uniform", "distance"}
        1 each, or 1 / distance. If any neighbors are at distance 0, only those get weight 1.

    Returns
    -------
    weights : ndarray of shape (n_queries, k)
    """
    if weights == "uniform":
        return np.ones(distances.shape)
    inverse = invert_distances(distances)
    is_match = np.isinf(inverse)
    return np.where(is_match[:, :1], is_match, inverse)


def invert_distances(distances: Floats) -> Floats:
    """Return 1 / `distances`, which is infinite for an exact match."""
    with np.errstate(divide="ignore", over="ignore"):
        return 1 / distances


def count_votes(labels: Ints, weights: Floats, n_classes: int) -> Array:
    """Sum the neighbors' weights by class.

    Parameters
    ----------
    labels, weights : ndarray of shape (n_queries, k)
        Labels are from 0 to `n_classes - 1`.
    n_classes : int

    Returns
    -------
    totals : ndarray of shape (n_classes, n_queries)
    """
    return np.array([(weights * (labels == label)).sum(axis=1) for label in range(n_classes)])


def find_leaders(totals: Array) -> Bools:
    """Return a mask of the classes with the highest total, shape (n_classes, n_queries)."""
    return is_at_least(totals, totals.max(axis=0))


def is_tied(totals: Array) -> Bools:
    """Return whether several classes have the highest total, shape (n_queries,)."""
    return find_leaders(totals).sum(axis=0) > 1


def select_winners(totals: Array, labels: Ints, ties: str) -> Ints:
    """Select the class with the highest total for each query.

    Parameters
    ----------
    totals : ndarray of shape (n_classes, n_queries)
    labels : ndarray of shape (n_queries, k)
        The neighbors' labels, nearest first.
    ties : {"nearest", "first"}
        Whether a tie goes to the tied class with the nearest neighbor, or with the lowest label.

    Returns
    -------
    winners : ndarray of shape (n_queries,)
    """
    is_leading = find_leaders(totals)
    if ties == "first":
        return is_leading.argmax(axis=0)
    queries = np.arange(len(labels))
    # True where a neighbor's class is leading. argmax finds the first True, which is the nearest.
    votes_for_leader = is_leading[labels, queries[:, None]]
    return labels[queries, votes_for_leader.argmax(axis=1)]


def apply_threshold(proportions: Floats, threshold: float, positive: int) -> Ints:
    """Select one of two classes by a threshold, instead of by the majority vote.

    Parameters
    ----------
    proportions : ndarray
        The positive class's proportion of each vote.
    threshold : float, from 0 to 1
    positive : {0, 1}
        The positive class's label.

    Returns
    -------
    winners : ndarray of the shape of `proportions`
        `positive` where the proportion is at least `threshold`, and elsewhere the other label.
    """
    return np.where(is_at_least(proportions, threshold), positive, 1 - positive)


def compute_mean(values: Floats, weights: Floats) -> Floats:
    """Return each query's weighted mean. `values` and `weights` have the shape (n_queries, k)."""
    terms = values * weights
    return snap_to_zero(terms.sum(axis=1), np.abs(terms).sum(axis=1)) / weights.sum(axis=1)
