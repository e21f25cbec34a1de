"""The figure of a table's projection, with the query's true neighbors."""

from typing import Any

import numpy as np

from knnviz.analysis.projection import Projection
from knnviz.core.arrays import Bools
from knnviz.drawing import palette
from knnviz.drawing.figures import Figure, build_figure, escape_label, get_font_scale
from knnviz.scene.scene import Scene

_MAX_LINK_COUNT = 50
_NEIGHBOR = {"size": 11, "line": {"width": 1.5, "color": "#55555f"}}
_OTHER = {"size": 6, "opacity": 0.6}


def build_projection_figure(scene: Scene, projection: Projection, k: int) -> Figure:
    """Plot the projected rows and query, highlighting the first `k` rows as the neighbors."""
    y, is_neighbor = scene.points.y[projection.rows], np.arange(len(projection.rows)) < k

    def build_trace(locations: Any, **style: Any) -> dict[str, Any]:
        xs, ys = np.reshape(locations, (-1, 2)).T.tolist()
        return {"type": "scatter", "mode": "markers", "x": xs, "y": ys} | style

    def build_points(
        mask: Bools, are_neighbors: bool, name: str = "", **marker: Any
    ) -> dict[str, Any]:
        mask = mask & (is_neighbor == are_neighbors)
        marker |= _NEIGHBOR if are_neighbors else _OTHER
        if scene.is_regression:
            marker |= {"color": y[mask].tolist(), "coloraxis": "coloraxis"}
        return build_trace(
            projection.locations[mask],
            name=escape_label(name),
            showlegend=bool(name) and not are_neighbors,
            marker=marker,
            customdata=(scene.points.ids[projection.rows[mask]] + 1).tolist(),
            hovertemplate="row %{customdata}<extra></extra>",
        )

    links = [
        end
        for location in projection.locations[: min(k, _MAX_LINK_COUNT)]
        for end in (projection.query, location, (np.nan, np.nan))
    ]
    unlabeled = {"showlegend": False, "hoverinfo": "skip"}
    traces = [
        build_trace(links, mode="lines", line={"color": palette.NEUTRAL, "width": 1}, **unlabeled)
    ]
    for are_neighbors in (False, True):
        if scene.is_regression:
            traces.append(build_points(np.ones(len(y), bool), are_neighbors))
        for slot, name in scene.classes:
            style = {"color": palette.get_color(slot), "symbol": palette.get_marker(slot).plotly}
            traces.append(build_points(y == slot, are_neighbors, name, **style))
    mark = {
        "text": ["?"],
        "textfont": {"color": "white"},
        "marker": {"size": 15, "color": palette.ACCENT},
    }
    traces.append(build_trace([projection.query], mode="markers+text", **mark, **unlabeled))
    axis = {"showticklabels": False, "zeroline": False, "showgrid": False}
    bar = {"title": {"text": escape_label(scene.target), "side": "right"}, "thickness": 10}
    stops = np.linspace(0, 1, len(palette.VALUE_COLORS)).tolist()
    scale = [list(pair) for pair in zip(stops, palette.VALUE_COLORS, strict=True)]
    colors = {"colorscale": scale, "colorbar": bar}
    margin = {"l": 4, "r": 4, "t": 4, "b": 4}
    return build_figure(
        traces, get_font_scale(scene), xaxis=axis, yaxis=axis, margin=margin, coloraxis=colors
    )
