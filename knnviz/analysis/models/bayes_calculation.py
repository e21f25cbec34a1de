"""Formats Bayes' theorem for the query, with enough digits that each step can be reproduced."""

import math
from dataclasses import dataclass

import numpy as np

from knnviz.analysis.fit import Fit
from knnviz.analysis.formatting import (
    find_min_digits,
    format_percent,
    format_rounded,
    format_row_values,
)
from knnviz.analysis.results import QueryResult
from knnviz.core.arrays import Floats, Ints

_MIN_DIGITS = 3
_MAX_LOG = 600  # Beyond this, exp() would be close to overflow or underflow.


@dataclass(frozen=True)
class Posterior(QueryResult):
    """Naive Bayes' result. `totals` holds the posteriors; 2-D arrays are (slots, features)."""

    slots: Ints
    class_counts: Ints
    log_likelihoods: Floats
    log_scores: Floats
    counts: Ints | None = None  # Categorical: the rows of the class that match the query.
    means: Floats | None = None  # Gaussian
    deviations: Floats | None = None


def build_bayes_rows(fit: Fit, result: Posterior) -> list[list[str]]:
    """Return table rows for the prior, each likelihood, the score and the posterior.

    Each row has a title, then a cell for each class.
    """
    scene, score_digits = fit.scene, _count_score_digits(result)
    query_cells = zip(scene.columns, format_row_values(scene, scene.query), strict=True)
    features = [f"× {column.name} = {text}" for column, text in query_cells]
    titles = ["prior", *features, "= score", "posterior"]
    cells = [
        _format_class_cells(fit, result, index, score_digits) for index in range(len(result.slots))
    ]
    return [list(row) for row in zip(titles, *cells, strict=True)]


def _count_score_digits(result: Posterior) -> int:
    """Return the fewest digits at which the rounded scores reproduce the displayed posteriors."""

    def format_posteriors(digits: int) -> list[str]:
        logs = _round_logs(result.log_scores, digits)
        scores = np.exp(logs - logs.max())
        return [format_percent(probability) for probability in scores / scores.sum()]

    return find_min_digits(
        format_posteriors, [format_percent(result.totals[s]) for s in result.slots], _MIN_DIGITS
    )


def _format_class_cells(fit: Fit, result: Posterior, index: int, score_digits: int) -> list[str]:
    """Format the prior, likelihoods, score and posterior of the class `result.slots[index]`."""
    size, score = result.class_counts[index], _format_exp(result.log_scores[index], score_digits)
    logs = np.append(math.log(size / len(fit.rows)), result.log_likelihoods[index])

    def format_product(digits: int) -> str:
        return _format_exp(_round_logs(logs, digits).sum(), score_digits)

    digits = find_min_digits(format_product, score, _MIN_DIGITS)
    prior, *likelihoods = (_format_exp(log, digits) for log in logs)
    return [
        f"{size}/{len(fit.rows)} = {prior}",
        *(
            _format_likelihood_prefix(fit, result, index, column) + text
            for column, text in enumerate(likelihoods)
        ),
        score,
        format_percent(result.totals[result.slots[index]]),
    ]


def _format_likelihood_prefix(fit: Fit, result: Posterior, index: int, column: int) -> str:
    """Return the prefix that shows how a likelihood was computed."""
    if result.counts is not None:
        matches, size = result.counts[index, column], result.class_counts[index]
        return f"({matches} + 1)/({size} + {fit.category_counts[column]}) = "
    if not result.log_likelihoods[:, column].any():
        return "constant: "
    assert result.means is not None and result.deviations is not None
    mean, deviation = result.means[index, column], result.deviations[index, column]
    return f"N({format_rounded(mean, _MIN_DIGITS)}, {format_rounded(deviation, _MIN_DIGITS)}): "


def _format_exp(log: float, digits: int) -> str:
    if abs(log) < _MAX_LOG:
        return format_rounded(math.exp(log), digits)
    return f"10^{format_rounded(log / math.log(10), digits)}"


def _round_logs(logs: Floats, digits: int) -> Floats:
    """Return the logarithms of the numbers as they are displayed, to `digits`."""
    powers = [_format_exp(log, digits).partition("^") for log in logs]
    return np.array([math.log(float(base)) * float(exponent or 1) for base, _, exponent in powers])
