"""The protocols through which `fast` uses a fitted kNN estimator, without importing it."""

from typing import Any, Protocol, runtime_checkable

from knnviz.core.arrays import Array, Bools, Floats, Ints
from knnviz.core.metrics import Metric
from knnviz.fast.nearest import NeighborReducer, Neighbors
from knnviz.fast.neighbors import NeighborIndex


class FittedKNN(Protocol):
    k: int
    weights: str
    metric_: Metric
    finder_: NeighborIndex
    X_: Array
    y_: Array  # Values, or indices into `classes_`.

    def map_neighbors(self, Q: Any, reducer: NeighborReducer) -> Floats: ...

    def predict_along_k(self, targets: Array, distances: Floats) -> Array: ...


class FittedRegressor(FittedKNN, Protocol):
    def compute_mean(self, neighbors: Neighbors) -> Floats: ...


@runtime_checkable
class FittedClassifier(FittedKNN, Protocol):
    ties: str
    threshold: float | None
    classes_: Array

    @property
    def positive_index(self) -> int: ...

    def select_winners(self, totals: Array, labels: Ints) -> tuple[Ints, Bools]: ...

    def compute_proportions_along_k(self, is_positive: Bools, distances: Floats) -> Floats: ...

    def compute_votes(self, Q: Any) -> tuple[Ints, Bools]: ...

    def count_votes(self, neighbors: Neighbors) -> Floats: ...
