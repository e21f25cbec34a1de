"""The dialog that makes worksheets and their answer key."""

from functools import partial

import streamlit as st

from knnviz.app.dialogs.exercise_options import randomize_seed, render_exercise_options
from knnviz.app.scheduling.jobs import other_jobs
from knnviz.app.state.session import Session
from knnviz.app.ui.downloads import render_download_button
from knnviz.app.ui.session_access import get_session
from knnviz.export.worksheet import compute_set_code, render_answer_key, render_worksheets
from knnviz.scene.options import MAX_SEED


def on_open(state: Session) -> None:
    """Randomize the default seed, or any student could generate the default answer key."""
    randomize_seed(state, "worksheets", MAX_SEED)


def render_worksheets_dialog() -> None:
    """Render the worksheet options, and the download buttons if an exercise kind is selected."""
    options = get_session().persisted.worksheets
    if kinds := render_exercise_options("worksheets", "Variants"):
        st.caption(
            f"The sheets are marked set {compute_set_code(options.seed, kinds)}. The same seed "
            "gives the same sheets and their key, so keep yours to yourself. Open a file to print "
            "it."
        )
        settings = options.seed, options.variants, kinds
        render_download_button(
            "The worksheets", "worksheets.html", partial(render_worksheets, *settings), other_jobs
        )
        render_download_button(
            "The answer key", "answer-key.html", partial(render_answer_key, *settings), other_jobs
        )
