"""The strokes on the drawing pad of a scene of digits."""

from typing import Annotated

from msgspec import Meta

from knnviz.data.strokes import PAD_SIDE
from knnviz.scene.options import Options

MAX_STROKE_POINTS = 500  # In all strokes combined.

Stroke = tuple[Annotated[int, Meta(ge=0, le=PAD_SIDE)], ...]  # x, y, x, y, ...


class Pad(Options, frozen=True):
    strokes: tuple[Stroke, ...] = ()
    centered: bool = True

    def __post_init__(self) -> None:
        if any(not stroke or len(stroke) % 2 for stroke in self.strokes):
            raise ValueError("A stroke is one or more pairs of x and y.")
        if sum(map(len, self.strokes)) > 2 * MAX_STROKE_POINTS:
            raise ValueError(f"A drawing may have up to {MAX_STROKE_POINTS} points.")
