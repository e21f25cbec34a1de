"""The size of an exhibit, and the parts that all exhibits share."""

import textwrap

from knnviz.drawing import svg
from knnviz.drawing.marks import Pen
from knnviz.export.curve import render_line_symbol

WIDTH, HEIGHT, FONT_SIZE = 700, 640, 22
ZOOM = 1.8  # Of a painter, whose type is 12 pixels.

type Drawing = tuple[str, str]  # A description, and SVG elements.


def render_line(text: str, top: float, center: float = WIDTH / 2, **style: object) -> str:
    """Return one line of `text`, centered on (`center`, `top`)."""
    return svg.render_text((center, top), text, FONT_SIZE, "middle", "ink", False, **style)


def draw_notice(text: str) -> Drawing:
    """Draw `text`, which says why there is no figure."""
    lines = enumerate(textwrap.wrap(text, 50))
    return text, "".join(render_line(line, HEIGHT / 2 + 30 * index) for index, line in lines)


def render_legend(pens: dict[str, Pen], top: float = 22) -> str:
    """Return a legend of `pens` by name, in two columns."""
    parts = []
    for index, (name, pen) in enumerate(pens.items()):
        left, middle = 110 + 290 * (index % 2), top + 30 * (index // 2)
        parts += [
            render_line_symbol(pen, left, middle, 36),
            svg.render_text((left + 46, middle), name, FONT_SIZE, "start", "ink"),
        ]
    return "".join(parts)
