"""Forward selection of features, as a table."""

__lazy_modules__ = ["pandas"]

from dataclasses import replace
from typing import Any

import pandas as pd

from knnviz.core.validation import compute_min_training_size
from knnviz.estimators.curve import parse_folds
from knnviz.estimators.settings import convert_model
from knnviz.fast.forward_selection import ForwardSelection


def select_features(
    model: Any, X: Any, y: Any, folds: Any = None, *, seed: int = 0
) -> pd.DataFrame:
    """Add features one at a time, each time the one that gives the lowest validation error.

    Parameters
    ----------
    model : KNNClassifier, KNNRegressor, or scikit-learn's equivalent
        Supplies every setting, k included. It is not modified.
    X, y, folds, seed
        As in `error_curve`.

    Returns
    -------
    DataFrame indexed by the number of features
        "feature" is the added column's name, or its index if `X` has no names; of columns that
        tie, the first. "validation" is the error rate or the RMSE with all those added so far.

    Raises
    ------
    ValueError
        If a parameter is invalid, or k exceeds the size of the smallest training set.

    >>> from knnviz import KNNClassifier
    >>> X = [[9, 0], [1, 1], [8, 5], [0, 6]]
    >>> select_features(KNNClassifier(k=1), X, ["a", "a", "b", "b"]).to_dict("list")
    {'feature': [1, 0], 'validation': [0.0, 1.0]}
    """
    fitted = replace(convert_model(model)).fit(X, y)
    row_folds = parse_folds(fitted, folds, seed, X, y)
    if fitted.k > (size := compute_min_training_size(len(fitted.y_), row_folds)):
        raise ValueError(f"k = {fitted.k} is more than the smallest training set's {size} rows.")
    steps, names = list(ForwardSelection(fitted, row_folds).iter_steps()), fitted.encoder_.names
    return pd.DataFrame(
        {
            "feature": [names[step.column] if names else step.column for step in steps],
            "validation": [step.value for step in steps],
        },
        index=pd.RangeIndex(1, len(steps) + 1, name="n_features"),
    )
