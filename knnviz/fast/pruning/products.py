"""Prunes rows by matrix products, for Euclidean distance on many columns.

|q - x|^2 = |q|^2 - 2 q.x + |x|^2 is one fast product, but it is too inaccurate to decide a tie.
So it only selects candidates: every row within its rounding error of the k-th distance.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from knnviz.cancellation.checkpoints import yield_to_scheduler
from knnviz.core.arrays import Array, Floats, Ints
from knnviz.fast.groups import CHUNK_SIZE
from knnviz.fast.pruning.base import Candidates, CommonScaling
from knnviz.fast.ties import DISTINCT_TOLERANCE

TILE_SIZE = 8 * CHUNK_SIZE  # The maximum number of estimates in one product.
MAX_CANDIDATES = 8 * CHUNK_SIZE  # For one batch of queries.


@dataclass
class ProductPruner:
    """Selects candidate rows by estimating |q - x|^2 - |q|^2, with q and x centered and scaled."""

    X: Floats
    scaling: CommonScaling

    def iter_candidates(self, Q: Floats, stretches: Floats, k: int) -> Iterator[Candidates]:
        """Try float32, which is twice as fast, then float64, and then fewer queries at once."""
        dtype: type[np.floating] = np.float32
        start, step = 0, max(1, min(MAX_CANDIDATES // (4 * k), 2 * TILE_SIZE // self.X.shape[1]))
        while start < len(Q):
            queries = np.arange(start, min(start + step, len(Q)))
            with np.errstate(all="ignore"):  # After an overflow, no row is pruned.
                candidates = _Scan(self.X, self.scaling, k, dtype).select_candidates(
                    Q[queries], np.square(stretches[queries])
                )
            if candidates:
                yield Candidates(queries, *candidates)
                start += step
            elif dtype is np.float32:
                dtype = np.float64
            else:  # Very many rows tie.
                step = max(1, len(queries) // 4)


@dataclass(frozen=True)
class _Scan:
    """One pass over the rows of `X`, in the precision of `dtype`."""

    X: Floats
    scaling: CommonScaling
    k: int
    dtype: type[np.floating]

    def select_candidates(self, Q: Floats, stretches: Floats) -> tuple[Ints, Ints] | None:
        """Return (group_ids, rows), or None if there are too many or float32 is too imprecise."""
        k, is_float32 = self.k, self.dtype is np.float32
        query_terms = np.ones((len(Q), Q.shape[1] + 1), self.dtype)  # Each -2q, and then a 1.
        query_terms[:, :-1] = -2 * self.scaling.scale_rows(Q)
        squared_norms = np.square(query_terms[:, :-1], dtype=float).sum(axis=1) / 4
        best = np.full((len(Q), k), np.inf, self.dtype)  # The k smallest estimates so far.
        limits = np.empty(len(Q), self.dtype)
        candidates: list[tuple[Ints, Ints, Array]] = []
        for first, end, points in self._iter_blocks():
            if (
                is_float32
                and max(points[-1].ravel()[: end - first].max(), squared_norms.max()) > 1e30
            ):
                return None
            step = max(1, TILE_SIZE // points[0].size)
            for start in range(0, len(Q), step):
                yield_to_scheduler()
                chunk = slice(start, start + step)
                estimates = points.reshape(len(points), -1).T @ query_terms[chunk].T
                # Only each group's minimum is ranked. Their k-th is an upper bound on the true
                # k-th, and is faster to find.
                minima = estimates.reshape(*points.shape[1:], -1).min(axis=0)
                best[chunk] = np.partition(np.hstack([best[chunk], minima.T]), k - 1, axis=1)[:, :k]
                limits[chunk] = self._compute_limits(
                    best[chunk, -1], squared_norms[chunk], stretches[chunk]
                )
                group_ids, rows, values = _filter_estimates(limits[chunk], estimates, minima)
                candidates.append((start + group_ids, first + rows, values))
                if len(Q) > 1 and sum(len(part[0]) for part in candidates) > MAX_CANDIDATES:
                    return None
            group_ids, rows, values = map(np.concatenate, zip(*candidates, strict=True))
            kept = np.flatnonzero(~(values > limits[group_ids]) & (rows < end))
            candidates = [(group_ids[kept], rows[kept], values[kept])]
            # Measuring one row exactly costs about as much as float32 saves on 128.
            if is_float32 and len(kept) > len(Q) * (2 * k + end / 128):
                return None
        return candidates[0][:2]

    def _iter_blocks(self) -> Iterator[tuple[int, int, Array]]:
        """Yield (start, end, points): each x and its |x|^2, shape (width + 1, -1, groups)."""
        row_count, width = self.X.shape
        max_rows = max(1, min(max(4096, 64 * self.k), 2 * TILE_SIZE // width))
        groups = min(max(64, 8 * self.k), max_rows, row_count)
        size = math.ceil(row_count / math.ceil(row_count / max_rows) / groups) * groups
        points = np.zeros((width + 1, size), self.dtype)
        for first in range(0, row_count, size):
            block = self.scaling.scale_rows(self.X[first : first + size]).T
            scaled = points[:-1, : block.shape[1]]
            scaled[:] = block
            points[-1] = np.inf  # The last block's padding is infinitely far away.
            points[-1, : block.shape[1]] = np.einsum("ij,ij->j", scaled, scaled)
            yield first, first + block.shape[1], points.reshape(width + 1, -1, groups)

    def _compute_limits(self, kth: Array, squared_norms: Floats, stretches: Floats) -> Floats:
        """Return the largest estimate that a neighbor could have, given the k-th and each |q|^2.

        A sum of n products, in any order, errs by at most n eps/2 times their summed magnitudes.
        Including the sum in |x|^2 itself, those come to 2|q||x| + 2|x|^2. That is at most
        7 (|q|^2 + d^2), as |x| <= |q| + d. Adding 8 to n covers the rounding of q and x.
        """
        terms, floats = self.X.shape[1] + 8, np.finfo(self.dtype)
        error = 4 * terms * float(floats.eps)
        underflow = terms * max(16 * float(floats.tiny), 1e-300)
        rounding = error * squared_norms + underflow
        true_kth = (np.abs(kth + squared_norms) + rounding) / np.maximum(1 - error, 0)
        return (
            true_kth * stretches * (1 + 4 * DISTINCT_TOLERANCE) * (1 + error)
            + rounding
            - squared_norms
        )


def _filter_estimates(limits: Array, estimates: Array, minima: Array) -> tuple[Ints, Ints, Array]:
    """Return the (group_ids, rows, estimates) within `limits`, skipping groups by their minima."""
    near = np.flatnonzero(~(minima > limits))
    group, group_ids = np.divmod(near, len(limits))
    values = estimates.reshape(-1, minima.size).take(near, axis=1)
    close = np.flatnonzero(~(values > limits[group_ids]))
    member, pair = np.divmod(close, len(near))
    return group_ids[pair], member * len(minima) + group[pair], values.take(close)
