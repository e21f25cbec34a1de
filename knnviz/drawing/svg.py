"""Builds SVG elements as strings. Users' text enters only through `render_text` and attributes."""

import re
import unicodedata
from functools import lru_cache
from html import escape
from typing import Any

import numpy as np

from knnviz.cancellation.checkpoints import yield_to_scheduler
from knnviz.drawing.marks import Pen, Style
from knnviz.estimators.encoding import split_graphemes

FOREGROUND, MUTED, BACKGROUND = "#1d1f2b", "#5c5f6e", "#ffffff"
FONT = "Arial, Helvetica, 'Liberation Sans', sans-serif"

_COLORS: dict[str | None, str] = {"ink": FOREGROUND, "paper": BACKGROUND, None: "none"}
_FORBIDDEN_IN_XML = re.compile(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


def render_element(tag: str, content: str = "", **attributes: object) -> str:
    """Return an element around the markup `content`. An attribute of None is left out.

    >>> render_element("path", stroke_width=1 / 3, fill=None)
    '<path stroke-width="0.33"></path>'
    """
    markup = "".join(
        f' {name.replace("_", "-")}="{_format_attribute(value)}"'
        for name, value in attributes.items()
        if value is not None
    )
    return f"<{tag}{markup}>{content}</{tag}>"


def _format_attribute(value: object) -> str:
    return f"{round(value, 2):g}" if isinstance(value, float) else escape(str(value))


def render_document(
    width: int, height: int, description: str, content: str, zoom: float = 1
) -> str:
    """Return a self-contained SVG document with a white background."""
    background = render_element("rect", width=width, height=height, fill=BACKGROUND)
    return render_element(
        "svg",
        background + content,
        xmlns="http://www.w3.org/2000/svg",
        width=round(width * zoom),
        height=round(height * zoom),
        viewBox=f"0 0 {width} {height}",
        font_family=FONT,
        stroke_linejoin="round",
        role="img",
        aria_label=description,
    )


def translate_group(content: str, position: Any, zoom: float) -> str:
    """Return `content` scaled by `zoom` and translated to `position`."""
    return render_element(
        "g", content, transform=f"translate({_format_points(position)}) scale({zoom:.4g})"
    )


def render_text(
    position: Any,
    text: str,
    size: float,
    anchor: str,
    color: str,
    turned: bool = False,
    **style: object,
) -> str:
    """Return one escaped line of text, vertically centered on `position`."""
    return render_element(
        "text",
        escape(_FORBIDDEN_IN_XML.sub(" ", text)),
        x=position[0],
        y=position[1] + 0.35 * size,
        font_size=size,
        text_anchor=anchor,
        fill=_COLORS.get(color, color),
        transform=f"rotate(-90 {_format_points(position)})" if turned else None,
        **style,
    )


def render_path(lines: list[Any], pen: Pen) -> str:
    return _render_shape("path", pen, d="".join(f"M{_format_points(line)}" for line in lines))


def render_circle(position: Any, radius: float, pen: Pen) -> str:
    return _render_shape("circle", pen, cx=position[0], cy=position[1], r=radius)


def render_marker(position: Any, style: Style, radius: float, pen: Pen) -> str:
    """Render a marker at `position`: a polygon of `style.corners`, or a circle if that is None."""
    if style.corners is None:
        return _render_shape(
            "circle",
            pen,
            style.color,
            cx=position[0],
            cy=position[1],
            r=radius,
            paint_order="stroke",
        )
    corners = np.add(position, np.multiply(style.corners, (radius, -radius)))
    return _render_shape(
        "polygon", pen, style.color, points=_format_points(corners), paint_order="stroke"
    )


def _render_shape(tag: str, pen: Pen, own_color: str = FOREGROUND, **geometry: object) -> str:
    """Render a `tag` element styled by `pen`, in which the color "own" resolves to `own_color`."""
    yield_to_scheduler()
    colors = _COLORS | {"own": own_color}
    return render_element(
        tag,
        "",
        **geometry,
        fill=colors.get(pen.fill, pen.fill),
        fill_opacity=pen.fill_opacity if pen.fill_opacity < 1 else None,
        stroke=colors.get(pen.stroke, pen.stroke),
        stroke_width=pen.width,
        stroke_opacity=pen.opacity if pen.opacity < 1 else None,
        stroke_dasharray=" ".join(map(str, pen.dash)) or None,
    )


def _format_points(points: Any) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in np.reshape(points, (-1, 2)).tolist())


@lru_cache(maxsize=256)
def estimate_text_width(text: str, is_bold: bool = False) -> float:
    """Estimate the width of `text` in ems, on the wide side, since the viewer's font is unknown."""
    return sum(map(_estimate_glyph_width, split_graphemes(text))) * (1.1 if is_bold else 1)


def _estimate_glyph_width(character: str) -> float:
    """Estimate the width in ems of `character`, a base character and its combining marks."""
    first = character[0]
    if first in " fijlrtI.,:;!'()/":
        return 0.34
    if first.isascii():
        return 1.02 if first in "mwMW@%" else 0.78 if first.isupper() or first == "&" else 0.58
    if unicodedata.category(first) == "So":  # Emoji, among other symbols.
        return 1.4
    if first.islower():
        return 0.85
    spacing_marks = sum(unicodedata.category(mark) in ("Mc", "Lo") for mark in character[1:])
    return 1.08 * (1 + spacing_marks)
