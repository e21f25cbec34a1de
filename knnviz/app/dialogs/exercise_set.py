"""The dialog that makes a link to a set of exercises."""

import secrets
from typing import Any

import streamlit as st

from knnviz.app.dialogs.lifecycle import close_dialog
from knnviz.app.state.session import Session
from knnviz.app.ui.session_access import get_session
from knnviz.app.ui.share_links import render_link
from knnviz.app.ui.widgets import OptionWidgets
from knnviz.lessons.practice.kinds import KINDS, TITLES
from knnviz.lessons.practice.progress import Practice
from knnviz.scene.options import MAX_SEED


def on_open(state: Session) -> None:
    """Randomize the seed if it is still the default, which would repeat Practice's exercises."""
    if state.persisted.practice.draft.seed == Practice().draft.seed:
        _update_draft(seed=secrets.randbelow(MAX_SEED))


def _update_draft(**changes: Any) -> None:
    practice = get_session().persisted.practice
    get_session().persist(
        practice=practice.replace_fields(draft=practice.draft.replace_fields(**changes))
    )


def render_exercise_set_dialog() -> None:
    """Render an exercise set's options, and its link if it has an exercise of each chosen kind."""
    draft = get_session().persisted.practice.draft
    exercise_set = draft.replace_fields(kinds=[kind for kind in KINDS if kind in draft.kinds])
    widgets, (options_column, link_column) = (
        OptionWidgets("set", draft, _update_draft),
        st.columns(2, gap="medium"),
    )

    def start_set() -> None:
        close_dialog()
        get_session().persist(practice=get_session().persisted.practice.open_set(exercise_set))
        st.rerun()

    with options_column:
        widgets.render_multi_pills("Kinds of exercise", "kinds", TITLES)
        with st.container(horizontal=True):
            widgets.render_number_input("How many exercises", "count")
            widgets.render_number_input("Seed", "seed")
        st.caption("Everyone with the link gets the same exercises, and sees only their own score.")
        st.button("Try the set", disabled=not exercise_set.kinds, on_click=start_set)
    with link_column:
        if not exercise_set.kinds:
            st.info("Choose at least one kind.")
        elif exercise_set.count < len(exercise_set.kinds):
            st.info(
                f"{len(exercise_set.kinds)} kinds need at least {len(exercise_set.kinds)} "
                "exercises."
            )
        else:
            render_link(**exercise_set.link_parameters)
