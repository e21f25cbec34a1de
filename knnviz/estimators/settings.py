"""Converts scikit-learn's kNN models to equivalent ones of ours."""

from typing import Any

import numpy as np

from knnviz.estimators.models import KNN, KNNClassifier, KNNRegressor

# scikit-learn's names for the metrics that we share with it.
_METRICS = {
    "euclidean": "euclidean",
    "l2": "euclidean",
    "manhattan": "manhattan",
    "cityblock": "manhattan",
    "l1": "manhattan",
    "chebyshev": "chebyshev",
    "infinity": "chebyshev",
    "minkowski": "minkowski",
    "cosine": "cosine",
    "hamming": "hamming",
}
_NAMED_POWERS = {1: "manhattan", 2: "euclidean", np.inf: "chebyshev"}


def convert_model(model: Any) -> KNN:
    """Return `model` if it is ours, or else an unfitted equivalent.

    Raises ValueError if none exists.
    """
    if isinstance(model, KNN):
        return model
    if isinstance(model, type):
        raise ValueError(f"model must be a model, not its class: write {model.__name__}().")
    # Known by name, to need no import. A subclass is refused, since it may predict otherwise.
    kind = type(model)
    if kind.__module__.startswith("sklearn."):
        if kind.__name__ == "KNeighborsClassifier":
            return KNNClassifier(**_read_settings(model), ties="first")
        if kind.__name__ == "KNeighborsRegressor":
            return KNNRegressor(**_read_settings(model))
    hint = ' For scaling, use ours with scale="standard" or "minmax".'
    raise ValueError(
        "model must be a KNNClassifier or a KNNRegressor, or scikit-learn's KNeighborsClassifier "
        f"or KNeighborsRegressor; got {kind.__name__}.{hint if hasattr(model, 'steps') else ''}"
    )


def _read_settings(model: Any) -> dict[str, Any]:
    """Convert a scikit-learn kNN `model`'s parameters. Raise ValueError if one is unsupported."""
    if callable(model.weights):
        raise ValueError(
            'A function as weights cannot be carried over. Use "uniform" or "distance".'
        )
    settings = {"k": model.n_neighbors, "weights": model.weights or "uniform"}
    return settings | _read_metric(model)


def _read_metric(model: Any) -> dict[str, Any]:
    """Convert a scikit-learn `model`'s metric to the `metric` and, if needed, `p` parameters.

    Raise ValueError for an unsupported metric, or any `metric_params` but Minkowski's p.
    """
    extras = dict(model.metric_params or {})
    p = extras.pop("p", model.p) if model.metric == "minkowski" else None
    if extras:
        raise ValueError(f"metric_params cannot be carried over; got {', '.join(extras)}.")
    if callable(model.metric):
        return {"metric": model.metric}
    if model.metric not in _METRICS:
        raise ValueError(
            f"scikit-learn's metric {model.metric!r} cannot be carried over. "
            f"These can: {', '.join(_METRICS)}."
        )
    if model.metric != "minkowski":
        return {"metric": _METRICS[model.metric]}
    return {"metric": _NAMED_POWERS[p]} if p in _NAMED_POWERS else {"metric": "minkowski", "p": p}
