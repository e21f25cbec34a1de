"""Peer instruction: showing the votes and asking again, tested without a browser."""

import pytest

from knnviz.app.rendering import layout
from knnviz.app.rendering.commands import run_command
from knnviz.app.teaching import live_class, polls, slides, student_points
from knnviz.board.edit_types import Backward, Forward, ToggleVotes
from knnviz.classroom.room import Room
from knnviz.scene import edits
from tests.app.test_teaching import create_class, publish_view
from tests.classroom.test_room import read_result_rows, send_reply
from tests.scenes import generate_scene


def open_slide(state):
    slides.go_to_step(state, "hamming")
    slides.open_step(state)


@pytest.fixture(params=[open_slide, live_class.ask_question])
def state(request):
    state, _ = create_class(generate_scene(size=30))
    request.param(state)
    publish_view(state)
    return state


def press_keys(state, *command_types):
    """Run the commands in one batch, and return the phones' view."""
    for command_type in command_types:
        run_command(state, command_type(number=0, scene=""))
    return publish_view(state)


def submit_vote(state, phone_number):
    return send_reply(live_class.get_room(state), phone_number, (1,), typed="1")


def describe_poll(state):
    poll = polls.get_poll(state)
    return poll.phase, [len(round_.guesses) for round_ in poll.displayed_rounds]


@pytest.mark.parametrize(("show", "repeat"), [(Forward, Backward), (ToggleVotes, ToggleVotes)])
def test_clicker_shows_the_votes_asks_again_and_reveals(state, show, repeat):
    open_view = publish_view(state)
    submit_vote(state, 1), submit_vote(state, 2)
    assert describe_poll(state) == ("voting", [])
    paused_view = press_keys(state, show)
    assert describe_poll(state) == ("paused", [2])
    assert {name for name in open_view if open_view[name] != paused_view[name]} == {
        "version",
        "isOpen",
    }
    assert submit_vote(state, 1).is_correct is None and not submit_vote(state, 3).is_counted

    assert press_keys(state, repeat)["isOpen"] and submit_vote(state, 1).is_counted
    assert describe_poll(state) == ("voting", [2])
    assert not press_keys(state, show)["solution"] and describe_poll(state) == ("paused", [2, 1])
    assert press_keys(state, Forward)["solution"] and describe_poll(state) == ("revealed", [2, 1])
    assert {row[2] for row in read_result_rows(live_class.get_room(state))} == {"1", "2"}
    assert press_keys(state, Backward)["round"].endswith("-3")


def test_round_without_votes_stays_open_and_page_down_reveals(state):
    assert press_keys(state, ToggleVotes)["isOpen"] and "No one has voted" in state.scenes.notice
    assert press_keys(state, Forward)["solution"] and not state.scenes.notice


def test_keys_in_one_batch_open_a_new_round_after_the_reveal(state):
    submit_vote(state, 1)
    view = press_keys(state, Forward, Forward, Backward)
    assert view["isOpen"] and view["round"].endswith("-2")


@pytest.mark.parametrize(("keys", "is_open"), [([Forward], False), ([Forward, Backward], True)])
def test_room_restored_from_its_backup_keeps_the_phase(state, keys, is_open):
    room = live_class.get_room(state)
    submit_vote(state, 1)
    counts = room.get_counts("")
    press_keys(state, *keys)
    restored = Room(room.key, room.code, counts.parts | room.get_counts(counts.version).parts)
    restored.publish(room.broadcast)
    assert (b'"isOpen":true' in restored.encoded_view.json) == is_open
    assert restored.list_rounds() == room.list_rounds()


def test_page_key_ignores_gestures_once_the_activity_is_over():
    state, _ = create_class(generate_scene(size=30))
    live_class.ask_question(state)
    state.edit_scene(edits.set_view, hidden=False)
    keys = [layout._compute_page_key(state)]
    for query in [(1, 2), (2, 1)]:
        state.edit_scene(edits.move_query, query)
        keys.append(layout._compute_page_key(state))
    assert keys[0] != keys[1] == keys[2]


def test_unchanged_points_are_not_copied_again(monkeypatch):
    state, room = create_class(generate_scene(size=30))
    student_points.start_round(state, 3)
    publish_view(state), send_reply(room, 1, (1, 1, 0))
    student_points.end_round(state), student_points.sync_points(state)
    assert student_points.can_undo_round(state)
    monkeypatch.delattr(Room, "list_rounds")
    state.edit_scene(edits.move_query, (1, 2))
    student_points.sync_points(state)
