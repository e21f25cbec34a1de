"""Serves a live class's revealed scene as a standalone figure, built once at its first request."""

import asyncio
import logging
import threading
import time
from concurrent.futures import Future

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from knnviz.app.http.static_files import StaticFile, accepts_gzip
from knnviz.app.scheduling.admission_queue import AdmissionQueue
from knnviz.app.scheduling.process_tuning import release_memory
from knnviz.app.scheduling.scheduler import Priority, schedule_task
from knnviz.cancellation.checkpoints import JobCancelledError
from knnviz.classroom.limits import MAX_FIGURE_CPU_SECONDS, POLL_TIMEOUT_SECONDS, ClassroomHTTPError
from knnviz.classroom.registry import rooms
from knnviz.classroom.shared_scenes import FIGURE_PATH, SharedScene, shared_scenes
from knnviz.drawing.html import render_html
from knnviz.scene import sharing
from knnviz.scene.features import delete_excluded_features

_CACHE_CONTROL = "private, immutable, max-age=31536000"  # The page may have a teacher's own rows.
_NO_STORE = {"Cache-Control": "no-store"}
_ROOT_URL = "../" * len(FIGURE_PATH.split("/"))  # Relative, so that it works under any path prefix.
_MAX_ROOT_URL_LENGTH = 200
_RETRY_SECONDS = 2
_NO_BOARD_MESSAGE = "This data set has no 2D board, so it can be explored only in the playground."
_FAILURE_MESSAGE = "The server could not make an interactive figure of this scene."
_BUSY_MESSAGE = "The server is busy. The figure will appear here when it is ready."

_builds = AdmissionQueue()
_logger = logging.getLogger(__name__)


async def handle_figure(request: Request) -> Response:
    """Respond with the figure for the token in the path. Concurrent requests share one build."""
    try:
        shared = rooms.get_shared_scene(request.path_params["token"])
    except ClassroomHTTPError as error:
        return HTMLResponse(_render_message(str(error)), error.status, _NO_STORE)
    page = shared.page or _start_build(shared)
    try:
        if not page.done():
            await asyncio.wait_for(asyncio.wrap_future(page), POLL_TIMEOUT_SECONDS)
    except TimeoutError:
        headers = _NO_STORE | {"Refresh": str(_RETRY_SECONDS)}
        return HTMLResponse(_render_message(_BUSY_MESSAGE), 503, headers)
    if (file := page.result()) is None:
        message = _render_message(_FAILURE_MESSAGE, f"{_ROOT_URL}#class={shared.token}")
        return HTMLResponse(message, 500, _NO_STORE)
    if accepts_gzip(request.headers):
        return await file.make_gzip_response()
    return file.make_response()


def _start_build(shared: SharedScene) -> Future[StaticFile | None]:
    """Build the page of `shared` in a background thread. The result is None if that fails."""
    page: Future[StaticFile | None] = Future()
    page.set_running_or_notify_cancel()  # So that a request's timeout does not cancel it.
    shared.page = page

    def run_build() -> None:
        file = None
        try:
            content = _render_figure(shared)
            file = StaticFile(content, ".html", _CACHE_CONTROL)
            shared.page_bytes = 2 * len(content)  # With its gzip encoding.
            shared_scenes.record_use(shared)
        except JobCancelledError:
            pass
        except Exception:
            _logger.exception("A class's figure could not be built.")
        page.set_result(file)
        release_memory()

    threading.Thread(target=run_build, daemon=True).start()
    return page


def _render_figure(shared: SharedScene) -> bytes:
    """Render the page after the builds that were requested earlier.

    A whole class waits for it, so it outranks visitors, though not the teacher's next slide.
    Raises JobCancelledError once the thread has used `MAX_FIGURE_CPU_SECONDS`.
    """
    with (
        _builds.admit(lambda position: None),
        schedule_task(
            Priority.LOW, lambda: time.thread_time() < MAX_FIGURE_CPU_SECONDS, is_teacher=True
        ),
    ):
        from knnviz.export.standalone.figure_page import render_class_figure

        url = _build_playground_url(shared)
        if not shared.scene.on_board:
            return _render_message(_NO_BOARD_MESSAGE, url).encode()
        return render_class_figure(shared.scene, url).encode()


def _build_playground_url(shared: SharedScene) -> str:
    """Return a link that holds the scene, and so outlasts the class, or else one with its token."""
    scene = shared.scene
    token = not scene.points.is_large and sharing.to_link_token(delete_excluded_features(scene))
    if token and len(token) < sharing.MAX_LINK_LENGTH - _MAX_ROOT_URL_LENGTH:
        return f"{_ROOT_URL}#s={token}"
    return f"{_ROOT_URL}#class={shared.token}"


def _render_message(message: str, playground_url: str = "") -> str:
    """Return a page with `message`, and a link to `playground_url` if that is given."""
    link = t'<p><a href="{playground_url}" target="_blank">Open in the playground</a></p>'
    return render_html(t"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>knnviz figure</title>
<link rel="icon" href="data:,">
<body style="margin: 1rem; background: Canvas; font: 17px/1.35 system-ui, sans-serif">
<main><p>{message}</p>{link if playground_url else ""}</main>
""")
