"""The chart of bias squared, variance and noise against k."""

import numpy as np

from knnviz.analysis.bias_variance import ErrorDecomposition
from knnviz.analysis.formatting import format_rounded
from knnviz.core.validation import find_best_ks
from knnviz.drawing import palette
from knnviz.drawing.curve import MIN_ERROR_PEN, Chart
from knnviz.drawing.marks import Pen
from knnviz.scene.scene import Scene

_HEADROOM = 1.6  # Over the error at k = 1. Bias grows far beyond that, and would flatten the rest.


def build_bias_chart(scene: Scene, parts: ErrorDecomposition) -> Chart:
    """Return the chart of the error's three components and their sum."""
    total = parts.total
    best = find_best_ks(total)[0]
    # Without noise the error at k = 1 is nearly 0, so some of the rise is always shown.
    y_max = min(total.max(), max(_HEADROOM * total[0], total.max() / 4))
    return Chart(
        lines=[
            ("bias²", parts.bias_squared, Pen(palette.get_color(1), 2)),
            ("variance", parts.variance, Pen(palette.get_color(0), 2)),
            ("noise", np.full(len(total), parts.noise), MIN_ERROR_PEN),
            ("sum", total, Pen(palette.ACCENT, 2.5)),
        ],
        fold_range=[],
        y_max=float(y_max),
        y_name="squared error",
        is_proportion=False,
        is_inverse=scene.view.inverse_k,
        best=(best, float(total[best - 1])),
        labels=[_format_sum(parts, index) for index in range(len(total))],
    )


def _format_sum(parts: ErrorDecomposition, index: int) -> str:
    """Return the sum at `index` as text.

    The terms are rounded first, so that they add up as shown.
    """
    terms = [
        round(term, 3) for term in (parts.bias_squared[index], parts.variance[index], parts.noise)
    ]
    return (
        f"{' + '.join(format_rounded(term, 6) for term in terms)} = {format_rounded(sum(terms), 6)}"
    )
