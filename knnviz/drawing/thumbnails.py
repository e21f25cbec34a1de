"""The thumbnails in the gallery of data sets and in the lessons' table of contents."""

from functools import cache
from urllib.parse import quote

import numpy as np

from knnviz.analysis.projection import subsample_rows
from knnviz.core.arrays import Floats
from knnviz.data.digits import IMAGE_SIDE
from knnviz.drawing import palette, svg
from knnviz.drawing.pixels import render_pixels
from knnviz.scene.kind import Kind
from knnviz.scene.loading import from_source
from knnviz.scene.options import Source
from knnviz.scene.scene import Scene

SIDE = 99  # Whole coordinates of two digits keep the file small.
_POINT_COUNT, _NOISE = 180, 0.15  # With the usual noise, spirals this small look like blobs.
_MAX_SPARSE_COUNT = 20
_TEXT_LINES = f'<path stroke="{palette.ACCENT}" d="M14 22h70M14 40h52M14 58h70M14 76h36"/>'


@cache
def render_thumbnail(name: str) -> str:
    """Return the SVG of the catalog's entry `name`, with no background, to suit both themes."""
    return _render_points(from_source(Source(name=name, size=_POINT_COUNT, noise=_NOISE)))


def render_scene_thumbnail(scene: Scene | None) -> str:
    """Return the SVG of the points of `scene` or its query digit. Any other gets lines of text."""
    if scene and scene.on_board and len(scene.points):
        return _render_points(scene)
    if scene and scene.kind is Kind.DIGITS and any(scene.query):
        pixels = render_pixels(scene.query).replace(svg.FOREGROUND, palette.ACCENT)
        return _render_document(svg.translate_group(pixels, (0, 0), SIDE / IMAGE_SIDE), 0)
    return _render_document(_TEXT_LINES, 7)


def format_css_url(thumbnail: str) -> str:
    return f"url('data:image/svg+xml,{quote(thumbnail, safe=' "=/:')}')"


def _render_points(scene: Scene) -> str:
    """Return the SVG of a sample of the points on the board of `scene`."""
    low, high = np.array(scene.ranges).T
    fractions = (scene.coordinates - low) / (high - low)
    pixels = np.column_stack([fractions[:, 0], 1 - fractions[:, 1]]) * SIDE
    rows = subsample_rows(np.arange(len(pixels)), 2 * _POINT_COUNT)
    pixels, colors, paths = pixels[rows], np.array(_get_point_colors(scene, fractions))[rows], []
    for color in dict.fromkeys(colors):
        # A line of no length, with round ends, is the shortest way to write a dot.
        dots = "".join(f"M{x:.0f} {y:.0f}h0" for x, y in pixels[colors == color])
        paths.append(f'<path stroke="{color}" d="{dots}"/>')
    width = 12 if scene.kind is Kind.SURFACE or len(pixels) < _MAX_SPARSE_COUNT else 6
    return _render_document("".join(paths), width)


def _render_document(content: str, stroke_width: int) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="-5 -5 {SIDE + 10} {SIDE + 10}" '
        f'stroke-linecap="round" stroke-width="{stroke_width}">{content}</svg>'
    )


def _get_point_colors(scene: Scene, fractions: Floats) -> list[str]:
    """Return each point's color: by class, by value on a surface, or the accent on a curve."""
    if scene.kind is Kind.CURVE:
        return [palette.ACCENT] * len(fractions)
    if scene.kind is Kind.SURFACE:  # In ten steps, so that many points share a path.
        return palette.to_hex(
            palette.sample_gradient(palette.VALUE_COLORS, fractions[:, 2].round(1))
        )
    return [palette.get_color(int(slot)) for slot in scene.points.y]
