"""Sums 1/d weights under cosine distance at a large k, without sorting any pixel's neighbors.

The chord between two directions obeys the triangle inequality. So the pixels of a short arc share
all their neighbors, except for a few candidates near the k-th distance.
"""

import numpy as np

from knnviz.cancellation.checkpoints import yield_to_scheduler
from knnviz.core.arrays import Floats
from knnviz.core.metrics.cosine import Cosine
from knnviz.core.ties import FLOAT_NOISE
from knnviz.fast.groups import CHUNK_SIZE
from knnviz.fast.protocols import FittedClassifier, FittedKNN
from knnviz.fast.raster.grid import Grid
from knnviz.fast.raster.wedges import sort_pixels_by_angle
from knnviz.fast.ties import DISTINCT_TOLERANCE, EQUAL_TOLERANCE

_MIN_K = 16  # Below this, `wedges` is faster.
_MAX_ARC_PIXELS = 512


def suits_arcs(model: FittedKNN) -> bool:
    """Return whether `sum_cosine_weights` applies to `model`, and is the fastest method."""
    return isinstance(model.metric_, Cosine) and model.weights == "distance" and model.k >= _MIN_K


def sum_cosine_weights(model: FittedKNN, grid: Grid) -> Floats:
    """Return each pixel's weight by class, or its total weight and weighted sum of values.

    The shape is (channels, size, size). A pixel that needs an exact search is not finite.
    """
    metric, k = model.metric_, model.k
    assert isinstance(metric, Cosine)
    if isinstance(model, FittedClassifier):
        targets = np.eye(len(model.classes_))[model.y_]
    else:
        targets = np.column_stack([np.ones(len(model.y_)), model.y_])
    # A zero vector is as far as an orthogonal one, so it points along a third axis.
    points = np.vstack([metric.transform_rows(model.X_).T, metric.is_zero(model.X_)])
    order, _ = sort_pixels_by_angle(metric, grid)
    sums = np.empty((targets.shape[1], grid.size**2))
    step = min(_MAX_ARC_PIXELS, max(1, 2 * CHUNK_SIZE // k), grid.size)
    for start in range(0, len(order), CHUNK_SIZE // 4):
        pixels = order[start : start + CHUNK_SIZE // 4]
        directions = metric.transform_rows(grid.compute_points(*np.divmod(pixels, grid.size)))
        for offset in range(0, len(pixels), step):
            yield_to_scheduler()
            arc = slice(offset, offset + step)
            sums[:, pixels[arc]] = _sum_arc(directions[arc], points, targets, k).T
        sums[:, pixels[~directions.any(axis=1)]] = np.nan  # The origin has no direction.
    return sums.reshape(-1, grid.size, grid.size)


def _sum_arc(directions: Floats, points: Floats, targets: Floats, k: int) -> Floats:
    """Return the 1/d-weighted sums of the `k` neighbors' `targets`, (n_directions, channels)."""
    center = directions[len(directions) // 2, None]
    chords = np.sqrt(_compute_squared_chords(center, points)[0])
    kth = np.partition(chords, k - 1)[k - 1]
    slack = 2 * np.linalg.norm(directions - center, axis=1).max() + 4 * DISTINCT_TOLERANCE
    certain = np.flatnonzero(chords < kth - slack)
    uncertain = np.flatnonzero(np.abs(chords - kth) <= slack)

    squares = _compute_squared_chords(directions, points.take(uncertain, axis=1))
    needed = k - len(certain)
    cutoff = np.partition(squares, needed - 1, axis=1)[:, needed - 1, None]
    difference = np.abs(squares - cutoff)
    is_tied = difference <= EQUAL_TOLERANCE * cutoff
    is_ambiguous = (~is_tied & (difference <= DISTINCT_TOLERANCE * cutoff)).any(axis=1)
    is_nearer = ~is_tied & (squares < cutoff)
    # Of the candidates that tie with the k-th, the earliest rows are neighbors.
    is_tied &= is_tied.cumsum(axis=1) <= needed - is_nearer.sum(axis=1, keepdims=True)
    with np.errstate(all="ignore"):  # A distance is half the squared chord.
        sums = ((is_nearer | is_tied) * (2 / squares)) @ targets[uncertain]
        weights = _compute_squared_chords(directions, points.take(certain, axis=1))
        sums += np.divide(2, weights, out=weights) @ targets[certain]
    # A distance of at most FLOAT_NOISE ** 2 is an exact match, which has its own rule.
    sums[is_ambiguous | ~(np.abs(sums).max(axis=1) < 0.5 / FLOAT_NOISE**2)] = np.nan
    return sums


def _compute_squared_chords(directions: Floats, points: Floats) -> Floats:
    """Return the squared distances of `directions` (m, 2) to `points` (3, n), shape (m, n)."""
    dx, dy = points[0] - directions[:, :1], points[1] - directions[:, 1:]
    squares = np.add(np.square(dx, out=dx), np.square(dy, out=dy), out=dx)
    squares[:, np.flatnonzero(points[2])] += 1
    return squares
