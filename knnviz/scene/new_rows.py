"""The edit that puts a file's new rows on the board."""

from dataclasses import replace

from knnviz.core.arrays import Floats
from knnviz.data.limits import MAX_NEW_POINTS
from knnviz.scene import axes
from knnviz.scene.scene import Scene


def set_new_rows(scene: Scene, X: Floats) -> Scene:
    """Store the first `MAX_NEW_POINTS` rows of `X`, and expand the axes to show them."""
    X = X[:MAX_NEW_POINTS] + 0.0
    new_rows = tuple(map(tuple, X.tolist()))
    return replace(scene, new_rows=new_rows, ranges=axes.expand_ranges(scene.ranges, X))
