"""A classifier's prediction at every pixel of a grid."""

from typing import Any

import numpy as np

from knnviz.core.arrays import Ints
from knnviz.core.bayes import GaussianNB
from knnviz.estimators.models import KNN, KNNClassifier
from knnviz.estimators.validation import check_count
from knnviz.fast.bayes import predict_bayes_grid
from knnviz.fast.groups import CHUNK_SIZE
from knnviz.fast.raster.grid import Grid, Limits
from knnviz.fast.raster.regions import Regions, compute_knn_regions


def decision_regions(model: Any, xlim: Limits, ylim: Limits, size: int = 512) -> Ints:
    """Compute the predicted class at the center of each pixel of a square grid.

    Parameters
    ----------
    model : any fitted classifier on two numeric features
    xlim, ylim : (low, high)
    size : int, default=512

    Returns
    -------
    ndarray of shape (size, size)
        Indices into `model.classes_`. Row 0 is the lowest y.

    Raises
    ------
    ValueError
        If the model is not such a classifier, or a limit or `size` is invalid.
    """
    check_count("size", size)
    for name, limits in (("xlim", xlim), ("ylim", ylim)):
        ends = np.asarray(limits, float)
        if ends.shape != (2,) or not np.isfinite(ends).all() or ends[0] >= ends[1]:
            raise ValueError(f"{name} must be two finite numbers, low then high; got {limits}.")
    return compute_regions(model, Grid(xlim, ylim, size)).winners.astype(np.intp)


def compute_regions(model: Any, grid: Grid) -> Regions:
    """Return the winning class and the ties at each pixel, by the model's fastest method."""
    if isinstance(model, KNN):
        model.check_fitted(model.k)
        if model.encoder_.feature_count != 2:
            raise ValueError(
                f"Regions need 2 features, but the model has {model.encoder_.feature_count}."
            )
    if not hasattr(model, "classes_"):
        raise ValueError("Regions need a fitted classifier.")
    if isinstance(model, KNNClassifier):
        return compute_knn_regions(model, grid)
    no_ties = np.zeros((grid.size, grid.size), bool)
    if isinstance(model, GaussianNB):
        return Regions(predict_bayes_grid(model, *grid.compute_centers()), no_ties)
    pixels, order = grid.compute_all_points(), np.argsort(model.classes_)
    labels = [
        model.predict(pixels[start : start + CHUNK_SIZE])
        for start in range(0, len(pixels), CHUNK_SIZE)
    ]
    winners = order[np.searchsorted(model.classes_, np.concatenate(labels), sorter=order)]
    return Regions(winners.reshape(no_ties.shape), no_ties)
