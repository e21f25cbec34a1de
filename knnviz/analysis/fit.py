"""Selects a scene's training rows, and fits an estimator on them."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from knnviz.analysis.cache import get_or_compute
from knnviz.core.arrays import Array, Bools, Floats, Ints
from knnviz.core.bayes import CategoricalNB, GaussianNB
from knnviz.core.decision_tree import ClassificationTree, RegressionTree
from knnviz.core.least_squares import LeastSquares
from knnviz.core.logistic import Logistic
from knnviz.estimators.models import KNNClassifier, KNNRegressor
from knnviz.estimators.sentences import SentenceClassifier
from knnviz.scene.kind import Kind
from knnviz.scene.options import Model
from knnviz.scene.points import TEST, TRAIN
from knnviz.scene.positive_class import get_positive_slot, get_threshold
from knnviz.scene.scene import Scene


def get_held_out_fold(scene: Scene) -> int | None:
    """Return the zero-based index of the fold that the board holds out, or None."""
    if scene.validation.scheme != "folds":
        return None
    row = scene.query_row
    if row is not None and not scene.query_trains and scene.points.roles[row] != TEST:
        return int(scene.points.folds[row])
    return scene.validation.fold - 1 if scene.validation.fold else None


def get_trainable_mask(scene: Scene) -> Bools:
    """Return a mask of the rows that neither the split nor the test set holds out."""
    roles = scene.points.roles
    return roles == TRAIN if scene.validation.scheme == "split" else roles != TEST


def requires_shared_word(scene: Scene) -> bool:
    """Return whether only sentences that share a word with the query have a vote."""
    return scene.kind is Kind.SENTENCES and scene.text.version >= 2


def create_full_fit(scene: Scene, settings: Model) -> Fit:
    """Return a fit on all trainable rows, with no fold or query row left out."""
    return Fit(scene, settings, np.flatnonzero(get_trainable_mask(scene)))


def create_displayed_fit(scene: Scene, index: int = 0) -> Fit:
    """Return the fit of `scene.models[index]` whose regions and prediction are on the screen."""
    is_training = get_trainable_mask(scene)
    if (fold := get_held_out_fold(scene)) is not None:
        is_training &= scene.points.folds != fold
    # The query's own row is left out, as in validation, unless `query_trains` is set.
    if not scene.query_trains and (row := scene.query_row) is not None:
        is_training[row] = False
    return Fit(scene, scene.models[index], np.flatnonzero(is_training))


def create_displayed_fits(scene: Scene) -> list[Fit]:
    return [create_displayed_fit(scene, index) for index in range(len(scene.models))]


@dataclass(frozen=True)
class Fit:
    """A model's settings and training rows. The estimator is fitted on first use of `model`."""

    scene: Scene
    settings: Model
    rows: Ints

    @property
    def k(self) -> int:
        """The effective k: the chosen one, limited to the number of training rows."""
        return min(self.settings.k, len(self.rows))

    @property
    def threshold(self) -> float | None:
        """The effective threshold, or None for the majority vote."""
        return get_threshold(self.scene, self.settings)

    @property
    def positive_label(self) -> int:
        """The positive class, as an index into `slots`."""
        return self.slots.tolist().index(get_positive_slot(self.scene))

    @cached_property
    def key(self) -> Hashable:
        """The cache key of the data, training rows and settings. It excludes the query."""
        data = (
            self.scene.points.digest,
            self.slots.tobytes(),
            self.category_counts,
            self.scene.text.version,
            None if self.threshold is None else self.positive_label,
        )
        return data, hash(self.rows.tobytes()), self.settings.replace_fields(k=max(self.k, 1))

    @property
    def category_counts(self) -> tuple[int, ...]:
        """Each column's number of categories, or 0 for a numeric column."""
        return tuple(len(column.categories or ()) for column in self.scene.columns)

    @cached_property
    def slots(self) -> Ints:
        """The class slots, sorted by class name. A label is an index into this array."""
        by_name = sorted(self.scene.classes, key=lambda label: label.name)
        return np.array([label.slot for label in by_name], np.intp)

    @property
    def X(self) -> Floats:
        X = self.scene.points.X
        return X if len(self.rows) == len(X) else X[self.rows]

    @property
    def labels(self) -> Array:
        """The training targets: indices into `slots`, or values for a regression."""
        y = self.scene.points.y[self.rows]
        if self.scene.is_regression:
            return y
        label_by_slot = np.zeros(self.slots.max() + 1, np.intp)
        label_by_slot[self.slots] = np.arange(len(self.slots))
        return label_by_slot[y.astype(np.intp)]

    @cached_property
    def model(self) -> Any:
        """The fitted estimator. Kinds other than kNN and naive Bayes are cached under `key`."""

        def fit_estimator() -> Any:
            return _create_estimator(self).fit(self.X, self.labels)

        if self.settings.kind in ("knn", "bayes"):
            return fit_estimator()
        # For the others, fitting is most of the work, and a drag of the query can reuse it.
        return get_or_compute(("model", self.key), fit_estimator)

    @property
    def present_slots(self) -> Ints:
        """The slot of each of the model's `classes_`. An empty class is not among them."""
        return self.slots[np.flatnonzero(np.bincount(self.labels))]

    def move_query(self, query: tuple[float, ...]) -> Fit:
        """Return this fit for a scene with `query`. It shares the fitted estimator."""
        moved = replace(self, scene=replace(self.scene, query=query))
        vars(moved).update(model=self.model, slots=self.slots)  # Fills the cached properties.
        return moved

    def predict(self, Q: Floats) -> Array:
        """Return the class slot, or the value, predicted for each row of `Q`."""
        predicted = self.model.predict(Q)
        return predicted if self.scene.is_regression else self.slots[predicted]


def _create_estimator(fit: Fit) -> Any:
    """Return the unfitted estimator that `fit.settings` describes."""
    scene, settings = fit.scene, fit.settings
    match settings.kind:
        case "bayes":
            return (
                CategoricalNB(list(fit.category_counts))
                if any(fit.category_counts)
                else GaussianNB()
            )
        case "linear":
            return LeastSquares()
        case "logistic":
            return Logistic()
        case "tree":
            return (RegressionTree if scene.is_regression else ClassificationTree)(settings.depth)
    arguments = (
        fit.k,
        settings.metric,
        settings.unfitted_metric.p,
        settings.weights,
        settings.scale,
    )
    if scene.is_regression:
        return KNNRegressor(*arguments, categorical=scene.categorical)
    classifier = SentenceClassifier if requires_shared_word(scene) else KNNClassifier
    model = classifier(*arguments, settings.ties, categorical=scene.categorical)
    # With one class among the training rows, it wins under any threshold above 0.
    if fit.threshold is not None and len(fit.present_slots) == 2:
        model.set_params(threshold=fit.threshold, pos_label=fit.positive_label)
    return model
