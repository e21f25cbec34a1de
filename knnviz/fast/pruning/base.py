"""The interface of a pruning method, and the coordinates in which it estimates distances."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Protocol, Self

import numpy as np

from knnviz.core.arrays import Array, Floats, Ints


class Candidates(NamedTuple):
    """The candidate rows of some queries. `group_ids` and `rows` are parallel arrays."""

    queries: Ints
    group_ids: Ints  # Indices into `queries`.
    rows: Ints


class Pruner(Protocol):
    def iter_candidates(self, Q: Array, stretches: Floats, k: int) -> Iterator[Candidates]:
        """Yield the candidates of the rows of `Q`. A query that can't be pruned is omitted.

        `stretches`, of shape (n_queries,), is from `CommonScaling.compute_stretches`.
        """


@dataclass(frozen=True)
class CommonScaling:
    """One scaling for all queries. Under leave-one-out each has its own, but they differ little."""

    center: Floats
    factors: Floats

    @classmethod
    def from_rows(cls, X: Array, factors: Floats | None) -> Self:
        """Center on a typical row of `X`. `factors` has one row, or one for each query."""
        factors = np.ones(X.shape[1]) if factors is None else factors
        return cls(_estimate_median(X), _estimate_median(np.atleast_2d(factors)))

    def scale_rows(self, rows: Array) -> Floats:
        points = rows - self.center
        points *= self.factors
        return points

    def compute_stretches(self, factors: Floats) -> Floats:
        """Return by what factor each row of `factors` could change the ratio of two distances."""
        with np.errstate(all="ignore"):
            ratios = factors / self.factors
            return np.fmax.reduce(ratios, 1, initial=1) / np.fmin.reduce(ratios, 1, initial=1)


def _estimate_median(rows: Array) -> Floats:
    sample = np.sort(rows[:: 1 + len(rows) // 64], axis=0)
    return sample[len(sample) // 2].astype(float)
