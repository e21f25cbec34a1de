"""The button that leads from other panels to the Threshold tab."""

from functools import partial

import streamlit as st

from knnviz.app.ui.widgets import apply_edit_and_rerun
from knnviz.scene import edits
from knnviz.scene.positive_class import supports_threshold
from knnviz.scene.scene import Scene


def render_threshold_button(scene: Scene) -> None:
    """Render the button that opens the Threshold tab, if `scene` has two classes."""
    if supports_threshold(scene):
        st.button(
            "Show the ROC curve" if "model" in scene.locks else "Move the threshold",
            key="open-threshold",
            on_click=partial(apply_edit_and_rerun, edits.set_view, panel="threshold"),
        )
