"""The row of buttons under the controls."""

__lazy_modules__ = ["knnviz.app.dialogs.share", "knnviz.app.dialogs.writer"]

import streamlit as st

from knnviz.app.controls.classroom import render_start_button
from knnviz.app.dialogs.registry import make_dialog_opener
from knnviz.app.dialogs.share import render_add_step_button
from knnviz.app.dialogs.writer import render_replace_scene_button
from knnviz.app.ui.session_access import get_session
from knnviz.app.ui.widgets import bind_scene_options
from knnviz.board.scene_store import PLAYGROUND
from knnviz.scene import edits
from knnviz.scene.options import View


def render_share_row(view: View) -> None:
    """Render Share, Export and Present, with the lesson and class buttons that apply."""
    if get_session().user_lessons.draft.steps and not view.presenting:
        render_add_step_button("page")
        render_replace_scene_button()
    with st.container(horizontal=True, gap="xsmall", key="share-row", vertical_alignment="center"):
        if not view.presenting:
            st.button("Share", size="small", width="stretch", on_click=make_dialog_opener("share"))
            st.button(
                "Export", size="small", width="stretch", on_click=make_dialog_opener("export")
            )
        bind_scene_options("view", view, edits.set_view).render_toggle("Present", "presenting")
    if get_session().scenes.key == PLAYGROUND and not view.presenting:
        render_start_button()
