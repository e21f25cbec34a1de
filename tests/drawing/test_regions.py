"""The outlines that are drawn hold exactly the pixels that the model gave to each class."""

import base64
import io

import msgspec
import numpy as np
import pytest
from PIL import Image

from knnviz import decision_regions
from knnviz.analysis.fit import create_displayed_fit
from knnviz.analysis.results import Shading
from knnviz.analysis.shading import compute_shading
from knnviz.board.json_diff import compute_diff
from knnviz.drawing import marks, palette
from knnviz.drawing.boundaries import UNITS_PER_PIXEL, Boundary, trace_boundaries
from knnviz.drawing.layers import draw_layers
from knnviz.drawing.picture import draw_board
from knnviz.drawing.regions import draw_regions
from knnviz.scene import edits
from knnviz.scene.loading import get_initial_scene
from tests.scenes import build_scene, generate_scene


def list_segments(mark, area):
    """Rows of x, y, x, y, with the pixels' centers at whole numbers."""
    result = []
    lines = [np.reshape(line, (-1, 2)) / UNITS_PER_PIXEL - 0.5 for line in mark.lines]
    for loop in area.loops:
        corners = np.vstack(
            [lines[index] if index >= 0 else lines[-1 - index][::-1] for index in loop]
        )
        assert (corners[0] == corners[-1]).all()
        result.append(np.hstack([corners[:-1], corners[1:]]))
    return np.vstack(result)


def compute_winding_numbers(mark, area):
    """How often the area's loops go around each pixel's center."""
    size = mark.side // UNITS_PER_PIXEL
    turns = np.zeros((size, size + 1), int)
    for x0, y0, x1, y1 in list_segments(mark, area):
        for row in range(int(np.ceil(min(y0, y1))), int(np.ceil(max(y0, y1)))):
            x = x0 + (x1 - x0) * (row - y0) / (y1 - y0)
            assert x != round(x)
            turns[row, int(np.ceil(x))] += 1 if y1 < y0 else -1
    return turns.cumsum(axis=1)[:, :-1]


def assert_holds(mark, slots, tied):
    covered = np.zeros(slots.shape, int)
    for area in mark.areas:
        own = (slots == palette.CLASS_COLORS.index(area.pen.fill)) & (tied == bool(area.hatch))
        assert (compute_winding_numbers(mark, area) == own).all()
        covered += own
    assert (covered == 1).all()


@pytest.mark.parametrize("seed", range(60))
def test_any_raster_keeps_every_pixel_in_its_own_area(seed):
    random = np.random.RandomState(seed)
    size, classes, fraction = random.randint(1, 30), 2 + seed % 7, random.choice([0.03, 0.3, 1])
    slots = random.randint(classes, size=(size, size)) * (random.rand(size, size) < fraction)
    slots, tied = slots.astype(np.uint8), random.rand(size, size) < 0.1 * (seed % 2)
    assert_holds(draw_regions(slots, tied, 1), slots, tied)


@pytest.mark.parametrize("size", [64, 256, 512])
@pytest.mark.parametrize("view", ["regions", "share"])
@pytest.mark.parametrize("model", [{"k": 1}, {"k": 4}, {"k": 6, "metric": "manhattan"}])
def test_the_board_outlines_the_models_answer_at_every_pixel(model, view, size):
    scene = edits.set_view(
        edits.set_model(generate_scene("blobs", classes=8), **model), shading=view
    )
    fit = create_displayed_fit(scene)
    mark = draw_board([fit], size).panes[0].inside[0]
    winners = decision_regions(fit.model, (0, 10), (0, 10), size)
    assert_holds(mark, winners, compute_shading(fit, size).tied)
    assert bool(mark.fade) == (view == "share")


def test_a_class_keeps_its_color_when_an_earlier_one_is_removed():
    fit = create_displayed_fit(edits.remove_class(generate_scene("blobs", classes=4), 1))
    slots = np.array([0, 2, 3])[decision_regions(fit.model, (0, 10), (0, 10))]
    assert_holds(draw_board([fit]).panes[0].inside[0], slots, compute_shading(fit, 512).tied)


@pytest.mark.parametrize("size", [64, 512])
@pytest.mark.parametrize("degrees", [0, 1, 3, 10, 27, 44, 45, 61, 88, 130])
def test_a_straight_boundary_is_drawn_in_position_and_without_aliasing(degrees, size):
    normal = np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
    x, y = np.meshgrid(*[np.arange(size) + 0.5] * 2)
    middle = np.array([0.513, 0.478]) * size
    raster = (np.dstack([x, y]) - middle) @ normal > 0
    ((line, _, _),) = trace_boundaries(raster.astype(np.uint8))
    corners = np.reshape(line, (-1, 2)) / UNITS_PER_PIXEL
    assert np.abs((corners - middle) @ normal).max() < 0.6
    pieces = np.diff(corners, axis=0)
    assert np.hypot(*pieces.T).sum() < 1.002 * np.hypot(*pieces.sum(axis=0))


def test_an_island_of_one_pixel_is_a_diamond():
    raster = np.pad(np.ones((1, 1), np.uint8), 1)
    assert trace_boundaries(raster) == [Boundary([16, 24, 24, 16, 32, 24, 24, 32, 16, 24], 1, 0)]


def test_a_line_is_stroked_between_classes_but_not_around_a_tie_or_the_board():
    slots = np.array([[0, 0, 1]] * 3, np.uint8)
    mark = draw_regions(slots, np.array([[True, False, False]] * 3), 1)
    assert [mark.lines[index] for index in mark.boundary] == [[32, 48, 32, 0]]


def test_a_boundary_too_long_to_trace_is_an_image_of_the_same_answers():
    random = np.random.RandomState(0)
    rows = [(*(random.rand(2) * 10).round(2), random.randint(3)) for _ in range(2000)]
    fit = create_displayed_fit(build_scene(rows, k=1))
    mark = draw_board([fit]).panes[0].inside[0]
    assert isinstance(mark, marks.Image)
    image = np.asarray(Image.open(io.BytesIO(base64.b64decode(mark.png))))
    assert (image[::-1] // 32 == decision_regions(fit.model, (0, 10), (0, 10))).all()


def test_intricate_ties_inside_one_class_are_an_image_too():
    tied = np.random.RandomState(0).rand(128, 128) < 0.5
    (mark,) = draw_layers(Shading(np.zeros(tied.shape, np.uint8), tied), (0, 1), 2)
    assert isinstance(mark, marks.Image)


def test_moving_the_query_sends_neither_the_regions_nor_the_grid_again():
    scenes = [edits.set_query(get_initial_scene(), query) for query in [(3, 3), (6.13, 5.27)]]
    step = compute_diff(
        *(msgspec.to_builtins(draw_board([create_displayed_fit(scene)])) for scene in scenes)
    )
    assert {path[0] for path, _ in step} == {"panes"}
    assert not [path for path, _ in step if path[2:4] == ("inside", 0)]
    assert len(msgspec.json.encode(step)) < 2200  # The verdict needs the rest of 3 KB.
