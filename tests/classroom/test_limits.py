"""Neither excess phones nor abandoned classes lock out active ones."""

import pytest

from knnviz.classroom import limits, phones
from knnviz.classroom import registry as rooms_module
from knnviz.classroom.limits import ClassroomHTTPError
from knnviz.classroom.registry import RoomRegistry
from tests.classroom.test_room import (
    CHOICE,
    build_broadcast,
    create_room_with_question,
    read_result_rows,
    send_reply,
)


def test_a_locked_class_admits_only_the_phones_that_have_joined():
    room = create_room_with_question(CHOICE)
    room.admit_phone(f"{1:016}", True)
    room.phones.is_locked = True
    with pytest.raises(ClassroomHTTPError, match="locked"):
        send_reply(room, 2, (1,))
    assert send_reply(room, 1, (1,)).is_counted and room.get_counts("").joined == 1


def test_only_inactive_unanswered_phones_expire_and_they_can_rejoin():
    room = create_room_with_question(CHOICE)
    send_reply(room, 0, (1,))
    answered, polling, inactive = (room.admit_phone(f"{number:016}", True) for number in range(3))
    polling.open_poll_count = 1
    for phone in (answered, polling, inactive):
        phone.last_request_time -= limits.PHONE_EXPIRY_SECONDS + 1
    room.expire_phones()
    assert room.get_counts("").joined == 2
    room.phones.is_locked = True
    assert send_reply(room, 2, (1,)).is_counted and room.get_counts("").joined == 3


def test_excess_phones_evict_no_answered_phone_even_after_a_restore(monkeypatch):
    monkeypatch.setattr(phones, "MAX_PHONES", 4)
    room = create_room_with_question(CHOICE)
    send_reply(room, 1, (1,))
    for number in range(50):
        room.admit_phone(f"flood {number}", True)
    send_reply(room, 2, (2,))
    restored = RoomRegistry().open_room(room.key, room.get_counts("").parts)
    restored.publish(build_broadcast(CHOICE))
    send_reply(restored, 2, (1,))
    assert len(room.phones) == 4
    assert [row[-1] for row in read_result_rows(room) + read_result_rows(restored)] == [
        "1",
        "1",
        "2",
        "0",
    ]


def test_a_full_server_evicts_an_empty_class_with_no_teacher_first(monkeypatch):
    monkeypatch.setattr(rooms_module, "MAX_ROOMS", 3)
    rooms = RoomRegistry()
    attended, answered, empty = (rooms.create_room() for _ in range(3))
    answered.publish(build_broadcast(CHOICE))
    send_reply(answered, 1, (1,))
    answered.last_teacher_time -= 2 * limits.TEACHER_ABSENT_SECONDS
    empty.last_teacher_time -= limits.TEACHER_ABSENT_SECONDS + 1
    rooms.create_room()
    remaining = [rooms.get_by_key(room.key) for room in (attended, answered, empty)]
    assert remaining == [attended, answered, None]


def test_a_new_class_frees_an_ended_one_once_its_teacher_has_left():
    rooms = RoomRegistry()
    just_ended, ended, unattended = (rooms.create_room() for _ in range(3))
    just_ended.end(), ended.end()
    for room in (ended, unattended):
        room.last_teacher_time -= limits.TEACHER_ABSENT_SECONDS + 1
    rooms.create_room()
    remaining = [rooms.get_by_key(room.key) for room in (just_ended, ended, unattended)]
    assert remaining == [just_ended, None, unattended]


def test_teacher_can_resume_an_idle_class():
    room = (rooms := RoomRegistry()).create_room()
    room.last_teacher_time -= limits.IDLE_SECONDS + 1
    with pytest.raises(ClassroomHTTPError, match="No class"):
        rooms.get_by_code(room.code)
    assert rooms.open_room(room.key, {}) is room is rooms.get_by_code(room.code)
