"""How each metric is presented: its title, formula, notes and substituted distance calculation."""

from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from knnviz.analysis.notation import Notation, fill_template
from knnviz.core.arrays import Floats
from knnviz.core.metrics import Metric
from knnviz.core.metrics.categorical import Gower, Hamming
from knnviz.core.metrics.cosine import Cosine
from knnviz.core.metrics.mahalanobis import Mahalanobis
from knnviz.core.metrics.minkowski import Chebyshev, ColumnMetric, Euclidean, Minkowski
from knnviz.core.scaling import invert_spread
from knnviz.core.ties import TOLERANCE

_MAX_MATRIX_COLUMNS = 4  # A wider covariance matrix doesn't fit the panel.


class MetricDisplay(NamedTuple):
    formula: str  # LaTeX, where <1> is the number of columns.
    summary: str = ""  # Markdown, shown beside the controls.
    is_basic: bool = False  # Offered on the first screen.
    has_elbows: bool = False  # Lines to the neighbors are parallel to the axes.


METRIC_DISPLAYS = {
    "euclidean": MetricDisplay(r"\sqrt{\sum_{i=1}^{<1>} (q_i - x_i)^2}", is_basic=True),
    "manhattan": MetricDisplay(
        r"\sum_{i=1}^{<1>} \lvert q_i - x_i\rvert", is_basic=True, has_elbows=True
    ),
    "chebyshev": MetricDisplay(r"\max_{i \le <1>} \lvert q_i - x_i\rvert"),
    "minkowski": MetricDisplay(r"\left(\sum_{i=1}^{<1>} \lvert q_i - x_i\rvert^p\right)^{1/p}"),
    "cosine": MetricDisplay(
        r"1 - \frac{\sum_{i=1}^{<1>} q_i x_i}{\lVert q\rVert\,\lVert x\rVert}",
        "**Cosine** distance compares directions from the origin, and ignores lengths.",
    ),
    "mahalanobis": MetricDisplay(
        r"\sqrt{(q - x)^\top S^{-1} (q - x)}",
        "**Mahalanobis** distance allows for the features' spreads and correlation.",
    ),
    "hamming": MetricDisplay(
        r"\sum_{i=1}^{<1>} [\,q_i \ne x_i\,]", "**Hamming** distance: the count of mismatches."
    ),
    "gower": MetricDisplay(
        r"\frac{1}{<1>} \sum_{i=1}^{<1>} g_i,\quad g_i = "
        r"\frac{\lvert q_i - x_i\rvert}{\text{range}_i} \text{ or } [\,q_i \ne x_i\,]",
        "**Gower** distance: the mean of each number's difference, as a proportion of its range, "
        "and each category's mismatch.",
    ),
}


def format_metric_title(metric: Metric) -> str:
    return metric.name.title() + (f" p = {metric.p:g}" if metric.takes_p else "")


def substitute_formula(
    metric: Metric, query: Floats, row: Floats, notation: Notation
) -> tuple[str, float]:
    """Substitute `query` and `row`, both of shape (n_features,), into the formula of `metric`.

    Return the text, and the distance that a reader gets from its rounded numbers.
    """
    match metric:
        case ColumnMetric():
            return _substitute_columns(metric, query, row, notation)
        case Cosine():
            return _substitute_cosine(metric, query, row, notation)
        case Mahalanobis():
            return _substitute_mahalanobis(metric, query, row, notation)
    raise NotImplementedError(f"metric {metric.name!r} has no formula.")


def explain_formula(metric: Metric, notation: Notation) -> list[str]:
    """Return the Markdown captions that explain the text of `substitute_formula`."""
    match metric:
        case Hamming():
            return ["In brackets: the fraction that differs, which scikit-learn and SciPy report."]
        case ColumnMetric() if metric.factors is not None:
            spread = "standard deviation" if metric.effective_scale == "standard" else "range"
            return [
                f"Each numeric difference is divided by its column's {spread} in the training rows."
            ]
        case Cosine() if metric.factors is not None:
            origin = "mean" if metric.scale == "standard" else "minimum"
            return [f"These are the scaled values. Angles are measured from the training {origin}."]
        case Mahalanobis():
            return _explain_mahalanobis(metric, notation)
    return []


def list_metric_notes(metric: Metric, query: Floats, neighbors: Floats) -> list[str]:
    """Describe any special case of `metric` that applied to `neighbors`, shape (k, n_features)."""
    match metric:
        case Cosine() if metric.is_zero(query):
            return ["The new point is at the origin, with no direction, so every distance is 1."]
        case Cosine() if metric.is_zero(neighbors).any():
            return ["A neighbor is at the origin and has no direction, so its distance is 1."]
        case Mahalanobis() if metric.rank != len(query):
            return [
                f"The covariance is singular: the training rows spread in {metric.rank} of "
                f"{len(query)} directions, and only differences along those count."
            ]
    return []


def _substitute_columns(
    metric: ColumnMetric, query: Floats, row: Floats, notation: Notation
) -> tuple[str, float]:
    """Return the formula with one term per column, and the distance under the rounded scales."""
    scales, terms = None, []
    if metric.factors is not None:
        scales = np.array(
            [notation.round_derived(scale) for scale in invert_spread(metric.factors)]
        )
        metric = replace(metric, factors=invert_spread(scales))
    for column, (q, x) in enumerate(zip(query, row, strict=True)):
        text = f"{notation.format_number(q)} {notation.minus} {notation.format_operand(x)}"
        if metric.categorical[column]:
            terms.append(str(int(q != x)))
        elif scales is None:
            terms.append(_format_term(metric, text, notation))
        elif scales[column] == 0:  # A constant column.
            terms.append("0")
        else:
            text = fill_template(notation.fraction, text, notation.format_number(scales[column]))
            terms.append(_format_term(metric, text, notation))
    return _combine_terms(metric, terms, notation), metric.compute_distances(query, row[None])[0]


def _format_term(metric: Metric, difference: str, notation: Notation) -> str:
    if isinstance(metric, Euclidean):
        return fill_template(notation.square, fill_template(notation.brackets, difference))
    term = fill_template(notation.absolute, difference)
    return fill_template(notation.power, term, f"{metric.p:g}") if metric.takes_p else term


def _combine_terms(metric: Metric, terms: list[str], notation: Notation) -> str:
    """Format the reduction that `metric` applies to `terms`, such as the root of their sum."""
    total = " + ".join(terms)
    match metric:
        case Euclidean():
            return fill_template(notation.root, total)
        case Chebyshev():
            return fill_template(notation.maximum, ", ".join(terms))
        case Minkowski():
            base = fill_template(notation.long_brackets, total)
            return fill_template(notation.power, base, f"1/{metric.p:g}")
        case Gower():
            return f"{fill_template(notation.fraction, 1, len(terms))} ({total})"
    return total


def _substitute_cosine(
    metric: Cosine, query: Floats, row: Floats, notation: Notation
) -> tuple[str, float]:
    """Return the substituted cosine formula and its value: 1 if a scaled vector is zero."""
    q, x = metric.scale_rows(query), metric.scale_rows(row)
    if not q.any() or not x.any():
        return f"1 {notation.minus} 0", 1
    if metric.factors is not None:
        q, x = (np.array([notation.round_derived(value) for value in point]) for point in (q, x))
    dot = " + ".join(map(notation.format_product, q, x, strict=True))
    squares = (" + ".join(map(notation.format_square, point)) for point in (q, x))
    norms = f" {notation.times} ".join(fill_template(notation.root, total) for total in squares)
    fraction = fill_template(notation.long_fraction, dot, fill_template(notation.divisor, norms))
    return f"1 {notation.minus} {fraction}", float(Cosine().compute_distances(q, x))


def _substitute_mahalanobis(
    metric: Mahalanobis, query: Floats, row: Floats, notation: Notation
) -> tuple[str, float]:
    """Return the substituted Mahalanobis formula, and the distance from its rounded factors."""
    q, x = ([Decimal(notation.format_digits(value)) for value in point] for point in (query, row))
    g = np.array([a - b for a, b in zip(q, x, strict=True)], float)
    weighted = [*map(notation.round_derived, metric.whitening @ (g @ metric.whitening))]
    square, terms = g @ weighted, map(notation.format_product, g, weighted, strict=True)
    text = fill_template(notation.root, " + ".join(terms))
    return text, np.sqrt(square) if square > TOLERANCE**2 else 0


def _explain_mahalanobis(metric: Mahalanobis, notation: Notation) -> list[str]:
    """Return Markdown lines that define g and S, and show S's inverse if it has few columns."""
    lines = [
        "$g$ is the query minus the point, and $S$ the training rows' covariance. "
        "Each term is a difference in $g$ times its entry in $S^{-1} g$."
    ]
    if len(metric.mean) <= _MAX_MATRIX_COLUMNS:
        rows = (
            " & ".join(notation.format_number(notation.round_derived(value)) for value in row)
            for row in metric.whitening @ metric.whitening.T
        )
        lines.append(r"$S^{-1} = \begin{pmatrix}" + r" \\ ".join(rows) + r"\end{pmatrix}$")
    return lines
