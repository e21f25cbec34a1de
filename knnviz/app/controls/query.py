"""The query inputs of a table, and the inputs of the word list."""

from functools import partial

import streamlit as st

from knnviz.app.controls.inputs import TableInput
from knnviz.app.state.transient import WORD_LIST_FIELD, WORD_QUERY_FIELD, FieldError
from knnviz.app.ui.escaping import escape_markdown
from knnviz.app.ui.session_access import get_session
from knnviz.app.ui.widgets import make_edit_callback, render_bound_widget, render_menu
from knnviz.data.typed_numbers import parse_typed_number
from knnviz.data.words import from_words
from knnviz.export.tables import format_exact_number
from knnviz.scene import edits
from knnviz.scene.loading import from_dataset
from knnviz.scene.scene import Scene


def render_row_picker(table: TableInput) -> None:
    """Render the field that selects a row as the query, by its displayed number."""
    first, last = table.row_range
    render_bound_widget(
        st.number_input,
        "Make a row the query",
        f"query-row-{first}-{last}",
        None if table.query_id is None else table.query_id + 1,
        make_edit_callback(_set_query_row),
        min_value=first,
        max_value=last,
        placeholder=f"{first} to {last:,}",
        value=None,
    )


def _set_query_row(scene: Scene, number: int | None) -> Scene:
    if number is None:
        return edits.set_query(scene, scene.query)
    return edits.query_row_number(scene, number)


def render_query_fields(table: TableInput) -> None:
    """Render a text field or a category menu for each column of the query."""
    state = get_session()
    for index, (column, value) in enumerate(zip(table.columns, table.query, strict=True)):
        label = escape_markdown(column.name)
        if column.categories is None:
            on_input = partial(state.edit_scene, _parse_query_value, index)
            render_bound_widget(
                st.text_input, label, f"number-{index}", format_exact_number(value), on_input
            )
        else:
            on_select = partial(state.edit_scene, edits.set_query_value, index)
            render_menu(
                label,
                f"category-{index}",
                int(value),
                dict(enumerate(column.categories)),
                on_select,
            )


def _parse_query_value(scene: Scene, column: int, text: str) -> Scene:
    return edits.set_query_value(scene, column, parse_typed_number(text))


def render_word_fields(table: TableInput, is_locked: bool) -> None:
    """Render the query and the word list. Invalid text stays in the fields for correction."""
    errors = get_session().transient.field_errors
    words, word = table.lines, table.query_word
    if error := errors.get(WORD_LIST_FIELD):
        words, word = error.text, errors[WORD_QUERY_FIELD].text
    render_bound_widget(st.text_input, "Query", WORD_QUERY_FIELD, word, _submit_words)
    label = "Words, each with its class"
    render_bound_widget(
        st.text_area, label, WORD_LIST_FIELD, words, _submit_words, height=215, disabled=is_locked
    )
    if error:
        st.error(escape_markdown(error.message))


def _submit_words(_: str) -> None:
    """Parse both fields into the scene, or record their text as field errors."""
    state = get_session()
    texts = {key: st.session_state[key] for key in (WORD_LIST_FIELD, WORD_QUERY_FIELD)}
    try:
        data = from_words(*texts.values())
    except ValueError as error:
        for key, text in texts.items():
            state.transient.field_errors[key] = FieldError(str(error), text)
    else:
        state.transient.clear_field_errors(*texts)
        source = state.scene.source.replace_fields(edited=True)
        state.edit_scene(lambda scene: from_dataset(data, source, scene, on_board=False))
