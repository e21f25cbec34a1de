"""Drives the app in a browser, with real pointer and key events."""

import io
import json
import os
import re
import shutil
import time
from contextlib import contextmanager

import numpy as np
import pytest
from playwright.sync_api import TimeoutError as PlaywrightTimeoutError
from playwright.sync_api import expect, sync_playwright

from knnviz.data.catalog import BOARD_TITLES, FEATURED, get_short_title

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
OFFLINE_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]

# A click can miss what is below a drawer while it slides, so drawers open and close at once.
SKIP_DRAWER_ANIMATIONS = """{
  const animate = Element.prototype.animate;
  Element.prototype.animate = function (...parameters) {
    const animation = animate.apply(this, parameters);
    if (this.matches("details")) animation.effect.updateTiming({ duration: 0 });
    return animation;
  };
}"""
# Playwright polls until the page's scripts have loaded, and then awaits the promise.
WAIT_UNTIL_IDLE = "() => window.knnviz?.waitUntilIdle()"

expect.set_options(timeout=15_000)


def require_program(*names):
    """Return the path of the first of `names` on PATH. Without any, skip, or fail in CI."""
    if path := next(filter(None, map(shutil.which, names)), None):
        return path
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{names[0]} is not on PATH.")


@contextmanager
def launch_browser(*flags):
    path = require_program(*BROWSERS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=[*OFFLINE_FLAGS, *flags])


def build_csv(row_count, feature_count, seed=0):
    values = np.random.RandomState(seed).randn(row_count, feature_count + 1)
    values[:, -1] = values[:, 0] > 0
    file = io.BytesIO()
    names = ",".join([*(f"f{index}" for index in range(feature_count)), "class"])
    np.savetxt(file, values, "%.5g", ",", header=names, comments="")
    return file.getvalue()


class Visitor:
    def __init__(
        self, browser, url, width=1366, height=768, script=None, color_scheme="light", **options
    ):
        self.context = browser.new_context(**options)
        self.page = self._tab = page = self.context.new_page()
        page.set_viewport_size({"width": width, "height": height})
        page.emulate_media(color_scheme=color_scheme)
        page.set_default_timeout(15_000)
        self.errors, self.requests = [], []
        page.on("console", self._record_console_error)
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("request", lambda request: self.requests.append(request.url))
        page.add_init_script(SKIP_DRAWER_ANIMATIONS)
        if script:
            page.add_init_script(script)
        self.board = page.get_by_test_id("board").first
        page.goto(url)

    def close_tab(self):
        """Closes the tab, as it must be before its server stops."""
        self._tab.close()

    def _record_console_error(self, message):
        # On any page but the first, Streamlit looks for its server under the page's own path first.
        is_probe = re.search(
            r"/(beyond|lessons|practice)/_stcore/(health|host-config)$", message.location["url"]
        )
        if message.type == "error" and not is_probe:
            self.errors.append(message.text)

    @property
    def frame(self):
        return self._evaluate_json("knnviz.link.frame")

    def _evaluate_json(self, expression):
        """As JSON, since Playwright's own way of passing a large value is slow."""
        return json.loads(self.page.evaluate(f"JSON.stringify({expression})"))

    @property
    def points(self):
        points = self.frame["picture"]["points"]
        return list(zip(points["x"], points["y"], points["style"], strict=True))

    def list_marks(self, kind):
        """Those of one type on the first pane."""
        pane = self.frame["picture"]["panes"][0]
        return [mark for mark in pane["inside"] + pane["above"] if mark["type"] == kind]

    def wait_until_idle(self):
        """Waits until Python has confirmed everything, and the whole page has caught up."""
        try:
            self.page.wait_for_function(WAIT_UNTIL_IDLE, polling=20, timeout=60_000)
        except PlaywrightTimeoutError as error:
            error.add_note(f"Pending work: {self.page.evaluate('window.knnviz?.getPendingWork()')}")
            raise
        expect(self.page.get_by_test_id("stException")).to_have_count(0)
        return self

    def wait_until(self, is_true):
        """For what a route's handler notes. Handlers run only while Playwright waits."""
        deadline = time.monotonic() + 15
        while not is_true():
            assert time.monotonic() < deadline
            self.page.wait_for_timeout(10)
        return self

    def wait_until_ready(self):
        expect(self.page.locator("knn-vote h2, .st-key-contents").first).to_be_attached()
        expect(self.page.locator(".st-key-share-row")).to_be_attached()  # It follows the board.
        return self.wait_until_idle()

    def to_pixels(self, x, y, pane=0):
        box = self.page.get_by_test_id("board").nth(pane).bounding_box()
        axes = self._evaluate_json("knnviz.link.frame.picture.axes")
        (left, right), (bottom, top) = (axis["limits"] for axis in axes)
        x_fraction, y_fraction = (x - left) / (right - left), (top - y) / (top - bottom)
        return box["x"] + x_fraction * box["width"], box["y"] + y_fraction * box["height"]

    def click(self, x, y, pane=0, **options):
        self.page.mouse.click(*self.to_pixels(x, y, pane), **options)
        return self.wait_until_idle()

    def drag(self, start, end, release=True):
        self.page.mouse.move(*self.to_pixels(*start))
        self.page.mouse.down()
        self.page.mouse.move(*self.to_pixels(*end), steps=8)
        if release:
            self.page.mouse.up()
        return self.wait_until_idle()

    def press(self, name, within="body"):
        """Clicks the button, pill, tab or drawer with this name."""
        scope = self.page.locator(within)
        by_text = scope.get_by_text(name, exact=True).or_(
            scope.get_by_role("button", name=name, exact=True)
        )
        by_text.locator("visible=true").first.click()
        return self.wait_until_idle()

    def pick_thumbnail(self, title):
        """Leaves the drawer of data sets as it was."""
        name = next(name for name in BOARD_TITLES if BOARD_TITLES[name] == title)
        thumbnail = self.page.get_by_role("radio", name=get_short_title(name), exact=True)
        is_in_drawer = name not in FEATURED and not thumbnail.is_visible()
        if is_in_drawer:
            self.press("More data sets")
        thumbnail.click()
        self.expect_text(f"Data: {title}").wait_until_idle()
        return self.press("More data sets") if is_in_drawer else self

    def select_option(self, menu, option):
        if menu == "Data" and option in BOARD_TITLES.values():
            return self.pick_thumbnail(option)
        field = self.page.get_by_role("combobox", name=menu).first
        # Scrolling closes a menu. While a drawer opens, the field moves, and a click scrolls again.
        self.page.wait_for_function("document.getAnimations().length === 0")
        field.evaluate("field => field.scrollIntoView({block: 'center'})")
        self.wait_until_idle()
        field.click()
        self.page.keyboard.press("Control+a")
        self.page.keyboard.type(option)
        self.page.get_by_role("option", name=option).first.click()
        return self.wait_until_idle()

    def fill_field(self, label, value):
        field = self.page.get_by_label(label).locator("visible=true").first
        field.fill(str(value))
        field.press("Enter")
        field.blur()
        return self.wait_until_idle()

    def press_keys(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
        return self.wait_until_idle()

    @property
    def link(self):
        return self.page.get_by_role("textbox", name="The link").input_value()

    def download(self, label):
        with self.page.expect_download(timeout=60_000) as started:
            self.page.get_by_role("button", name=label).click()
        return started.value.path()

    def upload(self, data, button="Load your own data", name="waren.csv"):
        if button:
            self.press(button)
        file = {"name": name, "mimeType": "text/csv", "buffer": data}
        self.page.locator("input[type=file]").set_input_files(file)
        return self

    def edit_cell(self, row, column, text):
        """In the table editor, counting from the first feature."""
        grid = self.page.get_by_test_id("data-grid-canvas").bounding_box()
        x_fraction = grid["x"] + 130 + (grid["width"] - 130) * (column + 0.3) / 3
        self.page.mouse.move(x_fraction, grid["y"] + 50 + 33 * row, steps=3)
        self.wait_until_idle().page.mouse.click(x_fraction, grid["y"] + 50 + 33 * row)
        self.wait_until_idle().press_keys("Enter")
        self.page.locator("#portal :is(input, textarea)").fill(text)
        self.press_keys("Enter")
        # Streamlit debounces the editor's changes by 150 ms, with a timer that the page can't see.
        self.page.evaluate("new Promise((resolve) => setTimeout(resolve, 250))")
        return self.wait_until_idle()

    def expect_text(self, text, timeout=None):
        shown = self.page.get_by_text(text).locator("visible=true").first
        expect(shown).to_be_visible(timeout=timeout)
        return self
