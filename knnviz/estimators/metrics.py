"""Builds a metric from the public parameters `metric` and `p`."""

from collections.abc import Callable
from dataclasses import dataclass, field
from numbers import Real

import numpy as np

from knnviz.core.arrays import Array, Floats
from knnviz.core.metrics import METRICS, Metric
from knnviz.core.metrics.metric import DEFAULT_P

RowFunction = Callable[[Floats, Floats], float]


@dataclass(frozen=True, eq=False)
class FunctionMetric(Metric):
    """A user's function of two rows. No property is assumed, so it gets the brute-force search."""

    name = "a function's"
    function: RowFunction = field(kw_only=True)

    def compute_distances(self, a: Array, b: Array) -> Array:
        measure = np.vectorize(self._call_function, [float], signature="(n),(n)->()")
        return measure(self.scale_rows(a), self.scale_rows(b))

    def _call_function(self, a: Floats, b: Floats) -> float:
        result = self.function(a.copy(), b.copy())  # It may mutate its arguments.
        if not isinstance(result, Real | np.bool_) or not 0 <= float(result) < np.inf:
            raise ValueError(f"metric must return a finite number, 0 or more; got {result!r}.")
        return float(result)


def build_metric(metric: str | RowFunction, p: float) -> Metric:
    """Return the unfitted metric. Raises ValueError if `metric` or `p` is invalid."""
    if not isinstance(p, Real) or not p >= 1:
        raise ValueError(f"p must be a number, 1 or more; got {p!r}.")
    instance: Metric
    if callable(metric):
        instance = FunctionMetric(function=metric)
    elif isinstance(metric, str) and metric in METRICS:
        instance = METRICS[metric](p)
    else:
        names = ", ".join(METRICS)
        raise ValueError(f"metric must be one of {names}, or a function; got {metric!r}.")
    if p != DEFAULT_P and not instance.takes_p:
        raise ValueError(f'p = {p} needs metric="minkowski". No other metric has a p.')
    return instance
