"""Runs commands: the entries of the edit log that change something other than a scene."""

from knnviz.app.state.session import Session
from knnviz.app.teaching import live_class, polls, slides, student_points
from knnviz.board import edit_types

_DRAFT_CONFLICT_MESSAGE = (
    "Another tab changed your lesson at the same time, and this tab now has that version. "
    "Undo, in Write a lesson, restores this tab's."
)


def run_command(state: Session, command: edit_types.Command) -> None:
    """Apply `command` to the session."""
    match command:
        case edit_types.PlaceStudentPoints(round_id, point_count):
            student_points.place_saved_points(state, round_id, point_count)
        case edit_types.ReleaseClass(class_key):
            if class_key == state.persisted.teaching.key:
                live_class.release_class(state)
                state.transient.render.needs_page_rerun = True
        case edit_types.LoadDraft(token):
            _load_draft(state, token)
        case edit_types.BlobStored(key, version):
            state.blobs.acknowledge(key, version)
        case edit_types.ResendSteps(step_ids):
            state.history_codec.mark_missing(set(step_ids))
        case edit_types.Redraw():  # Every entry is answered with a frame.
            pass
        case edit_types.ToggleVotes():
            polls.run_command(state, command)
        case edit_types.Forward() | edit_types.Backward() if polls.run_command(state, command):
            pass
        case _:
            slides.run_command(state, command)


def _load_draft(state: Session, token: str) -> None:
    """Replace the draft by another tab's, encoded in `token`, and request a page rerun.

    An invalid `token`, or a conflict with unsaved changes, sets the session's alert.
    """
    try:
        if state.user_lessons.load_shared_draft(token):
            state.transient.alert = _DRAFT_CONFLICT_MESSAGE
    except ValueError as error:
        state.transient.alert = f"Your lesson could not be restored. {error}"
    state.transient.render.needs_page_rerun = True
