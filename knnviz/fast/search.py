"""Neighbor search: select a pruning method, measure the candidates, and sort the k nearest."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain

import numpy as np

from knnviz.cancellation.checkpoints import yield_to_scheduler
from knnviz.core.arrays import Array, Bools, Floats, Ints
from knnviz.core.metrics.metric import DifferenceMetric
from knnviz.core.metrics.minkowski import ColumnDifferences
from knnviz.fast.duplicates import RowGroups, group_identical_rows
from knnviz.fast.groups import CHUNK_SIZE, compute_offsets, rank_in_group
from knnviz.fast.nearest import Neighbors, select_from_sorted, select_nearest
from knnviz.fast.parallel import count_threads, map_in_threads
from knnviz.fast.pruning.base import Candidates, CommonScaling, Pruner
from knnviz.fast.pruning.boxes import prune_by_boxes
from knnviz.fast.pruning.products import ProductPruner
from knnviz.fast.pruning.quantized import QuantizedPruner
from knnviz.fast.pruning.tree import TreePruner
from knnviz.fast.ties import DISTINCT_TOLERANCE

MAX_BRUTE_FORCE_DIFFERENCES = 4 * CHUNK_SIZE  # Queries times rows times columns.
_MIN_TREE_PAIRS = 32 * CHUNK_SIZE  # Of a query and a row. Fewer don't repay loading SciPy.
_MIN_THREADED_PAIRS = 32 * CHUNK_SIZE  # Starting threads takes about 2 ms.
_MIN_TREE_QUERIES = 200  # Fewer don't repay building a tree, or finding the duplicate rows.
_MIN_QUERIES_PER_ROW = 64  # That have the row as a neighbor.
_MAX_BATCH_QUERIES = 8192
_MAX_UNTESTED_COLUMNS = 7  # Up to here a tree is about the fastest on any data.
_MAX_CUBE_PROPORTIONS = {1.0: 0.15, 2.0: 0.008}  # By the metric's power. From benchmarks.


@dataclass(frozen=True)
class Search:
    """The training rows, with the metric and scaling under which they are searched."""

    X: Array
    metric: DifferenceMetric
    categorical: Bools
    # One per column, or a row of them for each query. Identical queries must have equal factors.
    factors: Floats | None
    # For the latest k: the rows that can be neighbors, and their search, which keeps its tree.
    _subsets: dict[int, tuple[Ints, Search]] = field(default_factory=dict, init=False)

    def find_nearest(self, Q: Array, k: int) -> Iterator[Neighbors]:
        """Yield the `k` nearest rows to each row of `Q`, in batches, so that memory is bounded."""
        if self._is_small(Q):
            return self._measure_rows(Q, np.arange(len(Q)), k)
        if (groups := group_identical_rows(Q)) is None:
            return self._search_distinct_rows(Q, k)
        firsts = groups.select_first(1)
        factors = self._get_factors(firsts)
        search = self if factors is self.factors else replace(self, factors=factors)
        return _copy_to_duplicates(search._search_distinct_rows(Q[firsts], k), groups, k)

    def compute_distances(self, Q: Array, queries: Ints, points: Array) -> Array:
        """Return the distances from `Q[queries]` to `points`. The leading axes broadcast."""
        factors = self._get_factors(queries)
        return self.metric.reduce_differences(
            ColumnDifferences(_take_rows(Q, queries), points, factors, self.categorical)
        )

    def _is_small(self, Q: Array) -> bool:
        return len(Q) * self.X.size <= MAX_BRUTE_FORCE_DIFFERENCES

    def _get_factors(self, queries: Ints) -> Floats | None:
        if self.factors is None or self.factors.ndim == 1:
            return self.factors
        return _take_rows(self.factors, queries)

    def _search_distinct_rows(self, Q: Array, k: int) -> Iterator[Neighbors]:
        """Skip each row that has `k` earlier copies: by the tie rule, it is never a neighbor."""
        if len(Q) < _MIN_TREE_QUERIES or (groups := self._row_groups) is None:
            return self._search_candidates(Q, k)
        if (subset := self._subsets.get(k)) is None:
            rows = np.sort(groups.select_first(k))
            self._subsets.clear()
            subset = self._subsets[k] = rows, replace(self, X=_take_rows(self.X, rows))
        rows, search = subset
        return (batch._replace(rows=rows[batch.rows]) for batch in search._search_candidates(Q, k))

    def _search_candidates(self, Q: Array, k: int) -> Iterator[Neighbors]:
        """Prune and measure in threads. Queries that aren't pruned get the brute-force search."""
        if self._suits_boxes(Q, k):
            blocks = prune_by_boxes(np.asfortranarray(Q), self.X, k, self.metric, self.factors)
            return chain.from_iterable(self._measure_rows(Q, ids, k, rows) for ids, rows in blocks)
        pruner = self._select_pruner(Q, k)

        def search_batch(batch: Ints) -> Iterator[Neighbors]:
            is_pending, stretches = np.ones(len(batch), bool), np.ones(len(batch))
            if (factors := self._get_factors(batch)) is not None and factors.ndim == 2:
                stretches = self._scaling.compute_stretches(factors)
            for candidates in pruner.iter_candidates(Q[batch], stretches, k) if pruner else ():
                is_pending[candidates.queries] = False
                yield self._measure(Q, candidates._replace(queries=batch[candidates.queries]), k)
            yield from self._measure_rows(Q, batch[is_pending], k)

        thread_count = count_threads() if len(Q) * len(self.X) > _MIN_THREADED_PAIRS else 1
        max_size = max(1, min(_MAX_BATCH_QUERIES, 2 * CHUNK_SIZE // k))
        batch_count = math.ceil(len(Q) / max_size / thread_count) * thread_count
        batches = np.array_split(np.arange(len(Q)), min(batch_count, len(Q)))
        return map_in_threads(search_batch, batches)

    def _select_pruner(self, Q: Array, k: int) -> Pruner | None:
        """Return the fastest pruning method for these queries, or None for brute force."""
        if self._is_small(Q) or k >= len(self.X) / 4:
            return None
        power = self.metric.power
        if not self.categorical.any() and self._suits_tree(Q, k):
            return self._tree
        if power == 2:
            return ProductPruner(self.X, self._scaling)
        return QuantizedPruner(self.X, self._scaling, self.categorical) if power == 1 else None

    def _suits_boxes(self, Q: Array, k: int) -> bool:
        """Return whether nearby queries share most neighbors, as on a board at a large k."""
        is_spatial = self.X.shape[1] <= 3 and not self.categorical.any()
        return is_spatial and _MIN_QUERIES_PER_ROW * len(self.X) / len(Q) <= k < len(self.X) / 4

    def _suits_tree(self, Q: Floats, k: int) -> bool:
        """Return whether a k-d tree would visit few rows, and there are enough queries for one."""
        if len(Q) < _MIN_TREE_QUERIES or len(Q) * len(self.X) < _MIN_TREE_PAIRS:
            return False
        power = self.metric.power
        if self.X.shape[1] <= _MAX_UNTESTED_COLUMNS or power not in (1, 2):
            return True
        # It visits about as many rows as lie in the cube around a query's k nearest. Estimate
        # that from a sample of the rows, in which k is proportionally smaller.
        step = min(k, 1 + len(self.X) // 4096)
        rows = self._scaling.scale_rows(self.X[::step]).T
        proportions = []
        for query in self._scaling.scale_rows(Q[:: max(len(Q) // 8, 400)]):
            differences = np.abs(rows - query[:, None])
            distances = np.linalg.norm(differences, power, axis=0)
            radius = np.partition(distances, k // step)[k // step]
            proportions.append(np.mean(differences.max(axis=0) < radius))
        return bool(np.mean(proportions) < _MAX_CUBE_PROPORTIONS[power])

    @cached_property
    def _row_groups(self) -> RowGroups | None:
        return group_identical_rows(self.X)

    @cached_property
    def _scaling(self) -> CommonScaling:
        return CommonScaling.from_rows(self.X, self.factors)

    @cached_property
    def _tree(self) -> TreePruner:
        return TreePruner(self.X, self._scaling, self.metric.power)

    def _measure(self, Q: Array, candidates: Candidates, k: int) -> Neighbors:
        """Measure the `candidates` exactly, and select each query's `k` nearest."""
        queries, group_ids, rows = candidates
        distances, step = np.empty(len(rows)), max(1, 8 * CHUNK_SIZE // self.X.shape[1])
        for start in range(0, len(rows), step):
            yield_to_scheduler()
            chunk = slice(start, start + step)
            distances[chunk] = self.compute_distances(
                Q, queries[group_ids[chunk]], _take_rows(self.X, rows[chunk])
            )
        return select_nearest(queries, group_ids, rows, distances, k)

    def _measure_rows(
        self, Q: Array, all_queries: Ints, k: int, rows: Ints | None = None
    ) -> Iterator[Neighbors]:
        """Search for the neighbors of `Q[all_queries]` by brute force, in `rows` or else in all."""
        if not len(all_queries):
            return
        points = np.asfortranarray(self.X if rows is None else _take_rows(self.X, rows))
        step = max(1, CHUNK_SIZE * 8 // points.itemsize // len(points))
        for start in range(0, len(all_queries), step):
            queries = all_queries[start : start + step]
            distances = self.compute_distances(Q, queries[:, None], points)
            kth = np.partition(distances, k - 1, axis=1)[:, k - 1].astype(float)
            limit = (kth * (1 + DISTINCT_TOLERANCE)).astype(distances.dtype)
            close = np.flatnonzero(distances <= limit[:, None])
            group_ids, positions = np.divmod(close, len(points))
            candidates = positions if rows is None else rows[positions]
            yield select_from_sorted(queries, group_ids, candidates, distances.take(close), kth, k)


def _copy_to_duplicates(
    batches: Iterator[Neighbors], groups: RowGroups, k: int
) -> Iterator[Neighbors]:
    """Yield the neighbors of every query, from `batches` whose queries are indices of `groups`."""
    sizes = np.bincount(groups.group_ids)
    offsets, step = compute_offsets(sizes), max(1, CHUNK_SIZE // k)
    for batch in batches:
        sources = np.arange(len(batch.queries)).repeat(sizes[batch.queries])
        queries = groups.rows[offsets[batch.queries[sources]] + rank_in_group(sources)]
        for start in range(0, len(queries), step):
            chunk = sources[start : start + step]
            yield Neighbors(
                queries[start : start + step], batch.distances[chunk], batch.rows[chunk]
            )


def _take_rows(table: Array, rows: Ints) -> Array:
    """Return `table[rows]`, several times faster if `table` is in column-major order."""
    return table.T.take(rows.T, axis=1).T if table.flags.f_contiguous else table[rows]
