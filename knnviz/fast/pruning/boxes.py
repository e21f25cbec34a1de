"""Prunes rows for whole blocks of queries, which suits dense queries that share neighbors."""

from collections.abc import Iterator

import numpy as np

from knnviz.core.arrays import Floats, Ints
from knnviz.core.metrics.metric import DifferenceMetric
from knnviz.fast.groups import CHUNK_SIZE
from knnviz.fast.ties import DISTINCT_TOLERANCE


def prune_by_boxes(
    Q: Floats, X: Floats, k: int, metric: DifferenceMetric, factors: Floats | None
) -> Iterator[tuple[Ints, Ints]]:
    """Yield (query indices, row indices): blocks of nearby queries, with their candidate rows.

    Rows are pruned by their distance to the block's bounding box, which suits few columns.
    """
    query_factors = np.broadcast_to(1.0 if factors is None else factors, Q.shape).T
    pending = [(np.arange(len(Q)), np.arange(len(X)))]
    while pending:
        queries, rows = pending.pop()
        block, points = Q.T.take(queries, axis=1), X.T.take(rows, axis=1)
        scales = query_factors[:, queries if factors is not None and factors.ndim == 2 else [0]]
        low, high = block.min(axis=1, keepdims=True), block.max(axis=1, keepdims=True)
        below, above = low - points, points - high
        lower_bounds = metric.reduce_differences(
            np.maximum(np.maximum(below, above), 0) * scales.min(axis=1)[:, None]
        )
        upper_bounds = metric.reduce_differences(
            (high - low + np.maximum(below, above)) * scales.max(axis=1)[:, None]
        )
        rows = rows[
            lower_bounds <= np.partition(upper_bounds, k - 1)[k - 1] * (1 + DISTINCT_TOLERANCE)
        ]
        if len(queries) * len(rows) <= CHUNK_SIZE or len(queries) <= 64:
            yield queries, rows
        else:
            widest = ((high - low)[:, 0] * scales.max(axis=1)).argmax()
            half = len(queries) // 2
            order = queries[np.argpartition(block[widest], half)]
            pending += [(order[:half], rows), (order[half:], rows)]
