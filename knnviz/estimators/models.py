"""The k-nearest-neighbors models. Fitting only stores the data; predicting does the work."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any, Literal, Self, overload

import numpy as np

from knnviz.core import voting
from knnviz.core.arrays import Array, Bools, Floats, Ints
from knnviz.core.scaling import SCALES
from knnviz.estimators import encoding
from knnviz.estimators.metrics import RowFunction, build_metric
from knnviz.estimators.protocol import Estimator
from knnviz.estimators.validation import check_choice, check_count
from knnviz.fast.groups import CHUNK_SIZE
from knnviz.fast.nearest import NeighborReducer, Neighbors
from knnviz.fast.neighbors import NeighborIndex, merge_batches
from knnviz.fast.voting import (
    compute_means_along_k,
    compute_winners_along_k,
    count_votes_by_bincount,
)


@dataclass(eq=False)
class KNN(Estimator):
    """Base class of the classifier and the regressor, with their parameters and the search."""

    k: int = 5
    metric: str | RowFunction = "euclidean"
    p: float = 2
    weights: str = "uniform"
    scale: str = "none"
    categorical: Sequence[bool] | None = field(default=None, kw_only=True, repr=False)

    prediction_parameters = ("k", "weights", "ties", "threshold", "pos_label")

    def __post_init__(self) -> None:
        check_count("k", self.k)
        build_metric(self.metric, self.p)
        check_choice("weights", self.weights, voting.WEIGHTS)
        check_choice("scale", self.scale, SCALES)

    def fit(self, X: Any, y: Any) -> Self:
        """Store the training rows, and fit the scaling and the metric to them.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_features), or a list of words of equal length
        y : array-like of shape (n_rows,)

        Returns
        -------
        self

        Raises
        ------
        ValueError
            If a value is missing, X doesn't suit the metric, or k exceeds n_rows.
        """
        self.__post_init__()
        metric = build_metric(self.metric, self.p)
        encoder = encoding.Encoder(X, metric, self.categorical)
        row_count = len(encoder.X)
        y = encoding.parse_targets(y, row_count)
        if self.k > row_count:
            raise ValueError(
                f"k = {self.k} is more than the {row_count} training rows (n_samples={row_count})."
            )
        self.y_ = self._encode_targets(y)
        self.encoder_ = encoder
        self.X_ = encoder.X
        metric = replace(metric, scale=self.scale, categorical=encoder.categorical)
        self.metric_ = metric.fit(self.X_)
        self.finder_ = NeighborIndex(self.metric_, self.X_)
        return self

    @overload
    def kneighbors(
        self, X: Any = ..., n_neighbors: int | None = ..., return_distance: Literal[True] = ...
    ) -> tuple[Floats, Ints]: ...

    @overload
    def kneighbors(
        self, X: Any = ..., n_neighbors: int | None = ..., *, return_distance: Literal[False]
    ) -> Ints: ...

    def kneighbors(
        self, X: Any = None, n_neighbors: int | None = None, return_distance: bool = True
    ) -> tuple[Floats, Ints] | Ints:
        """Return (distances, row indices), each of shape (queries, n_neighbors), nearest first.

        `n_neighbors` defaults to `k`. Without `return_distance`, return only the indices. If `X`
        is None, the queries are the training rows, and no row is its own neighbor.
        """
        if n_neighbors is not None:
            check_count("n_neighbors", n_neighbors)
        k = self.k if n_neighbors is None else n_neighbors
        query_count, batches = self._iter_neighbors(X, k)
        neighbors = merge_batches(batches, query_count, k)
        return (neighbors.distances, neighbors.rows) if return_distance else neighbors.rows

    def check_fitted(self, k: int) -> None:
        """Raise ValueError unless the model is fitted on at least `k` rows."""
        if not hasattr(self, "metric_"):
            raise ValueError("The model is not fitted yet: call fit(X, y) first.")
        check_count("k", k)
        if k > len(self.y_):
            raise ValueError(f"k = {k} is more than the {len(self.y_)} training rows.")

    def map_neighbors(self, Q: Any, reducer: NeighborReducer) -> Floats:
        """Return `reducer` applied to each query's neighbors, shape (queries,)."""
        query_count, batches = self._iter_neighbors(Q, self.k)
        results = np.empty(query_count)
        for neighbors in batches:
            results[neighbors.queries] = reducer(neighbors)
        return results

    def compute_weights(self, distances: Floats) -> Floats:
        """Return the neighbors' vote weights from their sorted `distances`, shape (queries, k)."""
        return voting.compute_weights(distances, self.weights)

    def _iter_neighbors(self, Q: Any, k: int) -> tuple[int, Iterator[Neighbors]]:
        """Return the query count, and the neighbors in batches. None queries the training rows."""
        self.check_fitted(k)
        if Q is not None:
            queries = self.encoder_.encode(Q)
            return len(queries), self.finder_.find_nearest(queries, k)
        if k == len(self.X_):
            raise ValueError(f"With X=None each row has only {k - 1} neighbors; got k = {k}.")
        batches = self.finder_.find_nearest(self.X_, k + 1)
        return len(self.X_), (neighbors.exclude_rows(neighbors.queries) for neighbors in batches)

    @abstractmethod
    def _encode_targets(self, y: Array) -> Array: ...

    @abstractmethod
    def predict_along_k(self, targets: Array, distances: Floats) -> Array:
        """Return the encoded prediction at every k, from sorted neighbors.

        Shapes are (queries, k).
        """


@dataclass(eq=False)
class KNNClassifier(KNN):
    """Predicts the class with the most votes among the k nearest rows.

    Parameters
    ----------
    k : int, default=5
    metric : str or callable, default="euclidean"
        A name in `core.metrics.METRICS`, or a function of two rows.
    p : float, default=2
        The exponent, for "minkowski" only.
    weights : {"uniform", "distance"}, default="uniform"
    scale : {"none", "standard", "minmax"}, default="none"
    ties : {"nearest", "first"}, default="nearest"
        A tied vote goes to the class of the nearest tied neighbor, or to the first class.
    categorical : sequence of bool of length n_features, optional
        Marks numeric columns that hold category codes, for "gower".
    threshold : float from 0 to 1, optional
        For two classes, replaces the majority vote: `pos_label` wins if its proportion of the vote
        is at least `threshold`.
    pos_label : one of the labels in y, optional
        The positive class. As in scikit-learn, the default is `classes_[1]`.

    >>> model = KNNClassifier(k=3).fit([[0], [1], [2], [9]], ["a", "b", "b", "a"])
    >>> model.predict([[0.2]]).tolist()
    ['b']
    """

    ties: str = "nearest"
    threshold: float | None = field(default=None, kw_only=True)
    pos_label: Any = field(default=None, kw_only=True)

    is_classifier = True

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("ties", self.ties, voting.TIE_RULES)
        threshold: Any = self.threshold
        is_number = isinstance(threshold, Real) and not isinstance(threshold, bool)
        if threshold is not None and not (is_number and 0 <= threshold <= 1):
            raise ValueError(f"threshold must be a number from 0 to 1, or None; got {threshold!r}.")

    @property
    def positive_index(self) -> int:
        """The index in `classes_` of the class that `threshold` applies to."""
        return self._find_positive_index(self.classes_)

    def _find_positive_index(self, classes: Array) -> int:
        """Return the index of `pos_label`. Raise ValueError if it or `threshold` doesn't apply."""
        if self.threshold is not None and len(classes) != 2:
            raise ValueError(f"threshold needs exactly 2 classes; y has {len(classes)}.")
        return find_label_index(classes, self.pos_label)

    def predict(self, X: Any) -> Array:
        """Return the class of each row of `X` (n_queries, n_features), shape (n_queries,)."""
        winners, _ = self.compute_votes(X)
        return self.classes_[winners]

    def predict_proba(self, X: Any) -> Floats:
        """Return each class's proportion of the vote, shape (queries, classes)."""
        query_count, batches = self._iter_neighbors(X, self.k)
        proportions = np.empty((query_count, len(self.classes_)))
        for neighbors in batches:
            totals = self.count_votes(neighbors)
            proportions[neighbors.queries] = (totals / totals.sum(axis=0)).T
        return proportions

    def compute_votes(self, Q: Any) -> tuple[Ints, Bools]:
        """Return each query's winner as an index into `classes_`, and whether its vote was tied."""
        query_count, batches = self._iter_neighbors(Q, self.k)
        winners, tied = np.empty(query_count, np.intp), np.empty(query_count, bool)
        for neighbors in batches:
            winners[neighbors.queries], tied[neighbors.queries] = self.select_winners(
                self.count_votes(neighbors), self.y_[neighbors.rows]
            )
        return winners, tied

    def select_winners(self, totals: Array, labels: Ints) -> tuple[Ints, Bools]:
        """Return the winners of `totals` (classes, queries), and which needed the tie rule."""
        if self.threshold is None:
            return voting.select_winners(totals, labels, self.ties), voting.is_tied(totals)
        proportions = totals[self.positive_index] / totals.sum(axis=0)
        winners = voting.apply_threshold(proportions, self.threshold, self.positive_index)
        return winners, np.zeros(len(winners), bool)

    def count_votes(self, neighbors: Neighbors) -> Floats:
        """Return each class's total vote weight, shape (classes, queries)."""
        weights = self.compute_weights(neighbors.distances)
        return count_votes_by_bincount(self.y_[neighbors.rows], weights, len(self.classes_))

    def compute_proportions_along_k(self, is_positive: Bools, distances: Floats) -> Floats:
        """Return the vote proportion of the neighbors in `is_positive` at every k, (queries, k)."""
        return compute_means_along_k(is_positive.astype(float), self.compute_weights(distances))

    def predict_along_k(self, targets: Array, distances: Floats) -> Array:
        if self.threshold is not None:
            positive = self.positive_index
            proportions = self.compute_proportions_along_k(targets == positive, distances)
            return voting.apply_threshold(proportions, self.threshold, positive)
        weights = self.compute_weights(distances)
        class_count = len(self.classes_)
        batch_size = max(1, 2 * CHUNK_SIZE // (class_count * targets.shape[1]))
        batches = [slice(start, start + batch_size) for start in range(0, len(targets), batch_size)]
        return np.concatenate(
            [
                compute_winners_along_k(targets[batch], weights[batch], class_count, self.ties)
                for batch in batches
            ]
        )

    def _encode_targets(self, y: Array) -> Array:
        classes, codes = encoding.encode_classes(y)
        self._find_positive_index(classes)  # Raises before an earlier fit is overwritten.
        self.classes_ = classes
        return codes


def find_label_index(classes: Array, pos_label: Any) -> int:
    """Return the index of `pos_label` in `classes`, or the last for None.

    Raise ValueError if it is not among them.
    """
    if pos_label is None:
        return len(classes) - 1
    if np.ndim(pos_label) == 0 and len(indices := np.flatnonzero(classes == pos_label)):
        return int(indices[0])
    names = ", ".join(map(repr, classes[:10].tolist())) + ", ..." * (len(classes) > 10)
    raise ValueError(f"pos_label must be one of the labels in y ({names}); got {pos_label!r}.")


@dataclass(eq=False)
class KNNRegressor(KNN):
    """Predicts the mean of the k nearest rows.

    It has `KNNClassifier`'s parameters except `ties`, `threshold` and `pos_label`.

    >>> KNNRegressor(k=2).fit([[0], [1], [9]], [10, 20, 90]).predict([[0.2]]).tolist()
    [15.0]
    """

    is_classifier = False

    def predict(self, X: Any) -> Floats:
        """Return the value of each row of `X` (n_queries, n_features), shape (n_queries,)."""
        return self.map_neighbors(X, self.compute_mean)

    def compute_mean(self, neighbors: Neighbors) -> Floats:
        """Return the weighted mean of the neighbors' values, shape (queries,)."""
        return voting.compute_mean(
            self.y_[neighbors.rows], self.compute_weights(neighbors.distances)
        )

    def predict_along_k(self, targets: Array, distances: Floats) -> Array:
        return compute_means_along_k(targets, self.compute_weights(distances))

    def _encode_targets(self, y: Array) -> Array:
        return encoding.parse_numbers(y, "y").copy()
