"""The panel registry, and the tab bar that selects a panel."""

__lazy_modules__ = ["knnviz.app.panels"]  # Each panel is imported when it is first rendered.

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import streamlit as st

from knnviz.analysis.scores import format_validation_error
from knnviz.app.panels import (
    arithmetic,
    bias,
    chart,
    curve,
    errors,
    mistakes,
    noise,
    search,
    sentences,
    threshold,
    tuning,
)
from knnviz.app.ui import component
from knnviz.app.ui.progress import run_validation
from knnviz.app.ui.session_access import get_session
from knnviz.app.ui.widgets import OptionWidgets
from knnviz.drawing.html import render_html
from knnviz.scene import edits
from knnviz.scene.kind import Kind
from knnviz.scene.positive_class import supports_threshold
from knnviz.scene.scene import Scene


class Panel(NamedTuple):
    title: str
    render: Callable[[Scene], None]
    is_available: Callable[[Scene], bool] = lambda scene: True


# By `View.panel`. The lambdas defer the lazy imports, which any use of a module's name triggers.
_PANELS = {
    "curve": Panel("Error against k", lambda scene: curve.render_curve_panel(scene)),
    "arithmetic": Panel("Arithmetic", lambda scene: arithmetic.render_arithmetic_panel(scene)),
    "errors": Panel("Scores", lambda scene: errors.render_errors_panel(scene)),
    "threshold": Panel(
        "Threshold",
        lambda scene: threshold.render_threshold_panel(scene),
        lambda scene: (
            supports_threshold(scene)
            and (scene.view.panel == "threshold" or scene.models[0].threshold is not None)
        ),
    ),
    "tuning": Panel(
        "Tuning",
        lambda scene: tuning.render_tuning_panel(scene),
        lambda scene: scene.kind.is_table or (scene.on_board and scene.view.panel == "tuning"),
    ),
    "mistakes": Panel(
        "Mistakes",
        lambda scene: mistakes.render_mistakes_panel(scene),
        lambda scene: scene.kind is Kind.DIGITS,
    ),
    "bias": Panel(
        "Bias",
        lambda scene: bias.render_bias_panel(scene),
        lambda scene: scene.on_board and scene.is_regression and scene.view.samples,
    ),
    "search": Panel(
        "Search",
        lambda scene: search.render_search_panel(scene),
        lambda scene: scene.on_board and scene.view.tree_search,
    ),
    "noise": Panel(
        "Noise",
        lambda scene: noise.render_noise_panel(scene),
        lambda scene: scene.on_board and scene.view.noise_features,
    ),
    "chart": Panel(
        "Theory",
        lambda scene: chart.render_chart_panel(scene),
        lambda scene: scene.on_board and scene.view.chart != "none",
    ),
}


def list_panel_titles(scene: Scene) -> dict[str, str]:
    """Return the titles of the panels that are available for `scene`, by name."""
    titles = {name: panel.title for name, panel in _PANELS.items() if panel.is_available(scene)}
    return (
        titles if scene.validation.scoring == "accuracy" else titles | {"curve": "Score against k"}
    )


def _resolve_panel_name(scene: Scene) -> str:
    """Return the name of the selected panel, or "curve" if that one is unavailable."""
    return scene.view.panel if scene.view.panel in list_panel_titles(scene) else "curve"


def render_tabs(scene: Scene) -> None:
    """Render the tab bar, and the element that moves the curve's marker to k."""
    # Pills, styled as tabs: st.tabs searches the chart's whole SVG whenever the page changes.
    view = scene.view.replace_fields(panel=_resolve_panel_name(scene))
    # Leaving the Search tab finishes the search, since the other tabs describe the final vote.
    fields = OptionWidgets(
        "view", view, partial(get_session().edit_scene, edits.set_view, search_step=0)
    )
    fields.render_pills("Panel", "panel", list_panel_titles(scene), label_visibility="collapsed")
    with st.container(key="marker"):
        component.render_element("knn-marker")


def render_selected_panel(scene: Scene) -> None:
    """Render the selected panel, or a placeholder while the answer is hidden."""
    name = _resolve_panel_name(scene)
    with st.container(key="validation-errors"):
        if scene.on_board and len(scene.models) > 1 and not scene.view.hidden:
            _send_validation_errors(scene)
    with st.container(key=f"panel-{name}", gap="xsmall"):
        if scene.view.hidden:
            st.caption("Hidden until the answer is revealed.")
        elif name == "arithmetic" and scene.kind is Kind.SENTENCES:
            sentences.render_sentence_arithmetic(scene)
        else:
            _PANELS[name].render(scene)


def _send_validation_errors(scene: Scene) -> None:
    """Send each model's validation error, which board.js copies to the model's title.

    Validation can take longer than a frame, so it is computed with the panels.
    """
    first, second = (run_validation(format_validation_error, scene, index) for index in (0, 1))
    st.html(render_html(t"<p>{first}</p><p>{second}</p>"))
