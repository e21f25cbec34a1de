"""The curve panel: training and validation error or score against k. A click on it sets k."""

from functools import partial

import streamlit as st

from knnviz.analysis import ground_truth
from knnviz.analysis.curve import Curve, compute_curve, compute_max_k, explain_missing_curve
from knnviz.analysis.formatting import (
    describe_curve_name,
    describe_scheme,
    format_curve_value,
    get_curve_name,
    join_names,
)
from knnviz.analysis.models import format_model_title
from knnviz.analysis.scores import BaselineWarning, compute_model_value, find_baseline_warning
from knnviz.app.ui.escaping import escape_markdown
from knnviz.app.ui.progress import run_validation
from knnviz.app.ui.threshold_button import render_threshold_button
from knnviz.app.ui.widgets import apply_edit_and_rerun, render_chart
from knnviz.drawing.curve import build_curve_figure, compute_second_line, compute_true_line
from knnviz.scene import edits
from knnviz.scene.scene import Scene

_MAX_LISTED_TIES = 4


def render_curve_panel(scene: Scene) -> None:
    """Render the first model's error or score against k, or the reason why there is no curve."""
    # The curve is the same for every k. Normalizing k lets a running job survive a change of k.
    curve = run_validation(compute_curve, edits.set_model(scene, 0, k=1), 0)
    if curve is None:
        st.caption(explain_missing_curve(scene))
        return
    is_locked = "model" in scene.locks
    alt = f"Training and validation {get_curve_name(scene, curve.scoring)} against k"
    baseline, true_errors = (
        compute_second_line(scene, run_validation),
        compute_true_line(scene, run_validation),
    )
    render_chart(build_curve_figure(scene, curve, baseline, true_errors), "curve", alt)
    st.caption(_format_summary(scene, curve) + ("" if is_locked else " Click the curve to set k."))
    if warning := find_baseline_warning(scene, curve):
        _render_baseline_warning(scene, warning)
    for note in _list_notes(scene, curve):
        st.caption(note)


def _render_baseline_warning(scene: Scene, warning: BaselineWarning) -> None:
    """Render `warning`, with buttons for the remedies that apply and are not locked."""
    with st.container(key="baseline-warning", gap="xsmall"):
        st.caption(f":material/warning: {escape_markdown(warning.sentence)}")
        if not warning.is_imbalanced:
            return
        with st.container(horizontal=True, gap="xsmall"):
            if "validation" not in scene.locks:
                st.button(
                    "Use balanced accuracy",
                    help="The mean of the classes' recalls, so that a rare class counts equally",
                    on_click=partial(apply_edit_and_rerun, edits.set_scoring, "balanced_accuracy"),
                )
            render_threshold_button(scene)


def _list_notes(scene: Scene, curve: Curve) -> list[str]:
    """Return a sentence for each requested line or score that the chart cannot show."""
    notes, chosen = [], scene.validation.scoring
    if chosen != curve.scoring and not scene.is_regression:
        name = escape_markdown(describe_curve_name(scene, chosen))
        notes.append(
            f"This is the error: {name} needs that class and another, in training and validation."
        )
    if curve.scoring == "roc_auc" and scene.models[-1].kind != "knn":
        notes.append("ROC AUC is computed for kNN only.")
    if scene.view.true_error:
        is_score = curve.scoring != "accuracy"
        reason = "The true error is drawn only when the score is accuracy." if is_score else ""
        notes.append(reason or ground_truth.explain_unknown(scene))
    return [note for note in notes if note]


def _format_summary(scene: Scene, curve: Curve) -> str:
    """Return the caption: the validation value at the best k, and of each compared model."""
    parts, format_value = [], partial(format_curve_value, scene, curve.scoring)
    if len(scene.models) > 1:
        for index, model in enumerate(scene.models):
            if (value := run_validation(compute_model_value, scene, index)) is not None:
                title = format_model_title(model, min(model.k, compute_max_k(scene)))
                parts.append(f"**{format_value(value)}** for {title}")
    parts.append(f"**{format_value(curve.best_value)}** at the best k, {curve.best_k}")
    name = escape_markdown(describe_curve_name(scene, curve.scoring))
    heading = f"Validation {name} ({describe_scheme(scene)}):"
    separator = "  \n" if len(parts) > 1 else " "
    return f"{separator.join([heading, *parts])}.{_format_ties(curve)}"


def _format_ties(curve: Curve) -> str:
    """Return a sentence that lists the values of k tied with the best, or "" if there are none."""
    names = [str(k) for k in curve.tied_ks]
    if len(names) > _MAX_LISTED_TIES:
        names[_MAX_LISTED_TIES - 1 :] = [f"{len(names) - _MAX_LISTED_TIES + 1} more"]
    return f" Tied with it: k = {join_names(names)}." if names else ""
