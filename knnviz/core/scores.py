"""Classification scores, from 0 to 1. For each of them, higher is better.

Precision, recall, F1 and the ROC curve describe one class, the positive class, against all the
others. Their arguments are boolean arrays of shape (n_samples,), true for that class. As in
scikit-learn, a precision, recall or F1 of 0 / 0 is 0.

>>> actual, predicted = np.array([[1, 1, 0, 0, 0], [1, 0, 1, 1, 0]], bool)
>>> compute_recall(actual, predicted), compute_f1(actual, predicted)
(0.5, 0.4)
"""

import numpy as np

from knnviz.core.arrays import Array, Bools, Floats
from knnviz.core.ties import is_at_least

POSITIVE_CLASS_SCORINGS = ("precision", "recall", "f1", "roc_auc")
SCORINGS = ("accuracy", "balanced_accuracy", *POSITIVE_CLASS_SCORINGS)


def compute_accuracy(y: Array, predicted: Array) -> float:
    """Return the proportion of the labels `y` that `predicted` equals."""
    return float(np.mean(y == predicted))


def compute_balanced_accuracy(y: Array, predicted: Array) -> float:
    """Return the mean recall of the classes in `y`, whose labels are integers from 0."""
    class_sizes = np.bincount(y)
    correct_counts = np.bincount(y, weights=y == predicted)
    return float(np.mean(correct_counts[class_sizes > 0] / class_sizes[class_sizes > 0]))


def compute_precision(actual: Bools, predicted: Bools) -> float:
    """Return TP / (TP + FP): the proportion of the predicted positives that are positive."""
    return float((actual & predicted).sum() / (predicted.sum() or 1))


def compute_recall(actual: Bools, predicted: Bools) -> float:
    """Return TP / (TP + FN): the proportion of the positives that are predicted positive."""
    return float((actual & predicted).sum() / (actual.sum() or 1))


def compute_f1(actual: Bools, predicted: Bools) -> float:
    """Return 2 TP / (2 TP + FP + FN), the harmonic mean of precision and recall."""
    return float(2 * (actual & predicted).sum() / ((actual.sum() + predicted.sum()) or 1))


def compute_roc_curve(actual: Bools, proportions: Floats) -> tuple[Floats, Floats, Floats]:
    """Compute the error rates at each threshold, from the highest threshold to the lowest.

    Parameters
    ----------
    actual : ndarray of shape (n_samples,)
        It must contain both true and false.
    proportions : ndarray of shape (n_samples,)
        The positive class's proportion of each row's vote.

    Returns
    -------
    false_positive_rates, true_positive_rates, thresholds : ndarray of shape (n_thresholds,)
        The thresholds are infinity, at which no row is positive, then each distinct proportion.
    """
    order = np.argsort(-proportions)
    actual, proportions = actual[order], proportions[order]
    # Rows with equal proportions become positive together, so only the last of them is a point.
    is_last = np.append(~is_at_least(proportions[1:], proportions[:-1]), True)
    false_positives = np.append(0, np.cumsum(~actual)[is_last])
    true_positives = np.append(0, np.cumsum(actual)[is_last])
    return (
        false_positives / false_positives[-1],
        true_positives / true_positives[-1],
        np.append(np.inf, proportions[is_last]),
    )


def compute_roc_auc(actual: Bools, proportions: Floats) -> float:
    """Return the area under the ROC curve, or NaN if all rows or none are positive."""
    if actual.all() or not actual.any():
        return np.nan
    false_positive_rates, true_positive_rates, _ = compute_roc_curve(actual, proportions)
    return float(np.trapezoid(true_positive_rates, false_positive_rates))


def compute_score(scoring: str, y: Array, output: Array, positive: int | None = None) -> float:
    """Compute the score that `scoring` names.

    Parameters
    ----------
    scoring : one of `SCORINGS`
    y : ndarray of shape (n_samples,)
        The true labels, integers from 0.
    output : ndarray of shape (n_samples,)
        The predicted labels, or for "roc_auc" the positive class's vote proportions.
    positive : int, optional
        The positive class's label. The two accuracies ignore it.
    """
    if scoring == "accuracy":
        return compute_accuracy(y, output)
    if scoring == "balanced_accuracy":
        return compute_balanced_accuracy(y, output)
    if scoring == "roc_auc":
        return compute_roc_auc(y == positive, output)
    formula = {"precision": compute_precision, "recall": compute_recall, "f1": compute_f1}[scoring]
    return formula(y == positive, output == positive)
