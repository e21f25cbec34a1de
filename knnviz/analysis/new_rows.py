"""Predicts a file's new rows with a scene's kNN model, and pairs them with the file's labels."""

from dataclasses import dataclass, replace

import numpy as np

from knnviz.analysis.curve import Predictions
from knnviz.analysis.fit import Fit, create_displayed_fit
from knnviz.core.arrays import Array, Floats, Ints
from knnviz.data.column_matching import Schema
from knnviz.data.dataset import Column
from knnviz.data.new_rows import UNSEEN, NewRows
from knnviz.fast.nearest import Neighbors
from knnviz.fast.sweep import ProgressCallback
from knnviz.scene.scene import ClassLabel, Scene

MAX_LISTED_NEIGHBORS = 25
_MAX_BATCH_ROWS, _MAX_BATCH_NEIGHBORS = 2_000, 200_000


@dataclass(frozen=True)
class NewPredictions:
    """The results for those of a file's rows that have every feature."""

    rows: Ints  # Indices into the file's rows.
    predicted: Array  # Class slots, or values.
    proportions: Floats  # Of the vote, shape (rows, classes), in the order of the scene's classes.
    neighbors: Ints  # The scene's row indices, nearest first, shape (rows, listed neighbors).


def build_schema(scene: Scene, file_columns: tuple[str, ...] = ()) -> Schema:
    """Return the columns of `scene`, whose training file had `file_columns`."""
    target = Column(scene.target, tuple(label.name for label in scene.classes) or None)
    return Schema(scene.columns, target, file_columns)


def create_new_rows_fit(scene: Scene) -> Fit:
    """Return the fit that would be on the screen if a new row were typed as the query."""
    return create_displayed_fit(replace(scene, query_id=None, query_trains=False))


def predict_new_rows(fit: Fit, new_rows: NewRows, progress: ProgressCallback) -> NewPredictions:
    """Predict the complete rows of `new_rows`, in batches that bound the memory at any k."""
    progress(0)
    scene, model, rows = fit.scene, fit.model, np.flatnonzero(new_rows.is_complete)
    result = NewPredictions(
        rows,
        np.empty(len(rows), float if scene.is_regression else np.intp),
        np.zeros((len(rows), len(scene.classes))),
        np.empty((len(rows), min(fit.k, MAX_LISTED_NEIGHBORS)), np.int32),
    )
    batch_size = min(_MAX_BATCH_ROWS, _MAX_BATCH_NEIGHBORS // fit.k)
    for start in range(0, len(rows), batch_size):
        batch = slice(start, start + batch_size)
        distances, nearest = model.kneighbors(new_rows.X[rows[batch]])
        neighbors = Neighbors(np.arange(len(nearest)), distances, nearest)
        result.neighbors[batch] = fit.rows[nearest[:, :MAX_LISTED_NEIGHBORS]]
        if scene.is_regression:
            result.predicted[batch] = model.compute_mean(neighbors)
        else:
            slots, totals = fit.present_slots, model.count_votes(neighbors)
            winners = model.predict_along_k(model.y_[nearest], distances)[:, -1]
            columns = np.searchsorted([label.slot for label in scene.classes], slots)
            result.predicted[batch] = slots[winners]
            result.proportions[batch, columns] = (totals / totals.sum(axis=0)).T
        progress(min(batch.stop / len(rows), 1))
    return result


def pair_with_labels(
    fit: Fit, new_rows: NewRows, result: NewPredictions
) -> tuple[Scene, Predictions] | None:
    """Return the predictions of the labeled rows, or None if there are none.

    In the returned scene, one extra class stands for any labels that the model has not seen.
    """
    if new_rows.y is None or not (is_labeled := ~np.isnan(new_rows.y[result.rows])).any():
        return None
    scene, rows = fit.scene, result.rows[is_labeled]
    actual: Array = new_rows.y[rows]
    if not scene.is_regression:
        unseen_class = ClassLabel(scene.classes[-1].slot + 1, "(unseen)")
        slots = np.array([label.slot for label in scene.classes])
        if (is_unseen := actual == UNSEEN).any():
            scene = replace(scene, classes=(*scene.classes, unseen_class))
        actual = np.where(is_unseen, unseen_class.slot, slots[actual.astype(np.intp)])
    return scene, Predictions(fit.k, rows, actual, result.predicted[is_labeled])
