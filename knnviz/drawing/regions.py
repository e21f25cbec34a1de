"""The predicted classes as outlines, which are sharp at any size."""

import numpy as np

from knnviz.core.arrays import Array, Bools
from knnviz.drawing import boundaries, palette
from knnviz.drawing.marks import Area, Pen, Regions

_TIED = 128  # Added to the slot where the vote is tied.
_BOUNDARY = Pen("ink", 1.3, 0.6)
_HATCH_WIDTH, _HATCH_OPACITY, _HATCH_GAP = 1.2, 0.5, 8


def draw_regions(slots: Array, tied: Bools, opacity: float, fade: str | None = None) -> Regions:
    """Return the traced regions of a raster of class `slots`, hatched where `tied`."""
    labels = slots + tied.view(np.uint8) * np.uint8(_TIED) if tied.any() else slots
    traced = boundaries.trace_boundaries(labels) + boundaries.trace_perimeter(labels)
    areas = []
    for label, loops in boundaries.find_loops(traced).items():
        is_tied, slot = divmod(label, _TIED)
        color = palette.get_color(slot)
        hatch = Pen(color, _HATCH_WIDTH, _HATCH_OPACITY) if is_tied else None
        areas.append(Area(loops, Pen(fill=color, fill_opacity=opacity), hatch))
    boundary = [
        index
        for index, (_, left, right) in enumerate(traced)
        if right != boundaries.OUTSIDE and left % _TIED != right % _TIED
    ]
    lines = [border.line for border in traced]
    return Regions(
        len(slots) * boundaries.UNITS_PER_PIXEL, lines, areas, boundary, _BOUNDARY, _HATCH_GAP, fade
    )
