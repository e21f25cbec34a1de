"""Build a scene from a step's `setup`, the short scene description in a hand-written lesson."""

from dataclasses import replace
from typing import Annotated, Any

from msgspec import Meta, field

from knnviz.data.catalog import DIGITS, FIXED_SETS
from knnviz.data.examples import from_rows
from knnviz.data.generators import GENERATORS
from knnviz.data.limits import MAX_NAME_LENGTH, MAX_POINTS
from knnviz.lessons.added_points import add_points
from knnviz.scene import edits, sentences
from knnviz.scene.consistency import check_scene, require
from knnviz.scene.kind import Kind
from knnviz.scene.loading import from_dataset, from_source
from knnviz.scene.options import Options, Source, View
from knnviz.scene.scene import Scene
from knnviz.scene.schema import AxisEnd, Number

MAX_ADDED_POINTS = 200

Row = tuple[Number, Number, Number]  # x, y, and the class.


class Setup(Options, frozen=True):
    data: Source | None = None
    points: Annotated[list[Row], Meta(max_length=MAX_POINTS)] | None = None
    add: Annotated[tuple[Row, ...], Meta(max_length=MAX_ADDED_POINTS)] = ()
    ranges: tuple[tuple[AxisEnd, AxisEnd], tuple[AxisEnd, AxisEnd]] | None = None  # x, then y.
    query: list[Number] | None = None
    sentence: Annotated[str, Meta(max_length=MAX_NAME_LENGTH)] | None = None
    query_row: Annotated[int, Meta(ge=1)] | None = None
    model: dict[str, Any] = field(default_factory=dict)
    rival: dict[str, Any] | None = None
    validation: dict[str, Any] = field(default_factory=dict)
    view: View = View()


def build_scene(fields: dict[str, Any]) -> Scene:
    """Return the scene that the `setup` table `fields` describes. Raises ValueError."""
    setup = Setup.from_dict(fields)
    scene = add_points(_load_data(setup), setup.add)
    if setup.query is not None:
        scene = edits.set_query(scene, setup.query)
    if setup.ranges is not None:
        require(scene.on_board, "axis ranges, but no board")
        require(all(low < high for low, high in setup.ranges), "an axis with an empty range")
        scene = edits.fit_axes(replace(scene, home_ranges=setup.ranges + scene.home_ranges[2:]))
    if setup.sentence is not None:
        require(scene.kind is Kind.SENTENCES, "a sentence as the query, but other data")
        scene = sentences.set_query_text(scene, setup.sentence)
    scene = edits.set_validation(scene, **setup.validation)
    models = [scene.models[0].replace_fields(**setup.model)]
    if setup.rival is not None:
        models.append(models[0].replace_fields(**setup.rival))
    scene = replace(scene, models=tuple(models), view=setup.view)
    if setup.query_row:
        scene = edits.query_row(scene, setup.query_row - 1)
    check_scene(scene)
    return scene


def _load_data(setup: Setup) -> Scene:
    """Return a scene from `setup.points` if it is set, else from `setup.data`.

    Raises ValueError if neither is set, or if the data set's name is unknown.
    """
    if setup.points is not None:
        return from_dataset(from_rows(setup.points), Source(name="blank", edited=True))
    if setup.data is None:
        raise ValueError("Its setup needs data or points.")
    if setup.data.name not in (*GENERATORS, *FIXED_SETS, DIGITS):
        raise ValueError(f'There is no data set called "{setup.data.name[:40]}".')
    return from_source(setup.data)
