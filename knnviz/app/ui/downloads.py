"""Download buttons. A click requests the file, which is sent to the browser once it is built.

`st.download_button` gets a new URL at each run, so a click just after a change would fail.
"""

import secrets
from collections.abc import Callable

import streamlit as st

from knnviz.app.scheduling.admission_queue import AdmissionQueue
from knnviz.app.scheduling.jobs import other_jobs
from knnviz.app.state.transient import Download
from knnviz.app.ui import component
from knnviz.app.ui.progress import run_with_progress
from knnviz.app.ui.session_access import get_session
from knnviz.app.ui.widgets import render_latched_button
from knnviz.fast.sweep import ProgressCallback
from knnviz.scene.scene import Scene


def get_export_queue(scene: Scene) -> AdmissionQueue | None:
    """Return the queue for exports of `scene`, or None if it is small enough to need none.

    It is not `table_jobs`, since an export may itself wait for a curve in that queue.
    """
    return other_jobs if scene.points.is_large else None


def render_download_button(
    label: str,
    file_name: str,
    build: Callable[[], bytes | str],
    queue: AdmissionQueue | None = None,
) -> None:
    """Render a button that requests the file `file_name`, to be built by `build` in `queue`."""

    def build_when_admitted(progress: ProgressCallback) -> bytes | str:
        progress(0)
        return build()

    if render_latched_button(label, file_name, icon=":material/download:", width="stretch"):
        request_download(file_name, build_when_admitted, queue)


def request_download(
    file_name: str, build: Callable[[ProgressCallback], bytes | str], queue: AdmissionQueue | None
) -> None:
    """Request the file `file_name`. `build` joins `queue` at its first progress report."""
    download = Download(secrets.token_hex(8), file_name, build, queue)
    get_session().transient.files.downloads.append(download)


def send_downloads() -> None:
    """Build each requested file, with a progress bar, and send it to the browser.

    If building raises ValueError, its message becomes the page's alert.
    """
    transient = get_session().transient
    downloads = transient.files.downloads
    while downloads:
        key, file_name, build, queue = downloads[0]
        try:
            with st.container(key=f"making-{key}"):
                content = run_with_progress(f"Making {file_name}", key, build, queue)
        except ValueError as error:
            transient.alert = f"{file_name} could not be made. {error}"
            del downloads[0]
            st.rerun()
        component.send_file(
            key, file_name, content.encode() if isinstance(content, str) else content
        )
        downloads[:] = [other for other in downloads if other.key != key]
