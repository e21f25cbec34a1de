"""The curse of dimensionality, measured on points that are uniform in the unit cube.

The query is the cube's center.
"""

import numpy as np

from knnviz.analysis.cache import get_or_compute
from knnviz.cancellation.checkpoints import yield_to_scheduler
from knnviz.core.arrays import Floats
from knnviz.scene.options import MAX_DIMENSIONS

DIMENSION_COUNTS = (1, 2, 3, 5, 10, 20, 50, MAX_DIMENSIONS)
CUBE_RUN_COUNT = 20


def sample_points(point_count: int, dimension_count: int, seed: int = 0) -> Floats:
    """Return uniform points, shape (point_count, dimension_count).

    For the same `point_count` and `seed`, a larger `dimension_count` only appends columns.
    """
    return np.random.RandomState(seed).rand(dimension_count, point_count).T


def compute_cube_side(k: int, point_count: int, dimension_count: int) -> float:
    """Return the side of the cube that is expected to contain `k` of `point_count` points.

    >>> round(compute_cube_side(10, 1000, 10), 2)
    0.63
    """
    return float((k / point_count) ** (1 / dimension_count))


def measure_cube_sides(k: int, point_count: int) -> Floats:
    """Return the mean side of the smallest centered cube with `k` points, at index d - 1."""

    def measure_run(seed: int) -> Floats:
        yield_to_scheduler()
        differences = np.abs(sample_points(point_count, MAX_DIMENSIONS, seed) - 0.5)
        chebyshev_distances = np.maximum.accumulate(differences, axis=1)  # In 1, 2, ... columns.
        return 2 * np.partition(chebyshev_distances, k - 1, axis=0)[k - 1]

    return get_or_compute(
        ("cube sides", k, point_count),
        lambda: np.mean([measure_run(seed) for seed in range(CUBE_RUN_COUNT)], axis=0),
    )


def measure_distances(point_count: int, dimension_count: int) -> Floats:
    """Return the Euclidean distances from the query to one sample's points, in ascending order."""
    return np.sort(np.linalg.norm(sample_points(point_count, dimension_count) - 0.5, axis=1))
