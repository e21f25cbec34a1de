"""Renders an exhibit and its slider, for a slide or a panel."""

from functools import partial

import streamlit as st

from knnviz.app.scheduling.jobs import prefetch_result
from knnviz.app.ui.progress import run_queued_job
from knnviz.app.ui.widgets import make_edit_callback, render_bound_widget
from knnviz.export.exhibits import render_exhibit
from knnviz.lessons import sample_size
from knnviz.lessons.uniform_points import DIMENSION_COUNTS
from knnviz.scene import edits
from knnviz.scene.options import View
from knnviz.scene.scene import Scene


def _needs_learning_curves(name: str | None, scene: Scene) -> bool:
    return name in ("1-nn", "sample-size") and sample_size.can_vary_size(scene)


def prefetch_exhibit(name: str | None, scene: Scene) -> None:
    """Start computing the learning curves in the background, if the exhibit `name` shows them."""
    if _needs_learning_curves(name, scene):
        prefetch_result(partial(sample_size.compute_learning_curves, scene))


def render_exhibit_image(name: str, scene: Scene, is_revealed: bool = True, noise: int = 0) -> None:
    """Render the exhibit `name`. One against the sample size first waits for its job."""
    if _needs_learning_curves(name, scene):
        compute = partial(sample_size.compute_learning_curves, scene)
        run_queued_job("Drawing fresh samples", ("sample size", scene.source), compute, None)
    description, figure = render_exhibit(name, scene, is_revealed, noise)
    st.image(figure, width="stretch", alt=description)


def render_dimensions_slider(view: View) -> None:
    """Render the slider for `View.dimensions`, whose stops include its current value."""

    def set_dimensions(scene: Scene, dimensions: int) -> Scene:
        return edits.set_view(scene, dimensions=dimensions)

    stops = sorted({*DIMENSION_COUNTS, view.dimensions})
    render_bound_widget(
        st.select_slider,
        "Dimensions D",
        f"view-dimensions-{len(stops)}",
        view.dimensions,
        make_edit_callback(set_dimensions),
        options=stops,
    )
