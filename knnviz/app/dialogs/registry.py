"""The table of dialogs, and the functions that open and render the one with a given name."""

__lazy_modules__ = ["knnviz.app.dialogs"]  # Some dialogs import pandas, which is slow to load.

import time
from collections.abc import Callable
from typing import Literal, NamedTuple, cast, get_args

import streamlit as st

from knnviz.app.dialogs import (
    class_axes,
    editor,
    end_class,
    exercise,
    exercise_set,
    export,
    glossary,
    lesson_file,
    loader,
    new_rows,
    question_bank,
    share,
    step,
    worksheets,
    writer,
)
from knnviz.app.dialogs.lifecycle import DialogName, close_dialog, set_open_dialog
from knnviz.app.scheduling.scheduler import Priority
from knnviz.app.state.session import Session
from knnviz.app.streamlit_compat.script_runs import schedule_script_run
from knnviz.app.ui.session_access import get_session
from knnviz.app.ui.widgets import render_timestamp_field


class _Dialog(NamedTuple):
    title: str
    render: Callable[[], None]
    on_open: Callable[[Session], None] | None = None
    width: Literal["small", "medium", "large"] = "medium"


def _load_dialog(name: DialogName) -> _Dialog:
    """Return the dialog called `name`. Only its own module is imported."""
    match name:
        case "share":
            return _Dialog("Share this scene", share.render_share_dialog, share.on_open, "large")
        case "step":
            return _Dialog("Share this step", step.render_step_dialog, step.on_open)
        case "writer":
            return _Dialog("Write a lesson", writer.render_writer_dialog, writer.on_open, "large")
        case "lesson_file":
            render = lesson_file.render_lesson_file_dialog
            return _Dialog("Open a lesson file", render, width="small")
        case "glossary":
            return _Dialog("Glossary", glossary.render_glossary_dialog)
        case "class_axes":
            return _Dialog("Plot the class", class_axes.render_class_axes_dialog)
        case "end_class":
            return _Dialog("End the class", end_class.render_end_class_dialog, width="small")
        case "export":
            return _Dialog("Export", export.render_export_dialog, width="small")
        case "loader":
            render = loader.render_loader_dialog
            return _Dialog("Load your own data", render, loader.on_open, "large")
        case "new_rows":
            render = new_rows.render_new_rows_dialog
            return _Dialog("Predict new rows", render, new_rows.on_open, "large")
        case "editor":
            return _Dialog("The points as a table", editor.render_editor_dialog)
        case "exercise":
            return _Dialog("Share this exercise", exercise.render_exercise_dialog)
        case "exercise_set":
            render = exercise_set.render_exercise_set_dialog
            return _Dialog("Make a set of exercises", render, exercise_set.on_open, "large")
        case "worksheets":
            render = worksheets.render_worksheets_dialog
            return _Dialog("Worksheets", render, worksheets.on_open, "small")
        case "question_bank":
            render = question_bank.render_question_bank_dialog
            return _Dialog("Question bank", render, question_bank.on_open)


def make_dialog_opener(name: DialogName) -> Callable[[], None]:
    """Return a button callback that opens the dialog `name`."""

    def open_dialog() -> None:
        set_open_dialog(name)
        if on_open := _load_dialog(name).on_open:
            on_open(get_session())

    return open_dialog


def render_open_dialog() -> None:
    """Render the dialog that is open, if any, as a fragment of its own."""
    state = get_session()
    if state.persisted.dialog not in get_args(DialogName.__value__):
        return
    dialog = _load_dialog(cast(DialogName, state.persisted.dialog))

    @st.dialog(dialog.title, width=dialog.width, on_dismiss=close_dialog)
    @st.fragment(key="dialog")
    @schedule_script_run(Priority.LOW)
    def render_dialog() -> None:
        # This run interrupted the panels, and no frame will ask the browser to rerun them.
        if state.transient.render.is_interrupted:
            st.rerun()
        state.transient.render.run_timestamp = str(time.time_ns())
        dialog.render()
        render_timestamp_field("dialog-stamp")

    render_dialog()
