"""A gesture does what was meant, and what is shown is what is used."""

from playwright.sync_api import expect

from knnviz.analysis.curve import compute_curve
from knnviz.scene import edits, sharing
from tests.relay import Relay
from tests.scenes import generate_scene


def simulate_swipe(phone, start, end):
    touch = phone.context.new_cdp_session(phone.page)
    for step in range(9):
        x, y = (a + (b - a) * step / 8 for a, b in zip(start, end, strict=True))
        kind = "touchMove" if step else "touchStart"
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    return phone.wait_until_idle()


def get_scroll_top(app):
    return app.page.get_by_test_id("stMain").evaluate("e => e.scrollTop")


def test_a_drag_on_empty_board_adds_nothing(blank):
    assert blank.drag((1, 1), (3, 3)).drag((1, 1), (-3, -1)).points == []


def test_a_finger_scrolls_on_empty_board_and_drags_on_a_point(visit):
    phone = visit(width=390, height=720, has_touch=True, is_mobile=True).wait_until_ready()
    before = phone.points
    simulate_swipe(phone, phone.to_pixels(*phone.frame["query"]), phone.to_pixels(7.4, 9))
    assert phone.frame["query"][1] > 8.5 and get_scroll_top(phone) == 0
    simulate_swipe(phone, phone.to_pixels(0.5, 0.3), phone.to_pixels(0.5, 6))
    assert phone.points == before and get_scroll_top(phone) > 50


def test_control_and_a_click_is_a_right_click(blank):
    blank.click(1, 1).page.keyboard.down("Control")
    assert blank.click(3, 3).click(1, 1).points == []


def test_a_click_near_the_star_sets_the_best_k(visit):
    scene = edits.set_model(generate_scene("blobs", size=300, noise=1.0, seed=3), k=1)
    best = compute_curve(scene).best_k
    assert best > 30  # Where one pixel spans a k or more.
    app = (
        visit(f"?s={sharing.to_token(scene)}")
        .wait_until_ready()
        .expect_text("at the best k")
        .wait_until_idle()
    )
    star = app.page.locator(".st-key-curve .point").last.bounding_box()
    app.page.mouse.click(star["x"] + star["width"] / 2 + 4, star["y"] + star["height"] / 2)
    app.expect_text(f"of the {best} points nearest")


def test_quick_presses_each_count(visit, server):
    with Relay(server, round_trip=0.15) as relay:
        app = visit(url=relay.url).wait_until_ready()
        app.board.focus()
        assert len(app.press_keys("Delete", "Delete", "Delete").points) == 117
        app.close_tab()


def test_a_seed_typed_just_before_a_download_is_used(visit, server):
    with Relay(server, round_trip=0.1) as relay:
        app = visit(url=f"{relay.url}/practice").expect_text("Your answer").press("Worksheets")
        app.page.get_by_label("Seed").fill("77")
        click_without_waiting = app.download("The answer key").read_text()
        assert click_without_waiting == app.wait_until_idle().download("The answer key").read_text()
        assert (
            click_without_waiting
            != app.fill_field("Seed", 1).download("The answer key").read_text()
        )
        app.close_tab()


def test_the_value_in_the_box_is_the_value_that_is_stored(app):
    box = app.select_option("Data", "Regression: hill and dip").page.locator("knn-toolbar input")
    app.press("Resample").press("Display").select_option("Shading", "Distance to the k-th").click(
        1, 1
    )
    assert app.frame["picture"]["points"]["value"][-1] == float(box.input_value())
    box.fill("44,5")
    assert app.click(2, 1).frame["picture"]["points"]["value"][-1] == 44.5
    box.fill("")
    assert len(app.click(3, 1).expect_text("Type a number").points) == 122


def test_a_typed_query_is_parsed_or_reverted(app):
    assert app.fill_field("Query x", "4,5").frame["query"] == [4.5, 5.2]
    assert app.fill_field("Query x", "").fill_field("Query y", 3).frame["query"] == [4.5, 3]
    expect(app.page.get_by_label("Query x")).to_have_value("4.5")
    app.fill_field("Query x", "1,234").expect_text("could mean two numbers")
    limits = (
        app.fill_field("Query x", 55)
        .fill_field("Query x", 5.5)
        .frame["picture"]["axes"][0]["limits"]
    )
    assert limits == [0, 10]


def test_a_newer_edit_cancels_a_slow_frame(app):
    app.select_option("Data", "Pure noise").press("Points and classes").fill_field("Points", 4950)
    app.press("Voting and scaling").press("1 / distance").press("More distances").press("Minkowski")
    app.page.evaluate(
        "() => { window.ks = [];"
        "addEventListener('knnviz-frame', () => ks.push(knnvizFrames.data.models[0].k)) }"
    )
    field = app.page.get_by_label("Type k")
    for k in ("2400", "5"):
        field.fill(k)
        field.press("Enter")
    app.expect_text("The 5 points nearest").wait_until_idle()
    assert 2400 not in app.page.evaluate("ks")


def test_a_press_during_a_rerun_does_not_restore_stale_settings(visit, server):
    with Relay(server, round_trip=0.5) as relay:
        app = visit(
            url=f"{relay.url}/lessons?lesson=scaling&step=standardized&revealed=1"
        ).wait_until_ready()
        app.page.get_by_role("radio", name="Min-max").click()
        app.expect_text("Reset the board").wait_until_idle()
        for _ in range(2):
            app.page.get_by_role("button", name="Reset the board").dispatch_event("click")
            app.page.wait_for_timeout(300)
        assert (
            app.expect_text("All 5 are now").wait_until_idle().frame["models"][0]["title"]
            == "k = 5, Euclidean, standardized"
        )
        app.close_tab()


def test_a_setting_that_was_undone_can_be_chosen_again(app):
    assert (
        "Manhattan"
        in app.press("Manhattan").press("Undo").press("Manhattan").frame["models"][0]["title"]
    )
