"""The queue in which new visitors wait for their first page, while the server is overloaded."""

import time

import streamlit as st

from knnviz.analysis.formatting import format_count
from knnviz.app.scheduling.admission_queue import AdmissionQueue
from knnviz.app.scheduling.scheduler import Priority, postpone_task
from knnviz.app.state.session import Session
from knnviz.app.ui import component

_UPDATE_INTERVAL_SECONDS = 1.0

new_visitors = AdmissionQueue()


def is_new_visitor(state: Session) -> bool:
    """Return whether the session has had no page yet, and doesn't continue an earlier one."""
    return not (state.transient.render.has_rendered or state.transient.restore.request_id)


def wait_in_visitor_queue() -> None:
    """Block until the earlier visitors are admitted, showing how many those are.

    The first in the queue waits for the work that the server already has. So an idle server admits
    visitors at once, and a busy one only as fast as it can serve them.
    """
    placeholder = message = None
    next_update_time = 0.0

    def render_position(position: int) -> None:
        nonlocal placeholder, message, next_update_time
        if time.monotonic() < next_update_time:
            return
        next_update_time = time.monotonic() + _UPDATE_INTERVAL_SECONDS
        if message is None:
            with (placeholder := st.empty()).container(key="queue"):
                message = st.empty()
                component.render_element("knn-queue")
        message.info(
            f"The server is busy, with {format_count(position, 'visitor')} ahead of you. "
            "Keep this page open: it will load by itself."
        )

    with new_visitors.admit(render_position):
        postpone_task(Priority.LOW)
    if placeholder:
        placeholder.empty()
