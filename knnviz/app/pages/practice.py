"""The practice page: one exercise at a time, alone or in an assigned set."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from knnviz.app.controls.practice import render_practice_menu, render_set_progress, update_practice
from knnviz.app.rendering.layout import render_page_without_scene, render_scene_page
from knnviz.app.state.digests import compute_digest
from knnviz.app.ui.escaping import escape_markdown, format_target_html, render_table
from knnviz.app.ui.session_access import get_session
from knnviz.app.ui.widgets import apply_edit_and_rerun, render_latched_button
from knnviz.board.scene_store import SceneKey
from knnviz.lessons.practice.challenges import Challenge
from knnviz.lessons.practice.exercise import Exercise
from knnviz.lessons.practice.grading import grade_response
from knnviz.lessons.practice.kinds import generate_task
from knnviz.lessons.practice.progress import Practice
from knnviz.scene.scene import Scene

# Returns a hint for a wrong answer, or None for a correct one. Raises ValueError if it is invalid.
type Grader = Callable[[], str | None]


def render_page() -> None:
    """Render the current exercise, or the current challenge with its board."""
    state = get_session()
    practice = state.persisted.practice
    problem = generate_task(practice.kind, practice.seed)
    if isinstance(problem, Exercise):
        render_page_without_scene(partial(_render_exercise, problem))
        return
    state.scenes.open(SceneKey("challenge", practice.name), lambda: problem.scene)
    render_scene_page(
        lambda _: render_practice_menu(), panel=partial(_render_challenge, problem), key="challenge"
    )


def _render_exercise(exercise: Exercise) -> None:
    """Render the practice menu, the exercise's figure and table, and its question and form."""
    practice = get_session().persisted.practice
    with st.container(key="practice"):
        menu_column, data_column, answer_column = st.columns([7, 12, 12], gap="medium")
        with menu_column:
            render_practice_menu()
        with answer_column:
            _render_question(exercise.question)
            _render_answer_form(exercise)
            answer = practice.answer
            grade = None if answer is None else partial(grade_response, exercise, answer)
            # The feedback quotes the answer, since a reload empties the field.
            _render_feedback(grade, exercise.solution, f'"{escape_markdown(answer or "")}"')
        with data_column:
            if exercise.figure:
                st.image(
                    exercise.figure(practice.shows_solution), width=400, alt=exercise.figure_text
                )
            if exercise.table:
                _render_data_table(exercise)


def _render_data_table(exercise: Exercise) -> None:
    """Render `exercise.table`, reformatting the last column as HTML if it is the target."""
    scene, (header, *rows) = exercise.scene, exercise.table
    if header[-1] == scene.target:
        targets = (format_target_html(scene, target) for target in scene.points.y)
        rows = [[*row[:-1], target] for row, target in zip(rows, targets, strict=True)]
    render_table("The exercise's numbers", header, rows)


def _render_question(question: str) -> None:
    render_set_progress()
    st.markdown("#### " + escape_markdown(question).replace(" = ", "&nbsp;=&nbsp;"))


def _render_answer_form(exercise: Exercise) -> None:
    """Render the answer input and its buttons, restoring the saved answer after a page switch."""
    state = get_session()
    practice = state.persisted.practice
    key = f"answer-{practice.kind}-{practice.seed}"
    if practice.answer and key not in st.session_state and not state.transient.restore.is_restoring:
        st.session_state[key] = practice.answer  # A page switch drops the widget's state.

    def submit_answer() -> None:
        answer = st.session_state[key] or ""
        _record_answer(answer, partial(grade_response, exercise, answer))

    with st.form(f"form-{key}", border=False):
        if exercise.options:
            is_short = max(map(len, exercise.options)) < 10
            st.radio("Your answer", exercise.options, None, key=key, horizontal=is_short)
        else:
            st.text_input("Your answer", key=key, max_chars=60, autocomplete="off")
        with st.container(horizontal=True, gap="xsmall"):
            submit = st.form_submit_button
            submit("Check", type="primary", on_click=submit_answer)
            submit("Show the solution", on_click=update_practice, args=(Practice.reveal_solution,))
            submit("Next exercise", on_click=update_practice, args=(Practice.open_next,))


def _render_challenge(challenge: Challenge, board: Scene) -> None:
    """Render the challenge's question, the status of `board`, the buttons and the feedback.

    `board` is graded only if it is unchanged since the last Check.
    """
    state = get_session()

    def grade_board() -> str | None:
        return challenge.evaluate_move(board).hint

    def show_solution() -> None:
        update_practice(Practice.reveal_solution)
        apply_edit_and_rerun(lambda _: challenge.solved_scene)

    def open_next_exercise() -> None:
        update_practice(Practice.open_next)
        st.rerun()

    _render_question(challenge.question)
    st.markdown(
        f"{challenge.rule.instructions}  \n**Now:** "
        f"{escape_markdown(challenge.describe_status(board))}"
    )
    with st.container(horizontal=True, gap="xsmall"):
        # Not a callback, which could run before the board's last edit is applied.
        if render_latched_button("Check", f"check {state.scenes.key.name}", type="primary"):
            _record_answer(_hash_board(board), grade_board)
            st.rerun()
        st.button("Start again", on_click=apply_edit_and_rerun, args=(lambda _: challenge.scene,))
        st.button("Show the solution", on_click=show_solution)
        st.button("Next exercise", on_click=open_next_exercise)
    _render_feedback(
        grade_board if state.persisted.practice.answer == _hash_board(board) else None,
        challenge.solution,
    )


def _hash_board(board: Scene) -> str:
    """Return a digest of the points, the query and the classes, which identifies an attempt."""
    return compute_digest((board.points.rows_digest, board.query, board.query_id, board.classes))


def _record_answer(answer: str, grade: Grader) -> None:
    """Store `answer`, and the outcome of grading it."""
    update_practice(Practice.replace_fields, answer=answer)
    try:
        is_correct = grade() is None
    except ValueError:  # Invalid input is not an attempt. `_render_feedback` shows the error.
        return
    update_practice(Practice.record_attempt, is_correct)


def _render_feedback(grade: Grader | None, solution: list[str], answer: str = "That") -> None:
    """Render the result of `grade`, if an answer was submitted, and the solution if requested."""
    practice = get_session().persisted.practice
    was_shown = practice.outcome == "shown"
    if grade:
        try:
            if (hint := grade()) is not None:
                st.error(f"**{answer} is not right.** {escape_markdown(hint)}")
            else:
                st.success("That is the answer." if was_shown else "Right!")
        except ValueError as error:
            st.info(escape_markdown(str(error)))
    elif practice.outcome in ("first", "later"):
        st.caption("You got this one right.")
    if was_shown:
        st.caption("You have seen the solution, so this one doesn't count as right.")
    if practice.shows_solution:
        *steps, result = map(escape_markdown, solution)
        st.markdown("  \n".join([*steps, f"**{result}**"]))
