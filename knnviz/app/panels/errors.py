"""The Scores panel: the errors at the current k on held-out rows, the test set and new data."""

from functools import partial

import numpy as np
import streamlit as st

from knnviz.analysis import ground_truth
from knnviz.analysis.curve import (
    Predictions,
    compute_predictions,
    explain_missing_curve,
    get_scoring,
)
from knnviz.analysis.fit import create_full_fit
from knnviz.analysis.formatting import (
    describe_curve_name,
    describe_scheme,
    format_count,
    format_curve_value,
    format_model_error,
    get_error_name,
)
from knnviz.analysis.models import format_model_title
from knnviz.analysis.samples import can_sample
from knnviz.analysis.scores import (
    compute_model_value,
)
from knnviz.app.scheduling.scheduler import Priority
from knnviz.app.scheduling.worker import worker
from knnviz.app.ui.escaping import (
    escape_markdown,
    format_target_markdown,
)
from knnviz.app.ui.progress import run_validation
from knnviz.app.ui.score_tables import render_class_scores, render_regression_scores
from knnviz.app.ui.session_access import get_session
from knnviz.app.ui.threshold_button import render_threshold_button
from knnviz.app.ui.widgets import apply_edit_and_rerun, bind_scene_options
from knnviz.scene import edits
from knnviz.scene.points import TEST
from knnviz.scene.scene import Scene

_RING_TITLES = {"none": "Off", "validation": "Validation", "training": "Training"}


def render_errors_panel(scene: Scene) -> None:
    """Render each model's scores, and the true error and test error where they are available.

    Scores are for the training rows if `scene.view.rings` is "training", else for validation.
    """
    kind = "training" if scene.view.rings == "training" else "validation"
    results = [
        run_validation(compute_predictions, scene, index, kind)
        for index in range(len(scene.models))
    ]
    _render_mistake_controls(scene, results[0])
    for index, result in enumerate(results):
        if result is None:
            st.caption(explain_missing_curve(scene))
            break
        heading = (
            "Training rows" if kind == "training" else f"Validation ({describe_scheme(scene)})"
        )
        st.markdown(f"**{heading}**, {format_model_title(scene.models[index], result.k)}")
        if 0 < result.k < scene.models[index].k:
            st.caption(
                f"k = {scene.models[index].k:,} needs more points: "
                f"the smallest training set has {result.k:,}."
            )
        if scene.is_regression:
            render_regression_scores(result)
        else:
            render_class_scores(scene, result, _format_chosen_score(scene, index, kind))
        if ground_truth.is_known(scene):
            _render_true_error(scene, index, result.k)
    if can_sample(scene) and (reason := ground_truth.explain_unknown(scene)):
        st.caption(reason)
    if (scene.points.roles == TEST).any():
        _render_test_error(scene)
    render_threshold_button(scene)


def _render_mistake_controls(scene: Scene, result: Predictions | None) -> None:
    """Render the choice of training or validation errors, and the button that visits each."""
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        label, titles = "Mark misclassified points", _RING_TITLES
        if scene.is_regression or not scene.on_board:  # No rings are drawn, so Off is omitted.
            validation_value = "validation" if scene.view.rings == "validation" else "none"
            label, titles = "Errors on", {validation_value: "Validation", "training": "Training"}
        bind_scene_options("view", scene.view, edits.set_view).render_pills(label, "rings", titles)
        _render_mistake_stepper(scene, _list_mistake_ids(scene, result) if result else [])


def _render_mistake_stepper(scene: Scene, ids: list[int]) -> None:
    """Show the button that makes the next row of `ids` the query, and the current row's rank."""
    with st.container(
        key="mistake-stepper", horizontal=True, vertical_alignment="center", width="content"
    ):
        st.button(
            "Next largest residual" if scene.is_regression else "Next mistake",
            key="next-mistake",
            size="medium",
            disabled=not ids,
            help="Make that point the query, to see its neighbors",
            on_click=partial(apply_edit_and_rerun, _query_next_mistake, ids),
        )
        if (row := scene.query_row) is not None and scene.query_id in ids:
            rank = ids.index(scene.query_id) + 1
            label = format_target_markdown(scene, scene.points.y[row])
            text = f"{rank:,} of {len(ids):,}: row {scene.get_row_number(row)} is {label}"
            st.caption(text, width="content")


def _query_next_mistake(scene: Scene, ids: list[int]) -> Scene:
    """Return `scene` with the next row of `ids` as the query, wrapping around at the end."""
    next_index = ids.index(scene.query_id) + 1 if scene.query_id in ids else 0
    return edits.query_point(scene, ids[next_index % len(ids)]) if ids else scene


def _list_mistake_ids(scene: Scene, result: Predictions) -> list[int]:
    """Return the IDs of the mispredicted rows. A regression's are sorted by descending error."""
    mistakes = result.select_misclassified()
    if scene.is_regression:
        mistakes = mistakes.select_rows(np.argsort(-np.abs(mistakes.predicted - mistakes.actual)))
    return scene.points.ids[mistakes.rows].tolist()


def _format_chosen_score(scene: Scene, index: int, subset: str) -> str:
    """Return a sentence with the curve's score on `subset`, or "" for accuracy or no score."""
    if (scoring := get_scoring(scene)) == "accuracy":
        return ""
    if (value := run_validation(compute_model_value, scene, index, subset)) is None:
        return ""
    name = escape_markdown(describe_curve_name(scene, scoring))
    return f" {name[0].upper()}{name[1:]}: **{format_curve_value(scene, scoring, value)}**."


def _render_true_error(scene: Scene, index: int, scored_k: int) -> None:
    """Show the true error at `scored_k`, and at the chosen k if validation had to reduce it."""
    chosen_fit = create_full_fit(scene, scene.models[index])
    if not len(chosen_fit.rows):
        return

    def format_error(k: int) -> str:
        fit = create_full_fit(scene, chosen_fit.settings.replace_fields(k=k))
        return format_model_error(
            scene, worker.run(Priority.LOW, ground_truth.compute_true_error, fit)
        )

    minimum_phrase = "the Bayes error, the least possible, is"
    if scene.is_regression:
        minimum_phrase = "the noise alone gives"
    text = (
        f"True {get_error_name(scene)} on fresh points: "
        f"**{format_error(scored_k or chosen_fit.k)}**; {minimum_phrase} "
        f"{format_model_error(scene, ground_truth.get_ground_truth(scene).min_error)}."
    )
    if 0 < scored_k < chosen_fit.k:
        text += (
            f" At k = {chosen_fit.k:,}, the true {get_error_name(scene)} "
            f"is {format_error(chosen_fit.k)}."
        )
    st.markdown(text)


def _render_test_error(scene: Scene) -> None:
    """Render each model's test error, or the button that reveals it."""
    state, size = get_session(), format_count(int((scene.points.roles == TEST).sum()), "point")
    if state.persisted.tested != state.scenes.key.name:
        label = f"Reveal the test {get_error_name(scene)} ({size})"
        st.button(label, type="primary", key="reveal-test", on_click=_reveal_test_error)
        return
    for index, model in enumerate(scene.models):
        if result := run_validation(compute_predictions, scene, index, "test"):
            score = f"**{format_model_error(scene, result.error)}** on {size}"
            st.markdown(
                f"Test {get_error_name(scene)}, {format_model_title(model, result.k)}: {score}."
                + _format_chosen_score(scene, index, "test")
            )
    st.caption("Use the test set once. Tuning k on it would make its error optimistic.")


def _reveal_test_error() -> None:
    get_session().persist(tested=get_session().scenes.key.name)
    st.rerun()
