"""Lines on the board, as arrays of shape (n_vertices, 2) in data coordinates."""

import numpy as np

from knnviz.analysis.fit import Fit
from knnviz.analysis.results import Vote
from knnviz.core.arrays import Floats
from knnviz.fast.raster.grid import Grid
from knnviz.scene.kind import Kind


def compute_neighborhood_outline(fit: Fit, vote: Vote) -> Floats:
    """Return the contour around the query at the k-th distance. With one feature it is a band."""
    scene, radius = fit.scene, vote.distances[vote.k - 1]
    extent = 100 * np.ptp(scene.ranges[: len(scene.columns)], axis=1)
    vertices = vote.metric.compute_contour(np.array(scene.query), radius, extent)
    if scene.kind is Kind.CURVE:
        left, right = vertices.min(), vertices.max()
        low, high = scene.ranges[1]
        return np.array([[left, low], [left, high], [right, high], [right, low], [left, low]])
    return vertices


def compute_fitted_curve(fit: Fit, size: int = 1024) -> Floats:
    """Return a one-feature regression's prediction line. Flat runs keep only their endpoints."""
    xs = Grid(fit.scene.ranges[0], fit.scene.ranges[1], size).compute_centers()[0]
    ys = fit.predict(xs[:, None])
    is_step = ~np.isclose(ys[1:], ys[:-1], rtol=1e-12, atol=0)
    return np.column_stack([xs, ys])[np.append(is_step, True) | np.append(True, is_step)]
