"""The controls that select the data set, configure its generator and name its classes."""

from functools import partial
from typing import Any

import streamlit as st

from knnviz.app.controls.gallery import render_featured_sets, render_other_sets
from knnviz.app.controls.inputs import ControlsInput
from knnviz.app.dialogs.registry import make_dialog_opener
from knnviz.app.ui.escaping import escape_markdown, format_marker_html
from knnviz.app.ui.session_access import get_session
from knnviz.app.ui.widgets import (
    apply_edit_and_rerun,
    bind_scene_options,
    render_bound_widget,
    render_lazy_expander,
)
from knnviz.data.catalog import BOARD_TITLES, FIXED_SETS, GROUPS, OWN, TABLE_TITLES
from knnviz.data.generators import GENERATORS, NoisyFunction, PureNoise
from knnviz.data.limits import MAX_NAME_LENGTH
from knnviz.scene import edits
from knnviz.scene.loading import from_source
from knnviz.scene.options import MAX_SEED, Source
from knnviz.scene.scene import ClassLabel, Scene


def _reload_source(scene: Scene, **changes: Any) -> Scene:
    """Return `scene` reloaded with `changes` to its source. Uploaded data is left unchanged."""
    source = scene.source.replace_fields(**changes)
    return scene if source.name == OWN else from_source(source, scene)


def _resample_points(scene: Scene) -> Scene:
    return _reload_source(scene, seed=(scene.source.seed + 1) % MAX_SEED)


def render_data_gallery(inputs: ControlsInput) -> None:
    """Render the name of the board's data set, the thumbnails and the upload button."""
    source = inputs.source

    def load_data_set(name: str) -> None:
        get_session().edit_scene(_reload_source, name=name)

    with st.container(key="data-name", horizontal=True, vertical_alignment="center", wrap=False):
        st.markdown(f"Data: **{escape_markdown(BOARD_TITLES.get(source.name, source.title))}**")
        _render_resample_button(source)
    render_featured_sets(source.name, load_data_set)
    render_lazy_expander("More data sets", partial(render_other_sets, source.name, load_data_set))
    _render_credit_and_upload(source)


def render_table_menu(source: Source) -> None:
    """Render the menu of tabular data sets, and the upload button."""
    titles = TABLE_TITLES
    if source.name not in titles:
        titles = {source.name: source.title} | titles
    bind_scene_options("source", source, _reload_source).render_menu("Data", "name", titles)
    _render_credit_and_upload(source)


def _render_resample_button(source: Source) -> None:
    """Render the Resample button if `source` is a generator."""
    if source.name in GENERATORS:
        st.button(
            "Resample",
            icon=":material/casino:",
            key="resample",
            help="Resample: new points with the same settings",
            on_click=partial(apply_edit_and_rerun, _resample_points),
        )


def _render_credit_and_upload(source: Source) -> None:
    """Render the credit or note of `source`, if any, and the buttons that open a file."""
    if credit := FIXED_SETS[source.name].credit if source.name in FIXED_SETS else source.note:
        st.caption(escape_markdown(credit))
    label = "Change the file or columns" if source.name == OWN else "Load your own data"
    st.button(
        label,
        icon=":material/upload:",
        type="tertiary",
        key="load",
        on_click=make_dialog_opener("loader"),
    )
    if _is_real_data(source):
        _render_predict_button(type="tertiary")


def _is_real_data(source: Source) -> bool:
    return source.name == OWN or source.name in (*GROUPS["Real data"], *TABLE_TITLES)


def _render_predict_button(**options: Any) -> None:
    st.button(
        "Predict new rows",
        icon=":material/playlist_add:",
        key="predict",
        on_click=make_dialog_opener("new_rows"),
        **options,
    )


def render_data_options(inputs: ControlsInput) -> None:
    """Render the generator's parameters, the class names and the table editor's button."""
    if generator := GENERATORS.get(inputs.source.name):
        fields = bind_scene_options("source", inputs.source, _reload_source)
        fields.render_number_input("Points", "size", step=20)
        if not isinstance(generator, PureNoise):
            fields.render_slider("Noise", "noise", step=0.05)
        if not isinstance(generator, NoisyFunction) and generator.class_count is None:
            fields.render_slider("Classes", "classes")
        fields.render_number_input("Seed", "seed")
    _render_class_names(inputs.classes)
    st.button(
        "Edit as a table",
        icon=":material/table:",
        width="stretch",
        on_click=make_dialog_opener("editor"),
    )
    if not _is_real_data(inputs.source):  # Otherwise it is below the upload button.
        _render_predict_button(width="stretch")


def _render_class_names(classes: tuple[ClassLabel, ...]) -> None:
    """Render a name field and a remove button for each class. The last two cannot be removed."""
    for slot, name in classes:
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
            st.html(format_marker_html(slot), width=16)
            render_bound_widget(
                st.text_input,
                f"Name of class {slot + 1}",
                f"class-{slot}",
                name,
                partial(get_session().edit_scene, edits.rename_class, slot),
                max_chars=MAX_NAME_LENGTH,
                label_visibility="collapsed",
            )
            st.button(
                f"Remove class {slot + 1}",
                icon=":material/delete:",
                key=f"remove-{slot}",
                help="Remove this class and its points",
                disabled=len(classes) <= 2,
                on_click=partial(apply_edit_and_rerun, edits.remove_class, slot),
            )
