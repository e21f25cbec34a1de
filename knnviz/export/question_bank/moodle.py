"""Writes a question bank as Moodle XML, with one category for each kind of exercise."""

import base64
import io
from string.templatelib import Template

from knnviz.drawing.html import render_html
from knnviz.export.question_bank.questions import Question, build_question, render_paragraph
from knnviz.export.question_bank.variants import Bank
from knnviz.fast.sweep import ProgressCallback
from knnviz.lessons.practice.kinds import TITLES

_FIGURE_NAME = "figure.svg"  # Each question has its own file area.
# The approximate size of one question, in kB.
_DEFAULT_QUESTION_SIZE = 13
_QUESTION_SIZES = {
    "distance": 10, "weighted": 15, "hamming": 2, "standardize": 6, "cube": 7, "curve": 8,
    "overfitting": 50, "scaling": 2,
}  # fmt: skip


def estimate_moodle_megabytes(bank: Bank) -> float:
    """Return the approximate size of the file for `bank`, without generating it."""
    sizes = (_QUESTION_SIZES.get(kind, _DEFAULT_QUESTION_SIZE) for kind in bank.kinds)
    return bank.variant_count * sum(sizes) / 1000


def write_moodle_xml(bank: Bank, progress: ProgressCallback) -> bytes:
    """Return `bank` as a Moodle XML file, calling `progress` with the fraction that is done."""
    output, code = io.BytesIO(), bank.compute_code()

    def write_line(template: Template) -> None:
        output.write(f"{render_html(template)}\n".encode())

    write_line(t'<?xml version="1.0" encoding="UTF-8"?>\n<quiz>')
    for kind in bank.kinds:
        path = f"top/kNN bank {code}/{TITLES[kind]}"
        write_line(t'<question type="category"><category><text>{path}</text></category></question>')
        for number, exercise in enumerate(bank.generate_variants(kind, progress), 1):
            question = build_question(exercise, f"@@PLUGINFILE@@/{_FIGURE_NAME}")
            write_line(_render_question(f"{TITLES[kind]} {number:03}", question))
    write_line(t"</quiz>")
    return output.getvalue()


def _render_question(name: str, question: Question) -> Template:
    figure = t""
    if question.figure_svg:
        data = base64.b64encode(question.figure_svg.encode()).decode()
        figure = t'<file name="{_FIGURE_NAME}" path="/" encoding="base64">{data}</file>'
    question_type = "multichoice" if question.choices else "numerical"
    answers = _render_choices(question) if question.choices else _render_intervals(question)
    return (
        t'<question type="{question_type}"><name><text>{name}</text></name>\n'
        t'<questiontext format="html"><text>{question.text_html}</text>\n{figure}</questiontext>\n'
        t'<generalfeedback format="html"><text>{question.solution_html}</text></generalfeedback>\n'
        t"<defaultgrade>1</defaultgrade>\n{answers}</question>"
    )


def _render_answer(text: str, percent: float, hint: str, extra: Template = t"") -> Template:
    """Return an answer that earns `percent` of the grade, with `hint` as its feedback."""
    return (
        t'<answer fraction="{percent:.7g}"><text>{text}</text>{extra}'
        t'<feedback format="html"><text>{render_paragraph(hint)}</text></feedback></answer>\n'
    )


def _render_choices(question: Question) -> Template:
    """Return the choices. If several are correct, each wrong one cancels a correct one."""
    is_single = question.correct_choice_count == 1
    credit = 100 / question.correct_choice_count
    penalty = 0 if is_single else -credit
    answers = [
        _render_answer(render_paragraph(text), credit if is_correct else penalty, hint)
        for text, is_correct, hint in question.choices
    ]
    return (
        t"<single>{str(is_single).lower()}</single><shuffleanswers>false</shuffleanswers>"
        t"<answernumbering>none</answernumbering>\n{answers}"
    )


def _render_intervals(question: Question) -> Template:
    """Return the numerical answers. Moodle applies the first that matches, and "*" matches all."""
    answers = [
        _render_answer(f"{value:.10g}", percent, hint, t"<tolerance>{tolerance:g}</tolerance>")
        for percent, intervals in ((100, question.correct_intervals), (0, question.wrong_intervals))
        for value, tolerance, hint in intervals
    ]
    return t"{answers}{_render_answer('*', 0, question.default_hint)}"
