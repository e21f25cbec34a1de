"""The interface of the answer types, and the list of files that a new one must change."""

import re
from collections import Counter
from typing import get_args

import pytest

from knnviz.lessons import answers, drafts
from knnviz.lessons.answers import ANSWER_TYPES, AnswerKind
from knnviz.lessons.lesson import Step
from tests.scenes import build_scene
from tests.server import ROOT

MAX_FILE_COUNT = 6
PYTHON_FILE_NAMES = ["answers.py", "guess.py", "response_chart.py", "writer_step.py"]


def list_files_with_answer_types():
    """Return the source files that import a concrete answer type, or quote its tag."""
    classes = "|".join(cls.__name__ for cls in ANSWER_TYPES.values())
    tags = "|".join(set(ANSWER_TYPES) - {"number"})  # "number" has many other meanings.
    pattern = re.compile(rf"""answers(\.| import (\([^)]*|.*))\b({classes})\b|["']({tags})["']""")
    return {
        path
        for path in (ROOT / "knnviz").rglob("*")
        if path.suffix in (".py", ".js", ".ts") and pattern.search(path.read_text("utf-8"))
    }


def test_at_most_six_files_name_a_concrete_answer_type():
    paths = list_files_with_answer_types()
    assert sorted(path.name for path in paths if path.suffix == ".py") == PYTHON_FILE_NAMES
    assert len(paths) <= MAX_FILE_COUNT, sorted(paths)


def test_every_answer_type_is_registered():
    assert set(ANSWER_TYPES.values()) == set(answers.BaseAnswer.__subclasses__())
    assert set(ANSWER_TYPES) == set(get_args(AnswerKind))


@pytest.mark.parametrize("kind", ANSWER_TYPES)
def test_answer_type_implements_the_interface(kind):
    step = drafts.save_scene(Step(), build_scene([(1, 1, 0), (5, 6, 1)], k=1))
    answer, ranges = drafts.set_answer_kind(step, kind).answer, step.scene.ranges
    guess = answer.right if answer.is_on_board else (answer.right,)
    assert answer.kind == kind and answer.is_within(ranges)
    assert answer.is_valid(guess, ranges) and not answer.is_valid((*guess, 1), ranges)
    assert answer.is_correct(guess, ranges)
    center, radii = answer.get_correct_region(ranges)
    for axis, radius in enumerate(radii):
        for factor in (-2, 2):
            outside = (*center[:axis], center[axis] + factor * radius, *center[axis + 1 :])
            assert not answer.is_correct(outside, ranges)
    assert tuple(center) == tuple(guess)
    assert answer.format_guess(guess) and answer.format_solution()
    assert bool(answer.draw_solution(ranges)) == answer.is_on_board
    rows = answer.tabulate_guesses(Counter({guess: 3}), ranges)
    assert [(is_correct, count) for _, is_correct, count in rows if count] == [(True, 3)]
