"""Controls where Streamlit stores an uploaded file, and for how long."""

from typing import Any

from starlette.formparsers import MultiPartParser
from streamlit import runtime
from streamlit.runtime.scriptrunner_utils.script_run_context import get_script_run_ctx
from streamlit.typing import UploadedFile


def keep_uploads_in_memory(max_bytes: int) -> None:
    """Keep uploads of up to `max_bytes` off the disk. By default, one over 1 MB is spooled."""
    MultiPartParser.spool_max_size = max_bytes


def pop_uploaded_file(file: UploadedFile) -> bytes:
    """Return the bytes of `file`, and free the copy that Streamlit keeps for the whole session."""
    if (context := get_script_run_ctx()) and runtime.exists():
        file_manager: Any = runtime.get_instance().uploaded_file_mgr
        file_manager.remove_file(context.session_id, file.file_id)
    return file.getvalue()
