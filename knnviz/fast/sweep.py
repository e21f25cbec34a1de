"""Predictions at every k, from one neighbor search and a cumulative vote."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from knnviz.core.arrays import Array, Bools, Floats, Ints
from knnviz.core.folds import NO_FOLD
from knnviz.core.scores import compute_score
from knnviz.core.validation import compute_error
from knnviz.core.voting import apply_threshold
from knnviz.fast.held_out import iter_held_out_neighbors, iter_subset_neighbors
from knnviz.fast.leave_one_out import iter_training_and_left_out
from knnviz.fast.nearest import Neighbors
from knnviz.fast.protocols import FittedClassifier, FittedKNN

ProgressCallback = Callable[[float], object]


@dataclass(frozen=True)
class Sweep:
    """Encoded predictions for every row at each requested k, shape (n_samples, n_ks)."""

    y: Array
    is_trained: Bools
    training: Array  # Valid where `is_trained`.
    is_validated: Bools
    validation: Array  # Valid where `is_validated`.
    positive: int | None = None  # The label whose vote proportions follow, if any were requested.
    training_proportions: Floats | None = None
    validation_proportions: Floats | None = None

    def compute_training_error(self) -> Floats:
        return compute_error(self.y[self.is_trained], self.training[self.is_trained])

    def compute_validation_error(self, mask: Bools | bool = True) -> Floats:
        rows = self.is_validated & mask
        return compute_error(self.y[rows], self.validation[rows])

    def compute_training_scores(self, scoring: str, positive: int | None) -> Floats:
        """Return the score at each k, as `core.scores.compute_score` defines it."""
        outputs = self.training_proportions if scoring == "roc_auc" else self.training
        return self._compute_scores(scoring, positive, outputs, self.is_trained)

    def compute_validation_scores(
        self, scoring: str, positive: int | None, mask: Bools | bool = True
    ) -> Floats:
        """Return the score at each k of the pooled held-out rows that are in `mask`."""
        outputs = self.validation_proportions if scoring == "roc_auc" else self.validation
        return self._compute_scores(scoring, positive, outputs, self.is_validated & mask)

    def _compute_scores(
        self, scoring: str, positive: int | None, outputs: Array | None, rows: Bools
    ) -> Floats:
        assert outputs is not None, "roc_auc needs a sweep with `positive`."
        y = self.y[rows]
        return np.array([compute_score(scoring, y, output[rows], positive) for output in outputs.T])

    def apply_threshold(self, threshold: float) -> Sweep:
        """Return the sweep of the same two-class model with `threshold`, without a new search."""
        assert self.positive is not None
        training, validation = (
            apply_threshold(np.asarray(proportions), threshold, self.positive).astype(np.uint8)
            for proportions in (self.training_proportions, self.validation_proportions)
        )
        return replace(self, training=training, validation=validation)


def sweep_k(
    model: FittedKNN,
    folds: Ints | None,
    ks: Ints,
    progress: ProgressCallback | None = None,
    positive: int | None = None,
) -> Sweep:
    """Predict the training and held-out rows of `model` at each of the ascending `ks`.

    `folds=None` is leave-one-out. `progress` is called with the proportion that is done. If
    `positive` is a classifier's label, that class's vote proportions are recorded too.
    """
    metric, X, y, k = model.metric_, model.X_, model.y_, int(ks[-1])
    is_validated = np.ones(len(y), bool) if folds is None else folds != NO_FOLD
    is_split = folds is not None and len(np.unique(folds[is_validated])) == 1
    is_trained = ~is_validated if is_split else np.ones(len(y), bool)
    dtype = y.dtype if y.dtype.kind == "f" else np.min_scalar_type(y.max())
    predictions = np.zeros((2, len(y), len(ks)), dtype)
    proportions = None if positive is None else np.zeros(predictions.shape)
    training, validation = range(2)  # Indices into the first axis of both.

    def iter_batches() -> Iterator[tuple[int, Neighbors]]:
        if folds is None:
            for pair in iter_training_and_left_out(model.finder_, k):
                for subset, batch in zip((training, validation), pair, strict=True):
                    if batch and len(batch.queries):
                        yield subset, batch
            return
        for neighbors in (
            iter_subset_neighbors(metric, X, is_trained, is_trained, k)
            if is_split
            else model.finder_.find_nearest(X, k)
        ):
            yield training, neighbors
        for neighbors in iter_held_out_neighbors(metric, X, folds, k):
            yield validation, neighbors

    done, total = 0, int(is_trained.sum() + is_validated.sum())
    for subset, neighbors in iter_batches():
        targets = y[neighbors.rows]
        along_k = model.predict_along_k(targets, neighbors.distances)
        predictions[subset, neighbors.queries] = along_k[:, ks - 1]
        if proportions is not None:
            classifier = cast(FittedClassifier, model)
            along_k = classifier.compute_proportions_along_k(
                targets == positive, neighbors.distances
            )
            proportions[subset, neighbors.queries] = along_k[:, ks - 1]
        done += len(neighbors.queries)
        if progress:
            progress(done / total)
    result = Sweep(y, is_trained, predictions[training], is_validated, predictions[validation])
    if proportions is None:
        return result
    return replace(
        result,
        positive=positive,
        training_proportions=proportions[training],
        validation_proportions=proportions[validation],
    )
