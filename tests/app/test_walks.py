"""Seeded random walks over every widget of the lesson writer and of Practice."""

import random
import re

import pytest
from streamlit.testing.v1 import AppTest

from knnviz.app.state.session import Session
from knnviz.app.state.user_lessons import DRAFT
from knnviz.lessons import files
from knnviz.lessons.course import load_builtin_lessons
from knnviz.lessons.lesson import EXHIBITS, TEXT_ONLY

pytestmark = pytest.mark.slow

STEP_COUNT = 60
TEXT_INPUTS = ["", "2,5", "-1", "a\nb", "*x* $y$", "![a](b)", "1e400", "A"]
EXCLUDED_LABELS = re.compile(
    "Catch up|Stamp|Show the (lesson|chart)|Share|Export|Worksheets|Question bank|Make a set"
)
WRITER_SCRIPT = """
from knnviz.app.dialogs import writer
from knnviz.app.ui.session_access import get_session
from knnviz.board.scene_store import PLAYGROUND
from knnviz.scene.loading import get_initial_scene
get_session().scenes.open(PLAYGROUND, get_initial_scene)
writer.render_writer_dialog()
"""


def interact_with_widget(widget, rng):
    if widget.type == "button":
        widget.click()
    elif widget.type == "toggle":
        widget.set_value(not widget.value)
    elif widget.type in ("text_input", "text_area"):
        widget.set_value(rng.choice(TEXT_INPUTS))
    elif widget.label == "Add a copy of a lesson":
        widget.set_value(rng.choice(list(load_builtin_lessons())))
    elif widget.label == "Figure":
        widget.set_value(rng.choice(["scene", TEXT_ONLY, *EXHIBITS]))
    elif widget.label == "Answer":
        widget.set_value(rng.choice(["none", "choice", "number", "spot"]))
    else:
        option = rng.choice(widget.options)
        widget.set_value([option] if isinstance(widget.value, list) else option)


def run_random_walk(source, seed):
    """Yield the session after each interaction with a random widget of the script `source`."""
    app, rng = AppTest.from_string(source, default_timeout=60), random.Random(seed)
    app.session_state["session"] = state = Session()
    app.run()
    for _ in range(STEP_COUNT):
        widgets = [
            *app.button,
            *app.text_input,
            *app.text_area,
            *app.toggle,
            *app.radio,
        ]
        widgets += [*app.selectbox, *app.button_group]
        usable = [
            widget
            for widget in widgets
            if not (widget.disabled or EXCLUDED_LABELS.match(widget.label))
        ]
        interact_with_widget(rng.choice(usable), rng)
        assert not app.run().exception
        yield state


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_every_draft_round_trips_through_storage(seed):
    versions = set()
    for state in run_random_walk(WRITER_SCRIPT, seed):
        user_lessons = state.user_lessons
        if DRAFT in user_lessons.by_name:
            assert files.decode_token(user_lessons.blobs.pending[DRAFT].token) == user_lessons.draft
            versions.add(user_lessons.blobs.pending[DRAFT].version)
    assert len(versions) > 10


def test_exercise_never_counts_as_correct_after_its_solution_is_shown():
    shown = set()
    for state in run_random_walk(
        "from knnviz.app.pages import practice\npractice.render_page()", seed=1
    ):
        practice = state.persisted.practice
        assert practice.name not in shown or practice.outcome == "shown"
        if practice.outcome == "shown":
            shown.add(practice.name)
    assert shown
