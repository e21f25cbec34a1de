"""Dates, times of day and durations as ordered values, measured in days."""

import datetime
from typing import Any

import numpy as np

from knnviz.core.arrays import Array, Floats
from knnviz.estimators.validation import is_missing

_DAY = np.timedelta64(1, "D")


def is_temporal(column: Array) -> bool:
    """Return whether `column` has the dtype datetime64 or timedelta64."""
    return column.dtype.kind in "Mm"


def normalize_dates(column: Array) -> Array:
    """Return a column of dates or durations in microseconds, and any other column unchanged.

    A date with a time zone is converted to UTC. A time of day becomes the time since midnight.
    """
    if is_temporal(column):
        return column.astype(f"{column.dtype.kind}8[us]")
    if column.dtype.kind != "O":
        return column
    scalars: list[Any] = []
    for value in column:
        if is_missing(value):
            scalars.append(None)
        elif (scalar := _convert_scalar(value)) is not None:
            scalars.append(scalar)
        else:
            return column
    dtypes = {scalar.dtype for scalar in scalars if scalar is not None}
    return np.array(scalars, dtypes.pop()) if len(dtypes) == 1 else column


def _convert_scalar(value: Any) -> np.datetime64 | np.timedelta64 | None:
    """Return `value` in microseconds, or None if it is not a date, a time or a duration."""
    if hasattr(value, "start_time"):  # pandas.Period
        value = value.start_time
    if isinstance(value, datetime.time):
        value = datetime.datetime.combine(datetime.date.min, value, None) - datetime.datetime.min
    if isinstance(value, datetime.datetime) and value.tzinfo:
        value = value.astimezone(datetime.UTC).replace(tzinfo=None)
    if isinstance(value, datetime.date | np.datetime64):
        return np.datetime64(value, "us")
    if isinstance(value, datetime.timedelta | np.timedelta64):
        return np.timedelta64(value, "us")
    return None


def find_origin(column: Array) -> Any:
    """Return the value that counts as 0 days: the earliest date, or a zero duration.

    A distant epoch would add enough rounding error to break ties between equal intervals.
    """
    return np.fmin.reduce(column) if column.dtype.kind == "M" else np.timedelta64(0, "us")


def count_days(column: Array, origin: Any, name: str) -> Floats:
    """Return the days from `origin` to each value of `column`, with NaN for a missing value."""
    if column.dtype.kind != origin.dtype.kind and not all(map(is_missing, column)):
        expected = "dates" if origin.dtype.kind == "M" else "durations"
        example = next(value for value in column.tolist() if not is_missing(value))
        raise ValueError(f"{name} must hold {expected}, as in fit, but holds {example!r}.")
    if not is_temporal(column):
        return np.full(len(column), np.nan)
    return (column - origin) / _DAY


def convert_duration(value: Any) -> Any:
    """Return a duration in days, and any other `value` unchanged."""
    is_duration = isinstance(value, datetime.timedelta | np.timedelta64)
    return np.timedelta64(value, "us") / _DAY if is_duration else value
