"""The table of contents of the lessons page: a card for each lesson."""

from functools import cache

import streamlit as st

from knnviz.analysis.formatting import format_count
from knnviz.app.dialogs.registry import make_dialog_opener
from knnviz.app.state.user_lessons import DRAFT, OPENED
from knnviz.app.teaching import slides
from knnviz.app.ui.escaping import escape_markdown
from knnviz.app.ui.lesson_download import render_lecture_download
from knnviz.app.ui.session_access import get_session
from knnviz.drawing.thumbnails import format_css_url, render_scene_thumbnail
from knnviz.lessons.course import load_builtin_lessons
from knnviz.lessons.lesson import Lesson


def render_contents() -> None:
    """Render the user's own lessons, the lecture and the optional lessons."""
    state, builtin = get_session(), load_builtin_lessons()
    lecture = {name: lesson for name, lesson in builtin.items() if lesson.in_lecture}
    own = {
        name: lesson
        for name in (DRAFT, OPENED)
        if (lesson := state.user_lessons.by_name.get(name)) and lesson.steps
    }
    minutes = sum(lesson.minutes or 0 for lesson in lecture.values())
    slide_count = sum(len(lesson.steps) for lesson in lecture.values())
    with st.container(key="contents", gap="xsmall"):
        _render_buttons(next(iter(lecture)))
        _render_section("own", "Your lessons", own)
        _render_section("lecture", f"The lecture: {_format_length(slide_count, minutes)}", lecture)
        optional = {name: lesson for name, lesson in builtin.items() if name not in lecture}
        _render_section("optional", "Optional lessons", optional)


def _render_buttons(first_lesson: str) -> None:
    """Render the button that starts or continues the slides, and those that open a dialog."""
    state = get_session()
    with st.container(key="share-row", horizontal=True, vertical_alignment="center"):
        if state.persisted.slide.digest:
            label = f"Continue: {escape_markdown(state.lesson.title)}"
            st.button(label, type="primary", on_click=slides.close_contents, args=(state,))
        else:
            arguments = state, first_lesson
            st.button(
                "Start the lecture", type="primary", on_click=slides.go_to_step, args=arguments
            )
        st.button("Glossary", type="tertiary", on_click=make_dialog_opener("glossary"))
        render_lecture_download()
        st.button("Write a lesson", type="tertiary", on_click=make_dialog_opener("writer"))
        st.button("Open a lesson file", type="tertiary", on_click=make_dialog_opener("lesson_file"))


def _render_section(section: str, heading: str, lessons: dict[str, Lesson]) -> None:
    """Render `heading`, and a card for each of `lessons`. `section` prefixes their keys."""
    if not lessons:
        return
    st.subheader(heading, anchor=False)
    rules = []
    with st.container(key=f"cards-{section}"):
        for number, (name, lesson) in enumerate(lessons.items(), 1):
            prefix = {DRAFT: "Your draft: ", OPENED: "Opened: "}.get(name, "")
            title = f"{number}. {lesson.title}" if section == "lecture" else prefix + lesson.title
            length = _format_length(len(lesson.steps), lesson.minutes)
            label = f"**{escape_markdown(title)}** {escape_markdown(lesson.teaches)} *{length}*"
            key = f"card-{section}-{number}"
            st.button(label, key=key, on_click=slides.go_to_step, args=(get_session(), name))
            url = _build_thumbnail_url(lesson) if prefix else _get_builtin_thumbnail_url(name)
            rules.append(f".st-key-{key} {{--picture: {url}}}")
    # Images go in CSS, as in the gallery of data sets.
    st.html(f"<style>{''.join(rules)}</style>")


def _format_length(slide_count: int, minutes: int | None) -> str:
    return format_count(slide_count, "slide") + (f", {minutes} min" if minutes else "")


@cache
def _get_builtin_thumbnail_url(name: str) -> str:
    return _build_thumbnail_url(load_builtin_lessons()[name])


def _build_thumbnail_url(lesson: Lesson) -> str:
    """Return the thumbnail of the first scene that `lesson` shows, as a CSS value."""
    scene = next((step.scene for step in lesson.steps if step.has_figure), None)
    return format_css_url(render_scene_thumbnail(scene))
