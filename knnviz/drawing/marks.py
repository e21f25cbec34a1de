"""The display list of a plot. painter.py paints it as SVG, and painter.js on a canvas.

A color is "#rrggbb", "ink" or "paper" (the page's two colors), or "own" (a point's style's).
Sizes are in pixels before any zoom or `Scale`. A list with too few entries is cycled.
"""

from typing import Literal

from msgspec import Struct

# A point's row, the query, or [x, y] in the data's units. The first two follow a drag at once.
Location = int | Literal["query"] | list[float]
Anchor = Literal["start", "middle", "end"]


class Part(Struct, rename="camel", omit_defaults=True):
    pass


class Pen(Part):
    stroke: str | None = None
    width: float = 0
    opacity: float = 1
    dash: tuple[float, ...] = ()
    fill: str | None = None
    fill_opacity: float = 1


class Length(Part):
    """The sum of some pixels and some radii of a marker."""

    pixels: float = 0
    radii: float = 0


class Image(Part, tag=True):
    png: str  # In base64. It covers the plot.


class Path(Part, tag=True):
    lines: list[list[float]]  # Each is x, y, x, y, ... in the data's units.
    pen: Pen


class Area(Part):
    loops: list[list[int]]  # Each lists lines by index, or by -1 - index to follow one backward.
    pen: Pen
    hatch: Pen | None = None


class Regions(Part, tag=True):
    """Areas that share their lines. The fills come first, then the fade, hatching and boundary."""

    side: int  # The plot's, in the lines' units.
    lines: list[list[int]]  # Each is x, y, x, y, ... from the plot's lower left.
    areas: list[Area]
    boundary: list[int]  # The lines that are stroked.
    pen: Pen
    hatch_gap: float  # Across, between two lines that fall to the left.
    fade: str | None = None  # A white PNG. The fills fade into the page where it is opaque.


class Links(Part, tag=True):
    """A line from the query to each neighbor."""

    route: list[list[float]]  # Its corners. [0, 0] is the query, and [1, 1] the neighbor.
    pen: Pen


class Look(Part):
    radii: float
    pen: Pen  # Its stroke lies under its fill.
    widest: float  # A small marker's stroke is at most this fraction of its radius.


class Markers(Part, tag=True):
    rows: Literal["neighbors", "others"] | list[int]
    looks: list[Look]  # By a point's `held`.


class Places(Part):
    at: list[Location]
    away: list[list[float]]  # The direction in which each is moved by `gap`, with y up.
    gap: Length
    needs: list[int] = []  # Each is left out of a plot whose shorter side has fewer pixels.


class Discs(Part, tag=True):
    places: Places
    radius: Length
    pen: Pen


class Texts(Part, tag=True):
    places: Places
    words: list[str]
    size: float
    weight: int
    color: str
    opacity: float = 1
    anchor: Anchor = "middle"
    turned: bool = False  # To read from bottom to top.
    room: float = 1  # The maximum width, as a fraction of the plot's.
    halo: float = 0  # The width of a stroke in the page's color, under the letters.


class Boxes(Part, tag=True):
    """A row of rectangles below the plot."""

    spans: list[list[float]]  # Each is a left and a right edge, as fractions of the plot's width.
    top: float  # From the plot's bottom edge.
    height: float
    pen: Pen


Mark = Image | Regions | Path | Links | Markers | Discs | Texts | Boxes


class Style(Part):
    color: str
    corners: list[list[float]] | None = None  # None is a circle.


class Axis(Part):
    name: str
    limits: list[float]
    decimals: int  # To which a placed point is rounded.


class Points(Part):
    id: list[int]
    x: list[float]
    y: list[float]
    style: list[int]
    held: list[int]  # 0 trains, 1 is held out, 2 is in the test set. Empty if all of them train.
    value: list[float] | None
    names: tuple[str, ...] = ()


class Radius(Part):
    """A marker's radius: `pixels`, clamped between two fractions of the plot's width."""

    pixels: float
    least: float
    most: float


class Scale(Part):
    """A size factor: the square root of the plot's width over `width`, clamped to two limits."""

    width: float
    least: float
    most: float


class ColorBar(Part):
    name: str
    ends: list[str]
    colors: list[str]


class Pane(Part):
    query: list[float]
    neighbors: list[int]  # Rows, nearest first.
    inside: list[Mark]  # Cut off at the plot's edge.
    above: list[Mark]
    keys: list[list[str]]  # For the legend: each a symbol and its meaning.
    bar: ColorBar | None
    # Over `inside`, and cut off like it. No drag changes this list, so no preview resends it.
    overlay: list[Mark] = []
    footer: list[Mark] = []  # Below the x axis. No `Scale` applies to it.


class Picture(Part):
    axes: list[Axis]
    points: Points
    radius: Radius
    grid: list[Mark]  # Between the two lists of every pane.
    panes: list[Pane]
    scale: Scale | None = None  # Of the panes.
    grid_scale: Scale | None = None
    is_bare: bool = False  # The query is switched off.
    footer_height: int = 0


def place_at(*locations: Location) -> Places:
    """Return positions exactly at `locations`."""
    return Places(at=list(locations), away=[[0, 0]], gap=Length())


def place_beside(locations: list[Location], direction: list[float], pixels: float) -> Places:
    """Return positions that are `pixels` away from `locations`, in `direction`."""
    return Places(at=locations, away=[direction], gap=Length(pixels=pixels))
