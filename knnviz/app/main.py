"""The Streamlit entry point: the page registry, and the steps that every page shares."""

__lazy_modules__ = ["knnviz.app.pages"]  # Each page is imported when it is first opened.

import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import streamlit as st

from knnviz.app.dialogs.lifecycle import close_dialog
from knnviz.app.pages import beyond, lessons, playground, practice
from knnviz.app.persistence.deep_links import open_url
from knnviz.app.persistence.session_snapshot import handle_restore_request
from knnviz.app.scheduling.process_tuning import tune_process
from knnviz.app.scheduling.scheduler import Priority
from knnviz.app.streamlit_compat.component_state import disable_state_presenters
from knnviz.app.streamlit_compat.messages import cache_theme_messages, send_messages_in_batches
from knnviz.app.streamlit_compat.script_runs import schedule_script_run
from knnviz.app.streamlit_compat.uploaded_files import keep_uploads_in_memory
from knnviz.app.ui import component
from knnviz.app.ui.escaping import escape_markdown
from knnviz.app.ui.session_access import get_session
from knnviz.app.ui.visitor_queue import is_new_visitor, wait_in_visitor_queue
from knnviz.scene.sharing import MAX_FILE_BYTES

keep_uploads_in_memory(2 * MAX_FILE_BYTES)
send_messages_in_batches()
cache_theme_messages()
disable_state_presenters()

_ICON_SVG = (Path(__file__).parent / "logo.svg").read_text()
_WORDMARK_SVG = _ICON_SVG.replace('0 0 32 32" width="32"', '0 0 112 32" width="112"').replace(
    "</svg>",
    '<text x="38" y="23" font-family="system-ui,sans-serif" font-size="20" font-weight="700" '
    'fill="#7c5ce6">knnviz</text></svg>',
)


class Page(NamedTuple):
    title: str
    render: Callable[[], None]


# By URL path. The lambdas defer the lazy imports, which any use of a module's name triggers.
PAGES = {
    "playground": Page("Playground", lambda: playground.render_page()),
    "beyond": Page("Beyond 2D", lambda: beyond.render_page()),
    "lessons": Page("Lessons", lambda: lessons.render_page()),
    "practice": Page("Practice", lambda: practice.render_page()),
}
PAGE_TITLES = {name: page.title for name, page in PAGES.items()}


def build_pages() -> list[st.Page]:
    """Return a Streamlit page for each entry of `PAGES`."""
    return [
        st.Page(page.render, title=page.title, url_path=name, default=name == "playground")
        for name, page in PAGES.items()
    ]


def main() -> None:
    """Configure the app and run the page that the URL selects."""
    st.set_page_config(page_title="knnviz", page_icon=_ICON_SVG, layout="wide")
    _run_page(st.navigation(build_pages(), position="top"))


@schedule_script_run(Priority.HIGH)
def _run_page(page: st.Page) -> None:
    """Restore the session, open a deep link, apply a pending page switch, and render `page`."""
    tune_process()
    state = get_session()
    state.transient.render.run_timestamp = str(time.time_ns())
    browser_state = component.load_scripts()
    handle_restore_request(state, browser_state.get("rejoin"))
    open_url(state, st.query_params)
    next_page, state.transient.navigation.next_page = state.transient.navigation.next_page, None
    if next_page not in (None, page.url_path):
        st.switch_page(next(other for other in build_pages() if other.url_path == next_page))
    st.logo(_WORDMARK_SVG, size="large")
    if state.transient.navigation.page not in (None, page.url_path):
        close_dialog()
    state.transient.navigation.page = page.url_path
    with st.container(key="alerts"):  # Before the page, whose panels may be slow.
        if is_new_visitor(state) and not browser_state.get("hasClass"):
            wait_in_visitor_queue()
        _render_alert()
    page.run()


def _render_alert() -> None:
    """Render the session's alert, if any, with a button that clears it."""
    state = get_session()
    if state.transient.alert:
        with st.container(key="alert", horizontal=True, vertical_alignment="center"):
            st.error(escape_markdown(state.transient.alert))
            st.button("Close", on_click=lambda: setattr(state.transient, "alert", ""))
