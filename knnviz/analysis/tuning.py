"""Forward selection and the comparison of settings, on a scene's rows outside the test set."""

from dataclasses import dataclass, replace
from itertools import count, islice
from typing import NamedTuple

from knnviz.analysis.cache import get_or_compute
from knnviz.analysis.curve import (
    compute_curve,
    compute_max_k,
    get_positive_index,
    get_scoring,
    get_validation_rows,
)
from knnviz.analysis.fit import Fit
from knnviz.core.folds import sample_stratified
from knnviz.core.metrics import METRICS
from knnviz.core.scaling import SCALES
from knnviz.core.scores import POSITIVE_CLASS_SCORINGS
from knnviz.core.voting import WEIGHTS
from knnviz.fast.forward_selection import ForwardSelection, SelectionStep, find_best_index
from knnviz.fast.sweep import ProgressCallback
from knnviz.scene import edits
from knnviz.scene.features import include_all_features
from knnviz.scene.options import Model
from knnviz.scene.positive_class import get_positive_slot
from knnviz.scene.scene import Scene

MAX_ROWS = 5_000  # A larger table is sampled.
MAX_STEPS = 20  # Of forward selection.


@dataclass(frozen=True)
class TuningResult[Trial: (SelectionStep, SettingsTrial)]:
    """Trials whose `value` is a validation error or, unless `scoring` is "accuracy", a score."""

    trials: list[Trial]
    scoring: str
    row_count: int

    @property
    def best_index(self) -> int:
        """The index of the first trial with the best value."""
        return find_best_index([trial.value for trial in self.trials], self.scoring)


class SettingsTrial(NamedTuple):
    model: Model  # At its best k.
    value: float


def select_scene_features(
    scene: Scene, progress: ProgressCallback = bool
) -> TuningResult[SelectionStep] | None:
    """Run forward selection over all of a table's features, or return None if it can't validate."""
    sample = _sample_rows(include_all_features(scene))
    if not (max_k := compute_max_k(sample)):
        return None
    settings = sample.models[0].replace_fields(k=min(sample.models[0].k, max_k))
    rows, folds = get_validation_rows(sample)
    fit, scoring, positive = Fit(sample, settings, rows), get_scoring(sample), None
    if scoring in POSITIVE_CLASS_SCORINGS:
        positive = get_positive_index(fit)

    def compute() -> TuningResult[SelectionStep]:
        progress(0)
        subset_count, done = sum(range(len(sample.columns), 0, -1)[:MAX_STEPS]), count(1)
        steps = ForwardSelection(fit.model, folds, scoring, positive).iter_steps(
            lambda: progress(next(done) / subset_count)
        )
        return TuningResult(list(islice(steps, MAX_STEPS)), scoring, len(rows))

    return get_or_compute(("features", fit.key, sample.validation), compute)


def compare_settings(
    scene: Scene, progress: ProgressCallback = bool
) -> TuningResult[SettingsTrial] | None:
    """Find the best k for each metric, scaling and weighting. Return None if it can't validate."""
    sample = _sample_rows(scene)
    if not compute_max_k(sample):
        return None
    models, rows = _list_models(scene), get_validation_rows(sample)[0]

    def compute() -> TuningResult[SettingsTrial]:
        trials = []
        for index, model in enumerate(models):
            progress(index / len(models))
            curve = compute_curve(replace(sample, models=(model,)))
            assert curve
            value = float(curve.validation[curve.best_k - 1])
            trials.append(SettingsTrial(model.replace_fields(k=curve.best_k), value))
        return TuningResult(trials, get_scoring(sample), len(rows))

    key = ("settings", Fit(sample, models[0], rows).key, sample.validation, tuple(models))
    return get_or_compute(key, compute)


def _list_models(scene: Scene) -> list[Model]:
    """Return the first model with each metric, scaling and weighting, which varies fastest.

    A metric with a parameter is included only if it is in use.
    """
    current = scene.models[0]
    return [
        current.replace_fields(k=1, metric=metric, scale=scale, weights=weights)
        for metric in scene.metrics
        if metric == current.metric or not METRICS[metric].takes_p
        for scale in ([current.scale] if METRICS[metric].fixed_scale else SCALES)
        for weights in WEIGHTS
    ]


def _sample_rows(scene: Scene) -> Scene:
    """Return `scene` with only its rows outside the test set, or a stratified sample of them."""
    rows = get_validation_rows(scene)[0]
    if len(rows) > MAX_ROWS:
        rows = rows[sample_stratified(scene.strata[rows], MAX_ROWS / len(rows), seed=0)]
    if not scene.is_regression:  # The default depends on the class sizes.
        scene = edits.set_validation(scene, positive=get_positive_slot(scene))
    if len(rows) == len(scene.points):
        return scene
    return replace(scene, points=scene.points.select_rows(rows), query_id=None)
