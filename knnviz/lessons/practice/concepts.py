"""Generators of multiple-choice exercises. Each returns None for an ambiguous sample."""

from collections.abc import Mapping

import numpy as np
from numpy.random import RandomState

from knnviz.analysis.curve import compute_curve
from knnviz.analysis.formatting import format_percent, format_row_values
from knnviz.core.arrays import Floats
from knnviz.data.dataset import Column, Dataset
from knnviz.lessons.practice import figures
from knnviz.lessons.practice.exercise import Exercise, HintBuilder, Hints
from knnviz.scene import edits
from knnviz.scene.loading import from_dataset, from_source
from knnviz.scene.options import MAX_SEED, Source
from knnviz.scene.scene import Scene

_K_VALUES = (1, 3, 7, 15, 31, 51)
# Each feature's lowest value and step. It has 40 steps, so the step sets its spread.
_FEATURES = {
    "age (years)": (20, 1),
    "year of birth": (1960, 1),
    "height (cm)": (150, 1),
    "weight (kg)": (50, 1),
    "income ($)": (20_000, 1000),
    "steps a day": (3000, 200),
    "height (m)": (1.5, 0.01),
}
_BALANCED_OPTION = "No: both count about equally"


def _make_hint_builder(hints: Mapping[str, str]) -> HintBuilder:
    return lambda _: Hints(list(hints.items()))


def _sample_errors(rng: RandomState) -> tuple[Scene, Floats, Floats]:
    """Return a noisy scene, and its training and validation errors at each of `_K_VALUES`."""
    scene = from_source(Source("moons", size=60, noise=0.55, seed=int(rng.randint(MAX_SEED))))
    errors, indices = compute_curve(scene), np.subtract(_K_VALUES, 1)
    assert errors is not None
    return scene, errors.training[indices], errors.validation[indices]


def generate_best_k(rng: RandomState) -> Exercise | None:
    """Generate an exercise on choosing k from the training and validation error curves.

    Returns None if k = 1 is best, or if the two lowest validation errors differ by less than 0.03.
    """
    scene, training, validation = _sample_errors(rng)
    best, second = np.argsort(validation, kind="stable")[:2]
    if best == 0 or validation[second] - validation[best] < 0.03:
        return None
    options = tuple(f"k = {k}" for k in _K_VALUES)
    hints = dict.fromkeys(options, "Another k does better. Find the lowest validation error.")
    hints[options[validation.argmax()]] = "That k has the highest error. Lower is better."
    hints[options[0]] = (
        "At k = 1 the training error is 0, because each point is its own neighbor. "
        "Which line is measured on points that the model has not seen?"
    )
    solution = [
        "The validation error is measured on points that the model has not seen, so it decides.",
        f"It is lowest, {format_percent(validation[best])}, at {options[best]}.",
    ]
    return Exercise(
        scene,
        "Which k should you choose, to predict new points well?",
        options[best],
        solution,
        [],
        lambda _: figures.render_error_curves(_K_VALUES, training, validation),
        _make_hint_builder(hints),
        options,
        figure_text=" ".join(
            f"At {option}: training error {format_percent(training_error)}, validation error "
            f"{format_percent(validation_error)}."
            for option, training_error, validation_error in zip(
                options, training, validation, strict=True
            )
        ),
    )


def generate_overfitting(rng: RandomState) -> Exercise | None:
    """Generate an exercise on which of three models overfits or underfits.

    Returns None if the sampled errors do not clearly separate the three models.
    """
    scene, training, validation = _sample_errors(rng)
    over, good, under = 0, _K_VALUES.index(7), len(_K_VALUES) - 1
    differences = validation - training
    is_clear = (
        min(validation[over], validation[under]) - validation[good] >= 0.06
        and differences[over] - max(differences[good], differences[under]) >= 0.1
        and training[under] - training[good] >= 0.1
    )
    if not is_clear:
        return None
    order = rng.permutation([over, good, under]).tolist()
    names = {index: f"Model {number}" for number, index in enumerate(order, 1)}
    verb, correct = (("overfits", over), ("underfits", under))[rng.randint(2)]
    symptoms = {
        over: "is perfect on its training points, but much worse on new ones: it overfits",
        good: "has the lowest validation error: it fits well",
        under: "is poor even on its training points: it underfits",
    }
    advice = {
        over: "Look for a training error far below the validation error.",
        under: "Look for a model that is too simple even for its training points.",
    }
    rows = [
        [names[index], format_percent(training[index]), format_percent(validation[index])]
        for index in order
    ]
    return Exercise(
        scene,
        f"Three kNN models differ only in k. Which one {verb}?",
        names[correct],
        [f"{names[index]} (k = {_K_VALUES[index]}) {symptoms[index]}." for index in order]
        + [f"{names[correct]} {verb}."],
        [["model", "training error", "validation error"], *rows],
        lambda _: figures.render_three_models(
            {names[index]: edits.set_model(scene, k=_K_VALUES[index]) for index in order}
        ),
        _make_hint_builder(
            {
                names[index]: f"{names[index]} {symptoms[index]}. {advice[correct]}"
                for index in order
            }
        ),
        tuple(names.values()),
        figure_text="The regions of the models in the table below",
    )


def generate_scaling(rng: RandomState) -> Exercise | None:
    """Generate an exercise on whether two features need scaling.

    Returns None if the features are redundant or the larger one has between 60% and 99% of the
    variance. Above 99%, it returns None at random 4 times in 5, to balance the answers.
    """
    names = [list(_FEATURES)[index] for index in rng.permutation(len(_FEATURES))[:2]]
    if set(names) in ({"age (years)", "year of birth"}, {"height (cm)", "height (m)"}):
        return None  # The two features would be redundant.
    lowest, step = np.transpose([_FEATURES[name] for name in names])
    X = (lowest + step * rng.randint(0, 41, (6, 2))).round(2)
    # Over all pairs of rows, a feature's squared differences add up in proportion to its variance.
    proportions = X.var(axis=0) / X.var(axis=0).sum()
    # Most pairs are unbalanced, so reject most of those, or the answer could be guessed.
    if proportions.max() > 0.6 and (proportions.max() < 0.99 or rng.randint(5)):
        return None
    data = Dataset(tuple(map(Column, names)), X, "class", np.arange(6.0) % 2, ("A", "B"))
    scene = from_dataset(data, Source(name="blank"), on_board=False)
    options = (*(f"Yes: {name} decides almost alone" for name in names), _BALANCED_OPTION)
    correct = _BALANCED_OPTION if proportions.max() <= 0.6 else options[proportions.argmax()]
    hints = dict.fromkeys(
        options, "Subtract two rows. Is one feature's difference many times the other's?"
    )
    hints[options[X.mean(axis=0).argmax()]] = (
        "Large values alone don't matter. Distances are made of the differences between rows."
    )
    spans = format_row_values(scene, np.ptp(X, axis=0))
    solution = [
        f"The values of {name} span {span}. It makes {format_percent(proportion, 0)} of the "
        "squared distances."
        for name, span, proportion in zip(names, spans, proportions, strict=True)
    ]
    return Exercise(
        scene,
        "kNN will use Euclidean distance on these rows. "
        "Must they be scaled first, for both features to count?",
        correct,
        [*solution, f"{correct}."],
        [["person", *names], *([str(n), *format_row_values(scene, x)] for n, x in enumerate(X, 1))],
        None,
        _make_hint_builder(hints),
        options,
    )
