"""Fast paths for decision trees: leave-one-out with shared branches, and prediction on a grid."""

from collections.abc import Callable
from typing import Any

import numpy as np

from knnviz.cancellation.checkpoints import yield_to_scheduler
from knnviz.core.arrays import Array, Bools, Floats, Ints
from knnviz.core.decision_tree import (
    Node,
    RegressionTree,
    Splits,
    evaluate_splits,
    find_best_split,
    grow_tree,
    is_left_of,
    is_pure,
    predict_leaf_means,
)
from knnviz.core.ties import TOLERANCE, snap_to_zero
from knnviz.fast.groups import CHUNK_SIZE
from knnviz.fast.raster.grid import Grid

# If removing a row leaves less than this proportion of the error, subtraction is too inaccurate.
_MIN_REMAINING_ERROR = 1e-4


def predict_left_out(model: RegressionTree, X: Floats, y: Array) -> Array:
    """Return the leave-one-out predictions for the `X` and `y` that `model` was fitted on."""
    return model.decode_means(
        _compute_left_out_means(X, model.encode_targets(y), np.arange(len(X)), model.depth)
    )


def _compute_left_out_means(X: Floats, targets: Floats, held_out: Ints, depth: int) -> Floats:
    """Return each held-out row's leaf mean in a tree of the other rows, shape (n_outputs, n_held).

    Rows whose removal gives the same split share one recursive call.
    """
    yield_to_scheduler()
    size, mean = len(X), targets.mean(axis=1, keepdims=True)
    centered = targets - mean
    means = snap_to_zero(mean - centered[:, held_out] / (size - 1), np.abs(targets).max())
    if is_pure(targets):
        return means
    errors = np.square(centered).sum(axis=0)
    remaining_errors = errors.sum() - errors[held_out] * size / (size - 1)
    needs_refit = remaining_errors < _MIN_REMAINING_ERROR * errors.sum()
    if depth:
        needs_refit |= _find_bridging_rows(X)[held_out]
    for index in np.flatnonzero(needs_refit):
        others = np.arange(size) != held_out[index]
        means[:, [index]] = predict_leaf_means(
            grow_tree(X[others], targets[:, others], depth), X[~others]
        )
    if depth == 0 or needs_refit.all():
        return means

    positions = np.flatnonzero(~needs_refit)
    features, thresholds = _find_left_out_splits(
        X, centered, held_out[positions], remaining_errors[positions]
    )
    are_left = is_left_of(X[held_out[positions], features], thresholds)
    branches: dict[tuple[int, float, bool], list[int]] = {}
    for index, feature, threshold, is_left in zip(
        positions, features, thresholds, are_left, strict=True
    ):
        if not np.isnan(threshold):
            branches.setdefault((feature, threshold, is_left), []).append(int(index))
    for (feature, threshold, is_left), members in branches.items():
        rows = np.flatnonzero(is_left_of(X[:, feature], threshold) == is_left)
        local_indices = np.searchsorted(rows, held_out[members])
        means[:, members] = _compute_left_out_means(
            X[rows], targets.take(rows, axis=1), local_indices, depth - 1
        )
    return means


def _find_bridging_rows(X: Floats) -> Bools:
    """Return the rows whose removal allows a new split, between values that they were too near."""
    order = X.argsort(axis=0)
    values = np.take_along_axis(X, order, axis=0)
    is_joined = is_left_of(values[1:], (values[:-1] + values[1:]) / 2)
    stays_joined = is_left_of(values[2:], (values[:-2] + values[2:]) / 2)
    is_bridging = np.zeros(len(X), bool)
    is_bridging[order[1:-1][is_joined[:-1] & is_joined[1:] & ~stays_joined]] = True
    return is_bridging


def _find_left_out_splits(
    X: Floats, centered: Floats, held_out: Ints, remaining_errors: Floats
) -> tuple[Ints, Floats]:
    """Return the best split's feature and threshold without each held-out row. NaN is no split."""
    splits = evaluate_splits(X, centered)
    features, positions = _find_candidate_splits(splits, centered)
    if not len(features):
        return np.zeros(len(held_out), np.intp), np.full(len(held_out), np.nan)
    ranks = splits.order.argsort(axis=1).T[held_out]
    sums, gains = splits.left_sums[:, features, positions], splits.gains[features, positions]
    # A side's error falls by n / (n - 1) times the row's squared distance from the side's mean.
    sizes = np.array([positions + 1, len(X) - positions - 1])
    factors = sizes / np.maximum(sizes - 1, 1)
    side_means = np.array([sums, -sums]) / sizes[:, None]
    constant_terms = gains + factors * np.square(side_means).sum(axis=1)
    constant_terms[sizes == 1] = -np.inf  # Without its only row, a side is empty.
    terms = np.concatenate([-2 * side_means, np.ones((2, 1, len(positions)))], axis=1)
    terms *= factors[:, None]
    row_terms = np.vstack([centered[:, held_out], np.square(centered[:, held_out]).sum(axis=0)]).T

    best, has_split = np.empty(len(held_out), np.intp), np.empty(len(held_out), bool)
    step = max(1, CHUNK_SIZE // len(positions))
    for start in range(0, len(held_out), step):
        yield_to_scheduler()
        chunk = slice(start, start + step)
        on_left, on_right = row_terms[chunk] @ terms + constant_terms[:, None]
        left_out_gains = np.where(
            ranks[chunk].take(features, axis=1) <= positions, on_left, on_right
        )
        best[chunk] = find_best_split(left_out_gains, remaining_errors[chunk, None])
        has_split[chunk] = left_out_gains[np.arange(len(left_out_gains)), best[chunk]] > -np.inf

    # The threshold is halfway between the two nearest rows that remain.
    feature, position = features[best], positions[best]
    rank = ranks[np.arange(len(held_out)), feature]
    below = splits.values[feature, position - (rank == position)]
    above = splits.values[feature, np.minimum(position + 1 + (rank == position + 1), len(X) - 1)]
    return feature, np.where(has_split, (below + above) / 2, np.nan)


def _find_candidate_splits(splits: Splits, centered: Floats) -> tuple[Ints, ...]:
    """Return the (features, positions) of the splits that could be best after removing one row.

    A row changes a gain by at most its squared distance to another row's target.
    """
    max_squared_distance = np.sort(np.square(np.ptp(centered, axis=1)))[
        -2:
    ].sum()  # Two classes, or a value.
    slack = max_squared_distance + 2 * TOLERANCE * np.vdot(centered, centered)
    return np.nonzero((splits.gains > -np.inf) & (splits.gains >= splits.gains.max() - slack))


def predict_on_grid(root: Node, grid: Grid, decode: Callable[[Floats], Any], dtype: type) -> Array:
    """Return `decode(leaf.mean)` at each pixel, shape (size, size). Each leaf is a rectangle."""

    def fill_pixels(node: Node, pixels: Array, xs: Floats, ys: Floats) -> None:
        if not node.children:
            pixels[:] = decode(node.mean)
        elif node.feature == 0:
            split = np.count_nonzero(is_left_of(xs, node.threshold))
            fill_pixels(node.children[0], pixels[:, :split], xs[:split], ys)
            fill_pixels(node.children[1], pixels[:, split:], xs[split:], ys)
        else:
            split = np.count_nonzero(is_left_of(ys, node.threshold))
            fill_pixels(node.children[0], pixels[:split], xs, ys[:split])
            fill_pixels(node.children[1], pixels[split:], xs, ys[split:])

    image: Array = np.empty((grid.size, grid.size), dtype)
    fill_pixels(root, image, *grid.compute_centers())
    return image
