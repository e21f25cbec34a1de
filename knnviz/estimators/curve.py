"""Training and validation errors or scores against k, as a table."""

__lazy_modules__ = ["pandas"]

from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from knnviz.core.arrays import Floats, Ints
from knnviz.core.folds import NO_FOLD, assign_folds
from knnviz.core.scores import POSITIVE_CLASS_SCORINGS, SCORINGS
from knnviz.core.validation import compute_min_training_size
from knnviz.estimators.models import KNN, KNNClassifier, find_label_index
from knnviz.estimators.settings import convert_model
from knnviz.estimators.validation import check_choice, check_count
from knnviz.fast.sweep import Sweep, sweep_k


def error_curve(
    model: Any, X: Any, y: Any, max_k: int = 50, folds: Any = None, *, seed: int = 0
) -> pd.DataFrame:
    """Compute the training and validation error for k = 1 to `max_k`.

    Parameters
    ----------
    model : KNNClassifier, KNNRegressor, or scikit-learn's equivalent
        Supplies every setting but k. It is not modified.
    X : array-like of shape (n_rows, n_features)
    y : array-like of shape (n_rows,)
    max_k : int, default=50
        Reduced to the size of the smallest training set.
    folds : None, int, array-like of shape (n_rows,) or splitter, default=None
        Leave-one-out; a number of folds, stratified for classes; each row's fold, where -1 marks
        a row that is never held out; or a scikit-learn splitter that partitions the rows.
    seed : int, default=0
        Seeds the assignment of rows to a number of folds.

    Returns
    -------
    DataFrame indexed by k
        The error rate or the RMSE, in the columns "training" and "validation".

    Raises
    ------
    ValueError
        If a parameter is invalid, or no rows are left to train on.
    """
    check_count("max_k", max_k)
    fitted = replace(convert_model(model), k=1).fit(X, y)
    result = _sweep_up_to(fitted, parse_folds(fitted, folds, seed, X, y), max_k)
    return _build_table(result.compute_training_error(), result.compute_validation_error())


def compute_score_curve(
    model: Any,
    X: Any,
    y: Any,
    scoring: str,
    max_k: int = 50,
    folds: Any = None,
    *,
    pos_label: Any = None,
    seed: int = 0,
) -> pd.DataFrame:
    """Compute a classifier's training and validation score for k = 1 to `max_k`.

    The validation score is computed once, on the pooled out-of-fold predictions.

    Parameters
    ----------
    model : KNNClassifier, or scikit-learn's KNeighborsClassifier
        Supplies every setting but k, its threshold included. It is not modified.
    X, y, max_k, folds, seed
        As in `error_curve`.
    scoring : {"accuracy", "balanced_accuracy", "precision", "recall", "f1", "roc_auc"}
        The last four score the class `pos_label` against all the others.
    pos_label : one of the labels in y, optional
        The default is the model's `pos_label`, or else the second of two classes in sorted order.

    Returns
    -------
    DataFrame indexed by k
        The score, in the columns "training" and "validation". Higher is better.

    Raises
    ------
    ValueError
        As `error_curve`; for a regressor; or if `scoring` needs a `pos_label` and has none.
    """
    check_choice("scoring", scoring, SCORINGS)
    check_count("max_k", max_k)
    classifier = convert_model(model)
    if not isinstance(classifier, KNNClassifier):
        raise ValueError("model must be a classifier. For a regressor, use error_curve.")
    fitted = replace(classifier, k=1).fit(X, y)
    pos_label = fitted.pos_label if pos_label is None else pos_label
    class_count = len(fitted.classes_)
    if scoring in POSITIVE_CLASS_SCORINGS and pos_label is None and class_count != 2:
        raise ValueError(
            f"scoring={scoring!r} needs 2 classes, or a pos_label to score against the others; "
            f"y has {class_count}."
        )
    positive = find_label_index(fitted.classes_, pos_label)
    row_folds = parse_folds(fitted, folds, seed, X, y)
    result = _sweep_up_to(fitted, row_folds, max_k, positive if scoring == "roc_auc" else None)
    return _build_table(
        result.compute_training_scores(scoring, positive),
        result.compute_validation_scores(scoring, positive),
    )


def _sweep_up_to(model: KNN, folds: Ints | None, max_k: int, positive: int | None = None) -> Sweep:
    """Run `sweep_k` from k = 1 to `max_k`, or to the size of the smallest training set."""
    last_k = min(max_k, compute_min_training_size(len(model.y_), folds))
    if last_k < 1:
        raise ValueError("No rows are left to train on: validation needs 2 rows in 2 folds.")
    return sweep_k(model, folds, np.arange(1, last_k + 1), positive=positive)


def _build_table(training: Floats, validation: Floats) -> pd.DataFrame:
    index = pd.RangeIndex(1, len(validation) + 1, name="k")
    return pd.DataFrame({"training": training, "validation": validation}, index=index)


def parse_folds(model: KNN, folds: Any, seed: int, X: Any, y: Any) -> Ints | None:
    """Return each row's fold from `error_curve`'s `folds`, or None for leave-one-out.

    `model` is fitted on `X` and `y`, which a splitter receives. Raise ValueError if invalid.
    """
    row_count = len(model.y_)
    if folds is None:
        return None
    if isinstance(folds, Integral):
        check_count("folds", folds, minimum=2)
        if int(folds) > row_count:
            raise ValueError(f"{folds} folds are more than the {row_count} rows.")
        strata = model.y_ if isinstance(model, KNNClassifier) else np.zeros(row_count)
        return assign_folds(strata, int(folds), seed)
    if isinstance(folds, type):
        raise ValueError(f"folds must be a splitter, not its class: write {folds.__name__}().")
    if hasattr(folds, "split") and not isinstance(folds, str | bytes):
        return _read_splitter(folds, X, y, row_count)
    row_folds = np.asarray(folds)
    if row_folds.shape != (row_count,):
        raise ValueError(
            f"folds must be None, a whole number, a splitter, "
            f"or a fold for each of {row_count} rows."
        )
    if row_folds.dtype.kind not in "iuf" or (row_folds % 1 != 0).any() or row_folds.min() < NO_FOLD:
        raise ValueError("folds must hold whole numbers from 0, or -1 for a row that only trains.")
    if (row_folds == NO_FOLD).all():
        raise ValueError("folds holds out no row: every row is marked -1.")
    return row_folds.astype(np.intp)


def _read_splitter(splitter: Any, X: Any, y: Any, row_count: int) -> Ints | None:
    """Return each row's fold under a scikit-learn `splitter`, or None if it is leave-one-out.

    Raise ValueError unless it holds each row out once, and trains on all the other rows.
    """
    prefix = f"folds must partition the rows, as KFold does, but {type(splitter).__name__}"
    row_folds = np.full(row_count, NO_FOLD, np.intp)
    for fold, (training_rows, held_out_rows) in enumerate(splitter.split(X, y)):
        if (row_folds[held_out_rows] != NO_FOLD).any():
            raise ValueError(f"{prefix} holds out some rows more than once.")
        row_folds[held_out_rows] = fold
        if not np.array_equal(np.sort(training_rows), np.flatnonzero(row_folds != fold)):
            raise ValueError(f"{prefix} does not train on exactly the rows outside each fold.")
    if unused_count := int((row_folds == NO_FOLD).sum()):
        raise ValueError(f"{prefix} never holds out {unused_count} of the {row_count} rows.")
    return None if len(np.unique(row_folds)) == row_count else row_folds
