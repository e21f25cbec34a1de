"""A phone is told that its point is placed exactly when the teacher's scene holds it."""

import random

import pytest

from knnviz.app.teaching import live_class, student_points
from knnviz.board.scene_store import PLAYGROUND, SceneKey
from knnviz.classroom.limits import ClassroomHTTPError
from knnviz.data.limits import MAX_POINTS
from knnviz.scene import edits
from knnviz.scene.history import History
from tests.app.test_teaching import create_class, place_points
from tests.classroom.test_room import send_reply
from tests.scenes import build_scene, generate_scene


def sync_class(state):
    live_class.publish_activity(state)
    student_points.sync_points(state)


def create_round(scene):
    state, room = create_class(scene)
    student_points.start_round(state, 3)
    sync_class(state)
    return state, room


def get_submissions(state, phone_number):
    sync_class(state)
    room = live_class.get_room(state)
    phone = room.phones.get_or_add(f"{phone_number:016}", True)
    return room.get_receipt(phone).submissions


def get_statuses(state, phone_number=1):
    return [submission.status for submission in get_submissions(state, phone_number)]


def list_rows(state):
    points = state.scenes.histories[PLAYGROUND].scene.points
    return [(x, y, slot) for (x, y), slot in zip(points.X.tolist(), points.y, strict=True)]


def test_undoing_a_round_erases_its_points_after_clear_and_after_a_drag():
    state, room = create_round(generate_scene(size=10))
    state.edit_scene(edits.clear_points)
    for number in range(3):
        send_reply(room, number, (number, 1, 0))
    place_points(state, 3)
    state.edit_scene(edits.move_point, 0, (5, 5))
    state.edit_scene(edits.erase_points, [2])
    state.edit_scene(edits.add_point, (2, 1), 0)  # The erased point's row ID and location.
    assert get_submissions(state, 0)[0].guess == (5, 5, 0)
    assert get_statuses(state, 2) == ["removed"]
    student_points.end_round(state), live_class.ask_question(state)
    student_points.undo_round(state)
    assert list_rows(state) == [(2, 1, 0)]


def test_the_status_follows_undo_and_redo():
    state, room = create_round(build_scene([(1, 1, 0)]))
    send_reply(room, 1, (2, 2, 1))
    assert get_statuses(state) == ["pending"]
    place_points(state, 1)
    assert get_statuses(state) == ["placed"]
    state.scenes.update(PLAYGROUND, History.undo)
    assert get_statuses(state) == ["removed"]
    state.scenes.update(PLAYGROUND, History.redo)
    assert get_statuses(state) == ["placed"]


def test_full_board_drops_excess_points_and_rejects_submissions():
    state, room = create_round(generate_scene(size=MAX_POINTS - 1))
    send_reply(room, 1, (2, 2, 1)), send_reply(room, 2, (3, 3, 1))
    place_points(state, 2)
    assert (get_statuses(state, 1), get_statuses(state, 2)) == (["placed"], ["removed"])
    with pytest.raises(ClassroomHTTPError, match="board is full"):
        send_reply(room, 3, (4, 4, 1))


def test_a_point_that_arrives_as_the_teacher_leaves_the_playground_is_placed():
    state, room = create_round(build_scene([]))
    send_reply(room, 1, (2, 2, 1))
    state.scenes.open(SceneKey("digits"), generate_scene)
    student_points.end_round(state)
    assert list_rows(state) == [(2, 2, 1)]


@pytest.mark.parametrize("seed", range(5))
def test_phones_and_scene_agree_after_random_edits(seed):
    rng, (state, room) = random.Random(seed), create_round(build_scene([]))

    def pick_row_id():
        return rng.choice([*state.scene.points.ids.tolist(), 0])

    def submit_point():  # Only students place points at y = 1.
        send_reply(room, rng.randrange(8), (rng.randrange(9), 1, 0), index=rng.randrange(3))

    actions = {
        submit_point: 6,
        lambda: (
            student_points.get_round_progress(state) and place_points(state, rng.randrange(25))
        ): 4,
        lambda: state.edit_scene(edits.add_point, (rng.randrange(9), 2), 0): 2,
        lambda: state.edit_scene(edits.erase_points, [pick_row_id()]): 2,
        lambda: state.edit_scene(edits.relabel_points, [pick_row_id()], 1): 1,
        lambda: state.edit_scene(edits.clear_points): 1,
        lambda: state.scenes.update(PLAYGROUND, History.undo): 3,
        lambda: state.scenes.update(PLAYGROUND, History.redo): 2,
        lambda: student_points.end_round(state): 0.1,
    }
    seen_statuses = set()
    for action in rng.choices(list(actions), list(actions.values()), k=80):
        action()
        sync_class(state)
        all_phones = [room.phones.get_or_add(f"{number:016}", True) for number in range(8)]
        for phone in all_phones:
            phone.token_count = 10
        submissions = [
            submission for phone in all_phones for submission in room.get_receipt(phone).submissions
        ]
        placed = [submission.guess for submission in submissions if submission.status == "placed"]
        assert sorted(placed) == sorted(row for row in list_rows(state) if row[1] == 1)
        seen_statuses |= {submission.status for submission in submissions}
    assert {"placed", "removed"} <= seen_statuses
