"""A slow board shows a marked, coarse picture, and takes edits until it is exact."""

from playwright.sync_api import expect

from knnviz.scene import edits
from tests.browser.test_screens import build_scene_path
from tests.scenes import generate_scene


def test_coarse_picture_is_marked_until_it_is_refined(visit):
    scene = generate_scene("noise", size=600, classes=8)
    app = visit(
        build_scene_path(edits.set_model(scene, k=200, metric="minkowski", weights="distance"))
    )
    label = app.board.get_by_role("status")
    expect(app.board).to_have_attribute("data-coarse", "true")
    expect(label).to_have_text("Coarse picture, refining…")
    query = app.board.get_attribute("data-query")
    app.board.press("ArrowRight")
    expect(app.board).not_to_have_attribute("data-query", query)
    app.wait_until_idle()
    assert app.board.get_attribute("data-coarse") == "false"
    expect(label).to_be_empty()


def test_ordinary_board_requests_no_refinement(app):
    app.click(3, 3)
    app.wait_until_idle()
    assert app.board.get_attribute("data-coarse") == "false"
    assert not [url for url in app.requests if url.endswith("/refine")]
