"""UCI's handwritten digits: images of 8 by 8 pixels, row by row from the top left."""

from functools import cache
from pathlib import Path

import numpy as np

from knnviz.data.dataset import Column, Dataset

IMAGE_SIDE = 8
MAX_INTENSITY = 16  # A fully inked pixel.
IMAGE_COUNT = 1_797
CREDIT = "Handwritten digits from E. Alpaydin and C. Kaynak (1998), UCI repository (CC BY 4.0)."


@cache
def load_digit_set() -> Dataset:
    table = np.loadtxt(Path(__file__).with_name("sets") / "digits.csv.gz", delimiter=",")
    positions = range(1, IMAGE_SIDE + 1)
    columns = tuple(Column(f"r{row}c{column}") for row in positions for column in positions)
    return Dataset(columns, table[:, :-1], "digit", table[:, -1], tuple("0123456789"))
