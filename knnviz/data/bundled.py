"""Load the real data sets in `sets/`.

They have no missing values, so they bypass the table reader. That needs pandas, whose import would
add about 70 MB to the server in the middle of a lecture.
"""

import csv
from pathlib import Path

import numpy as np

from knnviz.core.arrays import Floats
from knnviz.data.dataset import Column, Dataset

CREDITS = {
    "iris": "Edgar Anderson's irises (Fisher, 1936).",
    "tips": "One waiter's tips (Bryant and Smith, 1995).",
    "gapminder": "Countries in 2007, from gapminder.org (CC BY).",
    "tumors": "Wisconsin breast cancer data (Wolberg, Street and Mangasarian; CC BY 4.0).",
}
_TITLES = {
    "sepal_length": "sepal length (cm)",
    "sepal_width": "sepal width (cm)",
    "petal_length": "petal length (cm)",
    "petal_width": "petal width (cm)",
    "total_bill": "bill ($)",
    "tip": "tip ($)",
    "size": "party size",
    "gdpPercap": "income per person ($)",
    "lifeExp": "life expectancy (years)",
    "pop": "population",
    "mean_radius": "radius",
    "mean_texture": "texture",
    "mean_smoothness": "smoothness",
}


def load_bundled_set(
    name: str, features: str, target: str, query: tuple[float, ...] | None
) -> Dataset:
    """Load `sets/<name>.csv` with the space-separated columns `features`, and `target`."""
    path = Path(__file__).with_name("sets") / f"{name}.csv"
    rows = list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))
    columns, values = zip(*(_encode_column(rows, key) for key in features.split()), strict=True)
    labels, y = _encode_column(rows, target)
    return Dataset(
        columns,
        np.column_stack(values),
        labels.name,
        y,
        labels.categories or (),
        query=query,
        scale="standard",
        names=tuple(row["country"] for row in rows if "country" in row),
    )


def _encode_column(rows: list[dict[str, str]], key: str) -> tuple[Column, Floats]:
    """Return the column `key`, and its numbers or else the indices of its sorted categories."""
    title, cells = _TITLES.get(key, key), [row[key] for row in rows]
    try:
        return Column(title), np.array(cells, float)
    except ValueError:
        categories, codes = np.unique(cells, return_inverse=True)
        return Column(title, tuple(categories.tolist())), codes.astype(float)
