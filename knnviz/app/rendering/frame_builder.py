"""Builds a session's next frame: in the worker if there is one, at lower resolution under load."""

import math
from collections.abc import Callable
from functools import partial

from msgspec.structs import asdict

from knnviz.app.persistence.session_snapshot import build_snapshot_update
from knnviz.app.scheduling.jobs import admit_table_step
from knnviz.app.scheduling.scheduler import Priority, is_teacher_task, task_scheduler
from knnviz.app.scheduling.worker import worker
from knnviz.app.state.history_snapshot import compute_table_version
from knnviz.app.state.session import Session
from knnviz.app.teaching import live_class, polls, slides, student_points
from knnviz.app.ui import component
from knnviz.board.frame_contents import build_contents
from knnviz.board.frames import Blob, Frame
from knnviz.board.previews import SentFrame
from knnviz.cancellation.checkpoints import JobCancelledError
from knnviz.drawing.progressive import FULL_SIZE
from knnviz.scene import sharing
from knnviz.scene.scene import Scene

_MAX_HIGH_PRIORITY_POINTS = 1_000
# When work queues up, the panels wait for a longer pause, and so skip some edits altogether.
_MIN_DEBOUNCE_MS, _MAX_DEBOUNCE_MS, _DEBOUNCE_MS_PER_TASK = 30, 2500, 60
_MIN_BUSY_JOB_COUNT = 2


def build_frame(state: Session, is_stale: bool) -> Frame:
    """Return the frame for the current scene. `is_stale` means that the panels are outdated."""
    scenes, scene, log = state.scenes, state.scene, state.edit_log
    has_controls = state.transient.render.controls is not None  # Not yet, at the first paint.
    task_count = task_scheduler.waiting_count if has_controls and not is_teacher_task() else 0
    # Only a frame built between gestures has a token. It is at full resolution unless it is coarse.
    if not (
        state.transient.sent_frame
        and state.transient.sent_frame.scene is scene
        and state.transient.sent_frame.contents.token
        and state.transient.sent_frame.contents.coarse_size is None
    ):
        size = (
            None
            if log.is_idle
            else state.transient.resolution.get_gesture_size(_count_waiting_jobs())
        )
        render = partial(build_contents, scene, with_token=log.is_idle)
        frame_contents = render_at_size(state, scene, render, size, Priority.HIGH)
        state.transient.sent_frame = SentFrame.from_contents(scene, frame_contents)
    return Frame(
        session=log.session_id,
        acknowledged=log.last_applied,
        version=state.transient.sent_frame.version,
        scene=scenes.key.name,
        is_lesson=state.is_on_lesson,
        has_exhibit=state.is_on_lesson and state.lesson_step.exhibit is not None,
        pick=list(state.persisted.slide.guess) if slides.is_picking(state) else None,
        marks=polls.draw_guesses(state) + slides.draw_guess_and_solution(state),
        class_key=room.key if (room := live_class.get_room(state)) else "",
        has_poll=polls.get_poll(state) is not None,
        drawing=student_points.get_round_progress(state),
        rejoined=state.transient.restore.request_id,
        keep=build_snapshot_update(state) if log.is_idle else None,
        stale=is_stale,
        settle_ms=min(_MIN_DEBOUNCE_MS + _DEBOUNCE_MS_PER_TASK * task_count, _MAX_DEBOUNCE_MS),
        notice=scenes.notice,
        can_undo=bool(scenes.history.past),
        can_redo=bool(scenes.history.future),
        **asdict(state.transient.sent_frame.contents),
    )


def send_table(state: Session) -> None:
    """Send the scene's large table to the browser, unless it has acknowledged this version."""
    key, version = state.scenes.key.name, compute_table_version(state.scene)
    if version and version != state.blobs.stored_versions.get(key):
        with admit_table_step(True):
            component.send_blob(Blob(key, version, sharing.to_token(state.scene, level=1)))


def render_at_size[Result](
    state: Session,
    scene: Scene,
    render: Callable[[int], tuple[Result, float]],
    coarse_size: int | None,
    priority: float,
) -> Result:
    """Return the result of `render(size)`, where `size` is `coarse_size` or else the full size.

    `render` returns a result and its duration in seconds, which adjusts later coarse sizes.
    """
    # The worker slightly slows a single session, and slides are served from the cache.
    is_slide = state.is_on_lesson and scene.points == state.lesson_step.scene.points
    if _count_waiting_jobs() >= _MIN_BUSY_JOB_COUNT and not is_slide:
        worker.start()
    if not scene.on_board:  # A table is too large to send to the worker.
        with admit_table_step(scene.points.is_large):
            return render(FULL_SIZE)[0]
    size, mid_gesture = coarse_size or FULL_SIZE, coarse_size is not None
    # One session's large scene would otherwise starve all the others' edits.
    if len(scene.points) > _MAX_HIGH_PRIORITY_POINTS:
        priority = max(priority, Priority.LOW)
    try:
        result, seconds = worker.run(priority, render, size)
    except JobCancelledError:
        state.transient.resolution.record_duration(size, math.inf, mid_gesture)
        raise
    state.transient.resolution.record_duration(size, seconds, mid_gesture)
    return result


def _count_waiting_jobs() -> int:
    """Return the number of jobs that compete with the current task."""
    return 0 if is_teacher_task() else task_scheduler.waiting_count + worker.pending_count
