"""The result types that every kind of model returns."""

from dataclasses import dataclass

from knnviz.core.arrays import Array, Bools, Floats, Ints
from knnviz.core.metrics import Metric
from knnviz.core.ties import is_at_least


@dataclass(frozen=True)
class QueryResult:
    """A model's result for the query."""

    prediction: float  # A class slot, or a value.
    totals: dict[int, float]  # Votes or probabilities, by slot. Empty for a regression.


@dataclass(frozen=True)
class Vote(QueryResult):
    """kNN's result for the query, with the neighbors that produced it."""

    k: int  # The number of neighbors that vote.
    rows: Ints  # The scene's rows: the k neighbors, then a few runners-up.
    distances: Floats
    weights: Floats  # Of the k neighbors.
    leaders: tuple[int, ...]  # More than one is a tied vote. Under a threshold there are none.
    metric: Metric  # As fitted.

    @property
    def tie_at_cut(self) -> bool:
        """Whether the k-th neighbor and the next row are at the same distance."""
        k = self.k
        return len(self.rows) > k and bool(is_at_least(self.distances[k - 1], self.distances[k]))


@dataclass(frozen=True)
class Shading:
    """The per-pixel arrays that color the board. Row 0 is the lowest y; unused arrays are None."""

    slots: Array | None = None  # The predicted class.
    tied: Bools | None = None
    proportion: Floats | None = None  # The winner's proportion of the vote.
    values: Floats | None = None  # The predicted value.
    kth_distance: Floats | None = None
    min_proportion: float | None = None  # The lowest that can win, if a threshold decides.
