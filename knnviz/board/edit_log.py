"""Applies the browser's numbered log of edits, each exactly once and in order.

Streamlit drops triggers that arrive in quick succession. The log is therefore component state,
which the browser resends until a frame acknowledges it.
"""

import secrets
from collections.abc import Callable
from functools import partial
from typing import Any, assert_never

import msgspec

from knnviz.analysis.fit import create_displayed_fit
from knnviz.analysis.prediction import predict_query
from knnviz.analysis.results import Vote
from knnviz.board import edit_types
from knnviz.board.edit_types import Command, DigitEdit, Edit, PointEdit, QueryEdit, SceneEdit
from knnviz.board.scene_store import SceneKey, SceneStore
from knnviz.data.typed_numbers import parse_typed_number
from knnviz.scene import digits, edits
from knnviz.scene.history import History
from knnviz.scene.kind import Kind
from knnviz.scene.scene import Scene


class EditLog:
    """The server's position in the browser's log."""

    def __init__(self) -> None:
        # A log with another ID is ignored. The ID is secret, since it also authorizes previews.
        self.session_id = secrets.token_urlsafe(16)
        self.last_applied = 0  # The number of the last edit that was applied.
        self.is_idle = True  # No stroke is in progress.

    def apply(
        self, log: Any, scenes: SceneStore, on_command: Callable[[Command], None] = lambda _: None
    ) -> None:
        """Apply the new entries of `log` to `scenes`, and pass its commands to `on_command`."""
        if not isinstance(log, dict) or log.get("session") != self.session_id:
            return
        with scenes.lock:
            for fields in log["edits"]:
                if fields["number"] > self.last_applied:
                    self.last_applied = fields["number"]
                    try:
                        self._apply_entry(msgspec.convert(fields, Edit), scenes, on_command)
                    except msgspec.ValidationError, KeyError:
                        scenes.notice = "The board sent an edit that could not be read."

    def _apply_entry(
        self, edit: Edit, scenes: SceneStore, on_command: Callable[[Command], None]
    ) -> None:
        """Apply `edit` to its scene's history, or pass it to `on_command` if it is a command."""
        self.is_idle, key = not edit.live, SceneKey.from_name(edit.scene)
        match edit:
            case edit_types.EndGesture():  # Fitting the axes sooner would move them during a drag.
                history = scenes.histories[key]
                scenes.histories[key] = history.amend(edits.fit_axes(history.scene))
            case edit_types.Undo():
                scenes.update(key, History.undo)
            case edit_types.Redo():
                scenes.update(key, History.redo)
            case _ if isinstance(edit, SceneEdit):
                scenes.update(key, partial(_commit_edit, edit))
            case _:
                on_command(edit)


def apply_edit(scene: Scene, edit: SceneEdit) -> Scene:
    """Return `scene` with `edit` applied.

    Raises ValueError if the edit is invalid, is locked, or is for another kind of scene.
    """
    # The built-in digits are read-only, so they have their own types of edit.
    if isinstance(edit, PointEdit | QueryEdit if scene.kind is Kind.DIGITS else DigitEdit):
        raise ValueError("That edit doesn't apply to this kind of data.")
    if edit.lock in scene.locks:
        raise ValueError(f"The {edit.lock} is locked in this scene.")
    match edit:
        case edit_types.AddPoint(location, target, held_out):
            return edits.add_point(scene, location, _parse_target(target), held_out)
        case edit_types.MovePoint(point_id, location):
            return edits.move_point(scene, point_id, location)
        case edit_types.ErasePoints(point_ids):
            return edits.erase_points(scene, point_ids)
        case edit_types.EraseNearest():
            return _erase_nearest(scene)
        case edit_types.RelabelPoints(point_ids, target):
            return edits.relabel_points(scene, point_ids, _parse_target(target))
        case edit_types.ClearPoints():
            return edits.fit_axes(edits.clear_points(scene))
        case edit_types.AddClass():
            return edits.add_class(scene)
        case edit_types.SetK(k, model_index):
            return edits.set_model(scene, model_index, k=k)
        case edit_types.SetThreshold(threshold, model_index):
            return edits.set_threshold(scene, threshold, model_index)
        case edit_types.MoveQuery(location):
            return edits.move_query(scene, location)
        case edit_types.TypeQuery(axis, text):
            return edits.set_query_value(scene, axis, parse_typed_number(text))
        case edit_types.QueryPoint(point_id):
            return edits.query_point(scene, point_id)
        case edit_types.ToggleHidden():
            return edits.set_view(scene, hidden=not scene.view.hidden)
        case edit_types.SetStrokes(strokes):
            return digits.set_strokes(scene, strokes)
        case edit_types.NextExample():
            return digits.query_next_row(scene)
        case edit_types.CompareNeighbor(rank):
            return digits.toggle_neighbor(scene, rank)
        case edit_types.ToggleCentering():
            return digits.toggle_centering(scene)
        case edit_types.AddDrawing(digit):
            return digits.add_drawing(scene, digit)
        case edit_types.RelabelDrawing(point_id, digit):
            return digits.relabel_drawing(scene, point_id, digit)
        case edit_types.RemoveDrawing(point_id):
            return digits.remove_drawing(scene, point_id)
    assert_never(edit)


def _commit_edit(edit: SceneEdit, history: History) -> History:
    scene = apply_edit(history.scene, edit)
    is_hover = isinstance(edit, edit_types.HoverQuery)
    return history.amend(scene) if is_hover else history.commit(scene, edit.gesture)


def _parse_target(target: int | str) -> float:
    return parse_typed_number(target) if isinstance(target, str) else target


def _erase_nearest(scene: Scene) -> Scene:
    vote = predict_query(create_displayed_fit(scene))
    if not isinstance(vote, Vote):
        return scene
    return edits.fit_axes(edits.erase_points(scene, [scene.points.ids[vote.rows[0]]]))
