"""Drawing rounds, in which students submit points from their phones to the teacher's board.

The playground's scene owns the points. Each student's row has its ID in `Points.origins`, so any
edit, Undo included, determines which are placed, and `sync_points` reports that to the phones.
"""

import secrets
from contextlib import suppress
from dataclasses import replace

import numpy as np

from knnviz.app.state.persisted import DrawingRound
from knnviz.app.state.session import Session
from knnviz.app.teaching import live_class
from knnviz.app.teaching.activities import (
    compute_dataset_digest,
    compute_private_digest,
    get_activity,
)
from knnviz.board.frames import RoundProgress
from knnviz.board.scene_store import PLAYGROUND
from knnviz.classroom.answer_counting.receipts import BoardState
from knnviz.classroom.answer_counting.rounds import compute_point_id
from knnviz.core.arrays import Ints
from knnviz.data.limits import MAX_POINTS
from knnviz.lessons.answers import Guess
from knnviz.scene import edits
from knnviz.scene.kind import Kind
from knnviz.scene.scene import Scene


def start_round(state: Session, max_points: int) -> None:
    """Start a round in which each student may place `max_points` points."""
    end_round(state)
    state.edit_scene(edits.set_view, hidden=False)
    scene = _get_board(state)
    name = f"drawing {secrets.token_hex(4)}"
    drawing = DrawingRound(
        name, compute_dataset_digest(scene), compute_private_digest(scene), max_points
    )
    live_class.update_teaching(state, asked="", drawing=drawing)


def start_survey(state: Session, scene: Scene) -> None:
    """Replace the playground's scene with `scene`, and start a round of one point per student."""
    end_round(state)
    state.edit_scene(lambda _: scene)
    start_round(state, max_points=1)


def end_round(state: Session) -> None:
    """End the round and place all its submitted points, whichever page is on the screen."""
    if (drawing := state.persisted.teaching.drawing) and drawing.is_open:
        if (room := live_class.get_active_room(state)) and _is_on_screen(state, drawing):
            room.close_round()
        live_class.update_teaching(
            state, drawing=_place_points(state, drawing).replace_fields(is_open=False)
        )
        # The class's own points need no consent.
        if (
            _is_for_board(state, drawing)
            and drawing.private_digest in state.persisted.teaching.agreed
        ):
            live_class.grant_consent(state, compute_private_digest(_get_board(state)))


def list_round_rows(state: Session) -> list[int]:
    """Return the IDs of the playground's rows that students placed in the last round."""
    if (drawing := state.persisted.teaching.drawing) is None:
        return []
    scene, point_ids = _get_board(state), list(_get_submitted_points(state, drawing))
    return scene.points.ids[np.isin(_get_origins(scene), point_ids)].tolist()


def can_undo_round(state: Session) -> bool:
    """Return whether the playground has a row that a student placed in the last round."""
    room, drawing = live_class.get_active_room(state), state.persisted.teaching.drawing
    return bool(room and drawing and room.has_placed_points and _is_for_board(state, drawing))


def undo_round(state: Session) -> None:
    """Erase the round's points in one step, even those that were moved or relabeled."""
    end_round(state)
    state.edit_scene(edits.erase_points, list_round_rows(state))


def place_saved_points(state: Session, round_id: str, point_count: int) -> None:
    """Place the first `point_count` points of the round `round_id`, if it is still open.

    The teacher's tab reports how many it has saved, so that a server restart loses none.
    """
    drawing, progress = state.persisted.teaching.drawing, get_round_progress(state)
    if drawing and progress and progress.id == round_id:
        _place_points(state, drawing, max(point_count, 0))


def get_round_progress(state: Session) -> RoundProgress | None:
    """Return the progress of the open round on the screen, or None if there is none."""
    room, drawing = live_class.get_active_room(state), state.persisted.teaching.drawing
    if room and drawing and drawing.is_open and _is_on_screen(state, drawing):
        return RoundProgress(room.hash_question_name(drawing.name), drawing.processed_count)
    return None


def sync_points(state: Session) -> None:
    """Tell the class which of the round's points the scene holds, if that may have changed."""
    room, drawing = live_class.get_active_room(state), state.persisted.teaching.drawing
    if room is None or drawing is None or not _is_for_board(state, drawing):
        return
    if drawing.is_open and not _is_on_screen(state, drawing):
        drawing = _place_points(state, drawing)  # The tab sends no `PlaceStudentPoints` for it.
    scene = _get_board(state)
    origins = _get_origins(scene)
    if room.board_source == (source := (drawing, scene.points.digest, origins.tobytes())):
        return
    point_ids = list(_get_submitted_points(state, drawing))
    is_placed = np.isin(origins, point_ids)
    rows = np.column_stack([scene.points.X, scene.points.y])[is_placed].tolist()
    points = dict(zip(origins[is_placed].tolist(), map(tuple, rows), strict=True))
    is_full = len(scene.points) >= MAX_POINTS
    processed_ids = frozenset(point_ids[: drawing.processed_count])
    room.set_board(BoardState(points, processed_ids, is_full), source)


def _get_board(state: Session) -> Scene:
    return state.scenes.histories[PLAYGROUND].scene


def _get_origins(scene: Scene) -> Ints:
    origins = scene.points.origins
    return np.zeros(len(scene.points), np.int64) if origins is None else origins


def _is_for_board(state: Session, drawing: DrawingRound) -> bool:
    """Return whether the playground still has the data set that `drawing` adds to."""
    scene = _get_board(state)
    return scene.kind is Kind.CLASSES and drawing.dataset_digest == compute_dataset_digest(scene)


def _is_on_screen(state: Session, drawing: DrawingRound) -> bool:
    activity = get_activity(state)
    return activity is not None and activity.name == drawing.name


def _get_submitted_points(state: Session, drawing: DrawingRound) -> dict[int, Guess]:
    """Return the round's points by ID, in the order of their arrival."""
    room = live_class.get_room(state)
    rounds = room.list_rounds(room.hash_question_name(drawing.name)) if room else []
    return {
        compute_point_id(round_.question.id, key): point
        for round_ in rounds
        for key, point in round_.guesses.items()
    }


def _place_points(state: Session, drawing: DrawingRound, stop: int | None = None) -> DrawingRound:
    """Add the submitted points up to index `stop` to the scene, and return the updated round."""
    new_points = list(_get_submitted_points(state, drawing).items())[drawing.processed_count : stop]
    if not new_points:
        return drawing
    if _is_for_board(state, drawing):
        scene = _append_points(_get_board(state), dict(new_points))
        state.scenes.update(PLAYGROUND, lambda history: history.commit(scene, drawing.name))
        if len(scene.points) >= MAX_POINTS:
            state.scenes.notice = edits.BOARD_FULL_MESSAGE
    drawing = drawing.replace_fields(processed_count=drawing.processed_count + len(new_points))
    live_class.update_teaching(state, drawing=drawing)
    return drawing


def _append_points(scene: Scene, points: dict[int, Guess]) -> Scene:
    """Return `scene` with `points` appended, recording each point's ID in `origins`.

    A point is skipped if its ID is already present, its class was removed, or the board is full.
    """
    origins = _get_origins(scene).tolist()
    placed_ids = set(origins)  # After a restart, a phone may send a placed point again.
    for point_id, (x, y, slot) in points.items():
        if point_id in placed_ids:
            continue
        with suppress(ValueError):  # Its class has been removed, or the board is full.
            scene = edits.append_row(scene, (x, y), slot)
            origins.append(point_id)
    return replace(scene, points=replace(scene.points, origins=np.array(origins, np.int64)))
