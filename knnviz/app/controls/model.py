"""The controls for a model's hyperparameters, and for a second model to compare it with."""

from functools import partial

import streamlit as st

from knnviz.analysis.formatting import SCALE_ADJECTIVES
from knnviz.analysis.metric_display import METRIC_DISPLAYS
from knnviz.analysis.models import MODELS
from knnviz.app.controls.inputs import ControlsInput
from knnviz.app.ui import component
from knnviz.app.ui.session_access import get_session
from knnviz.app.ui.widgets import (
    OptionWidgets,
    apply_edit_and_rerun,
    bind_scene_options,
    render_bound_widget,
)
from knnviz.core.metrics import METRICS
from knnviz.scene import edits

WEIGHTING_TITLES = {"uniform": "Equal", "distance": "1 / distance"}
SCALING_TITLES = {"none": "None", "standard": "Standardize", "minmax": "Min-max"}
_MODEL_TITLES = {"off": "Off"} | {name: kind.title for name, kind in MODELS.items()}


def bind_model_fields(inputs: ControlsInput, index: int) -> OptionWidgets:
    """Return the widget factory that edits the model at `index`."""
    set_model = partial(edits.set_model, index=index)
    return bind_scene_options(f"model{index}", inputs.models[index], set_model)


def render_main_settings(inputs: ControlsInput, index: int = 0) -> None:
    """Render the controls for k, the metric and p of the model at `index`."""
    model, fields = inputs.models[index], bind_model_fields(inputs, index)
    component.render_element("knn-k", index)
    metric = METRICS[model.metric]
    if len(inputs.metrics) > 1:
        _render_metric_pills(inputs, index)
    if summary := METRIC_DISPLAYS[metric.name].summary:
        st.caption(summary)
    if model.scale != "none" and not metric.fixed_scale:
        st.caption(f"Distances use **{SCALE_ADJECTIVES[model.scale]}** features.")
    if metric.takes_p:
        fields.render_slider("p (1 is Manhattan, 2 is Euclidean)", "p", step=0.1, format="%g")


def _render_metric_pills(inputs: ControlsInput, index: int) -> None:
    """Render the basic metrics. The others appear once requested or in use, and then stay."""
    expanded_key = f"all-metrics{index}"
    if not METRIC_DISPLAYS[inputs.models[index].metric].is_basic:
        st.session_state[expanded_key] = True
    is_expanded = st.session_state.get(expanded_key, False)
    names = [name for name in inputs.metrics if is_expanded or METRIC_DISPLAYS[name].is_basic]
    titles = {name: name.title() for name in names}
    bind_model_fields(inputs, index).render_pills("Distance", "metric", titles, width="stretch")
    if not is_expanded:
        expand = partial(st.session_state.update, {expanded_key: True})
        st.button(
            "More distances",
            key=f"more{index}",
            on_click=expand,
            type="tertiary",
            icon=":material/add:",
        )


def render_voting_options(inputs: ControlsInput, index: int = 0) -> None:
    """Render the weighting, scaling, threshold and tie rule controls of the model at `index`."""
    model, fields = inputs.models[index], bind_model_fields(inputs, index)
    fields.render_pills("Vote weights", "weights", WEIGHTING_TITLES)
    if not METRICS[model.metric].fixed_scale:
        fields.render_menu("Scaling", "scale", SCALING_TITLES)
    if len(inputs.classes) == 2:
        component.render_element("knn-threshold", index)
    if not inputs.kind.is_regression and not inputs.has_thresholds[index]:
        rules = {"nearest": "Class of the nearest", "first": "First class by name"}
        fields.render_menu("A tied vote goes to", "ties", rules)


def render_baseline_toggle(inputs: ControlsInput, kind: str) -> None:
    """Render the toggle that adds a baseline model of `kind` to a table."""
    render_bound_widget(
        st.toggle,
        f"Compare with {MODELS[kind].title}",
        f"rival-{kind}",
        inputs.models[-1].kind == kind,
        lambda is_on: get_session().edit_scene(edits.set_second_model, kind if is_on else None),
    )


def render_compare_options(inputs: ControlsInput) -> None:
    """Render the second model's settings, the noise features toggle and the link to Tuning."""
    kind = inputs.models[1].kind if len(inputs.models) > 1 else "off"
    render_bound_widget(
        st.pills,
        "Second model",
        "rival",
        kind,
        lambda kind: get_session().edit_scene(
            edits.set_second_model, None if kind == "off" else kind
        ),
        options=["off", *inputs.model_kinds],
        format_func=_MODEL_TITLES.get,
        required=True,
        wrap=True,
    )
    if kind == "knn":
        render_main_settings(inputs, 1)
        render_voting_options(inputs, 1)
    elif kind == "tree":
        bind_model_fields(inputs, 1).render_slider("Maximum depth", "depth")
    if kind != "off" or inputs.view.noise_features:
        render_bound_widget(
            st.toggle,
            "Add noise features",
            "noise-features",
            inputs.view.noise_features,
            _set_noise_features,
            help="Opens the Noise tab: each model's error as irrelevant features are added",
        )
    st.button(
        "Compare all settings",
        type="tertiary",
        icon=":material/table_rows:",
        on_click=partial(apply_edit_and_rerun, edits.set_view, panel="tuning"),
    )


def _set_noise_features(is_on: bool) -> None:
    panel = "noise" if is_on else get_session().scene.view.panel
    get_session().edit_scene(edits.set_view, noise_features=is_on, panel=panel)
