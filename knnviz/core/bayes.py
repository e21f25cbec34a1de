"""Naive Bayes: prior x each feature's likelihood, as if the features were independent."""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np

from knnviz.core.arrays import Array, Floats, Ints
from knnviz.core.scaling import compute_spreads, find_constant_columns
from knnviz.core.ties import FLOAT_NOISE, TOLERANCE

# Added to every variance, as a proportion of the largest, so that no variance is 0.
VARIANCE_SMOOTHING = 1e-9


class NaiveBayes(ABC):
    """Base class of the naive Bayes classifiers. Logarithms keep the products from underflowing.

    Attributes
    ----------
    classes_, class_counts_, priors_ : ndarray of shape (n_classes,)
        The sorted labels, and the number and proportion of training rows in each class.
    """

    def fit(self, X: Any, y: Any) -> Self:
        """Fit to `X` of shape (n_samples, n_features) and labels `y` of shape (n_samples,)."""
        X = np.asarray(X, float)
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.class_counts_ = np.bincount(codes)
        self.priors_ = self.class_counts_ / len(X)
        self._fit(X, codes)
        return self

    @abstractmethod
    def _fit(self, X: Floats, codes: Ints) -> None:
        """Estimate the likelihoods' parameters. `codes` holds each row's index into `classes_`."""

    @abstractmethod
    def compute_log_likelihood(self, column: int, values: Floats) -> Floats:
        """Return log P(value | class) for `values` of one `column`, shape (n_classes, n_values)."""

    def compute_log_scores(self, Q: Any) -> Floats:
        """Return log(prior x likelihoods) for the rows of `Q`, shape (n_classes, n_queries)."""
        scores = np.log(self.priors_)[:, None]
        for column, values in enumerate(np.asarray(Q, float).T):
            scores = scores + self.compute_log_likelihood(column, values)
        return scores

    def predict(self, Q: Any) -> Array:
        """Return the most probable label for each row of `Q`, shape (n_queries,)."""
        return self.classes_[select_top_class(self.compute_log_scores(Q))]

    def predict_proba(self, Q: Any) -> Floats:
        """Return the posteriors (the normalized scores), shape (n_queries, n_classes)."""
        scores = self.compute_log_scores(Q)
        relative = np.exp(scores - scores.max(axis=0))
        return (relative / relative.sum(axis=0)).T


class GaussianNB(NaiveBayes):
    """Naive Bayes with a normal distribution for each class and numeric feature.

    Attributes
    ----------
    means_, raw_variances_, variances_ : ndarray of shape (n_classes, n_features)
        The means, and the variances before and after smoothing.
    """

    def _fit(self, X: Floats, codes: Ints) -> None:
        class_rows = [X[codes == code] for code in range(len(self.classes_))]
        self.means_ = np.array([rows.mean(axis=0) for rows in class_rows])
        self.raw_variances_ = np.array(
            [compute_spreads(rows, "standard") ** 2 for rows in class_rows]
        )
        self.variances_ = self.raw_variances_ + compute_variance_floor(
            compute_spreads(X, "standard") ** 2
        )
        self.is_constant_ = find_constant_columns(X)

    def compute_log_likelihood(self, column: int, values: Floats) -> Floats:
        if self.is_constant_[column]:  # Equal for all classes, and could swamp other terms.
            return np.zeros((len(self.classes_), len(values)))
        return compute_normal_logpdf(values, self.means_[:, [column]], self.variances_[:, [column]])


def select_top_class(log_scores: Floats) -> Ints:
    """Return the index of the highest-scoring class for each query. A tie goes to the first.

    Parameters
    ----------
    log_scores : ndarray of shape (n_classes, n_queries)

    Returns
    -------
    indices : ndarray of shape (n_queries,)
    """
    return (log_scores >= compute_tie_threshold(log_scores.max(axis=0))).argmax(axis=0)


def compute_tie_threshold(log_score: Floats) -> Floats:
    """Return the lowest score that still ties with `log_score`, within the tolerance."""
    return log_score - TOLERANCE - FLOAT_NOISE * np.abs(log_score)


def compute_normal_logpdf(values: Floats, mean: Floats, variance: Floats) -> Floats:
    """Return the log density of the normal distribution at `values`. The arguments broadcast."""
    return -(np.log(2 * np.pi * variance) + np.square(values - mean) / variance) / 2


def compute_variance_floor(variances: Floats) -> Floats:
    """Return the term to add to `variances` of shape (..., n_features), shape (..., 1)."""
    largest = variances.max(axis=-1, keepdims=True)
    return np.where(largest > 0, VARIANCE_SMOOTHING * largest, 1)


class CategoricalNB(NaiveBayes):
    """Naive Bayes for categorical features, which are encoded as 0, 1, 2, ...

    Parameters
    ----------
    categories : list of int
        The number of categories in each column.
    smoothing : float, default=1
        The pseudocount added to every category (Laplace smoothing).
    """

    def __init__(self, categories: list[int], smoothing: float = 1) -> None:
        self.categories, self.smoothing = categories, smoothing

    def _fit(self, X: Floats, codes: Ints) -> None:
        n_classes = len(self.classes_)
        self.counts_ = [
            np.bincount(codes * size + column.astype(int), None, n_classes * size).reshape(-1, size)
            for column, size in zip(X.T, self.categories, strict=True)
        ]

    def compute_log_likelihood(self, column: int, values: Floats) -> Floats:
        # Smoothing keeps one unseen value from ruling a class out.
        counts = self.counts_[column][:, values.astype(int)] + self.smoothing
        totals = self.class_counts_[:, None] + self.smoothing * self.categories[column]
        return np.log(counts / totals)
