"""A decision tree: split the rows in two where that minimizes the error, then split each side.

Targets have the shape (n_outputs, n_samples). A regression has one output. Classes are one-hot
encoded, with an output for each class, and the squared error of those is the Gini impurity.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from knnviz.core import voting
from knnviz.core.arrays import Array, Bools, Floats, Ints
from knnviz.core.ties import TOLERANCE, is_constant, snap_to_zero


@dataclass(frozen=True)
class Node:
    """A subtree, fitted on `sample_count` rows. A row goes left if row[feature] <= threshold."""

    sample_count: int
    mean: Floats  # The mean value, or each class's proportion.
    feature: int = 0
    threshold: float = 0
    children: tuple[Node, ...] = ()  # Left and right. A leaf has none.


class Splits(NamedTuple):
    """All splits of some rows. The last axes are (feature, position); split i follows row i."""

    order: Ints  # The rows, sorted by each feature.
    values: Floats  # The feature values in that order.
    left_sums: Floats  # Sums of the centered targets. The right side's are their negatives.
    gains: Floats  # The reduction in squared error, or -inf between equal values.


def is_left_of(values: Array, threshold: Array | float) -> Bools:
    """Return whether each of `values` is at most `threshold`, ignoring rounding error."""
    return is_constant(np.asarray(threshold), values)


def evaluate_splits(X: Floats, centered: Floats, weights: Floats | None = None) -> Splits:
    """Compute the gain of every possible split.

    Parameters
    ----------
    X : ndarray of shape (n_samples, n_features)
    centered : ndarray of shape (n_outputs, n_samples)
        The targets minus their weighted mean.
    weights : ndarray of shape (n_samples,), optional

    Returns
    -------
    splits : Splits
        Its `gains` have the shape (n_features, n_samples - 1).
    """
    weights = np.ones(len(X)) if weights is None else weights
    order = X.T.argsort(axis=1)
    values = X[order, np.arange(X.shape[1])[:, None]]
    left_sums = (centered * weights).take(order[:, :-1], axis=1).cumsum(axis=2)
    left_sizes = weights[order[:, :-1]].cumsum(axis=1)
    right_sizes = weights[order[:, :0:-1]].cumsum(axis=1)[:, ::-1]
    gains = np.square(left_sums).sum(axis=0) * (1 / left_sizes + 1 / right_sizes)
    gains[is_left_of(values[:, 1:], (values[:, :-1] + values[:, 1:]) / 2)] = -np.inf
    return Splits(order, values, left_sums, gains)


def find_best_split(gains: Floats, error: Array | float) -> Ints:
    """Return the index of the largest gain along the last axis.

    Gains within `TOLERANCE * error` tie. The first feature wins, then the lowest threshold.
    """
    return (gains >= gains.max(axis=-1, keepdims=True) - TOLERANCE * error).argmax(axis=-1)


def is_pure(targets: Floats) -> bool:
    """Return whether all samples have the same target."""
    return bool(is_constant(targets.min(axis=1), targets.max(axis=1)).all())


def grow_tree(X: Floats, targets: Floats, depth: int, weights: Floats | None = None) -> Node:
    """Build a tree by greedy recursive splitting.

    Parameters
    ----------
    X : ndarray of shape (n_samples, n_features)
    targets : ndarray of shape (n_outputs, n_samples)
    depth : int
        The maximum depth. 0 gives a leaf.
    weights : ndarray of shape (n_samples,), optional

    Returns
    -------
    root : Node
    """
    weights = np.ones(len(X)) if weights is None else weights
    mean = (targets * weights).sum(axis=1) / weights.sum()
    leaf = Node(len(X), snap_to_zero(mean, np.abs(targets).max()))
    if depth == 0 or is_pure(targets):
        return leaf
    centered = targets - mean[:, None]
    splits = evaluate_splits(X, centered, weights)
    best = find_best_split(splits.gains.ravel(), np.vdot(centered * weights, centered))
    feature, position = divmod(int(best), len(X) - 1)
    if splits.gains[feature, position] == -np.inf:  # All rows are identical.
        return leaf
    threshold = float(splits.values[feature, position] + splits.values[feature, position + 1]) / 2
    halves = splits.order[feature, : position + 1], splits.order[feature, position + 1 :]
    children = [
        grow_tree(X[rows], targets.take(rows, axis=1), depth - 1, weights[rows]) for rows in halves
    ]
    return replace(leaf, feature=feature, threshold=threshold, children=tuple(children))


def predict_leaf_means(node: Node, Q: Floats) -> Floats:
    """Return the mean of the leaf that each row of `Q` reaches, shape (n_outputs, n_queries)."""
    means = np.empty((len(node.mean), len(Q)))
    stack = [(node, np.arange(len(Q)))]
    while stack:
        node, queries = stack.pop()
        if not node.children:
            means[:, queries] = node.mean[:, None]
        elif len(queries):
            is_left = is_left_of(Q[queries, node.feature], node.threshold)
            stack += zip(node.children, (queries[is_left], queries[~is_left]), strict=True)
    return means


class RegressionTree:
    """A decision tree of at most `depth` levels that predicts the mean value of a leaf."""

    def __init__(self, depth: int) -> None:
        self.depth = depth

    def fit(self, X: Floats, y: Array, sample_weight: Floats | None = None) -> Self:
        """Fit to `X` of shape (n_samples, n_features) and `y` of shape (n_samples,)."""
        self.root_ = grow_tree(X, self.encode_targets(y), self.depth, sample_weight)
        return self

    def predict(self, Q: Floats) -> Array:
        """Return the prediction for each row of `Q`, shape (n_queries,)."""
        return self.decode_means(predict_leaf_means(self.root_, Q))

    def find_path(self, query: Floats) -> list[Node]:
        """Return the nodes from the root to the leaf of `query`, which has shape (n_features,)."""
        nodes = [self.root_]
        while (node := nodes[-1]).children:
            nodes.append(node.children[0 if is_left_of(query[node.feature], node.threshold) else 1])
        return nodes

    def encode_targets(self, y: Array) -> Floats:
        """Convert `y` to targets of shape (n_outputs, n_samples)."""
        return y[None]

    def decode_means(self, means: Floats) -> Array:
        """Convert leaf `means` of shape (n_outputs, n_queries) to predictions."""
        return means[0]


class ClassificationTree(RegressionTree):
    """A decision tree that predicts the majority class of a leaf."""

    def fit(self, X: Floats, y: Array, sample_weight: Floats | None = None) -> Self:
        self.classes_ = np.unique(y)
        return super().fit(X, y, sample_weight)

    def predict_proba(self, Q: Floats) -> Floats:
        """Return the class proportions in each query's leaf, shape (n_queries, n_classes)."""
        return predict_leaf_means(self.root_, Q).T

    def encode_targets(self, y: Array) -> Floats:
        return (self.classes_[:, None] == y) * 1.0

    def decode_means(self, means: Floats) -> Array:
        """Return the class with the largest proportion in `means`. A tie goes to the first."""
        return self.classes_[voting.find_leaders(means).argmax(axis=0)]
