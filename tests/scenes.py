"""Small scenes for tests."""

from dataclasses import replace

import numpy as np

from knnviz.data.dataset import Column, Dataset
from knnviz.data.examples import from_rows
from knnviz.scene import edits
from knnviz.scene.loading import from_dataset, from_source
from knnviz.scene.options import Source


def generate_scene(name="moons", **source):
    return from_source(Source(name=name, **source))


def build_scene(rows, query=(5.0, 5.0), **model):
    """Rows are (x, y, class slot)."""
    data = replace(from_rows(rows, ("A", "B", "C")), query=query)
    return edits.set_model(from_dataset(data, Source(name="blank")), **model)


def generate_table(rows, width):
    X = np.random.RandomState(0).randn(rows, width).round(3)
    columns = tuple(Column(f"c{index}") for index in range(width))
    data = Dataset(columns, X, "y", (X[:, 0] > 0) * 1.0, ("a", "b"))
    return from_dataset(data, Source(name="own", title="table.csv"), on_board=False)


EDGE_CASES = {
    "no points": build_scene([]),
    "one point": build_scene([(1, 1, 1)]),
    "one class": build_scene([(1, 1, 0), (2, 2, 0), (5, 1, 0)]),
    "duplicates": build_scene([(5, 5, 0), (5, 5, 1), (5, 5, 1), (5, 5, 0)], weights="distance"),
    "a line": build_scene([(x, 3, x % 2) for x in range(8)], scale="standard"),
    "k above n": build_scene([(1, 1, 0), (2, 2, 2)], k=50, scale="minmax"),
    "no values": edits.clear_points(generate_scene("hills")),
    "one value": edits.add_point(edits.clear_points(generate_scene("wave")), (1, 1), 0),
}
