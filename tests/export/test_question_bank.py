"""Question banks. The golden files are in the form that Moodle and QTIMigrationTool accepted."""

import base64
import io
import re
from dataclasses import replace
from html import unescape
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree
from zipfile import ZipFile

import pytest

from knnviz.export.question_bank.canvas import write_canvas_package
from knnviz.export.question_bank.moodle import estimate_moodle_megabytes, write_moodle_xml
from knnviz.export.question_bank.variants import Bank
from knnviz.lessons.practice.grading import grade_response
from knnviz.lessons.practice.kinds import KINDS, PRINTABLE_KINDS, generate_exercise

GOLDEN_DIRECTORY = Path(__file__).parent / "golden"
SEED = 123_456_789_012
GOLDEN_BANK = Bank(SEED, 1, ("neighbors", "hamming", "precision", "standardize"))
NUMERICAL_KINDS = ("distance", "weighted", "mean", "error", "precision", "standardize", "cube")


def ignore_progress(fraction):
    pass


def list_variants(kind, count, seed=SEED):
    return list(Bank(seed, count, [kind]).generate_variants(kind, ignore_progress))


def list_contents(exercises):
    return [repr((each.question, each.table, each.figure_text)) for each in exercises]


def parse_moodle_questions(bank):
    root = ElementTree.fromstring(write_moodle_xml(bank, ignore_progress))
    return [question for question in root if question.get("type") != "category"]


def open_canvas_package(bank):
    return ZipFile(io.BytesIO(write_canvas_package(bank, ignore_progress)))


def grade_in_moodle(question, number):
    """Return the hint of the first answer that matches `number`, or None if it is correct."""
    for answer in question.findall("answer"):
        text = answer.findtext("text")
        if text == "*" or abs(number - float(text)) <= float(answer.findtext("tolerance")) + 1e-9:
            hint = unescape(re.sub("</?p>", "", answer.findtext("feedback/text")))
            return None if answer.get("fraction") == "100" else hint
    raise AssertionError(f"No answer matches {number}.")


def test_moodle_xml_matches_golden_file():
    expected = (GOLDEN_DIRECTORY / "moodle.xml").read_bytes()
    assert write_moodle_xml(GOLDEN_BANK, ignore_progress) == expected


@pytest.mark.parametrize("name", ["quiz.xml", "imsmanifest.xml"])
def test_canvas_package_matches_golden_file(name):
    assert open_canvas_package(GOLDEN_BANK).read(name) == (GOLDEN_DIRECTORY / name).read_bytes()


@pytest.mark.parametrize("kind", NUMERICAL_KINDS)
def test_both_formats_grade_numbers_as_practice_does(kind):
    bank = Bank(SEED, 8, [kind])
    items = ElementTree.fromstring(open_canvas_package(bank).read("quiz.xml")).findall(".//{*}item")
    rows = zip(list_variants(kind, 8), parse_moodle_questions(bank), items, strict=True)
    for exercise, question, item in rows:
        # Canvas imports each range as correct, whatever its score.
        ranges = [[float(bound.text) for bound in pair] for pair in item.findall(".//{*}and")]
        values = [exercise.answer + offset for offset in (0, -0.012, 0.012, 0.37)]
        values += [value for value, _ in exercise.build_hints(exercise).mistakes]
        for value in values:
            number = round(value * 100, 1) if exercise.is_proportion else round(value, 2)
            expected, hint = (
                grade_response(exercise, f"{number}"),
                grade_in_moodle(question, number),
            )
            assert (hint is None) == (expected is None)
            assert any(low <= number <= high for low, high in ranges) == (expected is None)
            # Between 1 and 1.5, the intervals of a proportion and of a percentage overlap.
            assert hint == expected or (exercise.is_proportion and 1 < number <= 1.5)


@pytest.mark.parametrize("kind", sorted(set(PRINTABLE_KINDS) - set(NUMERICAL_KINDS)))
def test_choices_with_credit_are_the_answer(kind):
    questions = parse_moodle_questions(Bank(SEED, 3, [kind]))
    for exercise, question in zip(list_variants(kind, 3), questions, strict=True):
        credited = [each for each in question.findall("answer") if float(each.get("fraction")) > 0]
        response = ", ".join(unescape(each.findtext("text")[3:-4]) for each in credited)
        assert grade_response(exercise, response) is None
        assert sum(float(each.get("fraction")) for each in credited) == pytest.approx(100)


def test_both_formats_contain_each_unsolved_figure():
    bank = Bank(SEED, 1, PRINTABLE_KINDS)
    exercises = [list_variants(kind, 1)[0] for kind in bank.kinds]
    expected = [exercise.figure(False).encode() for exercise in exercises if exercise.figure]
    files = [question.find(".//file") for question in parse_moodle_questions(bank)]
    assert [base64.b64decode(file.text) for file in files if file is not None] == expected
    package = open_canvas_package(bank)
    paths = re.findall(r"FILEBASE\$/(.*?\.svg)", unquote(package.read("quiz.xml").decode()))
    assert [package.read(path) for path in paths] == expected


def test_markup_in_a_question_stays_text(monkeypatch):
    text = '<b>]]> & "x"'
    exercise = replace(generate_exercise("cube", 1), question=text, solution=[text])
    monkeypatch.setitem(KINDS, "cube", KINDS["cube"]._replace(generate=lambda rng: exercise))
    bank = Bank(SEED, 1, ["cube"])
    quiz = ElementTree.fromstring(open_canvas_package(bank).read("quiz.xml"))
    for root in (quiz, *parse_moodle_questions(bank)):
        assert "".join(root.itertext()).count("&lt;b&gt;]]&gt; &amp; &quot;x&quot;") == 2


def test_variants_are_distinct_until_a_kind_is_exhausted():
    contents = list_contents(list_variants("cube", 300))
    assert len(contents) == len(set(contents)) == 198


def test_more_variants_extend_the_same_bank():
    assert list_contents(list_variants("vote", 5))[:2] == list_contents(list_variants("vote", 2))
    assert Bank(1, 2, ["vote"]).compute_code() == Bank(1, 5, ["mean"]).compute_code()
    assert Bank(1, 2, ["vote"]).compute_code() != Bank(2, 2, ["vote"]).compute_code()


def test_a_seed_gives_other_exercises_than_in_practice_or_on_worksheets():
    public = [generate_exercise("vote", start + n) for start in (0, 10**7) for n in range(10)]
    assert not set(list_contents(public)) & set(list_contents(list_variants("vote", 10, seed=0)))


def test_no_file_contains_the_seed():
    package = open_canvas_package(GOLDEN_BANK)
    contents = [
        write_moodle_xml(GOLDEN_BANK, ignore_progress),
        *map(package.read, package.namelist()),
    ]
    assert not any(str(SEED).encode() in content for content in contents)


@pytest.mark.parametrize("write_bank", [write_moodle_xml, write_canvas_package])
def test_progress_is_reported_for_each_variant(write_bank):
    fractions = []
    write_bank(Bank(SEED, 2, ["distance", "vote"]), fractions.append)
    assert fractions == [0, 0.25, 0.5, 0.75]


@pytest.mark.parametrize("kind", PRINTABLE_KINDS)
def test_size_estimate_is_near_the_file_size(kind):
    bank = Bank(SEED, 4, [kind])
    megabytes = len(write_moodle_xml(bank, ignore_progress)) / 1e6
    assert estimate_moodle_megabytes(bank) == pytest.approx(megabytes, rel=0.2)
