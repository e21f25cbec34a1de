"""The Threshold panel: its slider, with the confusion matrix and the ROC curve that it moves."""

import json

import streamlit as st

from knnviz.analysis.formatting import describe_scheme, format_percent
from knnviz.analysis.roc import OperatingPoint, Roc, compute_roc, explain_missing_roc
from knnviz.app.ui import component
from knnviz.app.ui.progress import run_validation
from knnviz.app.ui.score_tables import format_confusion_cells, render_confusion_matrix
from knnviz.app.ui.widgets import render_chart
from knnviz.drawing.html import render_html
from knnviz.drawing.roc import build_roc_figure
from knnviz.scene.scene import Scene


def render_threshold_panel(scene: Scene) -> None:
    """Render the first model's threshold slider and validation results."""
    if "model" not in scene.locks:
        component.render_element("knn-threshold")
    if (roc := run_validation(compute_roc, scene)) is None:
        st.caption(explain_missing_roc(scene))
        return
    render_confusion_matrix(scene, roc.current.scores)
    render_chart(build_roc_figure(scene, roc), "roc", "The ROC curve")
    st.caption(f"Validation ({describe_scheme(scene)}), at k = {roc.k:,}.")
    with st.container(key="threshold-results", gap=None):
        st.html(render_html(t'<p data-results="{_encode_results(scene, roc)}"></p>'))
        component.render_element("knn-threshold-results")


def _encode_results(scene: Scene, roc: Roc) -> str:
    """Return the results at each threshold as JSON, for threshold_results.js to look up."""

    def describe_point(threshold: float | None, point: OperatingPoint) -> dict[str, object]:
        return {
            "threshold": threshold,
            "location": [round(point.false_positive_rate, 4), round(point.true_positive_rate, 4)],
            "label": f"accuracy {format_percent(point.scores.accuracy)}",
            "cells": format_confusion_cells(point.scores),
        }

    points = [(scene.models[0].threshold, roc.current), *roc.by_threshold.items()]
    return json.dumps([describe_point(*pair) for pair in points], separators=(",", ":"))
