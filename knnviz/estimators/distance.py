"""The distance between two points, given as sequences, rows of a table, or words."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Any

import numpy as np

from knnviz.core.arrays import Array, Floats
from knnviz.core.metrics import Metric
from knnviz.core.scaling import invert_spread
from knnviz.core.ties import is_constant
from knnviz.estimators import dates, encoding
from knnviz.estimators.metrics import RowFunction, build_metric
from knnviz.estimators.validation import check_dense


def distance(
    a: Any,
    b: Any,
    metric: str | RowFunction = "euclidean",
    p: float = 2,
    *,
    ranges: Sequence[float | timedelta | None] | None = None,
    rows: Any = None,
) -> float:
    """Compute the distance between the points or words `a` and `b`.

    Parameters
    ----------
    a, b : array-like of shape (n_features,), or str
    metric : str or callable, default="euclidean"
    p : float, default=2
        The exponent, for "minkowski" only.
    ranges : sequence of length n_features, optional
        For "gower": each numeric column's range, and None for a categorical one.
    rows : array-like of shape (n_rows, n_features), optional
        For "mahalanobis": the rows whose covariance it uses.

    Returns
    -------
    float

    Raises
    ------
    ValueError
        If the points differ in length, or the metric lacks `ranges` or `rows`.

    >>> round(distance((1, 3), (2, 5)), 3), distance("ABCD", "AEDF", "hamming")
    (2.236, 3.0)
    """
    measure = build_metric(metric, p)
    a, b, rows = _parse_point(a), _parse_point(b), encoding.convert_to_pandas(rows)
    if hasattr(a, "iloc") and encoding.is_labeled_row(b, a.index):
        b = b.loc[a.index]
    pair = [point if isinstance(point, str) else _convert_to_objects(point) for point in (a, b)]
    if not isinstance(a, str) and len(pair[0]) != len(pair[1]):
        raise ValueError(f"a and b differ in length: {len(pair[0])} and {len(pair[1])} values.")
    encoder = encoding.Encoder(pair, measure)
    measure = replace(measure, categorical=encoder.categorical)
    if measure.effective_scale == "none" and measure.is_data_dependent:
        measure = measure.fit(_encode_training_rows(rows, a, measure))
    elif rows is not None:
        raise ValueError(f"rows has no effect on {measure.name} distance.")
    elif measure.is_data_dependent and not encoder.categorical.all():
        raw_ranges = _convert_to_objects([] if ranges is None else _parse_point(ranges))
        spans = np.array([dates.convert_duration(span) for span in raw_ranges], float)
        if spans.shape != (encoder.feature_count,) or not (spans[~encoder.categorical] >= 0).all():
            raise ValueError(
                "Gower divides each numeric difference by its column's range: pass ranges=[...], "
                "one for each column, with None for a category."
            )
        values = encoder.X[0]
        spans = np.where(is_constant(values, values + spans), 0, spans)
        measure = replace(measure, factors=invert_spread(spans))
    return float(measure.compute_distances(encoder.X[:1], encoder.X[1:])[0])


def _parse_point(point: Any) -> Any:
    """Return `point`, as a pandas Series if it is a Polars or Arrow column or a one-row table."""
    check_dense(point)
    point = encoding.convert_to_pandas(point)
    return point.iloc[0] if hasattr(point, "columns") and len(point) == 1 else point


def _convert_to_objects(point: Any) -> Array:
    if isinstance(point, np.ndarray) and dates.is_temporal(point):
        point = dates.normalize_dates(point)  # As objects, nanoseconds would become integers.
    return np.array(point, object, ndmin=1)


def _encode_training_rows(rows: Any, a: Any, metric: Metric) -> Floats:
    """Encode the `rows` that give `metric` its covariance, in the column order of a labeled `a`.

    Raise ValueError if `rows` is None, or its column count differs from that of `a`.
    """
    if rows is None:
        raise ValueError(
            f"{metric.name.title()} distance needs a covariance: pass rows=X to take it from."
        )
    if hasattr(rows, "columns") and encoding.is_labeled_row(a, rows.columns):
        rows = rows[a.index]
    X = encoding.Encoder(rows, metric).X
    if X.shape[1] != len(metric.categorical):
        raise ValueError(f"rows has {X.shape[1]} columns, but a has {len(metric.categorical)}.")
    return X
