"""The result of each action is visible, and an outdated result is marked."""

import pytest
from playwright.sync_api import expect

from knnviz.analysis.scores import format_validation_error
from knnviz.scene import edits
from tests.browser.test_screens import PHONE, PROJECTOR, TOUCH, build_scene_path
from tests.scenes import generate_scene
from tests.server import APP, Server

# Frames and the curve each block for as long as their gate file exists.
GATED_APP = """
import time
from pathlib import Path
from knnviz.app.rendering import frame_builder
from knnviz.app.panels import curve

def add_gate(module, name):
    function = vars(module).setdefault("ungated", getattr(module, name))
    def call_when_open(*args, **options):
        while (Path(__file__).parent / name).exists():
            time.sleep(0.02)
        return function(*args, **options)
    setattr(module, name, call_when_open)

add_gate(frame_builder, "render_at_size")
add_gate(curve, "build_curve_figure")
"""
IS_DIMMED = """([selector, expected]) => {
  const element = document.querySelector(selector);
  let opacity = 1;
  for (let e = element; e; e = e.parentElement) opacity *= getComputedStyle(e).opacity;
  return element && opacity < 0.5 === expected;
}"""
BOARD, VERDICT, CURVE = "knn-pane canvas", "knn-vote h2", ".st-key-curve .js-plotly-plot"


def expect_dimmed(app, *dimmed):
    """Wait until, of the board, the verdict and the curve, exactly those in `dimmed` are dimmed."""
    for selector in (BOARD, VERDICT, CURVE):
        app.page.wait_for_function(IS_DIMMED, arg=[selector, selector in dimmed])
    expect(app.page.get_by_test_id("progress")).to_be_visible(visible=bool(dimmed))


def test_outdated_results_are_dimmed_until_each_is_replaced(visit, tmp_path):
    (tmp_path / "gated.py").write_text(GATED_APP + APP.read_text())
    frame_gate, curve_gate = tmp_path / "render_at_size", tmp_path / "build_curve_figure"
    with Server(tmp_path / "gated.py") as server:
        app = visit(url=server.url).wait_until_ready().press("Voting and scaling")
        for change in (app.page.get_by_text("1 / distance").click, app.board.click):
            frame_gate.touch()
            curve_gate.touch()
            change()
            expect_dimmed(app, BOARD, VERDICT, CURVE)
            frame_gate.unlink()
            expect_dimmed(app, CURVE)
            curve_gate.unlink()
            expect_dimmed(app)
            app.wait_until_idle()
        app.close_tab()


def test_phone_shows_results_and_refusals_of_distant_controls(visit):
    phone = visit(
        build_scene_path(generate_scene("gapminder")), **PHONE, **TOUCH
    ).wait_until_ready()
    page, message = phone.page, phone.page.get_by_test_id("message")
    phone.press("Points and classes").fill_field("Name of class 1", "Asia")
    expect(message).to_have_text("Another class is already called Asia.")
    expect(message).to_be_in_viewport(ratio=1)

    phone.press("Voting and scaling").press("1 / distance")
    expect(message).to_contain_text("1/d vote")

    phone.press("Scores")
    for rank in (1, 2):
        phone.press("Next mistake")
        for part in (phone.board, page.locator(VERDICT), page.get_by_text(f"{rank} of ").last):
            expect(part).to_be_in_viewport(ratio=0.99)

    phone.press("Display").press("k-d tree").press("Back")
    for part in (phone.board, page.get_by_role("button", name="Next", exact=True)):
        expect(part).to_be_in_viewport(ratio=0.99)
    expect(page.locator(VERDICT)).to_contain_text("Step ")


@pytest.mark.slow
def test_phone_scrolls_to_an_error_below_the_viewport(visit):
    phone = visit(build_scene_path(generate_scene("words")), **PHONE, **TOUCH).wait_until_ready()
    query_field = phone.page.get_by_role("textbox", name="Query")
    query_field.evaluate("field => field.scrollIntoView({block: 'end'})")
    query_field.fill("A")
    query_field.press("Enter")
    expect(phone.page.get_by_test_id("stAlertContentError")).to_be_in_viewport(ratio=0.99)


@pytest.mark.slow
def test_comparison_keeps_its_current_errors_in_view(visit):
    scene = edits.set_second_model(generate_scene(), "tree")
    app = visit(build_scene_path(scene), **PROJECTOR).wait_until_ready()
    errors = app.page.locator(".knn-error")
    for k in (5, 60):
        app.fill_field("Type k", k)
        scene = edits.set_model(scene, k=k)
        expect(errors).to_have_text([format_validation_error(scene, index) for index in (0, 1)])
    app.drag(app.points[0][:2], (1, 1), release=False)
    expect(errors.last).to_be_hidden()
    app.page.mouse.up()
    expect(errors.last).to_be_visible()
    expect(errors.last).to_be_in_viewport(ratio=1)
    app.press("Compare").press("Add noise features")
    expect(app.page.locator(".st-key-noise-chart")).to_be_in_viewport(ratio=0.9)
    app.press_keys("h")
    expect(errors).to_have_text(["", ""])


@pytest.mark.slow
@pytest.mark.parametrize("screen", [PROJECTOR, PHONE | TOUCH], ids=["projector", "phone"])
@pytest.mark.parametrize("prefix", ["", "Continent of "])
def test_class_buttons_show_what_distinguishes_their_names(visit, screen, prefix):
    scene = generate_scene("gapminder")
    names = [name for _, name in scene.classes]
    for slot, name in scene.classes:
        scene = edits.rename_class(scene, slot, prefix + name)
    if prefix:  # Five prefixes would not fit a phone, even as ellipses.
        scene, names = edits.remove_class(edits.remove_class(scene, 4), 3), names[:3]
    app = visit(build_scene_path(scene), **screen).wait_until_ready()
    labels = app.page.locator("[data-slot] .knn-class > :last-child")
    untruncated = "all => all.filter(e => e.scrollWidth <= e.clientWidth).map(e => e.textContent)"
    assert labels.evaluate_all(untruncated) == names


@pytest.mark.slow
def test_ctrl_z_undoes_an_applied_field_but_only_the_typing_before_that(app):
    name_field = app.press("Points and classes").page.get_by_label("Name of class 1")
    name_field.click()
    app.press_keys("End", "x", "Enter", "y", "Control+z")
    assert app.frame["classes"][0]["name"] == "Ax"
    name_field.fill("Cats")
    app.press_keys("Enter").press_keys("Control+z")
    assert app.frame["classes"][0]["name"] == "Ax"
    expect(name_field).to_have_value("Ax")
    assert app.press_keys("Control+z").frame["classes"][0]["name"] == "A"

    k_field = app.page.get_by_label("Type k")
    k_field.fill("21")
    app.press_keys("Enter").press_keys("Control+z")
    expect(k_field).to_have_value("7")


@pytest.mark.slow
def test_curve_label_covers_the_hover_line(app):
    label = app.page.locator("knn-marker p").first
    expect(label).to_have_css("background-color", "rgb(255, 255, 255)")
