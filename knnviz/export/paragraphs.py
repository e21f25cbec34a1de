"""Lays out text in a box. SVG doesn't wrap lines, so their widths are estimated here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from knnviz.drawing import svg
from knnviz.estimators.encoding import split_graphemes

_LINE_HEIGHT = 1.3
# Draws into a paragraph's indent, given the first line's left end and the type size.
Symbol = Callable[[float, float, float], str]


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float


@dataclass(frozen=True)
class Paragraph:
    """A paragraph of text. `scale` and `indent` are in units of the font size."""

    text: str
    scale: float = 1
    color: str = svg.FOREGROUND
    bold: bool = False
    indent: float = 0
    symbol: Symbol | None = None


SPACER = Paragraph("", 0.5)


def fit_paragraphs(paragraphs: Sequence[Paragraph], box: Box, size: float) -> str:
    """Return `paragraphs` as SVG, at font `size` or as much smaller as they need to fit `box`."""
    while True:
        svg_parts, height = _lay_out_paragraphs(paragraphs, box, size)
        if height <= box.height:
            return svg_parts
        size *= 0.93


def _lay_out_paragraphs(
    paragraphs: Sequence[Paragraph], box: Box, size: float
) -> tuple[str, float]:
    """Return the SVG of `paragraphs` at font `size`, and its height."""
    svg_parts, top = [], box.top
    for paragraph in paragraphs:
        font_size, indent = size * paragraph.scale, size * paragraph.indent
        step = font_size * _LINE_HEIGHT
        if paragraph.symbol:
            svg_parts.append(paragraph.symbol(box.left, top + step / 2, size))
        weight = "bold" if paragraph.bold else None
        max_width = (box.width - indent) / font_size / (1.1 if paragraph.bold else 1)
        for line in wrap_text(paragraph.text, max_width):
            position = box.left + indent, top + step / 2
            svg_parts.append(
                svg.render_text(
                    position, line, font_size, "start", paragraph.color, font_weight=weight
                )
            )
            top += step
    return "".join(svg_parts), top - box.top


def wrap_text(text: str, max_width: float) -> list[str]:
    """Return lines of at most `max_width` ems, broken at spaces or inside an overlong word.

    >>> wrap_text("one two three", 5), wrap_text("一二三四五", 3.5)
    (['one two', 'three'], ['一二三', '四五'])
    """
    lines, used = [""], 0.0
    for word in text.split():
        for piece in split_graphemes(word) if svg.estimate_text_width(word) > max_width else [word]:
            width = svg.estimate_text_width(piece)
            if lines[-1] and used + width > max_width:
                lines.append("")
                used = 0
            lines[-1] += piece
            used += width
        lines[-1] += " "
        used += svg.estimate_text_width(" ")
    return [line.rstrip() for line in lines]
