"""The dialog that ends a live class, and offers its results for download."""

import streamlit as st

from knnviz.analysis.formatting import format_count
from knnviz.app.teaching import live_class, student_points
from knnviz.app.ui import component
from knnviz.app.ui.downloads import render_download_button
from knnviz.app.ui.session_access import get_session
from knnviz.classroom.answer_counting.results_csv import build_results_csv


def render_end_class_dialog() -> None:
    """Render the class's counts and the button that ends it, or its stored results once ended."""
    if (room := live_class.get_active_room(get_session())) is None:
        st.info("The class has ended. This browser keeps its counts until the next class starts.")
        component.render_element("knn-class-results")
        return
    question_ids = {round_.question.id for round_ in room.list_rounds() if round_.question.answer}
    phone_count_text = format_count(len(room.phones), "phone")
    st.text(
        f"{phone_count_text} joined, and answered {format_count(len(question_ids), 'question')}."
    )
    render_download_button(
        "The counts, as CSV", "class.csv", lambda: build_results_csv(room.list_rounds())
    )
    st.button("End it now", type="primary", width="stretch", on_click=_end_class)


def _end_class() -> None:
    """End the class. The browser then fetches the CSV, and deletes the class's key."""
    state = get_session()
    student_points.end_round(state)
    if room := live_class.get_room(state):
        room.end()
    st.rerun()
