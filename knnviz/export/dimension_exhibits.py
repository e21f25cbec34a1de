"""The curse of dimensionality: the cube that contains k points, and the histogram of distances.

Both use as many uniform points as the scene has. `View.hidden` omits the result at the scene's D.
"""

import math
from itertools import combinations, product

import numpy as np

from knnviz.analysis.formatting import format_percent, format_rounded
from knnviz.core.arrays import Floats, Ints
from knnviz.drawing import palette, svg
from knnviz.drawing.marks import Axis, Discs, Length, Mark, Path, Pen, Texts, place_at, place_beside
from knnviz.drawing.plots import build_plot_painter
from knnviz.export.exhibit_layout import ZOOM, Drawing, draw_notice, render_legend, render_line
from knnviz.lessons.uniform_points import (
    DIMENSION_COUNTS,
    compute_cube_side,
    measure_cube_sides,
    measure_distances,
    sample_points,
)
from knnviz.scene import axes
from knnviz.scene.scene import Scene

TOO_FEW_POINTS_MESSAGE = "Place at least two points."
# From 1, 2 or 3 centered coordinates to pixels. The third axis is oblique.
_PROJECTIONS = ([[180, 0]], [[170, 0], [0, -170]], [[130, 0], [0, -130], [54, -40]])
_FORMULA_PEN = Pen(palette.ACCENT, 2.5)
_REFERENCE_PEN = Pen(palette.NEUTRAL, 2)
_BAR_PEN = Pen(fill=palette.ACCENT, fill_opacity=0.6)
_OUTSIDE_COLOR = "#a9acb8"
_REFERENCE_DIMENSIONS = 2
_DIMENSION_TICKS = (1, 3, 10, 30, 100)


def _format_side(side: float) -> str:
    """Format `side` to two digits, or to three if it would otherwise round up to 1."""
    return format_rounded(side, 2 if side < 0.995 else 3)


def draw_cube(scene: Scene) -> Drawing:
    """Draw the neighborhood of k points in 1, 2 and 3 dimensions, above its side against D.

    The chart ends at the scene's D, or at 3, so it does not answer a question about a larger D.
    """
    if (point_count := len(scene.points)) < 2:
        return draw_notice(TOO_FEW_POINTS_MESSAGE)
    k, selected = min(scene.models[0].k, point_count), scene.view.dimensions
    last_shown = min(selected - 1, 3) if scene.view.hidden else max(selected, 3)
    sides = {d: compute_cube_side(k, point_count, d) for d in range(1, last_shown + 1)}
    measured = measure_cube_sides(k, point_count)

    def describe_side(d: int) -> str:
        return f"D = {d}: side {_format_side(sides[d]) if d in sides else '?'}"

    title = f"The cube that holds k = {k:,} of n = {point_count:,} points, on average"
    parts = [render_line(title, 18, font_weight=700)]
    for d, center in zip((1, 2, 3), (120, 350, 580), strict=True):
        picture = _render_unit_cube(sample_points(point_count, d), sides.get(d))
        parts.append(svg.translate_group(picture, (center, 130), 1))
        parts.append(render_line(describe_side(d), 238, center))
    result = describe_side(selected)
    if selected in sides:
        result += f" by the formula, {_format_side(measured[selected - 1])} measured"
    parts += [
        _render_side_chart(sides, measured, selected),
        render_line(result, 620, font_weight=700),
    ]
    description = ". ".join([title, *map(describe_side, sorted({1, 2, 3} - {selected})), result])
    return f"{description}.", "".join(parts)


def _render_unit_cube(points: Floats, side: float | None) -> str:
    """Render `points` in their unit cube, and a centered cube of `side` with those inside it."""
    dimension_count = points.shape[1]
    projection = np.array(_PROJECTIONS[dimension_count - 1])
    corners = np.array(list(product((-0.5, 0.5), repeat=dimension_count)))
    pairs = [pair for pair in combinations(corners, 2) if np.sum(pair[0] != pair[1]) == 1]
    edges = np.array(pairs) @ projection

    def render_edges(scale: float, pen: Pen) -> str:
        lines = list(scale * edges)
        if dimension_count == 1:  # An interval's ends are ticks.
            lines += [[x, -16, x, 16] for x in lines[0][:, 0]]
        return svg.render_path(lines, pen)

    def render_dots(locations: Floats, color: str, diameter: float) -> str:
        # One path of zero-length lines is a fifth of the size of as many circle elements.
        path = "".join(f"M{x:.0f} {y:.0f}h0" for x, y in (locations - 0.5) @ projection)
        return svg.render_element(
            "path", d=path, stroke=color, stroke_width=diameter, stroke_linecap="round"
        )

    markup = render_dots(points, _OUTSIDE_COLOR, 2.5) + render_edges(1, Pen("ink", 1.5, 0.7))
    if side is None:
        return markup
    is_inside = (np.abs(points - 0.5) <= side / 2).all(axis=1)
    return (
        markup
        + render_dots(points[is_inside], palette.ACCENT, 4.5)
        + render_edges(side, Pen(palette.ACCENT, 2))
    )


def _render_side_chart(sides: dict[int, float], measured: Floats, selected: int) -> str:
    """Render the formula's `sides` by D as a line, and the `measured` ones as dots."""
    x = math.log10(selected)
    plot_marks: list[Mark] = [Path([[x, 0, x, 1.08]], Pen("ink", 1.5, 0.45, dash=(4, 3)))]
    if sides:
        line = [value for d, side in sides.items() for value in (math.log10(d), side)]
        dotted = [d for d in sides if d in (*DIMENSION_COUNTS, selected)]
        locations = place_at(*([math.log10(d), float(measured[d - 1])] for d in dotted))
        plot_marks += [Path([line], _FORMULA_PEN), Discs(locations, Length(3), Pen(fill="ink"))]
    if selected not in sides:
        plot_marks.append(Texts(place_beside([[x, 0.5]], [1, 0], 9), ["?"], 20, 700, "ink"))
    chart_axes = Axis("dimensions D", [-0.08, 2.12], 0), Axis("side", [-0.06, 1.08], 0)
    ticks = {math.log10(d): str(d) for d in _DIMENSION_TICKS}, {0: "0", 0.5: "0.5", 1.0: "1"}
    dot = svg.render_circle((428, 284), 3 * ZOOM, Pen(fill="ink"))
    legend = render_legend({"(k/n)^(1/D)": _FORMULA_PEN, "measured": Pen()}, 284) + dot
    return legend + build_plot_painter(chart_axes, ticks, plot_marks, 325, 128).paint(96, 308, ZOOM)


def draw_distances(scene: Scene) -> Drawing:
    """Draw the histogram of distances from the query at the scene's D, over the one at D = 2."""
    if (point_count := len(scene.points)) < 2:
        return draw_notice(TOO_FEW_POINTS_MESSAGE)
    selected = scene.view.dimensions
    reference, distances = (
        measure_distances(point_count, d) for d in (_REFERENCE_DIMENSIONS, selected)
    )
    largest = max(values[-1] / values.mean() for values in (reference, distances))
    edges = np.arange(math.floor(20 * max(largest, 2)) + 2) / 20
    outline, bars = (
        np.histogram(values / values.mean(), edges)[0] for values in (reference, distances)
    )

    def trace_steps(counts: Ints) -> list[float]:
        heights = np.concatenate([[0], counts.repeat(2), [0]])
        return np.column_stack([edges.repeat(2), heights]).ravel().tolist()

    def describe_ratio(d: int, values: Floats, is_hidden: bool) -> str:
        ratio = "?" if is_hidden else format_percent(values[0] / values[-1], 0)
        return f"D = {d}: nearest ÷ farthest = {ratio}"

    plot_marks: list[Mark] = []
    pens, lines, top = {}, [], 1
    if selected != _REFERENCE_DIMENSIONS:
        plot_marks.append(Path([trace_steps(outline)], _REFERENCE_PEN))
        pens[f"D = {_REFERENCE_DIMENSIONS}"], top = _REFERENCE_PEN, int(outline.max())
        lines.append(describe_ratio(_REFERENCE_DIMENSIONS, reference, is_hidden=False))
    if not scene.view.hidden:
        plot_marks.insert(0, Path([trace_steps(bars)], _BAR_PEN))
        pens[f"D = {selected}"] = Pen(palette.ACCENT, 8, _BAR_PEN.fill_opacity)
        top = max(top, int(bars.max()))
    lines.append(describe_ratio(selected, distances, scene.view.hidden))
    limits = (0, float(edges[-1])), (0, 1.08 * top)
    chart_axes = (
        Axis("distance ÷ mean distance", list(limits[0]), 0),
        Axis("points", list(limits[1]), 0),
    )
    x_ticks, y_ticks = ({tick: f"{tick:g}" for tick in axes.compute_ticks(r, 6)} for r in limits)
    plot = build_plot_painter(chart_axes, (x_ticks, y_ticks), plot_marks, 325, 232)
    title = f"Distances from the query to {point_count:,} uniform points"
    return f"{'. '.join([title, *lines])}.", (
        render_line(title, 18, font_weight=700)
        + render_legend(pens, 54)
        + plot.paint(96, 78, ZOOM)
        + "".join(render_line(line, 588) for line in lines[:-1])
        + render_line(lines[-1], 620, font_weight=700)
    )
