"""The dialog that exports exercises as a question bank for Moodle or Canvas."""

from functools import partial

import streamlit as st

from knnviz.app.dialogs.exercise_options import randomize_seed, render_exercise_options
from knnviz.app.scheduling.jobs import bank_jobs
from knnviz.app.state.session import Session
from knnviz.app.ui.downloads import request_download
from knnviz.app.ui.session_access import get_session
from knnviz.app.ui.widgets import render_latched_button
from knnviz.data.limits import MAX_BANK_SEED
from knnviz.export.question_bank.canvas import write_canvas_package
from knnviz.export.question_bank.moodle import estimate_moodle_megabytes, write_moodle_xml
from knnviz.export.question_bank.variants import Bank


def on_open(state: Session) -> None:
    """Randomize the default seed, or any student could export the default bank's answers."""
    randomize_seed(state, "question_bank", MAX_BANK_SEED)


def render_question_bank_dialog() -> None:
    """Render the bank's options, and the download buttons if an exercise kind is selected."""
    options = get_session().persisted.question_bank
    if not (kinds := render_exercise_options("question_bank", "Variants of each")):
        st.caption("Select at least one kind of exercise.")
        return
    bank = Bank(options.seed, options.variants, kinds)
    code = bank.compute_code()
    st.caption(
        f"This is bank {code}. Each student draws one variant of each kind. The same seed gives "
        "the same questions and their answers, so keep yours to yourself."
    )
    left, right = st.columns(2)
    with left:
        if _render_button("Moodle"):
            request_download(f"knn-{code}-moodle.xml", partial(write_moodle_xml, bank), bank_jobs)
        st.caption(
            "Import it into a question bank as *Moodle XML format*. In a quiz, add a random "
            f"question from each category. About {max(estimate_moodle_megabytes(bank), 0.1):.1f} "
            "MB: check your site's upload limit."
        )
    with right:
        if _render_button("Canvas"):
            write = partial(write_canvas_package, bank)
            request_download(f"knn-{code}-canvas.zip", write, bank_jobs)
        st.caption(
            "Import it as course content of the type *QTI .zip file*. It becomes a quiz with a "
            "question group for each kind."
        )


def _render_button(label: str) -> bool:
    return render_latched_button(
        label, f"bank-{label}", icon=":material/download:", width="stretch"
    )
