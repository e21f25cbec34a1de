"""The ROC curve of a two-class scene, from its validation predictions at the chosen k."""

from dataclasses import dataclass, replace

import numpy as np

from knnviz.analysis.curve import (
    Predictions,
    compute_max_k,
    compute_predictions,
    explain_missing_curve,
)
from knnviz.analysis.scores import ClassScores, compute_class_scores
from knnviz.core.arrays import Floats
from knnviz.core.scores import compute_roc_auc, compute_roc_curve
from knnviz.core.voting import apply_threshold
from knnviz.fast.sweep import ProgressCallback
from knnviz.scene.positive_class import get_positive_slot, supports_threshold
from knnviz.scene.scene import Scene

SLIDER_THRESHOLDS = tuple(percent / 100 for percent in range(1, 101))


@dataclass(frozen=True)
class OperatingPoint:
    """The validation results of one decision rule."""

    scores: ClassScores
    false_positive_rate: float
    true_positive_rate: float


@dataclass(frozen=True)
class Roc:
    """The first model's ROC curve, and its results at each threshold."""

    k: int
    false_positive_rates: Floats
    true_positive_rates: Floats
    auc: float
    current: OperatingPoint  # Under the model's own threshold, or its majority vote.
    by_threshold: dict[float, OperatingPoint]  # For each of `SLIDER_THRESHOLDS`.


def compute_roc(scene: Scene, progress: ProgressCallback | None = None) -> Roc | None:
    """Return the first model's ROC curve, or None for the reason in `explain_missing_roc`."""
    if not supports_threshold(scene):
        return None
    result = compute_predictions(scene, progress=progress, with_proportions=True)
    if result is None or (proportions := result.proportions) is None:
        return None
    slots = np.array([label.slot for label in scene.classes])
    positive = slots.tolist().index(get_positive_slot(scene))

    def evaluate_predictions(predictions: Predictions) -> OperatingPoint:
        scores = compute_class_scores(scene, predictions)
        rates = scores.confusion[:, positive] / scores.confusion.sum(axis=1)
        return OperatingPoint(scores, float(rates[1 - positive]), float(rates[positive]))

    def evaluate_threshold(threshold: float) -> OperatingPoint:
        predicted = slots[apply_threshold(proportions, threshold, positive)]
        return evaluate_predictions(replace(result, predicted=predicted))

    is_positive = result.actual == slots[positive]
    false_positive_rates, true_positive_rates, _ = compute_roc_curve(is_positive, proportions)
    return Roc(
        result.k,
        false_positive_rates,
        true_positive_rates,
        compute_roc_auc(is_positive, proportions),
        evaluate_predictions(result),
        {threshold: evaluate_threshold(threshold) for threshold in SLIDER_THRESHOLDS},
    )


def explain_missing_roc(scene: Scene, subject: str = "A ROC curve") -> str:
    """Return the message that says why `scene` has no ROC curve, or `subject` based on it."""
    if not supports_threshold(scene):
        return f"{subject} needs exactly 2 classes."
    if len(scene.points) > 1 and not compute_max_k(scene):
        return explain_missing_curve(scene)
    return f"{subject} needs both classes, in training and in validation."
