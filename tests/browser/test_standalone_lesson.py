"""The standalone page of a lesson, opened from a file with the network off."""

import random
import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from knnviz.export.standalone.lesson import MAX_BYTES
from knnviz.lessons.course import load_builtin_lessons
from tests.browser.lesson_page import READ_SLIDE, SLIDE, present_lecture

STEPS = {
    f"{name}/{step.name}": step
    for name, lesson in load_builtin_lessons().items()
    for step in lesson.steps
    if lesson.in_lecture
}


@pytest.fixture
def page(browser, lecture_path):
    """The lecture at 1280x720. The test fails if the page logs an error or makes a request."""
    errors, url = [], lecture_path.as_uri()
    with browser.new_context(offline=True, viewport={"width": 1280, "height": 720}) as context:
        page = context.new_page()
        page.on("pageerror", errors.append)
        page.on("console", lambda message: message.type == "error" and errors.append(message))
        page.on("request", lambda request: request.url.startswith(url) or errors.append(request))
        page.goto(url)
        page.locator(SLIDE).wait_for()
        yield page
    assert errors == []


def open_slide(page, name):
    """Open the slide `name` through the reading view, and return its locator."""
    page.get_by_role("button", name="Reading view").click()
    page.locator("article .link").nth(list(STEPS).index(name)).click()
    page.evaluate(READ_SLIDE)
    return page.locator(SLIDE)


def click_board(slide, name, x, y):
    (left, right), (bottom, top) = STEPS[name].scene.ranges[:2]
    board = slide.get_by_test_id("board")
    side = board.bounding_box()["width"]
    board.click(
        position={"x": side * (x - left) / (right - left), "y": side * (top - y) / (top - bottom)}
    )


def test_the_lecture_runs_from_its_file(page, lecture_path):
    assert lecture_path.stat().st_size < MAX_BYTES
    present_lecture(lambda: page.keyboard.press("PageDown"), lambda: page.evaluate(READ_SLIDE))


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_slides_and_reading_view_have_no_axe_violation(page, scheme):
    def list_violations(axe):
        violations = axe.run(page).response["violations"]
        return [(item["id"], node["html"][:120]) for item in violations for node in item["nodes"]]

    page.emulate_media(color_scheme=scheme)
    violations, loaded_axe = list_violations(Axe()), Axe("'loaded'")
    names_by_kind = {
        (step.exhibit is None, type(step.answer), "fold" in step.controls): name
        for name, step in STEPS.items()
    }
    for name in list(names_by_kind.values())[scheme == "dark" :: 2]:
        open_slide(page, name)
        violations += list_violations(loaded_axe)
        page.keyboard.press("h")
        violations += list_violations(loaded_axe)
    page.get_by_role("button", name="Reading view").click()
    page.get_by_label("Show answers").check()
    assert sorted(set(violations + list_violations(loaded_axe))) == []


def test_random_walk_keeps_the_slide_drawn_and_restorable(page):
    rng, positions = random.Random(1), set()
    for index in range(150):
        targets = page.locator(f"{SLIDE} :is(button:enabled, input, [data-testid=board])")
        if rng.random() < 0.5 and (visible := targets.locator("visible=true").all()):
            rng.choice(visible).click()
        else:
            keys = ["PageDown", "PageUp", "h", "]"]
            page.keyboard.press(rng.choices(keys, [12, 1, 1, 1])[0])
        state = page.evaluate(READ_SLIDE)
        step = list(STEPS.values())[int(state["position"].split()[1]) - 1]
        assert (state["hasFigure"], state["hasOverflow"]) == (step.has_figure, False), state
        positions.add(state["position"])
        if index % 25 == 0:
            text = page.locator(SLIDE).inner_text()
            page.reload()
            assert page.evaluate(READ_SLIDE) == state
            expect(page.locator(SLIDE)).to_have_text(text, use_inner_text=True)
    assert len(positions) > 15


def test_changing_the_board_withdraws_the_reveal(page):
    slide = open_slide(page, "vote/five")
    board, feedback = slide.get_by_test_id("board"), slide.locator(".feedback")
    expect(slide.get_by_role("slider", name="k")).to_be_hidden()
    slide.get_by_role("button", name="A", exact=True).click()
    expect(feedback).to_contain_text("Not right. You said: A. Answer: B")
    slide.get_by_role("slider", name="k").press("Home")
    page.reload()
    expect(board).to_have_attribute("data-prediction", "A")
    expect(feedback).to_be_hidden()
    slide.get_by_role("button", name="Reset the board").click()
    expect(board).to_have_attribute("data-prediction", "B")
    expect(feedback).to_be_visible()
    click_board(slide, "vote/five", 1, 6)
    expect(board).to_have_attribute("data-prediction", "A")
    expect(feedback).to_be_hidden()


def test_number_is_marked_or_refused(page):
    slide = open_slide(page, "distance/euclidean")
    for text, outcome in [("√5", "right"), ("2,29", "right"), ("2.3", "wrong")]:
        slide.get_by_label("Your answer").fill(text)
        page.keyboard.press("Enter")
        expect(slide.locator(".feedback")).to_have_attribute("data-outcome", outcome)
        page.keyboard.press("PageUp")
    slide.get_by_label("Your answer").fill("<b>two</b>")
    page.keyboard.press("Enter")
    expect(slide.get_by_role("alert")).to_contain_text('This page cannot read "<b>two</b>".')
    expect(slide.locator(".feedback")).to_be_hidden()


def test_location_is_marked(page):
    slide = open_slide(page, "scaling/raw")
    for location, outcome in [((18000, 55), "wrong"), ((18100, 70), "right")]:
        expect(slide.get_by_role("button", name="Check")).to_be_disabled()
        click_board(slide, "scaling/raw", *location)
        slide.get_by_role("button", name="Check").click()
        expect(slide.locator(".feedback")).to_have_attribute("data-outcome", outcome)
        page.keyboard.press("h")


def test_reading_view_links_terms_and_prints_answers_on_request(page):
    page.set_viewport_size({"width": 390, "height": 844})
    open_slide(page, "vote/three").get_by_role("link", name="query").click()
    expect(page.locator("#definition dt")).to_have_text(re.compile("query", re.IGNORECASE))
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Reading view").click()
    page.reload()
    article = page.locator("article").nth(list(STEPS).index("vote/three"))
    expect(article).to_be_in_viewport(ratio=0.5)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    article.get_by_role("link", name="query").click()
    expect(page.locator("#term-query")).to_be_in_viewport()
    for shows_answers in (False, True):
        page.emulate_media(media="screen")
        page.get_by_label("Show answers").set_checked(shows_answers)
        page.emulate_media(media="print")
        expect(article.get_by_text("A wins, by 2 votes to 1")).to_be_visible(visible=shows_answers)
        description = article.get_by_role("img", name="A board of").get_attribute("aria-label")
        assert ("Predict" in description) == shows_answers


def test_a_slide_downloads_its_lesson(visit):
    teacher = visit("lessons?lesson=hamming").wait_until_ready()
    assert "<title>Hamming distance</title>" in teacher.download("Download this lesson").read_text()
