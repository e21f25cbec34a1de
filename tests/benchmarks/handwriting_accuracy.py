"""Print the digit pad's accuracy on UCI's pen-based digits, given their gzipped UNIPEN file.

Usage: python -m tests.benchmarks.handwriting_accuracy FILE
"""

import gzip
import math
import re
import sys

import numpy as np

from knnviz import KNNClassifier
from knnviz.data.digits import load_digit_set
from knnviz.data.strokes import PAD_SIDE, rasterize_strokes

TABLET_SIDE = 500  # y points up.
MIN_STEP = 4  # As in pad.js.


def parse_stroke(text):
    """Return the points of a PEN_DOWN block as the pad would record them."""
    tablet_points = np.array(text.split(), float).reshape(-1, 2) * (1, -1) + (0, TABLET_SIDE)
    first, *rest = (tablet_points * PAD_SIDE / TABLET_SIDE).clip(0, PAD_SIDE).round()
    points = [first]
    for point in rest:
        if math.dist(point, points[-1]) >= MIN_STEP:
            points.append(point)
    return points


def read_drawings(path):
    """Yield each drawing's label, writer number and strokes."""
    with gzip.open(path, "rt") as file:
        segments = file.read().split(".SEGMENT")[1:]
    for segment in segments:
        label, writer = re.search(r"\.COMMENT +(\d+) +(\d+)", segment).groups()
        blocks = re.findall(r"\.PEN_DOWN\s+(\d[^.]*)", segment)
        yield int(label), int(writer), [parse_stroke(block) for block in blocks]


def main(path):
    labels, writers, drawings = zip(*read_drawings(path), strict=True)
    labels, is_held_out = np.array(labels), np.array(writers) % 3 == 0
    model = KNNClassifier().fit(load_digit_set().X, load_digit_set().y)
    is_correct = model.predict([rasterize_strokes(strokes) for strokes in drawings]) == labels
    for name, rows in (("development", ~is_held_out), ("held out", is_held_out)):
        by_digit = [f"{is_correct[rows & (labels == digit)].mean():.0%}" for digit in range(10)]
        print(name, rows.sum(), f"{is_correct[rows].mean():.1%}", *by_digit)


if __name__ == "__main__":
    main(sys.argv[1])
