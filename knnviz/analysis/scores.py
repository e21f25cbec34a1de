"""Evaluation metrics for a set of predictions."""

from dataclasses import dataclass

import numpy as np

from knnviz.analysis.curve import (
    Curve,
    Predictions,
    compute_predictions,
    get_scoring,
    get_validated_mask,
)
from knnviz.analysis.formatting import format_model_error, format_percent, get_error_name
from knnviz.core.arrays import Ints
from knnviz.core.scaling import compute_spreads
from knnviz.fast.sweep import ProgressCallback
from knnviz.scene.positive_class import get_positive_slot
from knnviz.scene.scene import Scene

# The best k barely beats the majority class if it keeps over half of that baseline's errors, and
# gains less than 10 percentage points of accuracy.
_MIN_ERROR_RATIO, _MAX_ACCURACY_GAIN = 0.5, 0.1
_MIN_IMBALANCE_RATIO = 1.5  # Of the majority class's size to the smallest's.


@dataclass(frozen=True)
class BaselineWarning:
    """Says that the best k is little better than always predicting the majority class."""

    label: str  # For the star.
    sentence: str
    is_imbalanced: bool  # If so, another score is more informative than accuracy.


@dataclass(frozen=True)
class ClassScores:
    """Classification metrics, in the order of the scene's classes. A ratio of 0 / 0 is None."""

    confusion: Ints  # Rows are the true class, and columns the predicted one.
    accuracy: float
    precision: list[float | None]
    recall: list[float | None]
    largest_class: str
    baseline: float  # The accuracy of always predicting the majority class.


@dataclass(frozen=True)
class RegressionScores:
    rmse: float
    mae: float
    r_squared: float | None


def format_validation_error(scene: Scene, index: int) -> str:
    """Return the validation error of model `index` as a label, or "" if no row is validated."""
    if (result := compute_predictions(scene, index)) is None:
        return ""
    reduced_k = f" at k = {result.k}" if 0 < result.k < scene.models[index].k else ""
    return (
        f"Validation {get_error_name(scene)}{reduced_k}: {format_model_error(scene, result.error)}"
    )


def compute_model_value(
    scene: Scene,
    index: int,
    subset: str = "validation",
    progress: ProgressCallback | None = None,
) -> float | None:
    """Return what the curve shows, the error or the score, for model `index` on `subset`.

    Return None if it is undefined, as ROC AUC is for a model other than kNN.
    """
    scoring = get_scoring(scene)
    result = compute_predictions(scene, index, subset, progress, scoring == "roc_auc")
    positive_slot = None if scoring == "accuracy" else get_positive_slot(scene)
    return result.compute_curve_value(scoring, positive_slot) if result else None


def find_baseline_warning(scene: Scene, curve: Curve) -> BaselineWarning | None:
    """Return a warning if the error at the best k is close to the majority class's, or above it."""
    if scene.is_regression or curve.scoring != "accuracy":
        return None
    slots, sizes = np.unique(scene.points.y[get_validated_mask(scene)], return_counts=True)
    error, baseline_error = curve.validation.min(), (sizes.sum() - sizes.max()) / sizes.sum()
    is_close = error > max(_MIN_ERROR_RATIO * baseline_error, baseline_error - _MAX_ACCURACY_GAIN)
    if len(slots) < 2 or not is_close:
        return None
    verb = "barely beats" if error < baseline_error else "does not beat"
    return BaselineWarning(
        f"{verb} the majority class",
        f"The best k {verb} always predicting the majority class, "
        f"{scene.get_class_name(slots[sizes.argmax()])}, "
        f"whose error is {format_percent(baseline_error)}.",
        bool(sizes.max() >= _MIN_IMBALANCE_RATIO * sizes.min()),
    )


def compute_class_scores(scene: Scene, result: Predictions) -> ClassScores:
    """Compute the confusion matrix, accuracy, precision, recall and majority-class baseline.

    The matrix has shape (actual, predicted), in the order of `scene.classes`. A precision or
    recall is None if its denominator is 0.
    """
    slots = np.array([label.slot for label in scene.classes])
    size = slots.max() + 1
    by_slot = np.bincount(result.actual * size + result.predicted, minlength=size * size)
    confusion = by_slot.reshape(size, size)[np.ix_(slots, slots)]
    correct, actual = confusion.diagonal(), confusion.sum(axis=1)

    def compute_ratios(totals: Ints) -> list[float | None]:
        pairs = zip(correct, totals, strict=True)
        return [float(count / total) if total else None for count, total in pairs]

    return ClassScores(
        confusion,
        float(correct.sum() / actual.sum()),
        compute_ratios(confusion.sum(axis=0)),
        compute_ratios(actual),
        scene.classes[actual.argmax()].name,
        float(actual.max() / actual.sum()),
    )


def compute_regression_scores(result: Predictions) -> RegressionScores:
    deviation = float(compute_spreads(result.actual, "standard"))
    r_squared = 1 - (result.error / deviation) ** 2 if deviation > 1e-100 else None
    mae = float(np.abs(result.predicted - result.actual).mean()) if result.error else 0.0
    return RegressionScores(result.error, mae, r_squared)
