"""Small synthetic data sets for calculations by hand."""

from collections.abc import Sequence

import numpy as np

from knnviz.data.dataset import Column, Dataset
from knnviz.data.generators import AXES, BOARD_RANGE

_HEIGHT_AGE_WEIGHT = [
    (6, 40, 60),
    (6.11, 26, 55),
    (5.9, 30, 56),
    (5.8, 32, 58),
    (5.3, 33, 75),
    (5.6, 34, 78),
    (5.2, 35, 80),
]


def create_people_set() -> Dataset:
    """Create the regression example that predicts seven people's weight from height and age."""
    rows = np.array(_HEIGHT_AGE_WEIGHT)
    columns = (Column("height (ft)"), Column("age (years)"))
    ranges = ((5.0, 6.4), (24.0, 42.0), (55.0, 80.0))
    names = ("Ana", "Ben", "Chen", "Dara", "Eli", "Femi", "Gus")
    X, y = rows[:, :2], rows[:, 2]
    return Dataset(columns, X, "weight (kg)", y, (), ranges, (5.8, 37.0), k=3, names=names)


def from_rows(rows: Sequence[Sequence[float]], classes: tuple[str, ...] = ("A", "B")) -> Dataset:
    """Return a data set on the 10 x 10 board from (x, y, class index) `rows`, or (x, y, value).

    The third number is a regression's value if `classes` is empty.
    """
    table = np.array(rows, float).reshape(-1, 3)
    target = "class" if classes else "value"
    ranges = (BOARD_RANGE, BOARD_RANGE) if classes else (BOARD_RANGE, BOARD_RANGE, (0.0, 20.0))
    return Dataset(AXES, table[:, :2], target, table[:, 2], classes, ranges, (5.0, 5.0))
