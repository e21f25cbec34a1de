"""Leave-one-out neighbor search, without refitting the metric for each row."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from knnviz.cancellation.checkpoints import yield_to_scheduler
from knnviz.core.arrays import Array, Bools, Floats, Ints
from knnviz.core.metrics import Metric
from knnviz.core.metrics.cosine import Cosine
from knnviz.core.metrics.mahalanobis import RANK_TOLERANCE, Mahalanobis
from knnviz.core.metrics.minkowski import ColumnMetric
from knnviz.core.validation import find_left_out_neighbors
from knnviz.fast.groups import CHUNK_SIZE
from knnviz.fast.nearest import Neighbors, select_nearest
from knnviz.fast.neighbors import NeighborIndex
from knnviz.fast.scaling import compute_left_out_factors, compute_left_out_origins
from knnviz.fast.search import Search
from knnviz.fast.ties import DISTINCT_TOLERANCE

# Maps query indices to approximate distances to all rows, with NaN where they are unreliable.
EstimateFunction = Callable[[Ints], Floats]
# Maps query indices and candidate rows to exact distances, shape (n_queries, n_candidates).
DistanceFunction = Callable[[Ints, Ints], Floats]


def iter_left_out_neighbors(metric: Metric, X: Array, k: int) -> Iterator[Neighbors]:
    """Yield batches of each row's `k` nearest other rows, with `metric` fitted on those others."""
    is_done = np.zeros(len(X), bool)
    for neighbors in _search_without_refit(metric, X, k):
        is_done[neighbors.queries] = True
        yield neighbors
    for row in np.flatnonzero(~is_done).tolist():
        yield_to_scheduler()
        distances, rows = find_left_out_neighbors(metric, X, row, k)
        yield Neighbors(np.array([row]), distances[None], rows[None])


def iter_training_and_left_out(
    index: NeighborIndex, k: int
) -> Iterator[tuple[Neighbors | None, Neighbors | None]]:
    """Yield batches of each row's nearest rows: at least `k` with itself, and `k` without.

    One search serves both, for each row whose removal leaves the fitted metric as it is.
    """
    metric, X = index.metric, index.X
    if not metric.is_data_dependent:
        for neighbors in index.find_nearest(X, k + 1):
            yield neighbors, neighbors.exclude_rows(neighbors.queries)
    elif isinstance(metric, ColumnMetric) and metric.effective_scale == "minmax":
        factors = compute_left_out_factors(X, "minmax")
        assert factors is not None
        is_extreme = (factors != metric.factors).any(axis=1)
        for neighbors in index.find_nearest(X, k + 1):
            queries, distances, rows = neighbors.exclude_rows(neighbors.queries)
            is_kept = ~is_extreme[queries]
            yield neighbors, Neighbors(queries[is_kept], distances[is_kept], rows[is_kept])
        rows = np.flatnonzero(is_extreme)
        search = Search(X, metric, metric.categorical, factors[rows])
        for neighbors in search.find_nearest(X[rows], k + 1):
            queries = rows[neighbors.queries]
            yield None, neighbors._replace(queries=queries).exclude_rows(queries)
    else:
        yield from ((neighbors, None) for neighbors in index.find_nearest(X, k))
        yield from ((None, neighbors) for neighbors in iter_left_out_neighbors(metric, X, k))


def _search_without_refit(metric: Metric, X: Array, k: int) -> Iterator[Neighbors]:
    """Yield the neighbors of the rows that have a fast path, which may be none of them."""
    if isinstance(metric, ColumnMetric):
        factors = compute_left_out_factors(X, metric.effective_scale)
        for neighbors in Search(X, metric, metric.categorical, factors).find_nearest(X, k + 1):
            yield neighbors.exclude_rows(neighbors.queries)
    elif not metric.is_data_dependent:
        for neighbors in NeighborIndex(metric.fit(X), X).find_nearest(X, k + 1):
            yield neighbors.exclude_rows(neighbors.queries)
    elif isinstance(metric, Mahalanobis) and len(X) > 2:
        yield from _prune_and_measure(X, k, *_prepare_mahalanobis(metric, X))
    elif isinstance(metric, Cosine):
        yield from _prune_and_measure(X, k, *_prepare_cosine(metric, X))


def _prepare_mahalanobis(
    metric: Mahalanobis, X: Floats
) -> tuple[Bools, EstimateFunction, DistanceFunction]:
    """Return which rows need no refit, and their approximate and exact distance functions.

    Removing a row z changes the covariance only along z. By the Sherman-Morrison formula, a
    whitened difference g then has a squared length of
    (n - 2) / (n - 1) * (|g|^2 + stretch * (g . z)^2).
    """
    Z, n = metric.transform_rows(X), len(X)
    squares = np.square(Z).sum(axis=1)
    remaining_variance = 1 - squares * n / (n - 1) ** 2
    # A row needs a refit if it contributes nearly all of the variance along z, or could decide
    # whether a small singular value counts as 0.
    rank_margin = np.clip(
        metric.singular_values / (RANK_TOLERANCE * metric.singular_values[0] or 1), 0.01, 100
    )
    is_stable = remaining_variance > np.minimum(rank_margin, 1 / rank_margin).max()
    stretch = (n / (n - 1) ** 2 / np.where(is_stable, remaining_variance, 1))[:, None]

    def estimate(queries: Ints) -> Floats:
        products, query_squares = Z[queries] @ Z.T, squares[queries, None]
        return (
            query_squares
            - 2 * products
            + squares
            + stretch[queries] * np.square(products - query_squares)
        )

    def measure(queries: Ints, rows: Ints) -> Floats:
        differences = Z[rows] - Z[queries, None]
        projections = (differences * Z[queries, None]).sum(axis=2) * np.sqrt(stretch[queries])
        return metric.reduce_differences(
            [np.linalg.norm(differences, axis=2), projections]
        ) * np.sqrt((n - 2) / (n - 1))

    return is_stable, estimate, measure


def _prepare_cosine(metric: Cosine, X: Floats) -> tuple[Bools, EstimateFunction, DistanceFunction]:
    """As `_prepare_mahalanobis`, for cosine distance with feature scaling.

    Each query has its own origin and factors. Expanded, the sums are matrix products.
    """
    origins = compute_left_out_origins(X, metric.scale)
    factors = compute_left_out_factors(X, metric.scale)
    assert factors is not None and metric.origin is not None and metric.factors is not None
    Z, shifts = (X - metric.origin) * metric.factors, (origins - metric.origin) * metric.factors
    stretches = factors / np.where(metric.factors > 0, metric.factors, 1)
    squares = np.square(Z)
    # An outlier moves the origin so far that subtracting its contribution is too inaccurate.
    is_stable = stretches.max(axis=1) < 10

    def get_left_out_metric(queries: Ints) -> Cosine:
        return replace(metric, origin=origins[queries, None], factors=factors[queries, None])

    def estimate(queries: Ints) -> Floats:
        shift, weights = shifts[queries], np.square(stretches[queries])
        directions = (
            get_left_out_metric(queries).transform_rows(X[queries, None])[:, 0] * stretches[queries]
        )
        dots = directions @ Z.T - (directions * shift).sum(axis=1, keepdims=True)
        magnitude = weights @ squares.T + (weights * shift**2).sum(axis=1, keepdims=True)
        lengths = magnitude - (2 * weights * shift) @ Z.T
        # Too near the origin to have a direction.
        lengths[lengths <= 1e-4 * magnitude + 1e-12] = np.nan
        return 1 - dots / np.sqrt(lengths)

    def measure(queries: Ints, rows: Ints) -> Floats:
        return get_left_out_metric(queries).compute_distances(X[queries, None], X[rows])

    return is_stable, estimate, measure


def _prune_and_measure(
    X: Floats, k: int, is_stable: Bools, estimate: EstimateFunction, measure: DistanceFunction
) -> Iterator[Neighbors]:
    """Yield the neighbors of the `is_stable` rows: prune by `estimate`, then rank by `measure`."""
    stable_rows, step = np.flatnonzero(is_stable), max(1, 2 * CHUNK_SIZE // len(X))
    for start in range(0, len(stable_rows), step):
        yield_to_scheduler()
        queries = stable_rows[start : start + step]
        estimates = estimate(queries)
        estimates[np.arange(len(queries)), queries] = np.inf
        kth = np.partition(estimates, k - 1, axis=1)[:, [k - 1]]
        is_close = ~(estimates > kth + DISTINCT_TOLERANCE * (1 + kth))  # NaN counts as close.
        is_close[np.arange(len(queries)), queries] = False

        # Each query's close rows come first, in order. The rest are padding.
        rows = np.argsort(~is_close, axis=1, kind="stable")[:, : is_close.sum(axis=1).max()]
        chunks = np.array_split(
            np.arange(len(rows)), 1 + rows.size * X.shape[1] // (16 * CHUNK_SIZE)
        )
        distances = np.vstack([measure(queries[chunk], rows[chunk]) for chunk in chunks])
        is_candidate = np.take_along_axis(is_close, rows, axis=1)
        group_ids = np.nonzero(is_candidate)[0]
        yield select_nearest(queries, group_ids, rows[is_candidate], distances[is_candidate], k)
