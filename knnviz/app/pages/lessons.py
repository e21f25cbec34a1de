"""The lessons page: its contents, or a step as a slide with text, a figure and a few controls."""

from functools import partial

import streamlit as st

from knnviz.app.controls.classroom import render_class_bar, render_start_button
from knnviz.app.controls.guess import render_answer_area
from knnviz.app.controls.slide import render_slide_controls
from knnviz.app.dialogs.registry import make_dialog_opener
from knnviz.app.pages.beyond import DATA_MODES
from knnviz.app.pages.contents import render_contents
from knnviz.app.persistence import deep_links
from knnviz.app.rendering.layout import render_page_without_scene, render_slide_page
from knnviz.app.scheduling.jobs import other_jobs, prefetch_result
from knnviz.app.state.user_lessons import DRAFT, OPENED
from knnviz.app.teaching import live_class, slides
from knnviz.app.ui import component
from knnviz.app.ui.escaping import escape_markdown
from knnviz.app.ui.exhibits import prefetch_exhibit, render_exhibit_image
from knnviz.app.ui.lesson_download import render_lesson_download
from knnviz.app.ui.lesson_markdown import format_definition, sanitize_markdown
from knnviz.app.ui.progress import run_queued_job
from knnviz.app.ui.reveal_placeholder import render_reveal_placeholder
from knnviz.app.ui.session_access import get_session
from knnviz.app.ui.widgets import render_bound_widget
from knnviz.lessons import experiments, repeated_selection
from knnviz.lessons.glossary import list_marked_terms
from knnviz.scene import edits


def render_page() -> None:
    """Render the table of contents, or open the current step's scene and render its slide."""
    if (state := get_session()).shows_contents:
        render_page_without_scene(render_contents)
        return
    slides.open_step(state)
    render_slide_page(_render_question, _render_figure, _render_answer, _render_buttons)


def _render_question() -> None:
    """Render the lesson's header, and the step's heading, text and question."""
    state = get_session()
    step = state.lesson_step
    with st.container(key="lesson-title", horizontal=True, vertical_alignment="center"):
        st.button("Contents", type="tertiary", on_click=slides.open_contents, args=(state,))
        st.markdown(f"**{escape_markdown(state.lesson.title)}**", width="stretch")
        st.text(_format_progress())
    with st.container(key="slide-text" if step.has_figure else "slide-text-only", gap=None):
        # A link to an own lesson bypasses the contents, which say what a lesson teaches.
        if state.lesson_key in (DRAFT, OPENED) and state.step_number == 1 and state.lesson.teaches:
            st.caption(escape_markdown(state.lesson.teaches))
        if step.title.strip():
            st.header(escape_markdown(step.title), anchor=False)
        if step.text:
            st.markdown(sanitize_markdown(step.text))
        if step.question:
            with st.container(key="question"):
                st.markdown(sanitize_markdown(step.question))


def _format_progress() -> str:
    """Return the slide's number and its question's, in the lecture or else in its lesson."""
    state = get_session()
    position = slides.get_position(state)
    prefix = f"Question {position.question_number} · " if state.lesson_step.has_question else ""
    return f"{prefix}Slide {position.slide_number} of {position.slide_count}"


def _render_figure() -> None:
    """Render the board elements, then the step's exhibit or the view of an off-board scene.

    A revealed "timing" or "repeats" exhibit first waits for its queued job.
    """
    state = get_session()
    scene, slide, name = state.scene, state.persisted.slide, state.lesson_step.exhibit
    component.render_element("knn-vote")
    component.render_element("knn-board")
    for next_step in state.lesson.steps[state.step_number :][:1]:
        prefetch_exhibit(next_step.exhibit, next_step.scene)
    if not state.lesson_step.has_figure:
        return
    if name:
        if name == "timing" and slide.is_revealed:
            run_queued_job("Timing", "timings", experiments.get_cached_timings, other_jobs)
        elif name == "repeats" and repeated_selection.can_repeat(scene):
            compute = partial(repeated_selection.compute_repeated_errors, scene)
            if slide.is_revealed:
                run_queued_job("Drawing fresh samples", state.step_key, compute, None)
            else:  # It takes seconds, which would delay the reveal.
                prefetch_result(compute)
        with st.container(key="slide-exhibit"):
            render_exhibit_image(name, scene, slide.is_revealed, slide.noise)
    elif not scene.on_board and (
        render_middle := DATA_MODES[deep_links.get_scene_key(scene).name].render_middle
    ):
        render_middle(scene)


def _render_answer() -> None:
    state = get_session()
    st.empty()  # Streamlit omits an empty container, which would shift the slide's grid cells.
    render_answer_area()
    render_slide_controls()
    if not state.persisted.slide.is_revealed:
        render_reveal_placeholder(state.lesson_step, live_class.get_active_room(state) is not None)


def _render_definitions() -> None:
    """Render the hidden definitions of the slide's terms, which lesson_links.js shows."""
    state = get_session()
    step = state.lesson_step
    reveal = step.reveal if state.persisted.slide.is_revealed else ""
    options = step.answer.describe_input()[0] if step.answer else ()
    with st.container(key="definitions"):
        for term in list_marked_terms(step.text, step.question, reveal, *options):
            st.container(key=term.html_id).markdown(format_definition(term))


def _render_buttons() -> None:
    """Render the class bar, the step navigation, and the sharing and authoring buttons."""
    state = get_session()
    slide, positions = state.persisted.slide, slides.list_steps(state)
    position = state.lesson_key, state.step_number
    with st.container(key="class"):
        render_class_bar()
    with st.container(horizontal=True, gap="xsmall", vertical_alignment="center"):
        st.button(
            "Back", disabled=position == positions[0], on_click=slides.move_steps, args=(state, -1)
        )
        can_reveal = state.lesson_step.has_reveal and not slide.is_revealed
        reveal_slot = st.empty()  # It keeps the position of Next, and so the keyboard's focus.
        if state.lesson_step.has_reveal:
            reveal_slot.button(
                "Reveal", disabled=not can_reveal, on_click=slides.reveal_answer, args=(state,)
            )
        st.button(
            "Next",
            key="next-slide",
            type="secondary" if can_reveal else "primary",
            disabled=position == positions[-1],
            on_click=slides.move_steps,
            args=(state, 1),
        )
        st.space("stretch")
        if slide.presenting and live_class.get_active_room(state) is None:
            st.button("QR code", type="tertiary", on_click=make_dialog_opener("step"))
        render_bound_widget(
            st.toggle, "Present", "present-slides", slide.presenting, _set_presenting
        )
    with st.container(key="share-row", horizontal=True, gap="small"):
        render_start_button()
        if not slide.presenting:
            page_title = "the playground" if state.scene.on_board else "Beyond 2D"
            if state.lesson_step.has_figure:
                st.button(f"Open in {page_title}", type="tertiary", on_click=_open_on_scene_page)
            st.button("Share", type="tertiary", on_click=make_dialog_opener("step"))
            render_lesson_download()
            st.button("Write a lesson", type="tertiary", on_click=make_dialog_opener("writer"))
    _render_definitions()


def _set_presenting(is_on: bool) -> None:
    slides.update_slide(get_session(), presenting=is_on)


def _open_on_scene_page() -> None:
    """Open the slide's scene, unlocked and revealed, in the playground or in Beyond 2D."""
    state = get_session()
    if state.lesson_key == DRAFT:  # The other page offers to replace this step's scene.
        state.persist(written_step=state.step_number)
    deep_links.open_scene(state, edits.set_view(edits.set_locks(state.scene, ()), hidden=False))
