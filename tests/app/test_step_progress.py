"""The progress that a lesson step retains when the user navigates away and back."""

import pytest

from knnviz.app.teaching import live_class, slides
from tests.app.test_slides import QUESTION_SLIDE, open_own_lesson


@pytest.fixture
def state():
    """A session on the second of three questions."""
    state = open_own_lesson(*(QUESTION_SLIDE.replace_fields(text=text) for text in "abc"))
    slides.move_steps(state, 1)
    return state


def get_progress(state):
    return state.persisted.slide.is_revealed, state.persisted.slide.guess


def test_an_answer_is_kept_in_both_directions(state):
    slides.reveal_answer(state, (2,)), slides.move_steps(state, 1)
    assert get_progress(state) == (False, ())
    slides.reveal_answer(state, (1,)), slides.move_steps(state, -1)
    assert get_progress(state) == (True, (2,))
    slides.move_steps(state, 1)
    assert get_progress(state) == (True, (1,))


def test_a_reveal_with_no_answer_is_kept_only_when_going_back(state):
    (
        slides.reveal_answer(state),
        slides.move_steps(state, 1),
        slides.reveal_answer(state),
        slides.move_steps(state, -1),
    )
    assert get_progress(state) == (True, ())
    slides.move_steps(state, 1)
    assert get_progress(state) == (False, ())


@pytest.mark.parametrize(
    "begin", [live_class.start_class, lambda state: slides.update_slide(state, presenting=True)]
)
def test_starting_a_class_or_presentation_resets_progress(state, begin):
    slides.reveal_answer(state, (2,)), slides.move_steps(state, -1)
    begin(state)
    slides.move_steps(state, 1)
    assert get_progress(state) == (False, ())
