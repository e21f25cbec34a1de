"""The Search panel: the k-d tree's search for the query, one box at a time."""

from functools import partial

import streamlit as st

from knnviz.analysis import tree_search
from knnviz.analysis.fit import create_displayed_fit
from knnviz.analysis.formatting import format_count, format_rounded
from knnviz.analysis.metric_display import format_metric_title
from knnviz.analysis.tree_search import TRIAL_CAPTION, TreeSearch
from knnviz.app.scheduling.scheduler import Priority
from knnviz.app.scheduling.worker import worker
from knnviz.app.ui.widgets import (
    apply_edit_and_rerun,
    make_edit_callback,
    render_bound_widget,
    render_chart,
)
from knnviz.drawing.dimensions import build_dimensions_figure
from knnviz.drawing.figures import get_font_scale
from knnviz.scene import edits
from knnviz.scene.scene import Scene


def render_search_panel(scene: Scene) -> None:
    """Render the k-d tree search, or why it is unavailable, and its cost against dimensions."""
    fit = create_displayed_fit(scene)
    if not tree_search.can_use_tree(fit):
        st.caption(
            "This k-d tree cannot be used with "
            f"{format_metric_title(fit.settings.unfitted_metric)} distance. To skip a box, it "
            "needs a distance that grows with each feature's difference."
        )
    elif not scene.view.query:
        st.caption("Turn the query on under Display to see its search.")
    elif search := tree_search.run_tree_search(fit):
        with st.container(key="search-stepper", gap="xsmall"):
            _render_stepper(search)
            st.caption(f"**{search.summary.capitalize()}.** {_describe_step(search)}")
    else:
        st.caption("The tree appears once there is a training point.")
    proportions = worker.run(Priority.LOW, tree_search.compute_measured_proportions)
    alt = "The proportion of points measured against the number of dimensions"
    render_chart(build_dimensions_figure(proportions, get_font_scale(scene)), "dimensions", alt)
    st.caption(
        "In many dimensions almost no box can be skipped, so large systems search approximately: "
        f"they accept missing a few neighbors. ({TRIAL_CAPTION})"
    )


def _render_stepper(search: TreeSearch) -> None:
    """Render the slider and buttons that step through `search`, unless it has only one step."""
    step, last = len(search.steps), search.step_count
    if last == 1:
        return

    def set_step(scene: Scene, target_step: int) -> Scene:
        # The last step is stored as 0, so that the search stays finished when the query moves.
        return edits.set_view(scene, search_step=0 if target_step >= last else max(target_step, 1))

    def shift_step(scene: Scene, offset: int) -> Scene:
        # Read the step from the scene: a second click can arrive before this panel reruns.
        return set_step(scene, min(scene.view.search_step or last, last) + offset)

    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.button(
            "Back", disabled=step == 1, on_click=partial(apply_edit_and_rerun, shift_step, -1)
        )
        options = {"min_value": 1, "max_value": last, "label_visibility": "collapsed"}
        render_bound_widget(
            st.slider,
            "Step of the search",
            f"search-{last}",
            step,
            make_edit_callback(set_step),
            **options,
        )
        st.button(
            "Next", disabled=step == last, on_click=partial(apply_edit_and_rerun, shift_step, 1)
        )


def _describe_step(search: TreeSearch) -> str:
    """Return a sentence that explains the current step of `search`."""
    if search.is_finished:
        return "The neighbors are the same as those of a brute-force search."
    box, is_skipped, box_distance, radius = search.steps[-1]
    points, k = format_count(len(box.rows), "point"), search.fit.k
    if is_skipped:
        return (
            f"Skip a box of {points}: it is {format_rounded(box_distance, 3)} away, "
            f"and neighbor {k} is at {format_rounded(radius, 3)}."
        )
    if not box_distance:
        return f"Compute distances to the {points} in the query's own box."
    return (
        f"Search a box of {points}: it is {format_rounded(box_distance, 3)} away, so it may hold "
        "a neighbor."
    )
