from playwright.sync_api import expect


def test_dragging_the_threshold_moves_every_result_before_release(app):
    page = app.press("Scores").press("Move the threshold").page
    matrix, point = page.get_by_label("Confusion matrix"), page.get_by_test_id("roc-point")
    expect(point).to_have_text("accuracy 92.5%")
    regions, location = app.list_marks("Regions"), point.bounding_box()
    box = page.get_by_role("slider", name="Threshold").bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] * 0.1, box["y"] + box["height"] / 2, steps=4)
    expect(app.board).to_have_attribute("data-prediction", "B")
    expect(matrix.locator(".right")).to_have_text(["43", "60"])
    assert app.list_marks("Regions") != regions
    assert point.bounding_box()["x"] > location["x"]
    page.mouse.up()

    app.wait_until_idle().page.reload()
    app.wait_until_ready().expect_text("28.6%, above the")
    expect(matrix.locator(".right")).to_have_text(["43", "60"])
    app.press_keys("Control+z")
    expect(matrix.locator(".right")).to_have_text(["52", "59"])
    app.fill_field("Type the threshold", 30).expect_text("below the 30% threshold")
    app.press("Reset").expect_text("5 of the 7 points nearest to the ? are A.")
