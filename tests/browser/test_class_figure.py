"""The figure that a phone opens after a reveal."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from knnviz.analysis.fit import create_displayed_fit
from knnviz.analysis.verdict import build_verdict
from knnviz.scene import edits, sharing
from tests.browser.phones import Phone, start_class
from tests.browser.test_class import find_axe_violations


def reveal_question(teacher, phone):
    teacher.press("Ask the class")
    phone.expect_text("Which class")
    teacher.press_keys("h")
    return phone.expect_text("Answer:")


def swipe_down(phone, x, y, distance):
    session = phone.context.new_cdp_session(phone.page)
    for step, kind in enumerate(["touchStart", *["touchMove"] * 10, "touchEnd"]):
        points = [] if kind == "touchEnd" else [{"x": x, "y": y + distance * step / 10}]
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})


def test_exploring_sends_no_request_and_the_next_question_closes_the_figure(app, visit):
    phone = visit(start_class(app)[1:], kind=Phone)
    reveal_question(app, phone).open_figure()
    board, viewer = phone.figure.get_by_test_id("board"), phone.page.locator("#viewer")
    scene, box = sharing.from_snapshot_token(app.frame["token"]), board.bounding_box()

    phone.requests.clear()
    x, y = scene.query  # The board is 10 x 10. A vertical swipe elsewhere would scroll the page.
    start = box["x"] + box["width"] * x / 10, box["y"] + box["width"] * (1 - y / 10)
    swipe_down(phone, *start, 0.3 * box["width"])
    phone.figure.get_by_role("slider").press("Home")
    expect(board).to_have_attribute("data-pending", "0")
    query = tuple(map(float, board.get_attribute("data-query").split(",")))
    expected = build_verdict(
        create_displayed_fit(edits.set_model(edits.move_query(scene, query), k=1))
    )
    expect(phone.figure.locator(".knn-figure-reason")).to_have_text(expected.reason)
    expect(board).to_have_attribute("data-prediction", expected.prediction)
    assert query == pytest.approx((x, y - 3), abs=0.15)
    assert [url for url in phone.requests if "/follow" not in url] == []
    assert find_axe_violations(phone) == []
    assert Axe().run(phone.page.frames[-1]).response["violations"] == []

    phone.page.reload()
    expect(board).to_be_visible()
    phone.page.go_back()
    expect(viewer).to_be_hidden()
    phone.open_figure().page.get_by_role("button", name="Back to the class").tap()
    expect(viewer).to_be_hidden()
    phone.open_figure()
    app.press("Ask again")
    expect(viewer).to_be_hidden()
    phone.choose("A").expect_text("Your answer is in")


def test_unreachable_figure_says_so(app, visit):
    phone = reveal_question(app, visit(start_class(app)[1:], kind=Phone))
    phone.page.route("**/class/figure/*", lambda route: route.abort())
    phone.page.get_by_role("link", name="Explore this scene").tap()
    phone.expect_text("No connection to the class. Go back")
