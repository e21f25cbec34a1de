"""The ground truth of unedited generated data: the Bayes error, and a model's true error."""

__lazy_modules__ = ["contourpy"]  # The first screen doesn't need it.

from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
from contourpy import contour_generator

from knnviz.analysis.cache import get_or_compute
from knnviz.analysis.curve import compute_curve_length
from knnviz.analysis.fit import Fit, create_full_fit
from knnviz.core.arrays import Array, Floats, Ints
from knnviz.data.generators import BOARD_SIDE, GENERATORS, NoisyFunction
from knnviz.estimators.models import KNN
from knnviz.scene.scene import Scene

_TEST_POINT_COUNT = 2_000
_GRID_SIZE = 300


@dataclass(frozen=True)
class GroundTruth:
    min_error: float  # The Bayes error; for a regression, the noise's standard deviation.
    lines: list[Floats]  # The Bayes boundary, the true curve, or the true surface's contours.


def is_known(scene: Scene) -> bool:
    """Return whether the points of `scene` come from a generator and are unedited."""
    return scene.source.name in GENERATORS and not scene.source.edited


def explain_unknown(scene: Scene) -> str:
    """Return why the true error and the best possible model are unknown, or "" if they aren't."""
    if is_known(scene):
        return ""
    subject = f"The true error and the {get_line_name(scene)}"
    if scene.source.name not in GENERATORS:
        return f"{subject} are known only for generated data."
    return (
        f"{subject} are unknown, because edited points no longer follow the generator's "
        "distribution. Undo the edits or resample to get them back."
    )


def get_line_name(scene: Scene) -> str:
    """Return the name of what `GroundTruth.lines` traces."""
    return "true function" if scene.is_regression else "Bayes boundary"


def get_ground_truth(scene: Scene) -> GroundTruth:
    """Return the minimum possible error and the optimal model of the scene's generator."""
    return _compute_ground_truth(scene.source.name, scene.source.noise, scene.source.classes)


def compute_true_error(fit: Fit) -> float:
    """Return the expected error of `fit` on new points from the same generator."""

    def compute() -> float:
        source = fit.scene.source
        locations, targets = _create_test_points(source.name, source.noise, source.classes)
        return float(
            _compute_expected_error(fit.scene, targets, fit.predict(locations)[:, None])[0]
        )

    return get_or_compute(("true error", fit.key, fit.scene.source), compute)


def compute_true_errors(scene: Scene) -> Floats:
    """Return the first model's true error at each k of the curve."""
    source, last_k = scene.source, compute_curve_length(scene)
    fit = create_full_fit(scene, scene.models[0].replace_fields(k=1))

    def compute() -> Floats:
        locations, targets = _create_test_points(source.name, source.noise, source.classes)
        return _compute_expected_error(scene, targets, predict_along_k(fit, locations, last_k))

    return get_or_compute(("true errors", fit.key, source, last_k), compute)


def predict_along_k(fit: Fit, Q: Floats, last_k: int) -> Array:
    """Predict `Q` at k = 1 to `last_k` from one search: slots or values, (n_queries, last_k)."""
    model: KNN = fit.model
    predicted = np.empty((len(Q), last_k), model.y_.dtype)
    for neighbors in model.finder_.find_nearest(Q, last_k):
        predicted[neighbors.queries] = model.predict_along_k(
            model.y_[neighbors.rows], neighbors.distances
        )
    return predicted if fit.scene.is_regression else fit.present_slots[predicted]


def create_even_grid(n_features: int, count: int) -> Floats:
    """Return about `count` locations in a grid over the board, shape (n_locations, n_features)."""
    axis = _create_axis(round(count ** (1 / n_features)))
    return np.column_stack(
        [coordinates.ravel() for coordinates in np.meshgrid(*[axis] * n_features)]
    )


def _create_axis(steps: int) -> Floats:
    return (np.arange(steps) + 0.5) * BOARD_SIDE / steps


def _compute_expected_error(scene: Scene, targets: Floats, predicted: Array) -> Floats:
    """Return the minimum error plus the excess error of `predicted`, at each k."""
    min_error = get_ground_truth(scene).min_error
    if scene.is_regression:
        return np.sqrt(min_error**2 + np.square(predicted - targets[:, None]).mean(axis=0))
    excess = targets.max(axis=1, keepdims=True) - targets
    return min_error + np.take_along_axis(excess, predicted, axis=1).mean(axis=0)


@lru_cache(maxsize=32)
def _create_test_points(name: str, noise: float, classes: int) -> tuple[Floats, Floats]:
    """Return test locations with the generator's distribution, and the true values or posteriors.

    Random points with random labels would need a much larger sample for the same precision.
    """
    generator = GENERATORS[name]
    if isinstance(generator, NoisyFunction):
        locations = create_even_grid(generator.feature_count, _TEST_POINT_COUNT)
        return locations, generator.true_function(*locations.T)
    densities = generator.compute_densities(_create_axis(_GRID_SIZE), noise, classes).reshape(
        -1, _GRID_SIZE**2
    )
    # Systematic sampling: take the cells at evenly spaced quantiles of the cumulative density.
    order = _compute_z_order()
    cumulative = densities.sum(axis=0)[order].cumsum()
    cells = order[
        np.searchsorted(
            cumulative, (np.arange(_TEST_POINT_COUNT) + 0.5) / _TEST_POINT_COUNT * cumulative[-1]
        )
    ]
    locations = _create_axis(_GRID_SIZE)[np.column_stack([cells % _GRID_SIZE, cells // _GRID_SIZE])]
    return locations, (densities[:, cells] / densities[:, cells].sum(axis=0)).T


@cache
def _compute_z_order() -> Ints:
    """Return the grid's cell indices in Z-order, which completes each quadrant before the next."""
    steps = np.arange(_GRID_SIZE)
    spaced_bits = sum((steps >> bit & 1) << 2 * bit for bit in range(_GRID_SIZE.bit_length()))
    return np.argsort(np.add.outer(2 * spaced_bits, spaced_bits), axis=None)


@lru_cache(maxsize=32)
def _compute_ground_truth(name: str, noise: float, classes: int) -> GroundTruth:
    """Compute the irreducible error and the true curve, contours or boundary of a generator."""
    generator, axis = GENERATORS[name], _create_axis(_GRID_SIZE)
    if isinstance(generator, NoisyFunction):
        if generator.feature_count == 1:
            return GroundTruth(
                generator.get_sigma(noise), [np.column_stack([axis, generator.true_function(axis)])]
            )
        surface = generator.true_function(*np.meshgrid(axis, axis))
        lines = [line for level in (2, 4, 6, 8) for line in _trace_contours(axis, surface, level)]
        return GroundTruth(generator.get_sigma(noise), lines)

    densities = generator.compute_densities(axis, noise, classes)
    bayes_error = 1 - densities.max(axis=0).sum() / densities.sum()
    logs, lines = np.log(densities + 1e-300), []
    best = logs.argmax(axis=0)
    # Each segment is traced once, by the earlier of its two classes, or the dashes would overlap.
    for label in range(len(logs) - 1):
        margin = logs[label] - logs[label + 1 :].max(axis=0)
        lines += _trace_contours(axis, np.ma.masked_array(margin, best < label), 0)
    return GroundTruth(float(bayes_error), lines)


def _trace_contours(axis: Floats, surface: Floats, level: float) -> list[Floats]:
    contours = contour_generator(axis, axis, surface, line_type="Separate").lines(level)
    return [np.vstack([line[:-1:3], line[-1]]) for line in map(np.asarray, contours)]
