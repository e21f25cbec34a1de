"""The Noise panel: each model's validation error as random features are added."""

from functools import partial

import streamlit as st

from knnviz.analysis.formatting import format_count, format_model_error, get_error_name
from knnviz.app.ui.progress import run_validation
from knnviz.app.ui.widgets import render_chart
from knnviz.drawing.noise import build_noise_figure
from knnviz.lessons.experiments import (
    NOISE_FOLDS,
    PANEL_NOISE_COUNTS,
    TOO_FEW_POINTS_MESSAGE,
    compute_noise_errors,
)
from knnviz.scene.scene import Scene


def render_noise_panel(scene: Scene) -> None:
    """Render validation error against noise feature count, or a notice if points are too few."""
    result = run_validation(compute_noise_errors, scene)
    if result is None:
        st.caption(TOO_FEW_POINTS_MESSAGE)
        return
    figure = build_noise_figure(scene, PANEL_NOISE_COUNTS, result.titles, result.errors)
    render_chart(figure, "noise-chart", "Error against the number of noise features")
    format_value = partial(format_model_error, scene)
    heading = (
        f"Validation {get_error_name(scene)} ({NOISE_FOLDS} folds, "
        f"{format_count(result.point_count, 'point')}), with 0 and with {PANEL_NOISE_COUNTS[-1]} "
        "noise features:"
    )
    lines = [
        f"**{format_value(errors[0])}** and **{format_value(errors[-1])}** for {title}"
        for title, errors in zip(result.titles, result.errors, strict=True)
    ]
    definition = "A noise feature has random values, on the scale of the horizontal axis."
    st.caption("  \n".join([heading, *lines, definition]))
