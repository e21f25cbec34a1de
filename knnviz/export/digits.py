"""A drawing, its pixels and its nearest images as SVG, for a slide."""

from collections.abc import Sequence

from knnviz.analysis.fit import Fit, create_displayed_fit
from knnviz.analysis.images import find_nearest_images, format_images_title
from knnviz.data.digits import CREDIT, IMAGE_SIDE
from knnviz.data.strokes import PAD_SIDE
from knnviz.drawing import svg
from knnviz.drawing.pixels import render_pixels
from knnviz.export.figure import describe_prediction
from knnviz.export.paragraphs import Box, fit_paragraphs
from knnviz.scene.scene import Scene

_MARGIN, _TOP, _IMAGE_SIDE = 60, 90, 400
_COLUMN_COUNT = 10


def render_digits_slide(scene: Scene) -> str:
    """Return the drawing, its pixels, the verdict and the nearest images as a 1920 x 1080 SVG."""
    fit, left, parts = create_displayed_fit(scene), _MARGIN, []
    if scene.pad.strokes:
        parts += [_render_heading("The drawing", left, _TOP), _render_strokes(scene, left)]
        left += _IMAGE_SIDE + _MARGIN
    parts += [
        _render_heading("What the model sees", left, _TOP),
        render_digit(scene.query, left, _TOP, _IMAGE_SIDE),
    ]
    left += _IMAGE_SIDE + _MARGIN
    text_box = Box(left, _TOP, 1920 - _MARGIN - left, _IMAGE_SIDE)
    parts += [
        fit_paragraphs(describe_prediction(fit, with_query=True), text_box, 36),
        *_render_neighbors(fit),
    ]
    parts.append(svg.render_text((_MARGIN, 1045), CREDIT, 24, "start", svg.MUTED))
    return svg.render_document(1920, 1080, "A digit and its nearest images", "".join(parts))


def _render_heading(text: str, left: float, above: float) -> str:
    return svg.render_text((left, above - 32), text, 32, "start", "ink", font_weight=700)


def _render_outline(left: float, top: float, side: float) -> str:
    return svg.render_element(
        "rect", x=left, y=top, width=side, height=side, fill="none", stroke=svg.MUTED
    )


def render_digit(pixels: Sequence[float], left: float, top: float, side: float) -> str:
    return svg.translate_group(
        render_pixels(pixels), (left, top), side / IMAGE_SIDE
    ) + _render_outline(left, top, side)


def _render_strokes(scene: Scene, left: float) -> str:
    """Render the drawing pad's strokes in an outlined square whose left edge is at `left`."""
    # Each stroke begins with a step of no length, so that a tap shows as a dot.
    route = "".join(f"M{' '.join(map(str, line[:2] + line))}" for line in scene.pad.strokes)
    pen = {"stroke": svg.FOREGROUND, "stroke_width": PAD_SIDE / 16, "stroke_linecap": "round"}
    ink = svg.render_element("path", "", d=route, fill="none", **pen)
    return svg.translate_group(ink, (left, _TOP), _IMAGE_SIDE / PAD_SIDE) + _render_outline(
        left, _TOP, _IMAGE_SIDE
    )


def _render_neighbors(fit: Fit) -> list[str]:
    """Render a grid of the nearest images with their classes and distances, or [] if none."""
    if not (nearest := find_nearest_images(fit)):
        return []
    first_top = 600
    step = (1920 - 2 * _MARGIN) / min(max(len(nearest), 5), _COLUMN_COUNT)
    side = step * 0.82
    parts = [_render_heading(format_images_title(fit, len(nearest)), _MARGIN, first_top)]
    for index, image in enumerate(nearest):
        line, column = divmod(index, _COLUMN_COUNT)
        left, top = _MARGIN + column * step, first_top + line * (side + 60)
        name, middle = fit.scene.get_class_name(image.slot), top + side + 26
        parts += [
            render_digit(image.pixels, left, top, side),
            svg.render_text((left, middle), name, 34, "start", "ink", font_weight=700),
            svg.render_text((left + side, middle), image.distance, 26, "end", svg.MUTED),
        ]
    return parts
