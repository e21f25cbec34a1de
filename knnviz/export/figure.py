"""The board as SVG, with its verdict, legend and settings: for a slide, or for a notebook."""

from functools import partial

from knnviz.analysis.fit import Fit, create_displayed_fits
from knnviz.analysis.formatting import (
    describe_scheme,
    format_count,
    format_exact,
    get_positive_name,
)
from knnviz.analysis.models import format_model_title, get_model_kind
from knnviz.analysis.scores import format_validation_error
from knnviz.analysis.verdict import build_verdict
from knnviz.data.catalog import BOARD_TITLES, FIXED_SETS
from knnviz.drawing import svg
from knnviz.drawing.marks import ColorBar, Markers, Pane, Pen, Style
from knnviz.drawing.painter import Painter
from knnviz.drawing.picture import build_styles, draw_board, draw_query
from knnviz.export.paragraphs import SPACER, Box, Paragraph, Symbol, fit_paragraphs
from knnviz.scene.scene import Scene

_KEY_NAMES = {
    "tied": "Hatched",
    "dots": "Dotted",
    "held": "Hollow",
    "truth": "Dashed",
    "ring": "Ringed",
    "new": "Small ?",
    "samples": "Faint violet",
    "cells": "Thin lines",
    "measured": "Green boxes",
    "skipped": "Gray boxes",
    "distance": "Lines",
    "unit": "Black bars",
    "residual": "Vertical lines",
    "note": "Note",
}
_TIE_RULES = {"nearest": "ties to the nearest", "first": "ties to the first class"}
_BAR_LENGTH = 9  # in units of the type size


def render_board_slide(
    scene: Scene, shown_width: int = 1920, with_query: bool = True, title: str | None = None
) -> str:
    """Return the board as a self-contained SVG, with no ids or style sheet to clash with a page."""
    fits, with_query = create_displayed_fits(scene), with_query and scene.view.query
    board = draw_board(fits, 1024 if shown_width > 1024 else 512, with_query)
    side = 460 if len(fits) == 1 else 410
    painters = [Painter(board, pane, build_styles(scene), side, side) for pane in board.panes]
    legend = _build_legend(scene, board.panes, painters[0], with_query)
    heading = [Paragraph(title, 1.3, bold=True), SPACER] if title else []
    if len(fits) == 1:
        paragraphs = [
            *heading,
            *describe_prediction(fits[0], with_query),
            SPACER,
            *_build_color_bar(board.panes[0].bar),
            *legend,
        ]
        parts = [
            painters[0].paint(110, 45, 950 / (side + board.footer_height)),
            fit_paragraphs(paragraphs, Box(1130, 45, 740, 1000), 32),
        ]
    else:
        parts = [fit_paragraphs(heading + legend, Box(1530, 40, 365, 1000), 27)]
        for index, (fit, painter) in enumerate(zip(fits, painters, strict=True)):
            left = 85 + 750 * index
            paragraphs = describe_prediction(fit, with_query)
            if not scene.view.hidden and (error := format_validation_error(scene, index)):
                paragraphs.append(Paragraph(error))
            paragraphs += _build_color_bar(painter.pane.bar)
            parts.append(painter.paint(left, 40, 650 / (side + board.footer_height)))
            parts.append(fit_paragraphs(paragraphs, Box(left, 760, 650, 305), 27))
    return svg.render_document(1920, 1080, title or "The board", "".join(parts), shown_width / 1920)


def build_legend_entry(text: str, symbol: Symbol) -> Paragraph:
    return Paragraph(text, indent=1.4, symbol=symbol)


def _build_note(text: str) -> Paragraph:
    return Paragraph(text, 0.8, svg.MUTED)


def describe_prediction(fit: Fit, with_query: bool) -> list[Paragraph]:
    """Return the verdict and the model's settings, or only the settings if the answer is hidden."""
    title = format_model_title(fit.settings, fit.k)
    if fit.threshold is not None:
        title += f" for {get_positive_name(fit.scene)}"
    elif not fit.scene.is_regression and get_model_kind(fit).has_k:
        title += f", {_TIE_RULES[fit.settings.ties]}"
    settings = Paragraph(title, bold=True)
    if fit.scene.view.hidden or not with_query:
        return [settings]
    summary = build_verdict(fit)
    headline = Paragraph(summary.headline, 1.7, bold=True)
    return [headline, Paragraph(summary.reason), *map(_build_note, summary.notes), settings]


def _build_color_bar(bar: ColorBar | None) -> list[Paragraph]:
    """Build the legend paragraphs for `bar`, or [] if it is None."""
    if bar is None:
        return []
    (low, high), colors = bar.ends, bar.colors

    def render_strip(left: float, middle: float, size: float) -> str:
        # A gradient would need an id, which two pictures in one page could not share.
        step = size * _BAR_LENGTH / len(colors)
        band = {"y": middle - size * 0.35, "width": step, "height": size * 0.7}
        bands = (
            svg.render_element("rect", "", x=left + index * step, fill=color, **band)
            for index, color in enumerate(colors)
        )
        return svg.render_element("g", "".join(bands), shape_rendering="crispEdges")

    label = f"{bar.name}: {low} to {high}"
    return [Paragraph(label, 0.8, indent=_BAR_LENGTH + 0.5, symbol=render_strip), SPACER]


def _build_legend(
    scene: Scene, panes: list[Pane], painter: Painter, with_query: bool
) -> list[Paragraph]:
    """Build the legend: the classes, the query if `with_query`, the panes' keys and the source."""
    entries = [
        build_legend_entry(name, partial(render_marker_symbol, painter.styles[slot]))
        for slot, name in scene.classes
    ]
    if with_query:
        query = f"query ({', '.join(map(format_exact, scene.query))})"
        entries.append(build_legend_entry(query, partial(_render_query_symbol, scene, painter)))
    return [*entries, SPACER, *map(_build_note, format_keys(panes)), *describe_source(scene)]


def format_keys(panes: list[Pane]) -> list[str]:
    """Return the distinct legend keys of `panes` as text, each with the name of its symbol."""
    keys = (f"{_KEY_NAMES[symbol]}: {meaning}" for pane in panes for symbol, meaning in pane.keys)
    return list(dict.fromkeys(keys))


def render_marker_symbol(style: Style, left: float, middle: float, size: float) -> str:
    return svg.render_marker((left + size / 2, middle), style, size / 3, Pen(fill="own"))


def _render_query_symbol(
    scene: Scene, painter: Painter, left: float, middle: float, size: float
) -> str:
    """Render the board's query marker as a legend symbol of width `size`, starting at `left`."""
    markup = painter.render_marks(
        [mark for mark in draw_query(scene) if not isinstance(mark, Markers)]
    )
    return svg.translate_group(
        svg.translate_group(markup, -painter.query, 1), (left + size / 2, middle), size / 24
    )


def describe_source(scene: Scene) -> list[Paragraph]:
    """Return the notes on the data set: its name, size, validation scheme and credit."""
    source = scene.source
    title = BOARD_TITLES.get(source.name, source.title) + (", edited" if source.edited else "")
    lines = [f"{title}. {format_count(len(scene.points), 'point')}, {describe_scheme(scene)}."]
    if source.name in FIXED_SETS:
        lines.append(FIXED_SETS[source.name].credit)
    return [_build_note(line) for line in lines]
