"""A student's phone in a class, and the teacher's counts."""

import copy

from playwright.sync_api import expect

from tests.driver import Visitor


class Phone(Visitor):
    def __init__(self, browser, url, **options):
        super().__init__(browser, url, 390, 720, has_touch=True, **options)

    def choose(self, option):
        self.page.get_by_test_id("choice").filter(has_text=option).first.tap()
        return self

    def send(self, text):
        self.page.get_by_label("Your answer").fill(text)
        self.page.get_by_role("button", name="Send").tap()
        return self

    def tap(self, x_fraction, y_fraction):
        """At these shares of the board."""
        plot = self.page.locator("#plot")
        self.page.wait_for_function("document.getElementById('picture').complete")
        box = plot.bounding_box()
        plot.tap(position={"x": x_fraction * box["width"], "y": (1 - y_fraction) * box["height"]})
        return self

    @property
    def figure(self):
        """The frame of the revealed scene's figure."""
        return self.page.frame_locator("#viewer iframe")

    def open_figure(self):
        self.page.get_by_role("link", name="Explore this scene").tap()
        expect(self.figure.get_by_test_id("board").first).to_have_attribute("data-pending", "0")
        return self

    def get_playground_url(self):
        link = self.figure.get_by_role("link", name="Open in the playground")
        return link.evaluate("link => link.href")

    def press_sliders(self, keys):
        """One key for each axis."""
        self.page.get_by_text("Or use sliders").press("Enter")
        for slider, key in zip(self.page.get_by_role("slider").all(), keys, strict=True):
            slider.press(key)
        return self


def open_tab(visitor, url=None, is_duplicate=False):
    """Return a visitor for another tab of the same browser, at `url` or else the same URL."""
    source = visitor._tab
    tab = copy.copy(visitor)
    if is_duplicate:  # Like the browser's Duplicate, this copies sessionStorage.
        source.wait_for_timeout(400)  # The snapshot is written 300 ms after the last frame.
        with visitor.context.expect_page() as opened:
            source.evaluate("void open(location.href)")
        page = opened.value
    else:
        page = visitor.context.new_page()
        page.goto(url or source.url)
    page.set_viewport_size(source.viewport_size)
    page.on("pageerror", lambda error: visitor.errors.append(str(error)))
    tab.page = tab._tab = page
    tab.board = page.get_by_test_id("board").first
    return tab


def expect_counts(teacher, joined, answered):
    room = teacher.page.get_by_test_id("room")
    expect(room).to_have_attribute("data-joined", str(joined))
    expect(room).to_have_attribute("data-answered", str(answered))


def start_class(teacher):
    """Returns the path that phones join at, with the QR code put away."""
    teacher.press("Start a class")
    expect(teacher.page.locator(".knn-invitation img")).to_be_visible()
    teacher.press_keys("Escape")
    return teacher.page.get_by_test_id("room").get_attribute("data-join-path")


def skip_to_next_question(teacher):
    """Press Next until a slide asks the class a question."""
    while not teacher.press("Next").frame["hasPoll"]:
        pass
    return teacher
