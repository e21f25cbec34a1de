"""Parse a typed answer to an exercise, and grade it."""

import re
import unicodedata

from knnviz.analysis.formatting import format_count, format_rounded
from knnviz.lessons.practice.exercise import Answer, Exercise
from knnviz.lessons.typed_answers import parse_answer

TOLERANCE = 0.005
CLOSE_HINT = "That is close. Keep more decimals as you work, and round only at the end."
_COORDINATES = r"[(\[]\s*(\d+)(?:\s*[,;|/]\s*|\s+)(\d+)\s*[)\]]"


def grade_response(exercise: Exercise, response: str) -> str | None:
    """Return the hint for a wrong answer, or None if it is correct.

    Raises ValueError, with a message for the student, if `response` cannot be parsed.
    """
    given = _parse_response(exercise, response)
    return None if matches_answer(given, exercise.answer) else _select_hint(exercise, given)


def _select_hint(exercise: Exercise, given: Answer) -> str:
    """Return the hint of the first mistake that matches `given`, or a general hint."""
    mistakes, default_hint, close_tolerance = exercise.build_hints(exercise)
    if isinstance(given, frozenset) and isinstance(exercise.answer, frozenset):
        k = len(exercise.answer)
        if not given <= set(range(1, len(exercise.scene.points) + 1)):
            return "One of those is not a point in the table."
        if len(given) != k:
            return f"You named {format_count(len(given), 'point')}. With k = {k}, there are {k}."
        default_hint = f"You have {len(given & exercise.answer)} of the {k}. {default_hint}"
    for wrong_answer, hint in mistakes:
        if matches_answer(given, wrong_answer):
            return hint
    if isinstance(given, float) and isinstance(exercise.answer, float):
        return CLOSE_HINT if abs(given - exercise.answer) < close_tolerance else default_hint
    return default_hint


def matches_answer(given: Answer, expected: Answer) -> bool:
    """Return whether `given` equals `expected`. Numbers are compared to two decimals."""
    if not isinstance(given, float) or not isinstance(expected, float):
        return given == expected
    return any(abs(given - value) <= TOLERANCE + 1e-9 for value in list_accepted_values(expected))


def list_accepted_values(expected: float) -> tuple[float, float]:
    """Return `expected` and its printed value. A number within `TOLERANCE` of either matches."""
    # The root of 40 is 6.32, but the answer key shows 6.325, which rounds to 6.33.
    return expected, float(format_rounded(expected))


def _parse_response(exercise: Exercise, response: str) -> Answer:
    """Parse `response` as the type of `exercise.answer`. A proportion over 1 is a percentage.

    Raises ValueError, with a message for the student, if `response` cannot be parsed.
    """
    if exercise.options:
        if response not in exercise.options:
            raise ValueError("Choose an answer first.")
        return response
    if isinstance(exercise.answer, float | int):
        value = parse_answer(response, exercise.answer)
        # The % sign is optional.
        return value / 100 if exercise.is_proportion and value > 1 else value
    text = unicodedata.normalize("NFKC", response)  # Some keyboards type full-width characters.
    if isinstance(exercise.answer, frozenset):
        return _parse_points(exercise, text)
    return _parse_class(exercise, text)


def _parse_points(exercise: Exercise, text: str) -> frozenset[int]:
    """Return the points that `text` gives by number or coordinates. An empty location is 0."""
    number_by_location = {
        tuple(location): row + 1 for row, location in enumerate(exercise.scene.points.X.tolist())
    }
    text = re.sub(r"\bk\s*=\s*\d+", "", text)
    locations = [(int(x), int(y)) for x, y in re.findall(_COORDINATES, text)]
    numbers = [int(number) for number in re.findall(r"\d+", re.sub(_COORDINATES, "", text))]
    if not locations and not numbers:
        raise ValueError("Type the points' numbers, as in 2, 5, 7, or their coordinates.")
    if not locations and len(numbers) == 2 * exercise.scene.models[0].k:  # Pairs with no brackets.
        locations, numbers = list(zip(numbers[::2], numbers[1::2], strict=True)), []
    return frozenset([*numbers, *(number_by_location.get(location, 0) for location in locations)])


def _parse_class(exercise: Exercise, text: str) -> str:
    """Return the one class name in `text`. Raises ValueError if there is not exactly one."""
    names, words = [label.name for label in exercise.scene.classes], re.findall(r"[^\W\d]+", text)
    # Try a case-sensitive match first, since "it is a B" doesn't name A.
    for candidates in (words, [word.upper() for word in words]):
        if len(matches := [name for name in names if name in candidates]) == 1:
            return matches[0]
    raise ValueError(f"Type one class: {' or '.join(names)}")
