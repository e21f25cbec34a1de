import pytest
from playwright.sync_api import expect

from knnviz import KNNClassifier, error_curve
from knnviz.analysis.formatting import format_percent
from knnviz.scene.loading import get_initial_scene
from tests.server import APP, Server

DELAY_MESSAGES = """
const send = WebSocket.prototype.send;
WebSocket.prototype.send = function (data) {
  const copy = data.slice();
  setTimeout(() => send.call(this, copy), 200);
};
"""
SLOW_APP = f"""
import time
from knnviz.app.rendering import layout
from knnviz.app.rendering.frame_builder import build_frame
layout.build_frame = lambda *args: time.sleep(0.3) or build_frame(*args)
{APP.read_text()}
"""


def get_region_marks(app):
    return app.list_marks("Regions")


def test_the_first_screen_is_answered_and_fits(app, server):
    app.expect_text("Prediction: A").expect_text("Click to add a point")
    for part in (
        "[data-testid=board]",
        "knn-k",
        ".st-key-model0-metric",
        "knn-vote",
        ".st-key-curve",
    ):
        expect(app.page.locator(part)).to_be_in_viewport(ratio=1)
    assert app.page.get_by_test_id("stMain").evaluate("e => e.scrollHeight <= e.clientHeight")
    assert all(url.startswith((server.url, "blob:", "data:")) for url in app.requests)


def test_place_drag_relabel_erase_and_undo(blank):
    blank.click(1, 3).press_keys("2").click(2, 5)
    assert blank.points == [(1, 3, 0), (2, 5, 1)]
    blank.drag((2, 5), (8, 8)).press("Relabel").click(1, 3)
    assert blank.points == [(1, 3, 1), (8, 8, 1)]
    assert blank.click(8, 8, button="right").points == [(1, 3, 1)]
    assert blank.press_keys("Control+z", "Control+z", "Control+z").points == [(1, 3, 0), (2, 5, 1)]
    assert blank.press("Redo").points == [(1, 3, 0), (8, 8, 1)]
    assert blank.press("Clear the board").expect_text("No points yet").points == []


def test_a_stroke_is_one_step_of_undo(app):
    before = app.points
    assert len(app.press("Spray").drag((1, 1), (4, 1)).points) > len(before) + 3
    assert len(app.press("Undo").press("Erase").drag((1, 6), (9, 4)).points) < len(before) - 3
    assert app.press("Undo").points == before


def test_regions_and_vote_follow_during_a_drag(app):
    before, (x, y, _) = get_region_marks(app), app.points[0]
    assert get_region_marks(app.drag((x, y), (9, 9), release=False)) != before
    app.page.mouse.up()
    app.wait_until_idle().drag(app.frame["query"], (6, 2), release=False)
    expect(app.board).to_have_attribute("data-prediction", "B")


def test_k_scrubs_live_and_the_curve_sets_it(app):
    before, box = get_region_marks(app), app.page.get_by_role("slider", name="k").bounding_box()
    app.page.mouse.move(box["x"] + 30, box["y"] + 10)
    app.page.mouse.down()
    app.page.mouse.move(box["x"] + box["width"] + 20, box["y"] + 10, steps=5)
    assert (
        get_region_marks(
            app.wait_until_idle().expect_text("of the 120 points nearest").expect_text("Tied vote")
        )
        != before
    )
    app.page.mouse.up()
    app.wait_until_idle().expect_text("k = 120 →")
    tick = app.page.locator(".st-key-curve .xtick", has_text="3").bounding_box()
    app.page.mouse.move(tick["x"] + tick["width"] / 2, tick["y"] - 100, steps=3)
    app.wait_until_idle().page.mouse.down()
    app.page.mouse.up()
    line = (
        app.expect_text("of the 3 points nearest")
        .page.locator("knn-marker > div")
        .first.bounding_box()
    )
    assert line["x"] == pytest.approx(tick["x"] + tick["width"] / 2, abs=1.5)


def test_the_marker_gives_the_validation_error_at_each_k(visit):
    app, points = visit().wait_until_ready(), get_initial_scene().points
    errors = error_curve(KNNClassifier(), points.X, points.y)["validation"]
    for k in (1, 40):
        app.fill_field("Type k", k).expect_text(f"k = {k}: validation {format_percent(errors[k])}")
    app.press("Compare").press("kNN").expect_text("k = 1 (second)")


def test_the_arithmetic_is_typeset(blank):
    blank.click(2, 5).fill_field("Query x", 1).fill_field("Query y", 3).press("Arithmetic")
    formula = blank.page.locator(".st-key-panels .katex annotation").first
    assert formula.text_content() == r"\sqrt{\left(1 - 2\right)^2 + \left(3 - 5\right)^2} = 2.236"
    blank.expect_text("Using k = 1")


def test_the_keyboard_alone_works_and_is_announced(blank):
    blank.board.focus()
    blank.press_keys("Enter", "ArrowRight", "ArrowUp", "2", "Enter", "[", "[", "ArrowRight")
    assert blank.points == [(5, 5, 0), (6, 6, 1)]
    assert (blank.frame["query"], blank.frame["models"][0]["k"]) == ([7, 6], 5)
    expect(blank.page.locator("knn-vote [role=status]")).to_contain_text("Prediction: B")
    assert blank.press_keys("Delete").points == [(5, 5, 0)]


def test_the_query_can_follow_the_cursor(blank):
    blank.press("Query follows the cursor").page.mouse.move(*blank.to_pixels(2, 7), steps=3)
    assert blank.wait_until_idle().frame["query"] == [2, 7]


def test_touch_on_a_phone(visit):
    phone = visit(width=390, height=844, has_touch=True, is_mobile=True).wait_until_ready()
    phone.page.touchscreen.tap(*phone.to_pixels(1, 1))
    expect(phone.board).to_have_attribute("data-points", "121")
    touch = phone.context.new_cdp_session(phone.page)
    for kind, location in (("touchStart", (1, 1)), ("touchMove", (2, 1)), ("touchMove", (3, 1))):
        x, y = phone.to_pixels(*location)
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    assert phone.wait_until_idle().points[-1][:2] == pytest.approx((3, 1), abs=0.05)
    assert phone.page.get_by_test_id("stMain").evaluate("e => e.scrollWidth <= e.clientWidth")


def test_class_names_stay_text(app, server):
    name = "![](http://127.0.0.1:9/x) <b>$x$</b> :smile: www.a.bc"
    app.press("Add a class").press("Points and classes").fill_field("Name of class 1", name)
    assert [label["name"] for label in app.frame["classes"]] == [name, "B", "C"]
    for tab, panel in (("Arithmetic", "arithmetic"), ("Scores", "errors")):
        shown = app.press(tab).page.locator(f".st-key-panel-{panel}")
        assert name in shown.inner_text().replace("\u2060", "")
        expect(shown.locator("img, a, b")).to_have_count(0)
    assert all(url.startswith((server.url, "blob:", "data:")) for url in app.requests)


def test_a_full_board_shows_its_limit(app):
    app.press("Points and classes").fill_field("Points", 5000).click(0.2, 0.2).expect_text(
        "The board is full"
    )
    expect(app.board).to_have_attribute("data-points", "5000")


def test_changing_the_data_can_be_undone(app):
    before = app.click(1, 1).points
    assert app.select_option("Data", "Spirals").press_keys("Control+z").points == before
    expect(app.expect_text("Data: Moons").page.get_by_role("radio", name="Moons")).to_be_checked()


def assert_fifty_quick_clicks_give_fifty_points(app):
    for location in [app.to_pixels(0.5 + n % 10, 0.5 + n // 10) for n in range(50)]:
        app.page.mouse.click(*location)
        app.page.wait_for_timeout(20)
    expect(app.board).to_have_attribute("data-pending", "0")
    expect(app.board).to_have_attribute("data-points", "170")


def test_quick_clicks_all_count(app):
    assert_fifty_quick_clicks_give_fifty_points(app)


def test_quick_clicks_all_count_on_a_slow_server_and_network(visit, tmp_path):
    (tmp_path / "slow.py").write_text(SLOW_APP)
    with Server(tmp_path / "slow.py") as server:
        app = visit(url=server.url, script=DELAY_MESSAGES).wait_until_ready()
        assert_fifty_quick_clicks_give_fifty_points(app)
        app.close_tab()


def test_the_controls_follow_the_board_on_a_slow_network(visit, server):
    app, held = visit(url="about:blank", is_cached=False), []
    app.page.route("**/static/js/Button.*", lambda route: held.append(route))
    app.page.goto(server.url)
    app.expect_text("Prediction: A").wait_until(lambda: held).page.wait_for_timeout(500)
    (route,) = held
    route.continue_()
    app.expect_text("Voting and scaling").expect_text("at the best k")


def test_the_other_distances_are_one_click_away(app):
    expect(app.page.get_by_role("radio", name="Cosine")).to_have_count(0)
    app.press("More distances").press("Arithmetic")
    for metric in ("Cosine", "Mahalanobis"):
        app.press(metric)
        expect(app.page.get_by_role("radio", name=metric)).to_be_checked()
        expect(app.page.locator(".katex-error")).to_have_count(0)
    app.expect_text("covariance")
