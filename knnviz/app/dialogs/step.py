"""The dialog that shares a lesson's step as a link and a QR code."""

import streamlit as st

from knnviz.app.state.persisted import ShareSettings
from knnviz.app.state.session import Session
from knnviz.app.ui.session_access import get_session
from knnviz.app.ui.share_links import ROWS_WARNING, render_link
from knnviz.app.ui.widgets import bind_persisted_options
from knnviz.lessons import files
from knnviz.lessons.course import load_builtin_lessons
from knnviz.scene import edits, sharing


def on_open(state: Session) -> None:
    state.persist(sharing=ShareSettings(hidden=True))


def render_step_dialog() -> None:
    """Render a link to the current step, or a notice if it is too large for a link.

    The link embeds the lesson unless it is built in, and the scene if it differs from the step's.
    """
    state = get_session()
    step, parameters = state.lesson_step, dict[str, object]()
    if state.lesson_key in load_builtin_lessons():
        parameters = {"lesson": state.lesson_key, "step": step.name or state.step_number}
    else:
        parameters = {"l": files.encode_token(state.lesson), "step": state.step_number}
        if any(other.scene.has_own_rows for other in state.lesson.steps):
            st.warning(ROWS_WARNING)
    if step.has_reveal and state.persisted.slide.is_revealed:
        bind_persisted_options("sharing").render_toggle(
            "Hide the answer until it is revealed", "hidden"
        )
        if not state.persisted.sharing.hidden:
            parameters["revealed"] = 1
    scene = edits.set_locks(state.scene.apply_view(step.scene.view), state.persisted.slide.locks)
    if scene != step.scene:
        scene = edits.set_view(scene, hidden=scene.view.hidden and "revealed" not in parameters)
        parameters["s"] = sharing.to_link_token(scene)
    with st.container(key="step-link"):  # dom.js finds the dialog by this key.
        if None in parameters.values() or not render_link(**parameters):
            st.info("This is too large for a link. Under Write a lesson, save it as a file.")
