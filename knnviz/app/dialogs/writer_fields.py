"""The writer's widgets, which validate and save each change to the draft immediately."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from knnviz.app.state.transient import FieldError
from knnviz.app.ui.escaping import escape_markdown
from knnviz.app.ui.session_access import get_session
from knnviz.app.ui.widgets import apply_and_rerun, render_bound_widget
from knnviz.lessons.lesson import Lesson

_KEY_PREFIX = "draft-"  # Of the fields' widget keys. Alone, it is the key of the draft's own error.


def revise_draft(
    change: Callable[[Lesson], Lesson], key: str = _KEY_PREFIX, text: str = ""
) -> None:
    """Apply `change` to the draft. If it is invalid, keep the error and `text` for field `key`."""
    state = get_session()
    state.transient.clear_field_errors(_KEY_PREFIX)
    try:
        state.user_lessons.update_draft(change(state.user_lessons.draft))
    except ValueError as error:
        state.transient.field_errors[key] = FieldError(str(error), text)


def undo_revision() -> None:
    get_session().user_lessons.undo()
    get_session().transient.clear_field_errors(_KEY_PREFIX)


def render_draft_error() -> None:
    """Render the error of the last change, if it belongs to no field."""
    with st.container():  # Always present, so that the fields below it are not remounted.
        if error := get_session().transient.field_errors.get(_KEY_PREFIX):
            st.error(escape_markdown(error.message))


def render_draft_field(
    label: str, name: str, text: str, change: Callable[[Lesson, str], Lesson], **options: Any
) -> None:
    """Render a text field that applies `change(draft, text)`. A `height` makes it multiline."""
    key = _KEY_PREFIX + name
    error = get_session().transient.field_errors.get(key)

    def set_text(new_text: str) -> None:
        revise_draft(lambda lesson: change(lesson, new_text), key, new_text)

    with st.container(gap="xsmall"):
        widget = st.text_area if "height" in options else st.text_input
        render_bound_widget(widget, label, key, error.text if error else text, set_text, **options)
        if error:
            st.error(escape_markdown(error.message))


def render_draft_button(
    label: str, change: Callable[..., None], *args: Any, **options: Any
) -> None:
    """Render a button that calls `change(*args)`, and reruns only what it affects."""
    st.button(label, on_click=apply_and_rerun, args=(change, *args), **options)
