"""Floating-point comparisons that agree with exact arithmetic on ties."""

import numpy as np

from knnviz.core.arrays import Array, Bools

# Relative. 0.3 - 0.2 and 0.2 - 0.1 differ as floats, but tie in exact arithmetic.
TOLERANCE = 1e-9

# Relative. A float has 16 significant digits, and a few operations corrupt the last two. Real data,
# such as times in milliseconds, can vary in the 13th.
FLOAT_NOISE = 1e-13


def is_at_least(value: Array | float, target: Array | float) -> Bools:
    """Return whether `value` >= `target`, within `TOLERANCE`. Both must be non-negative."""
    return np.asarray(value >= target * (1 - TOLERANCE))


def is_constant(lowest: Array, highest: Array) -> Bools:
    """Return whether `highest` exceeds `lowest` by no more than rounding error."""
    return highest - lowest <= FLOAT_NOISE * np.abs(highest)


def snap_to_zero(results: Array, magnitude: Array | float) -> Array:
    """Replace with 0 the `results` that are only rounding error in a sum of this `magnitude`.

    For example, 0.1 + 0.2 - 0.3 gives 5.6e-17.
    """
    return np.where(np.abs(results) <= FLOAT_NOISE * magnitude, 0, results)
