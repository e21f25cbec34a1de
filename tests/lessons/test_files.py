from pathlib import Path

import pytest

from knnviz.lessons import drafts, files
from knnviz.lessons.answers import ChoiceAnswer, LocationAnswer, NumberAnswer
from knnviz.lessons.course import load_builtin_lessons
from knnviz.lessons.lesson import MAX_STEPS, Lesson, Step
from knnviz.scene import sharing
from tests.lessons.facts import Facts
from tests.scenes import build_scene

GOLDEN = Path(__file__).parent / "golden"
HEADER = 'knnviz_lesson = 2\ntitle = "T"\n[[step]]\n'
MOONS = f'{HEADER}setup.data = {{ name = "moons" }}\n'


def load_golden(name):
    return files.decode_file((GOLDEN / name).read_bytes())


def test_version_1_example_loads():
    lesson = load_golden("v1-ties.toml")
    (step,) = lesson.steps
    assert (lesson.title, step.question) == ("Three-way ties", "Where would that happen?")
    assert (len(step.scene.points), len(step.scene.classes), step.scene.models[0].k) == (30, 3, 3)
    assert step.scene.view.hidden and step.list_enabled_controls(False) == ("k", "metric", "points")


def test_version_1_folds_locks_and_exhibits_are_migrated():
    split, folds, test = load_golden("v1-choosing-k.toml").steps
    assert "validation" in split.controls and "validation" not in test.controls
    assert (folds.scene.validation.fold, Facts(test.scene).compute_error("test")) == (1, 12.5)
    assert [step.exhibit for step in load_golden("v1-bayes.toml").steps[:2]] == ["dice", "balls"]
    assert load_golden("v1-outliers.toml").steps[3].scene.query_row == 90


def test_version_2_file_and_link_load():
    lesson = load_golden("v2-pets.toml")
    assert lesson == files.decode_token((GOLDEN / "v2-pets.link").read_text().strip())
    assert (lesson.title, lesson.teaches) == ("Кошки & dogs", "One of each kind of answer.")
    assert [step.answer for step in lesson.steps] == [
        ChoiceAnswer(("A", "B"), 2),
        NumberAnswer(2.5, 0.1, "kg"),
        LocationAnswer((8, 2), 0.1),
        None,
    ]
    assert lesson.steps[0].scene.points.X.tolist() == [[2, 8], [8, 2]]
    assert lesson.steps[0].text == 'Two "points",\nand $\\sqrt{2}$.'
    assert (lesson.steps[3].exhibit, lesson.steps[3].controls) == ("curve", ("k",))


def test_documented_example_loads():
    manual = (GOLDEN.parents[2] / "docs" / "lessons.md").read_text(encoding="utf-8")
    lesson = files.decode_file(manual.split("```toml\n")[1].split("```")[0].encode())
    assert lesson.steps[-1].answer == ChoiceAnswer(("Never", "Where three classes meet"), 2)


def test_file_with_bom_and_crlf_loads():
    saved = b"\xef\xbb\xbf" + (GOLDEN / "v1-bayes.toml").read_bytes().replace(b"\n", b"\r\n")
    assert files.decode_file(saved) == load_golden("v1-bayes.toml")


def test_checks_are_never_run(tmp_path):
    check = f"open({str(tmp_path / 'ran')!r}, 'w')"
    files.decode_file(f"{MOONS}checks = ['''{check}''']".encode())
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y\n1,2", "not a lesson in TOML"),
        ("a = " + "[" * 5000, "not a lesson in TOML"),
        ("knnviz_lesson = 3", "newer knnviz"),
        ("knnviz_lesson = 'a'", "malformed"),
        ("step = 3", "malformed"),
        ("knnviz_lesson = 2", "title"),
        (MOONS + "#" * 2**20, "up to 1 MB"),
        (MOONS + "[[step]]\n" * MAX_STEPS, "up to 60 steps"),
        (MOONS + f"text = '{'a' * 2001}'", '"text" .* at most 2,000 characters, not 2,001'),
        (MOONS + "colour = 1", "colour"),
        (MOONS + "answer = { kind = 'choice', options = ['a', 'b'], right = 3 }", "no option 3"),
        (MOONS + "answer = { kind = 'number', right = nan }", "right"),
        (MOONS + "exhibit = 'dice'\nanswer = { kind = 'spot', right = [1, 1] }", "on a board"),
        (MOONS + "setup.model = { k = 0 }", "Step 1: A setting is not allowed"),
        (MOONS + "setup.model = { self = 1 }", "Step 1: A setting is not allowed"),
        (MOONS + "setup.model = { metric = 'hamming' }", "unsuitable metric"),
        (MOONS + "setup.query = [1]", "needs 2 numbers"),
        (MOONS + "setup.sentence = 'a'", "other data"),
        (HEADER, "needs data or points"),
        (HEADER + "setup.data = { name = 'own' }", "no data set called"),
        (HEADER + "setup.points = [[1, 1, 5]]", "unknown class"),
        (HEADER + "saved_scene = '{}'", "Step 1: It is not a scene file"),
        (f"title = 'T'\nsetup.points = {[[1.234, 5.678, 0]] * 5000}\n" + "[[step]]\n" * 60, "1 MB"),
    ],
    ids=lambda text: text[-30:],
)
def test_invalid_lesson_is_rejected_with_its_cause(text, message):
    with pytest.raises(ValueError, match=message):
        files.decode_file(text.encode())


def test_link_over_the_decompressed_size_limit_is_rejected():
    with pytest.raises(ValueError, match="unpacks to more"):
        files.decode_token(sharing.pack_token(b" " * 2**22, 2))


def test_the_whole_lecture_fits_in_a_link_as_a_copy():
    draft = Lesson("Mine")
    for lesson in load_builtin_lessons().values():
        draft = drafts.append_lesson(draft, lesson) if lesson.in_lecture else draft
    assert len(files.encode_token(draft)) < sharing.MAX_LINK_LENGTH - 200
    lecture = [lesson for lesson in load_builtin_lessons().values() if lesson.in_lecture]
    assert [step.scene for step in draft.steps] == [
        step.scene for lesson in lecture for step in lesson.steps
    ]


def test_steps_can_be_moved_and_deleted():
    lesson = Lesson("T", steps=tuple(Step(text=text) for text in "abc"))
    changed = drafts.replace_step(drafts.move_step(lesson, 0, 1), 2, None)
    assert [step.text for step in changed.steps] == ["b", "a"]


def test_new_answer_defaults_to_the_prediction():
    step = drafts.save_scene(Step(), build_scene([(1, 1, 0), (5, 6, 1)], k=1))
    assert drafts.set_answer_kind(step, "choice").answer == ChoiceAnswer(("A", "B", "C"), 2)
    location_step = drafts.set_answer_kind(step, "spot")
    assert location_step.answer.right == step.scene.query and not location_step.scene.view.query


def test_location_tolerance_is_a_proportion_of_each_axis():
    step = load_builtin_lessons()["scaling"].steps[0]
    guesses = [(20_000, 69.8), (20_200, 69.8), (18_009, 71.4), (18_009, 71.7)]
    assert [step.answer.is_correct(guess, step.scene.ranges) for guess in guesses] == [1, 0, 1, 0]


def test_number_tolerance_is_inclusive():
    grades = [NumberAnswer(2.24, 0.05).is_correct((guess,), ()) for guess in (2.19, 2.29, 2.3)]
    assert grades == [True, True, False]


def test_draft_location_stays_within_the_axis_ranges():
    step = drafts.set_answer_kind(drafts.save_scene(Step(), build_scene([(1, 1, 0)])), "spot")
    assert step.answer.replace_coordinate(1, 10, step.scene.ranges).right == (5, 10)
    with pytest.raises(ValueError, match="on the board: from 0 to 10"):
        step.answer.replace_coordinate(0, 11, step.scene.ranges)
    assert drafts.replace_scene(step, build_scene([], query=(2, 2))).answer.right == (5, 5)
    countries = load_builtin_lessons()["scaling"].steps[1].scene
    assert drafts.replace_scene(step, countries).answer.right == countries.query
