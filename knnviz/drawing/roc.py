"""The ROC curve, as a Plotly figure and as a painter for SVG."""

import numpy as np

from knnviz.analysis.formatting import format_percent, format_rounded
from knnviz.analysis.roc import Roc, compute_roc, explain_missing_roc
from knnviz.drawing import palette
from knnviz.drawing.figures import Figure, build_figure, get_font_scale
from knnviz.drawing.marks import Axis, Discs, Length, Mark, Path, Pen, place_at
from knnviz.drawing.painter import Painter
from knnviz.drawing.plots import build_plot_painter
from knnviz.scene.scene import Scene

CHANCE_LABEL = "chance"
CURVE_PEN, CHANCE_PEN = Pen(palette.ACCENT, 2.5), Pen(palette.NEUTRAL, 1.5, dash=(4, 4))
_AXIS_NAMES = "false positive rate", "true positive rate"
_LIMITS = [-0.04, 1.04]
_TICKS = {rate: format_percent(rate) for rate in (0.0, 0.25, 0.5, 0.75, 1.0)}


def format_curve_label(roc: Roc) -> str:
    return f"ROC curve, AUC {format_rounded(roc.auc, 3)}"


def build_roc_figure(scene: Scene, roc: Roc) -> Figure:
    """Plot `roc` without its current point, which threshold_results.js moves during a drag."""
    lines = [
        (format_curve_label(roc), roc.false_positive_rates, roc.true_positive_rates, CURVE_PEN),
        (CHANCE_LABEL, [0, 1], [0, 1], CHANCE_PEN),
    ]
    traces = [
        {"type": "scatter", "mode": "lines", "name": name, "x": x, "y": y, "hoverinfo": "skip"}
        | {
            "line": {
                "color": pen.stroke,
                "width": pen.width,
                "dash": "dot" if pen.dash else "solid",
            }
        }
        for name, x, y, pen in lines
    ]
    x_axis, y_axis = (
        {"title": {"text": name, "standoff": 6}, "range": _LIMITS, "zeroline": False}
        | {"tickvals": list(_TICKS), "ticktext": list(_TICKS.values())}
        for name in _AXIS_NAMES
    )
    return build_figure(traces, get_font_scale(scene), xaxis=x_axis, yaxis=y_axis)


def require_roc(scene: Scene) -> Roc:
    """Return the ROC curve of `scene`. Raise ValueError if it has none."""
    if (roc := compute_roc(scene)) is None:
        raise ValueError(explain_missing_roc(scene))
    return roc


def build_roc_painter(scene: Scene, width: float, height: float) -> Painter:
    """Return a painter of the ROC curve and its current point. Raise ValueError if it has none."""
    roc = require_roc(scene)
    vertices = np.column_stack([roc.false_positive_rates, roc.true_positive_rates])
    location = place_at([roc.current.false_positive_rate, roc.current.true_positive_rate])
    plot_marks: list[Mark] = [
        Path([[0, 0, 1, 1]], CHANCE_PEN),
        Path([vertices.ravel().tolist()], CURVE_PEN),
        Discs(location, Length(5), Pen("paper", 1.5, fill="ink")),
    ]
    x_axis, y_axis = (Axis(name, _LIMITS, 0) for name in _AXIS_NAMES)
    return build_plot_painter((x_axis, y_axis), (_TICKS, _TICKS), plot_marks, width, height)
