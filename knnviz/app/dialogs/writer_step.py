"""The lesson writer's fields for one step: its text, its answer and its scene."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, assert_type

import streamlit as st

from knnviz.app.dialogs.writer_fields import render_draft_button, render_draft_field, revise_draft
from knnviz.app.persistence import deep_links
from knnviz.app.ui.escaping import escape_markdown
from knnviz.app.ui.lesson_markdown import sanitize_markdown
from knnviz.app.ui.session_access import get_session
from knnviz.app.ui.widgets import render_bound_widget
from knnviz.data.limits import MAX_NAME_LENGTH
from knnviz.data.typed_numbers import parse_typed_number
from knnviz.drawing.progressive import FIRST_PICTURE_SECONDS
from knnviz.export.compact_figure import render_step
from knnviz.export.exhibits import EXHIBIT_TITLES
from knnviz.export.tables import format_exact_number
from knnviz.lessons import drafts
from knnviz.lessons.answers import MAX_OPTIONS, ChoiceAnswer, LocationAnswer, NumberAnswer
from knnviz.lessons.lesson import (
    CONTROLS,
    MAX_MARKDOWN_LENGTH,
    MAX_TITLE_LENGTH,
    TEXT_ONLY,
    Lesson,
    Step,
)
from knnviz.scene import edits

_ANSWER_KIND_LABELS = {
    "none": "None",
    "choice": "A choice",
    "number": "A number",
    "spot": "A location on the board",
}

_TEXT_HELP = "Markdown, with math between dollar signs. A glossary term in italics becomes a link."

StepUpdate = Callable[[Step, Any], Step]


class _StepForm:
    """Renders widgets that edit the draft's step at `index`."""

    def __init__(self, index: int) -> None:
        self.index, self.step = index, get_session().user_lessons.draft.steps[index]

    def apply_update(self, update: StepUpdate, lesson: Lesson, value: Any) -> Lesson:
        return drafts.replace_step(lesson, self.index, update(lesson.steps[self.index], value))

    def render_text(
        self, label: str, current_text: str, update: StepUpdate, **options: Any
    ) -> None:
        name = f"{self.index}-{label}"
        render_draft_field(label, name, current_text, partial(self.apply_update, update), **options)

    def render_markdown(self, label: str, name: str, **options: Any) -> None:
        """Render a text field that edits the step's Markdown attribute `name`."""
        current_text = getattr(self.step, name)
        options = {"max_chars": MAX_MARKDOWN_LENGTH, "height": "content"} | options
        self.render_text(
            label, current_text, lambda step, text: step.replace_fields(**{name: text}), **options
        )

    def render_number(self, label: str, current_value: float, update: StepUpdate) -> None:
        """Render a text field whose text is parsed as a number and passed to `update`."""
        self.render_text(
            label,
            format_exact_number(current_value),
            lambda step, text: update(step, parse_typed_number(text)),
        )

    def render_widget(
        self, widget: Any, label: str, current_value: Any, update: StepUpdate, **options: Any
    ) -> None:
        """Render `widget` with `current_value`, and apply `update` to the step when it changes."""

        def on_change(value: Any) -> None:
            revise_draft(lambda lesson: self.apply_update(update, lesson, value))

        key = f"draft-{self.index}-{label}-{options.get('options')}"
        render_bound_widget(widget, label, key, current_value, on_change, **options)


def render_step_editor(index: int) -> None:
    """Render the editor for the draft's step at `index`."""
    form = _StepForm(index)
    step = form.step
    text_column, scene_column = st.columns([2, 1])
    with text_column:
        form.render_text(
            "Heading",
            step.title,
            lambda old_step, text: old_step.replace_fields(title=text),
            max_chars=MAX_TITLE_LENGTH,
        )
        form.render_markdown("Text", "text", help=_TEXT_HELP)
        form.render_markdown("Question", "question", placeholder="Empty on a slide that explains")
        kind = step.answer.kind if step.answer else "none"
        pill_options = {
            "options": list(_ANSWER_KIND_LABELS),
            "format_func": _ANSWER_KIND_LABELS.get,
            "required": True,
            "wrap": True,
        }
        form.render_widget(st.pills, "Answer", kind, drafts.set_answer_kind, **pill_options)
        match step.answer:
            case ChoiceAnswer():
                _render_choice_fields(form, step.answer)
            case NumberAnswer():
                _render_number_fields(form, step.answer)
            case LocationAnswer():
                _render_location_fields(form, step.answer)
            case _:
                assert_type(step.answer, None)
        form.render_markdown("Reveal: why that is the answer", "reveal")
    with scene_column:
        _render_scene_fields(form)


def _update_answer(step: Step, **changes: Any) -> Step:
    return (
        step.replace_fields(answer=step.answer.replace_fields(**changes)) if step.answer else step
    )


def _set_options(step: Step, text: str) -> Step:
    """Return `step` with one option for each line of `text`. The correct one may have moved."""
    options = [line.strip() for line in text.splitlines() if line.strip()]
    if not 2 <= len(options) <= MAX_OPTIONS or max(map(len, options)) > MAX_NAME_LENGTH:
        raise ValueError(
            f"Write 2 to {MAX_OPTIONS} options, of up to {MAX_NAME_LENGTH} characters each."
        )
    if not isinstance(answer := step.answer, ChoiceAnswer):
        return step
    correct_option = answer.options[answer.right - 1]
    right = (
        options.index(correct_option) + 1
        if correct_option in options
        else min(answer.right, len(options))
    )
    return _update_answer(step, options=options, right=right)


def _render_choice_fields(form: _StepForm, answer: ChoiceAnswer) -> None:
    """Render the fields for the options of `answer` and for the correct option."""
    lines = "\n".join(answer.options)
    form.render_text("Options, one on each line", lines, _set_options, height="content")
    titles = [
        f"{number}. {sanitize_markdown(option)}" for number, option in enumerate(answer.options, 1)
    ]
    form.render_widget(
        st.radio,
        "The right option",
        titles[answer.right - 1],
        lambda step, title: _update_answer(step, right=titles.index(title) + 1),
        options=titles,
        horizontal=True,
    )


def _set_tolerance(step: Step, tolerance: float) -> Step:
    if tolerance < 0:
        raise ValueError("The tolerance cannot be negative.")
    return _update_answer(step, within=tolerance)


def _render_number_fields(form: _StepForm, answer: NumberAnswer) -> None:
    """Render the fields for the correct value, the tolerance and the unit of `answer`."""
    value_column, tolerance_column, unit_column = st.columns(3)
    with value_column:
        form.render_number(
            "The right number", answer.right, lambda step, value: _update_answer(step, right=value)
        )
    with tolerance_column:
        form.render_number("Tolerance", answer.within, _set_tolerance)
    with unit_column:
        form.render_text(
            "Unit", answer.unit, lambda step, text: _update_answer(step, unit=text), max_chars=20
        )


def _render_location_fields(form: _StepForm, answer: LocationAnswer) -> None:
    """Render the fields for the coordinates of `answer`, and for its tolerance as a percentage."""

    def set_coordinate(axis: int, step: Step, value: float) -> Step:
        if not isinstance(step.answer, LocationAnswer):  # Another widget has changed the kind.
            return step
        return step.replace_fields(
            answer=step.answer.replace_coordinate(axis, value, step.scene.ranges)
        )

    scene = form.step.scene
    names = [*(column.name for column in scene.columns), scene.target]
    for axis, column in enumerate(st.columns(2)):
        with column:
            label = f"{('Horizontal', 'Vertical')[axis]}: {escape_markdown(names[axis])}"
            form.render_number(label, answer.right[axis], partial(set_coordinate, axis))
    form.render_widget(
        st.slider,
        "Tolerance, as a percentage of each axis",
        max(round(100 * answer.within), 1),
        lambda step, percent: _update_answer(step, within=percent / 100),
        min_value=1,
        max_value=100,
        format="%d%%",
    )


def _render_scene_buttons(index: int, step: Step) -> None:
    """Offer the page's scene for the step. On a slide, also offer the one on its editing page."""
    state = get_session()
    scenes = {"this page's scene": state.scene}
    history = state.scenes.histories.get(deep_links.get_scene_key(step.scene))
    if state.is_on_lesson and history:
        source = "the playground's" if step.scene.on_board else "Beyond 2D's"
        scenes[f"{source} scene"] = history.scene
    for source, scene in scenes.items():
        view = scene.view.replace_fields(hidden=step.scene.view.hidden, presenting=False)
        is_unchanged = replace(scene, view=view, locks=()) == step.scene
        update = partial(drafts.replace_step_scene, index=index, scene=scene)
        render_draft_button(
            f"Use {source} for it", revise_draft, update, width="stretch", disabled=is_unchanged
        )


def _render_scene_fields(form: _StepForm) -> None:
    """Render a preview of the step's scene, and the widgets for its view and slide controls."""
    step = form.step
    titles = {"scene": "The scene", TEXT_ONLY: "None: only text"} | EXHIBIT_TITLES
    form.render_widget(
        st.selectbox,
        "Figure",
        step.exhibit or "scene",
        lambda old_step, name: drafts.set_exhibit(old_step, None if name == "scene" else name),
        options=list(titles),
        format_func=titles.get,
    )
    if not step.has_figure:
        return
    figure = render_step(
        step,
        step.scene,
        not step.has_reveal,
        with_answer=True,
        noise=0,
        budget_seconds=FIRST_PICTURE_SECONDS,
    )
    st.image(figure.svg, width="stretch", alt=figure.description)

    def set_view_flag(name: str, old_step: Step, is_on: bool) -> Step:
        return drafts.save_scene(old_step, edits.set_view(old_step.scene, **{name: is_on}))

    _render_scene_buttons(form.index, step)
    view = step.scene.view
    form.render_widget(
        st.toggle, "Hide the prediction at first", view.hidden, partial(set_view_flag, "hidden")
    )
    if step.scene.on_board:
        form.render_widget(st.toggle, "Show the query", view.query, partial(set_view_flag, "query"))
    form.render_widget(
        st.pills,
        "Controls on the slide",
        [name for name in CONTROLS if name in step.controls],
        lambda old_step, names: old_step.replace_fields(controls=names),
        options=list(CONTROLS),
        selection_mode="multi",
        wrap=True,
    )
    form.render_widget(
        st.toggle,
        "Keep the explanation if the board is edited",
        step.any_board,
        lambda old_step, is_on: old_step.replace_fields(any_board=is_on),
    )
