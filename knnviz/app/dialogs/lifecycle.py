"""Records which dialog is open in the session state, so that no rerun of the page closes it."""

from typing import Literal, get_args

from knnviz.app.ui.session_access import get_session

# Stored in the session snapshot.
type DialogName = Literal[
    "share", "step", "writer", "lesson_file", "class_axes", "end_class", "glossary",
    "export", "loader", "new_rows", "editor", "exercise", "exercise_set", "worksheets",
    "question_bank",
]  # fmt: skip
# The fields of `PersistedState` that hold the settings of a dialog's table file.
type FileField = Literal["loading", "predicting"]


def set_open_dialog(name: DialogName) -> None:
    """Mark the dialog `name` as open, with new widgets and no pending button clicks."""
    state = get_session()
    state.transient.pressed_buttons.clear()
    state.persist(dialog=name, openings=state.persisted.openings + 1)


def close_dialog() -> None:
    """Mark the dialog as closed, and free the uploads that are large."""
    state, files = get_session(), get_session().transient.files
    state.persist(dialog="")
    files.paste_hash = 0
    for field in get_args(FileField.__value__):
        settings = getattr(state.persisted, field)
        if settings and (upload := files.uploads.get(settings.file_id)) and upload.has_error:
            state.persist(**{field: None})
    # The browser resends a file on demand, so the server keeps only the small ones.
    files.uploads = {key: file for key, file in files.uploads.items() if file.should_keep}
