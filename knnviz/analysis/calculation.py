"""Formats a vote's arithmetic step by step, in LaTeX or plain text. It includes no user text."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from knnviz.analysis.cache import get_or_compute
from knnviz.analysis.fit import Fit
from knnviz.analysis.formatting import find_min_digits, format_exact, format_rounded
from knnviz.analysis.metric_display import explain_formula, substitute_formula
from knnviz.analysis.notation import Notation, fill_template
from knnviz.analysis.results import Vote
from knnviz.core.arrays import Floats
from knnviz.core.metrics.metric import DifferenceMetric
from knnviz.core.ties import is_at_least

_MAX_TERMS = 12

LATEX = Notation(
    root=r"\sqrt{<1>}",
    square="<1>^2",
    power="<1>^{<2>}",
    absolute=r"\left\lvert <1>\right\rvert",
    brackets=r"\left(<1>\right)",
    long_brackets=r"\bigl(<1>\bigr)",
    fraction=r"\frac{<1>}{<2>}",
    long_fraction=r"\dfrac{<1>}{<2>}",
    divisor="<1>",
    maximum=r"\max\bigl(<1>\bigr)",
    minus="-",
    times=r"\times",
    dots=r"\dots",
    exponent=r"{\\times} 10^{\1\2}",  # The braces keep a number on one line.
    format_digits=format_exact,
)
PLAIN = Notation(
    root="√(<1>)",
    square="<1>²",
    power="<1>^(<2>)",
    absolute="|<1>|",
    brackets="(<1>)",
    long_brackets="(<1>)",
    fraction="(<1>)/<2>",
    long_fraction="(<1>) / <2>",
    divisor="(<1>)",
    maximum="max(<1>)",
    minus="−",
    times="×",
    dots="…",
    exponent=r"e\1\2",
    format_digits=format_exact,
)


def format_distances(vote: Vote) -> list[str]:
    """Format each of `vote.distances`, all to the same number of significant digits."""
    digits = _count_distance_digits(vote)
    return [format_rounded(distance, digits) for distance in vote.distances]


def _count_distance_digits(vote: Vote) -> int:
    """Return enough digits that the k-th and next distances look equal only if they are."""
    boundary_pair, digits = vote.distances[vote.k - 1 : vote.k + 1], 4
    if len(boundary_pair) == 2 and not is_at_least(*boundary_pair):
        while format_rounded(boundary_pair[0], digits) == format_rounded(boundary_pair[1], digits):
            digits += 1
    return digits


def format_calculation(fit: Fit, vote: Vote, row: int, notation: Notation = LATEX) -> str:
    """Return the metric's formula, with the query and the scene's `row` substituted into it."""
    query, point = np.array(fit.scene.query), fit.scene.points.X[row]
    digits = _count_distance_digits(vote)

    def substitute(precision: int) -> tuple[str, float]:
        return substitute_formula(vote.metric, query, point, _set_precision(notation, precision))

    # Derived numbers get enough digits to reproduce the displayed distance.
    expected = format_rounded(vote.metric.compute_distances(query, point[None])[0], digits)
    return substitute(
        find_min_digits(
            lambda precision: format_rounded(substitute(precision)[1], digits), expected
        )
    )[0]


def explain_calculation(vote: Vote) -> list[str]:
    """Return the Markdown captions that explain the text of `format_calculation`."""
    return explain_formula(vote.metric, _set_precision(LATEX, 5))


def _set_precision(notation: Notation, digits: int) -> Notation:
    return replace(notation, round_derived=lambda value: float(format_rounded(value, digits)))


def format_weights(fit: Fit, vote: Vote) -> list[str]:
    """Format the neighbors' weights, with enough digits to reproduce the displayed sums."""
    targets = fit.scene.points.y[vote.rows[: vote.k]]

    def format_all(digits: int) -> list[str]:
        return [format_rounded(weight, digits) for weight in vote.weights]

    def format_sums(weights: Floats) -> list[str]:
        if fit.scene.is_regression:
            return [format_rounded(np.average(targets, weights=weights))]
        return [format_rounded(weights[targets == slot].sum()) for slot in vote.totals]

    def recompute(digits: int) -> list[str]:
        return format_sums(np.array(format_all(digits), float))

    key = ("weights", fit.key, fit.scene.query)
    return get_or_compute(
        key, lambda: format_all(find_min_digits(recompute, format_sums(vote.weights)))
    )


def format_mean(fit: Fit, vote: Vote, notation: Notation = LATEX) -> str:
    """Format the calculation of a regression's mean or weighted mean, with its result."""
    values, weights = fit.scene.points.y[vote.rows[: vote.k]], vote.weights
    result = notation.typeset(format_rounded(vote.prediction))
    if np.isin(weights, (0, 1)).all():
        numerator = _join_terms(
            [notation.format_operand(value) for value in values[weights > 0]], notation
        )
        return (
            f"{fill_template(notation.long_fraction, numerator, format_exact(weights.sum()))} = "
            f"{result}"
        )
    weight_strings = [notation.typeset(text) for text in format_weights(fit, vote)]
    pairs = zip(weight_strings, values, strict=True)
    products = [
        f"{weight} {notation.times} {notation.format_operand(value)}" for weight, value in pairs
    ]
    sums = (
        _join_terms(products, notation),
        fill_template(notation.long_brackets, _join_terms(weight_strings, notation)),
    )
    return f"{fill_template(notation.long_fraction, *sums)} = {result}"


def format_vote_sum(fit: Fit, vote: Vote, slot: int, notation: Notation = LATEX) -> str:
    """Format the sum of the votes for the class in `slot`, with its result."""
    is_for_slot = fit.scene.points.y[vote.rows[: vote.k]] == slot
    terms = [notation.typeset(text) for text in compress(format_weights(fit, vote), is_for_slot)]
    total = notation.typeset(format_rounded(vote.totals[slot]))
    return f"{_join_terms(terms, notation)} = {total}" if len(terms) > 1 else total


def _join_terms(terms: Sequence[str], notation: Notation) -> str:
    """Join `terms` with plus signs, eliding the middle of a long list."""
    if len(terms) > _MAX_TERMS:
        terms = [*terms[:3], notation.dots, terms[-1]]
    return " + ".join(terms)


def compute_column_proportions(fit: Fit, vote: Vote, rows: Sequence[int]) -> Floats:
    """Return each column's proportion of the sum in each distance, shape (n_rows, n_features)."""
    assert isinstance(vote.metric, DifferenceMetric)
    differences = vote.metric.compute_differences(
        np.array(fit.scene.query), fit.scene.points.X[rows]
    )
    magnitudes = np.abs(np.column_stack(list(differences)).astype(float))
    largest = magnitudes.max(axis=1, keepdims=True)
    terms = (magnitudes / np.where(largest > 0, largest, 1)) ** vote.metric.power
    return terms / np.maximum(terms.sum(axis=1, keepdims=True), 1)
