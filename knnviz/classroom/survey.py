"""Build an empty board from the axes and classes that the teacher typed, for a class survey."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from knnviz.data.catalog import OWN
from knnviz.data.dataset import Column, Dataset, Range
from knnviz.data.limits import MAX_CLASSES, MAX_NAME_LENGTH
from knnviz.data.typed_numbers import parse_typed_number
from knnviz.scene.loading import from_dataset
from knnviz.scene.options import Source
from knnviz.scene.scene import Scene

_MAX_MAGNITUDE, _MIN_RELATIVE_LENGTH = 1e12, 1e-6  # Bounds on an axis's limits and length.
# No file's source has this note, so the phones may see such a board without the teacher's consent.
SURVEY_SOURCE = Source(name=OWN, title="Our class", note="The students placed these points.")


class SurveyAxis(NamedTuple):
    name: str
    low: str
    high: str


def build_survey_scene(axes: Sequence[SurveyAxis], classes: str, previous_scene: Scene) -> Scene:
    """Return an empty scene with `axes` and the comma-separated `classes`.

    It keeps the view and locks of `previous_scene`. Raises ValueError if an input is invalid.
    """
    names = [
        " ".join(name.split())[:MAX_NAME_LENGTH] for name in classes.split(",") if name.strip()
    ]
    if not 2 <= len(set(names)) == len(names) <= MAX_CLASSES:
        raise ValueError(f"Name 2 to {MAX_CLASSES} different classes, with commas between them.")
    if not all(axis.name.strip() for axis in axes):
        raise ValueError("Each axis needs a name.")
    ranges = tuple(map(_parse_range, axes))
    data = Dataset(
        columns=tuple(Column(axis.name.strip()) for axis in axes),
        X=np.empty((0, 2)),
        target="class",
        y=np.empty(0),
        classes=tuple(names),
        ranges=ranges,
        query=tuple((low + high) / 2 for low, high in ranges),
        scale="standard",  # The two axes seldom have the same unit.
    )
    return from_dataset(data, SURVEY_SOURCE, previous_scene)


def _parse_range(axis: SurveyAxis) -> Range:
    """Parse the bounds of `axis` as (low, high).

    Raises ValueError if a bound is not a number or exceeds `_MAX_MAGNITUDE` in magnitude, or if
    the range is reversed or too narrow.
    """
    low, high = parse_typed_number(axis.low), parse_typed_number(axis.high)
    magnitude = max(abs(low), abs(high), _MIN_RELATIVE_LENGTH)
    if magnitude > _MAX_MAGNITUDE or high - low < _MIN_RELATIVE_LENGTH * magnitude:
        raise ValueError(
            f"{axis.name} must go from a smaller to a larger number, within ±{_MAX_MAGNITUDE:g}."
        )
    return low, high
