"""Finds identical rows, so that a search can skip them. Real tables often have many."""

from typing import NamedTuple

import numpy as np

from knnviz.core.arrays import Array, Ints
from knnviz.fast.groups import rank_in_group

_MIN_PROPORTION = 0.1  # Skipping fewer rows than this doesn't repay copying the rest.
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # 2^64 / the golden ratio mixes bits well.


class RowGroups(NamedTuple):
    """Row indices, sorted by group and ascending within each. A group's rows are identical."""

    rows: Ints
    group_ids: Ints

    def select_first(self, count: int) -> Ints:
        """Return the first `count` rows of each group, by group."""
        return self.rows[rank_in_group(self.group_ids) < count]


def group_identical_rows(X: Array) -> RowGroups | None:
    """Group the identical rows of `X`, or return None if few repeat.

    A hash collision may split a group, but never joins rows that differ.
    """
    projection = X @ np.sin(np.arange(X.shape[1]) + 1)
    # Sorting keys whose low bits are their own index is faster than an argsort.
    index_mask = np.uint64(2 ** len(X).bit_length() - 1)
    keys = projection.view(np.uint64) * _HASH_MULTIPLIER & ~index_mask
    keys |= np.arange(len(X), dtype=np.uint64)
    keys.sort()
    is_repeat = (keys[1:] ^ keys[:-1]) <= index_mask
    if np.count_nonzero(is_repeat) < _MIN_PROPORTION * len(X):
        return None
    rows = (keys & index_mask).astype(np.intp)
    for column in X.T:
        values = column[rows]
        is_repeat &= values[1:] == values[:-1]
    return RowGroups(rows, np.append(0, np.cumsum(~is_repeat)))
