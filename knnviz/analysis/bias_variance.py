"""The bias-variance decomposition of a regression's expected squared error, at each k."""

from dataclasses import dataclass

import numpy as np

from knnviz.analysis import ground_truth
from knnviz.analysis.cache import get_or_compute
from knnviz.analysis.curve import MAX_K
from knnviz.analysis.samples import SAMPLE_COUNT, clear_edited_flag, create_sample_fits
from knnviz.core.arrays import Floats
from knnviz.data.generators import GENERATORS, NoisyFunction
from knnviz.scene.scene import Scene

LOCATION_COUNT = 256  # Evenly spaced over the board. Each component is a mean over them.


@dataclass(frozen=True)
class ErrorDecomposition:
    """The components of the expected squared error. Index 0 of an array is k = 1."""

    bias_squared: Floats
    variance: Floats
    noise: float

    @property
    def total(self) -> Floats:
        return self.bias_squared + self.variance + self.noise


def decompose_error(scene: Scene) -> ErrorDecomposition:
    """Estimate the first model's decomposition from new samples of the scene's generator."""
    source, settings = clear_edited_flag(scene.source), scene.models[0].replace_fields(k=1)
    generator = GENERATORS[source.name]
    assert isinstance(generator, NoisyFunction)

    def compute() -> ErrorDecomposition:
        locations, last_k = (
            ground_truth.create_even_grid(generator.feature_count, LOCATION_COUNT),
            min(source.size, MAX_K),
        )
        fits = create_sample_fits(source, settings)
        predicted = np.array([ground_truth.predict_along_k(fit, locations, last_k) for fit in fits])
        # (samples, locations, k)
        residuals = predicted - generator.true_function(*locations.T)[:, None]
        bias_squared = np.square(residuals.mean(axis=0)).mean(axis=0)
        variance = residuals.var(axis=0).mean(axis=0)
        # The mean of finitely many fits has variance, which would inflate the bias estimate.
        correction = np.minimum(variance / (SAMPLE_COUNT - 1), bias_squared)
        noise = generator.get_sigma(source.noise) ** 2
        return ErrorDecomposition(bias_squared - correction, variance + correction, noise)

    return get_or_compute(("error parts", source, settings), compute)
