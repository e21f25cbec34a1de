"""Converts a shading to translucent layers, which suit both a light and a dark page."""

import base64
import io
from functools import cache

import numpy as np
from PIL import Image

from knnviz.analysis.formatting import format_rounded
from knnviz.analysis.results import Shading
from knnviz.cancellation.checkpoints import yield_to_scheduler
from knnviz.core.arrays import Array, Bools, Floats
from knnviz.data.dataset import Range
from knnviz.drawing import boundaries, marks, palette
from knnviz.drawing.marks import ColorBar, Mark
from knnviz.drawing.regions import draw_regions

_FILL, _HATCH = 0.16, 0.5
# From the least winning proportion to the whole vote.
_PROPORTION_FILL = np.linspace(0.02, 0.42, 32)
# In widths of the board. A longer boundary is slow to trace and to paint, so it stays an image.
MAX_TRACED_LENGTH = 40
# By how many of a pixel's 8 neighbors belong to another class, which smooths the boundary.
_EDGE = (0, 0.16, 0.46, 0.66, 0.8, 0.85, 0.85, 0.85, 0.85)
_TONES = 32  # For each class; 8 classes fill a palette.
_CLASS_RGB = np.repeat([palette.to_rgb(color) for color in palette.CLASS_COLORS], _TONES, axis=0)
_LEVELS = np.linspace(0, 1, 256)
# The distance to the k-th neighbor is shaded in bands, from near to far.
_BANDS = np.arange(16) / 16
_BAND_RGB = palette.sample_gradient(palette.DISTANCE_COLORS, _BANDS)
_BAND_OPACITY = 0.2 + 0.6 * (1 - _BANDS) ** 1.5


def draw_layers(shading: Shading, value_range: Range, class_count: int) -> list[Mark]:
    """Return the marks that paint `shading`: outlined regions where feasible, or else images."""
    if shading.values is not None:
        colors = palette.sample_gradient(palette.VALUE_COLORS, _LEVELS)
        return [
            _encode_image(
                quantize_values(shading.values, value_range, 256), colors, np.full(256, 0.6)
            )
        ]
    if shading.kth_distance is not None:
        bands = quantize_values(
            shading.kth_distance, _get_extent(shading.kth_distance), len(_BANDS)
        )
        return [_encode_image(bands, _BAND_RGB, _BAND_OPACITY)]
    if shading.slots is None or shading.tied is None:
        return []
    lowest = 1 / class_count if shading.min_proportion is None else shading.min_proportion
    strength = (
        None
        if shading.proportion is None
        else quantize_values(shading.proportion, (lowest, 1), _TONES)
    )
    rasters = [shading.slots, shading.tied] if shading.tied.any() else [shading.slots]
    if any(boundaries.measure_length(raster) > MAX_TRACED_LENGTH for raster in rasters):
        return _draw_class_images(shading.slots, shading.tied, strength)
    if strength is None:
        return [draw_regions(shading.slots, shading.tied, _FILL)]
    # The fade holds no color, so the classes' colors still meet exactly at the boundary.
    max_opacity = float(_PROPORTION_FILL[-1])
    fade = _encode_image(strength, np.full((_TONES, 3), 255), 1 - _PROPORTION_FILL / max_opacity)
    return [draw_regions(shading.slots, shading.tied, max_opacity, fade.png)]


def _draw_class_images(slots: Array, tied: Bools, strength: Array | None) -> list[Mark]:
    """Draw the class regions as images, for boundaries too long to trace as paths.

    `slots` and `tied` have shape (size, size). `strength` has half that resolution, and holds
    each pixel's fill level; None gives a uniform fill.
    """
    fill = _FILL if strength is None else 0
    opacity = np.zeros(_TONES)
    opacity[: len(_EDGE)] = np.minimum(np.add(_EDGE, fill), 1)
    opacity[_TONES // 2 :] = np.maximum(opacity[: _TONES // 2], _HATCH)
    hatched = tied & _build_pattern(len(slots), "stripes")
    index = slots * np.uint8(_TONES) + _count_unlike_neighbors(slots)
    index += hatched.view(np.uint8) * np.uint8(_TONES // 2)
    images: list[Mark] = [_encode_image(index, _CLASS_RGB, np.tile(opacity, 8))]
    if strength is not None:
        index = slots * np.uint8(_TONES) + strength.repeat(2, 0).repeat(2, 1)
        images.insert(0, _encode_image(index, _CLASS_RGB, np.tile(_PROPORTION_FILL, 8)))
    return images


def draw_dots(mask: Bools) -> marks.Image:
    """Return an image with a dot pattern wherever `mask` is true."""
    index = (mask & _build_pattern(len(mask), "dots")).view(np.uint8)
    return _encode_image(index, np.array([palette.to_rgb("#70707c")] * 2), np.array([0, 0.7]))


def draw_edges(rasters: list[Array], color: str, opacity: float) -> marks.Image:
    """Return an image of the pixels where a label changes.

    Each raster adds a layer of `opacity`.
    """
    layer_counts = np.zeros(rasters[0].shape, np.uint8)
    for raster in rasters:
        is_edge = np.zeros(raster.shape, bool)
        is_edge[1:] = raster[1:] != raster[:-1]
        is_edge[:, 1:] |= raster[:, 1:] != raster[:, :-1]
        layer_counts += is_edge
    counts = np.arange(len(rasters) + 1)
    return _encode_image(
        layer_counts, np.array([palette.to_rgb(color)] * len(counts)), 1 - (1 - opacity) ** counts
    )


def build_distance_bar(shading: Shading) -> ColorBar | None:
    """Return the color bar of a shading by the k-th distance, or None for any other."""
    if shading.kth_distance is None:
        return None
    ends = [format_rounded(end, 2) for end in _get_extent(shading.kth_distance)]
    colors = np.column_stack([_BAND_RGB, _BAND_OPACITY * 255]).astype(np.uint8)
    return ColorBar("distance to k-th", ends, palette.to_hex(colors))


def _get_extent(values: Floats) -> Range:
    return float(values.min()), float(values.max())


def quantize_values(values: Floats, limits: Range, count: int) -> Array:
    """Return the index of each value's bin, among `count` equal bins between `limits`."""
    scaled = values - limits[0]
    scaled *= count / ((limits[1] - limits[0]) or 1)
    return scaled.clip(0, count - 1, out=scaled).astype(np.uint8)


def _count_unlike_neighbors(slots: Array) -> Array:
    """Return how many of each pixel's 8 neighbors have another class."""
    size, padded = len(slots), np.pad(slots, 1, mode="edge")
    count = np.zeros(slots.shape, np.uint8)
    for row, column in np.ndindex(3, 3):
        count += (padded[row : row + size, column : column + size] != slots).view(np.uint8)
    return count


@cache
def _build_pattern(size: int, name: str) -> Bools:
    """Return a mask of dots or stripes that looks the same at any `size`."""
    position = np.arange(size) * 512 // size
    if name == "dots":
        return (position[:, None] % 8 < 3) & (position % 8 < 3)
    return (position[:, None] - position) % 8 < 2


def _encode_image(index: Array, colors: Array, opacity: Floats) -> marks.Image:
    """Encode palette indices as a PNG. The rows are flipped, since an image starts at the top."""
    yield_to_scheduler()
    image = Image.fromarray(np.ascontiguousarray(index[::-1]))
    used = int(index.max()) + 1  # The rest of the palette would only add to each frame.
    image.putpalette(colors[:used].astype(np.uint8).tobytes())
    file = io.BytesIO()
    alpha = (opacity[:used] * 255).astype(np.uint8).tobytes()
    image.save(file, "PNG", transparency=alpha, compress_level=2)
    return marks.Image(base64.b64encode(file.getvalue()).decode())
