"""Projects a table onto its first two principal components."""

import math
from dataclasses import dataclass

import numpy as np

from knnviz.analysis.cache import get_or_compute
from knnviz.analysis.fit import Fit
from knnviz.analysis.results import Vote
from knnviz.core.arrays import Array, Floats, Ints
from knnviz.scene.scene import Scene

_MAX_POINTS = 1_000
_MAX_CATEGORIES = 12  # Per column. Rarer categories get no one-hot column.


@dataclass(frozen=True)
class Projection:
    rows: Ints  # The scene's rows that are drawn: the neighbors, then all others or a sample.
    locations: Floats
    query: Floats
    explained_variance: float  # The proportion of the variance in the two components.


def subsample_rows(rows: Array, count: int) -> Array:
    """Return at most `count` of `rows`, evenly spaced.

    >>> subsample_rows(np.arange(10), 4).tolist()
    [0, 3, 6, 9]
    """
    return rows[:: max(math.ceil(len(rows) / count), 1)]


def compute_projection(fit: Fit, vote: Vote) -> Projection:
    """Project the query, its neighbors in `vote`, and a sample of the other training rows."""
    scene = fit.scene
    sample = subsample_rows(fit.rows, _MAX_POINTS)
    neighbors = vote.rows[: min(vote.k, _MAX_POINTS)]
    rows = np.concatenate([neighbors, np.setdiff1d(sample, neighbors)])
    factors = np.ones(len(scene.columns)) if vote.metric.factors is None else vote.metric.factors
    vectors = _encode_rows(scene, np.vstack([scene.points.X[rows], scene.query]), factors)

    # Fitted without the query, so that the projection stays fixed when the query changes.
    reference = subsample_rows(scene.points.X, _MAX_POINTS)
    key = ("directions", scene.points.digest, fit.category_counts, factors.tobytes())
    center, directions, explained = get_or_compute(
        key, lambda: _compute_principal_axes(_encode_rows(scene, reference, factors))
    )
    locations = (vectors - center) @ directions
    return Projection(rows, locations[:-1], locations[-1], explained)


def _encode_rows(scene: Scene, X: Floats, factors: Floats) -> Floats:
    """Scale the numeric columns of `X` by `factors`, and one-hot encode the rest."""
    parts = []
    for index, column in enumerate(scene.columns):
        if column.categories is None:
            parts.append(X[:, [index]] * factors[index])
        else:  # One-hot encoded, and scaled so that a mismatch has length 1.
            counts = np.bincount(scene.points.X[:, index].astype(int))
            parts.append((X[:, [index]] == np.argsort(-counts)[:_MAX_CATEGORIES]) / np.sqrt(2))
    return np.hstack([*parts, np.zeros((len(X), 1))])  # The zeros give one column a second axis.


def _compute_principal_axes(vectors: Floats) -> tuple[Floats, Floats, float]:
    """Return the mean, the first two principal axes, and their proportion of the variance.

    Power iteration is used because only two of up to thousands of axes are needed.
    """
    center = vectors.mean(axis=0)
    centered = (vectors - center) / (np.abs(vectors - center).max() or 1)
    directions = np.random.RandomState(0).randn(vectors.shape[1], 2)
    for _ in range(60):
        directions = np.linalg.qr(centered.T @ (centered @ directions))[0]
    total = np.square(centered).sum()
    return center, directions, float(np.square(centered @ directions).sum() / total) if total else 1
