"""A clicker steps through a slide's folds before it leaves the slide."""

import msgspec
import pytest

from knnviz.app.state.session import Session
from knnviz.app.state.user_lessons import OPENED
from knnviz.app.teaching import slides
from knnviz.board.edit_types import Edit
from knnviz.lessons.lesson import Lesson, Step

SETUP = {
    "data": {"name": "moons", "size": 30},
    "validation": {"scheme": "folds", "folds": 3, "fold": 1},
    "view": {"fold_errors": True},
}


def open_fold_slide(locks=(), **fields):
    state = Session()
    step = Step.from_dict({"text": "Folds", "setup": SETUP, "controls": ["fold"]} | fields)
    other_step = Step(text="No control", setup=SETUP)
    state.user_lessons.put(OPENED, Lesson("Folds", steps=(other_step, step, other_step)))
    slides.go_to_step(state, OPENED, 2, locks)
    slides.open_step(state)
    return state


def send_command(state, name):
    """Send the clicker command `name`, and return the step's number and the held-out fold."""
    slides.run_command(state, msgspec.convert({"type": name, "number": 0, "scene": ""}, Edit))
    assert state.lesson_step.applies_to(state.scene, state.persisted.slide.is_revealed)
    return state.step_number, state.scene.validation.fold


def test_clicker_steps_through_the_folds_in_both_directions():
    state = open_fold_slide()
    assert [send_command(state, "forward") for _ in range(3)] == [(2, 2), (2, 3), (3, 1)]
    assert [send_command(state, "backward") for _ in range(4)] == [(2, 3), (2, 2), (2, 1), (1, 1)]


def test_slide_restarts_at_its_first_fold_when_it_is_entered_again():
    state = open_fold_slide()
    send_command(state, "forward")
    slides.go_to_step(state, OPENED, 1)
    slides.open_step(state)
    assert send_command(state, "forward") == (2, 1)


def test_question_is_revealed_before_the_folds_advance():
    state = open_fold_slide(question="How many?", answer={"kind": "number", "right": 3})
    assert send_command(state, "forward") == (2, 1) and state.persisted.slide.is_revealed
    assert send_command(state, "forward") == (2, 2)


@pytest.mark.parametrize("fields", [{"locks": ["validation"]}, {"controls": []}])
def test_clicker_leaves_a_slide_whose_fold_cannot_change(fields):
    assert send_command(open_fold_slide(**fields), "forward") == (3, 1)
