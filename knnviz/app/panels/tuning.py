"""The Tuning panel: forward selection of features, and a comparison of the hyperparameters."""

from functools import partial
from itertools import batched
from typing import Any

import streamlit as st

from knnviz.analysis import tuning
from knnviz.analysis.curve import compute_max_k, explain_missing_curve, get_validation_rows
from knnviz.analysis.formatting import (
    SCALE_ADJECTIVES,
    describe_scheme,
    format_count,
    format_curve_value,
    get_curve_name,
)
from knnviz.app.ui.escaping import render_table
from knnviz.app.ui.progress import run_validation
from knnviz.app.ui.widgets import apply_edit_and_rerun, render_lazy_expander
from knnviz.core.metrics import METRICS
from knnviz.core.voting import WEIGHTS
from knnviz.drawing.html import Html, render_html
from knnviz.scene import edits, features
from knnviz.scene.points import TEST
from knnviz.scene.scene import Scene


def render_tuning_panel(scene: Scene) -> None:
    """Render the comparison. A table also has forward selection, and runs each only on request."""
    if not compute_max_k(scene):
        st.caption(explain_missing_curve(scene))
    elif scene.on_board:
        _render_settings(scene)
    else:
        render_lazy_expander("Select features", partial(_render_selection, scene))
        render_lazy_expander("Compare settings", partial(_render_settings, scene))


def _render_selection(scene: Scene) -> None:
    """Render each step of forward selection, and the button that applies the best subset."""
    result = run_validation(tuning.select_scene_features, scene)
    if result is None:
        st.caption(explain_missing_curve(scene))
        return
    columns, best_index = features.list_all_columns(scene), result.best_index
    subset = sorted(step.column for step in result.trials[: best_index + 1])
    label = f"Use the best subset ({format_count(len(subset), 'feature')})"
    is_in_use = tuple(subset) == features.get_included_indices(scene)
    _render_apply_button(scene, label, is_in_use, features.set_features, subset)
    rows = [
        [str(index + 1), columns[step.column].name, _format_value(scene, result, index)]
        for index, step in enumerate(result.trials)
    ]
    header = ["#", "feature added", get_curve_name(scene, result.scoring)]
    render_table("Forward selection", header, rows, active_row_count=best_index + 1)
    k = min(scene.models[0].k, compute_max_k(scene))
    limit = f" It stops at {len(rows)} features." if len(rows) < len(columns) else ""
    st.caption(
        f"Forward selection adds the feature that helps most, one at a time, at k = {k:,}.{limit} "
        + _describe_validation(scene, result)
    )


def _render_settings(scene: Scene) -> None:
    """Render each metric, scaling and weighting at its best k, and a button to apply the best."""
    result = run_validation(tuning.compare_settings, edits.set_model(scene, k=1))
    if result is None:
        st.caption(explain_missing_curve(scene))
        return
    best = result.trials[result.best_index].model
    changes = {name: getattr(best, name) for name in ("k", "metric", "scale", "weights")}
    apply = partial(edits.set_model, **changes)
    _render_apply_button(scene, "Use the best settings", best == scene.models[0], apply)
    rows = []
    groups = batched(range(len(result.trials)), len(WEIGHTS), strict=True)
    for indices in sorted(groups, key=lambda indices: result.best_index not in indices):
        model = result.trials[indices[0]].model
        adjective = SCALE_ADJECTIVES.get(model.scale, "unscaled")
        scale = "" if METRICS[model.metric].fixed_scale else f", {adjective}"
        cells = [
            render_html(
                t"{_format_value(scene, result, index)} "
                t'<span class="aside">k&nbsp;=&nbsp;{result.trials[index].model.k}</span>'
            )
            for index in indices
        ]
        rows.append([model.metric.title() + scale, *cells])
    render_table("Comparison of settings", ["distance", "equal votes", "1 / distance"], rows)
    st.caption(
        f"Each is at its best k, and the best is first. {_describe_validation(scene, result)}"
    )


def _render_apply_button(scene: Scene, label: str, is_in_use: bool, *edit: Any) -> None:
    """Render a button that applies `edit`, a function and its arguments, unless it is locked."""
    if "model" not in scene.locks:
        on_click = partial(apply_edit_and_rerun, *edit)
        st.button(label, type="primary", disabled=is_in_use, on_click=on_click)


def _format_value(scene: Scene, result: tuning.TuningResult[Any], index: int) -> Html:
    """Format the value of the trial at `index`, in bold and with a star if it is the best."""
    text = format_curve_value(scene, result.scoring, result.trials[index].value)
    return render_html(t"<b>★&nbsp;{text}</b>" if index == result.best_index else t"{text}")


def _describe_validation(scene: Scene, result: tuning.TuningResult[Any]) -> str:
    """Return sentences on which rows `result` was computed from, and what its best value means."""
    is_sampled = result.row_count < len(get_validation_rows(scene)[0])
    sample = f", on a sample of {result.row_count:,} rows" if is_sampled else ""
    advice = "check it on a test set, under Validation"
    if (scene.points.roles == TEST).any():
        advice = "check it on the test set, which is not used here"
    return (
        f"Validation {get_curve_name(scene, result.scoring)} ({describe_scheme(scene)}){sample}. "
        f"The best of many validation scores is optimistic: {advice}."
    )
