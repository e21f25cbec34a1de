"""The layout and escaping shared by all Plotly figures."""

import html
from typing import Any

import msgspec

from knnviz.scene.scene import Scene

# Plotly's JSON format. Its Python classes would cost more than the curve that they hold.
type Figure = dict[str, Any]

_MARGIN = {"l": 56, "r": 12, "t": 20, "b": 44}


def escape_label(name: str) -> str:
    """Escape `name` for Plotly, which interprets some HTML, %{...} and $...$ in a label."""
    return html.escape(name, quote=False).replace("%", "&#37;").replace("$", "&#36;")


def build_hover(texts: list[str]) -> dict[str, Any]:
    """Return a trace's hover options, with `texts` in place of Plotly's own rounding."""
    return {"text": texts, "hovertemplate": "%{text}"}


def get_font_scale(scene: Scene) -> float:
    """Return the font scale: larger when presenting, unless two boards leave no room."""
    return 4 / 3 if scene.view.presenting and len(scene.models) == 1 else 1


def build_figure(traces: list[dict[str, Any]], zoom: float, **layout: Any) -> Figure:
    """Return a figure in the shared layout, without NumPy values. Only tests validate it."""
    # Streamlit's theme would size the type by the page's, and outgrow these margins.
    font = {"size": 12 * zoom}
    shared = {
        "template": {},
        "font": font,
        "margin": {side: pixels * zoom for side, pixels in _MARGIN.items()},
        "legend": {
            "font": font,
            "orientation": "h",
            "x": 0,
            "y": 1,
            "yref": "container",
            "yanchor": "top",
            "traceorder": "normal",
        },
        "dragmode": False,
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
    }
    # Fitting margins to the labels would lay the chart out three times over.
    for axis in ("xaxis", "yaxis"):
        layout[axis] |= {"automargin": False, "ticklabeloverflow": "allow", "fixedrange": True}
        title = layout[axis].get("title", {}) | {"font": font}
        layout[axis] |= {"tickfont": font, "title": title}
    figure = {"data": traces, "layout": shared | layout}
    return msgspec.to_builtins(figure, enc_hook=lambda array: array.tolist())
