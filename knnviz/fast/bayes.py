"""Fast paths for naive Bayes: leave-one-out without refitting, and prediction on a grid."""

from functools import reduce

import numpy as np

from knnviz.core.arrays import Array, Bools, Floats
from knnviz.core.bayes import (
    CategoricalNB,
    GaussianNB,
    compute_normal_logpdf,
    compute_tie_threshold,
    compute_variance_floor,
    select_top_class,
)
from knnviz.fast.scaling import compute_left_out_spreads


def predict_left_out(model: GaussianNB | CategoricalNB, X: Floats, y: Array) -> Array:
    """Return the leave-one-out predictions for the `X` and `y` that `model` was fitted on.

    Each row is subtracted from the statistics of its class, instead of refitting.
    """
    is_member = model.classes_[:, None] == y
    sizes = model.class_counts_[:, None] - is_member
    with np.errstate(divide="ignore"):  # Leaving out a class's only row gives log(0).
        scores = np.log(sizes)
    if isinstance(model, GaussianNB):
        return model.classes_[
            select_top_class(scores + _compute_gaussian_log_likelihoods(model, X, is_member))
        ]
    for counts, categories, values in zip(model.counts_, model.categories, X.T, strict=True):
        matches = counts[:, values.astype(int)] - is_member + model.smoothing
        scores += np.log(matches / (sizes + model.smoothing * categories))
    return model.classes_[select_top_class(scores)]


def _compute_gaussian_log_likelihoods(model: GaussianNB, X: Floats, is_member: Bools) -> Floats:
    """Return each row's log likelihood under each class, as if fitted without that row.

    `is_member` and the result have shape (n_classes, n_samples).
    """
    overall = _compute_left_out_variances(X)
    floor, varies, totals = compute_variance_floor(overall), overall > 0, []
    for in_class, mean, variance in zip(is_member, model.means_, model.raw_variances_, strict=True):
        means, variances = np.tile(mean, (len(X), 1)), np.tile(variance, (len(X), 1))
        if (other_count := in_class.sum() - 1) > 0:
            means[in_class] += (mean - X[in_class]) / other_count
            variances[in_class] = _compute_left_out_variances(X[in_class])
        totals.append(compute_normal_logpdf(X, means, variances + floor).sum(axis=1, where=varies))
    return np.array(totals)


def _compute_left_out_variances(X: Floats) -> Floats:
    return np.column_stack([compute_left_out_spreads(column, "standard") ** 2 for column in X.T])


def predict_bayes_grid(model: GaussianNB, xs: Floats, ys: Floats) -> Array:
    """Return the predicted class index at each grid point, shape (len(ys), len(xs))."""
    x_terms = np.log(model.priors_)[:, None] + model.compute_log_likelihood(0, xs)
    return select_grid_winners(x_terms, model.compute_log_likelihood(1, ys))


def select_grid_winners(x_terms: Floats, y_terms: Floats) -> Array:
    """Return the class that maximizes x term + y term at each grid point, shape (n_ys, n_xs).

    `x_terms` has the shape (n_classes, n_xs), and `y_terms` (n_classes, n_ys).
    """
    codes = range(len(x_terms))
    best = reduce(np.maximum, (x_terms[code] + y_terms[code, :, None] for code in codes))
    threshold, indices = (
        compute_tie_threshold(best),
        np.zeros(best.shape, np.min_scalar_type(len(x_terms))),
    )
    for code in reversed(codes):
        np.copyto(indices, code, where=x_terms[code] + y_terms[code, :, None] >= threshold)
    return indices
