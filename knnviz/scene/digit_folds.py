"""Assign folds and roles in a scene of digits, where an added drawing is never held out."""

from dataclasses import replace

import numpy as np

from knnviz.data.digits import IMAGE_COUNT
from knnviz.scene.options import Validation
from knnviz.scene.points import TRAIN, Points


def choose_drawing_fold(validation: Validation) -> int:
    """Return the index of the first fold that `validation` does not hold out."""
    return 1 if validation.fold == 1 else 0


def assign_digit_folds(points: Points, validation: Validation, previous: Validation) -> Points:
    """Assign the built-in rows with `Points.assign_splits`; later rows stay in training."""
    built_in = points.select_rows(np.arange(IMAGE_COUNT)).assign_splits(
        points.y[:IMAGE_COUNT], validation, previous
    )
    padding = (0, len(points) - IMAGE_COUNT)
    return replace(
        points,
        folds=np.pad(built_in.folds, padding, constant_values=choose_drawing_fold(validation)),
        roles=np.pad(built_in.roles, padding, constant_values=TRAIN),
    )
