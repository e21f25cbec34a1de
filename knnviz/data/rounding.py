"""Round generated points to a few decimals, while keeping them distinct."""

import operator
from collections.abc import Iterator
from functools import cache
from itertools import count, filterfalse, product

import numpy as np

from knnviz.core.arrays import Floats

GridLocation = tuple[int, ...]


def round_distinct(X: Floats, decimals: int, side: float) -> Floats:
    """Round `X`, which is from 0 to `side`, moving each duplicate to the nearest free location.

    >>> round_distinct(np.array([[1.231], [1.234], [5.0]]), 2, 10).tolist()
    [[1.23], [1.22], [5.0]]
    """
    rounded, feature_count = X.round(decimals), X.shape[1]
    # On a line, two decimals give too few locations for a large sample, so moved points get more.
    while (side * 10**decimals) ** feature_count < 2 * len(X):
        decimals += 1
    scale = 10**decimals
    locations: list[GridLocation] = list(map(tuple, np.rint(rounded * scale).astype(int).tolist()))
    occupied = set(locations)
    # `occupied` only grows, so the search around a location resumes where it last stopped.
    searches: dict[GridLocation, Iterator[GridLocation]] = {}
    moved: dict[int, GridLocation] = {}
    for row, location in enumerate(locations):
        if location in searches:
            free = moved[row] = next(filterfalse(occupied.__contains__, searches[location]))
            occupied.add(free)
        else:
            searches[location] = _iterate_nearby(location, round(side * scale))
    if moved:
        rounded[list(moved)] = np.array(list(moved.values())) / scale
    return rounded


def _iterate_nearby(location: GridLocation, max_coordinate: int) -> Iterator[GridLocation]:
    """Yield the grid locations from 0 to `max_coordinate`, nearest to `location` first."""
    for distance in count(1):
        for offset in _list_offsets(distance, len(location)):
            candidate = tuple(map(operator.add, location, offset, strict=True))
            if min(candidate) >= 0 and max(candidate) <= max_coordinate:
                yield candidate


@cache
def _list_offsets(distance: int, dimension_count: int) -> list[GridLocation]:
    """Return the integer vectors whose Manhattan length is `distance`, in lexicographic order."""
    offsets = product(range(-distance, distance + 1), repeat=dimension_count)
    return [offset for offset in offsets if sum(map(abs, offset)) == distance]
