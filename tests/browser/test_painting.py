"""What the canvas shows, read from its pixels."""

import numpy as np
import pytest

from knnviz.drawing import palette
from knnviz.scene import edits, sharing
from tests.browser.canvas import (
    NEIGHBORS,
    POINTS,
    QUERY,
    READ_PLOT,
    REGIONS,
    Canvas,
    build_scene_path,
)
from tests.scenes import build_scene

parametrize_schemes = pytest.mark.parametrize("scheme", ["light", "dark"])


def read_canvas(app, scheme="light"):
    return Canvas(app.page.evaluate(READ_PLOT), scheme)


def list_linked_points(canvas, query):
    return [(x, y) for x, y, _ in POINTS if canvas.has_link(query, (x, y))]


@parametrize_schemes
def test_regions_points_and_the_query_are_painted_where_they_are(visit, scheme):
    canvas = read_canvas(visit(build_scene_path(), color_scheme=scheme).wait_until_ready(), scheme)
    assert [region for region in REGIONS if canvas.has_region(*region)] == REGIONS
    assert [point for point in POINTS if canvas.has_point(*point)] == POINTS
    assert canvas.has_query(*QUERY)


@parametrize_schemes
def test_only_the_neighbors_are_linked_to_the_query(visit, scheme):
    canvas = read_canvas(
        visit(build_scene_path(shading="none"), color_scheme=scheme).wait_until_ready(), scheme
    )
    assert list_linked_points(canvas, QUERY) == NEIGHBORS
    assert not any(canvas.has_region(*region) for region in REGIONS)


def test_a_hidden_answer_paints_no_regions_and_no_links(visit):
    canvas = read_canvas(visit(build_scene_path(hidden=True)).wait_until_ready())
    assert all(canvas.has_point(*point) for point in POINTS) and canvas.has_query(*QUERY)
    assert not any(canvas.has_region(*region) for region in REGIONS)
    assert list_linked_points(canvas, QUERY) == []


def test_a_dense_screen_gets_more_pixels_of_the_same_painting(visit):
    app = visit(build_scene_path(), device_scale_factor=2).wait_until_ready()
    shown = "canvas => canvas.width / canvas.getBoundingClientRect().width"
    assert app.board.locator("canvas").evaluate(shown) == pytest.approx(2, abs=0.01)
    canvas = read_canvas(app)
    assert all(canvas.has_point(*point) for point in POINTS) and canvas.has_query(*QUERY)


def test_the_painting_follows_edits(visit):
    app = visit(build_scene_path()).wait_until_ready()
    app.drag(QUERY, (1.5, 6.5)).click(3.5, 8.5, button="right").click(9.5, 5.5)
    canvas = read_canvas(app)
    assert canvas.has_query(1.5, 6.5) and not canvas.has_query(*QUERY)
    assert canvas.has_point(9.5, 5.5, 0) and not canvas.has_point(3.5, 8.5, 2)


@pytest.mark.parametrize("shading", ["regions", "share"])
@pytest.mark.parametrize("density", [1, 2])
def test_the_boundary_is_a_thin_line_with_a_pure_color_on_each_side(visit, density, shading):
    scene = build_scene([(2, 8, 0), (8, 5.5, 1)], query=(2.0, 7.5), k=1)
    path = f"?s={sharing.to_token(edits.set_view(scene, shading=shading))}"
    canvas = visit(path, device_scale_factor=density).wait_until_ready().board.locator("canvas")
    # Rows of the canvas's own pixels, between two grid lines each way, that the boundary crosses.
    rows = canvas.evaluate(
        """(canvas) => {
          const plot = canvas.parentElement.getBoundingClientRect();
          const whole = canvas.getBoundingClientRect();
          const unit = (plot.width / 10) * devicePixelRatio;
          const x = (plot.x - whole.x) * devicePixelRatio + 3.1 * unit;
          const y = (plot.y - whole.y) * devicePixelRatio + 6.2 * unit;
          const read = (row) => canvas.getContext("2d").getImageData(x, y + row, 0.8 * unit, 1);
          return [...Array(20).keys()].map((row) => [...read(row).data]);
        }"""
    )
    for row in np.reshape(rows, (20, -1, 4)):
        left, right = ((np.abs(row - row[end]).max(axis=1) <= 2).sum() for end in (0, -1))
        assert 1 <= len(row) - left - right <= 2 + 2 * density
        assert row[0, :3] == pytest.approx(palette.to_rgb(palette.get_color(0)), abs=12)
        assert row[-1, :3] == pytest.approx(palette.to_rgb(palette.get_color(1)), abs=12)
