"""What a live class broadcasts to the phones, tested without a browser."""

import json
from dataclasses import replace

import pytest

from knnviz.app.http import class_routes
from knnviz.app.state.session import Session
from knnviz.app.teaching import live_class, polls, slides, student_points
from knnviz.app.teaching.activities import get_activity
from knnviz.board.edit_types import Backward
from knnviz.board.scene_store import PLAYGROUND
from knnviz.classroom import broadcasts
from knnviz.classroom.survey import SurveyAxis, build_survey_scene
from knnviz.lessons.course import load_builtin_lessons, resolve_link
from knnviz.scene import edits
from knnviz.scene.history import History
from knnviz.scene.options import Source
from tests.classroom.test_room import read_result_rows, send_reply
from tests.scenes import build_scene, generate_scene


def create_class(scene):
    state = Session()
    state.scenes.open(PLAYGROUND, lambda: scene)
    live_class.start_class(state)
    return state, live_class.get_room(state)


def publish_view(state):
    live_class.publish_activity(state)
    return json.loads(live_class.get_room(state).encoded_view.json)


def place_points(state, count):
    student_points.place_saved_points(state, student_points.get_round_progress(state).id, count)


@pytest.mark.parametrize("name", load_builtin_lessons())
def test_every_step_reaches_a_phone_with_its_figure_and_then_its_answer(name):
    state, room = create_class(generate_scene())
    for number, step in enumerate(load_builtin_lessons()[name].steps, 1):
        slides.go_to_step(state, name, number)
        slides.open_step(state)
        view = publish_view(state)
        assert view["figure"].startswith("<svg") == bool(view["description"]) == step.has_figure
        assert bool(view["text"]) == bool(step.title or step.text)
        assert (view["kind"] != "none") == view["isOpen"] == step.has_question
        if step.has_question:
            assert (view["solution"], view["reveal"], view["link"]) == ("", "", "")
            slides.reveal_answer(state)
            view = publish_view(state)
            assert view["solution"] and view["reveal"]
        has_scene = step.exhibit not in ("text", "timing", "dice", "balls")
        assert view["link"].startswith("knnviz/class/figure/") == has_scene
        assert (
            len(room.encoded_view.gzipped) < 100_000
            and room.key not in room.encoded_view.json.decode()
        )


def test_figure_is_rendered_once_across_reruns(monkeypatch):
    state, _ = create_class(generate_scene())
    live_class.ask_question(state)
    version = publish_view(state)["version"]
    monkeypatch.delattr(broadcasts, "render_step")
    assert publish_view(state)["version"] == version


def test_undo_restores_answers_and_an_edit_after_the_reveal_ends_the_question():
    state, room = create_class(build_scene([(1, 1, 0), (5, 6, 1)], k=1))
    live_class.ask_question(state)
    assert (
        "Prediction" not in publish_view(state)["figure"] and send_reply(room, 1, (2,)).is_counted
    )
    state.edit_scene(edits.add_point, (5, 5), 0)
    assert publish_view(state) and room.get_counts("").answered == 0
    state.scenes.update(PLAYGROUND, History.undo)
    assert publish_view(state) and room.get_counts("").answered == 1
    state.edit_scene(edits.set_view, hidden=False)
    assert (
        publish_view(state)["solution"] == "B"
        and polls.get_poll(state).displayed_rounds[0].correct_count == 1
    )
    state.edit_scene(edits.move_query, (1, 2))
    assert publish_view(state)["figure"] == "" and polls.get_poll(state) is None


@pytest.mark.parametrize(
    "begin", [live_class.ask_question, lambda state: student_points.start_round(state, 3)]
)
def test_private_rows_require_consent(begin):
    private_scene = replace(
        build_scene([(1, 1, 0), (5, 6, 1)]), source=Source(name="own", title="a.csv")
    )
    state, _ = create_class(private_scene)
    begin(state)
    assert publish_view(state)["figure"] == ""
    live_class.grant_consent(state, get_activity(state).private_digest)
    assert publish_view(state)["figure"]
    state.edit_scene(
        lambda scene: replace(scene, points=build_scene([(2, 2, 0), (3, 3, 1)]).points)
    )
    state.edit_scene(
        lambda scene: replace(scene, source=scene.source.replace_fields(title="b.csv"))
    )
    assert publish_view(state)["figure"] == ""


def test_new_rows_require_consent_even_on_generated_data():
    state, _ = create_class(replace(generate_scene(), new_rows=((1.0, 2.0),)))
    live_class.ask_question(state)
    assert publish_view(state)["figure"] == ""
    live_class.grant_consent(state, get_activity(state).private_digest)
    assert publish_view(state)["figure"]
    state.edit_scene(replace, new_rows=((3.0, 4.0),))
    assert publish_view(state)["figure"] == ""
    student_points.start_round(state, 3)
    assert get_activity(state).scene.new_rows == ()


def test_undoing_a_round_is_one_step_and_keeps_the_teachers_own_changes():
    state, room = create_class(build_scene([(1, 1, 0)]))
    student_points.start_round(state, 3)
    publish_view(state), send_reply(room, 1, (1, 1, 0)), send_reply(room, 2, (2, 2, 1))
    place_points(state, 1), place_points(state, 1)
    state.edit_scene(edits.add_point, (9, 9), 0)
    state.edit_scene(edits.set_model, k=15)
    student_points.end_round(state)
    assert len(state.scene.points) == 4 and not send_reply(room, 3, (3, 3, 1)).is_counted
    student_points.undo_round(state)
    assert (state.scene.points.X.tolist(), state.scene.models[0].k) == ([[1, 1], [9, 9]], 15)
    assert len(state.scenes.history.undo().scene.points) == 4


def test_the_invitation_keeps_a_proxys_prefix():
    invitation = class_routes.build_invitation("BCDFGH", "https://knn.example/~/+/")
    assert (invitation.link, invitation.warning) == ("https://knn.example/~/+/join#c=BCDFGH", "")
    assert invitation.path == "/join#c=BCDFGH"


def test_an_open_board_shows_no_prediction_that_new_points_could_overturn():
    state, _ = create_class(generate_scene())
    student_points.start_round(state, 3)
    assert "Prediction" not in publish_view(state)["figure"]
    student_points.end_round(state)
    assert "Prediction" in publish_view(state)["figure"]


def test_private_columns_and_classes_require_consent_without_rows():
    state, _ = create_class(replace(build_scene([]), source=Source(name="own", title="a.csv")))
    student_points.start_round(state, 3)
    assert (publish_view(state)["figure"], publish_view(state)["classes"]) == ("", [])
    student_points.end_round(state)
    assert publish_view(state)["figure"] == "" and state.persisted.teaching.agreed == ()


def test_the_classs_own_points_need_no_consent():
    state, room = create_class(generate_scene())
    axes = [SurveyAxis("sleep", "4", "10"), SurveyAxis("coffee", "0", "6")]
    student_points.start_survey(state, build_survey_scene(axes, "lark, owl", state.scene))
    assert publish_view(state)["kind"] == "points" and send_reply(room, 1, (5, 1, 0)).is_counted
    student_points.end_round(state)
    state.edit_scene(edits.add_point, (6, 2), 1)
    live_class.ask_question(state)
    assert publish_view(state)["options"] == ["lark", "owl"]


def test_starting_twice_keeps_the_room():
    state, room = create_class(generate_scene())
    live_class.start_class(state)
    assert live_class.get_room(state) is room


def test_only_the_session_that_restored_the_class_last_can_post():
    first, room = create_class(generate_scene())
    second = Session()
    second.scenes.open(PLAYGROUND, generate_scene)
    second.persist(teaching=first.persisted.teaching)
    live_class.restore_class(second, {})
    live_class.ask_question(first), live_class.publish_activity(first)
    assert live_class.get_room(first) is None and room.broadcast.question is None
    live_class.ask_question(second)
    assert publish_view(second)["kind"] == "choice"


def test_page_without_a_scene_withdraws_the_question():
    state, room = create_class(generate_scene())
    live_class.ask_question(state)
    round_id = publish_view(state)["round"]
    state.transient.navigation.page = "practice"
    assert (
        publish_view(state)["kind"] == "none"
        and not send_reply(room, 1, (1,), round=round_id).is_counted
    )


def test_going_back_to_an_open_question_does_not_reveal_it():
    state, room = create_class(generate_scene())
    (
        slides.go_to_step(state, "vote"),
        slides.open_step(state),
        publish_view(state),
        send_reply(room, 1, (1,)),
    )
    slides.move_steps(state, 1), slides.open_step(state), publish_view(state)
    slides.run_command(state, Backward(number=0, scene=""))
    view = publish_view(state)
    assert (view["isOpen"], view["solution"], room.get_counts("").answered) == (True, "", 1)


def test_the_csv_numbers_questions_as_the_screen_does_and_describes_scenes():
    state, room = create_class(generate_scene(size=30))
    for k in (1, 3):
        state.edit_scene(edits.set_model, k=k)
        state.edit_scene(edits.set_query, (2, 3))
        live_class.ask_question(state), publish_view(state), send_reply(room, 1, (1,))
    for link in (("vote", "five"), ("hamming", "count")):
        slides.go_to_step(state, *resolve_link(*link)), slides.open_step(state), publish_view(state)
        send_reply(room, 1, (1,), typed="1")
    questions = list(dict.fromkeys((row[0], row[1]) for row in read_result_rows(room)))
    assert [number for number, _ in questions] == ["P1", "P2", "3", "1"]
    assert questions[1][1].endswith("Moons, 30 points; k = 3, Euclidean; ? at (2, 3)")
    assert questions[3][1].startswith(f"{load_builtin_lessons()['hamming'].title}: ")


def test_question_about_two_models_names_the_first():
    scene = build_scene([(1, 1, 0), (5, 6, 1)], k=1)
    state, _ = create_class(
        replace(scene, models=(scene.models[0], scene.models[0].replace_fields(k=2)))
    )
    live_class.ask_question(state)
    assert "the first board: k = 1" in publish_view(state)["question"].replace("\xa0", " ")


def test_question_requires_two_classes():
    scene = build_scene([(1, 1, 0)])
    state, _ = create_class(replace(scene, classes=scene.classes[:1]))
    live_class.ask_question(state)
    assert "at least 2 classes" in state.transient.alert and publish_view(state)["kind"] == "none"
