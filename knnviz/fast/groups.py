"""Operations on ragged arrays: groups of unequal size that are stored contiguously.

Throughout `fast`, an array named `group_ids` gives each entry's group: its query, or its cell.
"""

import numpy as np

from knnviz.core.arrays import Floats, Ints

# Work is split into chunks of about this many numbers, which fit in the CPU cache.
CHUNK_SIZE = 2**16

_DROPPED_BITS = 16
_VALUE_BITS = 63 - _DROPPED_BITS


def compute_offsets(sizes: Ints) -> Ints:
    """Return the offset at which each group begins.

    >>> compute_offsets(np.array([2, 0, 3])).tolist()
    [0, 2, 2]
    """
    return np.cumsum(sizes) - sizes


def rank_in_group(group_ids: Ints) -> Ints:
    """Return 0, 1, 2, ... within each run of the sorted array `group_ids`."""
    return np.arange(len(group_ids)) - compute_offsets(np.bincount(group_ids))[group_ids]


def take_sorted(group_ids: Ints, values: Floats, positions: Ints) -> Floats:
    """Sort `values` within each group, and return those at the flat `positions`, to 11 digits.

    Non-negative floats sort like their bits, so one integer key holds the group (up to 65,536
    of them) and the value, and a single flat sort orders every group at once.
    """
    keys = group_ids.astype(np.int64, copy=False) << _VALUE_BITS
    keys |= values.view(np.int64) >> _DROPPED_BITS
    keys.sort()
    bits = (keys.take(positions, mode="clip") & (2**_VALUE_BITS - 1)) << _DROPPED_BITS
    return bits.view(np.float64)


def compute_group_max(group_ids: Ints, values: Floats, group_count: int) -> Floats:
    """Return each group's largest value, or -inf for an empty group, shape (group_count,)."""
    largest = np.full(group_count, -np.inf)
    np.maximum.at(largest, group_ids, values)
    return largest


def compute_group_range(group_ids: Ints, values: Floats, group_count: int) -> Floats:
    """Return each group's largest value minus its smallest, or 0 for an empty group."""
    return np.maximum(
        compute_group_max(group_ids, values, group_count)
        + compute_group_max(group_ids, -values, group_count),
        0,
    )
