"""Computes the board's shading, and where two models' shadings disagree."""

import numpy as np

from knnviz.analysis.fit import Fit
from knnviz.analysis.models import get_model_kind
from knnviz.analysis.results import Shading
from knnviz.cancellation.checkpoints import yield_to_scheduler
from knnviz.core.arrays import Bools
from knnviz.fast.raster.grid import Grid
from knnviz.scene.kind import Kind

# Two regressions disagree where they differ by more than this proportion of the color range.
DISAGREEMENT_THRESHOLD = 0.1


def compute_shading(fit: Fit, size: int) -> Shading:
    """Return the shading that the scene's view selects, on `size` x `size` pixels."""
    scene = fit.scene
    if scene.view.shading == "none" or scene.kind is Kind.CURVE or not len(fit.rows):
        return Shading()
    yield_to_scheduler()
    xlim, ylim = scene.ranges[:2]
    return get_model_kind(fit).compute_shading(
        fit, Grid(xlim, ylim, size), Grid(xlim, ylim, size // 2)
    )


def find_disagreement(fit: Fit, first: Shading, second: Shading) -> Bools | None:
    """Return a mask of the pixels where two shadings differ, or None if they aren't comparable."""
    if first.slots is not None and second.slots is not None:
        return first.slots != second.slots
    if first.values is not None and second.values is not None:
        low, high = fit.scene.ranges[2]
        return np.abs(first.values - second.values) > DISAGREEMENT_THRESHOLD * (high - low)
    return None
