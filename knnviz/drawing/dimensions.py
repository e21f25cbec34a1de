"""The figure of the proportion of points that a k-d tree measures, against the dimensions."""

from knnviz.analysis.formatting import format_percent
from knnviz.analysis.tree_search import DIMENSIONS
from knnviz.core.arrays import Floats
from knnviz.drawing import palette
from knnviz.drawing.figures import Figure, build_figure, build_hover


def build_dimensions_figure(proportions: Floats, zoom: float) -> Figure:
    """Plot the `proportions` of points that a k-d tree search measures against `DIMENSIONS`."""
    trace = {
        "type": "scatter",
        "mode": "lines+markers",
        "name": "",
        "x": DIMENSIONS,
        "y": proportions,
    }
    style = {"line": {"color": palette.SECOND_ACCENT}} | build_hover(
        [format_percent(value) for value in proportions]
    )
    return build_figure(
        [trace | style],
        zoom,
        xaxis={"title": {"text": "dimensions"}, "tickvals": DIMENSIONS, "showgrid": False},
        yaxis={"title": {"text": "measured"}, "range": [0, 1.05], "tickformat": ".0%"},
        hovermode="x",
    )
