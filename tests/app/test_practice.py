import msgspec
import pytest
from streamlit.testing.v1 import AppTest

from knnviz.app.persistence import session_snapshot
from knnviz.app.state.session import Session
from knnviz.lessons.practice.kinds import KINDS, PRINTABLE_KINDS, generate_task
from knnviz.lessons.practice.progress import ExerciseSet, Practice

PAGE = """
import streamlit as st
from knnviz.app.pages import practice
from knnviz.app.persistence import deep_links
deep_links.open_url(st.session_state.session, st.query_params)
practice.render_page()
"""


def open_page(state=None, **parameters):
    app = AppTest.from_string(PAGE, default_timeout=60)
    app.session_state["session"] = state or Session()
    app.query_params.update({name: str(value) for name, value in parameters.items()})
    assert not app.run().exception
    return app


def get_practice(app):
    return app.session_state["session"].persisted.practice


def click_button(app, label):
    assert not next(b for b in app.button if b.label == label).click().run().exception


def submit_answer(app, answer):
    next(w for w in [*app.text_input, *app.radio] if w.label == "Your answer").set_value(answer)
    click_button(app, "Check")


def is_solution_shown(app):
    return any(text.value.endswith("**") and "  \n" in text.value for text in app.markdown)


@pytest.mark.parametrize("kind", PRINTABLE_KINDS[1:])
def test_a_wrong_answer_gets_a_hint_and_the_solution_only_on_request(kind):
    app, exercise = open_page(exercise=kind, seed=3), generate_task(kind, 3)
    choices = exercise.options or (("A", "B") if isinstance(exercise.answer, str) else ("99",))
    submit_answer(app, wrong := next(choice for choice in choices if choice != exercise.answer))
    assert app.error[0].value.startswith(f'**"{wrong}" is not right.** ')
    assert not app.success and not is_solution_shown(app)
    click_button(app, "Show the solution")
    assert is_solution_shown(app) and get_practice(app).outcome == "shown"


def test_a_set_keeps_the_score_and_a_shown_solution_never_counts():
    app = open_page(set="vote-curve", count=3, seed=5)
    submit_answer(app, "no idea")  # An unparsable answer is not counted as an attempt.
    submit_answer(app, generate_task("vote", 5).answer)
    click_button(app, "Show the solution")  # Once it is right, it stays so.
    click_button(app, "Next exercise")
    click_button(app, "Show the solution")
    click_button(app, "Next exercise")
    submit_answer(app, "AB".replace(generate_task("vote", 6).answer, ""))
    submit_answer(app, generate_task("vote", 6).answer)
    assert get_practice(app).set_outcomes == ["first", "shown", "later"]
    assert "Set finished.** Score: 2 of 3 (1 on the first try)" in app.get("progress")[0].proto.text
    click_button(app, "Leave the set")
    app = open_page(app.session_state["session"], exercise="curve", seed=5)
    submit_answer(app, generate_task("curve", 5).answer)
    assert get_practice(app).outcome == "shown" and app.success[0].value != "Right!"


@pytest.mark.parametrize("is_newer", [True, False])
def test_neither_a_reload_nor_following_the_link_again_clears_the_outcomes(is_newer):
    link = {"set": "vote", "count": 2, "seed": 5}
    click_button(before := open_page(**link), "Show the solution")
    choices = msgspec.json.decode(msgspec.json.encode(before.session_state["session"].persisted))
    snapshot = {"session": "old", "isReload": True, "isNewer": is_newer, "choices": choices}
    snapshot |= {"followed": "", "histories": {}, "tableName": None, "table": None}
    session_snapshot.handle_restore_request(
        state := open_page(**link).session_state["session"], {"number": "1", "kept": snapshot}
    )
    assert state.persisted.practice.set_outcomes == ["shown", None]
    assert state.persisted.practice.exercise_index == (0 if is_newer else 1)


@pytest.mark.parametrize("kind", sorted(set(KINDS) - set(PRINTABLE_KINDS)))
def test_a_challenge_is_checked_on_the_board(kind):
    app = open_page(exercise=kind, seed=1)
    click_button(app, "Check")
    assert app.info and get_practice(app).outcome is None
    app.session_state["session"].edit_scene(lambda _: generate_task(kind, 1).solved_scene)
    click_button(app, "Check")
    assert app.success[0].value == "Right!" and get_practice(app).outcome == "first"
    click_button(app, "Next exercise")
    click_button(app, "Show the solution")
    click_button(app, "Check")
    assert app.success and get_practice(app).outcome == "shown"


def test_kinds_alternate_and_next_skips_finished_exercises():
    chosen = ExerciseSet(("vote", "ks"), 3, 999_999)
    assert chosen.exercises == [("vote", 999_999), ("ks", 999_999), ("vote", 0)]
    link = {name: str(value) for name, value in chosen.link_parameters.items()}
    student = Practice().open_link(link)
    assert student.assigned == chosen
    assert student.record_attempt(True).open_index(2).open_next().exercise_index == 1


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"set": "vote-nope"}, "kind of exercise"),
        ({"set": ""}, "kind of exercise"),
        ({"exercise": "nope"}, "kind of exercise"),
        ({"set": "vote", "count": "21"}, "count is not a number from 1 to 20"),
        ({"set": "vote", "count": "0"}, "count"),
        ({"exercise": "vote", "seed": "x"}, "seed"),
    ],
)
def test_invalid_link_reports_its_cause(parameters, cause):
    with pytest.raises(ValueError, match=cause):
        Practice().open_link(parameters)
