"""The kinds of answer that a question can have, and all their behavior that needs no UI."""

__lazy_modules__ = ["knnviz.lessons.markdown_parser"]

import math
from collections import Counter
from collections.abc import Iterator
from typing import Annotated, ClassVar, Literal, Self, cast, get_args

import numpy as np
from msgspec import Meta

from knnviz.analysis.formatting import format_exact, format_rounded
from knnviz.core.arrays import Floats
from knnviz.core.metrics.metric import UNIT_CIRCLE
from knnviz.data.dataset import Range
from knnviz.data.limits import MAX_NAME_LENGTH
from knnviz.drawing import location_answers
from knnviz.drawing.marks import Mark
from knnviz.lessons.markdown_parser import markdown_to_text, text_to_markdown
from knnviz.lessons.typed_answers import parse_answer
from knnviz.scene.options import Options
from knnviz.scene.scene import Scene
from knnviz.scene.schema import Number as Finite

MAX_OPTIONS = 8
_REGRESSION_TOLERANCE = 0.05  # A proportion of the target's range.

AnswerKind = Literal["choice", "number", "spot"]
type Guess = tuple[float, ...]  # An option's number from 1, a number, or a location's x and y.
type Ranges = tuple[Range, ...]  # The limits of each axis of the board.
type CountRows = Iterator[tuple[str | float, bool, int]]  # (label, is_correct, count)
type Ellipsoid = tuple[Guess, Guess]  # Its center, and its radius on each axis.
Option = Annotated[str, Meta(min_length=1, max_length=MAX_NAME_LENGTH)]


class BaseAnswer(Options, frozen=True, tag_field="kind", omit_defaults=True):
    """The defaults for each kind of answer. A subclass also implements these methods:

    - `from_prediction(scene, prediction)`: build the answer that a new draft step starts with.
    - `is_valid(guess, ranges)`: return whether a student may submit `guess`.
    - `is_correct(guess, ranges)`: return whether a valid `guess` matches the answer.
    - `get_correct_region(ranges)`: return the correct guesses, for a page with no server.
    - `format_guess(guess)`, `format_solution()`: return a guess, or the answer, as Markdown.
    - `tabulate_guesses(counts, ranges)`: yield the rows for the results CSV.
    """

    is_on_board: ClassVar[bool] = False  # True if a guess is a location, picked on the board.
    is_typed: ClassVar[bool] = False  # True if a guess is parsed from text.

    @property
    def kind(self) -> AnswerKind:
        return cast(AnswerKind, self.__struct_config__.tag)

    def describe_input(self) -> tuple[tuple[str, ...], str]:
        """Return the options (Markdown) and the unit that a student sees before answering."""
        return (), ""

    def parse_guess(self, text: str) -> Guess | None:
        """Return the guess that `text` states, or None if this kind of answer is not typed."""
        return None

    def is_within(self, ranges: Ranges) -> bool:
        """Return whether the answer can be reached on a board with these axis `ranges`."""
        return True

    def draw_solution(self, ranges: Ranges) -> list[Mark]:
        """Return the marks that show the correct answer on the board."""
        return []


class ChoiceAnswer(BaseAnswer, frozen=True, tag="choice"):
    """A multiple-choice answer. `right` is the number of the correct option, from 1."""

    options: Annotated[tuple[Option, ...], Meta(min_length=2, max_length=MAX_OPTIONS)]
    right: Annotated[int, Meta(ge=1)]

    def __post_init__(self) -> None:
        if self.right > len(self.options):
            raise ValueError(f"There is no option {self.right}")

    @classmethod
    def from_prediction(cls, scene: Scene, prediction: float | None) -> Self:
        labels = scene.classes if 2 <= len(scene.classes) <= MAX_OPTIONS else ()
        right = next((n for n, label in enumerate(labels, 1) if label.slot == prediction), 1)
        return cls(tuple(label.name for label in labels) or ("Yes", "No"), right)

    def describe_input(self) -> tuple[tuple[str, ...], str]:
        return self.options, ""

    def is_valid(self, guess: Guess, ranges: Ranges) -> bool:
        return len(guess) == 1 and guess[0] in range(1, len(self.options) + 1)

    def is_correct(self, guess: Guess, ranges: Ranges) -> bool:
        return guess == (self.right,)

    def get_correct_region(self, ranges: Ranges) -> Ellipsoid:
        return (self.right,), (0.5,)

    def format_guess(self, guess: Guess) -> str:
        return self.options[int(guess[0]) - 1]

    def format_solution(self) -> str:
        return self.format_guess((self.right,))

    def tabulate_guesses(self, counts: Counter[Guess], ranges: Ranges) -> CountRows:
        for number, option in enumerate(self.options, 1):
            yield markdown_to_text(option), number == self.right, counts[number,]


class NumberAnswer(BaseAnswer, frozen=True, tag="number"):
    """A typed number. A guess is correct if it differs from `right` by at most `within`."""

    is_typed: ClassVar[bool] = True

    right: Finite
    within: Annotated[float, Meta(ge=0, le=1e99)] = 0
    unit: Annotated[str, Meta(max_length=20)] = ""

    @classmethod
    def from_prediction(cls, scene: Scene, prediction: float | None) -> Self:
        if prediction is None or not scene.is_regression:
            return cls(0, within=0.01)
        return cls(float(format_rounded(prediction, 2)), within=0.01)

    def describe_input(self) -> tuple[tuple[str, ...], str]:
        return (), self.unit

    def parse_guess(self, text: str) -> Guess:
        """Return the value of `text`. Raises ValueError with a message for the student."""
        return (parse_answer(text, self.right, self.unit),)

    def is_valid(self, guess: Guess, ranges: Ranges) -> bool:
        return len(guess) == 1

    def is_correct(self, guess: Guess, ranges: Ranges) -> bool:
        difference = abs(guess[0] - self.right)
        return difference <= self.within or math.isclose(difference, self.within, abs_tol=1e-12)

    def get_correct_region(self, ranges: Ranges) -> Ellipsoid:
        # The same allowance for rounding errors as in `is_correct`.
        return (self.right,), (self.within + max(1e-9 * self.within, 1e-12),)

    def format_value(self, number: float) -> str:
        """Return `number` with the unit, as plain text."""
        return f"{format_exact(number)}{' ' if self.unit[:1].isalpha() else ''}{self.unit}"

    def format_guess(self, guess: Guess) -> str:
        return text_to_markdown(self.format_value(guess[0]))

    def format_solution(self) -> str:
        return self.format_guess((self.right,))

    def tabulate_guesses(self, counts: Counter[Guess], ranges: Ranges) -> CountRows:
        for guess in sorted(counts):
            yield guess[0], self.is_correct(guess, ranges), counts[guess]


class LocationAnswer(BaseAnswer, frozen=True, tag="spot"):
    """A location on the board. A guess is correct inside a circle around `right`."""

    is_on_board: ClassVar[bool] = True
    right: tuple[Finite, Finite]
    # The radius, as a proportion of each axis's length, since the axes may have different units.
    within: Annotated[float, Meta(gt=0, le=1)] = 0.05

    @classmethod
    def from_prediction(cls, scene: Scene, prediction: float | None) -> Self:
        # With one feature, the vertical axis is the target.
        x, y = (*scene.query, sum(scene.ranges[1]) / 2 if prediction is None else prediction)[:2]
        return cls((x, float(y)))

    def is_valid(self, guess: Guess, ranges: Ranges) -> bool:
        return len(guess) == 2 and is_inside(guess, ranges)

    def is_correct(self, guess: Guess, ranges: Ranges) -> bool:
        offset = np.subtract(guess, self.right) / np.ptp(ranges[:2], axis=1)
        return math.hypot(*offset) <= self.within

    def get_correct_region(self, ranges: Ranges) -> Ellipsoid:
        return self.right, tuple(self.within * (high - low) for low, high in ranges[:2])

    def is_within(self, ranges: Ranges) -> bool:
        return is_inside(self.right, ranges)

    def format_guess(self, guess: Guess) -> str:
        return "the violet ring"

    def format_solution(self) -> str:
        return "in the green circle"

    def tabulate_guesses(self, counts: Counter[Guess], ranges: Ranges) -> CountRows:
        inside = sum(count for guess, count in counts.items() if self.is_correct(guess, ranges))
        yield "inside the circle", True, inside
        yield "outside the circle", False, counts.total() - inside

    def compute_outline(self, ranges: Ranges) -> Floats:
        """Return the boundary of the correct locations, of shape (n_vertices, 2)."""
        return self.right + self.within * np.ptp(ranges[:2], axis=1) * UNIT_CIRCLE

    def draw_solution(self, ranges: Ranges) -> list[Mark]:
        return location_answers.draw_correct_area(self.compute_outline(ranges))

    def replace_coordinate(self, axis: int, value: float, ranges: Ranges) -> Self:
        """Return a copy with `value` on `axis`. Raises ValueError if it is outside `ranges`."""
        low, high = ranges[axis]
        if not low <= value <= high:
            raise ValueError(
                f"The location must be on the board: from {format_exact(low)} to "
                f"{format_exact(high)}."
            )
        return self.replace_fields(right=(*self.right[:axis], value, *self.right[axis + 1 :]))


Answer = ChoiceAnswer | NumberAnswer | LocationAnswer
ANSWER_TYPES: dict[str, type[Answer]] = {cls.__struct_config__.tag: cls for cls in get_args(Answer)}


def is_inside(location: Guess, ranges: Ranges) -> bool:
    """Return whether the first two values of `location` are within the two axis `ranges`."""
    pairs = zip(location[:2], ranges, strict=False)
    return len(ranges) >= 2 and all(low <= value <= high for value, (low, high) in pairs)


def build_prediction_answer(scene: Scene, prediction: float) -> Answer:
    """Return the answer to "what does the model predict?". Raises ValueError for one class."""
    if scene.is_regression:
        low, high = scene.home_ranges[-1]
        return NumberAnswer(
            prediction, float(format_rounded(_REGRESSION_TOLERANCE * (high - low), 2))
        )
    if len(scene.classes) < 2:
        raise ValueError("To ask the class, the board needs at least 2 classes.")
    options = tuple(text_to_markdown(label.name[: MAX_NAME_LENGTH // 2]) for label in scene.classes)
    return ChoiceAnswer(options, [label.slot for label in scene.classes].index(int(prediction)) + 1)
