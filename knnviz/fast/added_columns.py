"""Euclidean neighbors with each of several columns added in turn, for one step of selection.

Adding a column never shortens a distance. So a query's neighbors are nearly always on one
shortlist: its nearest rows without that column. Distances are estimated in float32, and the closest
rows are then measured exactly.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from knnviz.cancellation.checkpoints import yield_to_scheduler
from knnviz.core.arrays import Array, Floats, Ints
from knnviz.core.folds import NO_FOLD
from knnviz.core.scaling import compute_factors
from knnviz.fast.groups import CHUNK_SIZE
from knnviz.fast.nearest import Neighbors, select_nearest
from knnviz.fast.pruning.base import CommonScaling
from knnviz.fast.scaling import compute_left_out_factors
from knnviz.fast.ties import DISTINCT_TOLERANCE

_SHORTLIST_LENGTH = 96
_MAX_ROWS = 2**15  # A row's index replaces the low bits of its estimate.
_MAX_MISS_PROPORTION = 0.15  # If more shortlists are too short, separate searches are faster.
_MAX_MAGNITUDE = 1e8  # The squares must fit in a float32.
_UNDERFLOW_ERROR = 1e-20  # Of a weighted square.


class Block(NamedTuple):
    """Queries that have the same training rows, except that no query is its own neighbor."""

    queries: Ints
    rows: Ints


@dataclass(frozen=True)
class AddedColumnSearch:
    """The `k` nearest rows of `X` outside each row's fold. `folds=None` is leave-one-out."""

    X: Floats
    k: int
    folds: Ints | None
    factors: Floats  # For each row, as fitted on its training rows.
    points: Array  # `X`, centered and scaled, as float32 with a row for each column.
    weights: Array  # The squares of each row's `factors`, relative to that scaling. Like `points`.

    @classmethod
    def prepare(cls, X: Floats, k: int, folds: Ints | None, scale: str) -> AddedColumnSearch | None:
        """Return the search, or None if the size or the values of `X` don't suit this method."""
        if not (4 * _SHORTLIST_LENGTH <= len(X) <= _MAX_ROWS and k <= _SHORTLIST_LENGTH // 3):
            return None
        scaling = CommonScaling.from_rows(X, compute_factors(X, scale))
        factors = np.ones(X.shape, order="F")
        if folds is None and scale != "none":
            factors[:] = compute_left_out_factors(X, scale)
        elif folds is not None and scale != "none":
            for fold in np.unique(folds[folds != NO_FOLD]):
                factors[folds == fold] = compute_factors(X[folds != fold], scale)
        ratios = np.divide(factors, scaling.factors, np.zeros(X.shape), where=scaling.factors > 0)
        points = scaling.scale_rows(X)
        if folds is not None:
            ratios[folds == NO_FOLD] = 0  # Never a query.
        if max(np.abs(points).max(), 1) * max(ratios.max(), 1) > _MAX_MAGNITUDE:
            return None
        columns, weights = (a.T.astype(np.float32, order="C") for a in (points, np.square(ratios)))
        return cls(X, k, folds, factors, columns, weights)

    def list_blocks(self, added_count: int) -> list[Block]:
        """Split the validated rows into blocks whose arrays fit in the CPU's cache."""
        rows, folds = np.arange(len(self.X)), self.folds
        by_fold = [Block(rows, rows)]
        if folds is not None:
            held_out = np.unique(folds[folds != NO_FOLD])
            by_fold = [Block(rows[folds == fold], rows[folds != fold]) for fold in held_out]
        step = max(1, 16 * CHUNK_SIZE // max(len(rows), 2 * added_count * _SHORTLIST_LENGTH))
        return [
            Block(block.queries[start : start + step], block.rows)
            for block in by_fold
            for start in range(0, len(block.queries), step)
        ]

    def find_nearest(self, block: Block, selected: Ints, added: Ints) -> Neighbors | None:
        """Return the neighbors for each of `added` and then each query, or None to decline.

        The result has `len(added) * len(block.queries)` rows.
        """
        yield_to_scheduler()
        queries, rows = block
        if len(rows) < 2 * _SHORTLIST_LENGTH:
            return None
        base = self._estimate_squares(block, selected)
        positions, min_unlisted = _select_shortlists(base)
        listed = rows[positions]
        estimates = self.points[added].take(listed, axis=1)
        self._square_differences(estimates, added[:, None], queries)
        estimates += np.take_along_axis(base, positions, axis=1)
        estimates = estimates.reshape(-1, _SHORTLIST_LENGTH)

        columns, offsets = added.repeat(len(queries)), np.tile(np.arange(len(queries)), len(added))
        norms = self.weights[:, queries] * np.square(self.points[:, queries])
        norms = (norms[selected].sum(axis=0) + norms[added]).ravel()
        limits = self._compute_limits(estimates, norms, len(selected))
        misses = np.flatnonzero(limits >= min_unlisted[offsets])
        if len(misses) > _MAX_MISS_PROPORTION * len(limits):
            return None
        limits[misses] = -np.inf
        group_ids, ranks = np.divmod(np.flatnonzero(estimates <= limits[:, None]), len(listed.T))
        candidates = listed[offsets[group_ids], ranks]

        estimates = self.points.take(rows, axis=1)[columns[misses]]  # Of all the training rows.
        self._square_differences(estimates, columns[misses], queries[offsets[misses]])
        estimates += base[offsets[misses]]
        limits = self._compute_limits(estimates, norms[misses], len(selected))
        miss_ids, positions = np.divmod(np.flatnonzero(estimates <= limits[:, None]), len(rows))
        group_ids = np.concatenate([group_ids, misses[miss_ids]])
        candidates = np.concatenate([candidates, rows[positions]])
        distances = self._measure(
            queries[offsets[group_ids]], candidates, selected, columns[group_ids]
        )
        return select_nearest(queries[offsets], group_ids, candidates, distances, self.k)

    def _estimate_squares(self, block: Block, selected: Ints) -> Array:
        """Return the squared distances in `selected`, as one product of w q^2 - 2 w q x + w x^2."""
        q, x = (self.points[selected].take(indices, axis=1) for indices in block)
        w = self.weights[selected].take(block.queries, axis=1)
        query_terms = np.vstack([(w * q * q).sum(axis=0), -2 * w * q, w])
        squares = query_terms.T @ np.vstack([np.ones_like(x[0]), x, x * x])
        if self.folds is None:
            squares[np.arange(len(squares)), block.queries] = np.inf
        return squares

    def _square_differences(self, values: Array, columns: Ints, queries: Ints) -> None:
        """Replace `values`, in place, by their weighted squared differences from the queries'."""
        values -= self.points[columns, queries][..., None]
        values *= values
        values *= self.weights[columns, queries][..., None]

    def _compute_limits(self, estimates: Array, norms: Array, column_count: int) -> Array:
        """Return the largest estimate that a neighbor could have, as in pruning/products.py."""
        kth = np.partition(estimates.view(np.int32), self.k - 1, axis=1)[:, self.k - 1]
        error = 8 * (column_count + 8) * np.finfo(np.float32).eps + DISTINCT_TOLERANCE
        rounding = error * norms + _UNDERFLOW_ERROR
        return (np.maximum(kth.view(np.float32), 0) + 2 * rounding) * (1 + 3 * error)

    def _measure(self, queries: Ints, rows: Ints, selected: Ints, added: Ints) -> Floats:
        """Return the exact distances of the pairs (`queries`, `rows`), each with one of `added`."""
        X, factors = self.X, self.factors
        total = np.square((X[queries, added] - X[rows, added]) * factors[queries, added])
        for column in selected:
            differences = X[:, column].take(queries) - X[:, column].take(rows)
            total += np.square(differences * factors[:, column].take(queries))
        return np.sqrt(total)


def _select_shortlists(squares: Array) -> tuple[Ints, Array]:
    """Return the positions of each row's smallest `squares`, and a lower bound on the others."""
    # Floats sort like their bits, and partitioning integers is faster than an argpartition.
    keys = squares.view(np.int32) & np.int32(-_MAX_ROWS)
    keys |= np.arange(squares.shape[1], dtype=np.int32)
    keys.partition(_SHORTLIST_LENGTH, axis=1)
    positions = (keys[:, :_SHORTLIST_LENGTH] & (_MAX_ROWS - 1)).astype(np.intp)
    return positions, (keys[:, _SHORTLIST_LENGTH] & np.int32(-_MAX_ROWS)).view(np.float32)
