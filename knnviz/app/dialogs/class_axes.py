"""The dialog that names the axes and classes of a survey, in which each student adds a point."""

import streamlit as st

from knnviz.app.dialogs.lifecycle import close_dialog
from knnviz.app.teaching import student_points
from knnviz.app.ui.escaping import escape_markdown
from knnviz.app.ui.session_access import get_session
from knnviz.classroom.survey import SurveyAxis, build_survey_scene
from knnviz.data.limits import MAX_NAME_LENGTH

_DEFAULT_AXES = {
    "Horizontal axis": ("hours of sleep", "4", "10"),
    "Vertical axis": ("cups of coffee", "0", "6"),
}


def render_class_axes_dialog() -> None:
    """Render the form for a survey's axes and classes, and start the survey on valid input."""
    state, axes = get_session(), []
    st.text("Each student adds one point: themselves. Undo brings your scene back.")
    with st.form("class-axes", border=False):
        for axis_label, (name, low, high) in _DEFAULT_AXES.items():
            name_column, low_column, high_column = st.columns([3, 1, 1])
            axes.append(
                SurveyAxis(
                    name_column.text_input(axis_label, name, max_chars=MAX_NAME_LENGTH),
                    low_column.text_input("From", low, key=f"{axis_label}-from"),
                    high_column.text_input("To", high, key=f"{axis_label}-to"),
                )
            )
        classes = st.text_input("The classes, with commas between them", "early bird, night owl")
        is_submitted = st.form_submit_button("Open this board", type="primary")
    if not is_submitted:
        return
    try:
        scene = build_survey_scene(axes, classes, state.scene)
    except ValueError as error:
        st.error(escape_markdown(str(error)))
        return
    student_points.start_survey(state, scene)
    close_dialog()
    st.rerun()
