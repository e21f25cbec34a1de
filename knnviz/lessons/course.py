"""Load the built-in lessons, and resolve links to their steps."""

from functools import cache
from pathlib import Path

from knnviz.lessons import files
from knnviz.lessons.lesson import Lesson

_LESSON_DIRECTORY = Path(__file__).parent / "texts"

# The steps that the numbers 1, 2, ... of older links mean, as a step's name or "lesson/name".
_NUMBERED_STEPS = {
    "vote": ("three", "by-hand/tie", "five"),
    "distance": ("euclidean", "by-hand/manhattan", "manhattan"),
    "complexity": ("one", "validation/complex", "all"),
    "bias": ("samples",),
    "choosing-k": ("validation/split", "folds", "test"),
    "regression": ("by-hand/people", "people", "by-hand/standardized"),
    "summary": ("when",),
}


@cache
def load_builtin_lessons() -> dict[str, Lesson]:
    """Return the built-in lessons by their names in links: 02-vote.toml is "vote"."""
    paths = sorted(_LESSON_DIRECTORY.glob("*.toml"))
    return {path.stem.partition("-")[2]: files.parse_file(path.read_bytes()) for path in paths}


def resolve_link(name: str, step: str) -> tuple[str, int]:
    """Return the lesson name and step number for a link's parameters. Raises ValueError."""
    targets = {str(number): entry for number, entry in enumerate(_NUMBERED_STEPS.get(name, ()), 1)}
    if step in targets:
        other_lesson, _, step = targets[step].rpartition("/")
        name = other_lesson or name
    if name not in load_builtin_lessons():
        raise ValueError("It names a lesson that isn't here.")
    return name, find_step_number(load_builtin_lessons()[name], step)


def find_step_number(lesson: Lesson, step: str) -> int:
    """Return the number, from 1, of the step whose name or number is `step`. Raises ValueError.

    An empty `step` selects the first.
    """
    for number, candidate in enumerate(lesson.steps, 1):
        if step in ("", candidate.name, str(number)):
            return number
    raise ValueError(f"That lesson has no step {step[:40]}.")
