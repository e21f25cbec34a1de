"""Encodes the columns of the tables that a standalone figure looks its answers up in."""

import zlib
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from knnviz.cancellation.checkpoints import yield_to_scheduler
from knnviz.core.arrays import Array, Floats, Ints
from knnviz.export.standalone.blobs import BlobStore
from knnviz.export.standalone.messages import TableColumn

_MAX_UNSORTED_COUNT = 64
_BOUNDARY_MARGIN = 1e-3  # In rounding steps. It far exceeds the error of the division.


def add_integers(blobs: BlobStore, integers: Array, strides: Sequence[int] = ()) -> TableColumn:
    """Store `integers`, differenced at each of `strides` so that smooth ones compress well."""
    differences = integers.astype(np.int32).ravel()
    for stride in strides:
        differences[stride:] -= differences[:-stride].copy()
    if strides:  # Zigzag encoding, which makes small negative numbers small.
        differences = (differences << 1) ^ (differences >> 31)
    unsigned = differences.astype("<u4")
    plane_count = (int(unsigned.max(initial=0)).bit_length() + 7) // 8
    planes = unsigned.view(np.uint8).reshape(-1, 4).T[:plane_count]
    yield_to_scheduler()
    strategy = zlib.Z_FILTERED if strides else zlib.Z_DEFAULT_STRATEGY
    return TableColumn(blobs.add_bytes(planes.tobytes(), strategy), len(unsigned), list(strides))


def add_row_lists(blobs: BlobStore, rows: Ints) -> TableColumn:
    """Store `rows`, shape (locations, length), in which consecutive lists are nearly equal.

    A row of the previous list is stored as length + its change of index, and any other row as
    2 * length + row.
    """
    length, encoded = rows.shape[1], rows + 2 * rows.shape[1]
    row_count = int(rows.max()) + 1
    keys = (rows + row_count * np.arange(len(rows))[:, None]).ravel()
    yield_to_scheduler()
    order, previous_keys = np.argsort(keys), keys[length:] - row_count
    yield_to_scheduler()
    matches = order[np.searchsorted(keys, previous_keys, sorter=order)]
    yield_to_scheduler()
    is_repeated = (keys[matches] == previous_keys).reshape(-1, length)
    shifts = (matches - np.arange(len(matches))).reshape(-1, length)
    encoded[1:][is_repeated] = length + shifts[is_repeated]
    column = add_integers(blobs, encoded)
    column.list_length = length
    return column


def add_values(
    blobs: BlobStore, keys: Sequence[Array], compute_value: Callable[[int], Any]
) -> TableColumn:
    """Store a value for each location, given that locations with equal `keys` have equal values.

    Each of `keys` has the shape (locations,). `compute_value` is called with the index of one
    location for each distinct combination of keys.
    """
    order = np.lexsort(keys[::-1])
    is_first = np.zeros(len(order), bool)
    is_first[0] = True
    for key in keys:
        is_first[1:] |= key[order[1:]] != key[order[:-1]]
    indices = np.empty(len(order), np.int32)
    indices[order] = np.cumsum(is_first) - 1
    locations = order[is_first]
    if len(locations) > _MAX_UNSORTED_COUNT:  # Nearby locations have nearby indices.
        column = add_integers(blobs, indices, [1])
    else:  # In order of first occurrence, so that columns that vary together share a blob.
        column = add_integers(blobs, locations.argsort().argsort()[indices])
        locations = np.sort(locations)
    column.values = [compute_value(location) for location in locations.tolist()]
    return column


def add_list(blobs: BlobStore, values: list[Any]) -> TableColumn:
    """Store `values`, a hashable one for each location."""
    indices = {value: index for index, value in enumerate(dict.fromkeys(values))}
    return add_values(blobs, [np.array([indices[value] for value in values])], values.__getitem__)


def round_to_step(values: Floats, step: Floats | float) -> Floats:
    """Round `values` to multiples of `step`, except those near a midpoint between two multiples.

    So values with equal results are formatted alike, whatever the formatter does at a midpoint.
    """
    steps = values / step
    rounded = np.rint(steps)
    return np.where(np.abs(steps - rounded) > 0.5 - _BOUNDARY_MARGIN, values, rounded * step)


def round_as_displayed(values: Floats) -> Floats:
    """Return keys that are equal only for `values` that `format_rounded` formats alike."""
    exponents = np.floor(np.log10(np.abs(values).clip(1e-300)))
    return np.where(exponents > 9, values, round_to_step(values, 10 ** (exponents - 3).clip(max=0)))
