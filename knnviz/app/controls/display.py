"""The display options of the board and the error curve."""

import streamlit as st

from knnviz.analysis.samples import SAMPLE_COUNT
from knnviz.app.controls.charts import render_chart_menu
from knnviz.app.controls.inputs import ControlsInput
from knnviz.app.ui.widgets import bind_scene_options, make_edit_callback, render_bound_widget
from knnviz.scene import edits
from knnviz.scene.options import View
from knnviz.scene.scene import Scene

_SHADING_TITLES = {
    "regions": "Prediction",
    "share": "Vote proportion",
    "density": "Distance to the k-th neighbor",
    "none": "None",
}


def render_display_options(inputs: ControlsInput) -> None:
    """Render the view options that apply to the scene, and the list of keyboard shortcuts."""
    view = inputs.view
    fields = bind_scene_options("view", view, edits.set_view)
    titles = {name: _SHADING_TITLES[name] for name in inputs.kind.shadings}
    fields.render_menu("Shading", "shading", titles)
    if inputs.kind.on_board:
        _render_switches("On the board", view, _list_board_switches(inputs))
    true_error = {"true_error": "True error"} if inputs.can_sample or view.true_error else {}
    _render_switches("On the curve", view, true_error | {"inverse_k": "1/k axis"})
    if (true_error or view.truth) and inputs.unknown_truth_reason:
        st.caption(inputs.unknown_truth_reason)
    if inputs.kind.on_board:
        render_chart_menu(view)
    fields.render_toggle("Snap to whole numbers", "snap")
    if view.query:
        fields.render_toggle("Query follows the cursor", "follow")
    st.caption(
        "**Keys.** 1 to 8: class. [ and ]: k. Ctrl+Z: undo. H: hide the answer. On the board, "
        "arrows move the query, Enter places a point there, and Delete erases its nearest neighbor."
    )


def _list_board_switches(inputs: ControlsInput) -> dict[str, str]:
    """Return the titles of the board's available switches, by their field of `View`."""
    titles = {"query": "Query"}
    if inputs.view.query:
        titles |= {"distances": "Distances", "units": "Units"}
    if inputs.can_sample:
        titles["samples"] = f"Draw {SAMPLE_COUNT} samples"
    titles |= {"voronoi": "Voronoi cells", "tree_search": "k-d tree"}
    # The samples include the true line. An enabled switch is kept, so that it can be disabled.
    if not inputs.view.samples if inputs.can_sample else inputs.view.truth:
        titles["truth"] = inputs.truth_name.capitalize()
    if len(inputs.models) > 1:
        titles["dots"] = "Dots where models disagree"
    return titles


def _render_switches(label: str, view: View, titles: dict[str, str]) -> None:
    """Render the Boolean fields of `view` in `titles` as pills, which are smaller than toggles."""

    def apply_selection(scene: Scene, selected: list[str]) -> Scene:
        return _apply_implied_changes(
            scene, edits.set_view(scene, **{n: n in selected for n in titles})
        )

    render_bound_widget(
        st.pills,
        label,
        f"view-{'-'.join(titles.values())}",  # Different titles need a new widget key.
        [name for name in titles if getattr(view, name)],
        make_edit_callback(apply_selection),
        options=list(titles),
        format_func=titles.get,
        selection_mode="multi",
        wrap=True,
    )


def _apply_implied_changes(before: Scene, after: Scene) -> Scene:
    """Return `after`, with the changes implied by the switches that differ from `before`."""
    if after.view.tree_search and not before.view.tree_search:
        after = edits.set_view(after, panel="search", search_step=0)
    if not after.view.query and after.query_id is not None:
        after = edits.set_query(after, after.query)  # Its row is no longer left out.
    return after
