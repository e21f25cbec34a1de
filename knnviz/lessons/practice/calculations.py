"""Generators of exercises to calculate by hand, on integer coordinates.

Each `generate_` function returns None if its random sample is unsuitable, such as by a tie.
"""

from dataclasses import replace
from functools import partial

from numpy.random import RandomState

from knnviz.analysis import calculation
from knnviz.analysis.curve import compute_predictions
from knnviz.analysis.fit import Fit
from knnviz.analysis.formatting import (
    format_exact,
    format_percent,
    format_rounded,
    format_target,
    join_names,
)
from knnviz.analysis.metric_display import format_metric_title
from knnviz.analysis.results import Vote
from knnviz.data.catalog import WORDS
from knnviz.data.words import from_words
from knnviz.lessons.practice import hints
from knnviz.lessons.practice.exercise import (
    Answer,
    Exercise,
    HintBuilder,
    build_points_table,
    compute_vote,
    format_point_or_word,
    generate_small_board,
)
from knnviz.lessons.practice.figures import render_numbered_board
from knnviz.scene import edits
from knnviz.scene.loading import from_dataset
from knnviz.scene.options import Source
from knnviz.scene.scene import Scene


def _build_exercise(
    scene: Scene, question: str, expected: Answer, lines: list[str], build_hints: HintBuilder
) -> Exercise:
    figure = partial(render_numbered_board, scene) if scene.on_board else None
    return Exercise(
        scene, question, expected, lines, build_points_table(scene), figure, build_hints
    )


def _describe_model(scene: Scene) -> str:
    model = scene.models[0]
    return f"With k = {model.k} and {format_metric_title(model.unfitted_metric)} distance"


def _format_distance_line(fit: Fit, vote: Vote, rank: int) -> str:
    """Return the solution line that calculates the distance to the neighbor at `rank`, from 0."""
    row = int(vote.rows[rank])
    formula = calculation.format_calculation(fit, vote, row, calculation.PLAIN)
    noun = "Point" if fit.scene.on_board else "Word"
    label = format_target(fit.scene, fit.scene.points.y[row])
    return f"{noun} {row + 1} ({label}): {formula} = {format_rounded(vote.distances[rank])}"


def _build_ranking_exercise(
    fit: Fit, vote: Vote, template: str, expected: Answer, result: str, build_hints: HintBuilder
) -> Exercise | None:
    """Return an exercise that is solved by sorting distances, or None if the kth is tied.

    `template` is the question, with {} for the query. `result` is the solution's last line.
    """
    if vote.tie_at_cut:
        return None
    scene = fit.scene
    question = (
        f"{_describe_model(scene)}, {template.format(format_point_or_word(scene, scene.query))}"
    )
    lines = [_format_distance_line(fit, vote, rank) for rank in range(len(vote.rows))]
    lines.insert(vote.k, f"Cut after k = {vote.k}.")
    return _build_exercise(scene, question, expected, [*lines, result], build_hints)


def generate_distance(rng: RandomState) -> Exercise | None:
    """Generate a distance exercise, or None if the point shares a coordinate with the query."""
    scene = generate_small_board(rng, 1, k=1)
    fit, vote = compute_vote(scene)
    if (scene.points.X[0] == scene.query).any():
        return None
    metric = format_metric_title(scene.models[0].unfitted_metric)
    question = (
        f"What is the {metric} distance from the query {format_point_or_word(scene, scene.query)} "
        "to point 1? Give two decimals if it isn't whole."
    )
    return _build_exercise(
        scene,
        question,
        float(vote.distances[0]),
        [_format_distance_line(fit, vote, 0)],
        hints.build_distance_hints,
    )


def generate_neighbors(rng: RandomState) -> Exercise | None:
    """Generate an exercise on finding the 3 nearest points, or None if the kth distance is tied."""
    fit, vote = compute_vote(generate_small_board(rng, 7, k=3))
    nearest = (vote.rows[: vote.k] + 1).tolist()
    template = "which points are the neighbors of the query {}?"
    result = f"The neighbors are points {join_names(list(map(str, nearest)))}."
    return _build_ranking_exercise(
        fit, vote, template, frozenset(nearest), result, hints.build_neighbors_hints
    )


def _build_vote_exercise(scene: Scene, build_hints: HintBuilder) -> Exercise | None:
    """Return the exercise of predicting the query's class, or None if the vote is unanimous."""
    fit, vote = compute_vote(scene)
    if not all(vote.totals.values()):
        return None
    template, winner = "which class does the query {} get?", scene.get_class_name(vote.prediction)
    votes = " to ".join(format_exact(total) for total in sorted(vote.totals.values(), reverse=True))
    return _build_ranking_exercise(
        fit, vote, template, winner, f"{winner} wins, {votes}.", build_hints
    )


def generate_majority_vote(rng: RandomState) -> Exercise | None:
    return _build_vote_exercise(
        generate_small_board(rng, 8, k=(3, 5)[rng.randint(2)]), hints.build_vote_hints
    )


def generate_weighted_vote(rng: RandomState) -> Exercise | None:
    """Generate an exercise on class A's proportion of a distance-weighted vote.

    Returns None if the kth distance is tied, or if the proportion is within 0.03 of the unweighted
    one or could be rounded either way.
    """
    # Manhattan distances are integers, so the weights are simple fractions.
    fit, vote = compute_vote(
        generate_small_board(rng, 6, k=3), metric="manhattan", weights="distance"
    )
    proportion = vote.totals[0] / vote.weights.sum()
    unweighted = (fit.scene.points.y[vote.rows[: vote.k]] == 0).mean()
    # A proportion that is shown as 45.5% could be rounded either way.
    if abs(proportion - unweighted) < 0.03 or format_percent(proportion).endswith(".5%"):
        return None
    template = (
        "each neighbor of the query {} votes with the weight 1/distance. "
        "What percentage of the vote does class A get?"
    )
    terms = [f"1/{format_exact(distance)}" for distance in vote.distances[: vote.k]]
    class_a_terms = [
        term for term, row in zip(terms, vote.rows, strict=False) if fit.scene.points.y[row] == 0
    ]
    result = (
        f"A gets ({' + '.join(class_a_terms)}) / ({' + '.join(terms)}) = "
        f"{format_percent(proportion)}."
    )
    exercise = _build_ranking_exercise(
        fit, vote, template, float(proportion), result, hints.build_weighted_vote_hints
    )
    return exercise and replace(exercise, is_proportion=True)


def generate_hamming(rng: RandomState) -> Exercise | None:
    """Generate an exercise on classifying a word by Hamming distance.

    Returns None if a word repeats, the vote is unanimous, or the kth distance is tied.
    """
    *words, query = all_words = ["".join(rng.choice(list("CGT"), 5)) for _ in range(7)]
    if len(set(all_words)) < len(all_words):
        return None
    text = "\n".join(f"{word}, {'AB'[index >= 3]}" for index, word in enumerate(words))
    scene = from_dataset(from_words(text, query), Source(name=WORDS), on_board=False)
    return _build_vote_exercise(edits.set_model(scene, k=3), hints.build_hamming_hints)


def generate_mean(rng: RandomState) -> Exercise | None:
    """Generate a kNN regression exercise, or None if the kth distance is tied."""
    fit, vote = compute_vote(generate_small_board(rng, 6, k=3, classes=()))
    template = "what value is predicted for the query {}? Give two decimals if it isn't whole."
    result = f"The mean is {calculation.format_mean(fit, vote, calculation.PLAIN)}."
    return _build_ranking_exercise(
        fit, vote, template, vote.prediction, result, hints.build_mean_hints
    )


def generate_leave_one_out(rng: RandomState) -> Exercise | None:
    """Generate an exercise on leave-one-out error at k = 1, or None if a nearest point is tied."""
    scene, lines = generate_small_board(rng, 6, k=1), []
    for row, slot in enumerate(scene.points.y):
        fit, vote = compute_vote(edits.query_row(scene, row))
        if vote.tie_at_cut:
            return None
        outcome = "Right" if vote.prediction == slot else "Wrong"
        nearest = _format_distance_line(fit, vote, 0).replace("Point", "point")
        lines.append(
            f"Nearest to point {row + 1} ({scene.get_class_name(slot)}) is {nearest}. {outcome}."
        )
    results = compute_predictions(scene)
    assert results is not None
    lines.append(
        f"The error is {len(results.select_misclassified().rows)}/{len(lines)} = "
        f"{format_percent(results.error)}."
    )
    question = (
        f"{_describe_model(scene)}, what is the leave-one-out error? Give a fraction or a "
        "percentage."
    )
    exercise = _build_exercise(
        scene, question, results.error, lines, hints.build_leave_one_out_hints
    )
    return replace(
        exercise, figure=partial(render_numbered_board, scene, has_query=False), is_proportion=True
    )
