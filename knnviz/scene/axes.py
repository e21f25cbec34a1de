"""The board's axes: their ranges, ticks and rounding."""

import math

import numpy as np

from knnviz.core.arrays import Floats
from knnviz.data.dataset import Range

_OUTLIER_IQR_FACTOR = 5  # interquartile ranges


def compute_tick_step(span: float, max_count: int = 10) -> float:
    """Return the smallest step of 1, 2 or 5 times a power of 10 that fits `span` in `max_count`."""
    power = 10.0 ** math.floor(math.log10(span / max_count) + 1e-9)
    return next(step * power for step in (1, 2, 5, 10) if span / (step * power) <= max_count + 1e-9)


def compute_ticks(limits: Range, max_count: int = 10) -> list[float]:
    """Return the multiples of the tick step within `limits`."""
    step = compute_tick_step(limits[1] - limits[0], max_count)
    first, last = math.ceil(limits[0] / step - 1e-9), math.floor(limits[1] / step + 1e-9)
    return [float(f"{index * step:.14g}") for index in range(first, last + 1)]


def count_decimals(limits: Range, snap: bool = False) -> int:
    """Return the decimals that a coordinate is rounded to: about a pixel, or integers if `snap`.

    Rounding makes the displayed coordinates equal to those used in calculations.

    >>> count_decimals((0, 10)), count_decimals((5, 6.4)), count_decimals((0, 150_000))
    (2, 3, -2)
    >>> count_decimals((0, 10), snap=True)
    0
    """
    decimal_count = -math.floor(math.log10((limits[1] - limits[0]) / 300))
    return min(0, decimal_count) if snap else decimal_count


def fit_range(values: Floats) -> Range:
    """Return round axis limits that contain all `values`, with a small margin."""
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 10.0)
    margin = (
        max((high - low) * 0.04, abs(high) * 1e-9) if high - low > 1e-90 else abs(high) / 10 + 1
    )
    step = compute_tick_step(high - low + 2 * margin, 25)
    ends = math.floor((low - margin) / step), math.ceil((high + margin) / step)
    return float(f"{ends[0] * step:.14g}"), float(f"{ends[1] * step:.14g}")


def fit_inlier_range(values: Floats) -> Range:
    """Return `fit_range` of `values` without extreme outliers, which may be typos."""
    low, high = np.percentile(values, [25, 75]) if len(values) else (0, 0)
    fence = _OUTLIER_IQR_FACTOR * (high - low) or np.inf
    return fit_range(values[(low - fence <= values) & (values <= high + fence)])


def expand_ranges(ranges: tuple[Range, ...], rows: Floats) -> tuple[Range, ...]:
    """Return `ranges`, expanded to contain `rows`, whose columns are the leading axes."""
    expanded = list(ranges)
    for axis, values in enumerate(rows.T[: len(ranges)]):
        low, high = ranges[axis]
        if len(values) and (values.min() < low or values.max() > high):
            fitted = fit_range(np.append(values, [low, high]))
            expanded[axis] = (
                fitted[0] if values.min() < low else low,
                fitted[1] if values.max() > high else high,
            )
    if len(ranges) == 2 and ranges[0] == ranges[1] and rows.shape[1] == 2:  # Keep equal scales.
        expanded = [(min(expanded[0][0], expanded[1][0]), max(expanded[0][1], expanded[1][1]))] * 2
    return tuple(expanded)
