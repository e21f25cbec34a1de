"""Generators of exercises that apply one formula to a table of numbers, with no board.

Each `generate_` function returns None if a typical mistake would give nearly the correct answer.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.random import RandomState

from knnviz.analysis.formatting import format_exact, format_percent, format_rounded
from knnviz.data.examples import from_rows
from knnviz.lessons.practice import formula_figures
from knnviz.lessons.practice.exercise import PROPORTION_CLOSE_TOLERANCE, Exercise, Hints, Mistake
from knnviz.scene.loading import from_dataset
from knnviz.scene.options import Source
from knnviz.scene.scene import Scene

_MIN_MISTAKE_DIFFERENCE = 0.02  # Four times the grading tolerance.
_FEATURES = (("height", "cm", 170), ("weight", "kg", 70), ("age", "years", 40))  # With a center.
_CUBE_SIZES = (100, 200, 250, 500, 1000)
_CUBE_KS = (5, 10, 15, 20, 25, 50)
_CUBE_DIMENSIONS = (3, 4, 5, 6, 8, 10, 12, 20, 50)


def _build_empty_scene() -> Scene:
    return from_dataset(from_rows([]), Source(name="blank"))


def _is_ambiguous(answer: float, mistakes: Sequence[Mistake]) -> bool:
    """Return whether one of `mistakes` is within `_MIN_MISTAKE_DIFFERENCE` of `answer`."""
    return any(
        isinstance(value, float) and abs(value - answer) < _MIN_MISTAKE_DIFFERENCE
        for value, _ in mistakes
    )


def generate_precision_recall(rng: RandomState) -> Exercise | None:
    """Generate an exercise on reading the precision or the recall from a confusion matrix."""
    tp, fn, fp, tn = rng.randint([3, 1, 1, 15], [13, 10, 10, 31]).tolist()
    is_precision, total = bool(rng.randint(2)), tp + fn + fp + tn
    name, other_name = ("precision", "recall") if is_precision else ("recall", "precision")
    errors, other_errors = (fp, fn) if is_precision else (fn, fp)
    error_name = "false positives" if is_precision else "false negatives"
    group = "predicted to be spam" if is_precision else "that really are spam"
    answer, method = tp / (tp + errors), f"For the {name}, use only the emails {group}."
    mistakes: list[Mistake] = [
        (tp / (tp + other_errors), f"That is the {other_name}. {method}"),
        ((tp + tn) / total, f"That is the accuracy, over all the emails. {method}"),
        (1 - answer, f"That is the proportion of {error_name}. Count the true positives."),
        (tp / total, f"That divides by all the emails. {method}"),
        (tn / (tn + other_errors), f"That is the {name} of the negative class, not of spam."),
        (tp / 100, f"That is the number of true positives. Divide it by the emails {group}."),
    ]
    # A proportion that is shown as 62.5% could be rounded either way.
    if _is_ambiguous(answer, mistakes) or format_percent(answer).endswith(".5%"):
        return None
    solution = [
        f"The {name} is the proportion of true positives among the emails {group}.",
        f"True positives: {tp}. {error_name.capitalize()}: {errors}.",
        f"The {name} is {tp} / ({tp} + {errors}) = {format_percent(answer)}.",
    ]
    return Exercise(
        _build_empty_scene(),
        f"A kNN classifier labels {total} test emails. Spam is the positive class. What is its "
        f"{name}? Give a fraction or a percentage.",
        answer,
        solution,
        [
            ["true label", "predicted spam", "predicted not spam"],
            ["spam", str(tp), str(fn)],
            ["not spam", str(fp), str(tn)],
        ],
        partial(formula_figures.render_confusion_matrix, ((tp, fn), (fp, tn)), is_precision),
        lambda _: Hints(mistakes, f"{method} How many are correct?", PROPORTION_CLOSE_TOLERANCE),
        is_proportion=True,
        figure_text="The confusion matrix in the table below, with a dot for each email",
    )


def generate_standardization(rng: RandomState) -> Exercise | None:
    """Generate an exercise on a query's z-score, with an integer mean and standard deviation."""
    offsets = rng.randint(-12, 13, 5)
    if offsets.sum() % len(offsets) or (deviation := float(offsets.std())) % 1 or deviation < 2:
        return None
    name, unit, center = _FEATURES[rng.randint(len(_FEATURES))]
    values, query = center + offsets, center + int(rng.randint(-14, 15))
    mean, count = int(values.mean()), len(values)
    answer, variance = (query - mean) / deviation, deviation**2
    all_values = np.append(values, query)
    mistakes: list[Mistake] = [
        (-answer, "Check the sign: subtract the mean from the query's value."),
        (float(query - mean), "That is only centered. Now divide by the standard deviation."),
        ((query - mean) / variance, "That divides by the variance. Take its square root first."),
        (query / deviation, "Subtract the mean before you divide."),
        (
            float((query - mean) / values.std(ddof=1)),
            f"Did you divide by n − 1? Here the variance divides by n = {count}.",
        ),
        (
            float((query - all_values.mean()) / all_values.std()),
            "Leave the query out of the mean and the standard deviation: use the training rows.",
        ),
        (
            float((query - values.min()) / (values.max() - values.min())),
            "That is min-max scaling. Standardizing uses the mean and the standard deviation.",
        ),
    ]
    if _is_ambiguous(answer, mistakes):
        return None
    squares = " + ".join(str((value - mean) ** 2) for value in values)
    solution = [
        f"The mean is ({' + '.join(map(str, values))}) / {count} = {mean}.",
        f"The variance is the mean squared difference from it: ({squares}) / {count} = "
        f"{variance:g}.",
        f"The standard deviation is √{variance:g} = {deviation:g}.",
        f"The standardized value is ({query} − {mean}) / {deviation:g} = {format_rounded(answer)}.",
    ]
    default_hint = "Subtract the training mean, then divide by the training standard deviation."
    return Exercise(
        _build_empty_scene(),
        f"The query's {name} is {query} {unit}. Standardize it with the mean and the standard "
        f"deviation of these training rows (the variance divides by n = {count}). Give two "
        "decimals.",
        answer,
        solution,
        [["row", f"{name} ({unit})"], *([str(n), str(x)] for n, x in enumerate(values, 1))],
        partial(formula_figures.render_number_line, values, query, f"{name} ({unit})"),
        lambda _: Hints(mistakes, default_hint),
        figure_text="The values in the table below and the query, on a number line",
    )


def generate_cube(rng: RandomState) -> Exercise | None:
    """Generate an exercise on the side of the cube that holds k of n uniform points on average."""
    n, k, d = (int(rng.choice(values)) for values in (_CUBE_SIZES, _CUBE_KS, _CUBE_DIMENSIONS))
    volume = k / n
    answer = volume ** (1 / d)
    root_hint = f"The volume is the side to the power {d}, so raise it to the power 1/{d}."
    mistakes: list[Mistake] = [
        (volume, f"That is the cube's volume, not its side. {root_hint}"),
        (volume / d, root_hint),
        (volume**d, root_hint),
        (volume**0.5, f"That is the side in 2 dimensions. {root_hint}"),
        (volume ** (1 / 3), f"That is the side in 3 dimensions. {root_hint}"),
        ((1 / n) ** (1 / d), f"That cube holds 1 point. It must hold k = {k}."),
        (1 / answer, "The side can't exceed 1. The volume is k/n, not n/k."),
        (answer / 2, "That is half of the side. Give the whole side."),
    ]
    mistakes = [mistake for mistake in mistakes if mistake[0] != answer]  # With d = 3.
    if not 0.01 <= volume <= 0.1 or _is_ambiguous(answer, mistakes):
        return None
    volume_text = format_exact(volume)
    solution = [
        f"The cube must hold k/n = {k}/{n} = {volume_text} of the points, so that is its volume.",
        f"A cube with side s has the volume s^{d}, so s = (k/n)^(1/d).",
        f"It holds {format_percent(volume)} of the points, but spans "
        f"{format_percent(answer, 0)} of each feature's range: the curse of dimensionality.",
        f"The side is {volume_text}^(1/{d}) = {format_rounded(answer)}.",
    ]
    default_hint = f"The cube's volume is the proportion of the points that it holds. {root_hint}"
    return Exercise(
        _build_empty_scene(),
        f"n = {n} points are uniformly distributed in the unit cube in d = {d} dimensions. What "
        f"is the side of a smaller cube inside it that holds k = {k} of them on average? Give two "
        "decimals.",
        answer,
        solution,
        [["points, n", "neighbors, k", "dimensions, d"], [str(n), str(k), str(d)]],
        partial(formula_figures.render_cube_sides, volume, d),
        lambda _: Hints(mistakes, default_hint, close_tolerance=0.02),
        figure_text=f"The side is {volume_text} in 1 dimension, and {volume**0.5:.2f} in 2",
    )
