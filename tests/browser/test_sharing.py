import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from knnviz.drawing import palette
from knnviz.scene import sharing
from tests.scenes import build_scene, generate_scene
from tests.server import APP, Server

TRACK_SOCKETS = """
const Native = WebSocket;
window.WebSocket = class extends Native {
  constructor(...args) { super(...args); window.socket = this; }
};
"""


def test_a_locked_link_restores_the_scene_on_another_server(app, visit, server):
    app.click(1, 1).press("Manhattan").press("Share").press("data").press(
        "validation", "[role=dialog]"
    )
    expect(app.page.get_by_alt_text("The link as a QR code")).to_be_visible()
    with Server(APP, "--server.baseUrlPath", "class/knn") as other:
        link = app.link.replace(server.url, f"{other.url}/class/knn")
        student = visit(url=f"{link}&embed=true").wait_until_ready()
        assert student.frame["picture"] == app.frame["picture"]
        expect(student.page.get_by_role("radio", name="Moons")).to_have_count(0)
        student.expect_text("Validation: leave-one-out")
        assert len(student.click(2, 2).points) == 121
        assert student.press("Share").link.startswith(f"{other.url}/class/knn")
        student.close_tab()


def test_a_reload_and_a_change_of_page_lose_nothing(app):
    entries = app.page.evaluate("history.length")
    drawn = app.click(1, 1).click(2, 1).press("More distances").press("Chebyshev").frame["picture"]
    assert app.page.evaluate("[history.length, location.search]") == [entries, ""]
    assert app.press("Lessons").press("Playground").frame["picture"] == drawn
    app.press("Practice").page.reload()
    assert (
        app.expect_text("Your answer").press("Playground").wait_until_ready().frame["picture"]
        == drawn
    )
    expect(app.page.get_by_role("radio", name="Chebyshev")).to_be_checked()


def test_a_reload_keeps_what_was_drawn_on_a_link_but_a_new_link_wins(visit, server):
    app = visit(f"?s={sharing.to_token(generate_scene(size=10))}").wait_until_ready().click(1, 1)
    app.page.reload()
    assert len(app.wait_until_ready().points) == 11
    app.page.goto(f"{server.url}/?s={sharing.to_token(generate_scene(size=30))}")
    assert len(app.wait_until_ready().points) == 30
    assert len(app.press("Undo").points) == 11


def test_going_back_to_a_link_after_a_reload_keeps_the_drawing(visit):
    app = (
        visit(f"?s={sharing.to_token(generate_scene(size=10))}")
        .wait_until_ready()
        .click(1, 1)
        .press("Lessons")
    )
    app.page.reload()
    app.wait_until_ready().page.go_back()
    assert len(app.expect_text("Points and classes").wait_until_idle().points) == 11


def test_practice_keeps_its_exercise_over_a_reload(visit):
    app = (
        visit("practice?exercise=vote&seed=5")
        .expect_text("Your answer")
        .wait_until_idle()
        .press("Next exercise")
    )
    app.page.reload()
    expect(app.page.get_by_label("Exercise number")).to_have_value("6")


def test_a_dropped_connection_loses_nothing(visit):
    app = visit(script=TRACK_SOCKETS).wait_until_ready().click(1, 1)
    location = app.to_pixels(2, 1)
    # The edit is lost on its way.
    app.page.evaluate("() => { socket.send = () => socket.close() }")
    app.page.mouse.click(*location)
    expect(app.board).to_have_attribute("data-points", "122")
    app.errors[:] = [error for error in app.errors if "when disconnected" not in error]


@pytest.mark.parametrize("last_run", ["fragment", "whole page"])
def test_a_restart_of_the_server_loses_nothing(visit, last_run):
    with Server() as server:
        app = visit(url=server.url).wait_until_ready().click(1, 1).click(2, 1)
        if last_run == "whole page":
            app.press("Manhattan")
        drawn, location = app.points, app.to_pixels(3, 1)
    state = app.page.get_by_test_id("stApp")
    expect(state).not_to_have_attribute("data-test-connection-state", "CONNECTED")
    app.page.mouse.click(*location)
    with server:
        expect(app.board).to_have_attribute("data-points", "123", timeout=40_000)
        assert app.wait_until_idle().points[:-1] == drawn
        app.close_tab()
    app.errors.clear()  # The browser logs each failed attempt to reconnect.


def test_a_truncated_link_gets_an_error_and_a_working_page(visit):
    app = (
        visit(f"?s={sharing.to_token(generate_scene())[:200]}")
        .wait_until_ready()
        .expect_text("truncated")
    )
    assert len(app.press("Close").click(1, 1).points) == 121


def test_a_large_scene_is_shared_as_a_file_and_opens_on_its_own_page(app, visit):
    app.press("Points and classes").fill_field("Points", 3000).press("Share").expect_text(
        "too large for a link"
    )
    file = app.download("Save as a scene file")
    other = visit("beyond").wait_until_ready().press("Share")
    other.page.locator("input[type=file]").set_input_files(file)
    expect(other.board).to_have_attribute("data-points", "3000")


def test_links_work_on_every_page(visit):
    words = (
        visit("beyond").wait_until_ready().press("Words").fill_field("Query", "ABCE").press("Share")
    )
    visit(url=words.link).expect_text("Prediction: class 1")
    visit("lessons?lesson=vote&step=2").wait_until_ready().expect_text("What happens at k = 4?")
    practice = (
        visit("practice?exercise=mean&seed=8").expect_text("what value is predicted").press("Share")
    )
    assert practice.link.endswith("/#page=practice&exercise=mean&seed=8")


def test_presenting_enlarges_and_a_key_hides_the_answer(app):
    size = "e => parseFloat(getComputedStyle(e).fontSize)"
    before = app.page.locator("knn-vote h2").evaluate(size)
    assert app.press("Present").page.locator("knn-vote h2").evaluate(size) > 1.3 * before
    expect(app.page.get_by_role("radio", name="Moons")).to_have_count(0)
    assert app.list_marks("Regions")
    assert (
        app.press_keys("h").expect_text("Your guess?").list_marks("Regions")
        == app.list_marks("Image")
        == []
    )
    app.press_keys("h").expect_text("Prediction: A")


def test_exports_download(app):
    app.press("Export")
    assert "(n_neighbors=7)" in app.download("A scikit-learn script").read_text()
    app.press_keys("Escape").press("Practice").press("Worksheets")
    assert app.download("The answer key").read_text().count("<section>") == 4
    app.press_keys("Escape").press("Question bank").fill_field("Variants of each", 2)
    assert app.download("Moodle").read_text().count("<questiontext") == 12


def test_the_link_is_copied_by_keyboard(visit):
    app = visit(permissions=["clipboard-read"]).wait_until_ready()
    shown = app.press("Share").link
    app.page.get_by_role("button", name="Copy the link").press("Enter")
    assert app.expect_text("Copied").page.evaluate("navigator.clipboard.readText()") == shown


def test_a_link_to_this_computer_says_what_to_do(app):
    app.press("Share").expect_text("opens only on this computer")


def test_locked_settings_are_shown(visit):
    link = (
        visit()
        .wait_until_ready()
        .press("Share")
        .press("model")
        .press("Hide the answer until it is revealed")
        .link
    )
    student = (
        visit(url=link)
        .wait_until_ready()
        .expect_text("k = 7, Euclidean")
        .expect_text("Your guess?")
    )
    expect(student.page.locator("knn-k")).to_have_count(0)


def test_escape_closes_export_after_a_download(app):
    for label in ("The points, as CSV", "A scikit-learn script") * 3:
        app.press("Export").download(label)
        app.page.keyboard.press("Escape")
        expect(app.wait_until_idle().page.get_by_role("dialog")).to_have_count(0)


def test_the_png_shows_each_point_where_the_slide_has_it(visit):
    app = visit(
        f"?s={sharing.to_token(build_scene([(2, 8, 0), (8, 2, 1)], k=1))}"
    ).wait_until_ready()
    pixels = np.asarray(Image.open(app.press("Export").download("as a PNG")).convert("RGB"))
    assert pixels.shape == (1080, 1920, 3)
    board = pixels[:, :1080]
    a, b = (
        np.argwhere((board == palette.to_rgb(palette.get_color(s))).all(axis=2)) for s in (0, 1)
    )
    assert (np.median(b, axis=0) - np.median(a, axis=0)) == pytest.approx([570, 570], abs=15)
