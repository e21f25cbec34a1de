from dataclasses import replace

import pytest

from knnviz.data.examples import from_rows
from knnviz.data.words import from_words
from knnviz.lessons.practice.grading import grade_response
from knnviz.lessons.practice.kinds import PRINTABLE_KINDS, generate_exercise
from knnviz.scene import edits
from knnviz.scene.loading import from_dataset
from knnviz.scene.options import Source

# From the query (0, 0), the Euclidean order is 1 2 3 4 5, and the Manhattan order 1 2 4 3 5.
LOCATIONS = [(1, 0), (0, 2), (3, 3), (5, 0), (9, 9)]


def build_exercise(kind, answer, locations, targets, **model):
    rows = [(*location, target) for location, target in zip(locations, targets, strict=True)]
    data = from_rows(rows, () if kind == "mean" else ("A", "B"))
    scene = edits.set_query(from_dataset(data, Source(name="blank")), model.pop("query", (0, 0)))
    return replace(generate_exercise(kind, 0), scene=edits.set_model(scene, **model), answer=answer)


def build_hamming_exercise(words):
    text = "\n".join(f"{word}, {name}" for word, name in zip(words.split(), "BAABBA", strict=True))
    scene = from_dataset(from_words(text, "CCCCC"), Source(name="words"), on_board=False)
    return replace(generate_exercise("hamming", 0), scene=edits.set_model(scene, k=3), answer="A")


CASES = [
    (
        lambda: build_exercise("distance", 29**0.5, [(2, 5)], [0], k=1),
        {
            "29": "square root",
            "7": "Manhattan distance?",
            "2.65": "Square each",
            "5": "one difference",
        }
        | {"5.4": "close", "12": "Subtract"},
    ),
    (
        lambda: build_exercise(
            "distance", 7.0, [(2, 5)], [0], k=1, metric="manhattan", query=(4, 0)
        ),
        {"5.39": "Euclidean distance?", "3": "absolute value", "29": "no squares"},
    ),
    (
        lambda: build_exercise("neighbors", frozenset({1, 2, 3}), LOCATIONS, [0, 1, 0, 1, 0], k=3),
        {"1 2 4": "Manhattan distance?", "1 2": "named 2 points", "3 4 5": "farthest"}
        | {"1 2 9": "not a point", "1 2 5": "2 of the 3"},
    ),
    (
        lambda: build_exercise("vote", "A", LOCATIONS, [0, 1, 0, 1, 0], k=3),
        {"B": "Manhattan distance?"},
    ),
    (
        lambda: build_exercise("vote", "A", LOCATIONS, [1, 0, 0, 0, 1], k=3),
        {"B": "stop at the nearest"},
    ),
    (lambda: build_exercise("vote", "A", LOCATIONS, [0, 0, 1, 1, 1], k=3), {"B": "first 3 only"}),
    (
        lambda: build_hamming_exercise("CCCCT CCCTT CCTTC CTTTT TTTTC TTTTT"),
        {"B": "stop at the nearest"},
    ),
    (
        lambda: build_hamming_exercise("TTTTC CCCCT CCCTT CTTTT CCTTT TTTTT"),
        {"B": "letters that match"},
    ),
    (
        # The weights are 1, 1/2 and 1/5, and A has the first two.
        lambda: build_exercise(
            "weighted",
            15 / 17,
            LOCATIONS,
            [0, 0, 1, 1, 0],
            k=3,
            metric="manhattan",
            weights="distance",
        ),
        {"2/3": "one vote", "12%": "proportion of B", "3/8": "far neighbors", "1.5": "Divide it"}
        | {"86.4": "Euclidean distance?", "97": "no square", "50": "Add 1/distance"},
    ),
    (
        lambda: build_exercise("mean", 6.0, LOCATIONS, [2, 5, 11, 20, 17], k=3),
        {"18": "sum", "9": "Manhattan distance?", "11": "all the points", "2": "nearest point's"}
        | {"5": "median", "2.41": "mean distance", "4.09": "no weights", "16": "farthest"},
    ),
    (
        lambda: build_exercise("error", 0.4, LOCATIONS, [0, 1, 1, 1, 1], k=1),
        {"0": "own neighbor", "2": "number of mistakes", "2/4": "divide by all 5"}
        | {"60%": "the accuracy"},
    ),
]


@pytest.mark.parametrize(("make", "hints"), CASES)
def test_hint_matches_the_mistake(make, hints):
    task = make()
    for typed, expected in hints.items():
        assert expected in grade_response(task, typed), typed


@pytest.mark.parametrize("kind", PRINTABLE_KINDS)
def test_every_wrong_answer_gets_a_hint_that_is_not_the_solution(kind):
    for seed in range(10):
        task = generate_exercise(kind, seed)
        typed = task.options or (("A", "B") if isinstance(task.answer, str) else ("77", "78"))
        hints = [grade_response(task, text) for text in typed]
        assert hints.count(None) == isinstance(task.answer, str)
        assert all(hint is None or (hint and task.solution[-1] not in hint) for hint in hints)
