"""The app fits a phone and a projector: what matters is in view, stays put, and is not cut off."""

import pytest
from playwright.sync_api import expect

from knnviz.data.words import from_words
from knnviz.scene import edits, sharing
from knnviz.scene.loading import from_dataset
from knnviz.scene.options import Source
from tests.scenes import generate_scene, generate_table

TOUCH = {"has_touch": True, "is_mobile": True}
PHONE = {"width": 390, "height": 720}
SMALL_PHONE = {"width": 360, "height": 640}
PROJECTOR = {"width": 1280, "height": 720}

# Whatever scrolls sideways, and each formula or table that runs past the column that it is in.
FIND_CLIPPED = """() => {
  const isSeen = (e) => e.checkVisibility() && e.clientWidth > 1 && !e.closest('.katex-mathml');
  const scrolls = (e) => /auto|scroll/.test(getComputedStyle(e).overflowX)
    && e.scrollWidth > e.clientWidth + 1;
  const sticksOut = (e) => e.matches('.katex .base, table') && e.getBoundingClientRect().right
    > e.closest('.stElementContainer').getBoundingClientRect().right + 1;
  return [...document.querySelectorAll('body *')]
    .filter((e) => (scrolls(e) || sticksOut(e)) && isSeen(e))
    .map((e) => `${e.tagName} ${e.scrollWidth}px: ${e.textContent.slice(0, 40)}`);
}"""


def build_scene_path(scene):
    token = sharing.to_token(scene)
    assert len(token) <= sharing.MAX_LINK_LENGTH
    return f"?s={token}"


def get_bounding_box(app, selector):
    return app.page.locator(selector).first.bounding_box()


def with_long_names(scene):
    for slot, _ in scene.classes:
        scene = edits.rename_class(scene, slot, f"Chinstrap_penguin number {slot}")
    return scene


def find_clipped_elements(app):
    """On a small phone, and on a projector."""
    clipped = []
    for size in (SMALL_PHONE, PROJECTOR):
        app.page.set_viewport_size(size)
        clipped += [
            (size["width"], part) for part in app.wait_until_idle().page.evaluate(FIND_CLIPPED)
        ]
    return clipped


@pytest.mark.parametrize(
    ("width", "height", "least_side"),
    [(390, 720, 315), (360, 640, 285), (844, 390, 270), (640, 360, 240)],
)
def test_a_phones_first_screen(visit, width, height, least_side):
    phone = visit(width=width, height=height, **TOUCH).wait_until_ready()
    for part in ("knn-pane canvas", "knn-vote h2", "knn-vote > p", "knn-k"):
        expect(phone.page.locator(part).first).to_be_in_viewport(ratio=0.99)
    for name in ("Playground", "Beyond 2D", "Lessons", "Practice"):
        expect(phone.page.get_by_role("link", name=name)).to_be_in_viewport(ratio=0.99)
    assert phone.board.bounding_box()["width"] >= least_side
    for target in phone.page.locator("knn-toolbar button, knn-k input").all():
        size = target.bounding_box()
        assert min(size["width"], size["height"]) >= 32, target.evaluate("e => e.outerHTML")
    phone.page.get_by_role("link", name="Practice").tap()
    phone.expect_text("Your answer").page.get_by_role("link", name="Lessons").tap()
    phone.expect_text("Start the lecture")


@pytest.mark.parametrize(
    ("screen", "presenting"), [(SMALL_PHONE | TOUCH, False), (PROJECTOR, False), (PROJECTOR, True)]
)
def test_more_classes_move_neither_the_board_nor_undo(visit, screen, presenting):
    scene = edits.set_view(with_long_names(generate_scene()), presenting=presenting)
    app = visit(build_scene_path(scene), **screen).wait_until_ready()
    parts = ("[data-testid=board]", "[data-command=undo]", "[data-tool=add]")
    before = [get_bounding_box(app, part) for part in parts]
    classes = app.page.locator("[data-slot]")
    for count in range(3, 9):
        app.page.get_by_role("button", name="Add a class").click()
        expect(classes).to_have_count(count)
        assert [get_bounding_box(app, part) for part in parts] == before
    for button in classes.all():
        assert button.bounding_box()["width"] >= 24
        button.click(trial=True)


# A swipe's last bit of scrolling can arrive some frames late, even after a scrollTo.
WAIT_FOR_SCROLL_END = """async (page, targetOffset) => {
  for (let still = 0, last; still < 6; ) {
    if (targetOffset != null) page.scrollTo(0, targetOffset);
    await new Promise(requestAnimationFrame);
    still = page.scrollTop === (targetOffset ?? last) ? still + 1 : 0;
    last = page.scrollTop;
  }
  return page.scrollTop;
}"""


def get_scroll_top(phone, expected=None):
    """Once the page is at rest, and if a position is targetOffset, at that."""
    return phone.page.get_by_test_id("stMain").evaluate(WAIT_FOR_SCROLL_END, expected)


def simulate_swipe(phone, start, dx=0, dy=0, hold_ms=0):
    """Returns how far the page scrolled."""
    before, touch = get_scroll_top(phone), phone.context.new_cdp_session(phone.page)
    for step in range(7):
        location = {"x": start[0] + dx * step / 6, "y": start[1] + dy * step / 6}
        kind = "touchMove" if step else "touchStart"
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [location]})
        if hold_ms and not step:
            phone.page.wait_for_timeout(hold_ms)
    phone.page.wait_for_timeout(150)  # A finger that lifts while it moves would fling the page.
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    previous_top, top = None, get_scroll_top(phone.wait_until_idle())
    while top != previous_top:  # Inertia must end here, or it would count toward the next swipe.
        phone.page.wait_for_timeout(100)
        previous_top, top = top, get_scroll_top(phone)
    distance = top - before
    get_scroll_top(phone, 0)
    return abs(distance)


def open_phone(visit, scene):
    return visit(build_scene_path(scene), **PHONE, **TOUCH).wait_until_ready()


@pytest.mark.parametrize("tool", ["Spray", "Erase", "Relabel"])
def test_a_swipe_scrolls_and_a_hold_or_a_move_sideways_paints(visit, tool):
    phone = open_phone(visit, generate_scene(size=400)).press(tool)
    before = phone.points
    assert simulate_swipe(phone, phone.to_pixels(6, 2), dy=-150) > 50 and phone.points == before
    assert simulate_swipe(phone, phone.to_pixels(6, 2), dy=-150, hold_ms=400) == 0
    held = phone.points
    assert held != before
    assert simulate_swipe(phone, phone.to_pixels(3, 4), dx=180) == 0 and phone.points != held


def test_a_swipe_scrolls_a_crowded_board_and_a_hold_drags_a_point(visit):
    phone = open_phone(visit, generate_scene("noise")).press("Points and classes")
    phone.page.get_by_role("spinbutton", name="Points").fill("2000")
    phone.press_keys("Enter")
    get_scroll_top(phone, 0)
    expect(phone.board).to_have_attribute("data-points", "2000")
    before = phone.points
    assert simulate_swipe(phone, phone.to_pixels(2, 2), dy=-150) > 50 and phone.points == before
    assert simulate_swipe(phone, phone.to_pixels(2, 2), dy=-150, hold_ms=400) == 0
    assert sum(old != new for old, new in zip(before, phone.points, strict=True)) == 1


@pytest.mark.parametrize(
    ("scene", "parts"),
    [
        (generate_scene(), ["knn-k [type=range]", ".st-key-curve .nsewdrag"]),
        (
            generate_table(30, 12),
            [".st-key-largest-contributions td", ".st-key-projection .nsewdrag"],
        ),
    ],
    ids=["board", "table"],
)
def test_a_swipe_on_a_slider_chart_or_table_only_scrolls(visit, scene, parts):
    phone = open_phone(visit, scene)
    before = phone.frame["models"]
    for part in parts:
        phone.page.locator(part.split()[0]).scroll_into_view_if_needed()  # A chart loads when seen.
        phone.page.locator(part).first.evaluate("e => e.scrollIntoView({block: 'end'})")
        place = get_bounding_box(phone.wait_until_idle(), part)
        middle = place["x"] + place["width"] / 2, place["y"] + place["height"] / 2
        assert simulate_swipe(phone, middle, dy=100 if get_scroll_top(phone) > 100 else -100) > 40
    assert phone.frame["models"] == before


def test_a_finger_slides_and_taps_k(visit):
    phone = open_phone(visit, generate_scene())
    track = get_bounding_box(phone, "knn-k [type=range]")
    left, y = track["x"], track["y"] + track["height"] / 2
    assert simulate_swipe(phone, (left + 30, y), dx=track["width"] - 32) == 0
    assert phone.frame["models"][0]["k"] == 120
    phone.page.touchscreen.tap(left + 3, y)
    assert phone.wait_until_idle().frame["models"][0]["k"] == 1


CROWDED = with_long_names(generate_scene("blobs", classes=8))
WEIGHTED = {"weights": "distance", "scale": "standard", "k": 11}
WORKED = {
    "eight classes": edits.set_model(CROWDED, **WEIGHTED),
    "two models": edits.set_second_model(edits.set_model(CROWDED, metric="cosine"), "bayes"),
    "long feature names": edits.set_second_model(generate_scene("gapminder"), "knn"),
    "presenting": edits.set_view(
        edits.set_model(generate_scene("gapminder"), metric="minkowski", **WEIGHTED),
        presenting=True,
    ),
    "a weighted mean": edits.set_model(generate_scene("hills"), metric="chebyshev", **WEIGHTED),
    "a mixed table": edits.set_model(generate_scene("tips-table"), weights="distance"),
    "a matrix": edits.set_model(generate_scene("gapminder-table"), metric="mahalanobis"),
    "eight features": edits.set_model(generate_table(30, 8), scale="minmax"),
    "words": edits.set_second_model(generate_scene("words"), "bayes"),
    "long words": from_dataset(
        from_words("ABCDEFGHIJKL, one\nBBCDEFGHIJKA, two", "ABCDEFGHIJKZ"),
        Source(name="words"),
        on_board=False,
    ),
}


@pytest.mark.parametrize("name", WORKED)
def test_arithmetic_and_errors_wrap_or_fit(visit, name):
    app = visit(
        build_scene_path(edits.set_view(WORKED[name], panel="arithmetic"))
    ).wait_until_ready()
    expect(app.page.locator("td .katex").first).to_be_visible()
    assert find_clipped_elements(app) == []
    assert find_clipped_elements(app.press("Scores").expect_text("Validation (")) == []


def test_only_the_rows_of_a_wide_table_scroll_sideways(visit):
    scene = edits.set_model(generate_table(30, 30), metric="cosine", **WEIGHTED)
    app = visit(build_scene_path(edits.set_view(scene, panel="arithmetic"))).wait_until_ready()
    expect(app.page.locator("td .katex").first).to_be_visible()
    assert [part for _, part in find_clipped_elements(app) if "distancec0c1" not in part] == []


@pytest.mark.parametrize(
    ("path", "buttons"),
    [
        ("", ["Share", "Export", "Load your own data"]),
        ("practice", ["Show the solution", "Worksheets"]),
    ],
)
def test_practice_and_the_dialogs_fit(visit, path, buttons):
    app = visit(path).expect_text("Share").wait_until_idle()
    for name in buttons:
        assert find_clipped_elements(app.press(name)) == []
        app.press_keys("Escape")


def test_the_curves_caption_has_no_orphan_word(app):
    caption = app.page.locator(".st-key-panel-curve p", has_text="to set k.")
    lines = caption.evaluate("""(p) => [1, 4].map((back) => {
      const [range, text] = [new Range(), p.lastChild];
      range.setStart(text, text.length - back - 1);
      range.setEnd(text, text.length - back);
      return range.getBoundingClientRect().top;
    })""")
    assert lines[0] == lines[1]


def test_tables_controls_fit_a_projector(visit):
    app = visit("beyond", **PROJECTOR).wait_until_ready().press("Tables")
    expect(app.page.get_by_role("button", name="Export")).to_be_in_viewport(ratio=1)
