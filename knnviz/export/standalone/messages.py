"""The data of a standalone figure, and the source of its types in shared/types.js.

A field that is described as a blob holds a name in the page's `BlobStore`.
"""

from typing import Any

from msgspec import Struct

from knnviz.drawing.marks import ColorBar, Mark, Pen, Style


class Record(Struct, rename="camel"):
    pass


class TableColumn(Record):
    """An integer for each grid location, with x varying fastest."""

    blob: str  # Byte planes, the least significant first. Zigzag-encoded if there are strides.
    length: int
    strides: list[int]  # For each, the integer that many entries earlier has been subtracted.
    values: list[Any] | None = None  # If given, the integers are indices into this list.
    # If not 0, each location has a list of this length, encoded by `add_row_lists`.
    list_length: int = 0


class ScaledOutline(Record, tag=True):
    """An outline whose vertices are the query plus offsets plus a size times directions."""

    shape: str  # A blob: the offsets and the directions, each as x, y, x, y, ...
    sizes: TableColumn


class WedgeOutline(Record, tag=True):
    """A sector of the ellipse with `origin` and `semi_axes`. Angles are in `angle_unit` radians."""

    origin: list[float]
    semi_axes: list[float]
    angle_unit: float
    angles: TableColumn
    half_angles: TableColumn


class ListedOutline(Record, tag=True):
    lines: TableColumn  # Each value is x, y, x, y, ...


class NeighborTable(Record):
    """The neighbors of every grid location, and the marks that show them."""

    k: int
    rows: TableColumn  # For each location, at least `k` rows, nearest first.
    ranks: TableColumn  # For each location and its first few rows: where the rank's label goes.
    rank_marks: list[Mark]  # Templates, without positions and words.
    outline: ScaledOutline | WedgeOutline | ListedOutline
    outline_pen: Pen


class AnswerTable(Record):
    """The fields of `FigureVerdict` at every grid location."""

    headlines: TableColumn  # Each value is a headline and a prediction.
    reasons: TableColumn
    notes: TableColumn
    proportions: list[TableColumn]
    totals: list[TableColumn]
    heights: TableColumn | None = None  # On a curve: the query's y coordinate.
    neighbors: NeighborTable | None = None


class FigureVerdict(Record):
    headline: str
    prediction: str
    reason: str
    notes: str
    proportions: list[float]  # Of the vote, for each class.
    totals: list[str]


class StoredPane(Record):
    """A `Pane` whose large marks are blobs."""

    query: list[float]
    neighbors: list[int]
    inside: list[Mark | str]
    above: list[Mark | str]
    overlay: list[Mark | str]
    footer: list[Mark | str]
    keys: list[list[str]]
    bar: ColorBar | None


class StoredPicture(Record):
    base: str  # A blob: the `Picture` without its panes.
    panes: list[StoredPane]


class FigureModel(Record):
    title: str
    verdict: FigureVerdict | None  # At the scene's query. None if the query is off.
    threshold: float | None


class FigureCurve(Record):
    picture: StoredPicture
    styles: list[Style]
    legend: list[tuple[str, Pen]]
    best_name: str
    description: str


class GridFrame(Record):
    """The board for a query on the grid, without the marks that `tables` supply."""

    picture: StoredPicture
    tables: list[str | None]  # For each model, a blob: its `AnswerTable`, if it shows answers.


class FigureFrame(Record):
    """What a figure shows for one value of each control."""

    picture: StoredPicture  # With the scene's own query.
    models: list[FigureModel]
    curve: FigureCurve | None
    grid_frame: GridFrame | None


class FigureControl(Record):
    name: str  # A field of the first model's settings.
    label: str
    values: list[str]
    labels: list[str]
    initial: str


class Figure(Record):
    controls: list[FigureControl]
    frames: dict[str, str]  # Blobs of `FigureFrame`, by the controls' comma-separated values.
    query: list[float]
    grid: list[list[float]]  # The coordinates along each feature. Empty if the query is fixed.
    classes: list[tuple[int, str]]  # Each is a slot and a name.
    positive_slot: int | None
    styles: list[Style]
