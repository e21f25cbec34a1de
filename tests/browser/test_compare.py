"""Two boards get the room that they need, and the rest stays within reach."""

from playwright.sync_api import expect

from knnviz.scene import edits
from tests.browser.test_screens import FIND_CLIPPED, PROJECTOR, SMALL_PHONE, build_scene_path
from tests.scenes import generate_scene


def test_two_boards_on_a_projector(visit):
    app = visit(
        build_scene_path(edits.set_second_model(generate_scene(), "tree")), **PROJECTOR
    ).wait_until_ready()
    page = app.page
    for model in (0, 1):
        plot = page.get_by_test_id("board").nth(model).bounding_box()
        assert min(plot["width"], plot["height"]) >= 380
        for part in ("knn-pane canvas", "knn-vote h2", "knn-vote > p:not(.knn-unseen)"):
            shown = page.locator(".knn-compare section").nth(model).locator(part).first
            expect(shown).to_be_in_viewport(ratio=0.99)
    assert page.evaluate(FIND_CLIPPED) == []
    page.locator(".st-key-curve").scroll_into_view_if_needed()
    expect(page.locator(".st-key-curve .nsewdrag")).to_be_in_viewport(ratio=0.99)

    app.press("Compare").page.get_by_role("slider", name="Depth").press("ArrowRight")
    expect(page.locator(".knn-compare h3").last).to_have_text("Decision tree, depth 4")
    app.wait_until_idle().press("Add noise features").expect_text("with 20 noise features")
    app.press("Arithmetic").page.set_viewport_size(SMALL_PHONE)
    assert app.wait_until_idle().page.evaluate(FIND_CLIPPED) == []
