"""A scene or a step as a small figure: for a student's phone, and beside a draft."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from knnviz.analysis.calculation import format_distances
from knnviz.analysis.fit import Fit, create_displayed_fit, create_displayed_fits
from knnviz.analysis.formatting import format_count, format_exact, format_row_values, format_target
from knnviz.analysis.images import find_nearest_images
from knnviz.analysis.models import format_slide_title
from knnviz.analysis.prediction import predict_query
from knnviz.analysis.projection import subsample_rows
from knnviz.analysis.results import Vote
from knnviz.analysis.verdict import build_verdict
from knnviz.drawing import svg
from knnviz.drawing.marks import Axis, Mark
from knnviz.drawing.painter import Painter
from knnviz.drawing.picture import build_styles, draw_board
from knnviz.drawing.progressive import LayerRenderer
from knnviz.export.digits import render_digit
from knnviz.export.exhibits import render_exhibit
from knnviz.export.figure import format_keys, render_marker_symbol
from knnviz.export.paragraphs import Box, Paragraph, fit_paragraphs, wrap_text
from knnviz.lessons.lesson import Step
from knnviz.scene.kind import Kind
from knnviz.scene.scene import Scene

_WIDTH, _FONT_SIZE, _KEY_FONT_SIZE = 360, 15, 13
_LEFT, _TOP, _SIDE, _PANE = 42, 34, 306, 376  # A board's plot, and its height with its title.
_MAX_DESCRIBED_POINTS, _MAX_ROWS, _MAX_CELLS = 12, 8, 8


class Figure(NamedTuple):
    description: str
    svg: str
    axes: tuple[Axis, ...] = ()
    plot: tuple[float, ...] = ()  # The first board's left, top, width and height, as fractions.


def render_step(
    step: Step,
    scene: Scene,
    is_revealed: bool,
    with_answer: bool,
    noise: int,
    budget_seconds: float = math.inf,
) -> Figure:
    """Return a step's exhibit or its scene's figure, with the solution drawn if `with_answer`."""
    if not step.has_figure:
        return Figure("", "")
    if step.exhibit:
        return Figure(*render_exhibit(step.exhibit, scene, is_revealed, noise))
    solution = step.answer.draw_solution(scene.ranges) if with_answer and step.answer else ()
    return render_scene(scene, solution, budget_seconds)


def render_scene(
    scene: Scene, extra: Sequence[Mark] = (), budget_seconds: float = math.inf
) -> Figure:
    """Return a phone-sized figure of any kind of scene. `extra` marks go over a board.

    A board that takes more CPU time than `budget_seconds` is coarse, and its legend says so.
    """
    if scene.on_board:
        return _render_boards(scene, extra, LayerRenderer(budget_seconds=budget_seconds))
    return (
        _render_digit(create_displayed_fit(scene))
        if scene.kind is Kind.DIGITS
        else _render_rows(create_displayed_fit(scene))
    )


def format_figure_title(fit: Fit) -> str:
    """Return the settings of `fit`, and its prediction if the scene shows one."""
    view, title = fit.scene.view, format_slide_title(fit.settings, fit.k)
    has_answer = view.query and not view.hidden and len(fit.rows)
    return f"{title}. {build_verdict(fit).headline}" if has_answer else title


def _render_heading(text: str, top: float) -> str:
    return fit_paragraphs(
        [Paragraph(text, bold=True)], Box(6, top + 4, _WIDTH - 12, 24), _FONT_SIZE
    )


def _render_boards(scene: Scene, extra: Sequence[Mark], renderer: LayerRenderer) -> Figure:
    """Render one board per model, stacked above a class legend, with the `extra` marks on each."""
    fits = create_displayed_fits(scene)
    board, point_styles, parts = draw_board(fits, renderer), build_styles(scene), []
    pane_height = _PANE + board.footer_height
    for index, (fit, pane) in enumerate(zip(fits, board.panes, strict=True)):
        pane.above += extra
        plot = Painter(board, pane, point_styles, _SIDE, _SIDE).paint(
            _LEFT, _TOP + index * pane_height, 1
        )
        parts += [_render_heading(format_figure_title(fit), index * pane_height), plot]
    left, middle = float(_LEFT), len(fits) * pane_height + 12
    for slot, name in scene.classes:
        text = name if len(name) <= 24 else f"{name[:23]}…"
        width = _FONT_SIZE * (svg.estimate_text_width(text) + 1.8)
        if left + width > _WIDTH and left > _LEFT:
            left, middle = _LEFT, middle + 20
        label = svg.render_text((left + 1.2 * _FONT_SIZE, middle), text, _FONT_SIZE, "start", "ink")
        parts += [render_marker_symbol(point_styles[slot], left, middle, _FONT_SIZE), label]
        left += width
    height = middle + 14 if scene.classes else middle - 10
    keys = format_keys(board.panes)
    if renderer.coarse_size is not None:
        keys.append("Coarse picture: details are approximate or omitted")
    for key in keys:
        for line in wrap_text(key, (_WIDTH - _LEFT) / _KEY_FONT_SIZE):
            parts.append(
                svg.render_text((_LEFT, height + 6), line, _KEY_FONT_SIZE, "start", svg.MUTED)
            )
            height += 18
    titles = " ".join(f"{format_figure_title(fit)}." for fit in fits)
    description = f"{titles} {_describe_board(scene, board.axes)}"
    description += "".join(f" {key}." for key in keys)
    fractions = (_LEFT / _WIDTH, _TOP / height, _SIDE / _WIDTH, _SIDE / height)
    figure = svg.render_document(_WIDTH, height, description, "".join(parts))
    return Figure(description, figure, tuple(board.axes), fractions)


def _describe_board(scene: Scene, axes: list[Axis]) -> str:
    """Return the board's alternative text, which lists the points only if there are few."""

    def format_location(values: Sequence[float]) -> str:
        return f"({', '.join(map(format_exact, values))})"

    text = (
        f"A board of {format_count(len(scene.points), 'point')}, {axes[1].name} against "
        f"{axes[0].name}."
    )
    if len(scene.points) <= _MAX_DESCRIBED_POINTS:
        rows = zip(scene.points.X.tolist(), scene.points.y, strict=True)
        text += "".join(f" {format_target(scene, y)} at {format_location(x)}." for x, y in rows)
    return text + (f" The query is at {format_location(scene.query)}." if scene.view.query else "")


def _render_digit(fit: Fit) -> Figure:
    """Render the query digit and, if it has neighbors, the prediction and up to five of them."""
    scene, nearest = fit.scene, find_nearest_images(fit)[:5]
    parts, description = (
        [render_digit(scene.query, 80, 34, 200)],
        "A drawn digit, as 8 by 8 pixels.",
    )
    for index, image in enumerate(nearest):
        name, left = scene.get_class_name(image.slot), 8 + 70 * index
        label = svg.render_text(
            (left + 32, 326), name, _FONT_SIZE, "middle", "ink", font_weight=700
        )
        parts += [render_digit(image.pixels, left, 248, 64), label]
    if nearest:
        parts.append(_render_heading(build_verdict(fit).headline, 0))
        description += f" {build_verdict(fit).headline}. {build_verdict(fit).reason}"
    figure = svg.render_document(_WIDTH, 340 if nearest else 244, description, "".join(parts))
    return Figure(description, figure)


def _render_rows(fit: Fit) -> Figure:
    """Draw the query above a sample of the rows, or above its neighbors once the answer shows."""
    scene = fit.scene

    def format_cells(values: Sequence[float]) -> str:
        if scene.kind is Kind.WORDS:
            return "".join(format_row_values(scene, values))
        texts = format_row_values(scene, values)
        return ", ".join(texts[:_MAX_CELLS]) + (", …" if len(texts) > _MAX_CELLS else "")

    def format_line(row: int) -> str:
        label = scene.points.names[row] if is_text else format_cells(scene.points.X[row])
        return f"{label} ({format_target(scene, scene.points.y[row])})"

    is_text = scene.kind is Kind.SENTENCES
    if not scene.view.hidden and isinstance(vote := predict_query(fit), Vote):
        nearest = zip(vote.rows[: vote.k], format_distances(vote), strict=False)
        lines = [f"{distance} to {format_line(row)}" for row, distance in nearest][:_MAX_ROWS]
        row_count, noun = vote.k, "neighbors"
    else:  # Evenly spread, since rows are often sorted by their class.
        lines = [format_line(row) for row in subsample_rows(fit.rows, _MAX_ROWS)]
        row_count, noun = len(fit.rows), "rows"
    if len(lines) < row_count:
        lines.append(f"These are {len(lines)} of the {row_count:,} {noun}")
    query = f"Query: {scene.text.query if is_text else format_cells(scene.query)}"
    paragraphs = [Paragraph(format_figure_title(fit), color=svg.MUTED), Paragraph(query, bold=True)]
    height = (len(lines) + 2) * (36 if is_text else 28)
    text = fit_paragraphs(
        [*paragraphs, *map(Paragraph, lines)], Box(8, 4, _WIDTH - 16, height - 8), 20
    )
    description = " ".join(f"{part}." for part in [format_figure_title(fit), query, *lines])
    return Figure(description, svg.render_document(_WIDTH, height, description, text))
