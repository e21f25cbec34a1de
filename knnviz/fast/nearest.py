"""Selects each query's k nearest from its measured candidates, by the tie rule of core/."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from knnviz.cancellation.checkpoints import yield_to_scheduler
from knnviz.core.arrays import Array, Floats, Ints
from knnviz.core.ties import is_at_least
from knnviz.fast.groups import compute_offsets, take_sorted
from knnviz.fast.ties import DISTINCT_TOLERANCE, argsort_distances, select_first_tied


class Neighbors(NamedTuple):
    """The neighbors of some of the queries, nearest first."""

    queries: Ints  # (m,) indices of the queries
    distances: Floats  # (m, k)
    rows: Ints  # (m, k)

    def exclude_rows(self, own_rows: Ints) -> Neighbors:
        """Remove one neighbor from each query: its row in `own_rows`, or else its farthest."""
        dropped = self.rows == own_rows[:, None]
        dropped[:, -1] |= ~dropped.any(axis=1)
        shape = (len(self.queries), -1)
        kept = ~dropped
        return Neighbors(
            self.queries, self.distances[kept].reshape(shape), self.rows[kept].reshape(shape)
        )


NeighborReducer = Callable[[Neighbors], Array]  # Returns one number for each query.


def select_nearest(
    queries: Ints, group_ids: Ints, rows: Ints, distances: Floats, k: int
) -> Neighbors:
    """Select each query's `k` nearest from candidates in any order.

    `group_ids` (indices into `queries`), `rows` and `distances` have the shape (n_candidates,).
    One sort by the distances' leading bits settles most queries, and the rest get the tie rule.
    """
    index_bits = len(rows).bit_length()
    value_bits = 63 - index_bits - len(queries).bit_length()
    # Sorting keys whose low bits are their own index is faster than an argsort.
    keys = (group_ids << value_bits | distances.view(np.int64) >> 63 - value_bits) << index_bits
    keys |= np.arange(len(rows))
    keys.sort()
    order = keys & (2**index_bits - 1)
    group_ids, rows, distances = group_ids[order], rows[order], distances[order]
    sizes = np.bincount(group_ids)
    nearest = compute_offsets(sizes)[:, None] + np.arange(k)
    result = Neighbors(queries, distances[nearest], rows[nearest])

    is_unordered = distances[1:] <= distances[:-1] * (1 + DISTINCT_TOLERANCE)
    is_tied = np.zeros(len(queries), bool)
    is_tied[group_ids[1:][is_unordered & (group_ids[1:] == group_ids[:-1])]] = True
    if len(tied := np.flatnonzero(is_tied)):
        kept, tied_ids = is_tied[group_ids], np.arange(len(tied)).repeat(sizes[tied])
        _, result.distances[tied], result.rows[tied] = _select_with_ties(
            tied, tied_ids, rows[kept], distances[kept], k
        )
    return result


def _select_with_ties(
    queries: Ints, group_ids: Ints, rows: Ints, distances: Floats, k: int
) -> Neighbors:
    """As `select_nearest`, for candidates whose distances may be equal."""
    kth = take_sorted(group_ids, distances, compute_offsets(np.bincount(group_ids)) + k - 1)
    close = np.flatnonzero(distances <= (kth * (1 + DISTINCT_TOLERANCE))[group_ids])
    bits = len(rows).bit_length()
    keys = (group_ids[close] * (rows.max() + 1) + rows[close]) << bits | close
    close = np.sort(keys) & (2**bits - 1)
    group_ids, rows, distances = group_ids[close], rows[close], distances[close]
    if len(rows) > len(queries) * k:  # A tie at the k-th, where its 5 dropped digits matter.
        excess = np.fmax(distances - kth[group_ids], 0)
        kth += take_sorted(group_ids, excess, compute_offsets(np.bincount(group_ids)) + k - 1)
    return select_from_sorted(queries, group_ids, rows, distances, kth, k)


def select_from_sorted(
    queries: Ints, group_ids: Ints, rows: Ints, distances: Array, kth: Floats, k: int
) -> Neighbors:
    """Select each query's `k` nearest from candidates that are sorted by query, then by row."""
    if len(rows) > len(queries) * k:
        limit = kth[group_ids]
        is_selected = ~is_at_least(distances, limit)
        needed = k - np.bincount(group_ids[is_selected], minlength=len(queries))
        is_selected[
            select_first_tied(group_ids, ~is_selected & is_at_least(limit, distances), needed)
        ] = True
        rows, distances = rows[is_selected], distances[is_selected]
    yield_to_scheduler()
    distances = distances.astype(float, copy=False)
    order = argsort_distances(distances.reshape(-1, k)) + np.arange(0, len(rows), k)[:, None]
    return Neighbors(queries, distances[order], rows[order])
