"""Rasterize pen strokes as an 8 by 8 image that is comparable with UCI's digits."""

from collections.abc import Sequence

import numpy as np

from knnviz.core.arrays import Bools, Floats
from knnviz.data.digits import IMAGE_SIDE

Strokes = Sequence[Sequence[float]]  # Each is x, y, x, y, ... from the pad's top left corner.

PAD_SIDE = 200
_BLOCK_SIDE = 4  # A pixel counts the inked dots in a block of this side.
# These lengths are in dots of the bitmap.
_BITMAP_SIDE = IMAGE_SIDE * _BLOCK_SIDE
_PEN_WIDTH = _BITMAP_SIDE / 6
_MAX_WIDTH = 22  # UCI's digits leave the first and last columns of pixels almost empty.
_CENTER = (_BITMAP_SIDE / 2 + 0.15, _BITMAP_SIDE / 2)

# These and _CENTER were tuned on the development writers of docs/math.md.
_MAX_SLANT = 1  # Horizontal shift per unit of height.
_MAX_WIDENING = 1.5
_CENTROID_PULL_X, _CENTROID_PULL_Y = 0.5, 0.3  # Proportions of the centroid's offset to remove.


def rasterize_strokes(strokes: Strokes, centered: bool = True) -> Floats:
    """Rasterize pen strokes as the 8 by 8 image that the digit pad gives the model.

    Parameters
    ----------
    strokes : sequence of array-like
        Each stroke is `x, y, x, y, ...`, or has shape (n_points, 2). y points down.
    centered : bool, default=True
        Whether to normalize the slant, size and position first. Otherwise the image covers the
        whole pad, from 0 to `PAD_SIDE`.

    Returns
    -------
    ndarray of shape (64,)
        The pixels, row by row, each from 0 to 16.

    Raises
    ------
    ValueError
        If a stroke is not one or more finite pairs.
    """
    polylines = [_parse_stroke(stroke, index) for index, stroke in enumerate(strokes)]
    if not polylines:
        return np.zeros(IMAGE_SIDE * IMAGE_SIDE)
    # Each point is joined to its predecessor, and the first to itself, so that a tap is a dot.
    starts = np.vstack([np.vstack([points[:1], points[:-1]]) for points in polylines])
    segments = np.stack([starts, np.vstack(polylines)])  # Shape (2 ends, segments, 2 axes).
    if centered:
        segments = _center_ink(_scale_to_bitmap(_remove_slant(segments)))
    else:
        segments = segments * _BITMAP_SIDE / PAD_SIDE
    blocks = _draw_bitmap(segments).reshape(IMAGE_SIDE, _BLOCK_SIDE, IMAGE_SIDE, _BLOCK_SIDE)
    return blocks.sum(axis=(1, 3), dtype=float).ravel()


def _parse_stroke(stroke: Sequence[float], index: int) -> Floats:
    """Return the points of `stroke`, shape (points, 2)."""
    values = np.asarray(stroke, float)
    has_pairs = values.ndim > 0 and values.shape[1:] in ((), (2,)) and values.size % 2 == 0
    if not has_pairs or not values.size or not np.isfinite(values).all():
        raise ValueError(f"strokes[{index}] must be one or more finite pairs: x, y, x, y, ...")
    return values.reshape(-1, 2)


def _compute_moments(segments: Floats) -> tuple[Floats, Floats]:
    """Return the ink's centroid and covariance. Weighting by length ignores the pen's speed."""
    midpoints, steps = segments.mean(axis=0), segments[1] - segments[0]
    weights = np.hypot(*steps.T) + 1e-12  # A drawing of taps has no length.
    weights /= weights.sum()
    centroid = weights @ midpoints
    offsets = midpoints - centroid
    # A uniform distribution along a step has 1/12 of its square as its variance.
    return centroid, (offsets.T * weights) @ offsets + (steps.T * weights) @ steps / 12


def _remove_slant(segments: Floats) -> Floats:
    """Shear horizontally, so that x and y are uncorrelated over the ink."""
    _, covariance = _compute_moments(segments)
    slant = np.clip(covariance[0, 1] / max(covariance[1, 1], 1e-9), -_MAX_SLANT, _MAX_SLANT)
    return segments @ np.array([[1, 0], [-slant, 1]])


def _scale_to_bitmap(segments: Floats) -> Floats:
    """Scale to the full height and toward `_MAX_WIDTH`, with the bounding box centered on 0."""
    low, high = segments.min(axis=(0, 1)), segments.max(axis=(0, 1))
    width, height = np.maximum(high - low, 1e-6)
    # A dash is not scaled to the full height, where its jitter would fill the image.
    y_scale = (_BITMAP_SIDE - _PEN_WIDTH) / max(height, width / 3)
    x_scale = min(_MAX_WIDENING * y_scale, (_MAX_WIDTH - _PEN_WIDTH) / width)
    return (segments - (low + high) / 2) * (x_scale, y_scale)


def _center_ink(segments: Floats) -> Floats:
    """Move the centroid toward `_CENTER`: x by a shift, y by a warp that fixes top and bottom."""
    centroid, _ = _compute_moments(segments)
    x, y = np.moveaxis(segments, -1, 0)
    falloff = 1 - (y / ((_BITMAP_SIDE - _PEN_WIDTH) / 2)) ** 2
    moved = x - _CENTROID_PULL_X * centroid[0], y - _CENTROID_PULL_Y * centroid[1] * falloff
    return np.stack(moved, axis=-1) + _CENTER


def _draw_bitmap(segments: Floats) -> Bools:
    """Return whether the pen covers each dot's center, shape (rows, columns)."""
    starts, ends = segments
    step_x, step_y = (ends - starts).T
    centers = np.arange(_BITMAP_SIDE) + 0.5
    x, y = centers[None, :, None] - starts[:, 0], centers[:, None, None] - starts[:, 1]
    squared_lengths = np.maximum(step_x**2 + step_y**2, 1e-12)
    projections = np.clip((x * step_x + y * step_y) / squared_lengths, 0, 1)
    squared_distances = (x - projections * step_x) ** 2 + (y - projections * step_y) ** 2
    return squared_distances.min(axis=2) <= (_PEN_WIDTH / 2) ** 2
