"""The teacher's controls for a live class, and the chart of its responses."""

__lazy_modules__ = ["knnviz.classroom.answer_counting.response_chart"]

from collections.abc import Callable
from functools import partial

import streamlit as st

from knnviz.app.dialogs.registry import make_dialog_opener
from knnviz.app.teaching import live_class, polls, student_points
from knnviz.app.teaching.activities import Activity, get_activity
from knnviz.app.ui import component
from knnviz.app.ui.session_access import get_session
from knnviz.board.scene_store import PLAYGROUND
from knnviz.classroom.answer_counting.response_chart import build_chart_html
from knnviz.classroom.answer_counting.rounds import MAX_POINTS_PER_PHONE
from knnviz.scene.kind import Kind

_CLICKER_HINTS = {
    "voting": "<kbd>Page Down</kbd> shows the votes",
    "paused": "<kbd>Page Down</kbd> reveals, <kbd>Page Up</kbd> asks again",
}


def _render_button(label: str, on_click: Callable[[], None]) -> None:
    st.button(label, key=f"class-{label}", type="tertiary", on_click=on_click)


def render_start_button() -> None:
    """Render the button that starts a class, unless one is in progress."""
    if live_class.get_active_room(state := get_session()) is None:
        with st.container(key="class-start", horizontal=True, gap="small", width="content"):
            _render_button("Start a class", partial(live_class.start_class, state))
            component.render_element("knn-class-results")


def render_class_bar() -> None:
    """Render the join code, the response counts and the teacher's buttons, during a class."""
    state = get_session()
    if live_class.get_active_room(state) is None:
        return
    current, poll = get_activity(state), polls.get_poll(state)
    with st.container(key="class-bar", gap=None):
        component.render_element("knn-room")
        if current and live_class.needs_consent(state, current):
            st.text("This shows rows of your own file. Phones get them only if you agree.")
        with st.container(horizontal=True, key="class-buttons", gap="small"):
            if current and live_class.needs_consent(state, current):
                _render_button(
                    "Send my rows to the phones",
                    partial(live_class.grant_consent, state, current.private_digest),
                )
            if poll and poll.phase == "voting":
                _render_button("Show the votes", partial(polls.show_votes, state))
            if poll:
                _render_button("Ask again", partial(polls.repeat_question, state))
            if state.scenes.key == PLAYGROUND:
                _render_playground_buttons(current)
            is_locked = state.persisted.teaching.is_locked
            toggle_lock = partial(live_class.update_teaching, state, is_locked=not is_locked)
            _render_button("Unlock the class" if is_locked else "Lock the class", toggle_lock)
            _render_button("End the class", make_dialog_opener("end_class"))
        if poll and poll.phase in _CLICKER_HINTS:
            st.html(f'<p class="knn-clicker-hint">Clicker: {_CLICKER_HINTS[poll.phase]}</p>')


def _render_playground_buttons(current: Activity | None) -> None:
    """Render the teacher's buttons that apply to the `current` activity, or that start one."""
    state = get_session()
    is_asking = current is not None and current.kind == "question"
    is_board_open = current is not None and current.kind == "drawing" and current.is_open
    if is_board_open:
        _render_button("Close the board", partial(student_points.end_round, state))
    if is_board_open or student_points.can_undo_round(state):
        _render_button("Undo the round", partial(student_points.undo_round, state))
    if not (current and current.is_open):
        if not is_asking:
            _render_button("Ask the class", partial(live_class.ask_question, state))
        if "data" not in state.scene.locks:
            if state.scene.kind is Kind.CLASSES:
                _render_button(
                    "Open the board",
                    partial(student_points.start_round, state, MAX_POINTS_PER_PHONE),
                )
            _render_button("Plot the class", make_dialog_opener("class_axes"))


def render_response_chart() -> bool:
    """Render the chart of the class's displayed votes, and return whether there are any."""
    if (poll := polls.get_poll(get_session())) is None or not poll.displayed_rounds:
        return False
    st.html(
        build_chart_html(poll.displayed_rounds, poll.phase == "revealed", poll.phase == "voting")
    )
    return True
