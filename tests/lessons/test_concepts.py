from collections import Counter
from itertools import combinations

import numpy as np
from sklearn.metrics import pairwise_distances

from knnviz.lessons.practice.kinds import generate_exercise


def compute_errors(scene, k):
    """Return the training and leave-one-out errors, computed without the engine."""
    order, y = pairwise_distances(scene.points.X).argsort(axis=1, kind="stable"), scene.points.y
    return [
        np.mean((y[order[:, offset : offset + k]].mean(axis=1) > 0.5) != y) for offset in (0, 1)
    ]


def test_best_k_has_the_lowest_validation_error_by_a_margin():
    for seed in range(25):
        task = generate_exercise("curve", seed)
        by_option = {
            option: compute_errors(task.scene, int(option[4:]))[1] for option in task.options
        }
        lowest = by_option.pop(task.answer)
        assert task.answer != "k = 1" and min(by_option.values()) - lowest >= 0.03


def test_overfitting_and_underfitting_models_differ_by_a_margin():
    variants = set()
    for seed in range(25):
        task = generate_exercise("overfitting", seed)
        rows = [[float(cell[:-1]) for cell in row[1:]] for row in task.table[1:]]
        expected = [
            np.multiply(compute_errors(task.scene, k), 100).round(1).tolist() for k in (1, 7, 51)
        ]
        assert sorted(rows) == sorted(expected)
        verb = task.question.split()[-1]
        training, validation = np.transpose(rows)
        symptoms = validation - training if verb == "overfits?" else training
        index = task.options.index(task.answer)
        assert (
            symptoms[index] - np.delete(symptoms, index).max() > 9.5
            and validation[index] > validation.min()
        )
        variants.add((verb, task.answer))
    assert len(variants) == 6


def test_scaling_is_needed_exactly_when_one_feature_dominates():
    answers = Counter()
    for seed in range(90):
        task = generate_exercise("scaling", seed)
        rows = np.array([row[1:] for row in task.table[1:]], float)
        squares = sum((one - other) ** 2 for one, other in combinations(rows, 2))
        proportions, index = squares / squares.sum(), task.options.index(task.answer)
        assert proportions.max() < 0.601 if index == 2 else proportions[index] > 0.989
        answers[index] += 1
    assert min(answers[index] for index in range(3)) >= 15
