"""Traces the boundaries between the regions of a raster of classes or other labels.

A boundary follows the edges between pixels of two labels, from one junction to the next. It is then
simplified as far as possible while every pixel's center stays on its own side.
"""

from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from knnviz.cancellation.checkpoints import yield_to_scheduler
from knnviz.core.arrays import Array, Bools, Ints

UNITS_PER_PIXEL = (
    16  # Coordinates are whole numbers, this many to a pixel, from the raster's lower left.
)
OUTSIDE = -1  # The label beyond the raster.
_SMOOTHING_RADIUS = 5  # The half-width of the smoothing window, in edges.
_MAX_TURNS = 12  # The maximum number of turns between two kept vertices.
# From an edge towards a pixel's center, which it never reaches.
_MAX_SHIFT = UNITS_PER_PIXEL // 2 - 1


class Boundary(NamedTuple):
    line: list[int]  # x, y, x, y, ...
    left: int  # The labels on its two sides. The left one is the greater.
    right: int


class _Edges(NamedTuple):
    """The edges between pixels of two labels. Each runs from corner to corner, in pixels."""

    starts: Ints  # Shape (2, edges).
    ends: Ints
    left: Array
    right: Array


def measure_length(raster: Array) -> float:
    """Return the total length of the edges between labels, in widths of the raster."""
    return sum(int(np.count_nonzero(differs)) for differs in _find_changes(raster)) / len(raster)


def trace_boundaries(raster: Array) -> list[Boundary]:
    """Return each boundary between two labels of a square raster, once. Row 0 is the lowest."""
    yield_to_scheduler()
    edges = _find_edges(raster)
    count = len(edges.left)
    if not count:
        return []
    # A line's vertices are the midpoints of its edges, and the corners at its two ends.
    ends = np.hstack([edges.starts, edges.ends])
    order, firsts = _order_vertices(ends[0] * (len(raster) + 1) + ends[1])
    dx, dy = edges.ends - edges.starts
    vertices = np.hstack(
        [(edges.starts + edges.ends) * (UNITS_PER_PIXEL // 2), ends * UNITS_PER_PIXEL]
    ).take(order, 1)
    normals = np.hstack([np.array([-dy, dx]), np.zeros_like(ends)]).take(order, 1)
    lasts = np.append(firsts[1:], len(order)) - 1
    yield_to_scheduler()
    smoothed = _smooth_vertices(vertices, normals, firsts, lasts)
    kept = _simplify_lines(smoothed, vertices, normals, firsts, lasts)
    flat = smoothed.take(kept, 1).T.ravel().tolist()
    cuts = [*(2 * np.searchsorted(kept, firsts)).tolist(), len(flat)]
    lines = [flat[start:end] for start, end in pairwise(cuts)]
    edge_ids = order[firsts + 1]
    return list(
        map(
            Boundary,
            lines,
            edges.left[edge_ids].tolist(),
            edges.right[edge_ids].tolist(),
            strict=True,
        )
    )


def trace_perimeter(raster: Array) -> list[Boundary]:
    """Return the raster's perimeter, split wherever a boundary meets it."""
    size, segments = len(raster), []
    sides = [  # Counterclockwise: the pixels along each, its first corner, and its direction.
        (raster[0], (0, 0), (1, 0)),
        (raster[:, -1], (size, 0), (0, 1)),
        (raster[-1, ::-1], (size, size), (-1, 0)),
        (raster[::-1, 0], (0, size), (0, -1)),
    ]
    for pixels, (x, y), (dx, dy) in sides:
        cuts = [0, *(np.flatnonzero(pixels[1:] != pixels[:-1]) + 1).tolist(), size]
        for start, end in pairwise(cuts):
            line = [x + dx * start, y + dy * start, x + dx * end, y + dy * end]
            segments.append(
                Boundary([UNITS_PER_PIXEL * value for value in line], int(pixels[start]), OUTSIDE)
            )
    return segments


def find_loops(boundaries: list[Boundary]) -> dict[int, list[list[int]]]:
    """Return the closed loops around each label, from a raster's boundaries and perimeter.

    A loop lists indices into `boundaries`, with -1 - index for a line that it follows backward.
    """
    leaving = defaultdict(list)
    for index, (line, left, right) in enumerate(boundaries):
        leaving[left, line[0], line[1]].append((index, line[-2], line[-1]))
        if right != OUTSIDE:
            leaving[right, line[-2], line[-1]].append((-1 - index, line[0], line[1]))
    by_label = defaultdict(list)
    for (label, x, y), exits in leaving.items():
        loop = []
        while exits:
            index, x, y = exits.pop()
            loop.append(index)
            exits = leaving[label, x, y]
        if loop:
            by_label[label].append(loop)
    return dict(sorted(by_label.items()))


def _find_changes(raster: Array) -> tuple[Bools, Bools]:
    """Return whether each pixel, in row-major order, differs from its right and upper neighbor."""
    size, pixels = len(raster), raster.ravel()
    differs = pixels[1:] != pixels[:-1]
    differs[size - 1 :: size] = False  # A row's last pixel isn't beside the next row.
    return differs, pixels[size:] != pixels[:-size]


def _find_edges(raster: Array) -> _Edges:
    """Find the edges between pixels with different labels, with the greater label on the left."""
    size, pixels = len(raster), raster.ravel()
    beside, below = map(np.flatnonzero, _find_changes(raster))
    # Each edge starts at the lower left corner of the pixel to its right, or above it.
    later = np.concatenate([beside + 1, below + size])
    rows, columns = np.divmod(later, size)
    is_upright = np.arange(len(later)) < len(beside)
    starts = np.array([columns, rows])
    ends = starts + np.array([~is_upright, is_upright])
    left = pixels[np.concatenate([beside, below + size])]
    right = pixels[np.concatenate([beside + 1, below])]
    # With the greater label on the left, all the edges of a line run the same way.
    is_reversed = left < right
    starts, ends = np.where(is_reversed, ends, starts), np.where(is_reversed, starts, ends)
    return _Edges(starts, ends, np.maximum(left, right), np.minimum(left, right))


def _order_vertices(corners: Ints) -> tuple[Ints, Ints]:
    """Return the vertices of all lines in order, and the index at which each line begins.

    `corners` identifies the start of each edge, and then the end of each. Of n edges, vertex i is
    the midpoint of edge i, n + i is its start, and 2n + i is its end.
    """
    count = len(corners) // 2
    by_corner = corners.argsort(kind="stable")
    in_order = corners[by_corner]
    # Where just two edges meet, one starts and the other ends. Any other corner is a junction.
    groups = np.flatnonzero(np.concatenate([[True], in_order[1:] != in_order[:-1], [True]]))
    pairs = groups[:-1][groups[1:] - groups[:-1] == 2]
    leaving, arriving = by_corner[pairs], by_corner[pairs + 1] - count
    next_stops, opens_line = np.arange(2 * count, 3 * count), np.ones(count, bool)
    next_stops[arriving], opens_line[leaving] = leaving, False
    following = next_stops.tolist()
    order: list[int] = []
    firsts, is_seen = [], bytearray(count)
    for edge in np.flatnonzero(opens_line).tolist():
        firsts.append(len(order))
        order.append(count + edge)
        while edge < count:
            order.append(edge)
            is_seen[edge], edge = True, following[edge]
        order.append(edge)
    # The rest go around islands, and end where they begin.
    while (first := is_seen.find(False)) >= 0:
        firsts.append(len(order))
        edge = first
        while not is_seen[edge]:
            order.append(edge)
            is_seen[edge], edge = True, following[edge]
        order.append(first)
    return np.fromiter(order, int, len(order)), np.array(firsts)


def _smooth_vertices(vertices: Ints, normals: Ints, firsts: Ints, lasts: Ints) -> Ints:
    """Return each vertex moved along its edge's normal onto the trend of the vertices around it."""
    index, counts = np.arange(vertices.shape[1]), lasts - firsts + 1
    radius = np.minimum(index - firsts.repeat(counts), lasts.repeat(counts) - index)
    # A short line is smoothed less, or a small island would shrink to nothing.
    radius = np.minimum(radius, np.minimum(counts // 6, _SMOOTHING_RADIUS).repeat(counts))
    sums = vertices.cumsum(axis=1)
    before, after = vertices.take(index - radius, 1), vertices.take(index + radius, 1)
    # The trend goes through their mean, in the direction from the first of them to the last.
    x, y = (sums.take(index + radius, 1) - sums.take(index - radius, 1) + before) / (
        2 * radius + 1
    ) - vertices
    dx, dy = after - before
    along_edge = np.maximum(dx * normals[1] - dy * normals[0], UNITS_PER_PIXEL)
    shift = ((dx * y - dy * x) / along_edge).round().astype(int)
    return vertices + normals * shift.clip(-_MAX_SHIFT, _MAX_SHIFT)


def _simplify_lines(
    smoothed: Ints, vertices: Ints, normals: Ints, firsts: Ints, lasts: Ints
) -> Ints:
    """Return the indices of the vertices to keep, by a variant of Douglas-Peucker simplification.

    A chord misses an edge unless it passes between the centers of the edge's two pixels, and is
    split at its worst misses.
    """
    count = vertices.shape[1]
    is_island = normals[:, firsts].any(axis=0)
    is_kept = np.zeros(count, bool)
    is_kept[np.concatenate([firsts, lasts, (firsts + lasts)[is_island] // 2])] = True
    # Keeping some turns up front halves the iterations. The line's position is best known there.
    turns = (normals[0, 1:] != normals[0, :-1]).nonzero()[0]
    is_kept[turns[_MAX_TURNS::_MAX_TURNS]] = True
    # Each center as (x, y, 1), to multiply by a chord's equation. The right one is negated, so
    # that on both sides a product of 0 or more is a miss.
    half, centers = normals * (UNITS_PER_PIXEL // 2), np.empty((2, 3, count), int)
    centers[0, :2], centers[0, 2] = half + vertices, 1
    centers[1, :2], centers[1, 2] = half - vertices, -1
    centers = centers[..., :-1] * count
    index = np.arange(count - 1)  # Added to each miss, so that `% count` finds the worst vertex.
    while True:
        kept = is_kept.nonzero()[0]
        x, y = smoothed.take(kept, 1)
        chords = np.array([y[1:] - y[:-1], x[:-1] - x[1:], x[1:] * y[:-1] - x[:-1] * y[1:]])
        miss = np.einsum("ijk,jk->ik", centers, chords.repeat(kept[1:] - kept[:-1], 1)) + index
        miss[:, kept[:-1]] = -1
        worst = np.maximum.reduceat(miss, kept[:-1], axis=1)
        worst = worst[worst >= 0]
        if not len(worst):
            return kept
        is_kept[worst % count] = True
