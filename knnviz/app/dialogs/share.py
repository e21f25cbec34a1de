"""The dialog that shares the scene as a link or a file."""

__lazy_modules__ = ["knnviz.app.dialogs.writer"]  # Few visitors need it.

from functools import partial

import streamlit as st

from knnviz.app.dialogs.file_input import open_scene_file, render_file_input
from knnviz.app.dialogs.lifecycle import close_dialog
from knnviz.app.dialogs.writer import add_scene_as_step
from knnviz.app.state.persisted import ShareSettings
from knnviz.app.state.session import Session
from knnviz.app.ui.downloads import get_export_queue, render_download_button
from knnviz.app.ui.session_access import get_session
from knnviz.app.ui.share_links import ROWS_WARNING, render_embed_code, render_link
from knnviz.app.ui.widgets import apply_edit_and_rerun, bind_persisted_options
from knnviz.scene import edits, sharing
from knnviz.scene.options import LOCKS
from knnviz.scene.scene import Scene


def on_open(state: Session) -> None:
    """Initialize the sharing options from the scene's own locks and hidden state."""
    state.persist(sharing=ShareSettings(state.scene.locks, state.scene.view.hidden))


def render_share_dialog() -> None:
    """Render the sharing options, the scene file controls, and a link with the options applied."""
    state, (options_column, link_column) = get_session(), st.columns([2, 3], gap="medium")
    settings, widgets = state.persisted.sharing, bind_persisted_options("sharing")
    shared_scene = edits.set_view(
        edits.set_locks(state.scene, settings.locks), hidden=settings.hidden
    )
    with options_column:
        widgets.render_multi_pills("Lock these settings", "locks", {name: name for name in LOCKS})
        widgets.render_toggle("Hide the answer until it is revealed", "hidden")
        build_file = partial(sharing.to_file, shared_scene)
        render_download_button(
            "Save as a scene file", "scene.json", build_file, get_export_queue(shared_scene)
        )
        limit_message = f"A scene file may have up to {sharing.MAX_FILE_BYTES >> 20} MB."
        render_file_input(
            "Open a scene file", sharing.MAX_FILE_BYTES, limit_message, open_scene_file
        )
        render_add_step_button("dialog")
        if state.scene.locks:
            st.button(
                "Unlock the controls here", icon=":material/lock_open:", on_click=_unlock_controls
            )
    with link_column:
        has_link = _render_scene_link(shared_scene)
    if has_link and shared_scene.on_board:
        embedded_scene = edits.set_second_model(shared_scene, None)
        with options_column:
            render_embed_code(sharing.to_token(edits.set_view(embedded_scene, presenting=False)))


def render_add_step_button(key_suffix: str) -> None:
    """Render the button that appends the scene to the draft lesson and opens the writer."""

    def add_step() -> None:
        add_scene_as_step()
        st.rerun()

    st.button(
        "Add this scene as a step",
        key=f"add-step-{key_suffix}",
        icon=":material/school:",
        help="Write a lesson of your own",
        width="stretch",
        on_click=add_step,
    )


def _unlock_controls() -> None:
    close_dialog()
    apply_edit_and_rerun(edits.set_locks, ())


def _render_scene_link(shared_scene: Scene) -> bool:
    """Render a link to `shared_scene`. If it is too large for one, say so and return False.

    A scene with the user's own data also gets a warning that the link contains its rows.
    """
    if shared_scene.has_own_rows:
        st.warning(ROWS_WARNING)
    token = sharing.to_link_token(shared_scene)
    if token and render_link(s=token):
        return True
    st.info("This scene is too large for a link. Save it as a scene file, and share that.")
    return False
