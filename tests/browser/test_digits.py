from playwright.sync_api import expect

STEM, BAR = [(0.6, 0.2), (0.5, 0.5), (0.4, 0.8)], [(0.25, 0.2), (0.6, 0.2)]


def draw_stroke(app, locations, release=True):
    """The spots are shares of the pad's side."""
    box = app.page.get_by_test_id("pad").bounding_box()
    first, *rest = [
        (box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in locations
    ]
    app.page.mouse.move(*first)
    app.page.mouse.down()
    for location in rest:
        app.page.mouse.move(*location, steps=4)
    if release:
        app.page.mouse.up()
    return app.wait_until_idle()


def test_the_answer_follows_a_stroke_which_is_undone_learned_and_kept(visit):
    app = visit("beyond").wait_until_ready().expect_text("Prediction: 3")
    draw_stroke(app, [(0.5, 0.2), (0.5, 0.8)], release=False).expect_text("Prediction: 1")
    assert not app.frame["canUndo"]
    app.page.mouse.up()
    draw_stroke(app, BAR)
    assert len(app.frame["digits"]["strokes"]) == 2
    assert len(app.press("Undo").frame["digits"]["strokes"]) == 1
    app.page.get_by_label("The digit that you drew").select_option("9")
    app.press("Add it as").page.reload()
    app.wait_until_ready().page.get_by_role(
        "button", name="Neighbor 1: 9 (yours) at distance 0"
    ).click()
    app.expect_text("0 of 64 pixels differ").page.locator("[data-mistake]").first.click()
    app.expect_text("The true answer")


def test_a_drawing_is_added_once_with_a_chosen_label_then_relabeled_and_removed(visit):
    app = draw_stroke(visit("beyond").wait_until_ready(), BAR + STEM).expect_text("Prediction: 7")
    label = app.page.get_by_label("The digit that you drew")
    add_button = app.page.get_by_role("button", name="Add it as")
    expect(add_button).to_be_disabled()
    label.select_option("4")
    add_button.dblclick()
    app.expect_text("Prediction: 4").press("Your drawings (1): relabel or remove")
    expect(label).to_have_value("")
    app.page.get_by_label("Label of drawing 1").select_option("9")
    draw_stroke(app.expect_text("Prediction: 9").wait_until_idle(), STEM)
    label.select_option("1")
    app.press("Add it as").page.get_by_label("Remove drawing 1").dblclick()
    assert [drawing["slot"] for drawing in app.wait_until_idle().frame["digits"]["drawings"]] == [1]
    expect(app.page.get_by_label("Label of drawing 1")).to_have_value("1")


def test_on_a_phone_it_fits_and_a_drawing_lands_without_previews(visit):
    no_previews = """const usual = fetch;
      window.fetch = (to, ...rest) => /preview$/.test(to) ? Promise.reject() : usual(to, ...rest)"""
    app = visit(
        "beyond", width=390, height=720, has_touch=True, script=no_previews
    ).wait_until_ready()
    draw_stroke(draw_stroke(app, BAR), STEM).expect_text("Prediction: 7")
    for part in (".knn-pad", ".knn-nearest", "knn-vote h2", "knn-vote > p"):
        expect(app.page.locator(part).first).to_be_in_viewport(ratio=0.99)
