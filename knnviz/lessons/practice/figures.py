"""Render the exercises' figures as SVG."""

from collections.abc import Mapping, Sequence

import numpy as np
from msgspec.structs import replace

from knnviz.analysis.fit import create_displayed_fit
from knnviz.analysis.formatting import format_percent
from knnviz.core.arrays import Floats
from knnviz.drawing import palette, svg
from knnviz.drawing.labels import draw_point_labels
from knnviz.drawing.marks import Mark, Markers, Path, Pen
from knnviz.drawing.painter import Painter
from knnviz.drawing.picture import build_styles, draw_board, draw_query
from knnviz.scene import edits
from knnviz.scene.scene import Scene

_WIDTH, _HEIGHT = 516, 504


def render_numbered_board(scene: Scene, is_solved: bool, has_query: bool = True) -> str:
    """Return the board with its points numbered. If `is_solved`, it also shows the neighbors."""
    scene = edits.set_view(scene, hidden=not (is_solved and has_query), shading="none")
    board_picture = draw_board([create_displayed_fit(scene)])
    # The grid's lines are drawn twice, or they would be too faint in print.
    board_picture.grid += [mark for mark in board_picture.grid if isinstance(mark, Path)]
    (pane,) = board_picture.panes
    above: list[Mark] = [mark for mark in pane.above if isinstance(mark, Markers)]
    above.append(
        draw_point_labels([str(row + 1) for row in range(len(scene.points))], [[0.7, 0.7]])
    )
    above += draw_query(scene) if has_query else []
    painter = Painter(board_picture, replace(pane, above=above), build_styles(scene), 275, 275)
    return svg.render_document(
        _WIDTH, _HEIGHT, "The points in the table", painter.paint(70, 14, 430 / 275)
    )


def render_three_models(scenes: Mapping[str, Scene]) -> str:
    """Return the decision regions of three `scenes` under their titles: two above, one below."""
    parts, side = [], 216
    for (title, scene), (left, top) in zip(
        scenes.items(), [(28, 32), (272, 32), (150, 282)], strict=True
    ):
        board_picture = draw_board([create_displayed_fit(scene)], 256, with_query=False)
        board_picture.grid = []
        parts.append(
            Painter(board_picture, board_picture.panes[0], build_styles(scene), side, side).paint(
                left, top, 1
            )
        )
        parts.append(svg.render_text((left + side / 2, top - 15), title, 21, "middle", "ink"))
    return svg.render_document(_WIDTH, _HEIGHT, "The regions of three models", "".join(parts))


def render_error_curves(ks: Sequence[int], training: Floats, validation: Floats) -> str:
    """Return a chart of both errors, with `ks` evenly spaced. One line is dashed, for printing."""
    left, right, top, bottom = 84, 496, 56, 436
    max_error = np.ceil(max(*training, *validation) * 10) / 10
    xs = np.linspace(left + 20, right - 20, len(ks))
    parts = [
        svg.render_text(((left + right) / 2, bottom + 50), "k", 21, "middle", "ink"),
        svg.render_text((16, (top + bottom) / 2), "error", 21, "middle", "ink", turned=True),
    ]

    def to_pixel_y(error: float) -> float:
        return bottom - (bottom - top) * error / max_error

    for error in np.arange(0, max_error + 0.01, 0.1):
        parts.append(
            svg.render_path(
                [[left, to_pixel_y(error), right, to_pixel_y(error)]], Pen("ink", 1, 0.25)
            )
        )
        parts.append(
            svg.render_text((left - 6, to_pixel_y(error)), format_percent(error), 19, "end", "ink")
        )
    for x, k in zip(xs, ks, strict=True):
        parts.append(svg.render_path([[x, top, x, bottom]], Pen("ink", 1, 0.12)))
        parts.append(svg.render_text((x, bottom + 22), str(k), 19, "middle", "ink"))
    lines = [
        ("training", training, Pen(svg.MUTED, 3, dash=(7, 6)), left),
        ("validation", validation, Pen(palette.ACCENT, 4), left + 190),
    ]
    for name, errors, pen, legend_x in lines:
        vertices = np.column_stack([xs, list(map(to_pixel_y, errors))])
        parts.append(svg.render_path([vertices, [legend_x, 24, legend_x + 44, 24]], pen))
        parts += [svg.render_circle(vertex, 5, Pen(fill=pen.stroke)) for vertex in vertices]
        parts.append(svg.render_text((legend_x + 52, 24), name, 21, "start", "ink"))
    return svg.render_document(
        _WIDTH, _HEIGHT, "Training and validation error against k", "".join(parts)
    )
