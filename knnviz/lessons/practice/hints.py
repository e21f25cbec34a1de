"""Hints for the calculation exercises.

Each `build_` function computes the results of the common mistakes, and pairs each with its hint.
"""

import math
from collections.abc import Iterable

import numpy as np

from knnviz.analysis.curve import compute_predictions
from knnviz.analysis.metric_display import format_metric_title
from knnviz.analysis.results import Vote
from knnviz.lessons.practice.exercise import (
    PROPORTION_CLOSE_TOLERANCE,
    Exercise,
    Hints,
    Mistake,
    compute_vote,
)
from knnviz.scene import edits
from knnviz.scene.scene import Scene

_METHODS = {
    "euclidean": "square the differences in x and in y, add them, and take the root",
    "manhattan": "add the absolute differences in x and in y, with no squares",
}
_FARTHEST_HINT = "Did you take the farthest points? The neighbors have the smallest distances."


def _swap_metric(scene: Scene) -> tuple[Scene, str]:
    """Return `scene` with the metric that was not asked for, and the hint for using it."""
    model = scene.models[0]
    (name,) = set(_METHODS) - {model.metric}
    other = edits.set_model(scene, metric=name)
    return other, (
        f"Did you use {format_metric_title(other.models[0].unfitted_metric)} distance? "
        f"For {format_metric_title(model.unfitted_metric)} distance, {_METHODS[model.metric]}."
    )


def _to_point_numbers(rows: Iterable[int]) -> frozenset[int]:
    return frozenset(int(row) + 1 for row in rows)


def build_distance_hints(exercise: Exercise) -> Hints:
    """Return the hints for an incorrect distance."""
    scene, metric = exercise.scene, exercise.scene.models[0].metric
    differences = scene.points.X[0] - scene.query
    other, other_hint = _swap_metric(scene)
    mistakes: list[Mistake] = [(compute_vote(other)[1].distances[0], other_hint)]
    if metric == "euclidean":
        mistakes += [
            (sum(differences**2), "That is the sum of the squares. Now take its square root."),
            (math.sqrt(sum(abs(differences))), "Square each difference before you add them."),
        ]
    else:
        sign_hint = "Take the absolute value of each difference before you add."
        mistakes += [(sum(differences), sign_hint), (-sum(differences), sign_hint)]
        mistakes += [
            (
                sum(differences**2),
                "Manhattan distance has no squares. Add the absolute differences.",
            )
        ]
    mistakes += [
        (abs(difference), "That is only one difference. Use both x and y.")
        for difference in differences
    ]
    default_hint = f"Subtract the coordinates to get the differences. Then {_METHODS[metric]}."
    return Hints(mistakes, default_hint)


def build_neighbors_hints(exercise: Exercise) -> Hints:
    """Return the hints for an incorrect set of point numbers."""
    vote, (other, other_hint) = compute_vote(exercise.scene)[1], _swap_metric(exercise.scene)
    mistakes: list[Mistake] = [
        (_to_point_numbers(compute_vote(other)[1].rows[: vote.k]), other_hint),
        (_to_point_numbers(vote.rows[-vote.k :]), _FARTHEST_HINT),
    ]
    default_hint = "Work out each point's distance to the query, and sort them."
    return Hints(mistakes, default_hint)


def _build_nearest_only_mistake(scene: Scene) -> Mistake:
    name, k = scene.get_class_name(compute_vote(scene, k=1)[1].prediction), scene.models[0].k
    return name, f"Did you stop at the nearest one? With k = {k}, the {k} nearest each get a vote."


def build_vote_hints(exercise: Exercise) -> Hints:
    """Return the hints for an incorrect class in a majority vote exercise."""
    scene, (other, other_hint) = exercise.scene, _swap_metric(exercise.scene)
    mistakes = [
        (scene.get_class_name(compute_vote(other)[1].prediction), other_hint),
        _build_nearest_only_mistake(scene),
    ]
    default_hint = (
        f"Sort the points by distance. Count the classes of the first {scene.models[0].k} only."
    )
    return Hints(mistakes, default_hint)


def build_hamming_hints(exercise: Exercise) -> Hints:
    """Return the hints for an incorrect class in a Hamming distance exercise."""
    scene, result = exercise.scene, compute_vote(exercise.scene)[1]
    farthest = np.median(scene.points.y[result.rows[-result.k :]])
    match_hint = "Did you count the letters that match? The distance counts those that differ."
    mistakes = [_build_nearest_only_mistake(scene), (scene.get_class_name(farthest), match_hint)]
    default_hint = (
        "Count the positions at which each word differs from the query. The fewest is nearest."
    )
    return Hints(mistakes, default_hint)


def build_weighted_vote_hints(exercise: Exercise) -> Hints:
    """Return the hints for an incorrect proportion of the weighted vote for class A."""
    scene, result = exercise.scene, compute_vote(exercise.scene)[1]
    other, other_hint = _swap_metric(scene)
    distances = result.distances[: result.k]

    def compute_proportion(weights: Iterable[float], neighbor_vote: Vote = result) -> float:
        is_a = scene.points.y[neighbor_vote.rows[: neighbor_vote.k]] == 0
        return float(np.average(is_a, weights=list(weights)))

    total, other_vote = result.totals[0], compute_vote(other)[1]
    undivided_hint = "That is the weight of A. Divide it by the weight of all the neighbors."
    mistakes: list[Mistake] = [
        (
            compute_proportion([1] * result.k),
            "That gives each neighbor one vote. Give each 1/distance votes.",
        ),
        (
            1 - compute_proportion(result.weights),
            "That is the proportion of B. The question asks about A.",
        ),
        (compute_proportion(distances), "That favors the far neighbors. The weight is 1/distance."),
        (
            total / 100 if total > 1 else total,
            undivided_hint,
        ),  # Over 1, it is read as a percentage.
        (compute_proportion(other_vote.weights, other_vote), other_hint),
        (compute_proportion(distances**-2), "The weight is 1/distance, with no square."),
    ]
    default_hint = (
        "Add 1/distance over the neighbors of class A. Divide by that sum over all neighbors."
    )
    return Hints(mistakes, default_hint, PROPORTION_CLOSE_TOLERANCE)


def build_mean_hints(exercise: Exercise) -> Hints:
    """Return the hints for an incorrect mean of the neighbors' values."""
    scene, result = exercise.scene, compute_vote(exercise.scene)[1]
    k, ranked = result.k, scene.points.y[result.rows]
    other, other_hint = _swap_metric(scene)
    mistakes: list[Mistake] = [
        (sum(ranked[:k]), f"That is the sum of the neighbors' values. Now divide it by {k}."),
        (compute_vote(other)[1].prediction, other_hint),
        (ranked.mean(), f"That is the mean of all the points. Use only the {k} nearest."),
        (ranked[0], f"That is the nearest point's value. Take the mean of the {k} nearest."),
        (np.median(ranked[:k]), f"That is the median. For the mean, add and divide by {k}."),
        (result.distances[:k].mean(), "That is the mean distance. Take the mean of the values."),
        (
            compute_vote(scene, weights="distance")[1].prediction,
            "Use no weights: each counts the same.",
        ),
        (ranked[-k:].mean(), _FARTHEST_HINT),
    ]
    default_hint = f"Find the {k} nearest points. Add their values, and divide by {k}."
    return Hints(mistakes, default_hint)


def build_leave_one_out_hints(exercise: Exercise) -> Hints:
    """Return the hints for an incorrect leave-one-out error."""
    other, other_hint = _swap_metric(exercise.scene)
    results, other_results = compute_predictions(exercise.scene), compute_predictions(other)
    assert results is not None and other_results is not None
    mistake_count, point_count = len(results.select_misclassified().rows), len(results.rows)
    undivided_hint = f"That is the number of mistakes. Divide it by the {point_count} points."
    mistakes: list[Mistake] = [
        (0.0, "Did each point count as its own neighbor? Leave it out, and use the nearest other."),
        (
            mistake_count / 100 if mistake_count > 1 else float(mistake_count),
            undivided_hint,
        ),  # Over 1, it is a percentage.
        (
            1 - results.error,
            "That is the accuracy. The error is the proportion that is wrong.",
        ),
        (other_results.error, other_hint),
        (
            mistake_count / (point_count - 1),
            f"Each point is left out once, so divide by all {point_count}.",
        ),
    ]
    default_hint = (
        "For each point, find the nearest other point. Count how often their classes differ."
    )
    return Hints(mistakes, default_hint, PROPORTION_CLOSE_TOLERANCE)
