"""The control that turns a table's features on and off."""

import zlib

import streamlit as st

from knnviz.app.controls.inputs import TableInput
from knnviz.app.ui.escaping import escape_markdown
from knnviz.app.ui.widgets import apply_edit_and_rerun, make_edit_callback, render_bound_widget
from knnviz.scene.features import include_all_features, set_features


def render_feature_toggles(table: TableInput) -> None:
    """Render a pill for each feature, and a button that turns them all on."""
    names = [escape_markdown(column.name) for column in table.all_columns]
    render_bound_widget(
        st.pills,
        "Features in use",
        f"features-{zlib.crc32(repr(names).encode())}",  # The browser sends a pill as its name.
        list(table.included_indices),
        make_edit_callback(set_features),
        options=range(len(names)),
        format_func=names.__getitem__,
        selection_mode="multi",
        wrap=True,
        label_visibility="collapsed",
    )
    st.button(
        "Turn all on",
        type="tertiary",
        disabled=len(table.columns) == len(names),
        on_click=apply_edit_and_rerun,
        args=(include_all_features,),
    )
    st.caption("The Tuning tab can select them for you.")
