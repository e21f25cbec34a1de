"""The chart of true error against sample size, with the Bayes error as its floor."""

import math

from knnviz.analysis.formatting import format_percent
from knnviz.analysis.ground_truth import get_ground_truth
from knnviz.drawing import palette
from knnviz.drawing.marks import Axis, Discs, Length, Mark, Path, Pen, place_at
from knnviz.drawing.plots import build_plot_painter
from knnviz.export.exhibit_layout import ZOOM, Drawing, draw_notice, render_legend, render_line
from knnviz.lessons import sample_size
from knnviz.lessons.sample_size import SAMPLE_SIZES
from knnviz.scene import axes
from knnviz.scene.scene import Scene

_X_LIMITS = [0.85, 4.25]  # Base-10 logarithms.
_BAYES_PEN, _BOUND_PEN = Pen("ink", 1.5, dash=(5, 3)), Pen(palette.NEUTRAL, 2, dash=(2, 3))


def draw_sample_size(scene: Scene, with_growing_k: bool) -> Drawing:
    """Draw the error of k = 1, and of a growing k if `with_growing_k`, against the sample size.

    With `View.hidden`, the last of those lines ends at the second size.
    """
    if not sample_size.can_vary_size(scene):
        return draw_notice(sample_size.REQUIREMENTS_MESSAGE)
    curves, bayes_error = (
        sample_size.compute_learning_curves(scene),
        get_ground_truth(scene).min_error,
    )
    lines = {"k = 1": curves.one_neighbor}
    if with_growing_k:
        lines["k ≈ √n"] = curves.growing_k
    levels = {f"Bayes error: {format_percent(bayes_error)}": (bayes_error, _BAYES_PEN)}
    if with_growing_k or not scene.view.hidden:
        levels["2 × Bayes error"] = (2 * bayes_error, _BOUND_PEN)
    if scene.view.hidden:
        last_name = list(lines)[-1]
        lines[last_name] = lines[last_name][:2]
    pens = {name: Pen(color, 2.5) for name, color in zip(lines, palette.MODEL_COLORS, strict=False)}
    plot_marks: list[Mark] = [
        Path([[_X_LIMITS[0], level, _X_LIMITS[1], level]], pen) for level, pen in levels.values()
    ]
    for name, errors in lines.items():
        points = [[math.log10(n), error] for n, error in zip(SAMPLE_SIZES, errors, strict=False)]
        plot_marks.append(Path([[value for point in points for value in point]], pens[name]))
        plot_marks.append(Discs(place_at(*points), Length(3), Pen(fill=pens[name].stroke)))
    top = 1.1 * min(max(2 * bayes_error, *(max(errors) for errors in lines.values()), 0.01), 1)
    chart_axes = Axis("training points n", _X_LIMITS, 0), Axis("true error", [0, top], 0)
    x_ticks = {float(power): f"{10**power:,}" for power in range(1, 5)}
    y_ticks = {y: format_percent(y) for y in axes.compute_ticks((0, top), 6)}
    plot = build_plot_painter(chart_axes, (x_ticks, y_ticks), plot_marks, 325, 250)
    results = [
        f"{format_percent(errors[-1]) if len(errors) == len(SAMPLE_SIZES) else '?'} for {name}"
        for name, errors in lines.items()
    ]
    result = f"At n = {SAMPLE_SIZES[-1]:,}: {', '.join(results)}"
    legend = render_legend({name: pen for name, (_, pen) in levels.items()}) + render_legend(
        pens, 52
    )
    return (
        f"A chart of true error against the number of training points. {next(iter(levels))}. "
        f"{result}.",
        legend + plot.paint(96, 80, ZOOM) + render_line(result, 620, font_weight=700),
    )
