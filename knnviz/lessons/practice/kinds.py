"""The kinds of exercise, by their names in links. A name and a seed always give the same one."""

from collections.abc import Callable
from functools import lru_cache
from itertools import count
from typing import NamedTuple

from numpy.random import RandomState

from knnviz.lessons.practice import calculations, challenges, concepts, formulas
from knnviz.lessons.practice.challenges import Challenge
from knnviz.lessons.practice.exercise import Exercise

GROUPS = CALCULATE, CONCEPTS, BOARD = "Calculate", "Understand", "Change the board"


class ExerciseKind(NamedTuple):
    group: str
    title: str
    generate: Callable[[RandomState], Exercise | Challenge | None]  # None rejects the sample.


KINDS = {
    "distance": ExerciseKind(CALCULATE, "A distance", calculations.generate_distance),
    "neighbors": ExerciseKind(CALCULATE, "The k neighbors", calculations.generate_neighbors),
    "vote": ExerciseKind(CALCULATE, "The vote", calculations.generate_majority_vote),
    "weighted": ExerciseKind(CALCULATE, "A weighted vote", calculations.generate_weighted_vote),
    "mean": ExerciseKind(CALCULATE, "A regression mean", calculations.generate_mean),
    "hamming": ExerciseKind(CALCULATE, "A Hamming vote", calculations.generate_hamming),
    "error": ExerciseKind(CALCULATE, "Leave-one-out error", calculations.generate_leave_one_out),
    "precision": ExerciseKind(
        CALCULATE, "Precision and recall", formulas.generate_precision_recall
    ),
    "standardize": ExerciseKind(
        CALCULATE, "Standardize a value", formulas.generate_standardization
    ),
    "cube": ExerciseKind(CALCULATE, "A cube of neighbors", formulas.generate_cube),
    "curve": ExerciseKind(CONCEPTS, "Read a curve", concepts.generate_best_k),
    "overfitting": ExerciseKind(CONCEPTS, "Identify overfitting", concepts.generate_overfitting),
    "scaling": ExerciseKind(CONCEPTS, "When to scale", concepts.generate_scaling),
    "ks": ExerciseKind(BOARD, "k = 1 against k = 3", challenges.generate_k_challenge),
    "metrics": ExerciseKind(BOARD, "Two distances", challenges.generate_metric_challenge),
    "outlier": ExerciseKind(BOARD, "Erase the outlier", challenges.generate_outlier_challenge),
}
TITLES = {name: kind.title for name, kind in KINDS.items()}
PRINTABLE_KINDS = tuple(name for name, kind in KINDS.items() if kind.group != BOARD)
# Worksheets start with these. Another choice would change what a printed seed gives.
DEFAULT_WORKSHEET_KINDS = ("distance", "neighbors", "vote", "mean", "hamming", "error")


@lru_cache(maxsize=128)
def generate_task(kind: str, seed: int) -> Exercise | Challenge:
    """Return the exercise or challenge of `kind` for `seed`.

    It uses rejection sampling, so that no tie or near tie decides the answer.
    """
    rng = RandomState([seed, *kind.encode()])
    return next(filter(None, (KINDS[kind].generate(rng) for _ in count())))


def generate_exercise(kind: str, seed: int) -> Exercise:
    """Return the exercise of `kind` for `seed`. Raises ValueError if `kind` is not printable."""
    if not isinstance(generated := generate_task(kind, seed), Exercise):
        raise ValueError(f"{KINDS[kind].title} needs a live board.")
    return generated
