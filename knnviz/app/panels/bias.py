"""The Bias panel: squared bias, variance and noise against k, for a generated regression."""

import streamlit as st

from knnviz.analysis.bias_variance import decompose_error
from knnviz.analysis.samples import SAMPLE_COUNT, can_sample
from knnviz.app.ui.progress import run_validation
from knnviz.app.ui.widgets import render_chart
from knnviz.drawing.bias import build_bias_chart
from knnviz.drawing.curve import build_chart_figure
from knnviz.drawing.figures import get_font_scale
from knnviz.scene.scene import Scene


def render_bias_panel(scene: Scene) -> None:
    """Render bias, variance and noise against k, or a notice if `scene` cannot be resampled."""
    if not can_sample(scene):
        st.caption("Bias needs the true function. Choose a generated regression under Data.")
        return
    chart_data = build_bias_chart(scene, run_validation(decompose_error, scene))
    render_chart(
        build_chart_figure(chart_data, get_font_scale(scene)),
        "curve",
        "Bias, variance and noise against k",
    )
    edit_note = " Your edits are not in them." if scene.source.edited else ""
    st.caption(
        f"**Bias** is how far the mean of the {SAMPLE_COUNT} fits is from the truth, and "
        "**variance** is how much they differ. With noise, they add up to the true squared "
        f"error.{edit_note}"
    )
