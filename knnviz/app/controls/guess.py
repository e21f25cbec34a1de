"""A slide's answer area: the input for the student's guess, and then the feedback."""

from functools import partial
from typing import assert_never

import streamlit as st

from knnviz.app.controls.classroom import render_response_chart
from knnviz.app.state.transient import FieldError
from knnviz.app.teaching import slides
from knnviz.app.ui.escaping import escape_markdown
from knnviz.app.ui.lesson_markdown import sanitize_markdown
from knnviz.app.ui.session_access import get_session
from knnviz.lessons.answers import Answer, ChoiceAnswer, LocationAnswer, NumberAnswer
from knnviz.lessons.lesson import Step


def render_answer_area() -> None:
    """Render the current step's answer input, or its feedback once the answer is revealed."""
    state = get_session()
    step = state.lesson_step
    if not step.applies_to(state.scene, state.persisted.slide.is_revealed):
        with st.container(key="changed", horizontal=True, vertical_alignment="center"):
            st.text("You have changed the board.", width="stretch")
            st.button("Reset the board", on_click=slides.reset_board, args=(state,))
        if state.persisted.slide.is_revealed:
            return
    if state.persisted.slide.is_revealed:
        _render_feedback(step)
    elif step.answer and not render_response_chart():
        _render_input(step.answer)


def _render_input(answer: Answer) -> None:
    """Render the widgets for submitting a guess, according to the type of `answer`."""
    match answer:
        case ChoiceAnswer():
            _render_options(answer)
        case NumberAnswer():
            _render_number_field(answer)
        case LocationAnswer():
            with st.container(horizontal=True, vertical_alignment="center"):
                st.text("Mark your answer on the board.", width="stretch")
                state = get_session()
                reveal = partial(slides.reveal_answer, state)
                st.button(
                    "Check",
                    type="primary",
                    disabled=not state.persisted.slide.guess,
                    on_click=reveal,
                )
        case _:
            assert_never(answer)


def _render_options(answer: ChoiceAnswer) -> None:
    """Render a button for each option, which submits it as the guess and reveals the answer."""
    state = get_session()
    with st.container(key="options", horizontal=True, gap="xsmall"):
        for number, option in enumerate(answer.options, 1):
            key = f"option-{state.lesson_step.digest}-{number}"
            st.button(
                sanitize_markdown(option),
                key=key,
                on_click=slides.reveal_answer,
                args=(state, (number,)),
            )


def _render_number_field(answer: NumberAnswer) -> None:
    """Render the form for a numeric guess, with the last submission's parse error, if any."""
    state = get_session()
    key = f"guess-{state.lesson_step.digest}"

    def submit_guess() -> None:
        try:
            slides.reveal_answer(state, answer.parse_guess(st.session_state[key]))
        except ValueError as error:
            state.transient.field_errors[key] = FieldError(str(error))

    # Above the field, which on a phone is at the bottom of the viewport. The container is always
    # rendered, so that Streamlit does not remount the field.
    with st.container():
        if field_error := state.transient.field_errors.pop(key, None):
            st.error(escape_markdown(field_error.message))
    label = f"Your answer ({answer.unit})" if answer.unit else "Your answer"
    with (
        st.form(f"form-{key}", border=False, enter_to_submit=True),
        st.container(horizontal=True, vertical_alignment="bottom", key="number-guess"),
    ):
        st.text_input(escape_markdown(label), key=key, max_chars=40, autocomplete="off")
        st.form_submit_button("Check", type="primary", on_click=submit_guess)


def _render_feedback(step: Step) -> None:
    """Render the revealed `step`: the guess's outcome, the response chart, and the explanation."""
    guess, outcome, prefix = get_session().persisted.slide.guess, "unanswered", ""
    if step.answer and guess and step.answer.is_correct(guess, step.scene.ranges):
        outcome, prefix = "right", "**Right.** "
    elif step.answer and guess:
        guess_text = _strip_bold(step.answer.format_guess(guess))
        outcome, prefix = "wrong", f"**Not right.** You said: {guess_text}. "
    has_chart = render_response_chart()
    if step.answer or step.reveal:
        with st.container(key=f"revealed-{outcome}", gap="xsmall"):
            solution = _strip_bold(step.answer.format_solution()) if step.answer else ""
            if step.is_answered_on_board:
                st.markdown(f"{prefix}The answer is **{solution}**.")
            elif step.answer and (prefix or not has_chart):
                st.markdown(f"{prefix}Answer: **{solution}**")
            st.markdown(sanitize_markdown(step.reveal))


def _strip_bold(text: str) -> str:
    """Return the lesson Markdown `text` sanitized and without bold markers, which cannot nest."""
    return sanitize_markdown(text).replace("**", "")
