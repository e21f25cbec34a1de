"""Prunes rows under Manhattan, Gower or Hamming distance, by summing differences as integers.

A 16-bit integer is four times as fast as a float, and rounding moves a difference by at most 1.
"""

from collections.abc import Iterator

import numpy as np

from knnviz.cancellation.checkpoints import yield_to_scheduler
from knnviz.core.arrays import Array, Bools, Floats
from knnviz.fast.groups import CHUNK_SIZE
from knnviz.fast.pruning.base import Candidates, CommonScaling
from knnviz.fast.ties import DISTINCT_TOLERANCE

TILE_SIZE = 4 * CHUNK_SIZE  # The number of estimates that are summed at once.


class QuantizedPruner:
    """Tries 16 bits, and then 32 if outliers make the 16-bit levels too coarse."""

    def __init__(self, X: Array, scaling: CommonScaling, categorical: Bools) -> None:
        self._categorical, self._numbers = categorical, X[:, ~categorical]
        self._factors = scaling.factors[~categorical]
        self._categories = [np.unique(column) for column in X.T[categorical]]
        self._codes = self._encode_categories(X)
        self._table = _QuantizedTable(self._numbers, self._factors, self._codes, np.int16)

    def iter_candidates(self, Q: Array, stretches: Floats, k: int) -> Iterator[Candidates]:
        numbers, codes = Q[:, ~self._categorical], self._encode_categories(Q)
        row_count = len(self._numbers)
        start, step = 0, max(1, 8 * TILE_SIZE // row_count)
        while start < len(Q):
            queries, table = np.arange(start, min(start + step, len(Q))), self._table
            is_close = table.find_close_rows(
                numbers[queries], codes[:, queries], stretches[queries], k
            )
            close_count = np.count_nonzero(is_close) / len(queries)
            if table.is_coarse and close_count > 4 * k + row_count / 64:
                self._table = _QuantizedTable(self._numbers, self._factors, self._codes, np.int32)
                continue
            if close_count < row_count / 8 + k:  # Or else brute force is faster.
                yield Candidates(queries, *np.divmod(np.flatnonzero(is_close), row_count))
            start += step

    def _encode_categories(self, rows: Array) -> Array:
        """Return narrow codes, shape (n_categorical, n_rows), with -1 for an unseen category."""
        dtype = np.min_scalar_type(-max(map(len, self._categories), default=1))
        codes = np.empty((len(self._categories), len(rows)), dtype)
        for index, column in enumerate(rows.T[self._categorical]):
            categories = self._categories[index]
            positions = np.searchsorted(categories, column)
            codes[index] = np.where(
                categories.take(positions, mode="clip") == column, positions, -1
            )
        return codes


class _QuantizedTable:
    """Numeric columns as integers of `dtype`, on a scale at which any distance fits in one."""

    def __init__(
        self, numbers: Array, factors: Floats, codes: Array, dtype: type[np.signedinteger]
    ) -> None:
        self._dtype, self._codes, self._max_level = dtype, codes, np.iinfo(dtype).max
        self.is_coarse = dtype is np.int16 and len(factors) > 0
        self._low, self._high = numbers.min(axis=0), numbers.max(axis=0)
        self._max_error = len(factors) + len(codes)  # In levels.
        max_distance = ((self._high - self._low) * factors).sum() + len(codes)
        resolution = max(self._max_level - self._max_error, 0) / max(max_distance, 1e-100)
        self._factors = factors * resolution
        self._mismatch_level = round(resolution) if len(codes) else 0
        self._levels = self._quantize(numbers)

    def find_close_rows(self, numbers: Array, codes: Array, stretches: Floats, k: int) -> Bools:
        """Return which rows could be among each query's `k` nearest, shape (n_queries, n_rows)."""
        clipped, error = numbers.clip(self._low, self._high), self._max_error
        estimates = self._sum_differences(self._quantize(clipped), codes)
        # The k-th smallest of the groups' minima bounds the k-th estimate, and is faster to find.
        group_count = min(max(512, 16 * k), estimates.shape[1])
        grouped = estimates[:, : estimates.shape[1] // group_count * group_count]
        minima = grouped.reshape(len(numbers), -1, group_count).min(axis=1)
        kth = np.partition(minima, k - 1, axis=1)[:, k - 1]
        with np.errstate(over="ignore", invalid="ignore"):
            # Clipping a query removed the same length from all of its distances.
            excess = (np.abs(numbers - clipped) * self._factors).sum(axis=1)
            limits = (kth + excess + error) * stretches * (1 + DISTINCT_TOLERANCE) - excess + error
        return estimates <= np.fmin(limits, self._max_level).astype(self._dtype)[:, None]

    def _quantize(self, numbers: Array) -> Array:
        """Return the levels of `numbers`, transposed to the shape (n_columns, n_rows)."""
        return np.rint((numbers - self._low) * self._factors).T.astype(self._dtype, order="C")

    def _sum_differences(self, levels: Array, codes: Array) -> Array:
        """Return the distances in levels from each query to each row, shape (n_queries, n_rows)."""
        estimates = np.zeros((levels.shape[1], self._levels.shape[1]), self._dtype)
        step = max(1, TILE_SIZE // estimates.shape[1])
        for start in range(0, len(estimates), step):
            yield_to_scheduler()
            chunk = slice(start, start + step)
            totals = estimates[chunk]
            differences = np.empty_like(totals)
            for column, query_levels in zip(self._levels, levels[:, chunk, None], strict=True):
                np.subtract(column, query_levels, out=differences)
                totals += np.abs(differences, out=differences)
            if len(codes):
                mismatches = np.zeros(totals.shape, np.min_scalar_type(len(codes)))
                for column, query_codes in zip(self._codes, codes[:, chunk, None], strict=True):
                    mismatches += (column != query_codes).view(np.uint8)
                totals += np.multiply(mismatches, self._mismatch_level, dtype=self._dtype)
        return estimates
