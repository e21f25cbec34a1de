"""The inputs of a sentence scene: the query, the word weighting and the training sentences."""

import streamlit as st

from knnviz.app.state.transient import SENTENCES_FIELD, FieldError
from knnviz.app.ui.escaping import escape_markdown
from knnviz.app.ui.session_access import get_session
from knnviz.app.ui.widgets import apply_and_rerun, bind_scene_options, render_bound_widget
from knnviz.data.limits import MAX_NAME_LENGTH
from knnviz.scene import sentences
from knnviz.scene.scene import TextQuery


def render_query_field(query: str) -> None:
    label = "Type a sentence"
    render_bound_widget(
        st.text_input, label, "sentence", query, _set_query, max_chars=MAX_NAME_LENGTH, live=True
    )


def _set_query(query: str) -> None:
    scenes = get_session().scenes
    scenes.update(scenes.key, lambda history: sentences.commit_typed_query(history, query))


def render_weighting_pills(text: TextQuery) -> None:
    fields = bind_scene_options("text", text, sentences.set_weighting)
    titles = {"counts": "Word counts", "tfidf": "TF-IDF"}
    fields.render_pills("Weights of the words", "weighting", titles, width="stretch")


def render_sentence_editor(lines: str, is_edited: bool) -> None:
    """Render the training sentences as text. Invalid text stays in the field for correction."""
    error = get_session().transient.field_errors.get(SENTENCES_FIELD)
    label = "On each line a topic, a colon and a sentence"
    render_bound_widget(
        st.text_area,
        label,
        SENTENCES_FIELD,
        error.text if error else lines,
        _submit_lines,
        height=300,
    )
    if error:
        st.error(escape_markdown(error.message))
    if is_edited or error:
        st.button(
            "Restore the built-in sentences", on_click=apply_and_rerun, args=(_restore_lines,)
        )
    else:
        st.caption("These were written for knnviz, and are model-labelled.")


def _restore_lines() -> None:
    state = get_session()
    state.transient.clear_field_errors(SENTENCES_FIELD)
    state.edit_scene(sentences.restore_sentences)


def _submit_lines(text: str) -> None:
    """Parse `text` into the scene's sentences, or record it as a field error."""
    state = get_session()
    try:
        changed = sentences.set_lines(state.scene, text)
    except ValueError as error:
        state.transient.field_errors[SENTENCES_FIELD] = FieldError(str(error), text)
    else:
        state.transient.clear_field_errors(SENTENCES_FIELD)
        state.edit_scene(lambda _: changed)
