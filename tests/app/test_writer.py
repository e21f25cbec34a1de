import pytest
from streamlit.testing.v1 import AppTest

from knnviz.app.state.session import Session
from knnviz.app.state.user_lessons import DRAFT
from knnviz.app.teaching import slides
from knnviz.board.scene_store import PLAYGROUND
from knnviz.lessons import drafts
from knnviz.lessons.course import load_builtin_lessons
from knnviz.lessons.lesson import Step
from knnviz.scene import edits
from tests.app.test_slides import click_button, run_page
from tests.scenes import build_scene


def change_second_step_in_playground():
    """Open the draft's second step in the playground, and move the query there."""
    state = Session()
    steps = [
        step for step in load_builtin_lessons()["vote"].steps if step.name in ("three", "five")
    ]
    state.user_lessons.update_draft(drafts.replace_steps(state.user_lessons.draft, steps))
    slides.go_to_step(state, DRAFT, 2)
    click_button(run_page(state), "Open in the playground")
    state.scenes.open(PLAYGROUND, build_scene)
    state.edit_scene(edits.move_query, (1, 2))
    state.transient.navigation.next_page = None
    return state


def list_queries(state):
    return [step.scene.query for step in state.user_lessons.draft.steps]


def test_writer_adds_a_slide_with_a_heading_and_no_question():
    click_button(app := run_page(state := Session()), "Write a lesson")
    click_button(app, "Add a slide with no question")
    next(field for field in app.text_input if field.label == "Heading").set_value("Recap").run()
    next(menu for menu in app.selectbox if menu.label == "Figure").set_value("text").run()
    (step,) = state.user_lessons.draft.steps
    assert (step.title, step.has_figure, step.has_reveal) == ("Recap", False, False)


def test_a_text_slide_with_no_setup_can_get_a_figure():
    assert drafts.set_exhibit(Step(exhibit="text"), None).scene.on_board


def test_playground_replaces_the_scene_of_the_opened_step():
    state = change_second_step_in_playground()
    app = AppTest.from_string("from knnviz.app import main; main.main()", default_timeout=60)
    app.session_state["session"] = state
    click_button(app.run(), "Use this page's scene for step 2")
    assert list_queries(state) == [(5, 5), (1, 2)] and state.persisted.dialog == "writer"


def test_writer_on_a_slide_offers_the_changed_scene_of_the_playground():
    click_button(app := run_page(state := change_second_step_in_playground()), "Write a lesson")
    assert next(button for button in app.button if "this page's scene" in button.label).disabled
    click_button(app, "Use the playground's scene for it")
    assert list_queries(state) == [(5, 5), (1, 2)]


@pytest.mark.parametrize("kind", ["choice", "number", "none"])
def test_leaving_a_location_answer_shows_the_query_again(kind):
    step = drafts.save_scene(Step(), build_scene([(1, 1, 0), (5, 6, 1)], k=1))
    located = drafts.set_answer_kind(step, "spot")
    assert drafts.set_answer_kind(located, kind) == drafts.set_answer_kind(step, kind)


def test_replacing_the_scene_keeps_a_location_answers_query_hidden():
    step = drafts.set_answer_kind(drafts.save_scene(Step(), build_scene([(1, 1, 0)])), "spot")
    assert not drafts.replace_scene(step, build_scene([(2, 2, 0)])).scene.view.query
