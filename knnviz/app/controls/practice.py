"""The practice page's menu: the kinds of exercise, or the exercises of an assigned set."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from knnviz.app.dialogs.registry import make_dialog_opener
from knnviz.app.ui.session_access import get_session
from knnviz.app.ui.widgets import OptionWidgets, render_bound_widget
from knnviz.lessons.practice.kinds import GROUPS, KINDS, TITLES
from knnviz.lessons.practice.progress import Outcome, Practice

_OUTCOME_SUFFIXES: dict[Outcome | None, str] = {
    None: "",
    "wrong": ": try again",
    "first": ": right",
    "later": ": right",
    "shown": ": solution seen",
}
_OUTCOME_ICONS: dict[Outcome | None, str] = {
    "first": "check",
    "later": "check",
    "shown": "visibility",
}


def update_practice(transition: Callable[..., Practice], *args: Any, **options: Any) -> None:
    """Replace the current practice state with `transition(practice, *args, **options)`."""
    state = get_session()
    state.persist(practice=transition(state.persisted.practice, *args, **options))


def render_practice_menu() -> None:
    """Render the assigned exercise set's menu if there is one, else the free practice menu."""
    with st.container(key="practice-menu", gap="xsmall"):
        if get_session().persisted.practice.assigned:
            _render_set_menu()
        else:
            _render_free_practice_menu()


def _open_exercise(**changes: Any) -> None:
    """Open an exercise outside any set. `changes` overrides the current kind or seed."""
    practice = get_session().persisted.practice
    update_practice(
        Practice.open_exercise, **{"kind": practice.kind, "seed": practice.seed} | changes
    )


def _render_free_practice_menu() -> None:
    """Render the choice of one kind of exercise, its number, and the teacher's buttons."""
    practice = get_session().persisted.practice
    for index, group in enumerate(GROUPS):
        names = [name for name, kind in KINDS.items() if kind.group == group]
        render_bound_widget(
            st.radio,
            f"**{group}**",
            f"kind-{index}",
            practice.kind if practice.kind in names else None,
            lambda kind: _open_exercise(kind=kind or get_session().persisted.practice.kind),
            options=names,
            index=None,
            format_func=TITLES.__getitem__,
        )
    with st.container(horizontal=True, gap="xsmall", vertical_alignment="bottom"):
        OptionWidgets("exercise", practice, _open_exercise).render_number_input(
            "Exercise number", "seed"
        )
        st.button("Share", on_click=make_dialog_opener("exercise"))
    with st.container(horizontal=True, gap="xsmall"):
        st.button("Make a set", width="stretch", on_click=make_dialog_opener("exercise_set"))
        st.button("Worksheets", width="stretch", on_click=make_dialog_opener("worksheets"))
        st.button("Question bank", width="stretch", on_click=make_dialog_opener("question_bank"))


def _render_set_menu() -> None:
    """Render a button with the outcome of each exercise in the set, and one to leave the set."""
    practice = get_session().persisted.practice
    st.markdown("**Your set**")
    with st.container(key="set-list", gap=None):
        rows = zip(practice.exercises, practice.set_outcomes, strict=True)
        for index, ((kind, _), result) in enumerate(rows):
            label = f"{index + 1}\\. {TITLES[kind]}{_OUTCOME_SUFFIXES[result]}"
            st.button(
                f"**{label}**" if index == practice.exercise_index else label,
                key=f"place-{index}",
                type="tertiary",
                icon=f":material/{_OUTCOME_ICONS.get(result, 'radio_button_unchecked')}:",
                on_click=update_practice,
                args=(Practice.open_index, index),
            )
    st.button("Leave the set", on_click=_open_exercise)


def render_set_progress() -> None:
    """Render the progress bar and the score of the assigned set, if there is one."""
    practice = get_session().persisted.practice
    if not practice.assigned:
        return
    total, (correct_count, first_try_count) = practice.assigned.count, practice.score
    finished_count = total - len(practice.unfinished_indices)
    position = (
        f"Exercise {practice.exercise_index + 1} of {total}."
        if finished_count < total
        else "**Set finished.**"
    )
    score = f"Score: {correct_count} of {total}" + (
        f" ({first_try_count} on the first try)" if correct_count else ""
    )
    st.progress(finished_count / total, f"{position} {score}.")
