import random
import tomllib
from unittest import mock

import pytest

from knnviz.app.ui.lesson_markdown import sanitize_markdown
from knnviz.data.catalog import BOARD_TITLES
from knnviz.lessons import files
from knnviz.lessons.added_points import add_points
from knnviz.lessons.lesson import MAX_STEPS, Lesson, Step
from knnviz.lessons.limits import MAX_EMPHASIS_DEPTH
from knnviz.lessons.markdown_html import markdown_to_html
from knnviz.lessons.setups import build_scene
from knnviz.scene import document, edits, sentences, sharing
from tests.lessons.mutations import check_opened_lesson, mutate_lesson

HEADER = 'knnviz_lesson = 2\ntitle = "T"\nsetup.data = { name = "moons" }\n[[step]]\n'


def open_step(**fields):
    step = Step.from_dict({"setup": {"points": []}} | fields)
    return files.decode_file(files.encode_file(Lesson("T", steps=(step,)))).steps[0]


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("".join(f"k{index}{'.a' * 900} = 1\n" for index in range(500)), "8 parts"),
        ("[" + " . ".join(['"a.#"', "'='"] * 5) + "]", "8 parts"),
        ('a = """x""""\nb = { ' + "c." * 8 + "c = 1 }", "8 parts"),
        ("a = '\\'\n[[" + "b." * 8 + "b]]", "8 parts"),
        ("".join(f"[k{index}.a.a]\n" for index in range(7000)), "6,000 keys"),
        ("".join(f"k{index} = 1\n" for index in range(7000)), "6,000 keys"),
        ("a = [" + "{}," * 80_000 + "]", "150,000 arrays"),
        ("a = " + "{b = " * 17, "16 levels"),
        ("a = 0x" + "f" * 2000, "1,000 characters"),
    ],
    ids=lambda text: text[:20],
)
def test_toml_past_a_limit_is_rejected_before_parsing(text, limit):
    with mock.patch.object(tomllib, "loads") as loads:
        with pytest.raises(ValueError, match=limit):
            files.decode_file(text.encode())
        with pytest.raises(ValueError, match=limit):
            files.decode_token(sharing.pack_token(text.encode(), files.VERSION))
    loads.assert_not_called()


@pytest.mark.parametrize("quote", ['"', "'", '"""', "'''"])
def test_strings_and_comments_do_not_count_as_structure(quote):
    text = "a." * 20 + "[{" * 20 + " # ........."
    lesson = files.decode_file(f"{HEADER}# {text}\ntext = {quote}{text}{quote}".encode())
    assert lesson.steps[0].text == text


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("*" * 999 + "a" + "*" * 999, "100 markers"),
        ("_" * 999 + "a" + "_" * 999, "100 markers"),
        ("*a " * 330 + "a* " * 330, "100 markers"),
        ("|a" * 250 + "\n" + "|-" * 250 + "\nb" * 490, "2,000 cells"),
        ("- " + "|a" * 250 + "\r  " + "|-" * 250 + "\r  b" * 240, "2,000 cells"),
    ],
    ids=lambda text: text[:12],
)
@pytest.mark.parametrize("field", ["text", "question", "reveal"])
def test_markdown_past_a_limit_is_rejected(field, text, limit):
    with pytest.raises(ValueError, match=f"Step 1: .*{limit}"):
        open_step(**{field: text})


@pytest.mark.parametrize(
    "text",
    [
        "|a" * 10 + "\n" + "|-" * 10 + ("\n" + "|**1**" * 10) * 30,
        "|a" * 250 + "\n" + "|-" * 250 + "\n" + "|b" * 250,
        "$x_1 + y_{2} + z^*$ " * 90,
        "Name: " + "_" * 200 + "\n\n" + "* item\n" * 200,
    ],
    ids=lambda text: text[:12],
)
def test_long_ordinary_markdown_opens(text):
    assert open_step(text=text).text == text


def test_depth_that_the_estimate_misses_is_flattened():
    stars = "*" * 90
    text = f"{stars}a `b{stars}` " * 6 + f"c{stars} " * 6
    html = markdown_to_html(open_step(text=text).text)
    assert html.count("<strong>") == MAX_EMPHASIS_DEPTH + 1 and html.count("<code>") == 6
    assert sanitize_markdown(text).count("`") == 12


def test_many_large_tables_are_rejected():
    lines = (f"a: {' '.join(f'w{row}x{word}' for word in range(6))}" for row in range(300))
    scene = sentences.set_lines(build_scene({"data": {"name": "sentences"}}), "\n".join(lines))
    step = Step(saved_scene=document.to_json(scene).decode())
    with pytest.raises(ValueError, match="8,000,000 feature values"):
        files.validate_lesson(Lesson("T", steps=(step,) * 20))
    digits = Lesson("T", steps=(Step(setup={"data": {"name": "digits"}}),) * MAX_STEPS)
    assert files.validate_lesson(digits) is digits


@pytest.mark.parametrize("name", BOARD_TITLES)
def test_adding_rows_at_once_equals_adding_each(name):
    rng = random.Random(0)
    scene = expected = build_scene({"data": {"name": name, "size": 23}})
    (left, right), (bottom, top) = scene.ranges[:2]
    rows = [
        (
            rng.uniform(left - 1, right + 1),
            rng.uniform(bottom - 1, top + 1),
            rng.choice(scene.classes).slot if scene.classes else rng.uniform(-9, 9) * index,
        )
        for index in range(40)
    ]
    for x, y, target in rows:
        expected = edits.add_point(expected, (x, y), target)
    assert add_points(scene, rows) == expected


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f"setup.query_row = {'9' * 30}", "64 bits"),
        (f"setup.add = [[{'9' * 30}, 1, 0]]", "64 bits"),
        ("setup.add = [[1, 1, 7]]", "unknown class"),
        ("setup = { data = { name = 'digits' }, add = [[1, 1, 0]] }", "no board"),
    ],
)
def test_invalid_setup_is_rejected_with_its_cause(line, message):
    with pytest.raises(ValueError, match=message):
        files.decode_file(f"{HEADER}{line}".encode())


def test_mutated_lesson_is_valid_or_raises_value_error():
    rng, lessons = random.Random(0), []
    for _ in range(300):
        try:
            lessons.append(
                files.decode_token(sharing.pack_token(mutate_lesson(rng), files.VERSION))
            )
        except ValueError as error:
            assert str(error).startswith(("It ", "Step ", "A lesson"))
    assert len(lessons) > 20
    for lesson in lessons:
        check_opened_lesson(lesson)
