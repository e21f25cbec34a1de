"""The data set gallery: one row of thumbnails, and the rest in an expander."""

from collections.abc import Callable, Sequence
from functools import cache

import streamlit as st

from knnviz.app.ui.widgets import render_bound_widget
from knnviz.data.catalog import FEATURED, GROUPS, get_short_title
from knnviz.drawing.thumbnails import format_css_url, render_thumbnail

type OnSelect = Callable[[str], None]


def render_featured_sets(selected: str, on_select: OnSelect) -> None:
    """Render the first row of thumbnails. `on_select` receives the clicked data set's name."""
    _render_thumbnails("Data sets", FEATURED, selected, on_select, label_visibility="collapsed")


def render_other_sets(selected: str, on_select: OnSelect) -> None:
    """Render the thumbnails that are not featured, by group."""
    for title, names in GROUPS.items():
        _render_thumbnails(
            title, tuple(name for name in names if name not in FEATURED), selected, on_select
        )


def _render_thumbnails(
    label: str, names: Sequence[str], selected: str, on_select: OnSelect, **options: str
) -> None:
    """Render `names` as pills, which report a click at once. A menu would close first."""
    key = f"sets-{names[0]}"
    # Images go in CSS, because the browser sends the selected label back with every message.
    st.html(_build_thumbnail_css(key, names))
    render_bound_widget(
        st.pills,
        label,
        key,
        selected if selected in names else None,
        lambda name: on_select(name) if name else None,
        options=names,
        format_func=get_short_title,
        required=True,
        wrap=True,
        width="stretch",
        **options,
    )


@cache
def _build_thumbnail_css(key: str, names: Sequence[str]) -> str:
    """Return a style element that gives each pill of the widget `key` its thumbnail."""
    rules = []
    for position, name in enumerate(names, start=1):
        url = format_css_url(render_thumbnail(name))
        rules.append(f".st-key-{key} button:nth-of-type({position}) {{--picture: {url}}}")
    return f"<style>{''.join(rules)}</style>"
