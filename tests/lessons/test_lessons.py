import re
from fractions import Fraction
from functools import partial
from pathlib import Path
from unittest import mock

import msgspec
import numpy as np
import pytest

from knnviz import KNNClassifier, distance
from knnviz.analysis.fit import create_displayed_fit
from knnviz.analysis.samples import SAMPLE_COUNT
from knnviz.analysis.tree_search import DIMENSIONS, compute_measured_proportions
from knnviz.app.state.session import Session
from knnviz.app.teaching import slides
from knnviz.board.edit_types import Edit
from knnviz.classroom.broadcasts import build_step_broadcast
from knnviz.core.metrics.minkowski import Euclidean
from knnviz.core.scaling import SCALES
from knnviz.core.voting import WEIGHTS
from knnviz.export.exhibits import render_exhibit
from knnviz.lessons import course, experiments, files
from knnviz.lessons.answers import ChoiceAnswer, LocationAnswer
from knnviz.lessons.course import load_builtin_lessons
from knnviz.lessons.glossary import find_term
from knnviz.lessons.setups import build_scene
from knnviz.scene import edits, sentences, sharing
from knnviz.scene.kind import Kind
from knnviz.scene.options import View
from tests.lessons.drawn_slide import DrawnSlide, open_slide
from tests.lessons.facts import Facts, compute_probability, to_percent

STEPS = {
    f"{name}-{number}": step
    for name, lesson in load_builtin_lessons().items()
    for number, step in enumerate(lesson.steps, 1)
}


def count_measured_distances(row_count):
    X, sizes, measure = (
        np.random.RandomState(0).rand(row_count, experiments.TIMED_FEATURE_COUNT),
        [],
        Euclidean.compute_distances,
    )

    def measure_and_count(*args):
        sizes.append((result := measure(*args)).size)
        return result

    with mock.patch.object(Euclidean, measure.__name__, measure_and_count):
        model = KNNClassifier().fit(X, np.zeros(row_count))
        experiments.predict_by_brute_force(model, X[: experiments.TIMED_QUERY_COUNT])
    return sum(sizes)


def scale_values(values, scale):
    X = np.array(values, float)[:, None]
    return Euclidean(scale=scale).fit(X).scale_rows(X)[:, 0]


# The keys are the names that the lesson files use in `checks`.
CHECK_GLOBALS = {
    "DIMENSIONS": DIMENSIONS,
    "Fraction": Fraction,
    "SAMPLES": SAMPLE_COUNT,
    "TIMED_QUERIES": experiments.TIMED_QUERY_COUNT,
    "TIMED_SIZES": experiments.TIMED_SIZES,
    "compute_probability": compute_probability,
    "distance": distance,
    "count_measured_distances": count_measured_distances,
    "np": np,
    "scale_values": scale_values,
    "to_percent": to_percent,
    "compute_measured_proportions": compute_measured_proportions,
}
LECTURE = [
    step for lesson in load_builtin_lessons().values() if lesson.in_lecture for step in lesson.steps
]


def get_options(step):
    return step.answer.options if isinstance(step.answer, ChoiceAnswer) else ()


def get_correct_answer(step):
    return (
        get_options(step)[step.answer.right - 1]
        if get_options(step)
        else step.answer and step.answer.right
    )


def extract_numbers(text):
    return {float(number) for number in re.findall(r"\d+(?:\.\d+)?", text)}


def open_step(name):
    lesson_name, _, number = name.rpartition("-")
    return open_slide(lesson_name, int(number))


def find_false_checks(step, checks, before, after):
    scope = CHECK_GLOBALS | {"it": Facts(step.scene), "right": get_correct_answer(step)}
    return [
        check for check in checks if not eval(check, scope | {"before": before, "after": after})
    ]


def draw_slide(name):
    """Return the step's session after the reveal, and what it drew before and after."""
    state = open_step(name)
    before = DrawnSlide(state)
    slides.reveal_answer(state)
    return state, before, DrawnSlide(state)


def list_control_changes(step):
    """Return functions that move a control to either end of its range, or to any of its options."""
    settings = {
        "k": (1, len(create_displayed_fit(step.scene).rows)),
        "metric": step.scene.metrics,
        "scale": SCALES,
        "weights": WEIGHTS,
        "threshold": (0.01, 1.0),
    }
    changes = [
        partial(Session.edit_scene, change=edits.set_model, **{control: value})
        for control in step.controls
        if control not in ("fold", "dimensions")
        for value in settings[control]
    ]
    if "fold" in step.controls:
        folds = 1, step.scene.validation.folds
        changes += [partial(Session.edit_scene, change=edits.hold_out_fold, fold=f) for f in folds]
    if "dimensions" in step.controls:
        ends = View.get_limits("dimensions")
        changes += [partial(Session.edit_scene, change=edits.set_view, dimensions=d) for d in ends]
    if step.exhibit == "dimensions":
        ends = experiments.EXHIBIT_NOISE_COUNTS[0], experiments.EXHIBIT_NOISE_COUNTS[-1]
        changes += [partial(slides.update_slide, noise=noise) for noise in ends]
    if step.scene.kind is Kind.SENTENCES:
        changes.append(
            partial(Session.edit_scene, change=sentences.set_query_text, query="Boil it.")
        )
    return changes


def send_command(state, name):
    slides.run_command(state, msgspec.convert({"type": name, "number": 0, "scene": ""}, Edit))


@pytest.mark.parametrize("name", STEPS)
def test_every_claim_holds_for_the_engine_and_the_drawn_slide(name):
    step, (_, before, after) = STEPS[name], draw_slide(name)
    assert not step.has_figure or re.search(r"\b(before|after)\.", " ".join(step.checks))
    assert find_false_checks(step, step.checks, before, after) == []
    if after.has_tied_vote and step.scene.view.query and not step.exhibit:
        assert re.search(r"\btie\b", step.reveal or step.text)
    if not step.exhibit and (asked_k := re.search(r"\bk = (\d+)", step.question)):
        assert before.k == after.k == int(asked_k[1])


@pytest.mark.parametrize("name", [name for name in STEPS if list_control_changes(STEPS[name])])
def test_reveal_holds_or_is_withdrawn_at_the_ends_of_each_control(name):
    step = STEPS[name]
    checks = [check for check in step.checks if "after." in check]
    for change in list_control_changes(step):
        state, before, after = draw_slide(name)
        change(state)
        if (changed := DrawnSlide(state)).is_about_step:
            assert checks and find_false_checks(step, checks, before, changed) == []
        if step.has_reveal:
            send_command(state, "backward")
            assert DrawnSlide(state).signature == before.signature
            send_command(state, "forward")
            assert DrawnSlide(state).signature == after.signature
        else:  # Its text must not be withdrawn while the teacher moves a control.
            assert changed.is_about_step


@pytest.mark.parametrize("name", STEPS)
def test_going_forward_and_back_draws_the_same_slide(name):
    state, before, after = draw_slide(name)
    if name != list(STEPS)[-1]:
        send_command(state, "forward")
        send_command(state, "backward")
        assert DrawnSlide(state).signature == after.signature
    if STEPS[name].has_reveal:
        send_command(state, "backward")
    assert DrawnSlide(state).signature == before.signature


@pytest.mark.parametrize(
    "name", [name for name in STEPS if isinstance(STEPS[name].answer, LocationAnswer)]
)
def test_a_locations_tolerance_accepts_no_click_that_is_nearer_to_another_point(name):
    answer, scene = STEPS[name].answer, STEPS[name].scene
    correct_row = scene.points.X.tolist().index(list(answer.right))
    offsets = answer.compute_outline(scene.ranges)[:, None] - scene.points.X
    distances = np.linalg.norm(offsets / np.ptp(scene.ranges, axis=1), axis=2)
    assert set(distances.argmin(axis=1).tolist()) <= {correct_row}
    assert answer.within >= 0.03  # About 9 pixels on a phone.


@pytest.mark.parametrize("name", [name for name in STEPS if STEPS[name].has_question])
def test_an_open_questions_description_does_not_state_the_answer(name):
    step, state = STEPS[name], open_step(name)
    broadcast = build_step_broadcast("1", "", step, state.scene, False, state.persisted.slide.noise)
    slide = DrawnSlide(state)
    assert broadcast.view.description == slide.description
    if step.scene.view.hidden:
        assert "Predict" not in slide.description
    if step.exhibit:
        mentioned = [
            option for option in get_options(step) if re.search(rf"{option}\b", slide.description)
        ]
        assert mentioned != [get_correct_answer(step)]


@pytest.mark.parametrize("name", ["curve", "bias"])
def test_a_chart_names_its_best_k_only_after_the_reveal(name):
    scene = load_builtin_lessons()["regression"].steps[0].scene
    assert [
        " lowest at k = " in render_exhibit(name, scene, is_revealed, 0)[1]
        for is_revealed in (0, 1)
    ] == [0, 1]


@pytest.mark.parametrize("name", ["splits", "repeats"])
@pytest.mark.parametrize("setup", [{"points": []}, {"data": {"name": "words"}}])
def test_an_exhibit_accepts_any_scene(name, setup):
    description = render_exhibit(name, build_scene(setup), True, 0)[0]
    assert description.startswith(("This figure needs", "The error curve appears", "A chart"))


@pytest.mark.parametrize("name", STEPS)
def test_every_number_is_checked(name):
    step = STEPS[name]
    checks = " ".join(step.checks)
    text = "\n".join([step.title, step.text, step.question, step.reveal])
    text = re.sub(r"(?m)^\d\. |(?<=[xy])_\d|\^2", "", text)  # List numbers, subscripts, squares.
    assert extract_numbers(text) <= extract_numbers(checks)
    assert step.answer is None or "right" in checks


@pytest.mark.parametrize("name", STEPS)
def test_every_step_can_be_shared(name):
    assert sharing.from_token(sharing.to_token(STEPS[name].scene)) == STEPS[name].scene


def test_the_lecture_has_12_to_15_questions_of_every_kind_and_comes_first():
    kinds = [step.answer.kind for step in LECTURE if step.has_question]
    assert 12 <= len(kinds) <= 15 and list(STEPS.values())[: len(LECTURE)] == LECTURE
    assert set(kinds) == {"choice", "number", "spot"}


def test_the_lecture_fits_in_50_minutes_at_2_for_a_question_and_1_for_another_slide():
    lessons = load_builtin_lessons().values()
    assert sum(lesson.minutes for lesson in lessons if lesson.in_lecture) <= 50
    for lesson in lessons:
        assert lesson.minutes >= sum(1 + step.has_question for step in lesson.steps), lesson.title


@pytest.mark.parametrize("name", STEPS)
def test_every_term_in_italics_is_in_the_glossary(name):
    step = STEPS[name]
    text = f"{step.text} {step.question} {step.reveal}".replace("**", "")
    assert [term for term in re.findall(r"\*(.+?)\*", text) if not find_term(term)] == []


@pytest.mark.parametrize("name", load_builtin_lessons())
def test_builtin_lesson_is_complete_and_passes_validation(name):
    lesson = load_builtin_lessons()[name]
    assert lesson.teaches
    for step in lesson.steps:
        assert (step.answer and step.reveal) if step.has_reveal else (step.title and step.text)
    assert len({step.name for step in lesson.steps} - {""}) == len(lesson.steps)
    assert files.decode_token(files.encode_token(lesson)) == lesson


TERMS = (
    "kNN,neighbors,class,query,decision boundary,features,Euclidean,Manhattan,training error,"
    "overfitting,underfitting,variance,bias,cross-validation,folds,validation error,test set,"
    "standardiz,regression,supervised,majority,hyperparameter,generalization,non-parametric,"
    "Bayes boundary,Minkowski,curse of dimensionality"
)


@pytest.mark.parametrize("term", TERMS.split(","))
def test_the_lecture_defines_a_term_where_it_first_uses_it(term):
    text = " ".join(f"{s.text} {s.question} {' '.join(get_options(s))} {s.reveal}" for s in LECTURE)
    before = text[: text.lower().index(term.lower())].replace("**", "")
    assert before.count("*") % 2 == 1  # It is in italics.


def read_numbered_steps():
    lines = (Path(__file__).parent / "golden" / "numbered-steps.txt").read_text().splitlines()
    return [line.split() for line in lines]


@pytest.mark.parametrize(
    ("name", "number", "token"), read_numbered_steps(), ids=lambda text: text[:12]
)
def test_numbered_step_link_resolves_to_the_same_points(name, number, token):
    name, number = course.resolve_link(name, number)
    assert (
        load_builtin_lessons()[name].steps[number - 1].scene.points
        == sharing.from_token(token).points
    )
