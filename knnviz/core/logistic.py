"""Logistic regression: the softmax of a weighted sum of the features for each class.

The weights minimize the log loss plus half the sum of their squares, which is scikit-learn's
C = 1. That penalty keeps them finite when the classes are linearly separable.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from knnviz.core.arrays import Array, Floats
from knnviz.core.bayes import select_top_class
from knnviz.core.scaling import compute_spreads

# Features with a huge scale get tiny weights, whose penalty would be lost to rounding error.
MIN_PENALTY = 1e-9
_MAX_ITERATIONS = 200


class Logistic:
    """Multinomial logistic regression with an L2 penalty.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    weights_ : ndarray of shape (n_classes, 1 + n_features)
        The intercept and the slopes, for features transformed to (X - center_) / scales_.
    """

    def fit(self, X: Floats, y: Array, sample_weight: Floats | float = 1) -> Self:
        """Fit to `X` of shape (n_samples, n_features) and labels `y` of shape (n_samples,)."""
        self.classes_, codes = np.unique(y, return_inverse=True)
        # Rescaling improves accuracy. The penalty is rescaled too, so the optimum is the same.
        self.center_, self.scales_ = X.mean(axis=0), compute_scales(compute_spreads(X, "standard"))
        loss = replace(self.build_loss(X, codes), sample_weight=sample_weight)
        self.weights_ = minimize_loss(loss, np.zeros((len(self.classes_), 1 + X.shape[1])))
        return self

    def build_loss(self, X: Floats, codes: Array) -> Loss:
        """Return the loss on the rows of `X`, whose `codes` are indices into `classes_`."""
        penalties = compute_penalties(self.scales_)
        if len(self.classes_) == 2:  # The usual binary weights are the two classes' difference.
            penalties *= 2
        one_hot = np.arange(len(self.classes_))[:, None] == codes
        return Loss(self.build_features(X), one_hot * 1.0, np.append(0, penalties))

    def build_features(self, Q: Floats) -> Floats:
        """Return the transformed `Q`, shape (1 + n_features, n_queries). Row 0 is all ones."""
        return np.vstack([np.ones(len(Q)), ((Q - self.center_) / self.scales_).T]).copy("C")

    def compute_scores(self, Q: Floats) -> Floats:
        """Return the logits for the rows of `Q`, shape (n_classes, n_queries)."""
        return self.weights_ @ self.build_features(Q)

    def predict(self, Q: Floats) -> Array:
        """Return the most probable label for each row of `Q`, shape (n_queries,)."""
        return self.classes_[select_top_class(self.compute_scores(Q))]

    def predict_proba(self, Q: Floats) -> Floats:
        """Return the class probabilities, shape (n_queries, n_classes)."""
        return np.exp(log_softmax(self.compute_scores(Q))).T

    def compute_coefficients(self) -> tuple[Floats, Floats]:
        """Return the weights in the original units of X. With two classes, the first has zeros.

        Returns
        -------
        intercepts : ndarray of shape (n_classes,)
        slopes : ndarray of shape (n_classes, n_features)
        """
        weights = self.weights_ - self.weights_[0] if len(self.classes_) == 2 else self.weights_
        slopes = weights[:, 1:] / self.scales_
        return weights[:, 0] - slopes @ self.center_, slopes


def compute_scales(deviations: Floats) -> Floats:
    """Return the power of 2 that is nearest to each standard deviation, and at least 1."""
    return 2 ** np.log2(np.maximum(deviations, 1)).round()


def compute_penalties(scales: Floats) -> Floats:
    """Return the L2 penalty of each weight, after the features are divided by `scales`."""
    return np.maximum(1 / scales**2, MIN_PENALTY)


def log_softmax(scores: Floats) -> Floats:
    """Return log(e^score / sum of e^score), normalized along the first axis of `scores`."""
    scores = scores - scores.max(axis=0)
    return scores - np.log(np.exp(scores).sum(axis=0))


@dataclass(frozen=True)
class Loss:
    """The penalized log loss, as a function of weights of shape (n_classes, n_features)."""

    Z: Floats  # (n_features, n_samples)
    one_hot: Floats  # (n_classes, n_samples)
    penalties: Floats  # (n_features,)
    sample_weight: Floats | float = 1  # (n_samples,), or one for all.

    def evaluate(self, weights: Floats) -> tuple[float, Floats]:
        """Return the loss at `weights`, and the probabilities, shape (n_classes, n_samples)."""
        logs = log_softmax(weights @ self.Z)
        penalty = (self.penalties * weights**2).sum() / 2
        return float(penalty - np.vdot(self.one_hot * self.sample_weight, logs)), np.exp(logs)

    def compute_gradient(self, weights: Floats, probabilities: Floats) -> Floats:
        """Return the first derivatives, in the shape of `weights`."""
        residuals = (probabilities - self.one_hot) * self.sample_weight
        return residuals @ self.Z.T + self.penalties * weights

    def compute_hessian(self, probabilities: Floats) -> Floats:
        """Return the second derivatives, with a row and a column for each weight."""
        classes, width = len(probabilities), len(self.Z)
        Z = self.Z * np.sqrt(self.sample_weight)
        weighted = (probabilities[:, None] * Z).reshape(classes * width, -1)
        hessian = -(weighted @ weighted.T).reshape(classes, width, classes, width)
        diagonal = np.arange(classes)
        hessian[diagonal, :, diagonal] += (weighted @ Z.T).reshape(classes, width, width)
        hessian[diagonal, :, diagonal] += np.diag(np.maximum(self.penalties, MIN_PENALTY / 1000))
        # Shifting all classes equally changes no probability. This removes that null space.
        hessian += np.eye(width)[:, None]
        return hessian.reshape(classes * width, -1)


def minimize_loss(loss: Loss, weights: Floats) -> Floats:
    """Minimize `loss` by Newton's method with step halving.

    Parameters
    ----------
    loss : Loss
    weights : ndarray of shape (n_classes, n_features)
        The starting point.

    Returns
    -------
    weights : ndarray of shape (n_classes, n_features)
    """
    value, probabilities = loss.evaluate(weights)
    for _ in range(_MAX_ITERATIONS):
        gradient = loss.compute_gradient(weights, probabilities)
        step = np.linalg.solve(loss.compute_hessian(probabilities), gradient.ravel()).reshape(
            weights.shape
        )
        if np.vdot(gradient, step) <= 1e-10 * value + 1e-15:  # Converged.
            return weights - step
        max_value = value * (1 + 1e-9) + 1e-11  # The current loss, plus rounding error.
        value, probabilities = loss.evaluate(weights - step)
        while value > max_value:
            step /= 2
            value, probabilities = loss.evaluate(weights - step)
        weights = weights - step
    return weights
