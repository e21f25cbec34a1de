"""The timing and noise-feature experiments, for lesson exhibits and the Noise panel."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from knnviz.analysis.cache import get_or_compute
from knnviz.analysis.curve import get_validation_rows, predict_in_folds
from knnviz.analysis.fit import Fit
from knnviz.analysis.models import format_model_title
from knnviz.cancellation.checkpoints import yield_to_scheduler
from knnviz.core.arrays import Floats, Ints
from knnviz.core.bayes import GaussianNB
from knnviz.core.folds import assign_folds, shuffle_within_strata
from knnviz.core.neighbors import find_k_nearest
from knnviz.core.validation import compute_min_training_size
from knnviz.data.dataset import Column
from knnviz.estimators.models import KNNClassifier
from knnviz.fast.sweep import sweep_k
from knnviz.lessons.stopwatch import measure_seconds
from knnviz.scene.kind import Kind
from knnviz.scene.options import Model
from knnviz.scene.points import Points
from knnviz.scene.scene import Scene

TIMED_SIZES = (1_000, 2_000, 4_000, 8_000, 16_000, 32_000)
TIMED_FEATURE_COUNT, TIMED_QUERY_COUNT = 10, 200
EXHIBIT_NOISE_COUNTS = (0, 1, 2, 5, 10, 20, 50, 100)
PANEL_NOISE_COUNTS = (0, 1, 2, 3, 5, 10, 20)  # Each needs a fit per fold.
NOISE_FOLDS = 5
TOO_FEW_POINTS_MESSAGE = f"Place at least {NOISE_FOLDS} points outside the test set."
_MAX_SAMPLE_SIZE = 300


def measure_timings() -> dict[str, list[float]]:
    """Return the seconds at each of TIMED_SIZES, under keys such as "kNN: predict"."""
    rng = np.random.RandomState(0)
    queries = rng.rand(TIMED_QUERY_COUNT, TIMED_FEATURE_COUNT)
    seconds: dict[str, list[float]] = {}
    for size in TIMED_SIZES:
        X, y = rng.rand(size, TIMED_FEATURE_COUNT), rng.randint(0, 2, size)
        knn, bayes = KNNClassifier(), GaussianNB()
        phases: dict[str, Callable[[], object]] = {
            "kNN: fit": partial(knn.fit, X, y),
            "kNN: predict": partial(predict_by_brute_force, knn, queries),
            "Naive Bayes: fit": partial(bayes.fit, X, y),
            "Naive Bayes: predict": partial(bayes.predict, queries),
        }
        for name, function in phases.items():
            seconds.setdefault(name, []).append(measure_seconds(function))
    return seconds


def predict_by_brute_force(model: KNNClassifier, queries: Floats) -> list[int]:
    """Predict as the textbook does, by measuring every row. `model.predict` would skip most."""
    winners = []
    for query in queries:
        yield_to_scheduler()
        rows = find_k_nearest(model.metric_, model.X_, query, model.k)[1]
        winners.append(int(np.bincount(model.y_[rows]).argmax()))
    return winners


@cache
def get_cached_timings() -> dict[str, list[float]]:
    """Return `measure_timings()`, measured once, since a whole class requests it together."""
    return measure_timings()


def _sample_rows(scene: Scene) -> Ints:
    """Return the sorted indices of a fixed random sample of the rows outside the test set."""
    rows = get_validation_rows(scene)[0]
    return np.sort(rows[shuffle_within_strata(np.zeros(len(rows)), seed=0)[:_MAX_SAMPLE_SIZE]])


def add_noise_features(scene: Scene, noise_count: int) -> Scene:
    """Return `scene` as a table with `noise_count` more features, uniform on the x axis's range.

    The result has no test set, and at most _MAX_SAMPLE_SIZE rows.
    """
    rows = _sample_rows(scene)
    noise = np.random.RandomState(0).uniform(*scene.home_ranges[0], (noise_count, len(rows))).T
    return replace(
        scene,
        kind=Kind.VALUE_TABLE if scene.is_regression else Kind.CLASS_TABLE,
        columns=(*scene.columns, *(Column(f"noise {index + 1}") for index in range(noise_count))),
        points=Points.from_arrays(np.hstack([scene.points.X[rows], noise]), scene.points.y[rows]),
    )


@dataclass(frozen=True)
class NoiseEffect:
    error: float  # Leave-one-out.
    closeness: float  # The mean ratio of the nearest other point's distance to the farthest's.


def measure_noise_effect(scene: Scene, noise_count: int) -> NoiseEffect | None:
    """Return the effect of `noise_count` noise features on kNN, or None for under 3 points."""
    points, settings = add_noise_features(scene, noise_count).points, scene.models[0]
    if len(points) < 3:
        return None

    def compute_effect() -> NoiseEffect:
        k = min(settings.k, len(points) - 1)
        model = KNNClassifier(k, settings.metric, settings.unfitted_metric.p).fit(
            points.X, points.y
        )
        distances = model.kneighbors(points.X, len(points))[0]
        closeness = distances[:, 1] / np.maximum(distances[:, -1], 1e-300)
        error = sweep_k(model, None, np.array([k])).compute_validation_error()[0]
        return NoiseEffect(float(error), float(closeness.mean()))

    return get_or_compute(("noise", points.digest, settings), compute_effect)


def find_noisy_neighbors(scene: Scene, noise_count: int) -> list[int]:
    """Return the row indices of the query's neighbors, with `noise_count` noise features added."""
    points, settings = add_noise_features(scene, noise_count).points, scene.models[0]
    query = [*scene.query, *np.random.RandomState(1).uniform(*scene.home_ranges[0], noise_count)]
    model = KNNClassifier(min(settings.k, len(points)), settings.metric, settings.unfitted_metric.p)
    nearest = model.fit(points.X, np.zeros(len(points))).kneighbors([query])[1][0]
    return _sample_rows(scene)[nearest].tolist()


@dataclass(frozen=True)
class NoiseErrors:
    point_count: int
    titles: list[str]  # Of the models, with the k that the folds allow.
    errors: list[list[float]]  # For each model, at each of PANEL_NOISE_COUNTS.


def compute_noise_errors(scene: Scene) -> NoiseErrors | None:
    """Return each model's validation error as noise features are added, all on the same folds.

    Returns None if there are fewer points than NOISE_FOLDS.
    """
    tables = [add_noise_features(scene, noise_count) for noise_count in PANEL_NOISE_COUNTS]
    rows = np.arange(len(tables[0].points))
    if len(rows) < NOISE_FOLDS:
        return None
    folds = assign_folds(tables[0].strata, NOISE_FOLDS, scene.validation.seed)
    max_k = compute_min_training_size(len(rows), folds)

    def compute_error(table: Scene, model: Model) -> float:
        fit = Fit(table, model.replace_fields(k=min(model.k, max_k)), rows)
        key = ("error with noise", fit.key, scene.validation.seed)
        return get_or_compute(key, lambda: predict_in_folds(fit, folds).error)

    errors = [[compute_error(table, model) for table in tables] for model in scene.models]
    titles = [format_model_title(model, min(model.k, max_k)) for model in scene.models]
    return NoiseErrors(len(rows), titles, errors)
