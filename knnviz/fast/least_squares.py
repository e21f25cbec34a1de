"""Leave-one-out for least squares, without refitting."""

import numpy as np

from knnviz.core.arrays import Floats
from knnviz.core.least_squares import LeastSquares
from knnviz.core.ties import snap_to_zero

_MAX_LEVERAGE = 0.9  # Nearer to 1, the formula would amplify rounding errors.


def predict_left_out(model: LeastSquares, X: Floats, y: Floats) -> Floats:
    """Return the leave-one-out predictions for the `X` and `y` that `model` was fitted on.

    Leaving a row out multiplies its residual by 1 / (1 - leverage).
    """
    residuals = (y - model.predict(X)) / (1 - np.minimum(model.leverages_, _MAX_LEVERAGE))
    predicted = snap_to_zero(y - residuals, np.abs(y))
    for row in np.flatnonzero(model.leverages_ > _MAX_LEVERAGE):
        others = np.arange(len(X)) != row
        predicted[row] = LeastSquares().fit(X[others], y[others]).predict(X[[row]])[0]
    return predicted
