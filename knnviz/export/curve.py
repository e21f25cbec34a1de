"""The charts against k and the ROC curve as 1920 x 1080 SVGs, with their legends and settings."""

import operator
from dataclasses import replace
from functools import partial

import numpy as np

from knnviz.analysis import ground_truth
from knnviz.analysis.bias_variance import decompose_error
from knnviz.analysis.curve import Curve, compute_curve, explain_missing_curve
from knnviz.analysis.formatting import describe_curve_name, format_percent, get_positive_name
from knnviz.analysis.models import MODELS, format_model_title
from knnviz.analysis.samples import format_samples_title
from knnviz.analysis.scores import find_baseline_warning
from knnviz.core.arrays import Floats
from knnviz.drawing import marks, palette, svg
from knnviz.drawing.bias import build_bias_chart
from knnviz.drawing.curve import (
    BAND_PEN,
    SPREAD_LABEL,
    Chart,
    add_baseline_note,
    build_chart,
    compute_second_line,
    compute_true_line,
)
from knnviz.drawing.grid import draw_grid
from knnviz.drawing.marks import (
    Axis,
    Discs,
    Length,
    Mark,
    Path,
    Pen,
    Style,
    Texts,
    place_at,
    place_beside,
)
from knnviz.drawing.painter import Painter
from knnviz.drawing.roc import (
    CHANCE_LABEL,
    CHANCE_PEN,
    CURVE_PEN,
    build_roc_painter,
    format_curve_label,
    require_roc,
)
from knnviz.export.figure import build_legend_entry, describe_source, render_marker_symbol
from knnviz.export.paragraphs import SPACER, Box, Paragraph, fit_paragraphs
from knnviz.scene.scene import Scene

_WIDTH, _HEIGHT, _ZOOM = 520, 350, 2.4
_STAR = Style(palette.ACCENT, palette.STAR.corners)


def render_curve_svg(scene: Scene) -> str:
    """Return the error curve as a slide. Raises ValueError if the scene has no curve."""
    if (errors := compute_curve(scene)) is None:
        raise ValueError(explain_missing_curve(scene))
    notes = describe_source(scene)
    if scene.view.true_error and not ground_truth.is_known(scene):
        notes.append(Paragraph("The true error is unknown for this data.", 0.8, svg.MUTED))
    if warning := find_baseline_warning(scene, errors):
        notes.insert(0, Paragraph(warning.sentence, 0.8))
    chart = add_baseline_note(scene, errors, build_curve_chart(scene, errors))
    if chart.is_score:
        notes.insert(0, Paragraph(f"Score: {describe_curve_name(scene, errors.scoring)}", 0.8))
    description = f"The {'score' if chart.is_score else 'error'} curve"
    return _render_slide(scene, chart, description, notes)


def render_roc_svg(scene: Scene) -> str:
    """Return the first model's ROC curve as a slide. Raises ValueError if the scene has none."""
    roc, model = require_roc(scene), scene.models[0]
    rule = "majority vote" if model.threshold is None else "threshold"
    point = (
        f"{rule}: true positive rate {format_percent(roc.current.true_positive_rate)}, "
        f"false positive rate {format_percent(roc.current.false_positive_rate)}"
    )
    paragraphs = [
        build_legend_entry(format_curve_label(roc), partial(render_line_symbol, CURVE_PEN)),
        build_legend_entry(CHANCE_LABEL, partial(render_line_symbol, CHANCE_PEN)),
        build_legend_entry(point, partial(render_marker_symbol, Style("ink"))),
        SPACER,
        Paragraph(format_model_title(model, roc.k), bold=True),
        Paragraph(f"Positive class: {get_positive_name(scene)}"),
        SPACER,
        *describe_source(scene),
    ]
    plot = build_roc_painter(scene, _HEIGHT, _HEIGHT).paint(260, 100, _ZOOM)
    text = fit_paragraphs(paragraphs, Box(1200, 120, 620, 900), 32)
    return svg.render_document(1920, 1080, "The ROC curve", plot + text)


def build_curve_chart(scene: Scene, errors: Curve) -> Chart:
    """Return the chart with the second model and the true error, computed in this process."""
    second, true = (
        compute_second_line(scene, operator.call),
        compute_true_line(scene, operator.call),
    )
    return build_chart(scene, errors, second, true)


def render_bias_svg(scene: Scene) -> str:
    """Render the first model's bias-variance decomposition as an SVG slide."""
    scene = replace(scene, models=scene.models[:1])  # The chart is of the first model alone.
    source = [Paragraph(format_samples_title(scene.source), 0.8, svg.MUTED)]
    return _render_slide(
        scene, build_bias_chart(scene, decompose_error(scene)), "Bias, variance and noise", source
    )


def _render_slide(scene: Scene, chart: Chart, description: str, source: list[Paragraph]) -> str:
    """Render `chart` as a 1920 by 1080 SVG, beside its legend, model titles and `source`."""
    legend = [
        build_legend_entry(name, partial(render_line_symbol, pen)) for name, _, pen in chart.lines
    ]
    if chart.fold_range:
        broad = Pen(BAND_PEN.fill, 9, BAND_PEN.fill_opacity)
        legend.append(build_legend_entry(SPREAD_LABEL, partial(render_line_symbol, broad)))
    legend.append(build_legend_entry(chart.best_name, partial(render_marker_symbol, _STAR)))
    titles = [Paragraph(format_model_title(model), bold=True) for model in scene.models]
    plot = build_chart_painter(scene, chart, _WIDTH, _HEIGHT).paint(130, 120, _ZOOM)
    text = fit_paragraphs([*legend, SPACER, *titles, SPACER, *source], Box(1430, 120, 460, 900), 32)
    return svg.render_document(1920, 1080, description, plot + text)


def build_chart_painter(
    scene: Scene, chart: Chart, width: float, height: float, is_marked: bool = True
) -> Painter:
    """Return a painter for `chart`. Unless `is_marked`, it has no star and no current k."""
    notes, (best, min_error) = chart.notes, chart.best
    x_axis, y_axis = Axis(notes[1], chart.x_limits, 0), Axis(chart.y_name, chart.y_limits, 0)
    (left, right), bottom = chart.x_limits, chart.y_limits[0]
    above: list[Mark] = [
        Texts(
            place_beside([[left, bottom]], [0, -1], 26), [notes[0]], 12, 400, "ink", anchor="start"
        ),
        Texts(
            place_beside([[right, bottom]], [0, -1], 26), [notes[2]], 12, 400, "ink", anchor="end"
        ),
    ]
    if is_marked:
        above += _draw_current_ks(scene, chart)
        above.append(marks.Markers([0], [marks.Look(1, Pen("paper", 2, fill="own"), 1)]))
    if chart.best_note:
        location = place_beside([[float(np.log10(best)), min_error]], [0, -1], 16)
        above.append(
            Texts(location, [chart.best_note], 11, 600, "ink", anchor=chart.best_note_anchor)
        )
    x_ticks = {float(np.log10(k)): text for k, text in chart.x_ticks.items()}
    pane = marks.Pane([], [], _draw_lines(chart), above, [], None)
    picture = marks.Picture(
        axes=[x_axis, y_axis],
        points=marks.Points([0], [np.log10(best)], [min_error], [0], [], None),
        radius=marks.Radius(6, 0, 1),
        grid=draw_grid(x_axis, y_axis, x_ticks, chart.y_ticks, 42),
        panes=[pane],
    )
    return Painter(picture, pane, [_STAR], width, height)


def _to_chart_points(errors: Floats) -> Floats:
    return np.column_stack([np.log10(np.arange(1, len(errors) + 1)), errors])


def _draw_lines(chart: Chart) -> list[Mark]:
    """Draw the error lines of `chart`, with its fold range band and dots if it has them."""
    line_marks: list[Mark] = []
    if chart.fold_range:
        lowest, highest = map(_to_chart_points, chart.fold_range)
        line_marks.append(Path([np.vstack([lowest, highest[::-1]]).ravel().tolist()], BAND_PEN))
    for _, errors, pen in chart.lines:
        points = _to_chart_points(errors)
        line_marks.append(Path([points.ravel().tolist()], pen))
        if chart.has_dots:
            line_marks.append(Discs(place_at(*points.tolist()), Length(3), Pen(fill=pen.stroke)))
    return line_marks


def _draw_current_ks(scene: Scene, chart: Chart) -> list[Mark]:
    """Return a vertical line at each model's k, with its label above the plot."""
    line_marks: list[Mark] = []
    (bottom, top), last = chart.y_limits, len(chart.labels)
    for index, model in enumerate(scene.models):
        if not MODELS[model.kind].has_k:
            continue
        x = float(np.log10(min(model.k, last)))
        remark = " →"
        if model.k <= last:
            remark = " (second)" if index else f": {chart.labels[model.k - 1]}"
        label = place_beside([[x, top]], [0, 1], 10 + 16 * index)
        left, right = chart.x_limits
        fraction = (x - left) / (right - left)
        anchor: marks.Anchor = "start" if fraction < 0.5 else "end"
        max_width = max(fraction, 1 - fraction) + 0.03
        line_marks += [
            Path([[x, bottom, x, top]], Pen("ink", 1.5, 0.45, dash=(6, 4) if index else ())),
            Texts(label, [f"k = {model.k}{remark}"], 12, 600, "ink", anchor=anchor, room=max_width),
        ]
    return line_marks


def render_line_symbol(pen: Pen, left: float, middle: float, size: float) -> str:
    return svg.translate_group(
        svg.render_path([[0, 0, size / _ZOOM, 0]], pen), (left, middle), _ZOOM
    )
