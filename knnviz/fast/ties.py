"""The tie rule for distances, that the earlier row comes first, for each array layout."""

import numpy as np

from knnviz.core.arrays import Bools, Floats, Ints
from knnviz.core.ties import TOLERANCE, is_at_least
from knnviz.fast.groups import rank_in_group

# Fast paths act only on differences far above or below TOLERANCE, so they never contradict it.
DISTINCT_TOLERANCE = 100 * TOLERANCE
EQUAL_TOLERANCE = TOLERANCE / 10


def select_first_tied(group_ids: Ints, tied: Bools, needed: Ints) -> Ints:
    """Return the indices of the first `needed[group]` entries of each group that are `tied`."""
    positions = np.flatnonzero(tied)
    tied_groups = group_ids[positions]
    return positions[rank_in_group(tied_groups) < needed[tied_groups]]


def argsort_distances(distances: Floats) -> Ints:
    """Return the argsort of each row of `distances`, stable for ties within the tolerance."""
    order = np.argsort(distances, axis=1)
    ranked = np.sort(distances, axis=1)
    farther = ~is_at_least(ranked[:, :-1], ranked[:, 1:])
    has_tie = np.flatnonzero(~farther.all(axis=1))
    if len(has_tie):  # Sort again by one integer: the rank, and then the index.
        shift = distances.shape[1].bit_length()
        keys = order[has_tie]
        keys[:, 1:] |= np.cumsum(farther[has_tie], axis=1) << shift
        order[has_tie] = np.sort(keys, axis=1) & (2**shift - 1)
    return order


def compare_distances(later: Floats, earlier: Floats) -> tuple[Bools, Bools]:
    """Return whether the later row of each pair certainly ranks first, and whether it may."""
    return earlier > later * (1 + DISTINCT_TOLERANCE), earlier > later * (1 + EQUAL_TOLERANCE)
