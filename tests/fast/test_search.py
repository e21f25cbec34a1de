"""Every pruning method gives the same result as brute-force search."""

import tracemalloc
from unittest.mock import Mock

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from knnviz import KNNClassifier, KNNRegressor, error_curve
from knnviz.cancellation import checkpoints
from knnviz.core.neighbors import find_k_nearest
from knnviz.fast import parallel, search
from knnviz.fast.duplicates import group_identical_rows
from knnviz.fast.pruning import products

SHAPES = {
    "normal": lambda A, random: A,
    "lattice": lambda A, random: np.round(A) / 10 + 1000,
    "duplicates": lambda A, random: A[random.randint(0, 40, len(A))],
    "all the same": lambda A, random: A * 0,
    "huge offset": lambda A, random: np.round(A * 100) + 1.7e12,
    "far clusters": lambda A, random: A + 1e5 * random.randint(0, 3, (len(A), 1)),
    "sorted": lambda A, random: np.sort(A, axis=0),
    "skewed": lambda A, random: np.exp(4 * A),
    "outliers": lambda A, random: A * np.where(random.rand(len(A), 1) < 0.01, 1e40, 1),
    "huge": lambda A, random: A * 1e19,
    "tiny": lambda A, random: A * 1e-22,
    "squares underflow": lambda A, random: A * 1e-161,
}


def create_dataset(shape, rows, queries, columns):
    rng = np.random.RandomState(0)
    points = SHAPES[shape](rng.randn(rows + queries, columns), rng)
    return points[:rows], points[rows:]


def fit_classifier(X, *settings, **options):
    return KNNClassifier(*settings, **options).fit(X, np.zeros(len(X)))


def assert_matches_core(model, Q):
    """Compare the model's neighbors with those of `core`, which measures every row."""
    distances, rows = model.kneighbors(Q)
    X = np.asfortranarray(model.X_)
    expected = [find_k_nearest(model.metric_, X, query, model.k) for query in Q]
    expected_distances, expected_rows = zip(*expected, strict=True)
    np.testing.assert_array_equal(rows, expected_rows)
    np.testing.assert_allclose(distances, expected_distances, rtol=1e-14)


@pytest.fixture
def force_kdtree(monkeypatch):
    monkeypatch.setattr(search.Search, "_suits_tree", lambda *_: True)


@pytest.fixture
def forbid_kdtree(monkeypatch):
    monkeypatch.setattr(search.Search, "_suits_tree", lambda *_: False)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(
    ("columns", "k", "options"),
    [
        (1, 1, {}),
        (2, 5, {}),
        (3, 200, {"metric": "chebyshev"}),
        (2, 9, {"metric": "minkowski", "p": 3}),
        (3, 4, {"metric": "minkowski", "p": 40}),
        (6, 50, {"metric": "manhattan", "scale": "standard"}),
    ],
)
def test_kdtree_matches_core(shape, columns, k, options, force_kdtree):
    X, Q = create_dataset(shape, 4097, 200, columns)
    assert_matches_core(fit_classifier(X, k, **options), np.vstack([Q, X[:20]]))


def test_the_tree_finds_the_neighbors_of_queries_outside_the_data():
    X, Q = create_dataset("far clusters", 20_000, 300, 2)
    assert_matches_core(fit_classifier(X, 3), Q * [1, -1] + [5e4, 0])


@pytest.mark.parametrize("shape", SHAPES)
def test_dense_queries_match_core(shape):
    X, Q = create_dataset(shape, 300, 2000, 2)
    assert_matches_core(fit_classifier(X, 15), Q)
    assert_matches_core(fit_classifier(X, 70, "manhattan", scale="standard"), Q[:400])


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("columns", "k", "scale"), [(5, 1, "none"), (12, 50, "minmax")])
def test_matrix_search_matches_core(shape, columns, k, scale, forbid_kdtree):
    X, Q = create_dataset(shape, 9001, 80, columns)
    assert_matches_core(fit_classifier(X, k, scale=scale), np.vstack([Q, X[:20]]))


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("columns", "k", "scale"), [(3, 1, "none"), (12, 30, "standard")])
def test_quantized_search_matches_core(shape, columns, k, scale, forbid_kdtree):
    X, Q = create_dataset(shape, 6001, 80, columns)
    assert_matches_core(fit_classifier(X, k, "manhattan", scale=scale), np.vstack([Q, 3 * X[:20]]))


@pytest.mark.parametrize("metric", ["gower", "hamming"])
def test_categories_match_core_with_unseen_values(metric):
    X, Q = create_dataset("normal", 6000, 100, 6)
    for rows in (X, Q):
        rows[:, :3] = np.round(rows[:, :3] * [1, 2, 300])
    model = fit_classifier(X, 7, metric, categorical=[True] * 3 + [False] * 3)
    distances, rows = model.kneighbors(Q)
    expected = [find_k_nearest(model.metric_, model.X_, q, 7) for q in model.encoder_.encode(Q)]
    np.testing.assert_array_equal(rows, [indices for _, indices in expected])
    np.testing.assert_allclose(distances, [values for values, _ in expected], rtol=1e-14)


@pytest.mark.parametrize("k", [1, 5, 60])
def test_ratings_match_core(k):
    ratings = np.random.RandomState(0).randint(1, 8, (5400, 3)).astype(float)
    assert_matches_core(fit_classifier(ratings[:5000], k), ratings[5000:])


def test_batches_of_repeated_rows_share_one_tree_for_each_k(force_kdtree, monkeypatch):
    monkeypatch.setattr(search, "TreePruner", build_tree := Mock(wraps=search.TreePruner))
    X = np.random.RandomState(0).randint(1, 13, (9000, 3)).astype(float)
    model = fit_classifier(X[:6000], 2)
    for tree_count, k in enumerate([2, 3], 1):
        for batch in np.split(X[6000:], 3):
            assert_matches_core(model.set_params(k=k), batch)
        assert build_tree.call_count == tree_count


def test_rows_with_equal_hashes_are_not_grouped():
    X = np.column_stack(
        [np.full(50, 1e30), np.arange(50) // 2]
    )  # The first column hides the other.
    assert group_identical_rows(X).select_first(1).tolist() == list(range(0, 50, 2))


def test_threadpool_limit_applies_to_the_search():
    with threadpool_limits(1):
        assert parallel.count_threads() == 1


@pytest.mark.parametrize("offset", [0, 10, 100, 1000])
def test_rows_equal_in_float32_are_measured_exactly(offset):
    rng = np.random.RandomState(0)
    X, Q = rng.randn(20_000, 16), rng.randn(30, 16) + offset
    for index, query in enumerate(Q):
        directions = rng.randn(40, 16)
        radii = 0.5 + 1e-8 * rng.permutation(40)
        X[index:1200:30] = (
            query + directions * (radii / np.linalg.norm(directions, axis=1))[:, None]
        )
    assert_matches_core(fit_classifier(X, 5), Q)


@pytest.mark.parametrize("columns", [2, 8])
def test_tie_at_tolerance_boundary_matches_core(columns):
    X = create_dataset("normal", 9000, 0, columns)[0] + 100
    X[:2] = 0
    X[:2, 0] = (1 + 1.4e-11) * (1 + 0.995e-9), 1 + 1.4e-11
    assert not fit_classifier(X, 1).kneighbors(np.zeros((100, columns)))[1].any()


def test_k_larger_than_tile_matches_core(monkeypatch):
    monkeypatch.setattr(products, "TILE_SIZE", 300)
    X, Q = create_dataset("normal", 6000, 100, 6)
    assert_matches_core(fit_classifier(X, 150), Q)


@pytest.mark.parametrize("shape", ["lattice", "skewed", "outliers"])
@pytest.mark.parametrize(
    ("columns", "metric", "uses_tree"),
    [(2, "euclidean", True), (7, "euclidean", True), (7, "manhattan", False)],
)
def test_scaled_leave_one_out_matches_brute_force(shape, columns, metric, uses_tree, monkeypatch):
    monkeypatch.setattr(search.Search, "_suits_tree", lambda *_: uses_tree)
    X, y = create_dataset(shape, 1200, 0, columns)[0], np.arange(1200.0)
    model = KNNRegressor(metric=metric, scale="minmax")
    fast = error_curve(model, X, y, 10)
    monkeypatch.setattr(search, "MAX_BRUTE_FORCE_DIFFERENCES", np.inf)
    np.testing.assert_allclose(fast, error_curve(model, X, y, 10), rtol=1e-12)


@pytest.mark.parametrize("columns", [2, 16])
def test_few_rows_are_measured_exactly(columns, monkeypatch):
    X, Q = create_dataset("normal", 20_000, 500, columns)
    measured, distances = [], search.Search.compute_distances

    def count_distances(*arguments):
        result = distances(*arguments)
        measured.append(result.size)
        return result

    monkeypatch.setattr(search.Search, "compute_distances", count_distances)
    fit_classifier(X).predict(Q)
    assert 0 < sum(measured) < len(X) * len(Q) / 50


@pytest.mark.parametrize(("is_tied", "columns"), [(True, 2), (True, 8), (False, 200)])
def test_long_search_bounds_memory_and_yields(is_tied, columns):
    X, Q = create_dataset("normal", 60_000, 200, columns)
    if is_tied:  # All rows are on a sphere, and all queries within rounding error of its center.
        X, Q = X / np.linalg.norm(X, axis=1, keepdims=True), Q * 1e-13
    model, scheduler = fit_classifier(X), Mock()
    token = checkpoints.current_scheduler.set(scheduler)
    tracemalloc.start()
    try:
        model.predict(Q)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
        checkpoints.current_scheduler.reset(token)
    assert peak < 80e6
    assert scheduler.yield_to_scheduler.call_count > columns + 15
