"""The exercises on precision and recall, standardizing and the cube, against other computations."""

import re
import statistics

import numpy as np
import pytest
from scipy.optimize import brentq
from sklearn.metrics import accuracy_score, precision_score, recall_score
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from knnviz.export.worksheet import render_answer_key, render_worksheets
from knnviz.lessons.practice.grading import grade_response
from knnviz.lessons.practice.kinds import generate_exercise

SEEDS = range(60)


def assert_grading(task, expected, hints):
    """`hints` maps a part of each hint to the wrong answer that gets it."""
    assert task.answer == pytest.approx(expected)
    assert grade_response(task, f"{expected:.2f}") is None
    assert grade_response(task, task.solution[-1]) is None
    for text, value in hints.items():
        assert text in grade_response(task, f"{value:.4f}")


def test_precision_and_recall_match_scikit_learn():
    names = set()
    for seed in SEEDS:
        task = generate_exercise("precision", seed)
        counts = [int(cell) for row in task.table[1:] for cell in row[1:]]
        labels = np.repeat([1, 1, 0, 0], counts), np.repeat([1, 0, 1, 0], counts)
        scores = {"precision": precision_score(*labels), "recall": recall_score(*labels)}
        names.add(name := re.search(r"its (\w+)\?", task.question)[1])
        assert_grading(task, scores.pop(name), scores)
        assert grade_response(task, f"{accuracy_score(*labels):.1%}")
        assert task.figure(False).count("<circle") == sum(counts)
        assert f" {sum(counts)} " in task.question
    assert names == {"precision", "recall"}


def test_standardized_value_matches_scikit_learn():
    for seed in SEEDS:
        task = generate_exercise("standardize", seed)
        values = [int(value) for _, value in task.table[1:]]
        query, column = int(re.search(r"\d+", task.question)[0]), np.reshape(values, (-1, 1))
        expected = StandardScaler().fit(column).transform([[query]]).item()
        difference = query - statistics.mean(values)
        assert_grading(task, expected, {"sign": -expected, "only centered": difference})
        assert task.solution[2].endswith(f"= {statistics.pstdev(values):.0f}.")
        min_max = MinMaxScaler().fit(column).transform([[query]]).item()
        for mistake in (min_max, difference / statistics.stdev(values)):
            assert grade_response(task, f"{mistake:.2f}")


def test_cube_holds_k_of_n_uniform_points():
    points = np.random.default_rng(0).random((50, 20_000))
    for seed in SEEDS:
        task = generate_exercise("cube", seed)
        n, k, d = map(int, task.table[1])
        side = brentq(lambda side, n=n, k=k, d=d: n * side**d - k, 0, 1)
        assert_grading(task, side, {"not its side": k / n, "not n/k": 1 / side})
        assert (points[:d].max(axis=0) < side).mean() == pytest.approx(k / n, rel=0.25)
        assert "side ?" in task.figure(False) and "side ?" not in task.figure(True)


def test_formula_exercises_are_printed_with_figures_and_solutions():
    kinds = ["precision", "standardize", "cube"]
    assert render_worksheets(3, 2, kinds).decode().count('role="img"') == 6
    key = render_answer_key(3, 1, kinds).decode()
    assert "<b>The standardized value is" in key and "<b>The side is" in key
