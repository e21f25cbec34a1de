"""The baseline models that kNN is compared with. They validate the input; core/ has the math."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, Self

from knnviz.core.arrays import Array, Floats
from knnviz.core.decision_tree import ClassificationTree, RegressionTree
from knnviz.core.least_squares import LeastSquares
from knnviz.core.logistic import Logistic
from knnviz.estimators import encoding
from knnviz.estimators.protocol import Estimator
from knnviz.estimators.validation import check_count

MAX_DEPTH = 200  # Fitting recurses once for each level, within Python's recursion limit.
MAX_WEIGHTS = 4_000  # The Hessian of Newton's method is quadratic in this.


@dataclass(eq=False)
class Baseline(Estimator):
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit to numeric `X` (n_rows, n_features) and `y` (n_rows,). Raises ValueError if invalid.

        A `sample_weight` of 2 counts a row twice, and 0 leaves it out.
        """
        encoder = encoding.Encoder(X, None)
        y = encoding.parse_targets(y, len(encoder.X))
        weights = encoding.parse_sample_weight(sample_weight, len(y))
        rows = weights > 0
        self.model_ = self._fit_model(encoder.X[rows], y[rows], weights[rows])
        self.encoder_ = encoder
        return self

    def predict(self, X: Any) -> Array:
        """Return the prediction for each row of `X` (n_queries, n_features), shape (n_queries,)."""
        queries = self._encode_queries(X)
        return self.model_.predict(queries)

    def _encode_queries(self, Q: Any) -> Floats:
        if not hasattr(self, "model_"):
            raise ValueError("The model is not fitted yet: call fit(X, y) first.")
        return self.encoder_.encode(Q)

    @abstractmethod
    def _fit_model(self, X: Floats, y: Array, sample_weight: Floats) -> Any: ...


@dataclass(eq=False)
class BaselineClassifier(Baseline):
    is_classifier = True

    def predict(self, X: Any) -> Array:
        codes = super().predict(X)
        return self.classes_[codes]

    def predict_proba(self, X: Any) -> Floats:
        """Return each class's probability, shape (n_queries, n_classes)."""
        queries = self._encode_queries(X)
        return self.model_.predict_proba(queries)

    def _fit_model(self, X: Floats, y: Array, sample_weight: Floats) -> Any:
        classes, codes = encoding.encode_classes(y)
        model = self._create_model(X.shape[1], len(classes)).fit(X, codes, sample_weight)
        self.classes_ = classes
        return model

    @abstractmethod
    def _create_model(
        self, feature_count: int, class_count: int
    ) -> Logistic | ClassificationTree: ...


@dataclass(eq=False)
class LinearRegression(Baseline):
    """Least squares, with an intercept.

    >>> LinearRegression().fit([0, 1, 2], [1, 3, 5]).predict([10]).round(6).tolist()
    [21.0]
    """

    is_classifier = False

    def _fit_model(self, X: Floats, y: Array, sample_weight: Floats) -> LeastSquares:
        model = LeastSquares().fit(X, encoding.parse_numbers(y, "y"), sample_weight)
        self.intercept_, self.coef_ = model.intercept_, model.slopes_
        return model


@dataclass(eq=False)
class LogisticRegression(BaselineClassifier):
    """Multinomial, with scikit-learn's penalty at C = 1.

    >>> LogisticRegression().fit([0, 1, 8, 9], ["a", "a", "b", "b"]).predict([3]).tolist()
    ['a']
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        super().fit(X, y, sample_weight)
        intercepts, slopes = self.model_.compute_coefficients()
        first = 1 if len(self.classes_) == 2 else 0  # Two classes need one row, for the second.
        self.intercept_, self.coef_ = intercepts[first:], slopes[first:]
        return self

    def _create_model(self, feature_count: int, class_count: int) -> Logistic:
        """Create the unfitted model. Raise ValueError if it needs over `MAX_WEIGHTS` weights."""
        if class_count * (feature_count + 1) > MAX_WEIGHTS:
            raise ValueError(
                f"{class_count:,} classes and {feature_count:,} features need "
                f"{class_count * (feature_count + 1):,} weights, and LogisticRegression fits at "
                f"most {MAX_WEIGHTS:,}."
            )
        return Logistic()


@dataclass(eq=False)
class Tree(Baseline):
    depth: int = 3

    def __post_init__(self) -> None:
        check_count("depth", self.depth)
        if self.depth > MAX_DEPTH:
            raise ValueError(f"depth must be at most {MAX_DEPTH}; got {self.depth}.")

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        self.__post_init__()
        return super().fit(X, y, sample_weight)


@dataclass(eq=False)
class TreeClassifier(Tree, BaselineClassifier):
    """A decision tree that splits by Gini impurity, to at most `depth` levels.

    >>> TreeClassifier(depth=1).fit([0, 1, 8, 9], ["a", "a", "b", "b"]).predict([4, 5]).tolist()
    ['a', 'b']
    """

    def _create_model(self, feature_count: int, class_count: int) -> ClassificationTree:
        return ClassificationTree(self.depth)


@dataclass(eq=False)
class TreeRegressor(Tree):
    """A decision tree that splits by squared error, to at most `depth` levels.

    >>> TreeRegressor(depth=1).fit([0, 1, 8, 9], [1, 3, 10, 12]).predict([2]).round(2).tolist()
    [2.0]
    """

    is_classifier = False

    def _fit_model(self, X: Floats, y: Array, sample_weight: Floats) -> RegressionTree:
        return RegressionTree(self.depth).fit(X, encoding.parse_numbers(y, "y"), sample_weight)
