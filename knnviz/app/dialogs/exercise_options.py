"""The options that worksheets and question banks share: the kinds, the variants and the seed."""

import secrets

import streamlit as st

from knnviz.app.state.session import Session
from knnviz.app.ui.session_access import get_session
from knnviz.app.ui.widgets import bind_persisted_options
from knnviz.lessons.practice.kinds import PRINTABLE_KINDS, TITLES


def randomize_seed(state: Session, group: str, max_seed: int) -> None:
    """Replace a seed of 0 in the persisted `group`, or any student could export its answers."""
    if not (settings := getattr(state.persisted, group)).seed:
        state.persist(**{group: settings.replace_fields(seed=1 + secrets.randbelow(max_seed))})


def render_exercise_options(group: str, variants_label: str) -> list[str]:
    """Render the widgets of the persisted `group`, and return its selected kinds in order."""
    widgets = bind_persisted_options(group)
    widgets.render_multi_pills(
        "Exercises", "kinds", {kind: TITLES[kind] for kind in PRINTABLE_KINDS}
    )
    left, right = st.columns(2)
    with left:
        widgets.render_number_input(variants_label, "variants")
    with right:
        widgets.render_number_input("Seed", "seed")
    selected = getattr(get_session().persisted, group).kinds
    return [kind for kind in PRINTABLE_KINDS if kind in selected]
