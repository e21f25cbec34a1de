import numpy as np
import pytest

from knnviz.core import kdtree
from knnviz.core.metrics.minkowski import Chebyshev, Euclidean, Manhattan, Minkowski
from knnviz.core.neighbors import find_k_nearest
from knnviz.core.scaling import SCALES


@pytest.mark.parametrize("kind", [Euclidean, Manhattan, Chebyshev, Minkowski])
@pytest.mark.parametrize("scale", SCALES)
def test_search_matches_brute_force_with_ties(kind, scale):
    rng = np.random.RandomState(0)
    for _ in range(80):
        rows, columns, levels = rng.randint(1, 80), rng.randint(1, 4), rng.randint(1, 12)
        # Tenths on a small grid give duplicates, and ties that differ by rounding.
        X = rng.randint(levels, size=(rows, columns)) * 0.1
        query, k = rng.randint(-2, 2 * levels, columns) * 0.05, rng.randint(1, rows + 1)
        metric = kind(3, scale).fit(X)
        steps = list(kdtree.search_tree(metric, X, kdtree.build_tree(X), query, k))
        actual = kdtree.find_nearest_measured(metric, X, steps, query, k)
        np.testing.assert_array_equal(actual, find_k_nearest(metric, X, query, k))
        assert sorted(row for step in steps for row in step.box.rows) == list(range(rows))


def test_a_far_box_is_skipped():
    X = np.array([[0.0], [1], [2], [10], [11], [12]])
    near, far = kdtree.search_tree(Euclidean().fit(X), X, kdtree.build_tree(X), np.array([0.0]), 2)
    assert (near.box.rows.tolist(), near.is_skipped, near.kth_distance) == ([0, 1, 2], False, 1)
    assert (far.box.rows.tolist(), far.is_skipped, far.box_distance) == ([3, 4, 5], True, 6)
