"""A teacher's page and several phones."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from knnviz.scene import sharing
from tests.browser.phones import Phone, expect_counts, start_class
from tests.browser.slides import WATCH_CANVAS, find_layout_errors
from tests.browser.test_accessibility import find_serious_violations
from tests.cloud import PREFIX, Cloud, CloudVisitor
from tests.driver import Visitor
from tests.relay import Relay
from tests.scenes import build_scene
from tests.server import Server


def close_and_ignore_errors(visitors, pattern):
    """The browser logs each request that fails or is refused."""
    for visitor in visitors:
        visitor.close_tab()
        visitor.errors[:] = [error for error in visitor.errors if not re.search(pattern, error)]


def find_axe_violations(phone):
    return [
        (violation["id"], violation["nodes"][0]["html"])
        for violation in Axe().run(phone.page).response["violations"]
    ]


def advance_to_next_question(teacher):
    """From a revealed question, past the slides that have none."""
    while not teacher.press_keys("PageDown").frame["hasPoll"]:
        pass


def test_a_class_answers_each_kind_of_question(visit):
    teacher = visit("lessons?lesson=vote&step=five", width=1280, height=720, script=WATCH_CANVAS)
    path = start_class(teacher.wait_until_ready().press("Present"))
    first, second = (
        visit(path[1:], kind=Phone, is_cached=False),
        visit("join", kind=Phone, color_scheme="dark"),
    )
    second.page.get_by_label("The code").fill(path[-6:].lower())
    second.page.keyboard.press("Enter")
    first.choose("A"), second.choose("B").choose("A")
    expect_counts(teacher, 2, 2)
    assert find_axe_violations(first) == find_axe_violations(second) == []
    teacher.press("Ask again")
    expect(first.page.locator("[aria-pressed=true]")).to_have_count(0)
    first.page.get_by_test_id("choice").nth(1).press("Enter")
    expect_counts(teacher, 2, 1)
    teacher.press_keys("PageDown", "PageDown").expect_text("Round 1: 0 of 2 right").expect_text(
        "Round 2: 1 of 1 right"
    )
    assert find_layout_errors(teacher, is_presenting=True) == find_serious_violations(teacher) == []
    link = first.expect_text("Right.").open_figure().get_playground_url()
    assert visit(url=link).wait_until_ready().expect_text("Prediction: B").frame["canEdit"]

    advance_to_next_question(teacher)
    (
        first.expect_text("How far").send("far").expect_text("is not a number").send("2,24"),
        second.send("3"),
    )
    expect_counts(teacher, 2, 2)
    assert (
        find_layout_errors(teacher.press_keys("h").expect_text("1 of 2 right"), is_presenting=True)
        == []
    )
    assert find_axe_violations(second.expect_text("Not right.")) == []

    teacher.press("Present").press("Contents")
    teacher.page.get_by_role("button", name=re.compile(r"\d\. Scaling")).click()
    teacher.expect_text("Which country").wait_until_idle()
    (left, right), (bottom, top) = (axis["limits"] for axis in teacher.frame["picture"]["axes"])
    first.expect_text("Which country").tap(
        (18009 - left) / (right - left), (69.8 - bottom) / (top - bottom)
    )
    second.expect_text("Which country").tap(0.3, 0.4)
    expect_counts(teacher, 2, 2)
    dots = teacher.press("Reveal").expect_text("1 of 2 right").frame["marks"][0]["places"]["at"]
    assert sorted(y for _, y in dots) == pytest.approx([56, 69.8], abs=0.3)

    files = "performance.getEntries().filter((entry) => !/fetch|iframe/.test(entry.initiatorType))"
    assert (
        0 < sum(first.page.evaluate(f"{files}.map((file) => file.decodedBodySize ?? 0)")) < 50_000
    )
    assert not [url for url in first.requests if "/static/" in url or "_stcore" in url]
    key = teacher.frame["classKey"]
    assert key not in teacher.page.url + teacher.page.content() + teacher.press("Share").link
    teacher.press_keys("Escape").press("End the class").press("End it now")
    lines = teacher.download("The counts, as CSV").read_text(encoding="utf-8-sig").splitlines()
    assert (
        len(lines) == 9
        and lines[4].endswith(",2,B,yes,1")
        and "inside the circle,yes,1" in lines[7]
    )
    first.expect_text("This class has ended")
    results = (
        teacher.press_keys("Escape").expect_text("Start a class").download("Last class, as CSV")
    )
    assert results.read_text(encoding="utf-8-sig").splitlines() == lines
    stored = "JSON.stringify([{...localStorage}, {...sessionStorage}])"
    teacher.page.reload()
    assert key not in teacher.wait_until_ready().expect_text("Last class, as CSV").page.evaluate(
        stored
    )
    start_class(teacher)
    assert "csv" not in teacher.page.evaluate(stored)
    close_and_ignore_errors([first, second], "status of (400|410)")


def test_the_class_draws_and_is_asked_behind_community_clouds_proxy(visit, server):
    scene = sharing.to_token(build_scene([(4, 4, 0), (9, 9, 1)], k=1))
    with Cloud(server) as cloud:
        teacher = visit(url=f"{cloud.url}/#s={scene}", kind=CloudVisitor).wait_until_ready()
        path = start_class(teacher)
        link = teacher.page.locator(".knn-invitation img").get_attribute("alt").split()[-1]
        assert link == cloud.url + PREFIX + path
        first, second = (visit(url=link, kind=Phone).expect_text("You are in") for _ in range(2))
        teacher.press("Open the board")
        for x_fraction in (0.52, 0.6, 0.7):
            first.expect_text("Tap a location").tap(x_fraction, 0.5).choose("B")
        expect(teacher.board).to_have_attribute("data-points", "5")
        expect(teacher.board).to_have_attribute("data-prediction", "B")
        expect(first.expect_text("3 of 3").page.get_by_test_id("choice").first).to_be_hidden()
        assert find_axe_violations(second.tap(0.1, 0.1)) == []
        second.choose("A")
        expect_counts(teacher, 2, 2)
        assert len(teacher.press("Close the board").points) == 6
        second.expect_text("The board is closed")
        teacher.press("Ask the class")
        second.expect_text("Which class").choose("A")
        expect_counts(teacher, 2, 1)
        teacher.press_keys("h").expect_text("0 of 1 right"), second.expect_text("Not right.")
        link = second.open_figure().get_playground_url()
        assert link.startswith(f"{cloud.url}/#s=")

        teacher.press("Plot the class").press("Open this board")
        second.expect_text("Add yourself").press_sliders(["ArrowRight", "ArrowLeft"]).choose(
            "night owl"
        )
        expect(teacher.board).to_have_attribute("data-points", "1")
        assert teacher.wait_until_idle().points == [(7.1, 2.9, 1)] and second.expect_text(
            "You are on the board"
        )
        assert teacher.press("Undo the round").points == [] and cloud.redirected == []
        for visitor in (teacher, first, second):
            visitor.close_tab()


@pytest.mark.slow
def test_a_class_survives_reloads_a_lost_network_and_a_restart(visit):
    with Server() as server, Relay(server, round_trip=0.05) as relay:
        teacher = visit(url=f"{relay.url}/lessons?lesson=vote", kind=Visitor).wait_until_ready()
        path = start_class(teacher)
        phones = first, second, third = [visit(url=relay.url + path, kind=Phone) for _ in range(3)]
        first.choose("A"), second.choose("B")
        expect_counts(teacher, 3, 2)
        third.context.set_offline(True)
        advance_to_next_question(teacher.press_keys("PageDown", "PageDown"))
        first.expect_text("With k = 5").choose("B").expect_text("Your answer is in").page.reload()
        third.context.set_offline(False)
        third.expect_text("With k = 5").choose("A")
        teacher.page.reload()
        expect_counts(teacher.wait_until_ready(), 3, 2)
        expect(first.page.locator("[aria-pressed=true]")).to_have_text("B")

        third.context.set_offline(True)
        server.__exit__()
        second.expect_text("No connection").choose("B")
        server.__enter__()
        second.expect_text("Your answer is in", timeout=60_000)
        expect_counts(teacher, 3, 3)
        assert teacher.page.get_by_test_id("room").get_attribute("data-join-path") == path
        (
            teacher.wait_until_idle().press_keys("h").expect_text("2 of 3 right"),
            first.expect_text("Right."),
        )
        teacher.press_keys("PageUp")
        while not teacher.press_keys("PageUp").frame["hasPoll"]:
            pass
        teacher.expect_text("With k = 3").expect_text("1 of 2 right")
        close_and_ignore_errors([teacher, *phones], "net::|onnect|No response|status of 40[34]")
        assert "Traceback" not in server.read_log()


def test_bad_requests_and_wrong_codes_get_an_error_status(visit, server):
    phone = (
        visit("join?c=BBBBBB", kind=Phone)
        .expect_text("No class has this code")
        .expect_text("The code on the screen")
    )
    post = phone.context.request.post
    bodies = {"watch": {"key": "BBBBBB"}, "follow": {"code": "B" * 2000}, "answer": {"code": 1}}
    statuses = [
        post(f"{server.url}/knnviz/class/{route}", data=body).status
        for route, body in bodies.items()
    ]
    assert statuses == [403, 413, 400]
    close_and_ignore_errors([phone], "status of 404")


def test_a_loopback_server_warns_that_phones_cannot_join(app):
    app.press("Start a class").expect_text("listens only on this computer")


def test_a_phones_two_tabs_agree_and_a_refused_answer_leaves_the_last_one(visit):
    teacher = visit("lessons?lesson=distance").wait_until_ready()
    phone = visit(start_class(teacher)[1:], kind=Phone).send("9").expect_text("Your answer is in")
    first_tab, phone.page = phone.page, phone.context.new_page()
    phone.page.goto(first_tab.url)
    phone.send("2.24").expect_text("Your answer is in").send("far").expect_text("is not a number")
    expect_counts(teacher, 1, 1)

    teacher.page.get_by_title("Show the QR code").click()
    expect(teacher.press_keys("PageDown").page.locator(".knn-invitation")).to_be_hidden()
    assert teacher.page.locator("[class*=st-key-revealed]").count() == 0
    teacher.press_keys("PageDown", "PageDown").expect_text("1 of 1 right")
    for tab in (first_tab, phone.page):
        expect(tab.get_by_text("Right.", exact=True)).to_be_visible()
        expect(tab.get_by_label("Your answer")).to_have_value("2.24")
    close_and_ignore_errors([phone], "status of 400")
