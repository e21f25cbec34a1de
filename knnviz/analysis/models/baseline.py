"""Shared code of the baseline models: least squares, logistic regression and the tree."""

from collections.abc import Sequence

import numpy as np

from knnviz.analysis.fit import Fit
from knnviz.analysis.formatting import format_exact, format_rounded
from knnviz.analysis.models.base import ModelKind
from knnviz.analysis.results import QueryResult
from knnviz.core.ties import snap_to_zero


class BaselineKind(ModelKind):
    def predict_query(self, fit: Fit, runners_up: int) -> QueryResult:
        query, totals = np.array([fit.scene.query]), {}
        if not fit.scene.is_regression:
            probabilities = fit.model.predict_proba(query)[0].tolist()
            totals = {label.slot: 0.0 for label in fit.scene.classes}
            totals.update(zip(fit.present_slots.tolist(), probabilities, strict=True))
        return QueryResult(float(fit.predict(query)[0]), totals)


def round_all(numbers: Sequence[float], digits: int) -> list[float]:
    """Round `numbers` to `digits` significant digits, as they are displayed."""
    return [float(format_rounded(number, digits)) for number in numbers]


def compute_weighted_sum(weights: Sequence[float], query: Sequence[float]) -> float:
    """Return weights[0] + weights[1:] . query."""
    terms = np.multiply(weights, [1, *query])
    return float(snap_to_zero(np.asarray(terms.sum()), np.abs(terms).sum()))


def format_terms(weights: Sequence[float], query: Sequence[float], digits: int) -> list[str]:
    """Format the terms of `compute_weighted_sum`, with the weights rounded to `digits`.

    >>> format_terms([2, -0.5, 1 / 3], [4, -1], 3)
    ['2', '− 0.5 × 4', '+ 0.333 × (-1)']
    """
    intercept, *slopes = weights
    texts = [format_rounded(intercept, digits)]
    for slope, value in zip(slopes, query, strict=True):
        factor = f"({format_exact(value)})" if value < 0 else format_exact(value)
        texts.append(f"{'−' if slope < 0 else '+'} {format_rounded(abs(slope), digits)} × {factor}")
    return texts
