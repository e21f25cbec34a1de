"""A k-d tree finds the same neighbors as brute-force search, but computes fewer distances.

Build: split the rows at the median of one column, then each half on the next column, and so on.
Search: visit the query's side of each split first, and skip any box that is farther away than
the k-th nearest row so far.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from knnviz.core.arrays import Floats, Ints
from knnviz.core.metrics.minkowski import ColumnMetric
from knnviz.core.neighbors import find_k_nearest
from knnviz.core.ties import is_at_least

LEAF_SIZE = 5


class Box(NamedTuple):
    """A node of the tree: an axis-aligned region, and the training rows in it."""

    low: Floats  # The two corners. Outer boxes extend to infinity.
    high: Floats
    rows: Ints
    split: Split | None  # None for a leaf.


class Split(NamedTuple):
    column: int
    threshold: float
    below: Box
    above: Box


class Step(NamedTuple):
    """One step of a search: a box that is skipped, or a leaf whose rows are measured."""

    box: Box
    is_skipped: bool
    box_distance: float  # From the query to the box.
    kth_distance: float  # After this step. Infinite until k rows are measured.


def build_tree(X: Floats) -> Box:
    """Build a k-d tree on `X` of shape (n_samples, n_features), and return its root."""

    def build_box(rows: Ints, low: Floats, high: Floats, depth: int) -> Box:
        if len(rows) <= LEAF_SIZE:
            return Box(low, high, rows, None)
        column, half = depth % X.shape[1], len(rows) // 2
        rows = rows[np.argsort(X[rows, column], kind="stable")]
        threshold = (X[rows[half - 1], column] + X[rows[half], column]) / 2
        below_high, above_low = high.copy(), low.copy()
        below_high[column] = above_low[column] = threshold
        below = build_box(rows[:half], low, below_high, depth + 1)
        above = build_box(rows[half:], above_low, high, depth + 1)
        return Box(low, high, rows, Split(column, threshold, below, above))

    infinity = np.full(X.shape[1], np.inf)
    return build_box(np.arange(len(X)), -infinity, infinity, 0)


def search_tree(
    metric: ColumnMetric, X: Floats, tree: Box, query: Floats, k: int
) -> Iterator[Step]:
    """Search `tree` for the `k` nearest neighbors of `query`, one box at a time.

    Parameters
    ----------
    metric : ColumnMetric
    X : ndarray of shape (n_samples, n_features)
    tree : Box
        The result of `build_tree(X)`.
    query : ndarray of shape (n_features,)
    k : int

    Yields
    ------
    step : Step
        Each box that is measured or skipped, in order.
    """
    best = np.full(k, np.inf)  # The k smallest distances so far.
    stack = [tree]
    while stack:
        box = stack.pop()
        # Distance grows with each column's difference, so no row in the box is nearer than this.
        nearest_point = np.clip(query, box.low, box.high)
        distance = float(metric.compute_distances(query, nearest_point[None])[0])
        # A box that is exactly as far as the k-th row may hold an earlier row, which wins the tie.
        if not is_at_least(best[-1], distance):
            yield Step(box, True, distance, best[-1])
        elif box.split is None:
            best = np.sort(np.append(best, metric.compute_distances(query, X[box.rows])))[:k]
            yield Step(box, False, distance, best[-1])
        else:
            column, threshold, below, above = box.split
            # Nearer on top.
            stack += [above, below] if query[column] <= threshold else [below, above]


def get_measured_rows(steps: list[Step]) -> Ints:
    """Return the sorted indices of the rows whose distance `steps` computed."""
    return np.sort(np.concatenate([step.box.rows for step in steps if not step.is_skipped]))


def find_nearest_measured(
    metric: ColumnMetric, X: Floats, steps: list[Step], query: Floats, k: int
) -> tuple[Floats, Ints]:
    """As `find_k_nearest`, among the rows that `steps` measured, which may be fewer than `k`."""
    rows = get_measured_rows(steps)
    distances, nearest = find_k_nearest(metric, X[rows], query, min(k, len(rows)))
    return distances, rows[nearest]


def iter_splits(box: Box) -> Iterator[Split]:
    """Yield every split in the subtree `box`, in preorder."""
    if box.split:
        yield box.split
        yield from iter_splits(box.split.below)
        yield from iter_splits(box.split.above)
