"""Links carry their page and parameters in the fragment."""

from playwright.sync_api import expect

from knnviz.scene import sharing
from tests.cloud import Cloud, CloudVisitor
from tests.scenes import generate_scene


def test_a_links_rows_are_in_no_request_and_a_second_link_replaces_the_first(visit, server):
    first, second = (sharing.to_token(generate_scene(size=size)) for size in (10, 30))
    app, headers = visit(url="about:blank"), []
    app.page.on("request", lambda request: headers.append(request.headers.get("referer")))
    app.page.goto(f"{server.url}/#s={first}")
    assert app.wait_until_ready().click(1, 1).page.url == f"{server.url}/#s={first}"
    app.page.reload()
    assert len(app.wait_until_ready().points) == 11
    assert first not in str([headers, [url.partition("#")[0] for url in app.requests]])
    app.page.goto(f"{server.url}/#s={second}")
    expect(app.board).to_have_attribute("data-points", "30")
    assert len(app.wait_until_ready().press("Undo").points) == 11


def test_a_link_survives_the_login_redirect_and_a_reload_with_the_frames_swapped(visit, server):
    with Cloud(server) as cloud:
        link = f"{cloud.url}/#page=lessons&lesson=vote&step=five"
        app = visit(url=link, kind=CloudVisitor).wait_until_ready().expect_text("With k = 5")
        point_count = len(app.press("Playground").wait_until_ready().click(1, 1).points)
        cloud.is_status_frame_first = True
        app.page.reload()
        assert len(app.wait_until_ready().press("Playground").points) == point_count == 121
        app.close_tab()
