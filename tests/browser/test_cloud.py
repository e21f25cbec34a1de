"""The app in a frame, behind a proxy that behaves as Community Cloud's does."""

import http.client
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.cloud import Cloud, CloudVisitor
from tests.driver import build_csv


@pytest.fixture
def cloud(server):
    with Cloud(server) as running:
        yield running
    assert running.redirected == []


@pytest.fixture
def framed(visit, cloud):
    return visit(url=cloud.url, kind=CloudVisitor).wait_until_ready()


def assert_a_drag_is_previewed(app):
    before = app.frame["picture"]
    app.press("Ask").drag((2, 2), (7, 3), release=False)
    assert app.frame["picture"] != before and app.page.evaluate("knnviz.link.log") == []
    previewed = app.frame["picture"]["panes"]
    app.page.mouse.up()
    assert app.wait_until_idle().frame["picture"]["panes"] == previewed


def test_the_board_takes_a_click_and_a_drag_and_a_reload_keeps_them(framed):
    expect(framed.page.locator(".st-key-curve .js-plotly-plot")).to_be_visible()
    assert len(framed.click(1, 1).points) == 121
    assert_a_drag_is_previewed(framed)
    drawn = framed.frame["picture"]
    framed.page.reload()
    assert framed.wait_until_ready().frame["picture"] == drawn


def test_a_visit_can_begin_on_an_inner_page(visit, cloud):
    app = visit(url=f"{cloud.url}/lessons", kind=CloudVisitor).wait_until_ready()
    app.press("Practice").expect_text("Your answer").press("Playground").wait_until_ready()
    assert_a_drag_is_previewed(app)
    drawn = app.click(1, 1).frame["picture"]
    app.press("Lessons").press("Playground").page.reload()
    assert (
        app.expect_text("Lessons").press("Playground").wait_until_ready().frame["picture"] == drawn
    )


def test_a_shared_link_has_no_prefix_and_opens_the_scene(framed, visit, cloud):
    link = framed.click(1, 1).press("Share").link
    assert link.startswith(f"{cloud.url}/#s=")
    assert (
        visit(url=link, kind=CloudVisitor).wait_until_ready().frame["picture"]
        == framed.frame["picture"]
    )


def test_the_clicker_works_with_no_first_click(visit, cloud):
    app = visit(
        url=f"{cloud.url}/#page=lessons&lesson=vote&step=1", kind=CloudVisitor
    ).wait_until_ready()
    assert app.frame["hidden"]
    assert not app.press_keys("PageDown").frame["hidden"]


def test_a_table_uploads_and_downloads(framed):
    framed.upload(build_csv(30, 2)).expect_text("Use these").press(
        "Use these 30 rows"
    ).wait_until_ready()
    lines = framed.press("Export").download("The points, as CSV").read_text().splitlines()
    assert len(lines) == 31 and "f0,f1" in lines[0]


def test_the_stand_in_drops_and_redirects_what_community_cloud_does():
    seen = []

    class Recorder(BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append((self.path, dict(self.headers)))
            self.send_response(204)
            self.end_headers()

    def fetch_status(path):
        sent = {"Authorization": "a", "If-Match": "b", "Cookie": "ours=c; _streamlit_xsrf=d"}
        connection = http.client.HTTPConnection("127.0.0.1", cloud.port)
        connection.request("GET", path, headers=sent)
        with connection.getresponse() as response:
            return response.status

    with HTTPServer(("127.0.0.1", 0), Recorder) as app:
        threading.Thread(target=app.handle_request, daemon=True).start()
        with Cloud(SimpleNamespace(port=app.server_port)) as cloud:
            assert [fetch_status("/knnviz/a"), fetch_status("/~/+/knnviz/a?b")] == [303, 204]
    [(path, headers)] = seen
    assert path == "/knnviz/a?b" and headers["Cookie"] == "_streamlit_xsrf=d"
    assert not {"Authorization", "If-Match"} & set(headers)


def test_the_stand_in_drops_a_first_visitors_query_string_and_keeps_the_fragment(visit, cloud):
    page = visit(url=f"{cloud.url}/_stcore/health?query#fragment").page
    assert page.url == f"{cloud.url}/_stcore/health#fragment"
    assert [frame.url.startswith(cloud.url) for frame in page.frames[1:]] == [True, False]
    cloud.is_status_frame_first = True
    page.goto(f"{cloud.url}/_stcore/health?query")
    assert page.url == f"{cloud.url}/_stcore/health?query"
    assert [frame.url.startswith(cloud.url) for frame in page.frames[1:]] == [False, True]
