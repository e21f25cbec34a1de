"""Paints one pane of a picture as SVG, as the board's painter.js does on a canvas."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from msgspec import structs

from knnviz.core.arrays import Floats
from knnviz.drawing import marks, svg
from knnviz.drawing.marks import Length, Mark, Pane, Pen, Picture, Places, Style


@dataclass(frozen=True)
class Painter:
    """Paints one pane as a plot of `width` by `height` pixels, with the ticks outside it."""

    picture: Picture
    pane: Pane
    styles: list[Style]
    width: float
    height: float
    layer: Literal["pane", "grid", "footer"] = "pane"

    def paint(self, left: float, top: float, zoom: float) -> str:
        """Return the whole pane as SVG, scaled by `zoom` and translated to (`left`, `top`)."""
        # An inner svg element cuts its content off at its edge.
        inside = self.render_marks(self.pane.inside + self.pane.overlay)
        inside = svg.render_element("svg", inside, width=self.width, height=self.height)
        grid = replace(self, layer="grid").render_marks(self.picture.grid)
        footer = replace(self, layer="footer").render_marks(self.pane.footer)
        return svg.translate_group(
            inside + grid + self.render_marks(self.pane.above) + footer, (left, top), zoom
        )

    def render_marks(self, mark_list: list[Mark]) -> str:
        """Return the SVG elements of `mark_list`."""
        return "".join(element for mark in mark_list for element in self._render_mark(mark))

    def _render_mark(self, mark: Mark) -> list[str]:
        """Render `mark` as a list of SVG elements, dispatching on its type."""
        match mark:
            case marks.Image(png):
                return [self._render_image(png)]
            case marks.Regions():
                return self._render_regions(mark)
            case marks.Path(lines, pen):
                return [
                    svg.render_path([self._to_pixels(line) for line in lines], self._scale_pen(pen))
                ]
            case marks.Links(route, pen):
                steps = self._points[self.pane.neighbors] - self.query
                return [
                    svg.render_path([self.query + route * step], self._scale_pen(pen))
                    for step in steps
                ]
            case marks.Markers(rows, looks):
                return [self._render_marker(row, looks) for row in self._resolve_rows(rows)]
            case marks.Discs(places, radius, pen):
                size, pen = self._resolve_length(radius), self._scale_pen(pen)
                return [
                    svg.render_circle(position, size, pen)
                    for position in self._resolve_positions(places).values()
                ]
            case marks.Texts():
                return self._render_texts(mark)
            case marks.Boxes(spans, top, height, pen):
                ys = self.height + top + np.array([0, 0, height, height, 0])
                xs = np.reshape(spans, (-1, 2))[:, [0, 1, 1, 0, 0]] * self.width
                return [svg.render_path([np.column_stack([x, ys]) for x in xs], pen)]

    def _render_image(self, png: str) -> str:
        source = f"data:image/png;base64,{png}"
        return svg.render_element("image", href=source, width=self.width, height=self.height)

    def _render_regions(self, mark: marks.Regions) -> list[str]:
        """Render the fills, fade image, hatching and boundary of `mark`, in painting order."""
        unit = np.array([self.width, -self.height]) / mark.side
        lines = [np.reshape(line, (-1, 2)) * unit + [0, self.height] for line in mark.lines]
        fills, hatching = [], []
        for area in mark.areas:
            loops = [
                np.vstack(
                    [lines[index] if index >= 0 else lines[-1 - index][::-1] for index in loop]
                )
                for loop in area.loops
            ]
            fills.append(svg.render_path(loops, area.pen))
            if area.hatch:
                strokes = _compute_hatching(loops, mark.hatch_gap * self._scale)
                hatching.append(svg.render_path(list(strokes), self._scale_pen(area.hatch)))
        fade = [self._render_image(mark.fade)] if mark.fade else []
        boundary = svg.render_path(
            [lines[index] for index in mark.boundary], self._scale_pen(mark.pen)
        )
        return [*fills, *fade, *hatching, boundary]

    @cached_property
    def _scale(self) -> float:
        scale = {"pane": self.picture.scale, "grid": self.picture.grid_scale}.get(self.layer)
        if scale is None:
            return 1
        return float(np.clip(np.sqrt(self.width / scale.width), scale.least, scale.most))

    def _scale_pen(self, pen: Pen) -> Pen:
        return structs.replace(pen, width=pen.width * self._scale) if pen.width > 1 else pen

    @cached_property
    def query(self) -> Floats:
        return self._to_pixels(self.pane.query)[0]

    @cached_property
    def _points(self) -> Floats:
        return self._to_pixels(np.column_stack([self.picture.points.x, self.picture.points.y]))

    def _to_pixels(self, locations: Any) -> Floats:
        corner, scale = self._corner_and_scale
        return (np.reshape(locations, (-1, 2)) - corner) * scale

    @cached_property
    def _corner_and_scale(self) -> Floats:
        (left, right), (bottom, top) = (axis.limits for axis in self.picture.axes)
        return np.array([[left, top], [self.width / (right - left), self.height / (bottom - top)]])

    def _resolve_length(self, length: Length) -> float:
        base = self.picture.radius
        radius = max(base.least * self.width, min(base.pixels, base.most * self.width))
        return length.pixels * self._scale + length.radii * radius

    def _resolve_positions(self, places: Places) -> dict[int, Floats]:
        """Return the pixel positions by index, leaving out those that the plot is too small for."""
        locations = np.reshape(
            [self._resolve_location(location) for location in places.at], (-1, 2)
        )
        locations = locations + np.resize(places.away, locations.shape) * [
            1,
            -1,
        ] * self._resolve_length(places.gap)
        side, min_sizes = (
            min(self.width, self.height) / self._scale,
            places.needs or [0] * len(locations),
        )
        return {
            index: location for index, location in enumerate(locations) if min_sizes[index] <= side
        }

    def _resolve_location(self, location: marks.Location) -> Floats:
        if location == "query":
            return self.query
        return self._points[location] if isinstance(location, int) else self._to_pixels(location)[0]

    def _resolve_rows(self, rows: str | list[int]) -> list[int]:
        if rows == "others":
            return np.setdiff1d(np.arange(len(self._points)), self.pane.neighbors).tolist()
        return rows if isinstance(rows, list) else self.pane.neighbors

    def _render_marker(self, row: int, looks: list[marks.Look]) -> str:
        """Render the point at `row`, with the entry of `looks` that its held-out state selects."""
        points = self.picture.points
        look = looks[points.held[row] % len(looks) if points.held else 0]
        radius = self._resolve_length(Length(radii=look.radii))
        width = min(look.pen.width * self._scale, look.widest * radius)
        pen = Pen(look.pen.stroke, width, look.pen.opacity, fill=look.pen.fill)
        return svg.render_marker(self._points[row], self.styles[points.style[row]], radius, pen)

    def _render_texts(self, mark: marks.Texts) -> list[str]:
        """Render the labels of `mark`, in a font reduced so that the longest fits `mark.room`."""
        is_bold = mark.weight > 400
        longest = max([svg.estimate_text_width(text, is_bold) for text in mark.words], default=0)
        size = min(mark.size * self._scale, mark.room * self.width / (longest or 1))
        style: dict[str, Any] = {"opacity": mark.opacity, "font_weight": mark.weight}
        if mark.halo:
            width = mark.halo * self._scale
            style |= {"stroke": svg.BACKGROUND, "stroke_width": width, "paint_order": "stroke"}
        return [
            svg.render_text(
                position, mark.words[index], size, mark.anchor, mark.color, mark.turned, **style
            )
            for index, position in self._resolve_positions(mark.places).items()
        ]


def _compute_hatching(loops: list[Floats], gap: float) -> Floats:
    """Return the segments of x + y = 0, gap, 2 gap, ... inside `loops`, shape (segments, 2, 2).

    A pattern or a clip would need an id, which two pictures in one page could not share.
    """
    starts = np.vstack([loop[:-1] for loop in loops])
    ends = np.vstack([loop[1:] for loop in loops])
    first, last = starts.sum(axis=1) / gap, ends.sum(axis=1) / gap
    lines = np.arange(np.ceil(first.max()) + 1)[:, None]
    line, side = np.nonzero((first < lines) != (last < lines))
    along = (line - first[side]) / (last[side] - first[side])
    crossings = starts[side] + along[:, None] * (ends - starts)[side]
    # Each line goes in at one crossing, and out at the next.
    return crossings[np.lexsort([crossings[:, 0], line])].reshape(-1, 2, 2)
