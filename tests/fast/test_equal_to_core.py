"""Every fast path gives the same result as core/, ties included."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knnviz.core import voting
from knnviz.core.metrics import METRICS
from knnviz.core.neighbors import find_k_nearest
from knnviz.core.scaling import SCALES
from knnviz.core.validation import find_left_out_neighbors
from knnviz.fast.leave_one_out import iter_left_out_neighbors, iter_training_and_left_out
from knnviz.fast.neighbors import NeighborIndex, merge_batches
from knnviz.fast.voting import (
    compute_means_along_k,
    compute_winners_along_k,
    count_votes_by_bincount,
)


def create_table(rng, rows, columns, kind):
    lattice = rng.randint(-2, 3, (rows, columns))
    is_outlier = np.arange(rows) == 1
    return {
        "smooth": rng.randn(rows, columns) @ rng.randn(columns, columns),
        "lattice": lattice / 10,
        "far": lattice * 50.0 + 1000,
        "repeated column": np.column_stack([lattice[:, :-1], lattice[:, 0] * 0.3]),
        "lone value": np.column_stack([lattice[:, :-1], np.where(is_outlier, 7, 0.3)]),
        "outlier": lattice + 1e4 * is_outlier[:, None],
    }[kind]


KINDS = ["smooth", "lattice", "far", "repeated column", "lone value", "outlier"]


def fit_metric(name, scale, X):
    categorical = np.full(X.shape[1], name == "hamming")
    return replace(METRICS[name](3, scale), categorical=categorical).fit(X)


@st.composite
def draw_case(draw):
    rng = np.random.RandomState(draw(st.integers(0, 10**6)))
    rows, columns = draw(st.integers(2, 40)), draw(st.sampled_from([1, 2, 3, 6]))
    all_rows = create_table(rng, rows + 10, columns, draw(st.sampled_from(KINDS)))
    metric = fit_metric(
        draw(st.sampled_from(list(METRICS))), draw(st.sampled_from(SCALES)), all_rows[:rows]
    )
    return metric, all_rows[:rows], all_rows, draw(st.integers(1, rows - 1))


def assert_same_neighbors(actual, queries, expected):
    distances, rows = zip(*expected, strict=True)
    assert actual.rows[queries].tolist() == np.array(rows).tolist()
    np.testing.assert_allclose(actual.distances[queries], distances, rtol=1e-7)


def check_search(metric, X, Q, k, queries):
    actual = merge_batches(NeighborIndex(metric, X).find_nearest(Q, k), len(Q), k)
    assert_same_neighbors(
        actual, queries, [find_k_nearest(metric, X, Q[index], k) for index in queries]
    )


def check_left_out(metric, X, k, queries):
    actual = merge_batches(iter_left_out_neighbors(metric, X, k), len(X), k)
    assert_same_neighbors(
        actual, queries, [find_left_out_neighbors(metric, X, index, k) for index in queries]
    )


@settings(max_examples=400)
@given(draw_case())
def test_search(case):
    metric, X, Q, k = case
    check_search(metric, X, Q, k, range(len(Q)))


@settings(max_examples=400)
@given(draw_case())
def test_leave_one_out(case):
    metric, X, _, k = case
    check_left_out(metric, X, k, range(len(X)))


@settings(max_examples=200)
@given(draw_case())
def test_leave_one_out_that_shares_the_training_search(case):
    metric, X, _, k = case
    pairs = iter_training_and_left_out(NeighborIndex(metric, X), k)
    actual = merge_batches((left_out for _, left_out in pairs if left_out), len(X), k)
    expected = [find_left_out_neighbors(metric, X, index, k) for index in range(len(X))]
    assert_same_neighbors(actual, range(len(X)), expected)


@pytest.mark.parametrize("name", METRICS)
@pytest.mark.parametrize("columns", [2, 6])
@pytest.mark.parametrize("kind", ["smooth", "lattice", "lone value"])
def test_pruned_search_on_large_tables(name, columns, kind):
    X = create_table(np.random.RandomState(0), 900, columns, kind)
    check_search(fit_metric(name, "none", X), X, X, 7, range(1, 900, 30))
    check_left_out(fit_metric(name, "standard", X), X, 7, range(1, 900, 30))


@pytest.mark.parametrize("thickness", np.linspace(1.5e-6, 2.5e-6, 11))
def test_leaving_out_a_row_can_reduce_covariance_rank(thickness):
    along, across = np.random.RandomState(0).randn(2, 12)
    X = np.column_stack([along, along + thickness * across])
    metric = fit_metric("mahalanobis", "none", X)
    actual = merge_batches(iter_left_out_neighbors(metric, X, 3), 12, 3)
    assert actual.rows.tolist() == [
        find_left_out_neighbors(metric, X, index, 3)[1].tolist() for index in range(12)
    ]


@given(st.integers(0, 10**6), st.sampled_from(voting.WEIGHTS), st.sampled_from(voting.TIE_RULES))
def test_votes_along_k(seed, weighting, ties):
    rng = np.random.RandomState(seed)
    labels, distances = rng.randint(0, 4, (20, 9)), np.sort(rng.randint(0, 9, (20, 9)) / 10)
    weights = voting.compute_weights(distances, weighting)
    winners, means = (
        compute_winners_along_k(labels, weights, 5, ties),
        compute_means_along_k(labels, weights),
    )
    for k in range(1, 10):
        k_labels, k_weights = labels[:, :k], voting.compute_weights(distances[:, :k], weighting)
        assert np.allclose(
            count_votes_by_bincount(k_labels, k_weights, 5),
            voting.count_votes(k_labels, k_weights, 5),
        )
        assert (
            winners[:, k - 1]
            == voting.select_winners(voting.count_votes(k_labels, k_weights, 5), k_labels, ties)
        ).all()
        np.testing.assert_allclose(means[:, k - 1], voting.compute_mean(k_labels, k_weights))
