"""Leave-one-out for logistic regression, which refits only the rows whose class is uncertain.

One Newton step from the full fit approximates each row's scores without that row. The error is
bounded: if no two scores of any row move apart by more than r, the loss's second derivatives
change by at most a factor of e^r. A class that leads by more than that bound is the prediction.
"""

import numpy as np

from knnviz.cancellation.checkpoints import yield_to_scheduler
from knnviz.core.arrays import Array, Bools, Floats, Ints
from knnviz.core.bayes import select_top_class
from knnviz.core.logistic import Logistic, Loss, compute_penalties, compute_scales, minimize_loss
from knnviz.fast.scaling import compute_left_out_spreads

_MIN_MARGIN = 1e-6  # Far above both rounding error and the tie tolerance.
_MAX_LEVERAGE = 0.9


def predict_left_out(model: Logistic, X: Floats, y: Array) -> Array:
    """Return the leave-one-out predictions for the `X` and `y` that `model` was fitted on."""
    codes = np.searchsorted(model.classes_, y)
    loss = model.build_loss(X, codes)
    predicted, is_certain = _predict_after_newton_step(loss, model.weights_)
    # Removing a row may remove its class or, at a huge feature scale, change the penalty.
    changes_loss = (np.bincount(codes)[codes] == 1) | _find_penalty_changes(model, X)
    for row in np.flatnonzero(changes_loss | ~is_certain):
        yield_to_scheduler()
        if changes_loss[row]:
            refitted = Logistic().fit(np.delete(X, row, axis=0), np.delete(codes, row))
            predicted[row] = refitted.predict(X[[row]])[0]
        else:
            Z, one_hot = np.delete(loss.Z, row, axis=1), np.delete(loss.one_hot, row, axis=1)
            weights = minimize_loss(Loss(Z, one_hot, loss.penalties), model.weights_)
            predicted[row] = select_top_class(weights @ loss.Z[:, [row]])[0]
    return model.classes_[predicted]


def _find_penalty_changes(model: Logistic, X: Floats) -> Bools:
    """Return whether removing each row of `X` changes the penalty, shape (n_samples,)."""
    left_out_scales = compute_scales(
        np.column_stack([compute_left_out_spreads(column, "standard") for column in X.T])
    )
    before, after = (compute_penalties(unit) * unit**2 for unit in (model.scales_, left_out_scales))
    return (before != after).any(axis=1)


def _predict_after_newton_step(loss: Loss, weights: Floats) -> tuple[Ints, Bools]:
    """Return each row's class after one Newton step without it, and whether that class is final."""
    (n_classes, width), rows = weights.shape, np.arange(loss.Z.shape[1])
    probabilities = loss.evaluate(weights)[1]
    inverse = np.linalg.inv(loss.compute_hessian(probabilities)).reshape(
        n_classes, width, n_classes, width
    )
    # These three have a (classes, classes) matrix for each row.
    p = probabilities.T[:, :, None]
    curvature = p * np.eye(n_classes) - p * p.transpose(0, 2, 1)
    response = np.einsum("ir,aibj,jr->rab", loss.Z, inverse, loss.Z, optimize=True)
    influence = curvature @ response
    leverage = np.trace(influence, axis1=1, axis2=2)
    is_usable = leverage < _MAX_LEVERAGE
    influence[~is_usable], leverage[~is_usable] = 0, 0

    residuals = p - loss.one_hot.T[:, :, None]
    change = response @ np.linalg.solve(np.eye(n_classes) - influence, residuals)
    scores = (weights @ loss.Z).T + change[:, :, 0]
    predicted = scores.argmax(axis=1)

    # Lengths are in the Hessian's norm. At least 1 - leverage of it remains without the row.
    length = np.sqrt(np.abs((residuals * change).sum(axis=(1, 2))) / (1 - leverage))
    diagonal = np.diagonal(response, axis1=1, axis2=2)
    sensitivity = np.sqrt(np.abs(diagonal[:, :, None] + diagonal[:, None] - 2 * response))
    max_shift = sensitivity.max() * length
    is_usable &= max_shift < 1
    max_shift = max_shift.clip(1e-12, 1 - 1e-12)
    step_error = length * (-np.log1p(-max_shift) / max_shift - 1)  # Bounds the step's error.
    margins = (
        scores[rows, predicted, None] - scores - sensitivity[rows, predicted] * step_error[:, None]
    )
    margins[rows, predicted] = np.inf
    return predicted, is_usable & (margins.min(axis=1) > _MIN_MARGIN)
