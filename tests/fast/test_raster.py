import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.neighbors import NearestNeighbors
from sklearn.tree import DecisionTreeClassifier

from knnviz import KNNClassifier, KNNRegressor, decision_regions
from knnviz.core.bayes import GaussianNB
from knnviz.estimators.regions import compute_regions
from knnviz.fast.raster.fields import (
    compute_kth_distance,
    compute_regression_surface,
    compute_winning_proportion,
)
from knnviz.fast.raster.grid import Grid
from tests.core.test_models import get_valid_p

METRICS = ["euclidean", "manhattan", "chebyshev", "minkowski", "cosine", "mahalanobis"]
LATTICE = np.array(list(itertools.product(range(9), repeat=2)), float)


@st.composite
def draw_scene(draw):
    rng = np.random.RandomState(draw(st.integers(0, 10**6)))
    n = draw(st.integers(1, 70))
    X = draw(
        st.sampled_from(
            [
                rng.rand(n, 2) * 8,
                rng.randint(0, 9, (n, 2)) * 1.0,
                rng.randint(0, 3, (n, 2)) * 4.0,
                np.column_stack([rng.randint(0, 80, n) / 10, np.full(n, 3.0)]),
            ]
        )
    )
    stretch, shift = draw(st.sampled_from([(1, 0), (0.1, 0), (1000, 0), (1, 1e6)]))
    # With these limits, some sizes put pixel centers on the points and on their bisectors.
    ylim = (-0.5 * stretch + shift, 8.5 * stretch + shift)
    grid = Grid((-0.5, 8.5), ylim, draw(st.sampled_from([1, 9, 27, 64, 81])))
    options = {
        "k": draw(st.integers(1, n)),
        "metric": (metric := draw(st.sampled_from(METRICS))),
        "p": get_valid_p(metric, draw(st.sampled_from([1.5, 3, 12]))),
        "weights": draw(st.sampled_from(["uniform", "distance"])),
        "scale": draw(st.sampled_from(["none", "standard", "minmax"])),
    }
    y = rng.randint(0, draw(st.sampled_from([1, 2, 3, 8])), n)
    return X * [1, stretch] + [0, shift], y, options, grid


def assert_exact(model, grid):
    winners, tied = model.compute_votes(grid.compute_all_points())
    actual = compute_regions(model, grid)
    assert (actual.winners.ravel() == winners).all()
    assert (actual.tied.ravel() == tied).all()


@settings(max_examples=500)
@given(draw_scene(), st.sampled_from(["nearest", "first"]))
def test_no_pixel_differs_from_predict(scene, ties):
    X, y, options, grid = scene
    assert_exact(KNNClassifier(**options, ties=ties).fit(X, y), grid)


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize(("k", "weights"), [(1, "uniform"), (4, "uniform"), (2, "distance")])
def test_a_lattice_is_exact_at_full_size(metric, k, weights):
    y = np.random.RandomState(1).randint(0, 3, len(LATTICE))
    assert_exact(
        KNNClassifier(k, metric, get_valid_p(metric, 10), weights).fit(LATTICE, y),
        Grid((0, 8), (0, 8), 512),
    )


@pytest.mark.parametrize("metric", METRICS)
def test_tied_votes_among_duplicates_are_exact(metric):
    rows = np.random.RandomState(2).randint(0, 8, (600, 3))
    model = KNNClassifier(13, metric, get_valid_p(metric)).fit(rows[:, :2], rows[:, 2])
    assert_exact(model, Grid((-1, 9), (-1, 9), 256))


def find_kth_distances(model, pixels):
    """Under a norm, return the k-th smallest distance, not that of the k-th neighbor.

    The two differ in a chain of near ties, which the tie rule puts in row order.
    """
    if not model.metric_.is_norm:
        return model.kneighbors(pixels)[0][:, -1]
    return np.sort(model.kneighbors(pixels, len(model.X_))[0])[:, model.k - 1]


def test_kth_distance_is_the_order_statistic_in_a_chain_of_near_ties():
    xs = [4.8, 4.9, 6.9, 4.1, 3.5, 6.4, 6.9, 0, 5, 3.6, 3.4, 4.8]
    X, grid = np.column_stack([xs, np.full(12, 3)]), Grid((-0.5, 8.5), (-0.5, 8.5), 27)
    model = KNNClassifier(3, "minkowski", p=12).fit(X, np.zeros(12))
    distances = np.linalg.norm(grid.compute_all_points()[:, None] - X, 12, axis=2)
    expected = np.sort(distances)[:, 2]
    np.testing.assert_allclose(compute_kth_distance(model, grid).ravel(), expected, rtol=1e-12)


@settings(max_examples=200)
@given(draw_scene())
def test_fields_match_model_output(scene):
    X, y, options, grid = scene
    pixels = grid.compute_all_points()
    classifier, regressor = KNNClassifier(**options).fit(X, y), KNNRegressor(**options).fit(X, y)
    for field, expected in [
        (compute_regression_surface(regressor, grid), regressor.predict(pixels)),
        (
            compute_winning_proportion(classifier, grid),
            classifier.predict_proba(pixels).max(axis=1),
        ),
        (compute_kth_distance(classifier, grid), find_kth_distances(classifier, pixels)),
    ]:
        np.testing.assert_allclose(field.ravel(), expected, rtol=1e-9, atol=1e-9)


@pytest.mark.slow
@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize(("n", "k", "jitter"), [(1500, 2, 1), (250, 6, 0), (250, 3, 3e-9)])
def test_dense_boundaries_are_exact(metric, weights, n, k, jitter):
    """The smallest jitter gives distances that differ by both more and less than the tolerance."""
    rng = np.random.RandomState(3)
    X, y = rng.randint(0, 25, (n, 2)) + jitter * rng.rand(n, 2), rng.randint(0, 8, n)
    grid = Grid((-0.1, 24.9), (-0.1, 24.9), 125)
    for ties in ("nearest", "first"):
        classifier = KNNClassifier(k, metric, get_valid_p(metric), weights, ties=ties).fit(X, y)
        assert_exact(classifier, grid)
    pixels, regressor = (
        grid.compute_all_points(),
        KNNRegressor(k, metric, get_valid_p(metric), weights).fit(X, y),
    )
    metric_params = {"VI": np.linalg.inv(np.cov(X.T))} if metric == "mahalanobis" else None
    oracle = NearestNeighbors(n_neighbors=k, metric=metric, p=3, metric_params=metric_params).fit(X)
    for field, expected in [
        (compute_regression_surface(regressor, grid), regressor.predict(pixels)),
        (
            compute_winning_proportion(classifier, grid),
            classifier.predict_proba(pixels).max(axis=1),
        ),
        (compute_kth_distance(classifier, grid), oracle.kneighbors(pixels)[0][:, -1]),
    ]:
        np.testing.assert_allclose(field.ravel(), expected, rtol=1e-9, atol=1e-9)


@pytest.mark.parametrize("k", [1, 2, 7, 45, 80, 81])
@pytest.mark.parametrize("weights", ["uniform", "distance"])
def test_wedges_all_around_the_origin_are_exact(k, weights):
    y = np.random.RandomState(1).randint(0, 3, len(LATTICE))
    model = KNNClassifier(k, "cosine", weights=weights).fit(LATTICE - 4, y)
    assert_exact(model, Grid((-4.5, 4.5), (-4.5, 4.5), 81))


@pytest.mark.parametrize("k", [16, 150, 399, 400])
@pytest.mark.parametrize("threshold", [None, 0.5])
def test_arcs_with_duplicates_and_zero_vectors_are_exact(k, threshold):
    rng = np.random.RandomState(4)
    X, y = rng.randint(-4, 5, (400, 2)), rng.randint(0, 2, 400)
    grid, options = Grid((-4.5, 4.5), (-4.5, 4.5), 45), {"metric": "cosine", "weights": "distance"}
    assert not X.any(axis=1).all()
    assert_exact(KNNClassifier(k, **options, threshold=threshold).fit(X, y), grid)
    regressor = KNNRegressor(k, **options).fit(X, rng.rand(400))
    expected = regressor.predict(grid.compute_all_points())
    np.testing.assert_allclose(compute_regression_surface(regressor, grid).ravel(), expected, 1e-9)


def test_row_zero_is_the_lowest_y():
    model = KNNClassifier(1).fit([[0.5, 0], [0.5, 1]], ["low", "high"])
    assert model.classes_[decision_regions(model, (0, 1), (0, 1), 2)].tolist() == [
        ["low", "low"],
        ["high", "high"],
    ]


@pytest.mark.parametrize(
    "model", [DecisionTreeClassifier(), GaussianNB(), KNNClassifier(3, "gower")]
)
def test_any_classifier_has_regions(model):
    model.fit(LATTICE, np.where(LATTICE @ [1, 2] > 11, "b", "a"))
    actual = decision_regions(model, (0, 8), (0, 6), 40)
    assert (
        model.classes_[actual].ravel()
        == model.predict(Grid((0, 8), (0, 6), 40).compute_all_points())
    ).all()


def test_invalid_arguments_raise_descriptive_errors():
    model = KNNClassifier(1).fit([[0, 0]], [0])
    with pytest.raises(ValueError, match="xlim"):
        decision_regions(model, (1, 0), (0, 1))
    with pytest.raises(ValueError, match="size"):
        decision_regions(model, (0, 1), (0, 1), 0)
    with pytest.raises(ValueError, match="2 features"):
        decision_regions(KNNClassifier(1).fit([[0, 0, 0]], [0]), (0, 1), (0, 1))
