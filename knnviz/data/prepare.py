"""Convert a table's chosen columns to a Dataset, and report which rows were dropped and why."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_datetime64_dtype

from knnviz.cancellation.checkpoints import yield_to_scheduler
from knnviz.core.arrays import Bools, Floats, Ints
from knnviz.core.folds import sample_stratified
from knnviz.data.dataset import MISSING_CATEGORY, Column, Dataset
from knnviz.data.duplicates import find_duplicate_rows
from knnviz.data.limits import MAX_NAME_LENGTH
from knnviz.data.reading.table import Table, format_row_numbers
from knnviz.data.suggest import is_ordered
from knnviz.estimators.encoding import parse_numbers

_DATE_SUFFIX = re.compile(r" \(days since (\d{4}-\d\d-\d\d)\)$")


@dataclass(frozen=True)
class PreparedData:
    data: Dataset
    dropped_rows: list[int]  # Row numbers in the file.
    drop_message: str  # Which rows were dropped and why, for the user.
    reductions: list[str]  # How the rows and classes were reduced to fit the limits.
    duplicate_count: int  # Rows that repeat an earlier one, where chance does not explain them.


def prepare_dataset(
    table: Table,
    features: list[str],
    target: str,
    regression: bool,
    max_rows: int,
    max_classes: int,
    keep_missing: bool = True,
    drop_duplicates: bool = False,
    name_column: str | None = None,
) -> PreparedData:
    """Encode the columns `features` and `target`, within `max_rows` and `max_classes`.

    Rows with a missing value are dropped, but `keep_missing` makes it a category in a categorical
    feature. `name_column` holds the row names. Raise ValueError if no row remains, or if a
    regression's target is text.
    """
    frame = table.frame
    if regression and not is_ordered(frame[target]):
        raise ValueError(f'"{target}" holds text, so it can only be a class.')
    is_duplicate = find_duplicate_rows(frame)
    is_dropped, reasons = np.zeros(len(frame), bool), []
    if drop_duplicates and is_duplicate.any():
        is_dropped |= is_duplicate
        reasons.append(_describe_dropped(table, is_duplicate, "for repeating an earlier row"))

    required = [name for name in features if not keep_missing or is_ordered(frame[name])]
    has_missing, column_names = _find_missing(frame, [*required, target], ~is_dropped)
    if has_missing.any():
        is_dropped |= has_missing
        reasons.append(
            _describe_dropped(table, has_missing, f"for a missing value in {column_names[:150]}")
        )
    if is_dropped.all():
        raise ValueError(f"Every row has a missing value in a column in use ({column_names}).")

    kept = np.flatnonzero(~is_dropped)
    kept, reductions = _apply_limits(frame[target], kept, regression, max_rows, max_classes)
    X, columns = np.empty((len(kept), len(features))), []
    for index, name in enumerate(features):
        yield_to_scheduler()
        values = frame[name].iloc[kept]
        X[:, index], column = _encode_column(values, name, not is_ordered(values))
        columns.append(column)
    y, labels = _encode_column(frame[target].iloc[kept], target, not regression)
    classes, rows = labels.categories or (), table.row_numbers[kept]
    row_names = () if name_column is None else _format_row_names(frame[name_column].iloc[kept])
    data = Dataset(
        tuple(columns),
        X,
        labels.name,
        y,
        classes,
        scale="standard",
        row_numbers=rows,
        names=row_names,
    )
    dropped = table.row_numbers[is_dropped].tolist()
    return PreparedData(data, dropped, " ".join(reasons), reductions, int(is_duplicate.sum()))


def _describe_dropped(table: Table, is_dropped: Bools, reason: str) -> str:
    """Return a note with the count and row numbers of the rows that are dropped for `reason`."""
    lines = table.row_numbers[is_dropped].tolist()
    return (
        f"Left out {len(lines):,} of {len(is_dropped):,} rows {reason}: "
        f"{format_row_numbers(lines)}."
    )


def _find_missing(frame: pd.DataFrame, names: list[str], is_candidate: Bools) -> tuple[Bools, str]:
    """Return a mask of the `is_candidate` rows with a missing value, and up to 3 such columns."""
    has_missing, column_names = np.zeros(len(frame), bool), []
    for name in names:
        yield_to_scheduler()
        is_missing = frame[name].isna().to_numpy() & is_candidate
        if is_missing.any():
            has_missing |= is_missing
            column_names.append(name)
    return has_missing, ", ".join(column_names[:3])


def _apply_limits(
    target: pd.Series[float], rows: Ints, regression: bool, max_rows: int, max_classes: int
) -> tuple[Ints, list[str]]:
    """Return `rows` reduced to the largest classes and a sample, and a description of each step."""
    reductions = []
    if not regression and len(sizes := target.iloc[rows].value_counts()) > max_classes:
        reductions.append(f"the {max_classes} largest of {len(sizes):,} classes")
        rows = rows[target.iloc[rows].isin(sizes.index[:max_classes]).to_numpy()]
    if len(rows) > max_rows:
        strata = np.zeros(len(rows)) if regression else pd.factorize(target.iloc[rows])[0]
        kind = "random" if regression else "stratified"
        reductions.append(f"a {kind} sample of {max_rows:,} of {len(rows):,} rows")
        rows = rows[sample_stratified(strata, max_rows / len(rows), seed=0)]
    return rows, reductions


def _encode_column(values: pd.Series[float], name: str, as_category: bool) -> tuple[Floats, Column]:
    """Encode `values` as numbers, dates or, if `as_category`, codes of the sorted categories.

    With `as_category`, missing values form a category of their own.
    """
    if not as_category and is_datetime64_dtype(values):
        return _encode_dates(values, name)
    if not as_category:
        return parse_numbers(values.to_numpy(), f'"{name}"'), Column(name)
    if values.hasnans:
        values = values.fillna(MISSING_CATEGORY)
    codes, distinct = pd.factorize(values, sort=True)
    return codes.astype(float), Column(name, tuple(map(_format_value, distinct.tolist())))


def _encode_dates(dates: pd.Series[Any], name: str) -> tuple[Floats, Column]:
    """Return the days since the earliest of `dates`, and a column whose name states that date."""
    origin = dates.min().normalize()
    suffix = f" (days since {format_date(origin)})"
    days = (dates - origin).to_numpy() / np.timedelta64(1, "D")
    return days, Column(name[: MAX_NAME_LENGTH - len(suffix)] + suffix)


def parse_date_origin(name: str) -> datetime | None:
    """Return the date from which the column `name` counts days, or None if it isn't of dates."""
    match = _DATE_SUFFIX.search(name)
    return datetime.fromisoformat(match[1]) if match else None


def format_date(date: datetime) -> str:
    """Return `date` in ISO 8601, without the time if that is midnight."""
    return date.isoformat(" ").removesuffix(" 00:00:00")


def _format_row_names(values: pd.Series[float]) -> tuple[str, ...]:
    return tuple(
        "" if pd.isna(value) else _format_value(value)[:MAX_NAME_LENGTH]
        for value in values.tolist()
    )


def _format_value(value: str | float | datetime) -> str:
    if isinstance(value, datetime):
        return format_date(value)
    return value if isinstance(value, str) else repr(float(value)).removesuffix(".0")
