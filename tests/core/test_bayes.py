import numpy as np
import pytest
from sklearn import naive_bayes

from knnviz.core.bayes import CategoricalNB, GaussianNB
from knnviz.fast.bayes import predict_bayes_grid, predict_left_out


def test_gaussian_agrees_with_scikit_learn():
    rng = np.random.RandomState(0)
    X, y, Q = rng.randn(90, 2) * [1, 50], rng.choice(list("abc"), 90), rng.randn(40, 2)
    model, oracle = GaussianNB().fit(X, y), naive_bayes.GaussianNB().fit(X, y)
    np.testing.assert_allclose(model.predict_proba(Q), oracle.predict_proba(Q))
    assert (model.predict(Q) == oracle.predict(Q)).all()


def test_gaussian_handles_single_sample_and_zero_variance():
    single_sample = GaussianNB().fit([[0, 0], [5, 5], [6, 7]], ["a", "b", "b"])
    assert single_sample.predict([[0, 0], [1, 1]]).tolist() == ["a", "b"]
    duplicates = GaussianNB().fit([[1, 1]] * 4, ["a", "b", "b", "b"])
    np.testing.assert_allclose(duplicates.predict_proba([[1, 1], [3, 9]]), [[0.25, 0.75]] * 2, 1e-4)


def test_categorical_agrees_with_scikit_learn():
    rng = np.random.RandomState(0)
    X, y, Q = rng.randint(0, 3, (60, 4)), rng.randint(0, 3, 60), rng.randint(0, 4, (30, 4))
    model = CategoricalNB([4] * 4).fit(X, y)
    oracle = naive_bayes.CategoricalNB(min_categories=4).fit(X, y)
    np.testing.assert_allclose(model.predict_proba(Q), oracle.predict_proba(Q))


def test_leave_one_out_equals_refitting():
    rng = np.random.RandomState(2)
    X, y = rng.randint(0, 4, (40, 3)) * 1.0, np.append(rng.randint(0, 3, 37), [3, 4, 4])
    for create_model in (GaussianNB, lambda: CategoricalNB([4] * 3)):
        refits = [
            create_model().fit(np.delete(X, i, 0), np.delete(y, i)).predict(X[[i]])[0]
            for i in range(40)
        ]
        assert predict_left_out(create_model().fit(X, y), X, y).tolist() == refits


@pytest.mark.parametrize("size", [1, 1e20])
def test_nearly_constant_column_is_ignored(size):
    rng = np.random.RandomState(0)
    x, y = rng.randn(30, 1), rng.randint(0, 2, 30)
    X = np.c_[x, np.where(y, 0.1 + 0.2, 0.3) * size]
    with_column, without_column = GaussianNB().fit(X, y), GaussianNB().fit(x, y)
    np.testing.assert_allclose(
        with_column.predict_proba(np.add(X, [0, 1e6])), without_column.predict_proba(x)
    )
    assert (predict_left_out(with_column, X, y) == predict_left_out(without_column, x, y)).all()
    column_only = GaussianNB().fit(X[:, 1:], y)
    np.testing.assert_allclose(column_only.predict_proba(X[:1, 1:])[0], np.bincount(y) / 30)


@pytest.mark.parametrize("y", ["aabb", "bbaa"])
def test_tied_scores_select_first_class(y):
    model = GaussianNB().fit([[0.1, 0], [0.2, 1], [0.4, 0], [0.5, 1]], list(y))
    assert model.predict([[0.3, 0.5]]).tolist() == ["a"]
    assert predict_bayes_grid(model, np.array([0.3]), np.array([0.5])).tolist() == [[0]]
