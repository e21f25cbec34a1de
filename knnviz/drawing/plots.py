"""A painter for a chart that has marks on a grid, but no data points and no query."""

from knnviz.drawing import marks
from knnviz.drawing.grid import Ticks, draw_grid
from knnviz.drawing.marks import Axis, Mark
from knnviz.drawing.painter import Painter


def build_plot_painter(
    chart_axes: tuple[Axis, Axis],
    ticks: tuple[Ticks, Ticks],
    plot_marks: list[Mark],
    width: float,
    height: float,
) -> Painter:
    """Return a painter of `plot_marks`. `chart_axes` and `ticks` are each for x, then y."""
    pane = marks.Pane([], [], plot_marks, [], [], None)
    picture = marks.Picture(
        axes=list(chart_axes),
        points=marks.Points([], [], [], [], [], None),
        radius=marks.Radius(0, 0, 1),
        grid=draw_grid(*chart_axes, *ticks, 46),
        panes=[pane],
    )
    return Painter(picture, pane, [], width, height)
