"""Detects the degenerate data on which scikit-learn's results differ from ours.

Each function examines every training set: the rows of `fit` outside each of the `folds`, or outside
each row if `folds` is None. If every fold is -1, the only training set is all the rows.
"""

import numpy as np

from knnviz.analysis.fit import Fit, requires_shared_word
from knnviz.core.arrays import Bools, Floats, Ints
from knnviz.core.metrics.minkowski import Euclidean
from knnviz.core.scaling import (
    compute_factors,
    compute_origin,
    compute_spreads,
    find_constant_columns,
)
from knnviz.fast.neighbors import NeighborIndex
from knnviz.fast.scaling import compute_left_out_factors, compute_left_out_origins


def list_training_masks(folds: Ints) -> list[Bools]:
    return [folds != fold for fold in np.unique(folds[folds >= 0])] or [folds < 0]


def has_all_classes(fit: Fit, folds: Ints | None) -> bool:
    """Return whether every training set has a row of each class, and there are two or more."""
    masks = [slice(None)] if folds is None else list_training_masks(folds)
    sizes = np.array([np.bincount(fit.labels[mask], minlength=len(fit.slots)) for mask in masks])
    return len(fit.slots) > 1 and bool(sizes.min() > (folds is None))


def compute_min_spreads(fit: Fit, folds: Ints | None, scale: str = "standard") -> Floats:
    """Return each column's smallest spread under `scale`, which is 0 if it can be constant."""
    if folds is not None:
        return np.min([compute_spreads(fit.X[m], scale) for m in list_training_masks(folds)], 0)
    factors = np.asarray(compute_left_out_factors(fit.X, scale))
    return 1 / np.where(factors.all(axis=0), factors.max(axis=0), np.inf)


def has_float_noise(X: Floats) -> bool:
    """Return whether a column of `X` varies by rounding error alone, which our kNN removes."""
    return bool((find_constant_columns(X) & (np.ptp(X, axis=0) > 0)).any())


def has_full_rank(fit: Fit, folds: Ints | None) -> bool:
    """Return whether the columns, which must all vary, are far from linearly dependent."""
    for X in [fit.X] if folds is None else (fit.X[mask] for mask in list_training_masks(folds)):
        Z = (X - X.mean(axis=0)) * compute_factors(X, "standard")
        U, singular_values, _ = np.linalg.svd(Z, full_matrices=False)
        leverages = np.square(U).sum(axis=1) + 1 / len(X)
        is_fragile = folds is None and leverages.max() > 0.9
        if is_fragile or singular_values[-1] < 0.01 * singular_values[0]:
            return False
    return True


def compute_metric_magnitude(fit: Fit, folds: Ints | None) -> float | None:
    """Return the size of a scaled row, to which scikit-learn's error in a distance is relative.

    Return None if its distances or weights could differ from ours by more than rounding error.
    """
    metric, scene = fit.settings.unfitted_metric, fit.scene
    is_numeric, is_whitened = ~np.array(scene.categorical), metric.name == "mahalanobis"
    scale = "standard" if is_whitened else metric.effective_scale
    spreads = np.ones(len(is_numeric))
    if scale != "none":
        spreads[is_numeric] = compute_min_spreads(fit, folds, scale)[is_numeric]
    if requires_shared_word(scene) or spreads.min() < 1e-12 or has_float_noise(fit.X):
        return None
    largest = np.abs(np.vstack([fit.X.min(axis=0), fit.X.max(axis=0), scene.query])).max(axis=0)
    magnitude = float(np.linalg.norm(np.where(is_numeric, largest / spreads, 1)))
    if not 1e-12 < magnitude < 1e12 or (is_whitened and not has_full_rank(fit, folds)):
        return None
    if metric.name != "cosine":
        return 100 * magnitude if is_whitened else magnitude
    # The error in a direction grows as a row approaches the origin.
    if scale == "none":
        origins = np.zeros((1, len(spreads)))
    elif folds is None:
        origins = compute_left_out_origins(fit.X, scale)
    else:
        origins = np.array([compute_origin(fit.X[m], scale) for m in list_training_masks(folds)])
    rows = np.vstack([fit.X, scene.query]) / spreads
    batches = NeighborIndex(Euclidean().fit(rows), rows).find_nearest(origins / spreads, 1)
    length = min(float(batch.distances.min()) for batch in batches)
    return 2 * magnitude / length if length > 1e-5 * magnitude else None
