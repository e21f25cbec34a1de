"""The curve of error or score against k: what it shows, and its Plotly figure.

The current k moves too often to be in the figure: see curve_marker.js.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from knnviz.analysis import ground_truth
from knnviz.analysis.curve import Curve, compute_curve, get_scoring
from knnviz.analysis.fit import get_held_out_fold
from knnviz.analysis.formatting import (
    DECIMAL_SCORINGS,
    format_curve_value,
    format_percent,
    format_rounded,
    get_curve_name,
)
from knnviz.analysis.models import MODELS
from knnviz.analysis.scores import compute_model_value, find_baseline_warning
from knnviz.core.arrays import Floats
from knnviz.drawing import palette
from knnviz.drawing.figures import Figure, build_figure, build_hover, get_font_scale
from knnviz.drawing.marks import Anchor, Pen
from knnviz.scene import axes, edits
from knnviz.scene.scene import Scene

# A second model's name, and its error at each k or as one number.
BaselineLine = tuple[str, Floats]

SPREAD_LABEL = "spread of folds"
BAND_PEN = Pen(fill=palette.ACCENT, fill_opacity=0.14)
MIN_ERROR_PEN = Pen(palette.NEUTRAL, 1.5, dash=(7, 5))
_NOTE_STYLE = {"bgcolor": "#fff3cd", "font": {"color": "#4d3800"}}  # Legible in both themes.


@dataclass(frozen=True)
class Chart:
    """Lines against k, shared by the figure on the screen and the exported one."""

    lines: list[tuple[str, Floats, Pen]]  # Each with its name.
    # The lowest and the highest error among the folds, if there are folds.
    fold_range: list[Floats]
    y_max: float  # The largest error that must be in view.
    y_name: str
    is_proportion: bool
    is_inverse: bool  # The axis is 1/k. On a log scale, that is k from right to left.
    best: tuple[int, float]  # The star's k and height.
    labels: list[str]  # The marker's label at each k.
    is_score: bool = False  # Higher is better.
    best_note: str = ""  # Shown beside the star.

    @property
    def has_dots(self) -> bool:
        return len(self.labels) < 12

    @property
    def best_name(self) -> str:
        return f"best k = {self.best[0]}"

    @property
    def best_note_anchor(self) -> Anchor:
        """How `best_note` is aligned with the star, so that it stays within the plot."""
        left, right = self.x_limits
        fraction = (math.log10(self.best[0]) - left) / (right - left)
        return "start" if fraction < 0.33 else "end" if fraction > 0.67 else "middle"

    @property
    def x_limits(self) -> list[float]:
        """The base-10 logarithms of the k at the left and at the right."""
        limits = [-0.03, math.log10(max(len(self.labels), 2)) + 0.03]
        return limits[::-1] if self.is_inverse else limits

    @property
    def x_ticks(self) -> dict[int, str]:
        """The tick labels by k, from left to right."""
        ks = [k for k in (1, 2, 3, 5, 10, 20, 50, 100, 200) if k <= len(self.labels)]
        if self.is_inverse:
            return {k: format_rounded(1 / k) for k in reversed(ks) if k not in (3, 200)}
        return {k: str(k) for k in ks}

    @property
    def notes(self) -> tuple[str, str, str]:
        """The captions under the axis's left end, middle and right end."""
        if self.is_inverse:
            return "← underfitting", "1/k", "overfitting →"
        return "← overfitting", "k", "underfitting →"

    @property
    def y_limits(self) -> list[float]:
        return [-0.02 * self.y_max, 1.12 * self.y_max]

    @property
    def y_ticks(self) -> dict[float, str]:
        """The label of each tick on the error axis, keyed by its value."""
        levels = axes.compute_ticks((0, self.y_limits[1]), 6)
        return {
            level: format_percent(level, 4) if self.is_proportion else format_rounded(level)
            for level in levels
        }


def compute_second_line(scene: Scene, run: Callable[..., Any]) -> BaselineLine | None:
    """Return the second model's name and errors, or None if it needs no line of its own.

    `run` calls a function with the arguments after it, in this process or in the worker.
    """
    if len(scene.models) == 1:
        return None
    if not (kind := MODELS[scene.models[1].kind]).has_k:
        value = run(compute_model_value, scene, 1)
        return None if value is None else (kind.title, np.array([value]))
    if scene.models[1].replace_fields(k=1) == scene.models[0].replace_fields(k=1):
        return None  # Both are points on the one curve.
    result = run(compute_curve, edits.set_model(scene, 1, k=1), 1)
    return ("second model", result.validation) if result else None


def compute_true_line(scene: Scene, run: Callable[..., Any]) -> Floats | None:
    """Return the true error at each k if it is enabled and known. `run` calls the computation."""
    is_shown = scene.view.true_error and get_scoring(scene) == "accuracy"
    is_known = is_shown and ground_truth.is_known(scene)
    return run(ground_truth.compute_true_errors, scene) if is_known else None


def build_chart(
    scene: Scene, errors: Curve, second: BaselineLine | None, true: Floats | None
) -> Chart:
    """Return the chart of `errors`, with any second model's line and any true error."""
    last, folds = len(errors.validation), list(errors.by_fold.values())
    lines = [
        ("training", errors.training, Pen(palette.NEUTRAL, 2, dash=(3, 3))),
        ("validation", errors.validation, Pen(palette.ACCENT, 2.5)),
    ]
    if second:
        lines.append((second[0], np.resize(second[1], last), Pen(palette.SECOND_ACCENT, 2)))
    if true is not None:
        min_errors = np.full(last, ground_truth.get_ground_truth(scene).min_error)
        lines.append(("true", true, Pen(palette.get_color(1), 2.5)))
        lines.append(("noise" if scene.is_regression else "Bayes", min_errors, MIN_ERROR_PEN))
    # Leave-one-out on even classes is nearly always wrong at the last few k. That spike may run
    # off the top, or it would flatten the rest.
    all_errors = np.array([*folds, *(line for _, line, _ in lines)])
    is_score = errors.scoring != "accuracy"
    return Chart(
        lines=lines,
        fold_range=[np.min(folds, axis=0), np.max(folds, axis=0)] if folds else [],
        y_max=1 if is_score else float(all_errors[:, : last - last // 20].max()) or 1,
        y_name=get_curve_name(scene, errors.scoring),
        is_proportion=not scene.is_regression and errors.scoring not in DECIMAL_SCORINGS,
        is_inverse=scene.view.inverse_k,
        best=(errors.best_k, errors.best_value),
        labels=_format_marker_labels(scene, errors, true),
        is_score=is_score,
    )


def build_curve_figure(
    scene: Scene, result: Curve, second: BaselineLine | None = None, true: Floats | None = None
) -> Figure:
    chart = add_baseline_note(scene, result, build_chart(scene, result, second, true))
    return build_chart_figure(chart, get_font_scale(scene))


def add_baseline_note(scene: Scene, result: Curve, chart: Chart) -> Chart:
    """Return `chart` with a note at its star, if the best k barely beats the largest class."""
    warning = find_baseline_warning(scene, result)
    return replace(chart, best_note=warning.label) if warning else chart


def build_chart_figure(chart: Chart, zoom: float) -> Figure:
    """Build the Plotly figure of `chart`, with k on a logarithmic axis and a star at the best k."""
    best, min_error = chart.best
    base_trace = {"type": "scatter", "x": np.arange(1, len(chart.labels) + 1)}
    traces: list[dict[str, Any]] = []
    if chart.fold_range:
        edge = base_trace | {"mode": "lines", "hoverinfo": "skip", "line": {"width": 0}}
        tint = f"rgba{(*palette.to_rgb(palette.ACCENT), BAND_PEN.fill_opacity)}"
        traces += [
            edge | {"y": chart.fold_range[0], "showlegend": False},
            edge
            | {
                "y": chart.fold_range[1],
                "name": SPREAD_LABEL,
                "fill": "tonexty",
                "fillcolor": tint,
            },
        ]
    for name, errors, pen in chart.lines:
        dash = ",".join(f"{length}px" for length in pen.dash) or "solid"
        line_style = {"color": pen.stroke, "width": pen.width, "dash": dash}
        mode = "lines+markers" if chart.has_dots else "lines"
        texts = build_hover(
            [
                format_percent(error) if chart.is_proportion else format_rounded(error, 3)
                for error in errors
            ]
        )
        traces.append(
            base_trace | {"name": name, "y": errors, "mode": mode, "line": line_style} | texts
        )
    star = {"symbol": "star", "size": 14, "color": palette.ACCENT}
    at_best = {"x": [best], "y": [min_error], "mode": "markers"}
    traces.append(
        base_trace | at_best | {"name": chart.best_name, "marker": star, "hoverinfo": "skip"}
    )

    corner = {"xref": "paper", "yref": "paper", "y": 0, "yanchor": "top", "yshift": -22 * zoom}
    notes = zip(chart.notes, (0, 0.5, 1), ("left", "center", "right"), strict=True)
    annotations = [corner | {"text": text, "x": x, "xanchor": side} for text, x, side in notes]
    if chart.best_note:
        side = {"start": "left", "middle": "center", "end": "right"}[chart.best_note_anchor]
        at_star = {"x": math.log10(best), "y": min_error, "yanchor": "top", "yshift": -9}
        annotations.append(at_star | _NOTE_STYLE | {"text": chart.best_note, "xanchor": side})
    return build_figure(
        traces,
        zoom,
        xaxis={
            "type": "log",
            "range": chart.x_limits,
            "tickvals": list(chart.x_ticks),
            "ticktext": list(chart.x_ticks.values()),
            "showgrid": False,
            "unifiedhovertitle": {"text": "k = %{x:d}"},  # Unformatted, it would be a tick's text.
        },
        yaxis={
            "title": {"text": chart.y_name, "standoff": 6},
            "range": chart.y_limits,
            "tickvals": list(chart.y_ticks),
            "ticktext": list(chart.y_ticks.values()),
            "zeroline": False,
        },
        hovermode="x unified",
        hoverdistance=-1,
        meta={"labels": chart.labels, "best": best},
        annotations=[annotation | {"showarrow": False} for annotation in annotations],
    )


def _format_marker_labels(scene: Scene, result: Curve, true: Floats | None) -> list[str]:
    """Format a label for each k: the validation error, and any `true` and held-out fold errors."""
    format_value = partial(format_curve_value, scene, result.scoring)
    labels = [f"validation {format_value(error)}" for error in result.validation]
    if true is not None:
        with_true = zip(labels, true, strict=True)
        labels = [f"{label}, true {format_value(error)}" for label, error in with_true]
    if (fold := get_held_out_fold(scene)) is None or fold not in result.by_fold:
        return labels
    pairs = zip(labels, result.by_fold[fold], strict=True)
    return [f"{label}, fold {fold + 1} alone {format_value(error)}" for label, error in pairs]
