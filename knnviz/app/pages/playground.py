"""The playground: the board, with every control."""

from functools import partial

import streamlit as st

from knnviz.app.controls.data import render_data_gallery, render_data_options
from knnviz.app.controls.display import render_display_options
from knnviz.app.controls.inputs import ControlsInput
from knnviz.app.controls.model import (
    render_compare_options,
    render_main_settings,
    render_voting_options,
)
from knnviz.app.controls.validation import render_validation_options
from knnviz.app.rendering.layout import render_embedded_board, render_scene_page
from knnviz.app.ui.session_access import get_session
from knnviz.app.ui.share_links import EMBED_PARAMETER
from knnviz.app.ui.widgets import render_lazy_expander
from knnviz.board.scene_store import PLAYGROUND
from knnviz.scene.loading import get_initial_scene


def render_page() -> None:
    """Open the playground's scene, and render it."""
    get_session().scenes.open(PLAYGROUND, get_initial_scene)
    if EMBED_PARAMETER in st.query_params:
        render_embedded_board()
    else:
        render_scene_page(_render_controls)


def _render_definition(is_regression: bool) -> None:
    """Render the definition of kNN, which also ties the term "query" to its marker on the board."""
    target, method = ("value", "as the mean") if is_regression else ("class", "by a vote")
    with st.container(key="definition"):
        st.html(
            f'<p>kNN predicts the {target} of a new point, the query&nbsp;<b class="query">?</b>, '
            f"{method} of its <b>k nearest neighbors</b>. "
            '<a class="knn-lessons-link" href="lessons">New to kNN?</a></p>'
        )


def _render_controls(inputs: ControlsInput) -> None:
    """Render the playground's control sections, omitting those that `inputs.locks` names."""
    _render_definition(inputs.kind.is_regression)
    locks = inputs.locks
    if "data" not in locks:
        render_data_gallery(inputs)
    if "model" not in locks:
        render_main_settings(inputs)
    if "data" not in locks:
        render_lazy_expander("Points and classes", partial(render_data_options, inputs))
    if "model" not in locks:
        render_lazy_expander("Voting and scaling", partial(render_voting_options, inputs))
    if "validation" not in locks:
        render_lazy_expander("Validation", partial(render_validation_options, inputs))
    if "model" not in locks:
        render_lazy_expander("Compare", partial(render_compare_options, inputs))
    render_lazy_expander("Display", partial(render_display_options, inputs))
