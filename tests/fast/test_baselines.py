"""The baseline models' leave-one-out predictions equal those from refitting for each row."""

from functools import partial

import numpy as np
import pytest

from knnviz.core.decision_tree import ClassificationTree, RegressionTree
from knnviz.core.least_squares import LeastSquares
from knnviz.core.logistic import Logistic
from knnviz.fast import decision_tree, least_squares, logistic


def create_dataset(seed):
    """Return (X, values, labels): random, lattice or collinear, at any scale, with any outlier."""
    rng = np.random.RandomState(seed)
    size, width = rng.choice([2, 3, 6, 15, 40]), rng.randint(1, 3)
    X = [
        rng.randn(size, width),
        rng.randint(0, 4, (size, width)) / 10,
        rng.randint(0, 9, (size, 1)) * [1.0, 2.0],
    ][seed % 3] * rng.choice([1, 1, 10, 1e-20, 1e20])
    values = rng.randint(-3, 4, size) / 10
    values[0] += rng.choice([0, 0, 1e6])
    return X, values, rng.randint(0, rng.randint(1, 5), size) * 2


def predict_by_refitting(create_model, X, y):
    fits = (create_model().fit(np.delete(X, row, 0), np.delete(y, row)) for row in range(len(X)))
    return [model.predict(X[[row]])[0] for row, model in enumerate(fits)]


def assert_matches_refitting(fast_module, create_model, X, y):
    actual = fast_module.predict_left_out(create_model().fit(X, y), X, y)
    assert actual.tolist() == pytest.approx(
        predict_by_refitting(create_model, X, y), rel=1e-7, abs=1e-7
    )


@pytest.mark.parametrize("seed", range(60))
def test_edge_cases_match_refitting(seed):
    X, values, labels = create_dataset(seed)
    assert_matches_refitting(least_squares, LeastSquares, X, values)
    assert_matches_refitting(logistic, Logistic, X, labels)
    assert_matches_refitting(decision_tree, partial(ClassificationTree, 1 + seed % 5), X, labels)
    assert_matches_refitting(decision_tree, partial(RegressionTree, 1 + seed % 5), X, values)


@pytest.mark.parametrize("signal", [0, 1, 5])
def test_large_dataset_matches_refitting(signal):
    rng = np.random.RandomState(signal)
    X = rng.randn(200, 2)
    scores = signal * X @ rng.randn(2, 4) + rng.randn(200, 4)
    assert_matches_refitting(logistic, Logistic, X, scores.argmax(axis=1))
    assert_matches_refitting(
        decision_tree, partial(ClassificationTree, 3), X, scores.argmax(axis=1)
    )
    assert_matches_refitting(decision_tree, partial(RegressionTree, 3), X, scores[:, 0])


@pytest.mark.parametrize("seed", range(6))
def test_left_out_tree_matches_refitting_where_values_differ_by_rounding_error(seed):
    rng = np.random.RandomState(seed)
    X, y = (rng.rand(30, 2) * 10).round(1) + 1.7e12, rng.randint(0, 2, 30)
    expected = [
        ClassificationTree(3).fit(np.delete(X, row, 0), np.delete(y, row)).predict(X[[row]])[0]
        for row in range(30)
    ]
    assert (
        decision_tree.predict_left_out(ClassificationTree(3).fit(X, y), X, y).tolist() == expected
    )
