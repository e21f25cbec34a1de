"""The Minkowski family of metrics: Euclidean, Manhattan, Chebyshev, and any other p."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import reduce

import numpy as np

from knnviz.core.arrays import Array, Bools, Floats
from knnviz.core.metrics.metric import UNIT_CIRCLE, DifferenceMetric


@dataclass(frozen=True)
class ColumnDifferences:
    """The differences between `a` and `b`, computed one column at a time to save memory.

    The last axis of `a`, `b` and `factors` is the column; the others broadcast. A numeric
    difference is scaled. A categorical difference is 1 for a mismatch and 0 for a match.
    """

    a: Array
    b: Array
    factors: Floats | None
    categorical: Bools

    def __iter__(self) -> Iterator[Array]:
        for column, is_category in enumerate(self.categorical):
            a, b = self.a[..., column], self.b[..., column]
            if is_category:
                yield a != b
            elif self.factors is None:
                yield a - b
            else:
                yield (a - b) * self.factors[..., column]


class ColumnMetric(DifferenceMetric):
    """A distance on the table's own columns. The scaling's origin cancels in each difference."""

    is_norm = True

    def compute_differences(self, a: Array, b: Array) -> Iterable[Array]:
        return ColumnDifferences(a, b, self.factors, self.categorical)

    def compute_contour(self, query: Floats, radius: float, extent: Floats) -> Floats:
        factors = np.ones(len(query)) if self.factors is None else self.factors
        semi_axes = np.divide(radius, factors, out=extent.copy(), where=factors > 0)
        return (
            query
            + (UNIT_CIRCLE / self.reduce_differences(UNIT_CIRCLE.T)[:, None])[:, : len(query)]
            * semi_axes
        )


class Euclidean(ColumnMetric):
    """sqrt(sum((a - b)^2))"""

    name = "euclidean"
    power = 2

    def reduce_differences(self, differences: Iterable[Array]) -> Array:
        # np.sqrt(((a - b) ** 2).sum()), with a - b computed one column at a time.
        return np.sqrt(reduce(np.add, map(np.square, differences)))


class Manhattan(ColumnMetric):
    """sum(|a - b|)"""

    name = "manhattan"

    def reduce_differences(self, differences: Iterable[Array]) -> Array:
        return reduce(np.add, map(np.abs, differences))


class Chebyshev(ColumnMetric):
    """max(|a - b|)"""

    name = "chebyshev"
    power = np.inf

    def reduce_differences(self, differences: Iterable[Array]) -> Array:
        return reduce(np.maximum, map(np.abs, differences))


_METRIC_BY_POWER = {metric.power: metric for metric in (Manhattan(), Euclidean(), Chebyshev())}


class Minkowski(ColumnMetric):
    """sum(|a - b|^p)^(1/p)"""

    name = "minkowski"
    takes_p = True

    @property
    def power(self) -> float:
        return self.p

    def reduce_differences(self, differences: Iterable[Array]) -> Array:
        def compute_norm(terms: Iterable[Array]) -> Array:
            return reduce(np.add, (np.abs(d) ** self.p for d in terms)) ** (1 / self.p)

        if self.p in _METRIC_BY_POWER:
            return _METRIC_BY_POWER[self.p].reduce_differences(differences)
        try:
            with np.errstate(over="raise", under="raise"):
                return compute_norm(differences)
        except FloatingPointError:  # Overflow or underflow: divide by the largest difference.
            largest = Chebyshev().reduce_differences(differences).clip(1e-300, 1e300)
            return largest * compute_norm(d / largest for d in differences)
