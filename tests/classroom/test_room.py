import csv
import io
import json
import re

import pytest

from knnviz.classroom import broadcasts, limits, phones
from knnviz.classroom import registry as rooms_module
from knnviz.classroom import room as room_module
from knnviz.classroom.answer_counting.response_chart import build_chart_html
from knnviz.classroom.answer_counting.results_csv import build_results_csv
from knnviz.classroom.limits import ClassroomHTTPError
from knnviz.classroom.messages import Reply
from knnviz.classroom.registry import RoomRegistry
from knnviz.classroom.room import Room
from knnviz.classroom.survey import SurveyAxis, build_survey_scene
from knnviz.lessons.answers import ChoiceAnswer, LocationAnswer, NumberAnswer
from knnviz.lessons.course import load_builtin_lessons
from knnviz.lessons.markdown_html import markdown_to_html
from knnviz.scene import edits
from tests.scenes import build_scene, generate_scene

CHOICE, NUMBER, LOCATION = (
    load_builtin_lessons()[name].steps[0] for name in ("vote", "distance", "scaling")
)


def build_broadcast(step, is_revealed=False, name="q"):
    scene = edits.set_view(step.scene, hidden=step.scene.view.hidden and not is_revealed)
    return broadcasts.build_step_broadcast(name, "Title", step, scene, is_revealed, 100)


def create_room_with_question(step) -> Room:
    room = RoomRegistry().create_room()
    room.publish(build_broadcast(step))
    return room


def send_reply(room: Room, phone, guess=(), **fields):
    fields = {"round": json.loads(room.encoded_view.json)["round"]} | fields
    message = Reply(code=room.code, phone=f"{phone:016}", guess=guess, **fields)
    return room.submit_reply(room.admit_phone(message.phone, True), message)


def read_result_rows(room: Room):
    return list(csv.reader(io.StringIO(build_results_csv(room.list_rounds()).decode("utf-8-sig"))))[
        1:
    ]


def test_only_the_latest_reply_of_a_phone_is_counted():
    room = create_room_with_question(CHOICE)
    for guess, order in ((1, 1), (1, 1), (2, 3), (1, 2)):  # The last arrives out of order.
        assert send_reply(room, 7, (guess,), order=order).is_counted
    assert (room.get_counts("").joined, room.get_counts("").answered) == (1, 1)
    assert room.list_rounds()[0].guess_counts == {(2,): 1}


def test_reveal_grades_answers_and_ignores_later_replies():
    room = create_room_with_question(CHOICE)
    assert send_reply(room, 1, (2,)).is_correct is None
    room.publish(build_broadcast(CHOICE, True))
    assert send_reply(room, 1, (1,), order=9).is_correct is False
    assert not send_reply(room, 2, (1,)).is_counted
    room.publish(build_broadcast(CHOICE))  # Going back to it is a new round.
    assert (
        not send_reply(room, 1, (1,), round="q-1").is_counted
        and send_reply(room, 1, (1,)).is_counted
    )
    assert [row[2:] for row in read_result_rows(room)] == [
        ["1", "A", "yes", "0"],
        ["1", "B", "no", "1"],
        ["2", "A", "yes", "1"],
        ["2", "B", "no", "0"],
    ]


def test_receipt_keeps_the_counted_answer_after_a_late_reply():
    send_reply(room := create_room_with_question(CHOICE), 1, (1,), order=1)
    room.publish(build_broadcast(CHOICE, True))
    receipt = send_reply(room, 1, (2,), order=2)
    assert receipt.is_closed and [(s.guess, s.order) for s in receipt.submissions] == [((1,), 1)]


def test_round_closed_without_a_reveal_is_not_graded():
    send_reply(room := create_room_with_question(CHOICE), 1, (1,))
    room.close_round()
    assert send_reply(room, 1, (1,)).is_correct is None


@pytest.mark.parametrize(
    ("step", "other"),
    [
        (CHOICE, ChoiceAnswer(("A", "B"), 2)),
        (NUMBER, NumberAnswer(7, 1)),
        (LOCATION, LocationAnswer((0, 40), 0.3)),
    ],
)
def test_open_view_is_independent_of_the_correct_answer(step, other):
    assert (
        build_broadcast(step).view
        == build_broadcast(step.replace_fields(answer=other, reveal="Else.")).view
    )


@pytest.mark.parametrize(
    ("step", "fields"),
    [
        (CHOICE, {"guess": (3,)}),
        (CHOICE, {"guess": (1.5,)}),
        (CHOICE, {"guess": (1,), "index": 1}),
        (NUMBER, {"typed": "hello"}),
        (NUMBER, {"typed": "1e999"}),
        (LOCATION, {"guess": (0, 1000)}),
        (LOCATION, {"guess": (0,)}),
    ],
)
def test_invalid_reply_is_rejected(step, fields):
    with pytest.raises(ValueError):
        send_reply(room := create_room_with_question(step), 1, **fields)
    assert room.list_rounds() == []


def test_phone_places_at_most_three_immutable_points():
    room = RoomRegistry().create_room()
    room.publish(broadcasts.build_drawing_broadcast("d", build_scene([(1, 1, 0)]), 3, True))
    for point_index, x in ((0, 1), (1, 2), (0, 9), (2, 3)):
        send_reply(room, 1, (x, 5, 1), index=point_index)
    for fields in ({"guess": (4, 5, 1), "index": 3}, {"guess": (4, 5, 7)}):
        with pytest.raises(ClassroomHTTPError):
            send_reply(room, 1, **fields)
    assert list(room.list_rounds()[0].guesses.values()) == [(1, 5, 1), (2, 5, 1), (3, 5, 1)]
    assert read_result_rows(room) == []


def test_backup_restores_the_class_with_the_same_code():
    room, backup, version = create_room_with_question(NUMBER), {}, ""
    for phone, typed in enumerate(["2,24", "3", "3.0"]):
        send_reply(room, phone, typed=typed)
        counts = room.get_counts(version)
        backup, version = backup | counts.parts, counts.version
    assert room.get_counts(version).parts == {} and f"{0:016}" not in str(backup)
    restored = RoomRegistry().open_room(room.key, backup)
    restored.publish(build_broadcast(NUMBER))
    send_reply(restored, 2, typed="3")
    assert (restored.code, len(restored.phones), read_result_rows(restored)) == (
        room.code,
        3,
        read_result_rows(room),
    )
    assert [row[3:] for row in read_result_rows(room)] == [["2.24", "yes", "1"], ["3", "no", "2"]]
    assert RoomRegistry().open_room("another key", backup).code != room.code


def get_error_status(action, *args):
    with pytest.raises(ClassroomHTTPError) as error_info:
        action(*args)
    return error_info.value.status


def test_lookup_rejects_a_code_as_key_and_ended_or_idle_classes():
    rooms = RoomRegistry()
    room, other = rooms.create_room(), rooms.create_room()
    assert (
        rooms.get_by_code(f" {room.code.lower()}") is room and rooms.get_by_key(room.code) is None
    )
    room.end()
    other.last_teacher_time -= limits.IDLE_SECONDS + 1
    assert [get_error_status(rooms.get_by_code, code) for code in (room.code, other.code, "")] == [
        410,
        404,
        404,
    ]


def test_each_limit_is_enforced(monkeypatch):
    monkeypatch.setattr(rooms_module, "MAX_ROOMS", 1)
    monkeypatch.setattr(rooms_module, "MAX_TOTAL_PHONES", 2)
    monkeypatch.setattr(phones, "MAX_PHONES", 2)
    monkeypatch.setattr(phones, "MAX_REQUESTS_PER_SECOND", 0)
    monkeypatch.setattr(room_module, "MAX_ROUNDS", 1)
    room = (rooms := RoomRegistry()).create_room()
    assert (
        get_error_status(rooms.create_room)
        == get_error_status(room.admit_phone, "late", False)
        == 503
    )
    room.publish(build_broadcast(CHOICE))
    send_reply(room, 1, (1,)), send_reply(room, 2, (1,))
    assert get_error_status(send_reply, room, 3, (1,)) == 503 and not rooms.has_phone_capacity
    room.publish(build_broadcast(CHOICE, name="next"))
    assert get_error_status(send_reply, room, 1, (1,)) == 409
    for _ in range(limits.MAX_BURST_REQUESTS - 1):
        room.admit_phone(f"{2:016}", True)
    assert get_error_status(send_reply, room, 2, (1,)) == 429
    room.end()
    assert rooms.has_phone_capacity and rooms.create_room()


def test_teacher_text_is_escaped_in_csv_and_html():
    step = CHOICE.replace_fields(question="=1+1", answer=ChoiceAnswer(("<b>a</b>", "@b"), 1))
    send_reply(room := create_room_with_question(step), 1, (1,))
    assert [row[1:4:2] for row in read_result_rows(room)] == [
        ["'=1+1", "<b>a</b>"],
        ["'=1+1", "'@b"],
    ]
    assert "<b>a" not in build_chart_html(room.list_rounds(), True) + room.broadcast.view.options[0]


@pytest.mark.parametrize(
    "text",
    [
        "<script>a</script> ![a](http://a/b)",
        r"$\href{http://a/b}{c} \text{<img src=a>} \style{background:url(a)}{b}$",
        r"$\def\a{\a\a}\a$ $\frac{$ [a](javascript:b)",
    ],
)
def test_phone_html_has_no_script_or_external_resource(text):
    tags = re.findall(r"<(\w+)([^>]*)>", markdown_to_html(text))
    assert tags and all(re.fullmatch("p|code|m[a-z]+", tag) and not rest for tag, rest in tags)


def test_math_is_rendered_as_mathml():
    assert "<msqrt><mrow><mn>2</mn></mrow></msqrt>" in markdown_to_html(r"$\sqrt{2}$")


def test_dot_plot_centers_the_answer_and_keeps_outliers():
    room = create_room_with_question(NUMBER)
    for phone, typed in enumerate(["2.24"] * 5 + ["3", "3", "1e9"]):
        send_reply(room, phone, typed=typed)
    chart = build_chart_html(room.list_rounds(), True)
    stacks = re.findall(r"<div>(.*?)</div>", chart)
    assert (
        stacks[15].count("right"),
        stacks[28].count("unmarked"),
        stacks[30].count("unmarked"),
    ) == (
        5,
        2,
        1,
    )
    assert "5 of 8 right" in chart


def test_playground_question_uses_the_model_prediction():
    scene = edits.rename_class(build_scene([(1, 1, 0), (5, 6, 1)], k=1), 1, "*B*")
    step = broadcasts.build_prediction_step(scene)
    broadcast = broadcasts.build_step_broadcast("q", "", step, scene, True, 0)
    assert broadcast.view.solution == "*B*" and broadcast.revealed_scene == scene
    with pytest.raises(ValueError, match="needs training points"):
        broadcasts.build_prediction_step(edits.clear_points(scene))


@pytest.mark.parametrize(
    ("axis", "classes", "message"),
    [
        (("a", "5", "5"), "x, y", "smaller to a larger"),
        (("a", "0", "many"), "x, y", "not a number"),
        ((" ", "0", "1"), "x, y", "needs a name"),
        (("a", "0", "1"), "x, x", "different classes"),
    ],
)
def test_invalid_survey_is_rejected_with_its_cause(axis, classes, message):
    with pytest.raises(ValueError, match=message):
        build_survey_scene([SurveyAxis(*axis)] * 2, classes, generate_scene())


def test_receipt_shows_how_a_typed_number_was_read_only_after_the_reveal():
    room = create_room_with_question(NUMBER)
    assert send_reply(room, 1, typed="2,236").submissions[0].guess == ()
    room.publish(build_broadcast(NUMBER, True))
    assert send_reply(room, 1, typed="2,236").submissions[0].guess == (2.236,)
