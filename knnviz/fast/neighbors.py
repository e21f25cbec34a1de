"""Batched neighbor search, by the fastest method that the metric allows."""

from collections.abc import Iterator

import numpy as np

from knnviz.cancellation.checkpoints import yield_to_scheduler
from knnviz.core.arrays import Array
from knnviz.core.metrics import Metric
from knnviz.core.metrics.cosine import Cosine
from knnviz.core.metrics.metric import DifferenceMetric, TransformedMetric
from knnviz.core.neighbors import find_k_nearest
from knnviz.fast.nearest import Neighbors
from knnviz.fast.search import Search


class NeighborIndex:
    """The rows of `X`, prepared for neighbor searches under the fitted `metric`."""

    def __init__(self, metric: Metric, X: Array) -> None:
        self.metric, self.X, self.search = metric, X, None
        if isinstance(metric, TransformedMetric):
            points = metric.transform_rows(X)
            if isinstance(metric, Cosine) and (is_zero := metric.is_zero(X)).any():
                # A zero vector is as far as an orthogonal one, so point it along a new axis.
                points = np.column_stack([points, is_zero])
            self.search = Search(
                np.asfortranarray(points), metric, np.zeros(len(points.T), bool), None
            )
        elif isinstance(metric, DifferenceMetric):
            self.search = Search(X, metric, metric.categorical, metric.factors)

    def find_nearest(self, Q: Array, k: int) -> Iterator[Neighbors]:
        """Yield the `k` nearest rows to each row of `Q`, in batches of queries in any order."""
        if self.search is None:
            return self._search_brute_force(Q, k)
        if isinstance(self.metric, TransformedMetric):
            return self._search_transformed(self.metric, self.search, Q, k)
        return self.search.find_nearest(Q, k)

    def _search_brute_force(self, Q: Array, k: int) -> Iterator[Neighbors]:
        for query in range(len(Q)):
            yield_to_scheduler()
            distances, rows = find_k_nearest(self.metric, self.X, Q[query], k)
            yield Neighbors(np.array([query]), distances[None], rows[None])

    def _search_transformed(
        self, metric: TransformedMetric, search: Search, Q: Array, k: int
    ) -> Iterator[Neighbors]:
        """Yield batches of the `k` nearest rows, searching in `metric`'s transformed coordinates.

        Under cosine distance, the zero queries come first, in a batch of their own.
        """
        points = np.zeros((len(Q), search.X.shape[1]), order="F")
        points[:, : Q.shape[1]] = metric.transform_rows(Q)
        nonzero = np.arange(len(Q))
        if isinstance(metric, Cosine):  # From a zero vector, all rows are tied.
            nonzero, zero = np.flatnonzero(points.any(axis=1)), np.flatnonzero(~points.any(axis=1))
            if len(zero):
                distances, rows = find_k_nearest(metric, self.X, Q[zero[0]], k)
                yield Neighbors(
                    zero, np.tile(distances, (len(zero), 1)), np.tile(rows, (len(zero), 1))
                )
        for batch in search.find_nearest(points[nonzero], k):
            yield batch._replace(queries=nonzero[batch.queries])


def merge_batches(batches: Iterator[Neighbors], query_count: int, k: int) -> Neighbors:
    """Merge `batches` into one `Neighbors` of shape (query_count, k), in query order."""
    distances, rows = np.empty((query_count, k)), np.empty((query_count, k), np.intp)
    for batch in batches:
        distances[batch.queries], rows[batch.queries] = batch.distances, batch.rows
    return Neighbors(np.arange(query_count), distances, rows)
