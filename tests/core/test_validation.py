from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline

from knnviz import KNNClassifier, KNNRegressor, error_curve
from knnviz.core.folds import assign_folds, sample_stratified
from knnviz.core.scaling import compute_factors
from knnviz.core.validation import find_best_ks
from knnviz.fast import search
from knnviz.fast.scaling import compute_left_out_factors
from tests import reference
from tests.core.test_models import SCALERS, points

ROW_COUNT = 40
SCHEMES = {
    "leave-one-out": np.arange(ROW_COUNT),
    "folds": np.arange(ROW_COUNT) % 3,
    "split": np.where(np.arange(ROW_COUNT) % 5, -1, 0),
}


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("scale", SCALERS)
@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize("regression", [False, True])
def test_curves_equal_scikit_learns_pooled_error(scheme, scale, weights, regression):
    rng = np.random.RandomState(3)
    X = rng.randn(ROW_COUNT, 2) * [1, 9]
    y = rng.randn(ROW_COUNT) if regression else rng.randint(0, 3, ROW_COUNT)
    folds = SCHEMES[scheme]
    options = {"weights": weights, "scale": scale}
    model = KNNRegressor(**options) if regression else KNNClassifier(**options, ties="first")
    curve = error_curve(model, X, y, 9, None if scheme == "leave-one-out" else folds)

    def compute_expected_error(actual, predicted):
        return (
            np.sqrt(np.mean((actual - predicted) ** 2))
            if regression
            else np.mean(actual != predicted)
        )

    for k in (1, 4, 9):
        estimator = (KNeighborsRegressor if regression else KNeighborsClassifier)(
            k, weights=weights
        )
        oracle = make_pipeline(SCALERS[scale](), estimator)
        is_training = folds < 0 if scheme == "split" else folds >= 0
        oracle.fit(X[is_training], y[is_training])
        if scheme == "split":
            held_out = compute_expected_error(y[~is_training], oracle.predict(X[~is_training]))
        else:
            held_out = compute_expected_error(
                y, cross_val_predict(oracle, X, y, cv=PredefinedSplit(folds))
            )
        assert curve.validation[k] == pytest.approx(held_out)
        assert curve.training[k] == pytest.approx(
            compute_expected_error(y[is_training], oracle.predict(X[is_training]))
        )


@given(
    st.lists(st.tuples(points, st.sampled_from("abc")), min_size=2, max_size=10),
    st.sampled_from(["euclidean", "manhattan", "hamming"]),
    st.sampled_from(["uniform", "distance"]),
    st.sampled_from(["nearest", "first"]),
)
def test_leave_one_out_drops_the_row_but_not_its_duplicates(rows, metric, weights, ties):
    X, y = zip(*rows, strict=True)
    curve = error_curve(KNNClassifier(metric=metric, weights=weights, ties=ties), X, y)
    assert curve.index.tolist() == list(range(1, len(X)))
    for k, (training, validation) in curve.iterrows():
        rules = (k, metric, weights, ties)
        fitted = [reference.predict(X, y, point, *rules) for point in X]
        left_out = [
            reference.predict(X[:i] + X[i + 1 :], y[:i] + y[i + 1 :], X[i], *rules)
            for i in range(len(X))
        ]
        assert training == np.mean(np.array(fitted) != y)
        assert validation == np.mean(np.array(left_out) != y)


@pytest.mark.parametrize("scale", ["standard", "minmax"])
def test_matrix_search_with_outliers_matches_brute_force(scale, monkeypatch):
    rng = np.random.RandomState(3)
    X, y = rng.randint(0, 4, (900, 8)).astype(float), rng.randn(900)
    X[:, :2], X[5, 0], X[9, 2] = 0, 1, 1e6
    fast = error_curve(KNNRegressor(scale=scale), X, y, 10)
    monkeypatch.setattr(search, "MAX_BRUTE_FORCE_DIFFERENCES", np.inf)
    assert np.allclose(fast, error_curve(KNNRegressor(scale=scale), X, y, 10), rtol=1e-12)


@pytest.mark.parametrize("columns", [2, 9])
def test_scaled_leave_one_out_matches_refitting(columns):
    rng = np.random.RandomState(0)
    X, y = rng.standard_cauchy((800, columns)), rng.randn(800)
    model = KNNRegressor(scale="standard")
    refits = [
        replace(model).fit(np.delete(X, i, 0), np.delete(y, i)).predict(X[[i]])[0]
        for i in range(800)
    ]
    expected = np.sqrt(np.mean((y - refits) ** 2))
    assert error_curve(model, X, y, 5).validation[5] == pytest.approx(expected)


@pytest.mark.parametrize("scale", ["standard", "minmax"])
def test_left_out_factors_handle_outliers_and_constants(scale):
    X = np.array([[0.1, 1, 5], [0.1, 2, 5], [0.1, 4, 5], [7, 1e12, 5]])
    expected = [compute_factors(np.delete(X, row, 0), scale) for row in range(4)]
    np.testing.assert_allclose(compute_left_out_factors(X, scale), expected)


def test_folds_and_samples_are_stratified():
    y = np.repeat([0, 1], [40, 10])
    folds = assign_folds(y, 5, seed=1)
    assert np.bincount(folds[y == 0]).tolist() == [8] * 5
    assert np.bincount(folds[y == 1]).tolist() == [2] * 5
    assert np.bincount(y[sample_stratified(y, 0.2, seed=1)]).tolist() == [8, 2]


def test_best_ks_include_ties_within_tolerance():
    assert find_best_ks(np.array([0.3, 0.1, 0.2, 0.3 - 0.2, 0.4])) == [2, 4]


@pytest.mark.parametrize("folds", [1, 9, [0, 1], [-1] * 4, [0] * 4, [0, 1, 0.5, 1], "five"])
def test_invalid_folds_are_rejected(folds):
    with pytest.raises(ValueError, match="folds"):
        error_curve(KNNClassifier(), [[0], [1], [2], [3]], [0, 0, 1, 1], folds=folds)
