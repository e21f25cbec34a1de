"""Beyond 2D: digits, sentences, words under Hamming distance, and tables of any width."""

from functools import partial
from typing import NamedTuple

import streamlit as st

from knnviz.app.controls import sentences
from knnviz.app.controls.data import render_table_menu
from knnviz.app.controls.features import render_feature_toggles
from knnviz.app.controls.inputs import ControlsInput
from knnviz.app.controls.model import (
    render_baseline_toggle,
    render_main_settings,
    render_voting_options,
)
from knnviz.app.controls.query import render_query_fields, render_row_picker, render_word_fields
from knnviz.app.controls.validation import render_validation_options
from knnviz.app.panels.neighbors import render_table_panel, render_words_panel
from knnviz.app.panels.sentences import render_sentences_panel
from knnviz.app.rendering.layout import ControlsRenderer, SceneRenderer, render_scene_page
from knnviz.app.ui.session_access import get_session
from knnviz.app.ui.widgets import render_bound_widget, render_lazy_expander
from knnviz.board.scene_store import SceneKey
from knnviz.data.catalog import DIGITS, SENTENCES, WORDS
from knnviz.data.digits import CREDIT, IMAGE_COUNT
from knnviz.scene.loading import from_source
from knnviz.scene.options import Source


class DataMode(NamedTuple):
    """A kind of data, with its default data set and the functions that render it."""

    title: str
    default_source: str
    render_controls: ControlsRenderer
    render_middle: SceneRenderer | None  # None if frames show the whole scene.


def render_page() -> None:
    """Open the scene of the selected kind of data, and render it."""
    state = get_session()
    key, mode = SceneKey.from_name(state.persisted.beyond), DATA_MODES[state.persisted.beyond]
    state.scenes.open(key, lambda: from_source(Source(name=mode.default_source)))
    render_scene_page(_render_controls, mode.render_middle)


def _render_controls(inputs: ControlsInput) -> None:
    """Render the data mode selector, that mode's controls and the validation options, per locks."""
    state = get_session()
    if "data" not in inputs.locks:
        render_bound_widget(
            st.segmented_control,
            "Kind of data",
            "mode",
            state.persisted.beyond,
            lambda mode: state.persist(beyond=mode),
            options=list(DATA_MODES),
            format_func=lambda name: DATA_MODES[name].title,
            required=True,
            width="stretch",
            label_visibility="collapsed",
        )
    DATA_MODES[state.persisted.beyond].render_controls(inputs)
    if "validation" not in inputs.locks:
        render_lazy_expander("Validation", partial(render_validation_options, inputs))


def _render_digit_controls(inputs: ControlsInput) -> None:
    """Render the digit data set's description, and the model settings unless they are locked."""
    st.markdown(f"kNN compares your 64 pixels with those of {IMAGE_COUNT:,} labeled images.")
    st.caption(CREDIT)
    if "model" not in inputs.locks:
        render_main_settings(inputs)
        render_lazy_expander("Voting and scaling", partial(render_voting_options, inputs))


def _render_sentence_controls(inputs: ControlsInput) -> None:
    """Render the query field, and the model settings and sentence editor unless they are locked."""
    assert inputs.table
    sentences.render_query_field(inputs.table.text.query)
    if "model" not in inputs.locks:
        render_main_settings(inputs)
        sentences.render_weighting_pills(inputs.table.text)
    if "data" not in inputs.locks:
        editor = partial(sentences.render_sentence_editor, inputs.table.lines, inputs.source.edited)
        render_lazy_expander("Edit the sentences", editor)


def _render_word_controls(inputs: ControlsInput) -> None:
    """Render the word fields, and the model settings unless they are locked."""
    assert inputs.table
    render_word_fields(inputs.table, "data" in inputs.locks)
    if "model" not in inputs.locks:
        render_main_settings(inputs)
        render_lazy_expander("Voting and scaling", partial(render_voting_options, inputs))


def _render_table_controls(inputs: ControlsInput) -> None:
    """Render the query controls, and the table menu and model settings unless they are locked."""
    assert inputs.table
    if "data" not in inputs.locks:
        render_table_menu(inputs.source)
    if len(inputs.table.columns) < (total := len(inputs.table.all_columns)):
        st.caption(f"Using **{len(inputs.table.columns)} of {total}** features.")
    if "model" not in inputs.locks:
        render_main_settings(inputs)
    render_row_picker(inputs.table)
    render_lazy_expander("Type a query", partial(render_query_fields, inputs.table))
    if "model" not in inputs.locks:
        render_lazy_expander("Features", partial(render_feature_toggles, inputs.table))
        for kind in inputs.model_kinds[1:]:
            render_baseline_toggle(inputs, kind)
        render_lazy_expander("Voting and scaling", partial(render_voting_options, inputs))


DATA_MODES = {
    "digits": DataMode("Digits", DIGITS, _render_digit_controls, None),
    "sentences": DataMode(
        "Sentences", SENTENCES, _render_sentence_controls, render_sentences_panel
    ),
    "words": DataMode("Words", WORDS, _render_word_controls, render_words_panel),
    "table": DataMode("Tables", "iris-table", _render_table_controls, render_table_panel),
}
