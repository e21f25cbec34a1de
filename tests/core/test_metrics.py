"""Cosine, Mahalanobis and any function of two rows, against scikit-learn and SciPy."""

import numpy as np
import pytest
from scipy.spatial import distance as scipy
from sklearn.decomposition import PCA
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline

from knnviz import KNNClassifier, KNNRegressor, decision_regions, distance, error_curve
from knnviz.core.metrics import METRICS
from tests.core.test_models import SCALERS

RNG = np.random.RandomState(0)
X, Q = np.split(RNG.randn(50, 3) @ RNG.randn(3, 3) * [1, 40, 0.1] + [1, 5, 0], [40])
Y = RNG.randn(40)


def create_reference_pipeline(metric, scale):
    whitening = PCA(whiten=True) if metric == "mahalanobis" else "passthrough"
    metric = "euclidean" if metric == "mahalanobis" else metric
    knn = KNeighborsRegressor(4, metric=metric, weights="distance", algorithm="brute")
    return make_pipeline(SCALERS[scale](), whitening, knn)


@pytest.mark.parametrize("metric", ["cosine", "mahalanobis", scipy.canberra])
@pytest.mark.parametrize("scale", SCALERS)
@pytest.mark.parametrize("folds", [None, np.arange(40) % 3])
def test_predictions_and_validation_equal_scikit_learns(metric, scale, folds):
    model, oracle = (
        KNNRegressor(4, metric, weights="distance", scale=scale),
        create_reference_pipeline(metric, scale),
    )
    np.testing.assert_allclose(model.fit(X, Y).predict(Q), oracle.fit(X, Y).predict(Q))
    split = PredefinedSplit(np.arange(40) if folds is None else folds)
    expected = np.sqrt(np.mean((cross_val_predict(oracle, X, Y, cv=split) - Y) ** 2))
    assert error_curve(model, X, Y, 4, folds).validation[4] == pytest.approx(expected)


def test_distances_equal_scipys():
    a, b = Q[:2]
    expected = scipy.mahalanobis(a, b, np.linalg.inv(np.cov(X.T)))
    assert distance(a, b, "mahalanobis", rows=X) == pytest.approx(expected)
    assert distance(a, b, "cosine") == pytest.approx(scipy.cosine(a, b))
    assert distance(a, b, scipy.canberra) == scipy.canberra(a, b)


def test_rows_in_one_direction_tie_at_zero():
    model = KNNClassifier(3, "cosine").fit([[0.3, 0.9], [1, 0], [0.1, 0.3], [7, 21]], [0, 1, 0, 0])
    distances, rows = model.kneighbors([[0.2, 0.6]])
    assert (distances.tolist(), rows.tolist()) == ([[0, 0, 0]], [[0, 2, 3]])


def test_a_zero_vector_is_at_distance_one_from_everything():
    assert distance((0, 0), (3, 4), "cosine") == distance((0, 0), (0, 0), "cosine") == 1
    model = KNNClassifier(3, "cosine").fit([[-1, 0], [0, 0], [1, 0]], [0, 1, 2])
    assert model.kneighbors([[2, 0], [0, 0]])[0].tolist() == [[0, 1, 2], [1, 1, 1]]


def test_mean_row_standardizes_to_zero_vector():
    model = KNNClassifier(3, "cosine", scale="standard").fit([0.1, 0.2, -0.3], [0, 0, 1])
    assert model.kneighbors([0])[0].tolist() == [[1, 1, 1]]


def test_singular_covariance_ignores_null_space():
    with_copy = np.column_stack([X, X[:, 0] - 2 * X[:, 1], np.full(40, 3)])
    actual = distance(with_copy[0], with_copy[1] + [0, 0, 0, 0, 9], "mahalanobis", rows=with_copy)
    assert actual == pytest.approx(distance(X[0], X[1], "mahalanobis", rows=X))
    assert distance((1, 2), (5, 9), "mahalanobis", rows=[[0, 0]]) == 0


def test_mahalanobis_ignores_units():
    units = np.array([1e-9, 1, 1e9])
    actual = distance(X[0] * units, X[1] * units, "mahalanobis", rows=X * units)
    assert actual == pytest.approx(distance(X[0], X[1], "mahalanobis", rows=X))


@pytest.mark.parametrize("name", ["euclidean", "minkowski", "chebyshev", "cosine", "mahalanobis"])
@pytest.mark.parametrize("scale", SCALERS)
def test_contour_is_at_given_radius(name, scale):
    metric, query = METRICS[name](3, scale).fit(X[:, :2]), Q[0, :2]
    vertices = metric.compute_contour(query, 0.3, np.array([900.0, 9000]))
    distances = metric.compute_distances(query, vertices[[1, -2]] if name == "cosine" else vertices)
    np.testing.assert_allclose(distances, 0.3)


def test_callable_metric_supports_decision_regions():
    def compute_squared_distance(a, b):
        return ((a - b) ** 2).sum()

    by_name, by_function = (
        decision_regions(KNNClassifier(3, metric).fit(X[:, :2], Y > 0), (-3, 3), (-50, 50), 12)
        for metric in ("euclidean", compute_squared_distance)
    )
    assert (by_name == by_function).all()


@pytest.mark.parametrize("result", [-1, np.nan, np.inf, None, "far", np.ones(2)])
def test_callable_metric_result_is_validated(result):
    with pytest.raises(ValueError, match="metric must return"):
        distance((1, 2), (3, 4), lambda a, b: result)


@pytest.mark.parametrize(
    ("metric", "rows"), [("mahalanobis", None), ("mahalanobis", X), ("cosine", X[:, :2])]
)
def test_rows_argument_is_validated(metric, rows):
    with pytest.raises(ValueError, match="rows"):
        distance((1, 2), (3, 4), metric, rows=rows)
