"""The charts against a number of features, as 1920 x 1080 SVGs."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from knnviz.analysis.formatting import (
    format_count,
    format_model_error,
    format_percent,
    get_error_name,
)
from knnviz.analysis.tree_search import DIMENSIONS, TRIAL_CAPTION, compute_measured_proportions
from knnviz.core.arrays import Floats
from knnviz.drawing import palette, svg
from knnviz.drawing.marks import Axis, Discs, Length, Mark, Path, Pen, place_at
from knnviz.drawing.painter import Painter
from knnviz.drawing.plots import build_plot_painter
from knnviz.export.curve import render_line_symbol
from knnviz.export.figure import build_legend_entry
from knnviz.export.paragraphs import SPACER, Box, Paragraph, fit_paragraphs
from knnviz.lessons.experiments import (
    NOISE_FOLDS,
    PANEL_NOISE_COUNTS,
    TOO_FEW_POINTS_MESSAGE,
    compute_noise_errors,
)
from knnviz.scene import axes
from knnviz.scene.scene import Scene

ZERO_PEN, MEAN_PEN = Pen("ink", 1.5, dash=(4, 3)), Pen(palette.ACCENT, 2.5)
_TEXT_BOX = Box(1430, 120, 460, 900)
_PLOT = (150, 120, 2.4)  # Its left, top and zoom.


def render_dimensions_svg() -> str:
    """Render an SVG slide of the proportion of points that a k-d tree measures, by dimension."""
    lines = [(Pen(palette.SECOND_ACCENT, 2.5), compute_measured_proportions().tolist())]
    plot = build_line_painter(("dimensions", "measured"), DIMENSIONS, lines, format_percent).paint(
        *_PLOT
    )
    title = "The proportion of the points that a k-d tree measures"
    text = [Paragraph(title, bold=True), Paragraph(TRIAL_CAPTION, 0.8, svg.MUTED)]
    return svg.render_document(1920, 1080, title, plot + fit_paragraphs(text, _TEXT_BOX, 32))


def render_noise_svg(scene: Scene) -> str:
    """Return the chart of error against noise features. Raises ValueError for too few points."""
    if (result := compute_noise_errors(scene)) is None:
        raise ValueError(TOO_FEW_POINTS_MESSAGE)
    pens = [Pen(color, 2.5) for color in palette.MODEL_COLORS]
    lines = list(zip(pens, result.errors, strict=False))
    names = "noise features added", f"validation {get_error_name(scene)}"
    plot = build_line_painter(
        names, PANEL_NOISE_COUNTS, lines, partial(format_model_error, scene)
    ).paint(*_PLOT)
    legend = [
        build_legend_entry(title, partial(render_line_symbol, pen))
        for title, pen in zip(result.titles, pens, strict=False)
    ]
    method = Paragraph(
        f"{NOISE_FOLDS} folds, {format_count(result.point_count, 'point')}", 0.8, svg.MUTED
    )
    text = fit_paragraphs([*legend, SPACER, method], _TEXT_BOX, 32)
    return svg.render_document(1920, 1080, "Error as noise features are added", plot + text)


def build_line_painter(
    names: tuple[str, str],
    xs: Sequence[int],
    lines: Sequence[tuple[Pen, list[float]]],
    format_y: Callable[[float], str],
    width: float = 510,
    height: float = 350,
    x_ticks_at: Sequence[int] = (),
) -> Painter:
    """Return a painter for a line chart. `names` label the axes; each line has a y for each x."""
    y_max = max((max(ys) for _, ys in lines), default=0) or 1
    x_axis, y_axis = (
        Axis(names[0], [xs[0] - 1, xs[-1] + 1], 0),
        Axis(names[1], [0, 1.05 * y_max], 0),
    )
    x_ticks = {float(x): str(x) for x in x_ticks_at or xs}
    y_ticks = {y: format_y(y) for y in axes.compute_ticks((0, y_max), 5)}
    plot_marks: list[Mark] = []
    for pen, ys in lines:
        points = np.column_stack([xs, ys])
        plot_marks.append(Path([points.ravel().tolist()], pen))
        plot_marks.append(Discs(place_at(*points.tolist()), Length(3), Pen(fill=pen.stroke)))
    return build_plot_painter((x_axis, y_axis), (x_ticks, y_ticks), plot_marks, width, height)


def build_histogram_painter(
    names: tuple[str, str], values: Floats, bin_width: float, width: float, height: float
) -> Painter:
    """Return a histogram of `values`, with a dashed line at 0 and a solid line at their mean."""
    bins, counts = np.unique(np.floor(values / bin_width + 0.5), return_counts=True)
    extent, top = float(np.abs(bins).max() + 1) * bin_width, 1.1 * float(counts.max())
    x_axis, y_axis = Axis(names[0], [-extent, extent], 0), Axis(names[1], [0, top], 0)
    x_ticks = {
        x: f"{x:+g}".replace("-", "−") if x else "0"
        for x in axes.compute_ticks((-extent, extent), 6)
    }
    y_ticks = {y: f"{y:g}" for y in axes.compute_ticks((0, top), 5)}
    edges = ((bins[:, None] + [-0.45, 0.45]) * bin_width).tolist()
    bars = [
        [left, 0, left, bar_height, right, bar_height, right, 0]
        for (left, right), bar_height in zip(edges, counts.tolist(), strict=True)
    ]
    plot_marks: list[Mark] = [Path(bars, Pen(fill=palette.ACCENT, fill_opacity=0.45))]
    for x, pen in ((0.0, ZERO_PEN), (float(values.mean()), MEAN_PEN)):
        plot_marks.append(Path([[x, 0, x, top]], pen))
    return build_plot_painter((x_axis, y_axis), (x_ticks, y_ticks), plot_marks, width, height)
