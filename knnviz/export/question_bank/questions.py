"""Converts an exercise to the question types that Moodle and Canvas have in common."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from knnviz.drawing.html import render_html
from knnviz.lessons.practice.exercise import Answer, Exercise, Hints
from knnviz.lessons.practice.grading import (
    CLOSE_HINT,
    TOLERANCE,
    list_accepted_values,
    matches_answer,
)

_PERCENTAGE_INSTRUCTION = "Give a percentage from 0 to 100, to one decimal, with no % sign."


class Choice(NamedTuple):
    text: str
    is_correct: bool
    hint: str


class Interval(NamedTuple):
    """The numbers within `tolerance` of `value`."""

    value: float
    tolerance: float
    hint: str = ""


@dataclass(frozen=True)
class Question:
    """A question with either `choices` or `correct_intervals`. Hints are plain text."""

    text_html: str
    figure_svg: str  # Empty if there is no figure.
    solution_html: str
    default_hint: str
    choices: list[Choice]
    correct_intervals: list[Interval]
    wrong_intervals: list[Interval]  # The first that matches applies, unless a correct one does.
    mistakes: list[tuple[float, str]]  # Each wrong number once, as it is asked for, with its hint.

    @property
    def correct_choice_count(self) -> int:
        return sum(choice.is_correct for choice in self.choices)


def build_question(exercise: Exercise, figure_url: str) -> Question:
    """Return `exercise` as a question whose text loads its figure from `figure_url`."""
    hints, answer = exercise.build_hints(exercise), exercise.answer
    choices, correct, wrong = [], [], []
    mistakes: dict[float, str] = {}
    if isinstance(answer, float):
        correct = _build_intervals(exercise, list_accepted_values(answer), TOLERANCE)
        for value, hint in hints.mistakes:
            assert isinstance(value, float)
            if not matches_answer(value, answer):
                wrong += _build_intervals(exercise, list_accepted_values(value), TOLERANCE, hint)
                mistakes.setdefault(
                    round(value * 100, 1) if exercise.is_proportion else round(value, 2), hint
                )
        wrong += _build_intervals(exercise, [answer], hints.close_tolerance, CLOSE_HINT)
    else:
        choices = _build_choices(exercise, hints)
    *steps, result = exercise.solution
    return Question(
        _render_text(exercise, figure_url),
        exercise.figure(False) if exercise.figure else "",
        str(render_html(t"<p>{[t'{step}<br>' for step in steps]}<strong>{result}</strong></p>")),
        hints.default_hint,
        choices,
        correct,
        wrong,
        list(mistakes.items()),
    )


def _build_intervals(
    exercise: Exercise, values: Sequence[float], tolerance: float, hint: str = ""
) -> list[Interval]:
    """Return the distinct intervals around `values`.

    As in Practice, a proportion is typed as a percentage if it is over 1, and otherwise as itself.
    """
    scales = (100, 1) if exercise.is_proportion else (1,)
    intervals = (
        Interval(round(float(value) * scale, 4) + 0.0, tolerance * scale, hint)
        for scale in scales
        for value in values
        if scale == 1 or (value - tolerance) * scale > 1
    )
    return list(dict.fromkeys(intervals))


def _build_choices(exercise: Exercise, hints: Hints) -> list[Choice]:
    """Return the points, the options or the classes to choose from.

    A wrong choice has the hint of the first mistake that would select it.
    """
    answer = exercise.answer
    labels: dict[int | str, str]
    if isinstance(answer, frozenset):
        labels = {number: f"Point {number}" for number in range(1, len(exercise.scene.points) + 1)}
    else:
        names = exercise.options or [label.name for label in exercise.scene.classes]
        labels = {name: name for name in names}

    def is_selected(key: int | str, selection: Answer) -> bool:
        return key in selection if isinstance(selection, frozenset) else key == selection

    def select_hint(key: int | str) -> str:
        matches = (hint for mistake, hint in hints.mistakes if is_selected(key, mistake))
        return next(matches, hints.default_hint)

    return [
        Choice(text, True, "")
        if is_selected(key, answer)
        else Choice(text, False, select_hint(key))
        for key, text in labels.items()
    ]


def _render_text(exercise: Exercise, figure_url: str) -> str:
    """Return the question, its figure and its table as HTML."""
    question = exercise.question
    if exercise.is_proportion:  # Neither system reads a fraction.
        question = question.removesuffix(" Give a fraction or a percentage.")
        question += f" {_PERCENTAGE_INSTRUCTION}"
    elif isinstance(exercise.answer, frozenset):
        question += f" Select {len(exercise.answer)}."
    parts = [t"<p>{question}</p>"]
    if exercise.figure:
        parts.append(
            t'<p><img src="{figure_url}" alt="{exercise.figure_text}" width="400" '
            t'style="max-width: 100%; height: auto"></p>'
        )
    if exercise.table:
        header, *rows = exercise.table
        header_cells = [t'<th scope="col">{cell}</th>' for cell in header]
        body = [
            t'<tr><th scope="row">{name}</th>{[t"<td>{cell}</td>" for cell in cells]}</tr>'
            for name, *cells in rows
        ]
        parts.append(t'<table cellpadding="6"><tr>{header_cells}</tr>{body}</table>')
    return str(render_html(t"{parts}"))


def render_paragraph(text: str) -> str:
    """Return `text` as an HTML paragraph, or "" if it is empty.

    Like all HTML in a `Question`, it is a plain `str`, so that the XML writers escape it again.
    """
    return str(render_html(t"<p>{text}</p>")) if text else ""
