"""A digit's pixels as SVG."""

from collections.abc import Sequence

from knnviz.data.digits import IMAGE_SIDE, MAX_INTENSITY
from knnviz.drawing import svg


def render_pixels(pixels: Sequence[float]) -> str:
    """Return an SVG group with a unit square for each of the 64 pixels, on no background."""
    squares = (
        svg.render_element(
            "rect",
            x=index % IMAGE_SIDE,
            y=index // IMAGE_SIDE,
            width=1,
            height=1,
            opacity=intensity / MAX_INTENSITY,
        )
        for index, intensity in enumerate(pixels)
        if intensity
    )
    return svg.render_element(
        "g", "".join(squares), fill=svg.FOREGROUND, shape_rendering="crispEdges"
    )
