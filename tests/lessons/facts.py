"""The engine's results, for a lesson's `checks`, where `it` is the `Facts` of the step's scene.

The checks are strings in the lesson files, so renaming a public member means editing those.
"""

from fractions import Fraction
from itertools import permutations, product

import numpy as np

from knnviz import KNNClassifier
from knnviz.analysis import formatting
from knnviz.analysis.calculation import compute_column_proportions
from knnviz.analysis.curve import compute_curve, compute_predictions
from knnviz.analysis.fit import create_displayed_fit
from knnviz.analysis.ground_truth import compute_true_error, get_ground_truth
from knnviz.analysis.models.bayes_calculation import build_bayes_rows
from knnviz.analysis.prediction import predict_query
from knnviz.analysis.roc import compute_roc
from knnviz.analysis.samples import create_sample_fits
from knnviz.analysis.scores import compute_class_scores
from knnviz.analysis.shading import compute_shading
from knnviz.analysis.tree_search import run_tree_search
from knnviz.analysis.verdict import build_verdict
from knnviz.core.scores import compute_roc_auc
from knnviz.data.generators import GENERATORS
from knnviz.drawing.probability import BAG
from knnviz.lessons import sample_size, uniform_points
from knnviz.lessons.experiments import find_noisy_neighbors, measure_noise_effect
from knnviz.lessons.repeated_selection import compute_repeated_errors
from knnviz.scene import edits
from knnviz.scene.loading import from_source


def to_percent(proportion):
    return float(formatting.format_percent(proportion).removesuffix("%"))


SAMPLE_SPACES = {"dice": list(product("123456", repeat=2)), "balls": list(permutations(BAG, 2))}


def compute_probability(experiment, first=None, second=None):
    """Return the probability of two draws' outcomes, by enumeration. None matches any outcome."""
    outcomes = SAMPLE_SPACES[experiment]
    return Fraction(
        sum(first in (None, a) and second in (None, b) for a, b in outcomes), len(outcomes)
    )


class Facts:
    """Proportions are in percent, to one decimal. Distances are to two. Rows count from 1."""

    def __init__(self, scene, index=0):
        self.scene, self.index = scene, index
        self.fit = create_displayed_fit(scene, index)
        self.answer = predict_query(self.fit, len(scene.points))
        self.k, self.n, self.query = self.fit.k, len(scene.points), scene.query
        self.prediction = build_verdict(self.fit).prediction

    def with_model(self, **settings):
        return Facts(edits.set_model(self.scene, self.index, **settings), self.index)

    def with_query(self, *query):
        return Facts(edits.set_query(self.scene, query), self.index)

    def with_second_model(self, kind):
        return Facts(edits.set_second_model(self.scene, kind), 1)

    def with_query_row(self, row):
        return Facts(edits.query_row(self.scene, row - 1), self.index)

    @property
    def reshuffled(self):
        return Facts(edits.set_validation(self.scene, seed=self.scene.validation.seed + 1))

    def measure_best_k_spread(self, scheme):
        """Return the standard deviation of log(best k) over 20 reshuffles."""
        scenes = (edits.set_validation(self.scene, scheme=scheme, seed=seed) for seed in range(20))
        return np.log([compute_curve(scene).best_k for scene in scenes]).std()

    @property
    def repeated_differences(self):
        """Test error minus validation error, for each fresh sample."""
        return compute_repeated_errors(self.scene).differences

    @property
    def second_model(self):
        return Facts(self.scene, 1)

    def get_row(self, row):
        """Return the row's features, then its class or value."""
        x, y = self.scene.points.X[row - 1].tolist(), self.scene.points.y[row - 1]
        return (*x, self.scene.get_class_name(y) if self.scene.classes else y)

    def find_row(self, name):
        return self.scene.points.names.index(name) + 1

    def count_class(self, name):
        return sum(self.get_row(row + 1)[-1] == name for row in range(self.n))

    @property
    def votes(self):
        return {
            self.scene.get_class_name(s): round(total, 2) for s, total in self.answer.totals.items()
        }

    @property
    def bayes_scores(self):
        return build_bayes_rows(self.fit, self.answer)[-2][1:]

    @property
    def neighbors(self):
        return [self.get_row(row + 1)[-1] for row in self.answer.rows[: self.k]]

    def get_distance(self, row):
        return round(float(self.answer.distances[self.answer.rows.tolist().index(row - 1)]), 2)

    @property
    def radius(self):
        return round(float(self.answer.distances[self.k - 1]), 2)

    def compute_distance_percent(self, column):
        """Return the column's mean proportion of the distances to all rows."""
        return to_percent(
            compute_column_proportions(self.fit, self.answer, self.fit.rows)[:, column].mean()
        )

    def compute_error(self, subset="validation"):
        return to_percent(compute_predictions(self.scene, self.index, subset).error)

    def count_scored_rows(self, subset="validation"):
        return len(compute_predictions(self.scene, self.index, subset).rows)

    @property
    def curve(self):
        return compute_curve(self.scene, self.index)

    @property
    def fold_errors(self):
        return [to_percent(errors[self.k - 1]) for errors in self.curve.by_fold.values()]

    @property
    def scores(self):
        return compute_class_scores(self.scene, compute_predictions(self.scene, self.index))

    @property
    def classes_on_board(self):
        slots = compute_shading(self.fit, 512).slots
        return {self.scene.get_class_name(slot) for slot in set(slots.ravel().tolist())}

    @property
    def boundary_length(self):
        slots = compute_shading(self.fit, 512).slots
        return (slots[1:] != slots[:-1]).sum() + (slots[:, 1:] != slots[:, :-1]).sum()

    @property
    def d(self):
        return self.scene.view.dimensions

    def compute_cube_side(self, dimension_count):
        return round(uniform_points.compute_cube_side(self.k, self.n, dimension_count), 2)

    def measure_cube_side(self, dimension_count):
        return round(uniform_points.measure_cube_sides(self.k, self.n)[dimension_count - 1], 2)

    def measure_distance_ratio(self, dimension_count):
        """Return the nearest uniform point's distance over the farthest's, in whole percent."""
        distances = uniform_points.measure_distances(self.n, dimension_count)
        return round(100 * distances[0] / distances[-1])

    @property
    def bayes_error(self):
        return to_percent(get_ground_truth(self.scene).min_error)

    def measure_true_errors(self, size):
        """Return the true errors of k = 1 and of the growing k, on samples of `size` points."""
        curves = sample_size.compute_learning_curves(self.scene)
        index = sample_size.SAMPLE_SIZES.index(size)
        return to_percent(curves.one_neighbor[index]), to_percent(curves.growing_k[index])

    def resample(self, **source_fields):
        return Facts(from_source(self.scene.source.replace_fields(**source_fields)))

    @property
    def true_error(self):
        return to_percent(compute_true_error(self.fit))

    def simulate_one_neighbor_error(self, probability):
        """Return the error of k = 1 on labels that are positive with `probability` everywhere."""
        rng = np.random.RandomState(0)
        X, y = rng.rand(2, 20_000, 2), rng.rand(2, 20_000) < probability
        return to_percent(np.mean(KNNClassifier(k=1).fit(X[0], y[0]).predict(X[1]) != y[1]))

    @property
    def baseline_auc(self):
        """The ROC AUC of a model that gives the second class no votes."""
        return compute_roc_auc(self.scene.points.y == 1, np.zeros(self.n))

    def choose_growing_k(self, size):
        return sample_size.choose_growing_k(size)

    @property
    def roc(self):
        return compute_roc(self.scene)

    def measure_noise_effect(self, features):
        return measure_noise_effect(self.scene, features)

    def measure_neighbor_distance(self, features):
        """Return the neighbors' mean distance on the board, with `features` noise features."""
        rows = find_noisy_neighbors(self.scene, features)
        return np.linalg.norm(self.scene.points.X[rows] - self.query, axis=1).mean()

    @property
    def nearest_name(self):
        return self.scene.points.names[self.answer.rows[0]]

    @property
    def search_summary(self):
        return run_tree_search(self.fit).summary

    @property
    def level_count(self):
        """How many different values a regression on one feature predicts."""
        return len(set(self.fit.model.predict(np.linspace(0, 10, 2000)[:, None]).round(9)))

    def has_rectangular_region(self, name):
        slot = next(label.slot for label in self.scene.classes if label.name == name)
        rows, columns = np.nonzero(compute_shading(self.fit, 512).slots == slot)
        return len(rows) == (np.ptp(rows) + 1) * (np.ptp(columns) + 1)

    @property
    def _sample_predictions(self):
        """Each fresh sample's predictions for the scene's points."""
        fits = create_sample_fits(self.scene.source, self.fit.settings)
        return np.array([fit.model.predict(self.scene.points.X) for fit in fits])

    @property
    def sample_variance(self):
        return self._sample_predictions.var(axis=0).mean()

    @property
    def sample_bias(self):
        """The proportion of points where most samples disagree with the Bayes classifier."""
        source = self.scene.source
        large_sample = GENERATORS[source.name].sample(20_000, source.noise, source.classes, 0)
        bayes_predictions = (
            KNNClassifier(k=201).fit(large_sample.X, large_sample.y).predict(self.scene.points.X)
        )
        return np.mean(self._sample_predictions.mean(axis=0).round() != bayes_predictions)
