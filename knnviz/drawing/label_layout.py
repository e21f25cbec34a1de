"""Positions text labels on the board, so that they overlap neither each other nor a marker."""

from collections.abc import Iterable, Sequence

import numpy as np

from knnviz.core.arrays import Floats
from knnviz.drawing.marks import Length, Mark, Places, Texts
from knnviz.drawing.svg import estimate_text_width
from knnviz.scene.scene import Scene

# A location in data units, and the direction from it to the label, with y up.
type Candidate = tuple[Floats, Sequence[float] | Floats]

FONT_SIZE = 16
DIRECTIONS = ((0, 1), (1, 0), (0, -1), (-1, 0), (1, 1), (1, -1), (-1, 1), (-1, -1))
# The plot sizes that are tried, in pixels before any zoom: a phone or a projector, and a laptop.
_PLOT_SIZES = (320, 440)
_MIN_PLOT_SIZE = 240  # A smaller plot has no labels.
_MARKER_RADIUS, _QUERY_RADIUS, _PADDING = 6, 10, 3


class LabelLayout:
    """Collects labels for one pane, each at the first of its candidate positions that is free.

    The markers, the `query` and the point labels among `existing_marks` are occupied initially.
    """

    def __init__(self, scene: Scene, query: list[float], existing_marks: list[Mark]) -> None:
        self._low, high = np.array(scene.ranges[:2]).T
        self.spans = high - self._low
        points = self.to_fractions(scene.coordinates[:, :2])
        # A row per box: its anchor as fractions, then its offset and half size in pixels.
        boxes = [
            np.hstack([points, np.tile([0, 0, _MARKER_RADIUS, _MARKER_RADIUS], (len(points), 1))]),
            np.array([*self.to_fractions(np.array(query)), 0, 0, _QUERY_RADIUS, _QUERY_RADIUS]),
        ]
        for mark in existing_marks:
            if isinstance(mark, Texts):
                gap = mark.places.gap.pixels + mark.places.gap.radii * _MARKER_RADIUS
                boxes += [
                    np.hstack([points[row], np.multiply(away, gap), _measure_text(text, mark.size)])
                    for row, away, text in zip(
                        mark.places.at, mark.places.away, mark.words, strict=False
                    )
                    if isinstance(row, int)
                ]
        self._boxes = np.vstack(boxes)
        self.texts = Texts(Places([], [], Length(1), []), [], FONT_SIZE, 700, "ink", halo=4)

    def to_fractions(self, locations: Floats) -> Floats:
        """Convert `locations` from data units to fractions of the plot, from its lower left."""
        return (locations - self._low) / self.spans

    def add_label(self, text: str, candidates: Iterable[Candidate], gap: float = 5) -> bool:
        """Add `text`, `gap` pixels from the first free candidate. Return whether any was free."""
        half_size, candidates = _measure_text(text, FONT_SIZE), list(candidates)
        for size in _PLOT_SIZES:
            centers = self._boxes[:, :2] * size + self._boxes[:, 2:4]
            for location, direction in candidates:
                unit = np.divide(direction, np.hypot(*direction))
                offset = unit * (gap + np.abs(unit) @ half_size)
                anchor = self.to_fractions(location)
                center = anchor * size + offset
                is_inside = (np.abs(center - size / 2) + half_size <= size / 2).all()
                overlaps = np.abs(centers - center) < self._boxes[:, 4:] + half_size + _PADDING
                if is_inside and not overlaps.all(axis=1).any():
                    self._boxes = np.vstack([self._boxes, [*anchor, *offset, *half_size]])
                    self.texts.words.append(text)
                    self.texts.places.at.append([float(f"{value:.12g}") for value in location])
                    self.texts.places.away.append(offset.round(1).tolist())
                    self.texts.places.needs.append(
                        _MIN_PLOT_SIZE if size == _PLOT_SIZES[0] else size
                    )
                    return True
        return False


def _measure_text(text: str, font_size: float) -> Floats:
    """Return half the width and half the height of the bold `text`, in pixels."""
    return np.array([estimate_text_width(text) / 2, 0.4]) * font_size
