from playwright.sync_api import expect


def test_the_nearest_sentences_follow_the_typing_and_outlive_a_reload(visit):
    app = visit("beyond").wait_until_ready().press("Sentences")
    field = app.page.get_by_label("Type a sentence")
    field.fill("zebra ")
    app.expect_text("No known word").expect_text("left out: zebra")
    field.press_sequentially("soup")
    app.expect_text("Prediction: cooking")
    expect(app.page.locator(".st-key-sentences mark").first).to_have_text("soup")

    lines = app.press("Edit the sentences").page.get_by_label("On each line")
    lines.fill("odd: <img src=x> soup\nno topic")
    lines.blur()
    app.expect_text("needs a topic and a sentence")
    lines.fill("odd: <img src=x> soup\neven: tea")
    lines.blur()
    app.expect_text("Prediction: odd").wait_until_idle().page.reload()
    app.wait_until_ready().expect_text("Prediction: odd")
    expect(app.page.locator(".st-key-sentences")).to_contain_text("<img src=x> soup")

    app.press("Edit the sentences").press("Restore the built-in sentences")
    app.expect_text("Prediction: cooking").press("Undo").expect_text("Prediction: odd")
    app.press("Undo").press("Undo")
    expect(field).to_have_value("Will rain stop the football match?")
