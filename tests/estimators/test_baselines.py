"""Least squares, logistic regression and the trees, against scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from sklearn import linear_model
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from sklearn.utils.estimator_checks import check_estimator

from knnviz import (
    LinearRegression,
    LogisticRegression,
    TreeClassifier,
    TreeRegressor,
    decision_regions,
)
from tests.estimators.test_protocol import NOT_MET

BASELINES = [LinearRegression, LogisticRegression, TreeClassifier, TreeRegressor]


def generate_sample(rows, columns, classes=3, seed=0):
    random = np.random.RandomState(seed)
    X, Q = random.randn(2, rows, columns).astype(np.float32).astype(float) * 2
    values = X[:, 0] + np.sin(X[:, -1]) + random.randn(rows)
    labels = np.array(list("hgfedcba"))[values.argsort().argsort() * classes // rows]
    return X, Q, values, labels


@pytest.mark.parametrize(("rows", "columns"), [(50, 1), (50, 2), (200, 12), (4, 9), (1, 2)])
def test_least_squares(rows, columns):
    X, Q, y, _ = generate_sample(rows, columns)
    ours, reference = LinearRegression().fit(X, y), linear_model.LinearRegression().fit(X, y)
    assert ours.predict(Q) == pytest.approx(reference.predict(Q))
    assert [ours.intercept_, *ours.coef_] == pytest.approx([reference.intercept_, *reference.coef_])


def test_collinear_points_get_the_flattest_plane():
    model = LinearRegression().fit([[0, 0, 7], [1, 2, 7], [2, 4, 7]], [1, 6, 11])
    assert [model.intercept_, *model.coef_] == pytest.approx([1, 1, 2, 0])


@pytest.mark.parametrize("classes", [2, 3, 8])
@pytest.mark.parametrize("units", [[1], [1, 1], [100, 0.01, 1, 1]])
def test_logistic_regression(classes, units):
    X, Q, _, y = generate_sample(150, len(units), classes)
    X, Q = X * units + 3, Q * units + 3
    ours = LogisticRegression().fit(X, y)
    reference = linear_model.LogisticRegression(solver="newton-cholesky", tol=1e-12).fit(X, y)
    assert ours.predict(Q).tolist() == reference.predict(Q).tolist()
    assert ours.predict_proba(Q) == pytest.approx(reference.predict_proba(Q), abs=1e-7)
    assert ours.coef_ == pytest.approx(reference.coef_, abs=1e-6)
    assert ours.intercept_ == pytest.approx(reference.intercept_, abs=1e-6)


def test_the_default_solver_stops_near_the_same_fit():
    X, Q, _, y = generate_sample(150, 2)
    reference = linear_model.LogisticRegression().fit(X, y).predict_proba(Q)
    assert LogisticRegression().fit(X, y).predict_proba(Q) == pytest.approx(reference, abs=2e-3)


@pytest.mark.parametrize("depth", [1, 2, 3, 4])
@pytest.mark.parametrize("columns", [1, 2, 5])
def test_trees(depth, columns):
    """Nodes stay large here: scikit-learn picks at random among equally good cuts."""
    X, Q, values, labels = generate_sample(3000, columns)
    reference = DecisionTreeRegressor(max_depth=depth, random_state=0).fit(X, values)
    assert TreeRegressor(depth).fit(X, values).predict(Q) == pytest.approx(reference.predict(Q))
    ours = TreeClassifier(depth).fit(X, labels)
    reference = DecisionTreeClassifier(max_depth=depth, random_state=0).fit(X, labels)
    assert ours.predict_proba(Q) == pytest.approx(reference.predict_proba(Q))
    assert ours.predict(Q).tolist() == reference.predict(Q).tolist()


def test_a_trees_ties():
    # Both features cut equally well, and the first is used. 0.15 is halfway on paper.
    model = TreeClassifier().fit([[0.1, 0.1], [0.2, 0.2]], ["a", "b"])
    assert model.predict([[0, 9], [9, 0], [0.05 + 0.1, 9]]).tolist() == ["a", "b", "a"]
    assert TreeClassifier().fit([0.3, 0.1 + 0.2], ["z", "b"]).predict([0]).tolist() == ["b"]


@pytest.mark.parametrize("units", [(1e90, 1e90), (1e-90, 1e-90), (1e12, 1e-12)])
@pytest.mark.parametrize("kind", [LinearRegression, TreeRegressor])
def test_units_change_no_value(kind, units):
    X, Q, y, _ = generate_sample(60, 2)
    expected = kind().fit(X, y).predict(Q)
    assert kind().fit(X * units, y).predict(Q * units) == pytest.approx(expected)


@pytest.mark.parametrize("unit", [1, 1e4, 1e90])
def test_separable_classes_on_a_line(unit):
    X, y = np.arange(12)[:, None] * [unit, 2 * unit], np.arange(12) // 4
    assert LogisticRegression().fit(X, y).score(X, y) == 1


def test_in_tiny_units_the_penalty_leaves_only_the_classes_shares():
    model = LogisticRegression().fit(np.arange(4) * 1e-90, [0, 1, 1, 1])
    assert model.predict_proba([0])[0] == pytest.approx([0.25, 0.75])


@pytest.mark.parametrize("kind", BASELINES)
def test_one_point(kind):
    assert kind().fit([[1, 2]], [7]).predict([[5, 5], [0, 0]]).tolist() == [7, 7]


@pytest.mark.filterwarnings("ignore::UserWarning:sklearn")
@pytest.mark.parametrize("kind", BASELINES)
def test_check_estimator(kind):
    results = check_estimator(kind(), expected_failed_checks=NOT_MET, on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 30


@pytest.mark.parametrize("kind", BASELINES)
def test_bad_input_is_named(kind):
    with pytest.raises(ValueError, match="not fitted"):
        kind().predict([[1]])
    with pytest.raises(ValueError, match=r"'city' of X holds text .* this model needs numbers"):
        kind().fit(pd.DataFrame({"age": [1, 2], "city": ["a", "b"]}), [0, 1])
    with pytest.raises(ValueError, match="missing"):
        kind().fit([1, np.nan], [0, 1])


def test_bad_settings_are_named():
    for depth in (0, 2.5, None, 201):
        with pytest.raises(ValueError, match="depth must be"):
            TreeRegressor(depth)
    with pytest.raises(ValueError, match="4,002 weights"):
        LogisticRegression().fit(np.eye(2, 2000), [0, 1])


@pytest.mark.parametrize("kind", [LogisticRegression, TreeClassifier])
def test_decision_regions(kind):
    model = kind().fit([[1, 4], [7, 4]], ["left", "right"])
    assert decision_regions(model, (0, 8), (0, 8), size=2).tolist() == [[0, 1], [0, 1]]
