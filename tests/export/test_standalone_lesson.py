"""The lesson page's controls, lookup tables, limits and escaping."""

import json
import re
import subprocess

import pytest

from knnviz.export.standalone import lesson as lesson_page
from knnviz.export.standalone.blobs import BlobStore
from knnviz.export.standalone.lesson_controls import count_combinations, list_controls
from knnviz.export.standalone.lesson_data import build_slide_data
from knnviz.export.standalone.lesson_rows import render_rows_table
from knnviz.lessons.answers import ChoiceAnswer, NumberAnswer
from knnviz.lessons.course import find_step_number, load_builtin_lessons
from knnviz.lessons.lesson import Lesson, Step
from knnviz.lessons.typed_answers import parse_answer
from knnviz.scene import edits
from tests.driver import require_program
from tests.server import ROOT

MOONS = {"data": {"name": "moons", "size": 30}, "model": {"k": 7}, "view": {"query": False}}


def get_step(lesson_name, step_name):
    lesson = load_builtin_lessons()[lesson_name]
    return lesson.steps[find_step_number(lesson, step_name) - 1]


def build_variants(step):
    controls = list_controls(step, 200)
    return build_slide_data(BlobStore(), step, controls, False, lambda: None)["variants"]


def test_reveal_applies_only_at_the_step_k():
    variants = build_variants(get_step("vote", "five"))
    assert list(variants) == ["0", *(f"1,{index}" for index in range(8))]
    assert [key for key, variant in variants.items() if variant["applies"]] == ["0", "1,4"]


def test_reveal_for_any_board_applies_to_each_metric():
    variants = build_variants(get_step("distance", "manhattan"))
    assert [variant["applies"] for variant in variants.values()] == [True] * 3
    assert len({variant["figure"] for variant in variants.values()}) == 3


@pytest.mark.parametrize(
    ("lesson_name", "step_name", "control_name", "label"),
    [
        ("complexity", "all", "k", "101"),
        ("bias", "samples", "k", "50"),
        ("scaling", "standardized", "scale", "Min-max"),
        ("regression", "weighted", "weights", "Equal votes"),
        ("choosing-k", "cross-validation", "fold", "5"),
        ("curse", "side", "dimensions", "100"),
        ("dimensions", "noise", "noise", "0"),
        ("rare-classes", "threshold", "threshold", "20%"),
    ],
)
def test_slide_keeps_its_control(lesson_name, step_name, control_name, label):
    (control,) = list_controls(get_step(lesson_name, step_name), 200)
    assert control.name == control_name and label in control.labels.values()


@pytest.mark.parametrize(("limit", "max_count"), [(200, 200), (40, 40), (1, 36)])
def test_many_controls_reduce_the_values_of_k(limit, max_count):
    controls = list_controls(Step(setup=MOONS, controls=("k", "metric", "scale", "weights")), limit)
    assert count_combinations(controls) <= max_count
    assert {1, 7, 30} <= set(controls[0].labels)
    assert [len(control.labels) for control in controls[1:]] == [2, 3, 2]


def test_large_lesson_gets_fewer_values_and_then_a_refusal(monkeypatch):
    lessons = [Lesson("Own", steps=(Step(setup=MOONS, controls=("k",)),))]
    full_page = lesson_page.render_lesson_page("Own", lessons)
    assert b'type="range" max="29"' in full_page
    monkeypatch.setattr(lesson_page, "MAX_BYTES", len(full_page))
    smaller_page = lesson_page.render_lesson_page("Own", lessons)
    assert len(smaller_page) < len(full_page)
    assert 2 <= int(re.search(rb'type="range" max="(\d+)"', smaller_page)[1]) < 16
    monkeypatch.setattr(lesson_page, "MAX_BYTES", 1_000)
    with pytest.raises(ValueError, match=r"larger than 0\.001 MB"):
        lesson_page.render_lesson_page("Own", lessons)


def test_too_many_figures_are_refused_before_any_is_drawn():
    step, fractions = Step(setup=MOONS, controls=("k", "metric", "scale", "weights")), []
    with pytest.raises(ValueError, match="2,160 figures, and the limit is 1,500"):
        lesson_page.render_lesson_page("Own", [Lesson("Own", steps=(step,) * 60)], fractions.append)
    assert fractions == [0]


def test_own_text_is_escaped():
    markup = "</script><img src=x>"
    steps = (
        Step(title=markup, text=markup, answer=ChoiceAnswer((markup, "b"), 1), exhibit="text"),
        Step(question=markup, reveal=markup, answer=NumberAnswer(1, unit=markup), exhibit="text"),
    )
    page = lesson_page.render_lesson_page(markup, [Lesson(markup, markup, steps=steps)])
    assert b"<img src=x" not in page and b"&lt;/script&gt;&lt;img src=x&gt;" in page


def test_sentences_mark_shared_words_only_after_the_reveal():
    scene = get_step("sentences", "words").scene
    hidden, revealed = (render_rows_table(edits.set_view(scene, hidden=h)) for h in (True, False))
    assert scene.text.query in hidden and not re.search("<mark>|distance|Prediction", hidden)
    assert "Prediction: sport" in revealed and "<mark>football</mark>" in revealed
    assert revealed.count("<td>sport</td>") == 4 and "5 of 5 neighbors" in revealed


def test_words_and_tables_show_their_rows():
    words = edits.set_view(get_step("hamming", "count").scene, hidden=False)
    assert "<td>ABCD</td><td>class 1</td><td>2</td>" in render_rows_table(words)
    table = render_rows_table(Step(setup={"data": {"name": "iris-table"}}).scene)
    assert "<th>petal length (cm)</th>" in table and table.count("<tr>") == 2 + 5


def test_builtin_page_is_cached_and_skips_the_queue(monkeypatch):
    monkeypatch.setattr(lesson_page, "_builtin_pages", {})
    first_fractions, second_fractions = [], []
    page = lesson_page.get_builtin_page("hamming", first_fractions.append)
    assert first_fractions == sorted(first_fractions) and first_fractions[-1] == 1
    assert lesson_page.get_builtin_page("hamming", second_fractions.append) is page
    assert second_fractions == []


def test_page_parses_numbers_as_python_does_or_refuses():
    readable = ["2.24", " 2,24 ", "−3", "+.5", "7/4", "1 / 4", "√5", "sqrt(5)", "1/√2", "1e3"]
    readable += ["50%", "50 %", "1,250", "0,250", "1,234.5", "1,234,567", "3.", "-1/4"]
    unreadable = ["", "two", "7 1/2", "2³", "1/0", "1.2.3", "1e999", "2 of 8", "3 lb", "0x10", "%"]
    cases = [(text, unit) for text in readable + unreadable for unit in ("", "%", "kg")]
    cases.append(("72.67 KG", "kg"))
    module = (ROOT / "knnviz/frontend/standalone/lesson_answers.js").read_text("utf-8")
    script = f"""{module}
    const tryParse = (args) => {{ try {{ return parseNumber(...args); }} catch {{ return []; }} }};
    console.log(JSON.stringify({json.dumps(cases)}.map(tryParse)));"""
    command = [require_program("node"), "--input-type=module"]
    results = json.loads(subprocess.check_output(command, input=script.encode()))
    for (text, unit), values in zip(cases, results, strict=True):
        if text in unreadable:
            assert values == [], text
        else:
            expected = {parse_answer(text, magnitude, unit) for magnitude in (1, 1e6)}
            assert sorted(values) == pytest.approx(sorted(expected)), (text, unit)
