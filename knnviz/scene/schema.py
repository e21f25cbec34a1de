"""The fields of a scene document and their limits. docs/format.md describes them."""

from typing import Annotated, Any

from msgspec import Meta

from knnviz.data import limits
from knnviz.estimators.encoding import MAX_MAGNITUDE
from knnviz.scene import digits
from knnviz.scene.options import MAX_FOLDS, Lock, Model, Options, Source, Validation, View
from knnviz.scene.pad import Pad
from knnviz.scene.points import TEST
from knnviz.scene.scene import TextQuery

AxisEnd = Annotated[float, Meta(ge=-10 * MAX_MAGNITUDE, le=10 * MAX_MAGNITUDE)]
RowId = Annotated[int, Meta(ge=0, le=2**62)]
Slot = Annotated[int, Meta(ge=0, lt=limits.MAX_TABLE_CLASSES)]
Name = Annotated[str, Meta(min_length=1, max_length=limits.MAX_NAME_LENGTH)]
Number = Annotated[float, Meta(ge=-MAX_MAGNITUDE, le=MAX_MAGNITUDE)]
ColumnIndex = Annotated[int, Meta(ge=0, lt=limits.MAX_COLUMNS)]
NewRow = Annotated[tuple[Number, ...], Meta(max_length=2)]


class ColumnRecord(Options, frozen=True):
    name: Name
    categories: Annotated[tuple[Name, ...], Meta(min_length=1)] | None = None


class Document(Options, frozen=True, kw_only=True):
    """A stored scene. As in `options`, a default never changes. None means a derived value."""

    knnviz: int
    columns: list[Any]  # A ColumnRecord for each.
    target: Name = "class"
    classes: tuple[tuple[Slot, Name], ...] = ()
    ranges: tuple[tuple[AxisEnd, AxisEnd], ...] = ()
    home_ranges: tuple[tuple[AxisEnd, AxisEnd], ...] | None = None  # The same as `ranges`.
    query: tuple[Number, ...]
    query_id: RowId | None = None
    query_trains: bool = False
    pinned_ids: Annotated[tuple[RowId, ...], Meta(max_length=limits.MAX_POINTS)] = ()
    source: Source = Source()
    models: Annotated[tuple[Model, ...], Meta(min_length=1, max_length=2)] = (Model(),)
    validation: Validation = Validation()
    view: View = View()
    locks: tuple[Lock, ...] = ()
    text: TextQuery = TextQuery()
    pad: Pad = Pad()
    new_rows: Annotated[tuple[NewRow, ...], Meta(max_length=limits.MAX_NEW_POINTS)] = ()
    excluded: Annotated[tuple[ColumnIndex, ...], Meta(max_length=limits.MAX_COLUMNS)] = ()
    added: Annotated[tuple[digits.AddedDrawing, ...], Meta(max_length=digits.MAX_DRAWINGS)] = ()
    names: tuple[Annotated[str, Meta(max_length=limits.MAX_NAME_LENGTH)], ...] = ()
    x: list[Any]  # A list of numbers for each column.
    y: list[Number]
    id_steps: list[Annotated[int, Meta(ge=1, le=2**31)]] | None = None  # All 1.
    # Both as `Points.assign_splits` assigns them.
    folds: list[Annotated[int, Meta(ge=0, lt=MAX_FOLDS)]] | None = None
    roles: list[Annotated[int, Meta(ge=0, le=TEST)]] | None = None
