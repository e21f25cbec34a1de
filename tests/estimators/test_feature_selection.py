"""`select_features` equals scikit-learn's selection on tie-free data, and its own definition."""

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.model_selection import KFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from knnviz import KNNClassifier, KNNRegressor, error_curve, select_features
from knnviz.core.metrics.minkowski import Euclidean
from knnviz.fast.added_columns import AddedColumnSearch
from knnviz.fast.held_out import iter_held_out_neighbors
from knnviz.fast.neighbors import merge_batches
from tests.fast.test_search import SHAPES, create_dataset


def create_table(row_count=200, width=5):
    rng = np.random.RandomState(1)
    X = rng.randn(row_count, width) * 3.0 ** np.arange(width)
    values = X[:, 3] / 27 + X[:, 1] / 4 + rng.randn(row_count) / 2
    return X, values


@pytest.mark.parametrize("count", [1, 2, 4])
def test_selection_matches_scikit_learn(count):
    X, values = create_table()
    peer = make_pipeline(StandardScaler(), KNeighborsClassifier(7))
    expected = SequentialFeatureSelector(peer, n_features_to_select=count, cv=KFold(5))
    steps = select_features(KNNClassifier(7, scale="standard"), X, values > 0, KFold(5))
    assert sorted(steps.feature[:count]) == expected.fit(X, values > 0).get_support(True).tolist()


@pytest.mark.parametrize("folds", [None, 4, np.arange(900) % 3 // 2 - 1])
@pytest.mark.parametrize("is_rounded", [False, True])
@pytest.mark.parametrize(
    "model",
    [
        KNNClassifier(4, scale="standard"),
        KNNClassifier(3, "gower", weights="distance", categorical=[True, *[False] * 4]),
        KNNRegressor(9, weights="distance"),
        KNNClassifier(5, "hamming"),
        KNNRegressor(6, "manhattan", weights="distance", scale="minmax"),
        KNNRegressor(2, "chebyshev"),
        KNNRegressor(5, "mahalanobis"),
    ],
    ids=lambda model: model.metric,
)
def test_each_step_adds_the_best_column(model, is_rounded, folds):
    X, values = create_table(900)
    X, y = X.round() if is_rounded else X, values > 0 if model.is_classifier else values
    steps, selected = select_features(model, X, y, folds), []

    def compute_error(columns):
        flags = model.categorical and [model.categorical[column] for column in columns]
        subset_model = type(model)(**model.get_params() | {"categorical": flags})
        return error_curve(subset_model, X[:, columns], y, model.k, folds).validation.iloc[-1]

    for column, error in zip(steps.feature, steps.validation, strict=True):
        selected.append(column)
        assert error == pytest.approx(compute_error(selected), rel=1e-9)
    alternatives = [compute_error([selected[0], column]) for column in selected[2:]]
    assert steps.validation[2] <= min(alternatives)


@pytest.mark.parametrize("scale", ["none", "standard", "minmax"])
@pytest.mark.parametrize("is_left_out", [False, True])
@pytest.mark.parametrize("shape", SHAPES)
def test_added_column_search_is_exact_or_declines(shape, is_left_out, scale):
    X, k = np.asfortranarray(create_dataset(shape, 600, 0, 6)[0]), 6
    folds = None if is_left_out else np.arange(600) % 3
    search = AddedColumnSearch.prepare(X, k, folds, scale)
    block = search and search.list_blocks(2)[-1]
    actual = search and search.find_nearest(block, np.arange(4), np.array([4, 5]))
    assert actual or shape not in ("normal", "lattice", "huge offset", "duplicates")
    if actual:
        subset = X[:, [0, 1, 2, 3, 5]]
        batches = iter_held_out_neighbors(Euclidean(scale=scale).fit(subset), subset, folds, k)
        expected = merge_batches(batches, 600, k).rows[block.queries]
        np.testing.assert_array_equal(actual.rows[len(block.queries) :], expected)


def test_dataframe_columns_are_named_and_the_model_is_not_fitted():
    X, values = create_table()
    model = KNNRegressor(scale="standard")
    steps = select_features(model, pd.DataFrame(X, columns=list("abcde")), values)
    assert steps.feature.tolist()[:2] == ["d", "b"]
    assert not hasattr(model, "X_")


def test_k_above_the_training_size_is_refused():
    with pytest.raises(ValueError, match="k = 9 is more than the smallest training set's 5 rows"):
        select_features(KNNRegressor(9), *create_table(10), folds=2)
