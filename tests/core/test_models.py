import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler, StandardScaler

from knnviz import KNNClassifier, KNNRegressor, distance, error_curve
from tests import reference

SCALERS = {"none": FunctionTransformer, "standard": StandardScaler, "minmax": MinMaxScaler}
tenths = st.integers(0, 6).map(lambda value: value / 10)
points = st.tuples(tenths, tenths)


def get_valid_p(metric, p=3):
    return p if metric == "minkowski" else 2


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev", "minkowski"])
@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize("scale", SCALERS)
def test_agrees_with_scikit_learn(metric, weights, scale):
    rng = np.random.RandomState(0)
    X, Q = rng.randn(2, 150, 3) * [1, 20, 0.1]
    labels, values = rng.choice(list("abc"), 150), rng.randn(150)
    oracle_options = {"n_neighbors": 6, "metric": metric, "p": 3, "weights": weights}
    model = KNNClassifier(6, metric, get_valid_p(metric), weights, scale, "first").fit(X, labels)
    oracle = make_pipeline(SCALERS[scale](), KNeighborsClassifier(**oracle_options)).fit(X, labels)
    assert model.predict(Q).tolist() == oracle.predict(Q).tolist()
    np.testing.assert_allclose(model.predict_proba(Q), oracle.predict_proba(Q))
    np.testing.assert_allclose(model.kneighbors(Q), oracle[1].kneighbors(oracle[0].transform(Q)))

    oracle = make_pipeline(SCALERS[scale](), KNeighborsRegressor(**oracle_options)).fit(X, values)
    model = KNNRegressor(6, metric, get_valid_p(metric), weights, scale).fit(X, values)
    np.testing.assert_allclose(model.predict(Q), oracle.predict(Q))


@given(
    st.lists(st.tuples(points, st.sampled_from("abc")), min_size=1, max_size=14),
    points,
    st.integers(1, 14),
    st.sampled_from(["euclidean", "manhattan", "chebyshev", "hamming"]),
    st.sampled_from(["uniform", "distance"]),
    st.sampled_from(["nearest", "first"]),
)
def test_ties_match_exact_reference(rows, query, k, metric, weights, ties):
    X, y = zip(*rows, strict=True)
    k = min(k, len(X))
    model = KNNClassifier(k, metric, weights=weights, ties=ties).fit(X, y)
    expected = [row for _, row in reference.find_neighbors(X, query, k, metric)]
    assert model.kneighbors([query])[1][0].tolist() == expected
    assert model.predict([query])[0] == reference.predict(X, y, query, k, metric, weights, ties)


@pytest.mark.parametrize("columns", [1, 2, 4, 12])
@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev"])
def test_pruned_search_preserves_tie_order(columns, metric):
    integers = np.random.RandomState(columns).randint(0, 6, (900, columns))
    differences = np.abs(integers[:, None] - integers)
    exact = {
        "euclidean": (differences**2).sum(2),
        "manhattan": differences.sum(2),
        "chebyshev": differences.max(2),
    }
    X = integers / 10 + 1000
    rows = KNNClassifier(9, metric).fit(X, np.zeros(900)).kneighbors(X)[1]
    assert (rows == np.argsort(exact[metric], kind="stable")[:, :9]).all()


def test_exact_matches_get_all_weight():
    model = KNNClassifier(4, weights="distance").fit([[0], [0], [0], [1e-6]], list("abbc"))
    np.testing.assert_allclose(model.predict_proba([[0]]), [[1 / 3, 2 / 3, 0]])


def test_scaled_constant_column_is_ignored():
    model = KNNClassifier(1, scale="standard").fit(
        [[0, 0.1], [2, 0.1], [0, 0.1], [2, 0.1]], [0] * 4
    )
    assert model.kneighbors([[0.5, 99]])[0].tolist() == [[0.5]]


@pytest.mark.parametrize(
    "options", [{"scale": "none"}, {"scale": "standard"}, {"scale": "minmax"}, {"metric": "gower"}]
)
@pytest.mark.parametrize("folds", [None, 3])
@pytest.mark.parametrize("outlier", [0.3, 7])
def test_column_with_only_rounding_error_is_constant(options, folds, outlier):
    """With an outlier, the column is constant only while that row is held out."""
    rng = np.random.RandomState(0)
    x, y = rng.permutation(30) ** 2, rng.randn(30)
    noisy, clean = np.c_[x, rng.choice([0.1 + 0.2, 0.3], 30)], np.c_[x, np.full(30, 0.3)]
    noisy[0, 1] = clean[0, 1] = outlier
    model = KNNRegressor(3, weights="distance", **options)
    curves = [error_curve(model, X, y, 5, folds) for X in (noisy, clean)]
    np.testing.assert_allclose(*curves)
    np.testing.assert_allclose(*(model.fit(X, y).predict(X + 0.3) for X in (noisy, clean)))


def test_duplicates_match_despite_rounding_error():
    model = KNNRegressor(2, weights="distance").fit([[1, 0.1 + 0.2], [1, 0.3]], [10, 20])
    assert model.predict([[1, 0.3]]).tolist() == [15]
    assert distance([0.1 + 0.2], [0.3], "gower", ranges=[0.1 + 0.2 - 0.3]) == 0


@pytest.mark.parametrize("column", [[1.7e12, 1.7e12 + 1], [1e-20, 2e-20]])
def test_a_small_real_spread_is_scaled_up(column):
    model = KNNClassifier(2, scale="minmax").fit(column, [0, 1])
    assert model.kneighbors(column[:1])[0][0] == pytest.approx([0, 1])


def test_rounding_error_snaps_to_zero():
    assert KNNRegressor(3).fit([1, 2, 3], [0.1, 0.2, -0.3]).predict([0]).tolist() == [0]
    assert not error_curve(KNNRegressor(), range(9), [0.1] * 9).to_numpy().any()


def test_integer_valued_floats_are_valid_labels():
    assert KNNClassifier(1).fit([[0], [5]], [1.0, 2.0]).predict([[4]]).tolist() == [2.0]


def test_fit_copies_its_input():
    X, y = np.array([[0.0], [5.0]]), np.array([1.0, 2.0])
    model = KNNRegressor(1).fit(X, y)
    X[:], y[:] = 9, 9
    assert model.predict([[4]]).tolist() == [2]


def test_data_frame_queries_are_matched_by_name():
    table = pd.DataFrame({"a": [0, 10], "b": [10, 0]})
    model = KNNClassifier(1).fit(table, ["left", "right"])
    assert model.predict(table[["b", "a"]]).tolist() == ["left", "right"]


def test_a_series_is_matched_by_name():
    model = KNNClassifier(1).fit(pd.DataFrame({"a": [0, 10], "b": [10, 0]}), ["left", "right"])
    assert model.predict(pd.Series({"b": 9, "a": 1})).tolist() == ["left"]
    assert distance(pd.Series({"a": 1, "b": 2}), pd.Series({"b": 2, "a": 1})) == 0


def test_a_flat_list_of_categories_is_one_row():
    model = KNNClassifier(1, "hamming").fit([["red", "big"], ["blue", "small"]], [1, 2])
    assert model.predict(["blue", "small"]).tolist() == [2]


def test_gower_mixes_ranges_and_mismatches():
    table = pd.DataFrame({"age": [20, 30, 60], "city": ["Oslo", None, "Rome"]})
    model = KNNClassifier(3, "gower").fit(table, [0, 1, 1])
    distances, rows = model.kneighbors(pd.DataFrame({"age": [30], "city": ["Rome"]}))
    assert rows.tolist() == [[2, 1, 0]]
    assert distances.tolist() == [[0.375, 0.5, 0.625]]
    assert distance([30, "Rome"], [20, "Oslo"], "gower", ranges=[40, None]) == 0.625


def test_hamming_counts_grapheme_clusters():
    assert distance("caf\u00e9", "cafe\u0301", "hamming") == 0
    assert distance("a\U0001f1eb\U0001f1f7", "ab", "hamming") == 1
    assert distance(["y", "n", None], ["y", "y", float("nan")], "hamming") == 1


def test_a_high_power_does_not_overflow():
    assert distance([0, 0], [3e10, 4e10], "minkowski", p=500) == pytest.approx(4e10)


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda: KNNClassifier(k=0), "k must"),
        (lambda: KNNClassifier(k=2.5), "k must"),
        (lambda: KNNClassifier(metric="taxicab"), "metric must"),
        (lambda: KNNClassifier(p=0.5), "p must"),
        (lambda: KNNClassifier(p=1), "p = 1 needs.*minkowski"),
        (lambda: KNNRegressor(metric="manhattan", p=3), "p = 3 needs.*minkowski"),
        (lambda: distance([0], [1], p=1), "p = 1 needs.*minkowski"),
        (lambda: KNNClassifier(1).fit([[1], [2]], [1, 2.5]), "continuous.*2.5.*KNNRegressor"),
        (lambda: KNNClassifier(1).fit([[1]], pd.Series([0.5], dtype=object)), "KNNRegressor"),
        (lambda: error_curve(KNNClassifier(), [[1], [2]], [0.1, 0.2]), "KNNRegressor"),
        (lambda: KNNClassifier(1).fit(sparse.csr_matrix([[1, 0]]), [0]), "Sparse.*toarray"),
        (lambda: KNNRegressor(1).fit([[1, 0]], [0]).predict(sparse.eye_array(2)), "Sparse"),
        (lambda: distance(sparse.csr_array([[1, 0]]), [1, 0]), "Sparse"),
        (lambda: KNNClassifier(ties="coin"), "ties must"),
        (lambda: KNNClassifier(3).fit([[1], [2]], [0, 1]), "more than the 2"),
        (lambda: KNNClassifier(1).fit([], []), "empty"),
        (lambda: KNNClassifier(1).fit([[1], [np.nan]], [0, 1]), "missing.*row 1"),
        (lambda: KNNClassifier(1).fit([[1], [np.inf]], [0, 1]), "infinite"),
        (lambda: KNNClassifier(1).fit([[1], [2]], [0]), "y has 1"),
        (lambda: KNNClassifier(1).fit([[1], [2]], ["a", None]), "missing label"),
        (lambda: KNNClassifier(1).fit([[1, 2], [2]], [0, 1]), "unequal"),
        (lambda: KNNClassifier(1).fit([[1, "a"]], [0]), "Column 1.*gower"),
        (lambda: KNNClassifier(1).fit([[1, 2]], [0]).predict([[1, 2, 3]]), "3 features"),
        (lambda: KNNClassifier(1).predict([[1]]), "not fitted"),
        (lambda: KNNClassifier(1, "hamming").fit(["ab", "abc", "cd"], [0, 1, 1]), '"abc" has 3'),
        (lambda: KNNRegressor(1).fit([[1]], ["a"]), "y must hold numbers"),
        (lambda: distance([1], [1, 2]), "differ in length"),
        (lambda: distance([1], [2], "gower"), "ranges"),
    ],
)
def test_invalid_input_raises_descriptive_errors(action, message):
    with pytest.raises(ValueError, match=message):
        action()


def test_the_library_imports_neither_streamlit_nor_scikit_learn():
    code = "import sys, knnviz; print({'streamlit', 'sklearn', 'scipy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
