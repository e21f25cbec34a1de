"""The dialog that edits the draft lesson: its title, its list of steps, and sharing it."""

from functools import partial

import streamlit as st

from knnviz.app.dialogs.lifecycle import close_dialog, set_open_dialog
from knnviz.app.dialogs.writer_fields import (
    render_draft_button,
    render_draft_error,
    render_draft_field,
    revise_draft,
    undo_revision,
)
from knnviz.app.dialogs.writer_step import render_step_editor
from knnviz.app.state.session import Session
from knnviz.app.state.user_lessons import DRAFT, EMPTY_LESSON, OPENED
from knnviz.app.teaching import slides
from knnviz.app.ui.downloads import render_download_button
from knnviz.app.ui.session_access import get_session
from knnviz.app.ui.share_links import ROWS_WARNING, render_link
from knnviz.app.ui.widgets import render_bound_widget, render_lazy_expander, render_menu
from knnviz.lessons import drafts, files
from knnviz.lessons.course import load_builtin_lessons
from knnviz.lessons.lesson import MAX_TITLE_LENGTH, Lesson, Step
from knnviz.scene import edits


def add_scene_as_step(is_hidden: bool = True) -> None:
    """Append the current scene to the draft as a step, and open the writer on that step.

    If `is_hidden`, the step hides the prediction until its reveal.
    """
    state = get_session()
    scene, draft = edits.set_view(state.scene, hidden=is_hidden), state.user_lessons.draft
    set_open_dialog("writer")
    revise_draft(
        lambda _: drafts.replace_step(draft, len(draft.steps), drafts.save_scene(Step(), scene))
    )
    state.persist(written_step=len(state.user_lessons.draft.steps))


def render_replace_scene_button() -> None:
    """Render a button that gives the selected step the page's scene, and opens the writer."""
    index = get_selected_index()

    def replace_scene() -> None:
        set_open_dialog("writer")
        on_open(get_session())
        revise_draft(partial(drafts.replace_step_scene, index=index, scene=get_session().scene))
        st.rerun()

    st.button(
        f"Use this page's scene for step {index + 1}", width="stretch", on_click=replace_scene
    )


def on_open(state: Session) -> None:
    """Select the step on the screen, if it belongs to the draft."""
    if state.is_on_lesson and state.lesson_key == DRAFT:
        state.persist(written_step=state.step_number)


def render_writer_dialog() -> None:
    """Render the draft lesson's fields and actions, and the editor of its selected step."""
    state = get_session()
    draft = state.user_lessons.draft
    lesson_column, step_column = st.columns([1, 3], gap="medium")
    with lesson_column:
        _render_title_fields(draft)
        render_draft_button(
            "Add this scene as a step", add_scene_as_step, type="primary", width="stretch"
        )
        render_draft_button(
            "Add a slide with no question", add_scene_as_step, False, width="stretch"
        )
        _render_copy_menu()
        if draft.steps:
            st.button(
                "Show the lesson",
                icon=":material/slideshow:",
                width="stretch",
                on_click=_show_lesson,
            )
            render_download_button(
                "Save as a lesson file", "lesson.toml", partial(files.encode_file, draft)
            )
            render_lazy_expander("Share as a link", partial(_render_lesson_link, draft))
        with st.container(horizontal=True):
            cannot_undo = not state.user_lessons.undo_stack
            render_draft_button("Undo", undo_revision, disabled=cannot_undo)
            render_draft_button(
                "Start again", revise_draft, lambda _: EMPTY_LESSON, disabled=draft == EMPTY_LESSON
            )
    with step_column:
        render_draft_error()
        if draft.steps:
            index = get_selected_index()
            _render_step_list(draft, index)
            render_step_editor(index)
        else:
            st.info(
                "A step is a slide that explains, or that asks a question. Build a scene in the "
                "playground, press Share there, and add it. Or start from a copy of a lesson."
            )


def get_selected_index() -> int:
    """Return the index of the draft's step that the writer shows."""
    state = get_session()
    return max(min(state.persisted.written_step, len(state.user_lessons.draft.steps)), 1) - 1


def _render_title_fields(draft: Lesson) -> None:
    """Render the draft's title and `teaches` fields. A blank title is replaced by the default."""
    render_draft_field(
        "Title",
        "title",
        draft.title,
        lambda lesson, text: lesson.replace_fields(title=text.strip() or EMPTY_LESSON.title),
        max_chars=MAX_TITLE_LENGTH,
    )
    render_draft_field(
        "What it teaches",
        "teaches",
        draft.teaches,
        lambda lesson, text: lesson.replace_fields(teaches=text),
        max_chars=2 * MAX_TITLE_LENGTH,
    )


def _render_copy_menu() -> None:
    """Render the menu that appends a copy of another lesson's steps to the draft."""
    lecture = [
        step
        for lesson in load_builtin_lessons().values()
        if lesson.in_lecture
        for step in lesson.steps
    ]
    originals = {
        "(lecture)": Lesson("The whole lecture", steps=tuple(lecture))
    } | load_builtin_lessons()
    if opened := get_session().user_lessons.by_name.get(OPENED):
        originals = {OPENED: opened} | originals
    render_menu(
        "Add a copy of a lesson",
        "copy-of",
        None,
        {name: lesson.title for name, lesson in originals.items()},
        lambda name: revise_draft(partial(drafts.append_lesson, original=originals[name])),
        index=None,
        placeholder="Choose one, to trim or translate",
    )


def _render_step_list(draft: Lesson, index: int) -> None:
    """Render the step selector, and the buttons that move or delete the step at `index`."""
    state, step_count = get_session(), len(draft.steps)

    def move_step(offset: int) -> None:
        current = get_selected_index()  # A second click can arrive before the list is rerendered.
        if 0 <= current + offset < step_count:
            revise_draft(partial(drafts.move_step, index=current, new_index=current + offset))
            state.persist(written_step=current + offset + 1)

    render_bound_widget(
        st.pills,
        "Step",
        f"written-step-{step_count}",
        index + 1,
        lambda number: state.persist(written_step=number),
        options=range(1, step_count + 1),
        required=True,
        wrap=True,
    )
    with st.container(horizontal=True, gap="xsmall"):
        render_draft_button("Move earlier", move_step, -1, disabled=index == 0)
        render_draft_button("Move later", move_step, 1, disabled=index == step_count - 1)
        render_draft_button(
            "Delete this step", revise_draft, partial(drafts.replace_step, index=index, step=None)
        )


def _show_lesson() -> None:
    """Close the dialog and open the draft's selected step on the Lessons page."""
    state = get_session()
    slides.go_to_step(state, DRAFT, get_selected_index() + 1, locks=())
    close_dialog()
    state.transient.navigation.next_page = "lessons"
    st.rerun()


def _render_lesson_link(draft: Lesson) -> None:
    if any(step.scene.has_own_rows for step in draft.steps):
        st.warning(ROWS_WARNING)
    if not render_link("lessons", l=files.encode_token(draft)):
        st.info("This lesson is too large for a link. Save it as a file, and share that.")
