"""The dialog that shares an exercise."""

from knnviz.app.ui.session_access import get_session
from knnviz.app.ui.share_links import render_link


def render_exercise_dialog() -> None:
    practice = get_session().persisted.practice
    render_link(exercise=practice.kind, seed=practice.seed)
