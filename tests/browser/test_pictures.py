"""Slides and worksheets, as a browser draws them."""

import base64
import io
import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from knnviz.analysis.curve import compute_curve, compute_predictions
from knnviz.data.dataset import Column
from knnviz.drawing import palette
from knnviz.drawing.svg import BACKGROUND, FOREGROUND
from knnviz.export.curve import render_curve_svg
from knnviz.export.figure import render_board_slide
from knnviz.export.worksheet import compute_set_code, render_answer_key, render_worksheets
from knnviz.lessons.practice.kinds import DEFAULT_WORKSHEET_KINDS, generate_exercise
from knnviz.scene import edits
from knnviz.scene.scene import ClassLabel
from tests.scenes import EDGE_CASES, build_scene, generate_scene

SVG = "{http://www.w3.org/2000/svg}"
_FILL = 'fill-opacity="0.16"'  # Of a class's region.
TWO_POINTS = build_scene([(2, 8, 0), (8, 2, 1)], query=(4.0, 6.0), k=1)


@pytest.fixture(scope="module")
def page(browser):
    with browser.new_context(viewport={"width": 1920, "height": 1080}) as context:
        yield context.new_page()


def rasterize_svg(page, picture):
    """Its pixels, by way of an image and a canvas, which take only valid, self-contained SVG."""
    address = page.evaluate(
        """async (picture) => {
          const image = new Image();
          image.src = `data:image/svg+xml,${encodeURIComponent(picture)}`;
          await image.decode();
          const canvas = document.createElement("canvas");
          Object.assign(canvas, { width: image.width, height: image.height });
          canvas.getContext("2d").drawImage(image, 0, 0);
          return canvas.toDataURL();
        }""",
        picture,
    )
    return Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2]))).convert("RGB")


def to_slide_pixels(x, y):
    return round(110 + 95 * x), round(45 + 95 * (10 - y))


def blend_with_white(color, opacity):
    return pytest.approx(255 + opacity * (np.array(palette.to_rgb(color)) - 255), abs=3)


def test_points_regions_and_query_are_where_they_belong(page):
    image = rasterize_svg(page, render_board_slide(TWO_POINTS))
    assert image.size == (1920, 1080)
    assert image.getpixel(to_slide_pixels(2, 8)) == palette.to_rgb(palette.get_color(0))
    assert image.getpixel(to_slide_pixels(8, 2)) == palette.to_rgb(palette.get_color(1))
    assert image.getpixel(to_slide_pixels(0.5, 9.5)) == blend_with_white(palette.get_color(0), 0.16)
    assert image.getpixel(to_slide_pixels(9.5, 0.5)) == blend_with_white(palette.get_color(1), 0.16)
    assert image.getpixel(to_slide_pixels(4.12, 6)) == palette.to_rgb(FOREGROUND)


def test_a_queried_row_is_ringed_and_not_covered(page):
    image = rasterize_svg(page, render_board_slide(edits.query_row(TWO_POINTS, 0)))
    x, y = to_slide_pixels(2, 8)
    outward = [image.getpixel((x - step, y)) for step in range(40)]
    assert outward[0] == palette.to_rgb(BACKGROUND)  # It is left out, and so hollow.
    assert (
        outward.index(palette.to_rgb(palette.get_color(0)))
        < 15
        < outward.index(palette.to_rgb(FOREGROUND))
    )


def test_the_density_bar_has_the_colors_of_the_shading(page):
    scene = build_scene([(0, 0, 0)], query=(0.0, 0.0), k=1)
    picture = render_board_slide(edits.set_view(scene, shading="density"))
    image = rasterize_svg(page, picture)
    (bar,) = ElementTree.fromstring(picture).findall(f"{SVG}g[@shape-rendering]")
    for band in (1, 5, 8, 11, 14):
        along = 10 * (band + 0.5) / 16
        in_bar = image.getpixel([round(float(bar[band].get(name))) + 5 for name in "xy"])
        assert in_bar == pytest.approx(image.getpixel(to_slide_pixels(along, along)), abs=2)


def test_a_notebook_gets_a_small_picture_that_shares_nothing_with_its_page(page):
    picture = render_board_slide(edits.set_second_model(generate_scene("hills"), "knn"), 880)
    image = rasterize_svg(page, picture)
    assert image.width <= 900 and image.getpixel((1, 1)) == palette.to_rgb(BACKGROUND)
    assert not re.search(r" id=|<style| class=|url\(", picture)


def test_each_of_two_boards_has_its_own_bar():
    scene = edits.set_second_model(edits.set_view(TWO_POINTS, shading="density"), "knn")
    ends = re.findall(
        r"distance to k-th: ([^<]+)", render_board_slide(edits.set_model(scene, 1, k=2))
    )
    assert len(set(ends)) == 2


def build_scene_with_name(name):
    scene = generate_scene("blobs", classes=8)
    classes = tuple(ClassLabel(slot, f"{name}{slot}") for slot, _ in scene.classes)
    return replace(scene, classes=classes, columns=(Column(name), Column(name)))


@pytest.mark.parametrize("name", ["W" * 199, "山鸢尾" * 66, "Щедрый жук " * 18, "🐈" * 60, "a b"])
@pytest.mark.parametrize("is_compared", [False, True])
def test_long_names_are_neither_clipped_nor_displaced(page, name, is_compared):
    scene = (
        edits.set_second_model(build_scene_with_name(name), "bayes")
        if is_compared
        else build_scene_with_name(name)
    )
    picture = render_board_slide(scene)
    texts = "".join(ElementTree.fromstring(picture).itertext())
    assert f"{name}7".replace(" ", "") in texts.replace(" ", "")
    page.set_content(f"<body style='margin: 0'>{picture}")
    boxes = page.eval_on_selector_all(
        "body > svg > text, text[font-weight='600'], text[font-weight='700']",
        "texts => texts.map((text) => text.getBoundingClientRect().toJSON())",
    )
    assert all(0 <= box["left"] <= box["right"] <= 1920 for box in boxes)
    assert all(0 <= box["top"] <= box["bottom"] <= 1080 for box in boxes)
    borders = (760, 1520) if is_compared else (1100,)
    assert not [box for box in boxes for x in borders if box["left"] < x < box["right"]]


def test_a_name_stays_text():
    picture = ElementTree.fromstring(render_board_slide(build_scene_with_name('<script>"&\x01')))
    assert '<script>"& 0' in [text.text for text in picture.iter(f"{SVG}text")]
    assert not list(picture.iter(f"{SVG}script"))


def test_a_hidden_answer_is_not_on_the_slide():
    assert "Prediction: A" in render_board_slide(TWO_POINTS) and _FILL in render_board_slide(
        TWO_POINTS
    )
    hidden = render_board_slide(edits.set_view(TWO_POINTS, hidden=True))
    assert "Prediction:" not in hidden and _FILL not in hidden


@pytest.mark.parametrize("name", [*EDGE_CASES, "wave", "people", "gapminder"])
def test_any_board_makes_a_slide_with_a_marker_for_each_point(name):
    scene = edits.set_second_model(EDGE_CASES.get(name) or generate_scene(name), "knn")
    picture = render_board_slide(edits.set_view(scene, truth=True, rings="validation"))
    markers = ElementTree.fromstring(picture).findall(f"{SVG}g/*[@paint-order]")
    assert len(markers) == 2 * len(scene.points)
    assert not re.search(r'[",M](nan|-?inf)\b', picture)


def parse_curve_paths(picture):
    """Each line's corners in pixels, by its color."""
    paths = ElementTree.fromstring(picture).findall(f"{SVG}g/{SVG}svg/{SVG}path")
    corners = [np.array(re.findall(r"-?[\d.]+", path.get("d")), float) for path in paths]
    return {
        path.get("stroke"): position.reshape(-1, 2)
        for path, position in zip(paths, corners, strict=True)
    }


def test_the_exported_curve_has_every_error_on_one_scale():
    scene = edits.set_second_model(edits.set_validation(generate_scene(), scheme="folds"), "bayes")
    actual, picture = compute_curve(scene), render_curve_svg(scene)
    lines, last = parse_curve_paths(picture), len(actual.validation)
    colors = palette.NEUTRAL, palette.ACCENT, palette.SECOND_ACCENT
    xs, ys = np.vstack([lines[color] for color in colors]).T
    errors = [*actual.training, *actual.validation, *[compute_predictions(scene, 1).error] * last]
    assert np.corrcoef(ys, errors)[0, 1] < -0.99999
    assert np.corrcoef(xs, np.tile(np.log(np.arange(1, last + 1)), 3))[0, 1] > 0.99999
    texts = set(ElementTree.fromstring(picture).itertext())
    assert {"training", "validation", "Naive Bayes", "spread of folds"} <= texts
    assert f"best k = {actual.best_k}" in texts


def test_the_exported_curve_marks_the_best_k_and_the_current_one():
    scene = edits.set_model(generate_scene(), k=20)
    picture = render_curve_svg(scene)
    line, plot = parse_curve_paths(picture)[palette.ACCENT], ElementTree.fromstring(picture)
    star = re.split("[ ,]", plot.find(f"{SVG}g/{SVG}polygon").get("points"))
    center = np.array(star, float).reshape(-1, 2).mean(axis=0)
    assert center == pytest.approx(line[compute_curve(scene).best_k - 1], abs=0.2)
    assert (
        plot.findall(f"{SVG}g/{SVG}path[@stroke-opacity='0.45']")[0]
        .get("d")
        .startswith(f"M{line[19, 0]},")
    )
    assert "k = 20: validation" in picture
    assert "k = 300 →" in render_curve_svg(edits.set_model(scene, k=300))


@pytest.mark.parametrize("name", ["one class", "duplicates", "k above n", "wave", "words"])
def test_any_curve_can_be_exported(page, name):
    picture = render_curve_svg(EDGE_CASES.get(name) or generate_scene(name))
    assert rasterize_svg(page, picture).size == (1920, 1080)
    assert not re.search(r'[",M](nan|-?inf)\b', picture)


def test_export_offers_both_pictures_in_both_formats_but_no_hidden_curve(visit):
    app = visit().wait_until_ready().press("Export")
    for label, name in [
        ("The board, as SVG", "The board"),
        ("The curve, as SVG", "The error curve"),
    ]:
        assert ElementTree.parse(app.download(label)).getroot().get("aria-label") == name
    assert Image.open(app.download("The curve, as PNG")).size == (1920, 1080)
    app.press_keys("Escape").press_keys("h").press("Export").expect_text("The board, as SVG")
    assert not app.page.get_by_role("dialog").get_by_role("button", name="curve").count()


def test_an_exercise_shows_its_points_and_only_then_its_answer(page):
    task = generate_exercise("vote", 3)
    posed, solved = rasterize_svg(page, task.figure(False)), rasterize_svg(page, task.figure(True))
    for (x, y), slot in zip(task.scene.points.X, task.scene.points.y, strict=True):
        position = round(70 + 43 * x), round(14 + 43 * (10 - y))
        assert (
            posed.getpixel(position)
            == solved.getpixel(position)
            == palette.to_rgb(palette.get_color(int(slot)))
        )
    lines = [task.figure(is_solved).count("<path") for is_solved in (False, True)]
    assert lines[1] - lines[0] == task.scene.models[0].k + 1  # The links, and the outline.


def test_the_same_seed_gives_the_same_sheets_and_the_key_is_separate():
    sheets, key = (
        render_worksheets(5, 2, DEFAULT_WORKSHEET_KINDS),
        render_answer_key(5, 2, DEFAULT_WORKSHEET_KINDS),
    )
    assert (
        sheets
        == render_worksheets(5, 2, DEFAULT_WORKSHEET_KINDS)
        != render_worksheets(6, 2, DEFAULT_WORKSHEET_KINDS)
    )
    assert sheets.count(b'role="img"') == 10
    assert b"wins" in key and b"wins" not in sheets


@pytest.mark.parametrize("make", [render_worksheets, render_answer_key])
def test_every_exercise_names_its_set_and_variant_and_stays_on_one_page(page, make):
    page.set_content(make(987654, 2, DEFAULT_WORKSHEET_KINDS).decode())
    code = compute_set_code(987654, DEFAULT_WORKSHEET_KINDS)
    expected = [
        f"Set {code}, variant {variant}" for variant in (1, 2) for _ in DEFAULT_WORKSHEET_KINDS
    ]
    assert page.locator("article > header").all_inner_texts() == expected
    breaks = "article => getComputedStyle(article).breakInside"
    assert page.locator("article").first.evaluate(breaks) == "avoid"


def test_only_the_answer_key_contains_the_seed():
    assert b"Seed 987654" in render_answer_key(987654, 1, ["vote"])
    assert b"987654" not in render_worksheets(987654, 1, ["vote"])
    codes = {compute_set_code(seed, kinds) for seed in range(20) for kinds in (["vote"], ["mean"])}
    assert len(codes) == 40
