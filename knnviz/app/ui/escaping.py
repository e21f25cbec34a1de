"""Formats users' text as Markdown or HTML, with all markup in it escaped."""

import math
import re
from collections.abc import Iterable, Sequence

import streamlit as st

from knnviz.analysis.formatting import format_target
from knnviz.drawing import palette
from knnviz.drawing.html import Html, render_html
from knnviz.scene.scene import Scene

WORD_JOINER = "\u2060"


def escape_markdown(text: str) -> str:
    """Return Markdown that displays `text` literally, with its whitespace collapsed."""
    # Links, emoji and arrows are detected after unescaping, so a word joiner breaks them up.
    separated = re.sub(r"(?i)(:(?=\S)|@|www(?=\.)|[-<>~](?=[-=>]))", rf"\1{WORD_JOINER}", text)
    return re.sub(
        r"([\\`*_{}\[\]<>#|~$&]|^[-+]|(?<=\d)[.)](?= |$))", r"\\\1", " ".join(separated.split())
    )


def format_target_markdown(scene: Scene, target: float) -> str:
    """Return `target` as Markdown: a number, or a class's marker and name."""
    if scene.is_regression:
        return format_target(scene, target)
    glyph, color = palette.get_marker(int(target)).glyph, palette.get_color(int(target))
    name = escape_markdown(scene.get_class_name(target))
    return f':color[{glyph}]{{foreground="{color}"}}&nbsp;{name}'


def format_target_html(scene: Scene, target: float) -> Html:
    """Return `target` as HTML: a number, or a class's marker and name."""
    name = format_target(scene, target)
    if scene.is_regression:
        return render_html(t"{name}")
    return render_html(t'<span class="name">{format_marker_html(int(target))}&nbsp;{name}</span>')


def format_named_marker(scene: Scene, slot: int) -> Html:
    """Return the marker of class `slot`, with its name only as a tooltip and for screen readers."""
    name = scene.get_class_name(slot)
    hidden_name = t'<span class="knn-unseen">{name}</span>'
    return render_html(t'<span title="{name}">{format_marker_html(slot)}{hidden_name}</span>')


def format_marker_html(slot: int) -> Html:
    glyph, color = palette.get_marker(slot).glyph, palette.get_color(slot)
    return render_html(t'<span aria-hidden="true" style="color:{color}">{glyph}</span>')


def format_span(text: str, css_class: str, strength: float = 1) -> Html:
    """Return `text` in a span of `css_class`, with `strength` as the CSS variable --strength."""
    return render_html(t'<span class="{css_class}" style="--strength:{strength:.2f}">{text}</span>')


def render_table(
    label: str,
    header: Sequence[str],
    rows: Iterable[Sequence[str]],
    active_row_count: float = math.inf,
) -> None:
    """Render an HTML table. Cells are escaped unless `Html`, and inactive rows are grayed out."""
    head = [t"<th>{cell}</th>" for cell in header]
    body = [
        t'<tr class="{"in" if index < active_row_count else "out"}">'
        t"{[t'<td>{cell}</td>' for cell in row]}</tr>"
        for index, row in enumerate(rows)
    ]
    region = (
        t'<div class="knn-table" role="region" tabindex="0" aria-label="{label}">'
        t"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>"
    )
    st.html(render_html(region))
