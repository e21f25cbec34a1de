"""Render the figures of the exercises in `formulas` as SVG. None relies on color, for printing."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from knnviz.analysis.formatting import format_rounded
from knnviz.core.arrays import Ints
from knnviz.drawing import palette, svg
from knnviz.drawing.marks import Pen

_WIDTH = 516
_LINE_PEN = Pen("ink", 1.5)
_HIGHLIGHT_PEN = Pen(palette.ACCENT, 3, fill=palette.ACCENT, fill_opacity=0.18)


def _render_label(x: float, y: float, text: str, anchor: str = "middle") -> str:
    return svg.render_text((x, y), text, 20, anchor, "ink")


def _render_box(left: float, top: float, width: float, height: float, pen: Pen) -> str:
    right, bottom = left + width, top + height
    return svg.render_path([[left, top, right, top, right, bottom, left, bottom, left, top]], pen)


def render_confusion_matrix(
    counts: Sequence[Sequence[int]], is_precision: bool, is_solved: bool
) -> str:
    """Return the 2 x 2 `counts` (true label by prediction, spam first) as one dot for each email.

    If `is_solved`, the denominator is outlined: a column if `is_precision`, and otherwise a row.
    """
    left, top, width, height = 130, 70, 186, 130
    parts = [
        _render_label(left + width, 20, "predicted"),
        svg.render_text((18, top + height), "true label", 20, "middle", "ink", turned=True),
    ]
    if is_solved:
        size = (width, 2 * height) if is_precision else (2 * width, height)
        parts.append(_render_box(left, top, *size, _HIGHLIGHT_PEN))
    for row, name in enumerate(("spam", "not spam")):
        parts.append(_render_label(left + (row + 0.5) * width, top - 18, name))
        parts.append(_render_label(left - 8, top + (row + 0.5) * height, name, "end"))
        pen = Pen("ink", 2, fill="paper" if row else "ink")
        for column, count in enumerate(counts[row]):
            x, y = left + column * width, top + row * height
            parts.append(_render_box(x, y, width, height, _LINE_PEN))
            parts += [
                svg.render_circle((x + 21 + 24 * (index % 7), y + 19 + 23 * (index // 7)), 7, pen)
                for index in range(count)
            ]
    return svg.render_document(_WIDTH, 344, "The confusion matrix", "".join(parts))


def render_number_line(values: Ints, query: int, title: str, is_solved: bool) -> str:
    """Return `values` and `query` on an axis. If `is_solved`, a second axis has the z-scores."""
    low, high = 5 * ((min(*values, query) - 1) // 5), 5 * (max(*values, query) // 5 + 1)

    def to_pixel_x(value: float) -> float:
        return float(np.interp(value, (low, high), (30, _WIDTH - 30)))

    def render_axis(y: float, labels: dict[float, str], name: str) -> str:
        ticks = [[to_pixel_x(value), y, to_pixel_x(value), y + 8] for value in labels]
        texts = [_render_label(to_pixel_x(value), y + 24, text) for value, text in labels.items()]
        line = svg.render_path([[30, y, _WIDTH - 30, y], *ticks], _LINE_PEN)
        return "".join([line, *texts, _render_label(_WIDTH / 2, y + 52, name)])

    parts = [render_axis(120, {value: str(value) for value in range(low, high + 1, 5)}, title)]
    for value, count in Counter(values.tolist()).items():
        parts += [
            svg.render_circle((to_pixel_x(value), 108 - 16 * level), 7, Pen(fill="ink"))
            for level in range(count)
        ]
    query_x = to_pixel_x(query)
    parts.append(svg.render_path([[query_x, 36, query_x, 120]], Pen(palette.ACCENT, 3)))
    parts.append(_render_label(query_x, 20, "query"))
    if is_solved:
        scores = {float(values.mean() + z * values.std()): str(z) for z in range(-15, 16)}
        labels = {value: text for value, text in scores.items() if low <= value <= high}
        parts.append(render_axis(215, labels, "standard deviations from the mean"))
        parts.append(svg.render_circle((query_x, 215), 7, Pen(fill=palette.ACCENT)))
    return svg.render_document(_WIDTH, 290 if is_solved else 195, title, "".join(parts))


def render_cube_sides(volume: float, dimension_count: int, is_solved: bool) -> str:
    """Return the square with the area `volume`, and a bar for the side in each dimension count.

    The bar for `dimension_count` is empty unless `is_solved`.
    """
    left, size, side = 110, 260, 260 * volume**0.5
    margin = (size - side) / 2
    parts = [
        _render_box(left, 14, size, size, _LINE_PEN),
        _render_box(left + margin, 14 + margin, side, side, _HIGHLIGHT_PEN),
        _render_label(left - 12, 14 + size / 2, "d = 2", "end"),
        _render_label(left + size + 12, 14 + size / 2, "side 1", "start"),
        _render_label(left + size / 2, margin - 4, f"area {format_rounded(volume)}"),
    ]
    for index, d in enumerate((1, 2, dimension_count)):
        top, length, is_known = 296 + 36 * index, volume ** (1 / d), is_solved or index < 2
        parts.append(_render_box(left, top, size, 22, _LINE_PEN))
        if is_known:
            parts.append(_render_box(left, top, size * length, 22, _HIGHLIGHT_PEN))
        text = f"side {format_rounded(length, 2) if is_known else '?'}"
        parts.append(_render_label(left - 12, top + 11, f"d = {d}", "end"))
        parts.append(_render_label(left + size + 12, top + 11, text, "start"))
    return svg.render_document(_WIDTH, 404, "The side of the cube", "".join(parts))
