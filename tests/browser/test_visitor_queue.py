"""New visitors wait in a visible queue, which a teacher and existing sessions bypass."""

import pytest
from playwright.sync_api import expect

from tests.driver import Visitor
from tests.server import ROOT, Server

# While the file `busy` exists, a thread holds the first position of the queue.
BUSY_APP = """
import threading, time
from pathlib import Path
import streamlit as st
from knnviz.app import main as site
from knnviz.app.http.routes import build_middleware, build_routes
from knnviz.app.ui.visitor_queue import new_visitors

def hold_queue():
    with new_visitors.admit(print):
        while marker.exists():
            time.sleep(0.05)

def main():
    if marker.exists() and not len(new_visitors):
        threading.Thread(target=hold_queue, daemon=True).start()
        while not len(new_visitors):
            time.sleep(0.01)
    site.main()

marker = Path(__file__).with_name("busy")
app = st.App(main, routes=build_routes(), middleware=build_middleware())
"""


@pytest.fixture
def busy_server(tmp_path):
    (script := tmp_path / "app.py").write_text(BUSY_APP)
    with Server(script, cwd=ROOT) as running:
        yield running
        assert "Traceback" not in running.read_log()


def test_new_visitors_wait_and_a_teacher_does_not(browser, busy_server, tmp_path):
    teacher = Visitor(browser, f"{busy_server.url}/#lesson=vote&step=three").wait_until_ready()
    teacher.page.get_by_role("button", name="Start a class").click()
    room = teacher.page.get_by_test_id("room")
    expect(room).to_have_attribute("data-joined", "0")
    teacher.wait_until_idle()
    join_path = room.get_attribute("data-join-path")

    (tmp_path / "busy").touch()
    leaver = Visitor(browser, busy_server.url)
    expect(leaver.page.get_by_text("with 1 visitor ahead of you")).to_be_visible()
    first = Visitor(browser, busy_server.url)
    expect(first.page.get_by_text("with 2 visitors ahead of you")).to_be_visible()
    first.page.wait_for_timeout(1000)  # The message's update interval.
    leaver.context.close()
    expect(first.page.get_by_text("with 1 visitor ahead of you")).to_be_visible()
    second = Visitor(browser, f"{busy_server.url}/#lesson=vote&step=five", width=390, height=844)
    expect(second.page.get_by_text("with 2 visitors ahead of you")).to_be_visible()

    teacher.page.reload()
    expect(room).to_have_attribute("data-join-path", join_path)
    expect(first.board).to_have_count(0)

    (tmp_path / "busy").unlink()
    assert first.wait_until_ready().frame["isLesson"] is False
    assert second.wait_until_ready().frame["isLesson"] is True
    for visitor in (teacher, first, second):
        expect(visitor.page.get_by_text("The server is busy")).to_have_count(0)
        assert visitor.errors == []
        visitor.context.close()
