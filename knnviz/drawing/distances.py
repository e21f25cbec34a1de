"""Draws how a distance is computed: the difference in each feature, and the result."""

from itertools import pairwise

import numpy as np

from knnviz.analysis.fit import Fit
from knnviz.analysis.formatting import SCALE_ADJECTIVES, format_rounded
from knnviz.analysis.results import Vote
from knnviz.core.arrays import Floats
from knnviz.core.metrics.minkowski import ColumnMetric
from knnviz.drawing import palette
from knnviz.drawing.label_layout import DIRECTIONS, Candidate, LabelLayout
from knnviz.drawing.marks import Mark, Pen
from knnviz.drawing.overlays import Overlay, draw_path
from knnviz.scene.kind import Kind

_MAX_SMALL_BOARD_ROWS = 4  # A `Vote` lists at least this many.
_MAX_DRAWN_NEIGHBORS = 5
_MAX_LABELED_ROUTES = 3  # With more, a label between two lines would be ambiguous.
_MAX_DISTANCE_RATIO = 2.5  # To the k-th nearest point on the screen, on a small board.
# In fractions of the plot's width.
_MIN_LABELED_LENGTH, _RIGHT_ANGLE_SIZE = 0.05, 0.025


def select_rows(fit: Fit, vote: Vote, layout: LabelLayout) -> list[int]:
    """Return the rows whose distances are drawn: the neighbors, and the next nearest row.

    For a large k, they are the k-th neighbor and the next. While the answer is hidden, the choice
    must not identify the neighbors, so only a small board has any, chosen by screen position.
    """
    scene, k = fit.scene, vote.k
    if len(fit.rows) > _MAX_SMALL_BOARD_ROWS:
        first = 0 if k <= _MAX_DRAWN_NEIGHBORS else k - 1
        return [] if scene.view.hidden else vote.rows[first : k + 1].tolist()
    lengths = np.linalg.norm((fit.X - scene.query) / layout.spans[: len(scene.query)], axis=1)
    rows = fit.rows[lengths <= _MAX_DISTANCE_RATIO * np.sort(lengths)[k - 1]]
    return (rows if scene.view.hidden else np.union1d(rows, vote.rows[:k])).tolist()


def draw_distances(fit: Fit, vote: Vote, rows: list[int], layout: LabelLayout) -> Overlay:
    """Return the lines from the query to each of `rows`, and add their labels to `layout`."""
    scene, metric = fit.scene, vote.metric
    if not rows:
        return Overlay([], [])
    has_legs = isinstance(metric, ColumnMetric) and scene.kind is not Kind.CURVE
    power = metric.power if isinstance(metric, ColumnMetric) and has_legs else None
    factors = np.ones(2) if metric.factors is None else metric.factors
    distances = dict(zip(vote.rows.tolist(), vote.distances.tolist(), strict=True))
    points = scene.coordinates[:, :2]
    marks: list[Mark] = []
    leg_labels, is_crowded = [], len(rows) > _MAX_LABELED_ROUTES
    for row, route in _choose_routes(fit, rows).items():
        start, corner, end = route
        color = "ink" if scene.is_regression else palette.get_color(int(scene.points.y[row]))
        pen = Pen(color, 1.8 if is_crowded else 3)
        # A solid line's length is the distance, except under Minkowski, cosine and Mahalanobis.
        legs = [np.array(leg) for leg in pairwise(route) if has_legs and (leg[0] != leg[1]).any()]
        lengths = [float(np.abs(leg[1] - leg[0]) @ factors) for leg in legs]
        solid = [np.array([start, end])]
        if power == 1:
            solid = legs
        elif power == np.inf and legs:
            solid = [legs[int(np.argmax(lengths))]]
        if power != 1:
            marks.append(draw_path(scene, legs, Pen(color, 1 if is_crowded else 1.8, dash=(5, 4))))
        marks.append(draw_path(scene, solid, pen))
        if power == 2 and _is_labeled(start, corner, layout) and _is_labeled(corner, end, layout):
            x, y = (np.sign(p - corner) * layout.spans * _RIGHT_ANGLE_SIZE for p in (start, end))
            marks.append(draw_path(scene, [corner + np.array([x, x + y, y])], Pen(color, 1.4)))
        text = f"d = {'?' if scene.view.hidden else format_rounded(distances[row], 3)}"
        is_straight = power not in (1, np.inf) and _is_labeled(start, end, layout)
        # The inner side of a hypotenuse is left to the legs.
        sides = _list_sides(start, end, corner, layout)[:3]
        if is_crowded or not is_straight or not layout.add_label(text, sides):
            layout.add_label(text, [(points[row], direction) for direction in DIRECTIONS], gap=11)
        if is_crowded and row != rows[0]:
            continue
        if is_straight and len(legs) == 1:  # Its label would repeat the distance.
            continue
        leg_labels += [
            (format_rounded(length, 4 if metric.factors is None else 3), leg, route.mean(axis=0))
            for leg, length in zip(legs, lengths, strict=True)
            if not (scene.view.hidden and np.isclose(length, distances[row], rtol=0.01, atol=0))
        ]
    for text, (start, end), center in leg_labels:
        if _is_labeled(start, end, layout):
            layout.add_label(text, _list_sides(start, end, center, layout))
    adjective = SCALE_ADJECTIVES.get(metric.effective_scale, "")
    meaning = f"{adjective} differences, and the distance d" if has_legs else "the distance d"
    if is_crowded and not scene.view.hidden:  # No label may fit among the points.
        meaning += f" (nearest: {format_rounded(vote.distances[0], 3)})"
    return Overlay(marks, [["distance", meaning.strip()]])


def _choose_routes(fit: Fit, rows: list[int]) -> dict[int, Floats]:
    """Return each row's start, corner and end, shape (3, 2), with few legs on top of each other.

    With one feature, a route is horizontal, at the height of its point.
    """
    scene = fit.scene
    ends = scene.coordinates[rows, :2]
    if scene.kind is Kind.CURVE:
        return {
            row: np.array([[scene.query[0], end[1]], end, end])
            for row, end in zip(rows, ends, strict=True)
        }
    start = np.array(scene.query)
    signs = np.sign(ends - start)
    # A point that is in line with the query has only one route.
    used_directions = [sign.tolist() for sign in signs if not sign.all()]
    routes = {}
    for row, end, (x, y) in zip(rows, ends, signs.tolist(), strict=True):
        is_vertical_first = used_directions.count([0, y]) < used_directions.count([x, 0])
        used_directions.append([0, y] if is_vertical_first else [x, 0])
        corner = [start[0], end[1]] if is_vertical_first else [end[0], start[1]]
        routes[row] = np.array([start, corner, end])
    return routes


def _is_labeled(start: Floats, end: Floats, layout: LabelLayout) -> bool:
    """Return whether the segment is long enough for a label to be read as its own."""
    return bool(np.hypot(*(end - start) / layout.spans) >= _MIN_LABELED_LENGTH)


def _list_sides(start: Floats, end: Floats, inner: Floats, layout: LabelLayout) -> list[Candidate]:
    """Return label positions along a segment, starting on the side that is away from `inner`."""
    dx, dy = (end - start) / layout.spans
    normal = np.array([dy, -dx])
    if normal @ ((inner - start) / layout.spans) > 1e-9:
        normal = -normal
    return [
        (start + fraction * (end - start), side * normal)
        for side in (1, -1)
        for fraction in (0.5, 0.65, 0.35)
    ]
