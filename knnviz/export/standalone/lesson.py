"""A lesson, or the whole lecture, as one HTML file that needs no server."""

from collections.abc import Sequence
from typing import NamedTuple

from knnviz.cancellation.checkpoints import yield_to_scheduler
from knnviz.export.standalone.blobs import BlobStore
from knnviz.export.standalone.lesson_controls import count_combinations, list_controls
from knnviz.export.standalone.lesson_data import (
    build_slide_data,
    list_enabled_controls,
    list_reveal_states,
)
from knnviz.export.standalone.lesson_html import Slide, render_body
from knnviz.export.standalone.page import render_page
from knnviz.fast.sweep import ProgressCallback
from knnviz.lessons.course import load_builtin_lessons
from knnviz.lessons.lesson import Lesson

MAX_BYTES = 10_000_000
MAX_VARIANT_COUNT = 1_500  # Figures in one page, which bounds the time to build it.
LECTURE_TITLE = "k-nearest neighbors"


class _Detail(NamedTuple):
    max_combination_count: int  # Of one slide's controls.
    moves_query: bool


_DETAIL_LEVELS = (_Detail(200, True), _Detail(40, True), _Detail(16, False), _Detail(1, False))

_builtin_pages: dict[str | None, bytes] = {}


class _PageTooLargeError(Exception):
    """Raised as soon as a page exceeds `MAX_BYTES`."""


def get_builtin_page(name: str | None, progress: ProgressCallback = bool) -> bytes:
    """Return the page of the built-in lesson `name`, or with None the lecture's. It is cached."""
    if name not in _builtin_pages:
        progress(0)  # It may wait in a queue, behind a job that builds the same page.
    if name not in _builtin_pages:
        lessons = load_builtin_lessons()
        if name is None:
            lecture = [lesson for lesson in lessons.values() if lesson.in_lecture]
            _builtin_pages[name] = render_lesson_page(LECTURE_TITLE, lecture, progress)
        else:
            _builtin_pages[name] = render_lesson_page(
                lessons[name].title, [lessons[name]], progress
            )
    return _builtin_pages[name]


def render_lesson_page(
    title: str, lessons: Sequence[Lesson], progress: ProgressCallback = bool
) -> bytes:
    """Return `lessons` as an HTML file, with as many slider values as fit in `MAX_BYTES`.

    Raises ValueError if it exceeds that, or `MAX_VARIANT_COUNT`, even with the fewest values.
    """
    progress(0)
    for detail in _DETAIL_LEVELS:
        slides = _list_slides(lessons, detail.max_combination_count)
        if (variant_count := sum(map(_count_variants, slides))) > MAX_VARIANT_COUNT:
            reason = (
                f"Its controls need {variant_count:,} figures, and the limit is "
                f"{MAX_VARIANT_COUNT:,}. Offer fewer controls, or split the lesson."
            )
            continue
        try:
            return _render_slides(title, slides, detail.moves_query, progress)
        except _PageTooLargeError:
            reason = (
                f"It would be larger than {MAX_BYTES / 1e6:g} MB. Use fewer points or controls, "
                "or split the lesson."
            )
    raise ValueError(reason)


def _list_slides(lessons: Sequence[Lesson], max_combination_count: int) -> list[Slide]:
    slides, question_count = [], 0
    for lesson in lessons:
        for index, step in enumerate(lesson.steps):
            question_count += step.has_question
            controls = list_controls(step, max_combination_count)
            slides.append(Slide(lesson, step, controls, index == 0, question_count))
    return slides


def _count_variants(slide: Slide) -> int:
    return sum(
        count_combinations(list_enabled_controls(slide.step, slide.controls, is_revealed))
        for is_revealed in list_reveal_states(slide.step)
    )


def _render_slides(
    title: str, slides: list[Slide], moves_query: bool, progress: ProgressCallback
) -> bytes:
    """Return the page of `slides`. Raises `_PageTooLargeError`."""
    blobs, total_count, added_count = BlobStore(), sum(map(_count_variants, slides)), 0

    def record_variant() -> None:
        nonlocal added_count
        added_count += 1
        if blobs.size >= MAX_BYTES:
            raise _PageTooLargeError
        progress(added_count / total_count)
        yield_to_scheduler()

    data = [
        build_slide_data(blobs, slide.step, slide.controls, moves_query, record_variant)
        for slide in slides
    ]
    page = render_page(
        title,
        render_body(title, slides, blobs.add_json(data)),
        entry_module="frontend/standalone/lesson.js",
        blobs=blobs,
        stylesheets=("frontend/standalone/lesson.css",),
    ).encode()
    if len(page) >= MAX_BYTES:
        raise _PageTooLargeError
    return page
