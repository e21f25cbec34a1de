"""Decides whether scikit-learn's kNN is certain to print the screen's numbers.

scikit-learn may take any of the rows that tie for the k-th neighbor. So each output has a lower and
an upper bound, and each score a best and a worst case. A tied vote follows `fit.settings.ties`, of
which "first" is scikit-learn's rule.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from knnviz.analysis.curve import Curve
from knnviz.analysis.fit import Fit
from knnviz.analysis.formatting import format_curve_value, format_rounded
from knnviz.cancellation.checkpoints import yield_to_scheduler
from knnviz.core.arrays import Array, Bools, Floats, Ints
from knnviz.core.scores import POSITIVE_CLASS_SCORINGS, compute_score
from knnviz.core.validation import compute_error, find_best_ks
from knnviz.core.voting import compute_weights
from knnviz.export.script_conditioning import compute_metric_magnitude, has_all_classes
from knnviz.fast.held_out import iter_subset_neighbors
from knnviz.fast.leave_one_out import iter_left_out_neighbors
from knnviz.fast.nearest import Neighbors

_RUNNER_UP_COUNT = 30  # A tie that reaches past this many more neighbors may contain any target.
_WEIGHT_TOLERANCE = 1e-7  # Relative. It covers the rounding error of 1 / distance.
_CHUNK_SIZE = 2**16


def is_query_reproducible(fit: Fit, prediction: float) -> bool:
    """Return whether scikit-learn must predict `prediction`, a slot or a value, for the query."""
    magnitude, scene = compute_metric_magnitude(fit, np.full(len(fit.rows), -1)), fit.scene
    if magnitude is None or (fit.threshold is not None and len(fit.present_slots) < 2):
        return False
    ks = np.array([fit.k])
    count = min(fit.k + _RUNNER_UP_COUNT, len(fit.rows))
    distances, rows = fit.model.kneighbors(np.array([scene.query]), count)
    if _has_unstable_weights(fit, distances, magnitude):
        return False
    label = np.flatnonzero(fit.slots == prediction) if scene.classes else None
    neighbors = Neighbors(np.zeros(1, np.intp), distances, rows)
    bounds = _bound_outputs(fit, neighbors, len(fit.rows), ks, magnitude, label).ravel()
    if scene.is_regression:
        return {*map(format_rounded, bounds)} == {format_rounded(prediction)}
    return bool(bounds.all())


def is_curve_reproducible(fit: Fit, folds: Ints | None, curve: Curve, k: int, value: float) -> bool:
    """Return whether scikit-learn must find the best k of `curve`, and `value` at `k`."""
    magnitude, scoring, y = compute_metric_magnitude(fit, folds), curve.scoring, fit.labels
    uses_proportions = fit.threshold is not None or scoring == "roc_auc"
    if magnitude is None or (uses_proportions and not has_all_classes(fit, folds)):
        return False
    # Each row's output is its value, its vote proportion, or whether it is predicted as `labels`.
    labels: Ints | None = None
    if fit.scene.is_regression:
        ideal = y
    elif scoring in POSITIVE_CLASS_SCORINGS:
        ideal = y == fit.positive_label
        labels = None if scoring == "roc_auc" else np.full(len(y), fit.positive_label)
    else:
        ideal, labels = np.ones(len(y)), y
    ks = np.append(np.arange(1, len(curve.validation) + 1), k)
    bounds = np.zeros((2, len(ks), len(y)))
    for neighbors, training_size in _iter_held_out_neighbors(fit, folds, int(ks.max())):
        if _has_unstable_weights(fit, neighbors.distances, magnitude):
            return False
        batch_labels = None if labels is None else labels[neighbors.queries]
        bounds[:, :, neighbors.queries] = _bound_outputs(
            fit, neighbors, training_size, ks, magnitude, batch_labels
        ).swapaxes(1, 2)

    rows = np.arange(len(y)) if folds is None else np.flatnonzero(folds >= 0)
    ideal, y, cases = ideal[rows], y[rows], []
    for low, high in (bounds[:, index, rows] for index in range(len(ks))):
        yield_to_scheduler()
        worst = np.where(ideal - low > high - ideal, low, high)
        outputs = np.clip(ideal, low, high), worst
        cases.append([_compute_curve_value(scoring, y, ideal, output) for output in outputs])
    if len({format_curve_value(fit.scene, scoring, case) for case in [*cases.pop(), value]}) > 1:
        return False
    values = np.array([best for best, _ in cases])
    values[curve.best_k - 1] = cases[curve.best_k - 1][1]
    best_ks = find_best_ks(replace(curve, validation=values).loss)
    # Equal error rates are equal floats. Other scores can tie, yet differ by rounding error.
    is_exact = scoring == "accuracy" and not fit.scene.is_regression
    return best_ks[0] == curve.best_k and (is_exact or len(best_ks) == 1 or bool(curve.tied_ks))


def _compute_curve_value(scoring: str, y: Array, ideal: Array, outputs: Floats) -> float:
    """Return the error or score of `outputs`, which equal `ideal` where they are right."""
    if scoring in POSITIVE_CLASS_SCORINGS:
        return compute_score(scoring, ideal, outputs, 1)
    predicted = outputs if y.dtype.kind == "f" else np.where(outputs, y, -1)
    if scoring == "accuracy":
        return float(compute_error(y, predicted[:, None])[0])
    return compute_score(scoring, y, predicted)


def _iter_held_out_neighbors(
    fit: Fit, folds: Ints | None, k: int
) -> Iterator[tuple[Neighbors, int]]:
    """Yield small batches of the held-out rows' neighbors, each with its training set's size."""
    metric, X = fit.model.metric_, fit.X
    masks = [None] if folds is None else [folds == fold for fold in np.unique(folds[folds >= 0])]
    for is_query in masks:
        size = len(X) - (1 if is_query is None else int(is_query.sum()))
        count = min(k + _RUNNER_UP_COUNT, size)
        if is_query is None:
            batches = iter_left_out_neighbors(metric, X, count)
        else:
            batches = iter_subset_neighbors(metric, X, ~is_query, is_query, count)
        step = max(1, _CHUNK_SIZE // (count * max(1, len(fit.slots))))
        for queries, distances, rows in batches:
            for start in range(0, len(queries), step):
                yield_to_scheduler()
                chunk = slice(start, start + step)
                yield Neighbors(queries[chunk], distances[chunk], rows[chunk]), size


def _has_unstable_weights(fit: Fit, distances: Floats, magnitude: float) -> bool:
    """Return whether a 1 / distance weight would be mostly scikit-learn's rounding error."""
    is_zero_exact = fit.settings.metric not in ("cosine", "mahalanobis")
    is_tiny = (distances < 1e-6 * magnitude) & ~(is_zero_exact & (distances == 0))
    return fit.settings.weights == "distance" and bool(is_tiny.any())


def _bound_outputs(
    fit: Fit,
    neighbors: Neighbors,
    training_size: int,
    ks: Ints,
    magnitude: float,
    labels: Ints | None,
) -> Floats:
    """Return the lower and upper bounds of each query's output, shape (2, n_queries, n_ks).

    The output is 1 if the query is predicted as its entry in `labels`, and else 0. If `labels` is
    None, it is the predicted value, or the positive class's vote proportion.
    """
    distances, y, is_weighted = neighbors.distances, fit.labels, fit.settings.weights == "distance"
    is_first = np.diff(distances, prepend=-np.inf) > 1e-8 * distances + 1e-14 * magnitude
    if fit.model.metric_.power == 2 and fit.settings.metric != "cosine" and not is_weighted:
        # scikit-learn may compute |a|^2 - 2ab + |b|^2, whose error is relative to |a|^2.
        is_first &= np.diff(distances**2, prepend=-np.inf) > 1e-13 * magnitude**2
    weights = compute_weights(distances, fit.settings.weights)
    total_weight = weights.cumsum(axis=1)[:, ks - 1]
    is_truncated = distances.shape[1] < training_size
    if fit.scene.is_regression:
        limits = (y.min(), y.max()) if is_truncated else None
        return _bound_sums(y[neighbors.rows], weights, is_first, ks, limits) / total_weight

    limits = (0, 1) if is_truncated else None
    classes = np.arange(len(fit.slots))
    votes = [(y[neighbors.rows] == label) * 1.0 for label in classes]
    totals = np.stack([_bound_sums(vote, weights, is_first, ks, limits) for vote in votes], axis=1)
    low, high = proportions = totals / total_weight
    if is_weighted:
        is_unanimous = (low == high) & ((high == 0) | (high == high.sum(axis=0)))
        low[:] = np.where(is_unanimous, low.round(), low - _WEIGHT_TOLERANCE)
        high[:] = np.where(is_unanimous, high.round(), high + _WEIGHT_TOLERANCE)
    if labels is None:
        return proportions[:, fit.positive_label]
    if fit.threshold is None:
        ranks = classes[:, None]
        if fit.settings.ties == "nearest":  # The rank of each class's nearest group of neighbors.
            groups = is_first.cumsum(axis=1)
            ranks = np.where(votes, groups, groups[:, -1:]).min(axis=2)
        penalty = 1e-12 * ranks[:, :, None]  # Only enough to decide a tied vote.
        can_win = high - penalty >= (low - penalty).max(axis=0)
    else:
        can_win = np.array([low[fit.positive_label] < fit.threshold] * 2)
        can_win[fit.positive_label] = high[fit.positive_label] >= fit.threshold
    is_possible = can_win[labels, np.arange(len(labels))]
    return np.array([is_possible & (can_win.sum(axis=0) == 1), is_possible], float)


def _bound_sums(
    values: Floats, weights: Floats, is_first: Bools, ks: Ints, limits: tuple[float, float] | None
) -> Floats:
    """Bound the weighted sum of the first k `values`, over every order of the tied neighbors.

    Parameters
    ----------
    values, weights, is_first : ndarray of shape (n_queries, n_neighbors)
        `is_first` marks the first neighbor of each group of equal distances.
    ks : ndarray of shape (n_ks,)
    limits : (minimum, maximum) or None
        The range of the values, if the last group may continue past `n_neighbors`.

    Returns
    -------
    bounds : ndarray of shape (2, n_queries, n_ks)
    """
    width, starts = values.shape[1], np.flatnonzero(is_first)
    groups = is_first.cumsum().reshape(values.shape)[:, ks - 1] - 1  # Of each k-th neighbor.
    lowest, highest, total = (
        function.reduceat(values.ravel(), starts)[groups]
        for function in (np.minimum, np.maximum, np.add)
    )
    start, size = starts[groups] % width, np.diff(starts, append=values.size)[groups]
    taken, omitted = ks - start, start + size - ks
    bounds = np.array(
        [
            np.maximum(taken * lowest, total - omitted * highest),
            np.minimum(taken * highest, total - omitted * lowest),
        ]
    )
    if limits:
        bounds = np.where(start + size == width, np.multiply.outer(limits, taken), bounds)
    prefix_sums = np.cumulative_sum(values * weights, axis=1, include_initial=True)
    return np.take_along_axis(prefix_sums, start, axis=1) + bounds * weights[:, ks - 1]
