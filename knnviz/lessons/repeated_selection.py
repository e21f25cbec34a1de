"""Repeat the choice of k on fresh samples, to compare validation errors with test errors."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from knnviz.analysis.cache import get_or_compute
from knnviz.analysis.curve import compute_curve, compute_predictions
from knnviz.analysis.samples import can_sample
from knnviz.cancellation.checkpoints import yield_to_scheduler
from knnviz.core.arrays import Floats
from knnviz.scene import edits
from knnviz.scene.loading import from_source
from knnviz.scene.scene import Scene

REPEAT_COUNT = 300
MIN_POINT_COUNT, MAX_POINT_COUNT = 40, 200
REQUIREMENTS_MESSAGE = (
    f"This figure needs a generated classification of {MIN_POINT_COUNT} to {MAX_POINT_COUNT} "
    "points, with a test set of at least 10%."
)


class RepeatedErrors(NamedTuple):
    """The errors at the best k, each of shape (REPEAT_COUNT,)."""

    validation: Floats
    test: Floats

    @property
    def differences(self) -> Floats:
        """Test error minus validation error, rounded so that equal errors give exactly 0."""
        return (self.test - self.validation).round(12)


def can_repeat(scene: Scene) -> bool:
    """Return whether the selection of k can be repeated on new samples of `scene`.

    That requires generated classification data within the size limits, and a test set of at least
    10%.
    """
    return (
        can_sample(scene)
        and not scene.is_regression
        and MIN_POINT_COUNT <= scene.source.size <= MAX_POINT_COUNT
        and scene.validation.test_percent >= 10
    )


def compute_repeated_errors(scene: Scene) -> RepeatedErrors:
    """Choose k by the scene's validation scheme on each sample. Requires `can_repeat(scene)`."""
    scene = edits.set_validation(scene, scoring="accuracy")  # The histogram compares errors.
    source, model = (
        scene.source.replace_fields(seed=0, edited=False),
        scene.models[0].replace_fields(k=1),
    )

    def compute_errors(seed: int) -> tuple[float, float]:
        yield_to_scheduler()
        sample = from_source(source.replace_fields(seed=seed))
        points = sample.points.assign_splits(sample.strata, scene.validation)
        sample = replace(sample, points=points, validation=scene.validation, models=(model,))
        errors = compute_curve(sample)
        assert errors is not None
        test_predictions = compute_predictions(
            edits.set_model(sample, k=errors.best_k), subset="test"
        )
        assert test_predictions is not None
        return errors.validation[errors.best_k - 1], test_predictions.error

    return get_or_compute(
        ("repeats", source, model, scene.validation),
        lambda: RepeatedErrors(*np.transpose(list(map(compute_errors, range(REPEAT_COUNT))))),
    )
