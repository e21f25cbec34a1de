"""Stratified assignment of rows to folds, the groups that are held out together.

A stratum is a set of rows, such as a class, that should be distributed evenly over the folds.
RandomState is used because NumPy never changes its stream.
"""

import numpy as np

from knnviz.core.arrays import Array, Bools, Ints

NO_FOLD = -1  # The fold index of a row that is never held out.


def shuffle_within_strata(strata: Array, seed: int) -> Ints:
    """Return the row indices, sorted by `strata` and in random order within each stratum."""
    order = np.random.RandomState(seed).permutation(len(strata))
    return order[np.argsort(strata[order], kind="stable")]


def assign_folds(strata: Array, fold_count: int, seed: int) -> Ints:
    """Assign rows to folds round-robin, so that folds differ by at most one row of any stratum.

    Parameters
    ----------
    strata : ndarray of shape (n_samples,)
    fold_count, seed : int

    Returns
    -------
    folds : ndarray of shape (n_samples,)
        Each row's fold, from 0 to `fold_count - 1`.
    """
    folds = np.empty(len(strata), np.intp)
    folds[shuffle_within_strata(strata, seed)] = np.arange(len(strata)) % fold_count
    return folds


def sample_stratified(strata: Array, proportion: float, seed: int) -> Bools:
    """Select the same random proportion of the rows from every stratum.

    Parameters
    ----------
    strata : ndarray of shape (n_samples,)
    proportion : float, from 0 to 1
    seed : int

    Returns
    -------
    is_selected : ndarray of shape (n_samples,)
    """
    is_selected = np.empty(len(strata), bool)
    quota = np.floor(np.arange(len(strata) + 1) * proportion + 0.5)
    is_selected[shuffle_within_strata(strata, seed)] = np.diff(quota) > 0
    return is_selected
