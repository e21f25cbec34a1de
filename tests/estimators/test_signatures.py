"""Calls with scikit-learn's parameter names, compared with scikit-learn."""

from functools import partial
from inspect import signature

import numpy as np
import pytest
from sklearn import linear_model
from sklearn.base import clone
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from knnviz import (
    KNNClassifier,
    KNNRegressor,
    LinearRegression,
    LogisticRegression,
    TreeClassifier,
    TreeRegressor,
)
from tests.estimators.test_baselines import generate_sample

X, QUERIES, VALUES, LABELS = generate_sample(120, 3)
WEIGHTS = np.random.RandomState(0).uniform(0.1, 4, 120)
KNN_CASES = [
    (KNNClassifier(ties="first"), KNeighborsClassifier(), LABELS),
    (KNNRegressor(), KNeighborsRegressor(), VALUES),
]
BASELINE_CASES = [
    (LinearRegression(), linear_model.LinearRegression(), VALUES),
    (
        LogisticRegression(),
        linear_model.LogisticRegression(solver="newton-cholesky", tol=1e-12),
        LABELS,
    ),
    (TreeClassifier(2), DecisionTreeClassifier(max_depth=2), LABELS),
    (TreeRegressor(2), DecisionTreeRegressor(max_depth=2), VALUES),
]
parametrize_models = partial(pytest.mark.parametrize, ("model", "reference", "y"))


@parametrize_models(KNN_CASES + BASELINE_CASES)
def test_methods_have_the_same_parameters(model, reference, y):
    for name in ("fit", "predict", "predict_proba", "score", "kneighbors"):
        if hasattr(reference, name):
            actual, expected = (signature(getattr(each, name)) for each in (model, reference))
            # These two control scikit-learn's internals: validation and metadata routing.
            internal = ("check_input", "params")
            assert [*actual.parameters] == [p for p in expected.parameters if p not in internal]


@parametrize_models(KNN_CASES + BASELINE_CASES)
def test_score_is_weighted(model, reference, y):
    actual, expected = (
        clone(each).fit(X=X, y=y).score(X=X + 0.5, y=y, sample_weight=WEIGHTS)
        for each in (model, reference)
    )
    assert actual == pytest.approx(expected)


@parametrize_models(BASELINE_CASES)
def test_fit_is_weighted(model, reference, y):
    method = "predict_proba" if model.is_classifier else "predict"
    actual, expected = (
        getattr(clone(each).fit(X, y, sample_weight=WEIGHTS), method)(X=QUERIES)
        for each in (model, reference)
    )
    np.testing.assert_allclose(actual, expected, atol=1e-7)


@parametrize_models(KNN_CASES)
@pytest.mark.parametrize("queries", [None, QUERIES])
def test_kneighbors_options_and_training_rows_as_queries(model, reference, y, queries):
    model, reference = (clone(each).fit(X, y) for each in (model, reference))
    np.testing.assert_allclose(model.kneighbors(X=queries), reference.kneighbors(X=queries))
    options = {"n_neighbors": 2, "return_distance": False}
    expected = reference.kneighbors(queries, **options)
    np.testing.assert_array_equal(model.kneighbors(queries, **options), expected)
    assert model.score(queries, y) == pytest.approx(reference.score(queries, y))


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "hamming"])
def test_a_row_has_its_duplicates_as_neighbors_but_not_itself(metric):
    model = KNNRegressor(1, metric).fit([[1, 1]] * 3 + [[0, 5]], [0, 1, 2, 3])
    assert model.kneighbors(return_distance=False).tolist() == [[1], [0], [0], [0]]
    with pytest.raises(ValueError, match="only 3 neighbors; got k = 4"):
        model.kneighbors(n_neighbors=4)


@pytest.mark.parametrize(
    ("sample_weight", "message"),
    [([1], "shape"), ([1, -2], "negative"), ([0, 0], "non-zero"), ([1, None], "missing")],
)
def test_invalid_sample_weight_is_refused(sample_weight, message):
    with pytest.raises(ValueError, match=f"sample_weight.*{message}"):
        KNNRegressor(1).fit([0, 1], [0, 1]).score([0, 1], [0, 1], sample_weight)
