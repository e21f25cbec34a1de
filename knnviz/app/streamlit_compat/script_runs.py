"""Tells whether a script run has been superseded. Streamlit has no public API for that."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st
from streamlit.runtime.scriptrunner_utils.script_requests import ScriptRequestType
from streamlit.runtime.scriptrunner_utils.script_run_context import ThreadState, get_script_run_ctx

from knnviz.app.scheduling.scheduler import schedule_task
from knnviz.app.teaching.live_class import is_teacher
from knnviz.cancellation.checkpoints import JobCancelledError


def _get_pending_fragments() -> list[str] | None:
    """Return the IDs of the fragments queued to rerun, or None if a full rerun or a stop is."""
    context = get_script_run_ctx()
    requests = context.script_requests if context else None
    if requests is None or requests._state is ScriptRequestType.CONTINUE:
        return []
    if requests._state is ScriptRequestType.STOP:
        return None
    return requests._rerun_data.fragment_id_queue or None


def is_full_run() -> bool:
    """Return whether the current script run covers the whole page, and not only fragments."""
    context = get_script_run_ctx()
    return not (context and context.fragment_ids_this_run)


def is_run_current() -> bool:
    """Return whether neither a full rerun nor a stop has been requested."""
    return _get_pending_fragments() is not None


def is_fragment_current() -> bool:
    """Return whether the run is current, and no rerun of this fragment has been requested."""
    pending = _get_pending_fragments()
    return pending is not None and ThreadState.get().fragment_id not in pending


def blocks_no_fragment() -> bool:
    """Return whether the run is current, and no other fragment is queued behind this one."""
    pending = _get_pending_fragments()
    return pending is not None and set(pending) <= {ThreadState.get().fragment_id}


@contextmanager
def schedule_script_run(delay: float) -> Iterator[None]:
    """Run the block as a scheduled task, and stop the script run if the task is canceled."""
    state = st.session_state.get("session")
    try:
        with schedule_task(delay, is_run_current, state is not None and is_teacher(state)):
            yield
    except JobCancelledError:
        st.stop()
