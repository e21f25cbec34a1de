"""The Voronoi cells: which training point is nearest to each pixel of the board."""

import numpy as np

from knnviz.analysis.fit import Fit
from knnviz.core.arrays import Ints
from knnviz.estimators.models import KNNRegressor
from knnviz.fast.raster.fields import compute_regression_surface
from knnviz.fast.raster.grid import Grid
from knnviz.scene.kind import Kind


def find_nearest_rows(fit: Fit, size: int) -> Ints:
    """Return each pixel's nearest point as an index into `fit.rows`, shape (size, size)."""
    settings, grid = fit.settings, Grid(fit.scene.ranges[0], fit.scene.ranges[1], size)
    # If each point's value is its index, the prediction at k = 1 is the nearest point's index.
    model = KNNRegressor(1, settings.metric, settings.unfitted_metric.p, scale=settings.scale)
    model.fit(fit.X, np.arange(len(fit.rows), dtype=float))
    if fit.scene.kind is Kind.CURVE:
        return np.tile(model.predict(grid.compute_centers()[0][:, None]).astype(int), (size, 1))
    return compute_regression_surface(model, grid).astype(int)
