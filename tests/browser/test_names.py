from playwright.sync_api import expect

from knnviz.scene import sharing
from knnviz.scene.loading import from_source
from knnviz.scene.options import Source

PEOPLE = f"?s={sharing.to_token(from_source(Source(name='people')))}"


def test_a_name_shows_on_hover_and_in_the_arithmetic(visit):
    app = visit(PEOPLE).wait_until_ready()
    app.page.mouse.move(*app.to_pixels(6.11, 26))
    expect(app.page.locator(".knn-name")).to_have_text("Ben")
    app.page.mouse.move(*app.to_pixels(5.1, 40))
    expect(app.page.locator(".knn-name")).to_have_count(0)
    expect(app.press("Arithmetic").page.locator(".st-key-panels tbody tr").first).to_contain_text(
        "Gus"
    )


def test_a_tap_on_a_named_point_shows_its_name_and_places_nothing(visit):
    app = visit(PEOPLE, width=390, height=720, has_touch=True).wait_until_ready()
    app.page.touchscreen.tap(*app.to_pixels(6.11, 26))
    expect(app.wait_until_idle().page.locator(".knn-name")).to_have_text("Ben")
    expect(app.board).to_have_attribute("data-points", "7")


def test_the_loader_offers_a_column_of_names(app):
    app.upload(
        b"who,x,y,kind\n"
        + b"".join(b"<i>p%d,%d,%d,%c\n" % (n, n % 5, n * n, 97 + n % 2) for n in range(12))
    )
    expect(app.page.get_by_role("combobox", name="Row names")).to_have_value("who")
    assert app.press("Use these 12 rows").frame["picture"]["points"]["names"][3] == "<i>p3"
