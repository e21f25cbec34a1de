"""The neighbors of held-out rows, with the metric fitted on their training rows alone."""

from collections.abc import Iterator

import numpy as np

from knnviz.core.arrays import Array, Bools, Ints
from knnviz.core.folds import NO_FOLD
from knnviz.core.metrics import Metric
from knnviz.fast.leave_one_out import iter_left_out_neighbors
from knnviz.fast.nearest import Neighbors
from knnviz.fast.neighbors import NeighborIndex


def iter_held_out_neighbors(
    metric: Metric, X: Array, folds: Ints | None, k: int
) -> Iterator[Neighbors]:
    """Yield batches of each row's `k` nearest outside its fold. `folds=None` is leave-one-out."""
    if folds is None:
        yield from iter_left_out_neighbors(metric, X, k)
        return
    for fold in np.unique(folds[folds != NO_FOLD]):
        yield from iter_subset_neighbors(metric, X, folds != fold, folds == fold, k)


def iter_subset_neighbors(
    metric: Metric, X: Array, is_training: Bools, is_query: Bools, k: int
) -> Iterator[Neighbors]:
    """Yield batches of the `k` nearest training rows to each query row, as indices into `X`."""
    rows, queries = np.flatnonzero(is_training), np.flatnonzero(is_query)
    training = np.asfortranarray(X[rows])
    for neighbors in NeighborIndex(metric.fit(training), training).find_nearest(X[queries], k):
        yield Neighbors(queries[neighbors.queries], neighbors.distances, rows[neighbors.rows])
