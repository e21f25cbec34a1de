"""kNN's true error against the size of the training set, on fresh samples from a generator."""

import math
from dataclasses import dataclass, replace

import numpy as np

from knnviz.analysis.cache import get_or_compute
from knnviz.analysis.fit import Fit
from knnviz.analysis.ground_truth import compute_true_error
from knnviz.analysis.samples import can_sample
from knnviz.cancellation.checkpoints import yield_to_scheduler
from knnviz.data.generators import GENERATORS
from knnviz.scene.loading import from_dataset
from knnviz.scene.options import Model, Source
from knnviz.scene.points import Points
from knnviz.scene.scene import Scene

# By sample size. The error varies less between large samples, which also cost more.
RUN_COUNTS = {10: 20, 30: 20, 100: 15, 300: 10, 1_000: 6, 3_000: 4, 10_000: 3}
SAMPLE_SIZES = tuple(RUN_COUNTS)
REQUIREMENTS_MESSAGE = "This figure needs generated points with classes."


@dataclass(frozen=True)
class LearningCurves:
    """The mean true error at each of `SAMPLE_SIZES`."""

    one_neighbor: list[float]
    growing_k: list[float]


def can_vary_size(scene: Scene) -> bool:
    """Return whether `scene` is a classification from a generator, whose Bayes error is known."""
    return can_sample(scene) and not scene.is_regression


def choose_growing_k(sample_size: int) -> int:
    """Return the odd number nearest to the square root of `sample_size`, or the larger of two.

    >>> [choose_growing_k(size) for size in (10, 100, 10_000)]
    [3, 11, 101]
    """
    return math.isqrt(sample_size) | 1


def compute_learning_curves(scene: Scene) -> LearningCurves:
    """Return the learning curves for the generator of `scene`, whatever its points and model."""
    source = Source(scene.source.name, noise=scene.source.noise, classes=scene.source.classes)
    return get_or_compute(("learning curves", source), lambda: _measure_curves(source))


def _measure_curves(source: Source) -> LearningCurves:
    generator = GENERATORS[source.name]
    template = from_dataset(generator.sample(source.size, source.noise, source.classes, 0), source)

    def measure_run(size: int, seed: int) -> list[float]:
        yield_to_scheduler()
        data = generator.sample(size, source.noise, source.classes, seed)
        scene = replace(template, points=Points.from_arrays(data.X, data.y))
        models = Model(k=1), Model(k=choose_growing_k(size))
        return [compute_true_error(Fit(scene, model, np.arange(size))) for model in models]

    errors = [
        np.mean([measure_run(size, seed) for seed in range(run_count)], axis=0)
        for size, run_count in RUN_COUNTS.items()
    ]
    return LearningCurves(*np.transpose(errors).tolist())
