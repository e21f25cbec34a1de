"""The controls of a lesson slide."""

import streamlit as st

from knnviz.app.controls import sentences
from knnviz.app.controls.inputs import build_controls_input
from knnviz.app.controls.model import bind_model_fields
from knnviz.app.controls.validation import render_fold_pills, render_validation_options
from knnviz.app.teaching import slides
from knnviz.app.ui import component
from knnviz.app.ui.exhibits import render_dimensions_slider
from knnviz.app.ui.session_access import get_session
from knnviz.app.ui.widgets import render_bound_widget, render_lazy_expander
from knnviz.lessons.experiments import EXHIBIT_NOISE_COUNTS
from knnviz.lessons.lesson import CONTROLS
from knnviz.lessons.slide_choices import SCALING_LABELS, WEIGHTING_LABELS, build_metric_labels
from knnviz.scene.kind import Kind
from knnviz.scene.positive_class import supports_threshold


def render_slide_controls() -> None:
    """Render the controls that the current step offers and that no link has locked."""
    state = get_session()
    scene, slide, step = state.scene, state.persisted.slide, state.lesson_step
    offered = [
        name
        for name in step.list_enabled_controls(slide.is_revealed)
        if CONTROLS[name] not in scene.locks
    ]
    inputs = build_controls_input(scene)
    fields = bind_model_fields(inputs, 0)
    unlabeled = {"label_visibility": "collapsed", "width": "stretch"}
    if "k" in offered:
        component.render_element("knn-k")
    if "threshold" in offered and supports_threshold(scene):
        component.render_element("knn-threshold")
    if "dimensions" in offered:
        render_dimensions_slider(scene.view)
    if "metric" in offered and len(scene.metrics) > 1:
        in_use = step.scene.models[0].metric, scene.models[0].metric
        fields.render_pills("Distance", "metric", build_metric_labels(scene, *in_use), **unlabeled)
    if "scale" in offered and not scene.models[0].unfitted_metric.fixed_scale:
        fields.render_pills("Scaling", "scale", SCALING_LABELS, **unlabeled)
    if "weights" in offered:
        fields.render_pills("Votes", "weights", WEIGHTING_LABELS, **unlabeled)
    if "fold" in offered:
        render_fold_pills(inputs, "slide")
    if "validation" in offered:
        render_lazy_expander("Validation", lambda: render_validation_options(inputs))
    if scene.kind is Kind.SENTENCES and (slide.is_revealed or step.answer is None):
        sentences.render_query_field(scene.text.query)
    if step.exhibit == "dimensions" and slide.is_revealed:
        render_bound_widget(
            st.select_slider,
            "Noise features",
            "noise",
            slide.noise,
            lambda noise: slides.update_slide(state, noise=noise),
            options=EXHIBIT_NOISE_COUNTS,
        )
