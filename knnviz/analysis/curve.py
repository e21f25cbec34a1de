"""Validation of a scene: its error or score curve, and its predictions at the chosen k."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from knnviz.analysis.cache import get_or_compute
from knnviz.analysis.fit import Fit, create_full_fit, get_trainable_mask
from knnviz.analysis.models import get_model_kind
from knnviz.cancellation.checkpoints import yield_to_scheduler
from knnviz.core.arrays import Array, Bools, Floats, Ints
from knnviz.core.folds import NO_FOLD
from knnviz.core.scores import POSITIVE_CLASS_SCORINGS, compute_score
from knnviz.core.validation import compute_error, compute_min_training_size, find_best_ks
from knnviz.data.limits import MAX_POINTS
from knnviz.fast.sweep import ProgressCallback, Sweep, sweep_k
from knnviz.scene.points import HELD_OUT, TEST
from knnviz.scene.positive_class import get_positive_slot
from knnviz.scene.scene import Scene

MAX_K = 200
MAX_K_LARGE_TABLE = 50


@dataclass(frozen=True)
class Curve:
    """The training and validation values. Index 0 of an array is k = 1.

    They are errors (the error rate or the RMSE) if `scoring` is "accuracy", and else scores.
    """

    training: Floats
    validation: Floats
    by_fold: dict[int, Floats]  # Only under the scheme "folds". It omits a fold with no score.
    scoring: str = "accuracy"

    @property
    def loss(self) -> Floats:
        """The validation error, or 1 minus the score, so that lower is better."""
        return self.validation if self.scoring == "accuracy" else np.maximum(1 - self.validation, 0)

    @property
    def best_k(self) -> int:
        """The smallest k with the best validation value, as in scikit-learn's GridSearchCV."""
        return find_best_ks(self.loss)[0]

    @property
    def best_value(self) -> float:
        """The validation value at the best k."""
        return float(self.validation[self.best_k - 1])

    @property
    def tied_ks(self) -> list[int]:
        """The other ks that have the best validation value."""
        return find_best_ks(self.loss)[1:]


@dataclass(frozen=True)
class Predictions:
    """The predicted and true targets (class slots, or values) of some of a scene's rows."""

    k: int
    rows: Ints
    actual: Array
    predicted: Array
    proportions: Floats | None = None  # The positive class's part of each vote, if requested.

    @property
    def error(self) -> float:
        return float(compute_error(self.actual, self.predicted[:, None])[0])

    def select_rows(self, mask: Array) -> Predictions:
        rows, actual, predicted = self.rows[mask], self.actual[mask], self.predicted[mask]
        proportions = None if self.proportions is None else self.proportions[mask]
        return Predictions(self.k, rows, actual, predicted, proportions)

    def compute_curve_value(self, scoring: str, positive_slot: int | None) -> float | None:
        """Return the error or score that a `Curve` would hold, or None if it is undefined."""
        if scoring == "accuracy":
            return self.error
        output = self.proportions if scoring == "roc_auc" else self.predicted
        if output is None:
            return None
        if scoring in POSITIVE_CLASS_SCORINGS and not has_both_outcomes(
            self.actual == positive_slot
        ):
            return None
        return compute_score(scoring, self.actual, output, positive_slot)

    def select_misclassified(self) -> Predictions:
        return self.select_rows(self.actual != self.predicted)


def get_validation_rows(scene: Scene) -> tuple[Ints, Ints | None]:
    """Return the rows outside the test set, and their folds, or None for leave-one-out."""
    points = scene.points
    rows = np.flatnonzero(points.roles != TEST)
    split = np.where(points.roles[rows] == HELD_OUT, 0, NO_FOLD)
    return rows, {"folds": points.folds[rows], "split": split}.get(scene.validation.scheme)


def get_validated_mask(scene: Scene) -> Bools:
    """Return a mask of the rows that validation predicts."""
    roles = scene.points.roles
    return roles == HELD_OUT if scene.validation.scheme == "split" else roles != TEST


def has_both_outcomes(is_positive: Bools) -> bool:
    """Return whether `is_positive` contains both a positive and a negative row."""
    return bool(is_positive.any() and not is_positive.all())


def can_score_positive_class(scene: Scene) -> bool:
    """Return whether the training and the validated rows each have positives and negatives."""
    if scene.is_regression:
        return False
    is_positive = scene.points.y == get_positive_slot(scene)
    subsets = get_trainable_mask(scene), get_validated_mask(scene)
    return all(has_both_outcomes(is_positive[subset]) for subset in subsets)


def get_scoring(scene: Scene) -> str:
    """Return the chosen scoring, or "accuracy" if that is undefined for the rows of `scene`."""
    scoring = scene.validation.scoring
    if scoring in POSITIVE_CLASS_SCORINGS and not can_score_positive_class(scene):
        return "accuracy"
    return "accuracy" if scene.is_regression else scoring


def compute_max_k(scene: Scene) -> int:
    """Return the size of the smallest training set, or 0 if there is nothing to validate."""
    rows, folds = get_validation_rows(scene)
    if not len(rows) or (folds is not None and (folds == NO_FOLD).all()):
        return 0
    return compute_min_training_size(len(rows), folds)


def explain_missing_curve(scene: Scene) -> str:
    """Return the message that says why `scene` has no error curve."""
    if scene.validation.scheme == "split" and len(scene.points) > 1:
        return "A split needs training points and held-out points. Place both, or Reshuffle."
    if scene.validation.scheme == "folds" and len(scene.points) > 1:
        return "The points are all in one fold. Add more, or Reshuffle."
    return "The error curve appears once there are two points."


def compute_curve_length(scene: Scene) -> int:
    """Return the last k of the error curve."""
    is_large = len(scene.points) > MAX_POINTS
    return min(compute_max_k(scene), MAX_K_LARGE_TABLE if is_large else MAX_K)


def compute_curve(
    scene: Scene, index: int = 0, progress: ProgressCallback | None = None
) -> Curve | None:
    """Return the curve of `scene.models[index]`, or None if there is nothing to validate."""
    if not compute_max_k(scene):
        return None
    fit, folds = _create_sweep_fit(scene, index), get_validation_rows(scene)[1]
    scoring = get_scoring(scene)
    positive = get_positive_index(fit) if scoring in POSITIVE_CLASS_SCORINGS else None

    def compute() -> Curve:
        result = _compute_sweep(fit, 1, compute_curve_length(scene), progress, scoring == "roc_auc")
        if scoring == "accuracy":
            training, validate = result.compute_training_error(), result.compute_validation_error
        else:
            training = result.compute_training_scores(scoring, positive)
            validate = partial(result.compute_validation_scores, scoring, positive)
        by_fold = {}
        if scene.validation.scheme == "folds" and folds is not None:
            by_fold = {
                fold: validate(folds == fold)
                for fold in np.unique(folds).tolist()
                if positive is None or has_both_outcomes(result.y[folds == fold] == positive)
            }
        return Curve(training, validate(), by_fold, scoring)

    return get_or_compute(("curve", fit.key, scene.validation.scheme, scoring, positive), compute)


def compute_predictions(
    scene: Scene,
    index: int = 0,
    subset: str = "validation",
    progress: ProgressCallback | None = None,
    with_proportions: bool = False,
) -> Predictions | None:
    """Predict a `subset` of the rows with `scene.models[index]`, at its chosen k.

    `subset` is "validation", "training" or "test". Return None if it or the training set is empty.
    `with_proportions` adds kNN's vote proportions, if `can_score_positive_class(scene)`.
    """
    settings, points = scene.models[index], scene.points
    has_proportions = (
        with_proportions and settings.kind == "knn" and can_score_positive_class(scene)
    )
    positive_slot = get_positive_slot(scene) if has_proportions else None
    if subset == "validation":
        if not compute_max_k(scene):
            return None
        fit = Fit(scene, settings, get_validation_rows(scene)[0])
        key = ("held out", fit.key, scene.validation.scheme, positive_slot)
        if get_model_kind(fit).has_k:
            return get_or_compute(
                key, lambda: _validate_by_sweep(fit, index, progress, has_proportions)
            )
        return get_or_compute(key, lambda: _validate_by_refitting(fit, progress))
    fit = create_full_fit(scene, settings)
    rows = fit.rows if subset == "training" else np.flatnonzero(points.roles == TEST)
    if not len(rows) or not len(fit.rows):
        return None

    def predict() -> Predictions:
        _report_start(progress)
        result = _build_predictions(fit, fit.k, rows, fit.predict(points.X[rows]))
        if not has_proportions:
            return result
        proportions = fit.model.predict_proba(points.X[rows])[:, get_positive_index(fit)]
        return replace(result, proportions=proportions)

    return get_or_compute((subset, fit.key, positive_slot), predict)


def get_positive_index(fit: Fit) -> int:
    """Return the index in the estimator's `classes_` of the positive class, which has rows."""
    return fit.present_slots.tolist().index(get_positive_slot(fit.scene))


def _report_start(progress: ProgressCallback | None) -> None:
    """Report progress 0, which signals a cache miss, so that a server can queue the job."""
    if progress:
        progress(0)


def _create_sweep_fit(scene: Scene, index: int) -> Fit:
    """Return the fit with k = 1, so that every k has the same cache key."""
    return Fit(scene, scene.models[index].replace_fields(k=1), get_validation_rows(scene)[0])


def _compute_sweep(
    fit: Fit, first_k: int, last_k: int, progress: ProgressCallback | None, with_proportions: bool
) -> Sweep:
    """Predict at each k from `first_k` to `last_k` inclusive. Cached, except for a board scene."""
    if fit.threshold is not None and len(fit.present_slots) == 2:  # One search serves them all.
        majority_fit = replace(fit, settings=fit.settings.replace_fields(threshold=None))
        result = _compute_sweep(majority_fit, first_k, last_k, progress, with_proportions=True)
        return result.apply_threshold(fit.threshold)
    positive = get_positive_index(fit) if with_proportions else None

    def compute() -> Sweep:
        _report_start(progress)
        folds = get_validation_rows(fit.scene)[1]
        return sweep_k(fit.model, folds, np.arange(first_k, last_k + 1), progress, positive)

    if fit.scene.on_board:  # Cheap to recompute, and invalidated by the next click.
        return compute()
    key = ("sweep", fit.key, fit.scene.validation.scheme, first_k, last_k, positive)
    return get_or_compute(key, compute)


def _validate_by_sweep(
    fit: Fit, index: int, progress: ProgressCallback | None, with_proportions: bool
) -> Predictions:
    """Return the kNN validation predictions, with k capped at the smallest training set's size."""
    scene, k = fit.scene, min(fit.k, compute_max_k(fit.scene))
    reuses_curve = not scene.on_board and k <= compute_curve_length(scene)
    first_k, last_k = (1, compute_curve_length(scene)) if reuses_curve else (k, k)
    result = _compute_sweep(
        _create_sweep_fit(scene, index), first_k, last_k, progress, with_proportions
    )
    predicted = result.validation[result.is_validated, k - first_k]
    if not scene.is_regression:
        predicted = fit.present_slots[predicted]
    predictions = _build_predictions(fit, k, fit.rows[result.is_validated], predicted)
    if not with_proportions or (proportions := result.validation_proportions) is None:
        return predictions
    return replace(predictions, proportions=proportions[result.is_validated, k - first_k])


def _validate_by_refitting(fit: Fit, progress: ProgressCallback | None) -> Predictions:
    """Return the validation predictions of a model with no k, by fold or by leave-one-out."""
    _report_start(progress)
    rows, folds = get_validation_rows(fit.scene)
    if folds is None:
        return _build_predictions(fit, 0, rows, get_model_kind(fit).predict_left_out(fit))
    return predict_in_folds(fit, folds)


def predict_in_folds(fit: Fit, folds: Ints) -> Predictions:
    """Predict each of the `folds` of `fit.rows` with a model that is fitted on the other folds."""
    predicted = np.zeros(len(folds), float if fit.scene.is_regression else np.intp)
    is_held_out = folds != NO_FOLD
    for fold in np.unique(folds[is_held_out]):
        yield_to_scheduler()
        fold_fit = replace(fit, rows=fit.rows[folds != fold])
        predicted[folds == fold] = fold_fit.predict(fit.X[folds == fold])
    return _build_predictions(fit, 0, fit.rows[is_held_out], predicted[is_held_out])


def _build_predictions(fit: Fit, k: int, rows: Ints, predicted: Array) -> Predictions:
    return Predictions(k, rows, fit.scene.points.y[rows].astype(predicted.dtype), predicted)
