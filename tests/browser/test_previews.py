"""The steps of a drag or a scrub, which go by HTTP."""

from playwright.sync_api import expect

from tests.relay import Relay

COUNT_MESSAGES = """
window.messages = 0;
const send = WebSocket.prototype.send;
WebSocket.prototype.send = function (data) { messages++; send.call(this, data); };
"""


def hold_query(app, *locations):
    app.page.mouse.move(*app.to_pixels(*app.frame["query"]))
    app.page.mouse.down()
    for location in locations:
        app.page.mouse.move(*app.to_pixels(*location))
        app.page.wait_for_timeout(60)


def get_shown_query(app):
    return [round(float(value)) for value in app.board.get_attribute("data-query").split(",")]


def test_a_drag_sends_no_streamlit_message_and_commits_one_step(visit):
    app = visit(script=COUNT_MESSAGES).wait_until_ready().expect_text("best k").wait_until_idle()
    before = app.page.evaluate("messages")
    hold_query(app, (6, 4), (8, 2))
    app.wait_until_idle().expect_text("Prediction: B")
    assert get_shown_query(app) == [8, 2] and app.page.evaluate("messages") == before
    app.page.mouse.up()
    assert get_shown_query(app.wait_until_idle()) == [8, 2]
    expect(app.press_keys("Control+z").board).to_have_attribute("data-query", "7.4,5.2")


def test_gestures_commit_on_release_when_previews_are_blocked(app):
    app.page.route("**/preview", lambda route: route.fulfill(body="<html>Please log in</html>"))
    hold_query(app, (6, 4), (7, 3), (8, 2))
    expect(app.board).to_have_attribute("data-query", "7.4,5.2")
    app.page.mouse.up()
    assert get_shown_query(app.wait_until_idle()) == [8, 2]

    slider = app.page.get_by_role("slider", name="k", exact=True)
    slider.drag_to(slider, source_position={"x": 20, "y": 10}, target_position={"x": 99, "y": 10})
    assert (
        app.wait_until_idle().frame["models"][0]["k"]
        == int(slider.get_attribute("aria-valuetext"))
        > 7
    )
    assert sum(url.endswith("/preview") for url in app.requests) <= 5


def test_a_late_answer_never_replaces_a_newer_one(app):
    held = []
    app.page.route("**/preview", lambda route: held.append((route, route.fetch())))
    hold_query(app)
    for location in ((2, 8), (5, 5), (8, 2)):
        with app.page.expect_request("**/preview"):
            app.page.mouse.move(*app.to_pixels(*location))
    app.wait_until(lambda: len(held) >= 3)
    assert len(held) == 3
    for route, response in held[:0:-1]:
        route.fulfill(response=response)
        assert get_shown_query(app.wait_until_idle()) == [8, 2]
    app.page.mouse.up()
    app.wait_until_idle().press_keys("Control+z")
    held[0][0].fulfill(response=held[0][1])
    assert app.wait_until_idle().frame["query"] == [7.4, 5.2]


def test_a_drag_straight_after_a_click_shows_both_on_a_slow_network(visit, server):
    with Relay(server, round_trip=0.3) as relay:
        app = visit(url=relay.url).wait_until_ready()
        app.page.mouse.click(*app.to_pixels(1, 1))
        hold_query(app, (4, 4), (1, 1.5))
        expect(app.board).to_have_attribute("data-pending", "0")
        assert app.frame["picture"]["panes"][0]["neighbors"][0] == 120
        app.close_tab()
