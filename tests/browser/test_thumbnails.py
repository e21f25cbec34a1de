"""Choosing data by its picture, and the line that says what kNN is."""

from playwright.sync_api import expect

PICTURE = "(button) => getComputedStyle(button, '::before').backgroundImage"


def test_keys_choose_a_thumbnail_and_undo_goes_back_across_groups(visit):
    app = visit(width=1280, height=720).wait_until_ready()
    line = app.page.get_by_text("kNN predicts the class").bounding_box()
    last_page = app.page.get_by_test_id("stTopNavLink").last.bounding_box()
    assert line["x"] > last_page["x"] + last_page["width"] and line["height"] < 30
    assert app.board.bounding_box()["width"] >= 515
    app.page.get_by_role("radio", name="Moons").focus()
    app.press_keys("ArrowRight", "Space").expect_text("Data: Blobs").press("More data sets")
    thumbnails = app.page.locator("[class*=st-key-sets-]")
    expect(thumbnails.get_by_role("radio", name="Countries")).to_be_visible()
    pictures = [button.evaluate(PICTURE) for button in thumbnails.get_by_role("radio").all()]
    assert len(set(pictures)) == len(pictures) and "none" not in pictures
    chosen = thumbnails.get_by_role("radio", checked=True)
    app.select_option("Data", "Regression: line").expect_text("kNN predicts the value")
    expect(chosen).to_have_text(["Line"])
    app.press("Undo").expect_text("Data: Blobs")
    expect(chosen).to_have_text(["Blobs"])


def test_a_phone_shows_the_line_at_once_and_takes_a_tap(visit):
    phone = visit(width=390, height=720, has_touch=True, is_mobile=True).wait_until_ready()
    expect(phone.page.get_by_text("kNN predicts the class")).to_be_in_viewport(ratio=0.99)
    phone.page.get_by_role("radio", name="Spirals").tap()
    phone.expect_text("Data: Spirals")
