"""The dialog that loads a visitor's own table, for the board or for Beyond 2D."""

import streamlit as st

from knnviz.analysis.new_rows import build_schema
from knnviz.app.dialogs import new_rows
from knnviz.app.dialogs.columns import render_column_chooser
from knnviz.app.dialogs.lifecycle import set_open_dialog
from knnviz.app.dialogs.table_input import render_table_input, set_file_settings
from knnviz.app.scheduling.jobs import admit_table_step
from knnviz.app.state.persisted import ImportSettings
from knnviz.app.state.session import Session
from knnviz.app.state.uploads import Upload
from knnviz.app.ui.session_access import get_session
from knnviz.app.ui.widgets import render_latched_button
from knnviz.data import limits
from knnviz.data.catalog import OWN
from knnviz.data.column_matching import match_names
from knnviz.data.reading.table import Table

_LIMIT_MESSAGE = (
    f"A table may have up to {limits.MAX_FILE_BYTES >> 20} MB, {limits.MAX_FILE_ROWS:,} rows and "
    f"{limits.MAX_COLUMNS} columns. A larger scene file opens under Share."
)


def on_open(state: Session) -> None:
    """Start from the scene's own file and columns, or else from the last readable file."""
    source, loading = state.scene.source, state.persisted.loading
    if source.name == OWN:
        loading = state.persisted.loaded.get(source.import_id)
    elif loading:
        loading = loading.replace_fields(features=None)  # The other page needs different features.
    set_file_settings("loading", loading)


def render_loader_dialog() -> None:
    """Render the file inputs, and the choice of columns for a readable file."""
    render_table_input("loading", _LIMIT_MESSAGE, _render_choices)


def _render_choices(upload: Upload, loading: ImportSettings) -> None:
    with admit_table_step(upload.is_large):
        table = upload.get_result()
        assert isinstance(table, Table)
        if _may_be_new_rows(loading, table):
            _render_prediction_offer(loading)
        render_column_chooser(loading, table)


def _may_be_new_rows(loading: ImportSettings, table: Table) -> bool:
    """Return whether `table` is a second file after the user's own, or has the scene's features."""
    state = get_session()
    if training_file := state.persisted.loaded.get(state.scene.source.import_id):
        return training_file.file_id != loading.file_id
    return all(match_names(list(table.frame.columns), build_schema(state.scene))[:-1])


def _render_prediction_offer(loading: ImportSettings) -> None:
    """Render the button that takes the file of `loading` to the dialog for new rows."""
    with st.container(horizontal=True, vertical_alignment="center"):
        is_pressed = render_latched_button(
            "Predict new rows", "predict-file", icon=":material/playlist_add:"
        )
        st.markdown("with the current model, or replace its training data below.")
    if is_pressed:
        new_rows.on_open(get_session())
        set_file_settings("predicting", loading)
        set_open_dialog("new_rows")
        st.rerun()
