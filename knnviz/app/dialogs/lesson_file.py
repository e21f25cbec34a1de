"""The dialog that opens a lesson file."""

from knnviz.app.dialogs.file_input import render_file_input
from knnviz.app.dialogs.lifecycle import close_dialog
from knnviz.app.persistence import deep_links
from knnviz.app.ui.session_access import get_session
from knnviz.lessons import files


def render_lesson_file_dialog() -> None:
    render_file_input(
        "A lesson file (.toml)", files.MAX_BYTES, files.TOO_LARGE_MESSAGE, _open_lesson_file
    )


def _open_lesson_file(name: str, data: bytes) -> None:
    deep_links.open_lesson(get_session(), files.decode_file(data))
    close_dialog()
