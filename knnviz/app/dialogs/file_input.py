"""The file uploader that the dialogs share."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from knnviz.app.dialogs.lifecycle import close_dialog
from knnviz.app.persistence import deep_links
from knnviz.app.scheduling.jobs import table_jobs
from knnviz.app.state.transient import FieldError
from knnviz.app.state.uploads import LARGE_FILE_BYTES, check_capacity
from knnviz.app.streamlit_compat.uploaded_files import pop_uploaded_file
from knnviz.app.ui.escaping import escape_markdown
from knnviz.app.ui.progress import run_queued_job
from knnviz.app.ui.session_access import get_session
from knnviz.scene import sharing


def render_file_input(
    label: str, max_bytes: int, limit_message: str, receive: Callable[[str, bytes], None]
) -> None:
    """Render a file uploader that passes each file to `receive(name, data)`, and is then cleared.

    A ValueError from `receive` is displayed. `limit_message` explains `max_bytes` to the visitor.
    """
    state = get_session()
    key = f"file-{state.persisted.openings}"
    st.file_uploader(label, key=key, max_upload_size=max_bytes >> 20)
    # The browser rejects a larger file with only a red chip. page.css then reveals this message.
    with st.container(key="too-large"):
        st.error(f"That file is too large. {limit_message}")
    errors = state.transient.field_errors
    if file := st.session_state[key]:  # The widget's return value would be one more copy.
        state.transient.clear_field_errors("file-")
        try:
            receive(file.name, pop_uploaded_file(file))
        except ValueError as error:
            message = f"{file.name[:80]} could not be opened. {error}"
            errors[f"file-{state.persisted.openings + 1}"] = FieldError(message)
        state.persist(openings=state.persisted.openings + 1)  # A new key empties the widget.
        st.rerun()
    if key in errors:
        st.error(escape_markdown(errors[key].message))


def open_scene_file(name: str, data: bytes) -> None:
    """Open the scene in `data`, and close the dialog. Raises ValueError if that fails."""
    state = get_session()
    check_capacity(len(data) // 4)  # A table's numbers take less memory than their text.
    queue = table_jobs if len(data) > LARGE_FILE_BYTES else None
    key = (state.edit_log.session_id, state.persisted.openings, name)
    deep_links.open_scene(
        state, run_queued_job("Reading", key, partial(sharing.from_file, data), queue)
    )
    close_dialog()
