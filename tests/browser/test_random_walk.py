"""A seeded walk over every control and gesture, checking at each step that the page agrees."""

import base64
import io
import random
import re

import msgspec
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from knnviz.analysis.fit import create_displayed_fit
from knnviz.app.ui.share_links import EMBED_PARAMETER
from knnviz.drawing.marks import Regions
from knnviz.drawing.palette import CLASS_COLORS
from knnviz.fast.raster.grid import Grid
from knnviz.scene import sharing
from tests.browser.test_own_data import paste_cells
from tests.browser.test_screens import build_scene_path
from tests.drawing.test_regions import compute_winding_numbers
from tests.scenes import generate_table

STEP_COUNT = 70
CONTROLS = ":is(.st-key-controls, .st-key-panels, knn-toolbar)"
STREAMLIT_BUTTONS = "[aria-label^=Help], [aria-label=Open], [aria-label=Fullscreen]"
DRAWERS = ["Points and classes", "Voting and scaling", "Validation", "Compare", "Display"]
OPENS_A_DIALOG = re.compile(
    "Share|Export|own data|file or columns|as a table|Predict new rows|Plot the class"
)


class Walker:
    drawers = DRAWERS

    def __init__(self, app, seed):
        self.app, self.page, self.rng = app, app.page, random.Random(seed)

    def pick_element(self, selector):
        elements = self.page.locator(selector).locator("visible=true").all()
        return self.rng.choice(elements) if elements else None

    def open_drawers(self):
        for drawer in self.drawers:
            self.app.press(drawer)

    def pick_location(self):
        points = self.app.points
        if points and self.rng.random() < 0.5:
            return self.rng.choice(points)[:2]
        ranges = [axis["limits"] for axis in self.app.frame["picture"]["axes"]]
        return [low + (high - low) * self.rng.uniform(0.02, 0.98) for low, high in ranges]

    def click_board(self):
        self.app.click(*self.pick_location(), button=self.rng.choice(["left", "left", "right"]))

    def drag_on_board(self):
        self.app.drag(self.pick_location(), self.pick_location())

    def press_key(self):
        self.app.board.focus()
        keys = [
            "ArrowLeft",
            "Shift+ArrowUp",
            "Enter",
            "Delete",
            "[",
            "]",
            "2",
            "Control+z",
            "Control+y",
        ]
        self.app.press_keys(self.rng.choice(keys))

    def click_button(self):
        button = self.pick_element(
            f"{CONTROLS} :is(button:enabled:not({STREAMLIT_BUTTONS}), .stCheckbox label)"
        )
        text = button.text_content()
        button.click()
        if OPENS_A_DIALOG.search(text):
            self.page.get_by_role("dialog").get_by_role("button", name="Close").click()
        elif text == "Present":
            self.app.wait_until_idle().press("Present")
            self.open_drawers()  # Present removes the controls, which come back collapsed.
        elif text == "Start a class":  # Its QR code would consume the next key.
            self.page.locator(".knn-invitation img").wait_for()
            self.app.press_keys("Escape")

    def select_option(self):
        menu = self.pick_element(f"{CONTROLS} [role=combobox]")
        menu.scroll_into_view_if_needed()
        self.app.wait_until_idle()  # Scrolling closes a menu.
        menu.press("ArrowDown")
        self.page.get_by_role("option").first.wait_for()
        self.pick_element("[role=option]").click()

    def move_slider(self):
        self.pick_element(f"{CONTROLS} input[type=range]").press(
            self.rng.choice(["Home", "End", "ArrowRight"])
        )

    def fill_field(self):
        field = self.pick_element(
            ":is(.st-key-controls, knn-vote) :is(input[type=number], .stTextInput input)"
        )
        field.fill(str(self.rng.choice([4, 9, 30])))
        field.press("Enter")
        field.blur()

    def run_action(self):
        actions = [
            self.click_board,
            self.drag_on_board,
            self.press_key,
            self.click_button,
            self.select_option,
            self.move_slider,
            self.fill_field,
        ]
        self.rng.choices(actions, [3, 3, 2, 7, 3, 2, 1])[0]()
        self.app.wait_until_idle()


class TableWalker(Walker):
    drawers = ("Features", "Voting and scaling", "Validation")

    def apply_tuning(self):
        self.app.press("Tuning")
        if drawer := self.pick_element(".st-key-panels details:not([open]) summary"):
            drawer.click()
        self.app.wait_until_idle()
        if button := self.pick_element(".st-key-panels button:enabled:has-text('Use the best')"):
            button.click()

    def move_threshold(self):
        if not self.page.get_by_role("radio", name="Threshold").count():
            self.app.press("Scores").press("Move the threshold")
        self.app.press("Threshold").fill_field("Type the threshold", self.rng.randint(1, 100))

    def click_button(self):
        button = self.pick_element(".st-key-controls [data-testid=stButtonGroup] button:enabled")
        if button.text_content() not in ("Digits", "Sentences", "Words", "Tables"):
            button.click()

    def select_option(self):
        menu, options = self.rng.choice(
            [
                ("Score", ["Accuracy", "Precision", "Recall", "F1", "ROC AUC"]),
                ("Validation method", ["Leave one out", "Cross-validation folds", "Train"]),
            ]
        )
        self.app.select_option(menu, self.rng.choice(options))

    def run_action(self):
        actions = [self.click_button, self.select_option, self.move_slider]
        actions += [self.apply_tuning, self.move_threshold, self.undo_edit]
        self.rng.choices(actions, [4, 2, 2, 2, 2, 1])[0]()
        self.app.wait_until_idle()

    def undo_edit(self):
        self.page.evaluate("document.activeElement.blur()")
        self.app.press_keys("Control+z")


def read_scene(app):
    app.page.wait_for_function("knnviz.link.frame.token")  # It lags a query that is moving.
    return sharing.from_snapshot_token(app.frame["token"])


def predict_class_name(scene):
    return scene.get_class_name(create_displayed_fit(scene).predict(np.array([scene.query]))[0])


def decode_drawn_slots(frame, scene):
    """Each pixel's slot, from the outlines or, on a very busy board, from the image."""
    drawn = frame["picture"]["panes"][0]["inside"]
    if drawn[0]["type"] == "Image":
        layer = drawn[scene.view.shading == "share"]["png"]
        return np.asarray(Image.open(io.BytesIO(base64.b64decode(layer))))[::-1] // 32
    mark = msgspec.convert(drawn[0], Regions)
    return sum(
        compute_winding_numbers(mark, area) * CLASS_COLORS.index(area.pen.fill)
        for area in mark.areas
    )


def get_region_under_query(frame, scene):
    """The slot that the board shows there, and the model's answer at that pixel's center."""
    slots = decode_drawn_slots(frame, scene)
    assert slots.shape == (512, 512)
    low, high = np.array(scene.ranges).T
    column, row = ((scene.query - low) / (high - low) * 512).astype(int).clip(0, 511)
    center = Grid(*scene.ranges, 512).compute_points(np.array([row]), np.array([column]))
    return slots[row, column], create_displayed_fit(scene).predict(center)[0]


def assert_agreement(app):
    if app.frame["picture"].get("isBare"):  # There is no verdict to check without the query.
        app.press("Query", ".st-key-controls")
    scene, frame = read_scene(app), app.frame
    prediction = app.board.get_attribute("data-prediction")
    assert int(app.board.get_attribute("data-points")) == len(scene.points)
    if not len(create_displayed_fit(scene).rows):
        assert prediction == ""
        return
    assert (
        app.page.locator("knn-vote h2")
        .locator("visible=true")
        .first.inner_text()
        .endswith(prediction)
    )
    if scene.classes:
        assert predict_class_name(scene) == prediction
        if scene.view.shading in ("regions", "share"):
            shown, predicted = get_region_under_query(frame, scene)
            assert shown == predicted, frame["token"]
    if scene.view.panel != "arithmetic":
        app.press("Arithmetic")
    app.expect_text(f"{prediction} wins." if scene.classes else "Mean:")
    if scene.is_regression:
        sums = app.page.locator(".st-key-panels p annotation").first.text_content()
        assert sums.endswith(f"= {prediction}")


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1, 2])
def test_verdict_region_and_arithmetic_always_agree(app, seed):
    walker = Walker(app, seed)
    walker.open_drawers()
    for _ in range(STEP_COUNT):
        walker.run_action()
        assert_agreement(app)


@pytest.mark.slow
def test_table_verdict_and_new_row_predictions_always_agree(visit):
    app = visit(build_scene_path(generate_table(60, 4))).wait_until_ready()
    walker = TableWalker(app, seed=1)
    walker.open_drawers()
    for index in range(1, 31):
        walker.run_action()
        scene = read_scene(app)
        expected = predict_class_name(scene)
        expect(app.page.locator("knn-vote h2").first).to_have_text(f"Prediction: {expected}")
        if index % 10 == 0:  # A file with the query as its only row, labeled with the verdict.
            names = ",".join(column.name for column in scene.columns)
            text = f"{names},y\n{','.join(map(str, scene.query))},{expected}"
            paste_cells(app.press("Predict new rows"), text).press_keys("Control+Enter")
            app.expect_text("on the file's labels is 0%").press("Close", "[role=dialog]")


@pytest.mark.slow
def test_embedded_verdict_always_matches_the_engine(visit):
    app = visit(f"?embed=true&{EMBED_PARAMETER}=1").expect_text("Prediction:").wait_until_idle()
    expect(app.board).to_be_in_viewport(ratio=1)  # The frame is wider than the embed code makes it.
    walker = Walker(app, seed=1)
    for _ in range(20):
        walker.rng.choice([walker.click_board, walker.drag_on_board, walker.press_key])()
        scene = read_scene(app)
        expect(app.board).to_have_attribute("data-points", str(len(scene.points)))
        expect(app.board).to_have_attribute("data-prediction", predict_class_name(scene))
