"""Shows what the axes' units do to a distance: a scale bar for each, and the neighborhood."""

import re

import numpy as np

from knnviz.analysis import shapes
from knnviz.analysis.fit import Fit
from knnviz.analysis.formatting import format_rounded
from knnviz.analysis.results import Vote
from knnviz.core.metrics.minkowski import ColumnMetric
from knnviz.drawing.label_layout import LabelLayout
from knnviz.drawing.marks import Pen
from knnviz.drawing.overlays import Overlay, draw_path

# In fractions of the plot's width.
_INSET, _MAX_BAR_LENGTH, _CAP_SIZE = 0.035, 0.75, 0.012
_TIME_UNITS = ("years", "months", "weeks", "days", "hours", "minutes", "seconds")


def draw_scale_bars(fit: Fit, vote: Vote, layout: LabelLayout) -> Overlay:
    """Return a bar along each feature's axis, all of the same distance, labeled in `layout`.

    Cosine and Mahalanobis distance have none, since they don't measure each feature separately.
    """
    scene, metric = fit.scene, vote.metric
    factors = np.ones(len(scene.columns)) if metric.factors is None else metric.factors
    if not isinstance(metric, ColumnMetric) or not factors.any():
        return Overlay([], [])
    features = np.flatnonzero(factors)  # A scaled constant feature adds no distance.
    max_distance = _MAX_BAR_LENGTH * float((layout.spans[features] * factors[features]).min())
    distance = 10.0 ** np.floor(np.log10(max_distance))
    origin = np.array(scene.ranges[:2])[:, 0] + _INSET * layout.spans
    lines = []
    for feature in features:
        along, across = np.eye(2)[[feature, 1 - feature]]
        length = distance / factors[feature]
        end, cap = origin + along * length, across * layout.spans * _CAP_SIZE
        lines += [np.array([origin, end]), np.array([end - cap, end + cap])]
        candidates = [(origin + along * length * part, across) for part in (0.5, 0.8, 1, 0.25)]
        text = _format_quantity(length, scene.columns[feature].name)
        # The vertical bar's label starts at its top, clear of the horizontal bar.
        layout.add_label(text, [(end, np.array([1, 0.6]))] * feature + candidates, gap=7)
    meaning = f"each is a distance of {format_rounded(distance, 3)}"
    return Overlay([draw_path(scene, lines, Pen("ink", 3))], [["unit", meaning]])


def label_neighborhood(fit: Fit, vote: Vote, layout: LabelLayout) -> None:
    """Add the neighborhood's name and radius to `layout`, beside its outline."""
    outline = shapes.compute_neighborhood_outline(fit, vote)
    # The outline of one feature has only corners, so each edge is subdivided.
    vertices = np.linspace(outline[:-1], outline[1:], 4, endpoint=False).reshape(-1, 2)
    vertices = vertices[(np.abs(layout.to_fractions(vertices) - 0.5) < 0.5).all(axis=1)]
    query = fit.scene.query
    vertices = vertices[np.lexsort([-vertices[:, 1], np.abs(vertices[:, 0] - query[0])])]
    candidates = [
        (vertex, (0, np.sign(vertex[1] - query[1]) or 1) if len(query) == 2 else (side, 0))
        for vertex in vertices[:: max(1, len(vertices) // 64)]
        for side in [np.sign(vertex[0] - query[0]) or 1]
    ]
    text = f"neighborhood: d ≤ {format_rounded(vote.distances[vote.k - 1], 3)}"
    if not layout.add_label(text, candidates):
        layout.add_label("neighborhood", candidates)


def _format_quantity(value: float, column_name: str) -> str:
    """Format `value` with the unit in the parentheses that end `column_name`, if there are any.

    >>> _format_quantity(1, "age (years)"), _format_quantity(0.25, "x")
    ('1 year', '0.25 in x')
    """
    number = format_rounded(value, 3)
    if not (match := re.search(r"\(([^()]{1,12})\)\Z", column_name)):
        return f"{number} in {column_name}" if len(column_name) <= 12 else number
    return f"{number} {match[1][:-1] if number == '1' and match[1] in _TIME_UNITS else match[1]}"
