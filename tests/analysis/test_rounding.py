"""Numbers are rounded half up, and each displayed calculation reproduces its displayed result."""

import math
import re

import numpy as np
import pytest

from knnviz.analysis import calculation
from knnviz.analysis.fit import create_displayed_fit
from knnviz.analysis.formatting import format_exact, format_percent, format_rounded
from knnviz.analysis.models.bayes_calculation import build_bayes_rows
from knnviz.analysis.prediction import predict_query
from knnviz.lessons.typed_answers import parse_answer
from knnviz.scene import edits
from tests.scenes import EDGE_CASES, generate_scene


def test_halves_round_up():
    assert [format_percent(n / 400) for n in (1, 5, 25, 115)] == ["0.3%", "1.3%", "6.3%", "28.8%"]
    assert format_percent(1 - 0.9375) == format_percent(6 / 96) == "6.3%"
    assert [format_rounded(x, 3) for x in (2.675, 0.3125, -1.125)] == ["2.68", "0.313", "-1.13"]
    assert [format_rounded(x) for x in (1234.5, 9999.5, 12344.5)] == ["1235", "10000", "12345"]
    assert [format_rounded(x) for x in (-0.0, 1.0625e-7, 1e99)] == ["0", "1.063e-07", "1e+99"]
    assert format_exact(1.0000000005) == "1.000000001"


def iter_random_query_fits(name, **model):
    scene = edits.set_model(generate_scene(name), **model)
    for fractions in np.random.RandomState(0).rand(60, 2):
        query = [
            low + fraction * (high - low)
            for fraction, (low, high) in zip(fractions, scene.ranges[:2], strict=True)
        ]
        yield create_displayed_fit(edits.set_query(scene, np.round(query, 2)))


def evaluate_expression(expression):
    return format_rounded(parse_answer(expression, 1))


@pytest.mark.parametrize("name", ["moons", "people"])
def test_weighted_sums_are_reproducible(name):
    sums = []
    for fit in iter_random_query_fits(name, weights="distance", k=6):
        vote = predict_query(fit)
        sums += [
            calculation.format_vote_sum(fit, vote, slot, calculation.PLAIN) for slot in vote.totals
        ]
        sums += [] if vote.totals else [calculation.format_mean(fit, vote, calculation.PLAIN)]
    sides = [expression.split(" = ") for expression in sums if " = " in expression]
    assert len(sides) >= 60
    assert [evaluate_expression(left) for left, _ in sides] == [right for _, right in sides]


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "minkowski", "cosine", "mahalanobis"])
def test_scaled_distances_are_reproducible(metric):
    for fit in iter_random_query_fits("people", metric=metric, scale="standard"):
        vote = predict_query(fit)
        expression = calculation.format_calculation(fit, vote, vote.rows[0], calculation.PLAIN)
        assert evaluate_expression(expression) == format_rounded(vote.distances[0])


def test_bayes_calculation_is_reproducible():
    for fit in iter_random_query_fits("moons", kind="bayes"):
        rows = [
            [cell.split()[-1] for cell in row[1:]]
            for row in build_bayes_rows(fit, predict_query(fit))
        ]
        *factors, scores, posteriors = rows
        for index, score in enumerate(scores):
            digits = len(re.sub(r"e.*|\.", "", score).lstrip("0"))
            assert format_rounded(math.prod(float(row[index]) for row in factors), digits) == score
        assert [
            format_percent(float(score) / sum(map(float, scores))) for score in scores
        ] == posteriors


def test_bayes_formats_constant_columns_and_underflow():
    fit = create_displayed_fit(edits.set_model(EDGE_CASES["a line"], kind="bayes"))
    assert build_bayes_rows(fit, predict_query(fit))[2] == ["× y = 5", "constant: 1", "constant: 1"]
    fit = create_displayed_fit(edits.set_model(EDGE_CASES["k above n"], kind="bayes"))
    *_, scores, posteriors = build_bayes_rows(fit, predict_query(fit))
    assert scores[1].startswith("10^-") and posteriors[1:] == ["0%", "100%"]
