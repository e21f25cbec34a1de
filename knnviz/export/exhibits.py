"""The figures that a lesson's step can show in the board's place, as SVG in large type."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from knnviz.analysis.bias_variance import decompose_error
from knnviz.analysis.curve import compute_curve, explain_missing_curve
from knnviz.analysis.fit import create_displayed_fit
from knnviz.analysis.formatting import format_count, format_percent, format_rounded
from knnviz.analysis.samples import can_sample
from knnviz.data.generators import GENERATORS
from knnviz.drawing import palette, svg
from knnviz.drawing.bias import build_bias_chart
from knnviz.drawing.curve import Chart
from knnviz.drawing.marks import Pen
from knnviz.drawing.painter import Painter
from knnviz.drawing.picture import NEIGHBOR_MARKERS, build_styles, draw_board, draw_links
from knnviz.drawing.probability import render_balls, render_dice
from knnviz.export.curve import build_chart_painter, build_curve_chart
from knnviz.export.dimension_exhibits import draw_cube, draw_distances
from knnviz.export.exhibit_layout import (
    HEIGHT,
    WIDTH,
    ZOOM,
    Drawing,
    draw_notice,
    render_legend,
    render_line,
)
from knnviz.export.experiments import (
    MEAN_PEN,
    ZERO_PEN,
    build_histogram_painter,
    build_line_painter,
)
from knnviz.export.figure import describe_source
from knnviz.export.paragraphs import SPACER, Box, Paragraph, fit_paragraphs
from knnviz.export.sample_size_exhibit import draw_sample_size
from knnviz.export.threshold_exhibits import draw_confusion, draw_roc
from knnviz.lessons import experiments, repeated_selection
from knnviz.lessons.sample_size import RUN_COUNTS
from knnviz.lessons.uniform_points import CUBE_RUN_COUNT
from knnviz.scene import edits
from knnviz.scene.options import MAX_SEED
from knnviz.scene.points import TEST
from knnviz.scene.scene import Scene

EXHIBIT_TITLES = {
    "curve": "Error against k",
    "bias": "Bias and variance",
    "splits": "Two validation splits",
    "repeats": "Test error over fresh samples",
    "timing": "Time against rows",
    "dimensions": "Noise features",
    "dice": "Two dice",
    "balls": "Balls in a bag",
    "cube": "The cube of k neighbors",
    "distances": "Distances in D dimensions",
    "1-nn": "Error of k = 1 against sample size",
    "sample-size": "Error against sample size",
    "confusion": "Confusion matrix",
    "roc": "ROC curve",
}
# How each chart of `View.chart` is measured.
CHART_METHODS = {
    "cube": (
        "The n points are uniform in the unit cube. Each dot is the side of the smallest cube "
        f"around the center that holds k of them, averaged over {CUBE_RUN_COUNT} samples."
    ),
    "distances": (
        "The points are uniform in the unit cube, and the query is its center. Distances are "
        "Euclidean."
    ),
    "sample-size": (
        f"Each dot is the mean of {min(RUN_COUNTS.values())} to {max(RUN_COUNTS.values())} fresh "
        "samples from the generator, with Euclidean distance and equal votes."
    ),
}


def render_exhibit(name: str, scene: Scene, is_revealed: bool, noise: int) -> tuple[str, str]:
    """Return the description and the SVG of the exhibit `name`.

    Until `is_revealed`, the description says only what the figure shows. After that, "dimensions"
    adds `noise` features.
    """
    description, content = _draw_exhibit(name, scene, is_revealed, noise)
    return description, svg.render_document(WIDTH, HEIGHT, description, content)


def render_exhibit_slide(name: str, scene: Scene) -> str:
    """Return the revealed exhibit `name` as a 1920 x 1080 SVG, beside its title and method."""
    if name == "confusion":  # With F1, it lists all of its scores.
        scene = edits.set_validation(scene, scoring="f1")
    description, content = _draw_exhibit(name, scene, is_revealed=True, noise=0)
    paragraphs = [Paragraph(EXHIBIT_TITLES[name], bold=True), SPACER]
    if name == "sample-size":
        paragraphs.append(Paragraph(f"Data: {GENERATORS[scene.source.name].title}"))
    if name in CHART_METHODS:
        paragraphs.append(Paragraph(CHART_METHODS[name], 0.8, svg.MUTED))
    else:
        paragraphs += describe_source(scene)
    text = fit_paragraphs(paragraphs, Box(1280, 120, 580, 900), 36)
    figure = svg.translate_group(content, (80, 28), 1.6)
    return svg.render_document(1920, 1080, description, figure + text)


def _draw_exhibit(name: str, scene: Scene, is_revealed: bool, noise: int) -> Drawing:
    if not is_revealed:
        noise = experiments.EXHIBIT_NOISE_COUNTS[-1] if scene.view.noise_features else 0
    figures: dict[str, Callable[[], Drawing]] = {
        "curve": partial(_draw_curve, scene, is_revealed),
        "bias": partial(_draw_bias, scene, is_revealed),
        "splits": partial(_draw_splits, scene, is_revealed),
        "repeats": partial(_draw_repeats, scene, is_revealed),
        "timing": partial(_draw_timing, is_revealed),
        "dimensions": partial(_draw_dimensions, scene, noise),
        "dice": partial(render_dice, is_revealed),
        "balls": partial(render_balls, is_revealed),
        "cube": partial(draw_cube, scene),
        "distances": partial(draw_distances, scene),
        "1-nn": partial(draw_sample_size, scene, with_growing_k=False),
        "sample-size": partial(draw_sample_size, scene, with_growing_k=True),
        "confusion": partial(draw_confusion, scene),
        "roc": partial(draw_roc, scene),
    }
    return figures[name]()


def _draw_curve(scene: Scene, is_revealed: bool) -> Drawing:
    if (errors := compute_curve(scene)) is None:
        return draw_notice(explain_missing_curve(scene))
    return _draw_chart(scene, build_curve_chart(scene, errors), is_revealed)


def _draw_bias(scene: Scene, is_revealed: bool) -> Drawing:
    if not (scene.is_regression and can_sample(scene)):
        return draw_notice("Bias needs a generated regression.")
    return _draw_chart(scene, build_bias_chart(scene, decompose_error(scene)), is_revealed)


def _draw_chart(scene: Scene, chart: Chart, is_marked: bool) -> Drawing:
    """Draw `chart`. Unless `is_marked`, neither it nor its description singles out a k."""
    pens = {name: pen for name, _, pen in chart.lines}
    top = 56 + 30 * math.ceil(len(pens) / 2)
    plot = build_chart_painter(scene, chart, 325, (HEIGHT - top - 70) / ZOOM, is_marked=is_marked)
    sentences = [f"A chart of {chart.y_name} against k."]
    format_value = format_percent if chart.is_proportion else partial(format_rounded, digits=3)
    for name, errors, _ in chart.lines:
        values = (f"{format_value(errors[k - 1])} at k = {k}" for k in sorted(chart.x_ticks))
        extreme, index = (
            ("highest", errors.argmax()) if chart.is_score else ("lowest", errors.argmin())
        )
        best = f"; {extreme} at k = {index + 1}" if is_marked else ""
        sentences.append(f"{name}: {', '.join(values)}{best}.")
    return " ".join(sentences), render_legend(pens) + plot.paint(96, top, ZOOM)


def _draw_splits(scene: Scene, is_revealed: bool) -> Drawing:
    """Draw the validation curve with its best k, and after the reveal that of the next split."""
    names = ["first split", "second split"][: 1 + is_revealed]
    lines = []
    for offset, name in enumerate(names):
        split = edits.set_validation(scene, seed=(scene.validation.seed + offset) % (MAX_SEED + 1))
        if (errors := compute_curve(split)) is None:
            return draw_notice(explain_missing_curve(split))
        pen = Pen(palette.ACCENT, 2.5) if name == names[-1] else Pen(palette.NEUTRAL, 2)
        lines.append((f"{name}: best k = {errors.best_k}", errors.validation, pen))
    assert errors is not None
    split = replace(split, models=(split.models[0].replace_fields(k=errors.best_k),))
    y_max = max(float(validation.max()) for _, validation, _ in lines) or 1
    chart = replace(build_curve_chart(split, errors), lines=lines, y_max=y_max)
    return _draw_chart(split, chart, is_marked=True)


def _draw_repeats(scene: Scene, is_revealed: bool) -> Drawing:
    """Draw the board with its test set, and after the reveal a histogram over fresh samples."""
    if not repeated_selection.can_repeat(scene):
        return draw_notice(repeated_selection.REQUIREMENTS_MESSAGE)
    if not is_revealed:
        fit = create_displayed_fit(scene)
        board = draw_board([fit])
        title = (
            f"k = {fit.k}, with "
            f"{format_count(int((scene.points.roles == TEST).sum()), 'test point')}"
        )
        plot = Painter(board, board.panes[0], build_styles(scene), 265, 265).paint(105, 44, 2)
        description = f"A board of {format_count(len(scene.points), 'point')}. {title}."
        return description, render_line(title, 20, font_weight=700) + plot
    errors = repeated_selection.compute_repeated_errors(scene)
    differences = 100 * errors.differences
    title = f"{repeated_selection.REPEAT_COUNT} samples, with k chosen anew on each"
    average = f"average: {differences.mean():+.1f}"
    pens = {"no difference": ZERO_PEN, average: MEAN_PEN}
    names = "test − validation error (percentage points)", "samples"
    plot = build_histogram_painter(names, differences, 2.5, 325, 240).paint(96, 56, ZOOM)
    higher, lower = (format_percent(np.mean(sign * differences > 0), 0) for sign in (1, -1))
    summary = f"The test error was higher in {higher}, and lower in {lower}"
    description = f"A histogram of {names[0]}. {title}. {average}. {summary}."
    return description, render_legend(pens) + plot + render_line(title, 590) + render_line(
        summary, 620
    )


def _draw_timing(is_revealed: bool) -> Drawing:
    """Return the title and SVG markup of the timing chart, which has data only if `is_revealed`."""
    colors = {"kNN": palette.ACCENT, "Naive Bayes": palette.SECOND_ACCENT}
    pens = {
        f"{model}: {work}": Pen(color, 2.5, dash=dash)
        for model, color in colors.items()
        for work, dash in (("fit", (3, 3)), ("predict", ()))
    }
    seconds = experiments.get_cached_timings() if is_revealed else {}
    lines = [(pens[name], [1000 * time for time in times]) for name, times in seconds.items()]
    rows = [size // 1000 for size in experiments.TIMED_SIZES]
    y_text = format_rounded if is_revealed else lambda _: ""
    names = "thousands of rows", "milliseconds"
    plot = build_line_painter(names, rows, lines, y_text, 325, 245, range(0, rows[-1] + 1, 8))
    method = f"{experiments.TIMED_FEATURE_COUNT} features, {experiments.TIMED_QUERY_COUNT} queries"
    note = render_line(f"Measured when this figure was made: {method}", 615)
    return "Time against the number of rows", render_legend(pens) + plot.paint(96, 80, ZOOM) + note


def _draw_dimensions(scene: Scene, noise: int) -> Drawing:
    """Draw the board with the query's neighbors after adding `noise` noise features."""
    if scene.is_regression:
        return draw_notice("This figure needs points with classes.")
    if (result := experiments.measure_noise_effect(scene, noise)) is None:
        return draw_notice("Place at least three points.")
    bare = edits.set_view(scene, hidden=True, query=True)
    fit = create_displayed_fit(bare)
    board = draw_board([fit])
    pane = board.panes[0]
    pane.neighbors = experiments.find_noisy_neighbors(scene, noise)
    pane.inside.append(draw_links(fit, len(pane.neighbors)))
    pane.above.insert(1, NEIGHBOR_MARKERS)
    title = (
        f"The {format_count(len(pane.neighbors), 'neighbor')}, with "
        f"{format_count(noise, 'noise feature')}"
    )
    scores = (
        f"nearest ÷ farthest: {format_percent(result.closeness)}. Error: "
        f"{format_percent(result.error)}"
    )
    plot = Painter(board, pane, build_styles(scene), 250, 250).paint(120, 44, 2)
    return f"{title}. {scores}.", render_line(title, 20, font_weight=700) + plot + render_line(
        scores, 622
    )
