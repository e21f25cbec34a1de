"""Lays out the ranks and values beside the board's points."""

import math
from itertools import combinations

import numpy as np

from knnviz.analysis.formatting import format_rounded
from knnviz.core.arrays import Floats
from knnviz.drawing.marks import Discs, Length, Mark, Pen, Places, Texts
from knnviz.scene.kind import Kind
from knnviz.scene.scene import Scene

MAX_RANK_LABELS = 7
_MAX_VALUE_LABELS = 12
_LABEL_SPACING = 0.03  # of the board's width
_MAX_OVERLAP_DISTANCE = 0.25  # of its width: the ranks of such points never meet
_LABEL_ANGLES = (0, 0.8, -0.8, 1.6, -1.6)  # radians from straight outward, in order of preference
_RANK_GAP, _RANK_WIDTH = 13.5, 12  # Pixels from its point, and for two digits.
RANK_LABEL_GAP = Length(pixels=9, radii=1.2)


def draw_labels(scene: Scene, query: list[float], neighbors: list[int]) -> list[Mark]:
    """Return each neighbor's rank where there is room, and each value of a small regression."""
    marks: list[Mark] = []
    low, high = np.array(scene.ranges[:2]).T
    locations = (scene.coordinates[neighbors, :2] - low) / (high - low)
    if offsets := _choose_directions(locations, (query - low) / (high - low), neighbors):
        numbered = locations[[neighbors.index(row) for row in offsets]].tolist()
        directions = list(offsets.values())
        positions = Places(
            list(offsets), directions, RANK_LABEL_GAP, _compute_min_widths(numbered, directions)
        )
        marks += draw_ranks(positions, [str(neighbors.index(row) + 1) for row in offsets])
    if scene.kind is Kind.SURFACE and len(scene.points) <= _MAX_VALUE_LABELS:
        # Below its point, unless the rank is there.
        rows = range(len(scene.points))
        sides = [[0, 1.2 if row in offsets and offsets[row][1] < 0 else -1.2] for row in rows]
        marks.append(draw_point_labels([format_rounded(value) for value in scene.points.y], sides))
    return marks


def draw_ranks(positions: Places, ranks: list[str]) -> list[Mark]:
    """Return the marks that show `ranks` at `positions`."""
    return [Discs(positions, Length(7), Pen(fill="paper")), Texts(positions, ranks, 12, 700, "ink")]


def draw_point_labels(texts: list[str], offsets: list[list[float]]) -> Texts:
    """Return a label for each point, offset from it in its direction."""
    return Texts(Places(list(range(len(texts))), offsets, RANK_LABEL_GAP), texts, 13, 700, "ink")


def _compute_min_widths(locations: list[list[float]], directions: list[list[float]]) -> list[int]:
    """Return, for each rank, the minimum board width at which it overlaps no earlier rank."""
    min_widths = [0] * len(locations)
    for first, second in combinations(range(len(locations)), 2):
        if (
            not (distance := math.dist(locations[first], locations[second]))
            or distance > _MAX_OVERLAP_DISTANCE
        ):
            continue
        # As the board grows, the two labels move apart along the line between their points.
        x, y = (
            locations[second][0] - locations[first][0],
            locations[second][1] - locations[first][1],
        )
        dx = _RANK_GAP * (directions[second][0] - directions[first][0])
        dy = _RANK_GAP * (directions[second][1] - directions[first][1])
        along, aside = (dx * x + dy * y) / distance, (dx * y - dy * x) / distance
        if abs(aside) < _RANK_WIDTH:
            width = (math.sqrt(_RANK_WIDTH**2 - aside**2) - along) / distance
            min_widths[second] = max(min_widths[second], math.ceil(width))
    return min_widths


def _choose_directions(
    locations: Floats, center: Floats, neighbors: list[int]
) -> dict[int, list[float]]:
    """Return, by row, the unit vector from a neighbor to a free position for its rank."""
    angles = choose_rank_angles(locations[None], center[None])[0]
    directions = np.column_stack([np.cos(angles), np.sin(angles)]).round(2).tolist()
    return {neighbors[rank]: directions[rank] for rank in np.flatnonzero(~np.isnan(angles))}


def choose_rank_angles(locations: Floats, centers: Floats) -> Floats:
    """Return the angle from each of the first neighbors to a free position for its rank, or NaN.

    `locations` (queries, neighbors, 2) and the queries' `centers` (queries, 2) are fractions of the
    board. The result has the shape (queries, ranks).
    """
    points, queries = locations @ [1, 1j], (centers @ [1, 1j])[:, None]
    numbered, min_distance = points[:, :MAX_RANK_LABELS], 0.9 * _LABEL_SPACING
    options = np.angle(numbered - queries)[..., None] + _LABEL_ANGLES  # (queries, ranks, turns)
    positions = numbered[..., None] + np.exp(1j * options) * _LABEL_SPACING
    markers, indices = np.hstack([points, queries]), np.arange(len(points))
    is_clear = np.abs(positions[..., None] - markers[:, None, None]).min(axis=3) >= min_distance
    angles = np.full(numbered.shape, np.nan)
    for rank in range(numbered.shape[1]):
        turns, has_position = is_clear[:, rank].argmax(axis=1), is_clear[:, rank].any(axis=1)
        angles[has_position, rank] = options[indices, rank, turns][has_position]
        taken = np.where(has_position, positions[indices, rank, turns], np.inf)
        is_clear &= np.abs(positions - taken[:, None, None]) >= min_distance
    return angles
