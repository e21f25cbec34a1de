"""The scene of handwritten digits, and its edits. Its first rows are always the built-in ones."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Annotated

import numpy as np
from msgspec import Meta

from knnviz.data.catalog import DIGITS
from knnviz.data.digits import IMAGE_COUNT, IMAGE_SIDE, MAX_INTENSITY, load_digit_set
from knnviz.data.strokes import Strokes, rasterize_strokes
from knnviz.scene import edits
from knnviz.scene.digit_folds import choose_drawing_fold
from knnviz.scene.kind import Kind
from knnviz.scene.options import Options, Source, Validation, View
from knnviz.scene.pad import Pad
from knnviz.scene.points import TRAIN, Points
from knnviz.scene.scene import ClassLabel, Scene

MAX_DRAWINGS = 50  # The most that fit in a link.

# A small, off-center 3, which shows the effect of centering.
_UPPER_ARC = (42, 49, 51, 41, 63, 36, 77, 35, 90, 39, 99, 48, 101, 60, 97, 72, 86, 83, 68, 90)
_LOWER_ARC = (84, 91, 98, 97, 107, 107, 110, 120, 107, 133, 97, 143, 83, 149, 67, 150, 44, 143)
_EXAMPLE_STROKES = (_UPPER_ARC + _LOWER_ARC,)

Pixel = Annotated[int, Meta(ge=0, le=MAX_INTENSITY)]


class AddedDrawing(Options, frozen=True):
    """A user's drawing that was added as a training row."""

    digit: Annotated[int, Meta(ge=0, le=9)]
    pixels: Annotated[tuple[Pixel, ...], Meta(min_length=IMAGE_SIDE**2, max_length=IMAGE_SIDE**2)]


@cache
def get_initial_scene() -> Scene:
    """Return the scene of the built-in digits, with the example drawing as its query."""
    data = load_digit_set()
    classes = tuple(ClassLabel(*label) for label in enumerate(data.classes))
    # As uint8 the table is small enough to copy and to keep in the undo history, uncompressed.
    ids = np.arange(IMAGE_COUNT)
    points = Points(data.X.astype(np.uint8), data.y, ids, np.zeros_like(ids), np.zeros_like(ids))
    points = points.assign_splits(data.y, Validation())
    scene = Scene(Kind.DIGITS, data.columns, data.target, classes, points, (), (), ())
    return set_strokes(
        replace(scene, source=Source(name=DIGITS), view=View(panel="mistakes")), _EXAMPLE_STROKES
    )


def append_drawings(points: Points, drawings: Sequence[AddedDrawing], fold: int = 0) -> Points:
    """Return `points` with `drawings` appended as training rows in `fold`."""
    padding = (0, len(drawings))
    images = np.array([drawing.pixels for drawing in drawings], np.uint8).reshape(-1, IMAGE_SIDE**2)
    return Points(
        np.vstack([points.X.astype(np.uint8), images]),
        np.append(points.y, [drawing.digit for drawing in drawings]),
        np.arange(len(points) + len(drawings)),
        np.pad(points.folds, padding, constant_values=fold),
        np.pad(points.roles, padding, constant_values=TRAIN),
    )


def list_drawings(scene: Scene) -> tuple[AddedDrawing, ...]:
    rows = zip(
        scene.points.y[IMAGE_COUNT:], scene.points.X[IMAGE_COUNT:].astype(int).tolist(), strict=True
    )
    return tuple(AddedDrawing(int(digit), tuple(image)) for digit, image in rows)


def is_drawing_finished(scene: Scene) -> bool:
    """Return whether the next stroke starts a new drawing: this one is the example or added."""
    points = scene.points
    was_added = len(points) > IMAGE_COUNT and tuple(points.X[-1]) == scene.query
    return was_added or scene.pad.strokes == _EXAMPLE_STROKES


def set_strokes(scene: Scene, strokes: Strokes) -> Scene:
    """Replace the pad's strokes with `strokes`, and make their image the query."""
    return _set_pad(edits.set_view(scene, neighbor=0), scene.pad.replace_fields(strokes=strokes))


def toggle_centering(scene: Scene) -> Scene:
    pad = scene.pad.replace_fields(centered=not scene.pad.centered)
    return _set_pad(scene, pad) if pad.strokes else replace(scene, pad=pad)


def _set_pad(scene: Scene, pad: Pad) -> Scene:
    query = tuple(rasterize_strokes(pad.strokes, pad.centered).tolist())
    return replace(scene, pad=pad, query=query, query_id=None, query_trains=False)


def toggle_neighbor(scene: Scene, rank: int) -> Scene:
    """Select the neighbor of `rank` (from 1) to compare with the query, or deselect it."""
    return edits.set_view(scene, neighbor=0 if rank == scene.view.neighbor else rank)


def query_next_row(scene: Scene) -> Scene:
    """Make the next row the query, starting at row 0. The first ten rows are the digits 0 to 9."""
    row = scene.query_row
    return edits.query_row(scene, 0 if row is None else (row + 1) % len(scene.points))


def add_drawing(scene: Scene, digit: int | str) -> Scene:
    """Add the pad's image as a row labeled `digit`, or relabel it if it was already added.

    Unless the model is locked, this selects 1/distance weights. Under equal weights the other
    k - 1 neighbors would outvote the new row, even at distance 0.
    """
    if not scene.pad.strokes:
        raise ValueError("Draw a digit first.")
    drawing = AddedDrawing.from_dict(
        {"digit": digit, "pixels": [int(pixel) for pixel in scene.query]}
    )
    drawings = [other for other in list_drawings(scene) if other.pixels != drawing.pixels]
    if len(drawings) >= MAX_DRAWINGS:
        raise ValueError(f"You can add up to {MAX_DRAWINGS} drawings. Remove one first.")
    if "model" not in scene.locks:
        scene = edits.set_model(scene, weights="distance")
    return _replace_drawings(scene, [*drawings, drawing])


def relabel_drawing(scene: Scene, point_id: int, digit: int | str) -> Scene:
    """Change the label of the added drawing `point_id` to `digit`."""
    drawings, index = list(list_drawings(scene)), _get_drawing_index(scene, point_id)
    drawings[index] = drawings[index].replace_fields(digit=digit)
    return _replace_drawings(scene, drawings)


def remove_drawing(scene: Scene, point_id: int) -> Scene:
    """Remove the added drawing `point_id`. Later ids decrease by 1: a document stores none."""
    drawings = list(list_drawings(scene))
    del drawings[_get_drawing_index(scene, point_id)]
    if scene.query_id == point_id:
        scene = replace(scene, query_id=None, query_trains=False)
    elif scene.query_id is not None and scene.query_id > point_id:
        scene = replace(scene, query_id=scene.query_id - 1)
    return _replace_drawings(scene, drawings)


def _get_drawing_index(scene: Scene, point_id: int) -> int:
    if not IMAGE_COUNT <= point_id < len(scene.points):
        raise ValueError(f"Row {point_id + 1} is not an added drawing.")
    return point_id - IMAGE_COUNT


def _replace_drawings(scene: Scene, drawings: Sequence[AddedDrawing]) -> Scene:
    built_in = scene.points.select_rows(np.arange(IMAGE_COUNT))
    points = append_drawings(built_in, drawings, choose_drawing_fold(scene.validation))
    return replace(scene, points=points, source=scene.source.replace_fields(edited=bool(drawings)))
