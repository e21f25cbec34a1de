"""The page layouts, and the choice of which parts to rerun after a gesture.

A gesture reruns only the small "live" fragment, which sends a frame. Once the gesture has ended
and a frame marked stale is drawn, the browser requests a refresh. That reruns the panels, or the
whole page if the controls are stale.
"""

import time
from collections.abc import Callable
from functools import partial

import streamlit as st

from knnviz.app.controls.classroom import render_class_bar, render_response_chart
from knnviz.app.controls.inputs import ControlsInput, build_controls_input
from knnviz.app.controls.sharing import render_share_row
from knnviz.app.dialogs.registry import render_open_dialog
from knnviz.app.panels.tabs import render_selected_panel, render_tabs
from knnviz.app.rendering.commands import run_command
from knnviz.app.rendering.frame_builder import build_frame, send_table
from knnviz.app.rendering.invalidation import compute_panel_key
from knnviz.app.scheduling.jobs import admit_table_step
from knnviz.app.scheduling.scheduler import Priority, schedule_task
from knnviz.app.state.session import Session
from knnviz.app.streamlit_compat.script_runs import (
    blocks_no_fragment,
    is_fragment_current,
    is_run_current,
    schedule_script_run,
)
from knnviz.app.teaching import live_class, student_points
from knnviz.app.teaching.activities import get_activity
from knnviz.app.ui import component
from knnviz.app.ui.downloads import send_downloads
from knnviz.app.ui.session_access import get_session
from knnviz.app.ui.widgets import render_timestamp_field
from knnviz.board.scene_store import PLAYGROUND
from knnviz.cancellation.checkpoints import JobCancelledError, sleep_cooperatively
from knnviz.scene.loading import get_initial_scene
from knnviz.scene.scene import Scene

# How long an edit waits for the panels. Canceling them sooner would make them flicker.
_PANEL_TIMEOUT_SECONDS = 0.3
_RERUN_DELAY_SECONDS = 0.04  # Lets the browser draw the board before the page arrives.

type Renderer = Callable[[], None]
type ControlsRenderer = Callable[[ControlsInput], None]
type SceneRenderer = Callable[[Scene], None]


def render_scene_page(
    controls: ControlsRenderer,
    middle: SceneRenderer | None = None,
    panel: SceneRenderer | None = None,
    key: str = "scene",
) -> None:
    """Render a page in three columns: the controls, the board, and the vote above the panels.

    `middle` renders a scene that has no board, `panel` replaces the tabs, and `key` names the
    outer container for CSS.
    """
    state = get_session()
    _apply_log(state)
    render, restore = state.transient.render, state.transient.restore
    is_first_paint = bool(st.context.url) and not (render.has_rendered or restore.is_restoring)
    _begin_page_run(state)
    if is_first_paint:  # Widgets and Plotly would delay the board, so a second run adds them.
        render.controls = render.panels = None
    _sync_board()
    _publish_to_class(state)
    scene = state.scene
    with (
        schedule_task(Priority.LOW, is_run_current),
        st.container(key=key, gap=None),
        st.container(key="layout"),
    ):
        left = st.container(key="controls", gap="xsmall")
        with (center := st.container(key="middle", gap="xsmall")):
            component.render_element("knn-board")
        with (vote := st.container(key="vote", gap=None)):
            for index in range(1 if scene.on_board else len(scene.models)):
                component.render_element("knn-vote", index)
        if not is_first_paint:
            with left:
                _render_left_column(controls, build_controls_input(scene))
        render_open_dialog()
        if not is_first_paint:
            with vote:  # After all the widgets, in a container where it takes no space.
                render_timestamp_field()
        if middle and not is_first_paint:
            with center:
                _render_middle_column(middle)
        with st.container(key="panels", gap="xsmall"):
            if panel is None and not is_first_paint:
                with st.container(key="class", gap="xsmall"):
                    render_class_bar()
                    render_response_chart()
                render_tabs(scene)
            _render_panels(panel or render_selected_panel)


def render_embedded_board() -> None:
    """Render only the board, the verdict and k, for a frame in another site's page."""
    state = get_session()
    _apply_log(state)
    _begin_page_run(state)
    _sync_board()
    with st.container(key="embed"):
        component.render_element("knn-board")
        component.render_element("knn-vote")
        if "model" not in state.scene.locks:
            component.render_element("knn-k")
    render_timestamp_field()
    _render_panels(lambda _: None)


def render_slide_page(
    question: Renderer, figure: Renderer, answer: Renderer, buttons: Renderer
) -> None:
    """Render the four parts of a lesson slide. Every finished edit reruns all of them."""
    state = get_session()
    _apply_log(state)
    _begin_page_run(state)
    _sync_board()
    _publish_to_class(state)
    renderers = {"question": question, "figure": figure, "answer": answer, "buttons": buttons}
    with schedule_task(Priority.LOW, is_run_current):
        with st.container(key="slide"):
            for name, render in renderers.items():
                with st.container(key=f"slide-{name}", gap=None if render is figure else "xsmall"):
                    render()
        render_open_dialog()
        render_timestamp_field()
        _render_panels(lambda _: None)


def render_page_without_scene(page: Renderer) -> None:
    """Render `page`, which has no scene, and send the frame that updates the session snapshot."""
    state = get_session()
    state.scenes.open(PLAYGROUND, get_initial_scene)
    _begin_page_run(state)
    _sync_board()
    _publish_to_class(state)
    page()
    render_open_dialog()
    render_timestamp_field()
    _render_panels(lambda _: None)


def _render_left_column(controls: ControlsRenderer, inputs: ControlsInput) -> None:
    """Render the locked settings, the controls and the share row.

    Presentation mode replaces `controls` by the k control, or by nothing if the model is locked.
    """
    if inputs.locked_settings:
        with st.container(key="locked"):
            st.markdown(":material/lock: " + "  \n".join(inputs.locked_settings))
    if not inputs.view.presenting:
        controls(inputs)
    elif "model" not in inputs.locks:
        component.render_element("knn-k")
    render_share_row(inputs.view)


@st.fragment(key="live")
@schedule_script_run(Priority.HIGH)
def _sync_board() -> None:
    """Apply the pending edits and send a frame, then rerun the page if that was requested."""
    state = get_session()
    _apply_log(state)
    try:
        with schedule_task(Priority.HIGH, is_fragment_current):
            next_frame = build_frame(state, _is_stale(state))
    except JobCancelledError:  # A newer edit is pending, and its run will send a frame.
        next_frame = None
    component.send_frame(next_frame)
    if state.transient.render.needs_page_rerun:
        sleep_cooperatively(_RERUN_DELAY_SECONDS)
        st.rerun()


@st.fragment(key="middle")
@schedule_script_run(Priority.LOW)
def _render_middle_column(render: SceneRenderer) -> None:
    scene = get_session().scene
    with admit_table_step(scene.points.is_large):
        render(scene)


@st.fragment(key="panels")
@schedule_script_run(Priority.LOW)
def _render_panels(panels: SceneRenderer) -> None:
    """Render `panels` and send pending files. A waiting edit cancels this after a timeout."""
    state = get_session()
    component.render_catch_up_button(_refresh_stale_parts)
    if state.transient.render.panels is None:
        return
    hidden_container, deadline = (
        st.container(key="unseen"),
        time.monotonic() + _PANEL_TIMEOUT_SECONDS,
    )
    try:
        with schedule_task(
            Priority.LOW,
            lambda: blocks_no_fragment() or (is_run_current() and time.monotonic() < deadline),
        ):
            with hidden_container:
                send_table(state)
                send_downloads()
            panels(state.scene)
    except JobCancelledError:  # The next frame is marked stale, so the browser retries.
        state.transient.render.is_interrupted = True


def _apply_log(state: Session) -> None:
    with schedule_task(Priority.HIGH):  # Not cancelable, unlike building the frame.
        state.edit_log.apply(component.get_edit_log(), state.scenes, partial(run_command, state))
        student_points.sync_points(state)


def _publish_to_class(state: Session) -> None:
    """Broadcast the teacher's screen to the live class, if there is one."""
    with schedule_task(Priority.HIGH, is_run_current):
        live_class.publish_activity(state)
    if state.transient.render.controls is not None:  # Publishing may have changed their input.
        state.transient.render.controls = _compute_page_key(state)


def _refresh_stale_parts() -> None:
    """Handle the browser's refresh request: rerun the whole page if the controls are stale."""
    state = get_session()
    if state.transient.render.controls != _compute_page_key(state):
        st.rerun()
    _mark_rendered(state)
    if not state.scene.kind.has_live_query:
        st.rerun(["middle", "panels"])


def _begin_page_run(state: Session) -> None:
    state.edit_log.is_idle, state.transient.render.needs_page_rerun = True, False
    _mark_rendered(state)


def _mark_rendered(state: Session) -> None:
    """Record that the controls and the panels are up to date with `state`."""
    render = state.transient.render
    render.controls, render.panels = _compute_page_key(state), compute_panel_key(state.scene)
    render.has_rendered, render.is_interrupted = True, False


def _is_stale(state: Session) -> bool:
    """Return whether the browser must request a refresh after it draws the next frame."""
    render = state.transient.render
    if render.needs_page_rerun:  # The server reruns the page without a request.
        return False
    if not state.edit_log.is_idle or render.is_interrupted:
        return True
    return render.controls != _compute_page_key(state) or render.panels != compute_panel_key(
        state.scene
    )


def _compute_page_key(state: Session) -> object:
    """Return a value that changes whenever the whole page must rerun."""
    if state.is_on_lesson or (live_class.get_active_room(state) and get_activity(state)):
        scene_input: object = state.scene  # The slide, or the phones' figure, follows the scene.
    else:
        scene_input = build_controls_input(state.scene), student_points.can_undo_round(state)
    # While a dialog is open, changes to the persisted state don't rerun the page behind it.
    return state.persisted.dialog or state.persisted, state.transient.alert, scene_input
