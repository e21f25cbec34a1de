"""The app in frames: in a page of lecture notes, or as Community Cloud serves it."""

import pytest
from playwright.sync_api import expect

from knnviz.scene import sharing
from tests.scenes import generate_scene


def open_embedding_page(app, address, *links):
    frames = "".join(f'<iframe src="{link}" width="660" height="740"></iframe>' for link in links)
    app.page.route(address, lambda route: route.fulfill(content_type="text/html", body=frames))
    app.page.goto(address)


def get_board(app, index):
    return app.page.frame_locator("iframe").nth(index).get_by_test_id("board")


def add_point(app, index, expected_count):
    get_board(app, index).click(position={"x": 20, "y": 20})
    expect(get_board(app, index)).to_have_attribute("data-points", str(expected_count))


@pytest.fixture(params=["the same site", "another site"])
def address(request, server):
    return f"{server.url}/notes" if request.param == "the same site" else "http://127.0.0.1:1234/"


def test_two_boards_each_keep_their_drawing(visit, server, address):
    app = visit(url="about:blank", permissions=["local-network-access"])
    open_embedding_page(app, address, *[f"{server.url}/?embed=true"] * 2)
    add_point(app, 0, 121)
    add_point(app, 1, 121)
    add_point(app, 1, 122)
    app.page.reload()
    expect(get_board(app, 0)).to_have_attribute("data-points", "121")
    expect(get_board(app, 1)).to_have_attribute("data-points", "122")


def test_a_reload_keeps_the_drawing_and_following_the_link_again_does_not(visit, server, address):
    app = visit(url="about:blank", permissions=["local-network-access"])
    open_embedding_page(
        app, address, f"{server.url}/?embed=true&s={sharing.to_token(generate_scene(size=10))}"
    )
    add_point(app, 0, 11)
    app.page.reload()
    expect(get_board(app, 0)).to_have_attribute("data-points", "11")
    app.page.goto("about:blank")
    app.page.goto(address)
    expect(get_board(app, 0)).to_have_attribute("data-points", "10")
    app.page.frame_locator("iframe").get_by_role("button", name="Undo").click()
    expect(get_board(app, 0)).to_have_attribute("data-points", "11")


def test_embed_code_shows_only_the_board_k_and_verdict(visit):
    permissions = ["local-network-access", "clipboard-read", "clipboard-write"]
    app = visit(permissions=permissions).wait_until_ready().click(1, 1).press("Share")
    app.press("Copy embed code").expect_text("Copied")
    code, address = app.page.evaluate("navigator.clipboard.readText()"), "http://127.0.0.1:1234/"
    app.page.route(address, lambda route: route.fulfill(content_type="text/html", body=code))
    app.page.goto(address)
    frame, board = app.page.frame_locator("iframe"), get_board(app, 0)
    expect(board).to_have_attribute("data-points", "121")
    add_point(app, 0, 122)
    frame.get_by_role("slider").press("ArrowRight")
    expect(frame.get_by_text("of the 8 points").first).to_be_in_viewport()
    app.page.reload()
    expect(board).to_have_attribute("data-points", "122")
    expect(board).to_be_in_viewport(ratio=1)
    assert board.bounding_box()["width"] >= 420
    for text in ("Lessons", "Error against k", "Share"):
        expect(frame.get_by_text(text).locator("visible=true")).to_have_count(0)
