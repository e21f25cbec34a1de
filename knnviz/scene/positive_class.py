"""The positive class of a scene: the one that a threshold, precision and recall refer to."""

import numpy as np

from knnviz.scene.options import Model
from knnviz.scene.scene import Scene


def get_positive_slot(scene: Scene) -> int:
    """Return the slot of a classification scene's positive class.

    Unless one was chosen, it is the class with the fewest rows, or of several the last by name.
    A class with no rows is the default only if all are empty.
    """
    if (chosen := scene.validation.positive) is not None and chosen in dict(scene.classes):
        return chosen
    by_name = sorted(scene.classes, key=lambda label: label.name, reverse=True)
    sizes = np.bincount(scene.points.y.astype(np.intp), minlength=scene.classes[-1].slot + 1)
    return min(by_name, key=lambda label: sizes[label.slot] or np.inf).slot


def supports_threshold(scene: Scene) -> bool:
    """Return whether `scene` has exactly two classes."""
    return len(scene.classes) == 2


def get_threshold(scene: Scene, model: Model) -> float | None:
    """Return the threshold that `model` applies in `scene`, or None for the majority vote."""
    return model.threshold if model.kind == "knn" and supports_threshold(scene) else None
