"""The buttons that download a lesson, or the whole lecture, as a standalone page."""

__lazy_modules__ = ["knnviz.export.standalone.lesson"]

import re
from functools import partial

from knnviz.app.scheduling.jobs import other_jobs
from knnviz.app.ui.downloads import request_download
from knnviz.app.ui.session_access import get_session
from knnviz.app.ui.widgets import render_latched_button
from knnviz.export.standalone.lesson import get_builtin_page, render_lesson_page
from knnviz.lessons.course import load_builtin_lessons


def render_lesson_download() -> None:
    """Render the button that downloads the current lesson."""
    if not render_latched_button("Download this lesson", "lesson-page", type="tertiary"):
        return
    name, lesson = get_session().lesson_key, get_session().lesson
    if name in load_builtin_lessons():
        request_download(f"knn-{name}.html", partial(get_builtin_page, name), other_jobs)
    else:
        stem = "-".join(re.findall(r"[^\W_]+", lesson.title.lower()))[:40] or "lesson"
        build = partial(render_lesson_page, lesson.title, [lesson])
        request_download(f"{stem}.html", build, other_jobs)


def render_lecture_download() -> None:
    if render_latched_button("Download the lecture", "lecture-page", type="tertiary"):
        request_download("knn-lecture.html", partial(get_builtin_page, None), other_jobs)
