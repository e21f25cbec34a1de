"""Serves the previews of a drag over HTTP, without a Streamlit rerun. The newest request wins."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from weakref import WeakKeyDictionary

import msgspec
from msgspec import DecodeError
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response

from knnviz.app.rendering.frame_builder import render_at_size
from knnviz.app.scheduling.scheduler import Priority, schedule_task
from knnviz.app.scheduling.worker import worker
from knnviz.app.state.session import Session, sessions_by_id
from knnviz.app.teaching.live_class import is_teacher
from knnviz.board.edit_log import apply_edit
from knnviz.board.edit_types import MoveQuery, PreviewEdit
from knnviz.board.frames import Preview, PreviewRequest
from knnviz.board.previews import SentFrame, compute_preview
from knnviz.cancellation.checkpoints import JobCancelledError
from knnviz.scene.validation_errors import describe_validation_error

MAX_PREVIEW_BYTES = 6_000  # Enough for the strokes of a full drawing pad.
_DRAG_TIMEOUT_SECONDS = 0.5  # A drag counts as active for this long after its last request.

# Each drag blocks one thread while it waits for the scheduler or the worker.
_executor = ThreadPoolExecutor(64)


class _Drag:
    """One session's previews. One is computed at a time, followed by the newest waiting request."""

    def __init__(self) -> None:
        self.lock = asyncio.Lock()
        self.newest_number = 0
        self.last_request_time = 0.0


_drags: WeakKeyDictionary[Session, _Drag] = WeakKeyDictionary()


async def handle_preview(request: Request) -> Response:
    """Respond with the changes that one step of a gesture makes to the frame on the screen.

    The status is 403 for an unknown session, and 400 for an invalid step.
    """
    try:
        message = msgspec.json.decode(await request.body(), type=PreviewRequest)
        if (state := sessions_by_id.get(message.session)) is None:
            return PlainTextResponse("There is no such session.", 403)
        reply = Preview(msgspec.Raw(await _request_changes(state, message)))
    except (ValueError, ClientDisconnect) as error:
        reason = describe_validation_error(error) if isinstance(error, DecodeError) else error
        return PlainTextResponse(f"This step cannot be previewed. {reason}", 400)
    return Response(msgspec.json.encode(reply), media_type="application/json")


async def _request_changes(state: Session, message: PreviewRequest) -> bytes:
    """Return the frame's changes as JSON, or null if a newer step or an edit supersedes them."""
    if not isinstance(message.edit, PreviewEdit):
        raise ValueError("It is not a step of a drag or a scrub.")
    drag = _drags.setdefault(state, _Drag())
    drag.newest_number, drag.last_request_time = (
        max(drag.newest_number, message.edit.number),
        time.monotonic(),
    )
    async with drag.lock:
        sent_frame = state.transient.sent_frame
        if (
            message.edit.number < drag.newest_number
            or sent_frame is None
            or sent_frame.version != message.version
        ):
            return b"null"
        size = state.transient.resolution.get_gesture_size(_count_other_drags(state))
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(
            _executor, _compute_changes, state, sent_frame, message.edit, size
        )


def _compute_changes(state: Session, sent_frame: SentFrame, edit: PreviewEdit, size: int) -> bytes:
    """Return the changes that `edit` makes to `sent_frame`, or null if the scene has changed."""
    # The worker applies the preview's priority. The server's part is too short to queue as well.
    priority = Priority.HIGH if worker.is_ready and sent_frame.scene.on_board else Priority.PREVIEW

    def is_needed() -> bool:
        return state.scenes.history.scene is sent_frame.scene

    try:
        with schedule_task(priority, is_needed, is_teacher(state)):
            if not is_needed():  # The gesture ended while this was queued.
                return b"null"
            scene = apply_edit(sent_frame.scene, edit)
            # Moving the query leaves the regions unchanged, at full resolution.
            coarse_size = None if isinstance(edit, MoveQuery) else size
            build = partial(compute_preview, scene, sent_json=sent_frame.json)
            return render_at_size(state, scene, build, coarse_size, Priority.PREVIEW)
    except JobCancelledError:
        return b"null"


def _count_other_drags(state: Session) -> int:
    """Return the number of active drags that compete with that of `state`: 0 for a teacher."""
    if is_teacher(state):
        return 0
    cutoff_time = time.monotonic() - _DRAG_TIMEOUT_SECONDS
    return sum(
        drag.last_request_time > cutoff_time for owner, drag in _drags.items() if owner is not state
    )
