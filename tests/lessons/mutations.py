"""Random mutations of valid lesson files, for the property tests."""

import re
from pathlib import Path

from knnviz.app.ui.lesson_markdown import sanitize_markdown
from knnviz.lessons import course, files
from knnviz.lessons.markdown_html import markdown_to_html

DIRECTORIES = Path(__file__).parent / "golden", Path(course.__file__).parent / "texts"
SOURCES = [path.read_text("utf-8") for each in DIRECTORIES for path in sorted(each.glob("*.toml"))]
VALUES = [
    *("0", "-1", "1e308", "1e100", "1e-320", "nan", "inf", "9" * 30, "9" * 400, "true", "5000"),
    *("2027-01-01", "07:32:00", "2027-01-01T07:32:00", '""', '"\\u0000"', '"words"', '"wave"'),
    *(
        "[]",
        "[[]]",
        "{}",
        "[{}]",
        "[1, 2]",
        "[[1, 2, 7]]",
        '{ name = "digits" }',
        '{ kind = "tree" }',
    ),
]
FRAGMENTS = [*"[]{}=.,#'\"\\\n*_$|`^", '"""', "[[step]]\n", "setup.", "\\\\frac", "\n|-|\n"]
VALUE_PATTERN = re.compile(r'"[^"\n]*"|\[[^\[\]]*\]|\{[^{}]*\}|-?\d[\d.]*|true|false')


def mutate_lesson(rng):
    """Return a valid file's bytes after one to three random edits."""
    text = rng.choice(SOURCES)
    for _ in range(rng.randint(1, 3)):
        start = end = rng.randrange(len(text))
        edit = rng.randrange(4)
        if edit == 0:
            replacement = rng.choice(FRAGMENTS) * rng.choice([1, 1, 2, 300])
        elif edit == 1:
            start = end = text.rfind("\n", 0, start) + 1
            replacement = rng.choice(rng.choice(SOURCES).splitlines()) + "\n"
        else:
            if match := VALUE_PATTERN.search(text, start):
                start, end = match.span()
            replacement = rng.choice(VALUES)
        text = text[:start] + replacement + text[end:]
    return text.encode()


def check_opened_lesson(lesson):
    """Assert that `lesson` can be saved and reopened, and that its prose renders."""
    assert files.parse_file(files.encode_file(lesson)) == lesson
    for step in lesson.steps:
        assert step.digest >= 0
        for text in (step.text, step.question, step.reveal):
            assert "<script" not in markdown_to_html(text) and "![" not in sanitize_markdown(text)
