"""The Theory panel: the chart that `View.chart` names."""

import streamlit as st

from knnviz.app.ui.exhibits import render_dimensions_slider, render_exhibit_image
from knnviz.export.exhibits import CHART_METHODS
from knnviz.scene.scene import Scene


def render_chart_panel(scene: Scene) -> None:
    """Render the scene's chart, with a slider for D if it has one, and how it was measured."""
    if scene.view.chart != "sample-size":
        render_dimensions_slider(scene.view)
    render_exhibit_image(scene.view.chart, scene)
    st.caption(CHART_METHODS[scene.view.chart])
