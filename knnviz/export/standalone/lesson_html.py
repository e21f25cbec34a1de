"""The HTML of a lesson page: the slides, and the reading view with the glossary."""

from collections.abc import Sequence
from string.templatelib import Template
from typing import NamedTuple

from knnviz.drawing.html import Html, render_html
from knnviz.export.standalone.lesson_controls import Control
from knnviz.export.standalone.lesson_data import shows_board
from knnviz.lessons.glossary import list_marked_terms, load_glossary
from knnviz.lessons.lesson import Lesson, Step
from knnviz.lessons.markdown_html import markdown_to_inline_html, markdown_to_linked_html
from knnviz.scene.kind import Kind


class Slide(NamedTuple):
    lesson: Lesson
    step: Step
    controls: list[Control]
    is_first_of_lesson: bool
    question_number: int  # The count of questions up to and including this slide.


def render_body(title: str, slides: Sequence[Slide], data_name: str) -> Html:
    """Return the body of the page. `data_name` is the blob that has the slides' lookup tables."""
    sections = [_render_slide(slide, index, len(slides)) for index, slide in enumerate(slides)]
    articles = [_render_article(slide, index) for index, slide in enumerate(slides)]
    contents = [
        t'<li><a href="#lesson-{index}">{slide.lesson.title}</a></li>'
        for index, slide in enumerate(slides)
        if slide.is_first_of_lesson
    ]
    heading = t'<h1>{title}</h1><ol id="contents">{contents}</ol>' if len(contents) > 1 else ""
    return render_html(
        t'<main id="slides" data-slides="{data_name}" hidden>{sections}'
        t'<nav id="navigation" aria-label="Slides"><button id="back">Back</button>'
        t'<button id="reveal">Reveal</button><button id="next">Next</button><span></span>'
        t'<button id="read" class="link">Reading view</button>'
        t'<button id="fullscreen" class="link">Full screen</button></nav></main>'
        t'<main id="reading"><nav aria-label="Reading view"><button id="present">Slides</button>'
        t'<label><input type="checkbox" id="show-answers"> Show answers</label>'
        t'<a href="#glossary">Glossary</a><button id="print">Print</button></nav>'
        t"{heading}{articles}{_render_glossary(slides)}</main>"
        t'<aside id="definition" popover></aside>'
    )


def _render_slide(slide: Slide, index: int, slide_count: int) -> Template:
    step = slide.step
    prefix = f"Question {slide.question_number} · " if step.has_question else ""
    layout = "single" if step.has_figure else "text-only"
    figure = t""
    if shows_board(step):
        figure = t'<knn-figure data-parts="verdict legend"></knn-figure>'
        layout = "comparing" if len(step.scene.models) > 1 else layout
    return (
        t'<section class="slide {layout}" hidden><div class="question"><header dir="auto">'
        t"<h1>{slide.lesson.title}</h1><span>{prefix}Slide {index + 1} of {slide_count}</span>"
        t'</header>{_render_text(step, "h2")}</div><div class="figure">{figure}</div>'
        t'<div class="answer"><div class="changed"><span>You have changed the board.</span>'
        t"<button>Reset the board</button></div>{_render_input(step)}{_render_feedback(step)}"
        t"{[_render_control(control) for control in slide.controls]}{_render_app_notice(step)}"
        t"</div></section>"
    )


def _render_text(step: Step, heading_tag: str) -> Template:
    """Return the heading, the text and the question of `step`."""
    heading = t"<{heading_tag}>{step.title}</{heading_tag}>" if step.title.strip() else ""
    return (
        t'<div dir="auto">{heading}{markdown_to_linked_html(step.text)}'
        t'<div class="prompt">{markdown_to_linked_html(step.question)}</div></div>'
    )


def _render_input(step: Step) -> Template:
    """Return the form that submits a guess, or nothing if `step` has no answer."""
    if step.answer is None:
        return t""
    options, unit = step.answer.describe_input()
    check_button = t'<button class="primary">Check</button>'
    if step.answer.is_on_board:
        return t"<form><span>Mark your answer on the board.</span>{check_button}</form>"
    if step.answer.is_typed:
        return (
            t'<form><p role="alert"></p><label>Your answer{f" ({unit})" if unit else ""}'
            t'<input maxlength="40" autocomplete="off"></label>{check_button}</form>'
        )
    buttons = [
        t'<button value="{number}">{_render_inline(option)}</button>'
        for number, option in enumerate(options, 1)
    ]
    return t'<form class="options" dir="auto">{buttons}</form>'


def _render_feedback(step: Step) -> Template:
    if not (step.answer or step.reveal):
        return t""
    return t'<div class="feedback" role="status" dir="auto">{_render_solution(step)}</div>'


def _render_solution(step: Step) -> Template:
    """Return the answer and the reveal of `step`, with an empty element for a guess's outcome."""
    solution = t""
    if step.answer:
        text = t"<b>{_render_inline(step.answer.format_solution())}</b>"
        sentence = t"The answer is {text}." if step.is_answered_on_board else t"Answer: {text}"
        solution = t'<p><span class="outcome"></span>{sentence}</p>'
    return t"{solution}{markdown_to_linked_html(step.reveal)}"


def _render_control(control: Control) -> Template:
    if control.is_slider:
        return (
            t'<label class="control" data-name="{control.name}"><span>{control.title}</span>'
            t'<b aria-hidden="true"></b><input type="range" max="{len(control.labels) - 1}" '
            t'aria-label="{control.title}"></label>'
        )
    title = t"<span>{control.title}</span>" if control.name == "fold" else ""
    buttons = [t"<button>{label}</button>" for label in control.labels.values()]
    return (
        t'<div class="control" data-name="{control.name}" role="group" '
        t'aria-label="{control.title}">{title}{buttons}</div>'
    )


def _render_app_notice(step: Step) -> Template:
    """Return a notice that names what `step` offers only in the app, if anything."""
    is_available = {
        "Drawing a digit": step.exhibit is None and step.scene.kind is Kind.DIGITS,
        "Typing a sentence": step.scene.kind is Kind.SENTENCES,
        "Editing points": "points" in step.controls,
        "Changing the validation": "validation" in step.controls,
    }
    sentences = [f"{action} needs the app. " for action, value in is_available.items() if value]
    return t'<p class="app-notice">{sentences}</p>' if sentences else t""


def _render_article(slide: Slide, index: int) -> Template:
    """Return `slide` for the reading view, after its lesson's heading if it is the first."""
    lesson, step = slide.lesson, slide.step
    heading = options = solution = t""
    if slide.is_first_of_lesson:
        heading = (
            t'<header id="lesson-{index}" dir="auto"><h2>{lesson.title}</h2>'
            t"<p>{lesson.teaches}</p></header>"
        )
    choices, unit = step.answer.describe_input() if step.answer else ((), "")
    if choices:
        items = [t"<li>{_render_inline(choice)}</li>" for choice in choices]
        options = t'<ul class="choices" dir="auto">{items}</ul>'
    elif step.is_answered_on_board:
        options = t'<p class="blank">Mark your answer on the board.</p>'
    elif step.has_question:
        options = t'<p class="blank">Your answer: {"_" * 16} {unit}</p>'
    if step.has_reveal:
        solution = (
            t'<details><summary>Answer</summary><div dir="auto">{_render_solution(step)}</div>'
            t"</details>"
        )
    label = f"Question {slide.question_number} · " if step.has_question else ""
    return (
        t'<article>{heading}<div class="text">'
        t'<button class="link">{label}Slide {index + 1}</button>{_render_text(step, "h3")}</div>'
        t"{t'<figure></figure>' if step.has_figure else ''}<div>{options}{solution}</div></article>"
    )


def _render_glossary(slides: Sequence[Slide]) -> Template:
    """Return the whole glossary. A handout omits the terms that no slide marks."""
    steps = [slide.step for slide in slides]
    texts = [text for step in steps for text in (step.text, step.question, step.reveal)]
    marked_terms = list_marked_terms(*texts)
    entries = [
        t'<div id="{term.html_id}" class="{"marked" if term in marked_terms else "unmarked"}">'
        t"<dt>{term.name}</dt><dd>{_render_inline(term.definition)}</dd></div>"
        for term in load_glossary()
    ]
    return t'<section id="glossary"><h2>Glossary</h2><dl>{entries}</dl></section>'


def _render_inline(markdown: str) -> Html:
    return Html(markdown_to_inline_html(markdown))
