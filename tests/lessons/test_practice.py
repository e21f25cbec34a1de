import re
from dataclasses import replace
from decimal import ROUND_HALF_UP, Decimal

import numpy as np
import pytest

from knnviz.lessons.practice.grading import grade_response
from knnviz.lessons.practice.kinds import DEFAULT_WORKSHEET_KINDS, generate_exercise
from tests import reference

KINDS = [*DEFAULT_WORKSHEET_KINDS, "weighted"]


def is_correct(task, typed):
    return grade_response(task, typed) is None


@pytest.mark.parametrize("kind", KINDS)
def test_answers_match_the_reference_and_depend_on_no_tie(kind):
    for seed in range(40):
        task = generate_exercise(kind, seed)
        scene, model = task.scene, task.scene.models[0]
        X, y = scene.points.X.tolist(), scene.points.y.tolist()
        assert (scene.points.X % 1 == 0).all()

        def find_nearest(query, rows, X=X, model=model):
            ranked = reference.find_neighbors(
                [X[row] for row in rows], query, len(rows), model.metric
            )
            assert ranked[model.k - 1][0] < ranked[model.k][0]
            return [rows[index] for _, index in ranked[: model.k]]

        if kind == "distance":
            expected = pytest.approx(
                float(reference.compute_distance(scene.query, X[0], model.metric))
            )
        elif kind == "error":
            others = [
                [row for row in range(len(X)) if row != held_out] for held_out in range(len(X))
            ]
            expected = np.mean(
                [
                    y[find_nearest(X[index], other_rows)[0]] != y[index]
                    for index, other_rows in enumerate(others)
                ]
            )
        elif kind == "weighted":
            rows = find_nearest(scene.query, range(len(X)))
            weights = [
                1 / float(reference.compute_distance(scene.query, X[row], "manhattan"))
                for row in rows
            ]
            expected = pytest.approx(np.average([y[row] == 0 for row in rows], weights=weights))
        else:
            rows = find_nearest(scene.query, range(len(X)))
            mean = np.mean([y[row] for row in rows])
            by_kind = {"neighbors": {row + 1 for row in rows}, "mean": pytest.approx(mean)}
            expected = by_kind.get(kind, "AB"[int(mean > 0.5)])
        assert task.answer == expected


@pytest.mark.parametrize(
    ("kind", "answer", "right", "wrong"),
    [
        (
            "distance",
            5**0.5,
            [
                "2.24",
                "2,24",
                " 2.236 ",
                "√5",
                "d = sqrt(5)",
                "about 2.24 units",
                "\uff12.\uff12\uff14",
                "√(1² + 2²)",
            ],
            ["2.2", "2.25", "2.23", "5", "-2.24"],
        ),
        ("distance", 40**0.5, ["6.32", "6.325", "6.33", "2√10", "6.3245…"], ["6.31", "6.34"]),
        ("mean", 22 / 3, ["7.33", "22/3", "7 1/3", "(4 + 8 + 10) / 3", "Mean: 7.333"], ["7.34"]),
        (
            "error",
            1 / 3,
            ["2/6", "33%", "33,3 %", "0.33", "33.3", "2 out of 6", "33 percent"],
            ["2", "50%"],
        ),
        (
            "neighbors",
            frozenset({2, 5, 7}),
            ["7 5 2", "2,5,7", "P2, P5 and P7", "(2, 5, 7)", "k = 3: #2 #5 #7"],
            ["2, 5", "1 2 5 7"],
        ),
        ("vote", "B", ["b", "Class B.", "it is a B"], ["A", "a"]),
    ],
)
def test_common_input_formats_are_graded(kind, answer, right, wrong):
    task = replace(generate_exercise(kind, 0), answer=answer)
    assert [is_correct(task, text) for text in right + wrong] == [True] * len(right) + [
        False
    ] * len(wrong)
    with pytest.raises(ValueError, match="Type"):
        is_correct(task, "no idea")


@pytest.mark.parametrize("kind", KINDS)
def test_printed_answer_and_its_rounded_value_are_correct(kind):
    for seed in range(150):
        task = generate_exercise(kind, seed)
        assert is_correct(task, task.solution[-1])
        if isinstance(task.answer, float):
            number, sign = re.search(r"([\d.]*\d)(%?)\.?$", task.solution[-1]).groups()
            shorter = Decimal(number).quantize(Decimal("1" if sign else "0.01"), ROUND_HALF_UP)
            assert is_correct(task, f"{shorter}{sign}")


@pytest.mark.parametrize(
    "form",
    [
        "({x}, {y})",
        "[{x} {y}]",
        "{x},{y}",
        "({x};{y})",
        "{n} ({x}, {y})",
        "\uff08{x}\uff0c{y}\uff09",
    ],
)
def test_neighbors_can_be_typed_as_coordinates(form):
    task = generate_exercise("neighbors", 0)
    locations = dict(enumerate(task.scene.points.X.astype(int).tolist(), 1))

    def format_response(numbers):
        return ", ".join(form.format(n=n, x=locations[n][0], y=locations[n][1]) for n in numbers)

    first, *others = task.answer
    assert is_correct(task, format_response(task.answer))
    assert not is_correct(task, format_response(others))
    assert not is_correct(task, format_response([*others, min(set(locations) - task.answer)]))
    locations[first] = (0, 0)
    assert not is_correct(task, format_response(task.answer))


@pytest.mark.parametrize("text", ["", "9^9^9^9", "1/0", "√(-1)", "exit(1)", "2 3", "\0", "1j"])
def test_non_numeric_input_raises_value_error(text):
    with pytest.raises(ValueError, match="Type a number"):
        is_correct(generate_exercise("distance", 0), text)
