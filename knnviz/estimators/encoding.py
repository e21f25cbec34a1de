"""Validates X and y, and encodes them as numeric arrays."""

__lazy_modules__ = ["regex"]

import unicodedata
from collections.abc import Hashable, Sequence
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import regex

from knnviz.cancellation.checkpoints import yield_to_scheduler
from knnviz.core.arrays import Array, Bools, Floats, Ints
from knnviz.core.metrics.metric import ColumnTypes, Metric
from knnviz.core.scaling import find_constant_columns
from knnviz.estimators import dates
from knnviz.estimators.validation import check_dense, is_missing

MAX_MAGNITUDE = 1e100  # Squares and their sums stay finite below this.
_NUMBER_TYPES = (Real, Decimal, np.bool_)


def split_graphemes(word: str) -> list[str]:
    """Return the grapheme clusters of `word`, so that an accent stays with its letter."""
    return regex.findall(r"\X", unicodedata.normalize("NFC", word))


def split_words(words: Sequence[str], length: int | None = None) -> list[list[str]]:
    """Return each word's graphemes.

    Raises ValueError unless all have `length` (default: the mode).
    """
    graphemes = [split_graphemes(word) for word in words]
    if length is None:
        lengths = [len(letters) for letters in graphemes]
        length = max(dict.fromkeys(lengths), key=lengths.count)
    for word, letters in zip(words, graphemes, strict=True):
        if len(letters) != length:
            raise ValueError(
                f'"{word}" has {len(letters)} characters, not {length}. '
                "Hamming distance compares words of equal length."
            )
    return graphemes


def convert_to_pandas(values: Any) -> Any:
    """Return a Polars or Arrow table or column as pandas, and any other `values` unchanged."""
    if hasattr(type(values), "collect"):
        raise ValueError(f"A {type(values).__name__} holds no rows yet: call .collect() first.")
    return values.to_pandas() if hasattr(type(values), "to_pandas") else values


def _to_array(values: Any) -> Array:
    """Convert `values` to an array, of dtype object if it has text.

    Raise ValueError if the rows have unequal lengths.
    """
    if isinstance(values, str):
        values = [values]
    values = convert_to_pandas(values)
    check_dense(values)
    try:
        array = np.asarray(values)
    except ValueError:
        raise ValueError("The rows are of unequal length.") from None
    # NumPy would turn the numbers in a mixed list into text.
    return np.asarray(values, dtype=object) if array.dtype.kind in "US" else array


def _is_numeric(column: Array) -> bool:
    if column.dtype.kind != "O":
        return column.dtype.kind in "biuf"
    return all(isinstance(value, _NUMBER_TYPES) or is_missing(value) for value in column)


def _is_ordered(column: Array) -> bool:
    return dates.is_temporal(column) or _is_numeric(column)


def _check_real(column: Array, name: str) -> None:
    if column.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: {name} must hold real numbers.")


def parse_numbers(column: Array, name: str) -> Floats:
    """Return `column` as floats.

    Raises ValueError, naming `name`, unless all are finite numbers.
    """
    _check_real(column, name)
    if len(column) and not _is_numeric(column):
        example = next((v for v in column if not isinstance(v, _NUMBER_TYPES)), column[0])
        raise ValueError(f"{name} must hold numbers, but holds {example!r}.")
    if column.dtype.kind == "O":
        column = np.array([np.nan if is_missing(value) else value for value in column])
    values = column.astype(float, copy=False)
    usable = np.abs(values) <= MAX_MAGNITUDE
    if not usable.all():
        row = int(usable.argmin())
        problem = (
            "missing (NaN)" if np.isnan(values[row]) else f"infinite or above {MAX_MAGNITUDE:g}"
        )
        raise ValueError(f"{name} has a value that is {problem}, in row {row}.")
    return values


def is_labeled_row(row: Any, names: Any) -> bool:
    """Return whether `row` is a pandas Series whose index is exactly `names`, in any order."""
    is_series = hasattr(row, "iloc") and row.ndim == 1
    return is_series and row.index.is_unique and set(row.index) == set(names)


class Encoder:
    """Learns X's columns, and encodes X and later queries alike. Categories become codes.

    Dates and durations become days, counted from their column's entry in `date_origins`.
    """

    def __init__(
        self, X: Any, metric: Metric | None, categorical: Sequence[bool] | None = None
    ) -> None:
        """Fit the encoding to `X`, shape (rows, features). With no `metric`, X must be numeric."""
        X = convert_to_pandas(X)
        self.names = list(X.columns) if hasattr(X, "columns") else None
        self.feature_count: int | None = None
        self.is_words = False
        columns = self._split_columns(X, "X")
        # Where scikit-learn has a standard wording for an error, it is used here.
        if not columns:
            raise ValueError(
                f"X is empty: 0 feature(s) (shape={np.shape(X)}) while a minimum of 1 is required."
            )
        if not len(columns[0]):
            raise ValueError("X is empty: it needs at least one row.")
        for column in columns:
            _check_real(column, "X")
        self.feature_count = len(columns)
        if categorical is not None and len(categorical) != self.feature_count:
            raise ValueError(f"categorical needs {self.feature_count} flags, one for each column.")
        self.categorical: Bools = np.array([not _is_ordered(column) for column in columns])
        if self.names is not None:
            self.categorical |= [dtype.name == "category" for dtype in X.dtypes]
        if categorical is not None:
            self.categorical |= np.array(categorical, bool)
        column_types = metric.column_types if metric else ColumnTypes.NUMBERS
        self.categorical |= column_types is ColumnTypes.CATEGORIES
        if self.categorical.any() and column_types is ColumnTypes.NUMBERS:
            requirement = "this model needs numbers."
            if metric:
                requirement = (
                    f"{metric.name} distance needs numbers. Use hamming, or gower for a mix."
                )
            label = self._describe_column(int(self.categorical.argmax()), "X")
            raise ValueError(f"{label} holds text or categories, but {requirement}")
        self.codes: dict[int, dict[Hashable, int]] = {}
        for index in np.flatnonzero(self.categorical).tolist():
            distinct = dict.fromkeys(columns[index].tolist())  # Unlike a set, in a fixed order.
            seen = dict.fromkeys(_normalize_category(value) for value in distinct)
            self.codes[index] = {value: code for code, value in enumerate(seen)}
        self.date_origins = {
            index: dates.find_origin(column)
            for index, column in enumerate(columns)
            if dates.is_temporal(column) and index not in self.codes
        }
        self.X = self._build_matrix(columns, "X", self.date_origins)
        if not self.categorical.all():
            # Float noise in a constant column would set duplicate rows apart.
            constant = find_constant_columns(self.X)
            self.X[:, constant] = self.X[0, constant]

    def encode(self, Q: Any) -> Array:
        """Return the queries `Q` encoded like X, shape (queries, features).

        Unseen categories are -1.
        """
        Q = convert_to_pandas(Q)
        # An array of floats, such as a grid from `decision_regions`, holds days already.
        is_in_days = isinstance(Q, np.ndarray) and Q.dtype.kind == "f"
        if self.names is not None and is_labeled_row(Q, self.names):
            Q = Q[self.names]
        if self.names is not None and hasattr(Q, "columns") and list(Q.columns) != self.names:
            if absent := [name for name in self.names if name not in Q.columns]:
                raise ValueError(f"The query lacks the column {absent[0]!r}.")
            Q = Q[self.names]
        columns = self._split_columns(Q, "The query")
        if len(columns) != self.feature_count:
            raise ValueError(
                f"X has {len(columns)} features, but knnviz is expecting {self.feature_count} "
                "features as input. A query needs the columns that the model was fitted on."
            )
        return self._build_matrix(columns, "the query", {} if is_in_days else self.date_origins)

    def _split_columns(self, table: Any, input_name: str) -> list[Array]:
        """Return the columns of `table`. A list of words has a column for each position."""
        if hasattr(table, "columns"):
            return [dates.normalize_dates(column.to_numpy()) for _, column in table.items()]
        array = _to_array(table)
        is_text = array.ndim == 1 and len(array) and all(isinstance(word, str) for word in array)
        if is_text and (
            self.feature_count is None or self.is_words or self.feature_count not in (1, len(array))
        ):
            self.is_words |= self.feature_count is None
            array = np.array(split_words(array.tolist(), self.feature_count), dtype=object)
        elif array.ndim == 1:
            # A flat list is one column, unless the model is known to have several.
            array = array[:, None] if self.feature_count in (None, 1) else array[None, :]
        if array.ndim != 2:
            raise ValueError(f"{input_name} must be a table of rows; got {array.ndim} dimensions.")
        return [dates.normalize_dates(column) for column in array.T]

    def _describe_column(self, index: int, input_name: str) -> str:
        return f"Column {self.names[index] if self.names else index!r} of {input_name}"

    def _build_matrix(
        self, columns: list[Array], input_name: str, date_origins: dict[int, Any]
    ) -> Array:
        """Encode `columns` as a matrix (n_rows, n_features), with -1 for an unseen category.

        Raise ValueError, naming `input_name`, if a numeric column has an invalid value.
        """
        dtype: Any = float
        if self.categorical.all():  # Narrow codes compare many times faster.
            dtype = np.min_scalar_type(-max(map(len, self.codes.values())))
        matrix = np.empty((len(columns[0]), len(columns)), dtype, order="F")
        if not (self.codes or date_origins) and all(c.dtype.kind in "biuf" for c in columns):
            for index, column in enumerate(columns):
                yield_to_scheduler()
                matrix[:, index] = column
            if -MAX_MAGNITUDE <= matrix.min(initial=0) <= matrix.max(initial=0) <= MAX_MAGNITUDE:
                return matrix  # Otherwise the loop below finds the column to name in the error.
        for index, column in enumerate(columns):
            yield_to_scheduler()
            if index in self.codes:
                values = column.tolist()
                code = {v: self.codes[index].get(_normalize_category(v), -1) for v in set(values)}
                matrix[:, index] = [code[value] for value in values]
            else:
                label = self._describe_column(index, input_name)
                if index in date_origins:
                    column = dates.count_days(column, date_origins[index], label)
                matrix[:, index] = parse_numbers(column, label)
        return matrix


def _normalize_category(value: Any) -> Hashable:
    """Return the hashable key under which `value` is one category."""
    if is_missing(value):
        return None
    return unicodedata.normalize("NFC", value) if isinstance(value, str) else value


def parse_targets(y: Any, row_count: int) -> Array:
    """Return `y` with shape (row_count,). Raises ValueError for any other size."""
    if y is None:
        raise ValueError("A model requires y to be passed, but the target y is None.")
    array = _to_array(y)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        raise ValueError(f"y must hold one value per row; got shape {array.shape}.")
    if len(array) != row_count:
        raise ValueError(
            f"X has {row_count} rows, but y has {len(array)}: their lengths must match."
        )
    return array


def parse_sample_weight(sample_weight: Any, row_count: int) -> Floats:
    """Return a weight for each of `row_count` rows. None is 1 each, and a scalar is repeated."""
    array = _to_array(1 if sample_weight is None else sample_weight)
    if array.shape not in ((), (row_count,)):
        raise ValueError(f"sample_weight must have shape ({row_count},); got {array.shape}.")
    weights = parse_numbers(np.broadcast_to(array, row_count), "sample_weight")
    if weights.min() < 0:
        raise ValueError(f"sample_weight must not be negative; got {weights.min():g}.")
    if not weights.any():
        raise ValueError("sample_weight must have at least one non-zero weight.")
    return weights


def encode_classes(y: Array) -> tuple[Array, Ints]:
    """Return the sorted classes, and each row's index into them.

    Raises ValueError for fractions.
    """
    if y.dtype.kind in "Of" and any(map(is_missing, set(y.tolist()))):
        row = next(row for row, label in enumerate(y) if is_missing(label))
        raise ValueError(f"y has a missing label (NaN), in row {row}.")
    if y.dtype.kind in "Of" and _is_numeric(y):
        fractions = (label for label in y.tolist() if not float(label).is_integer())
        if (example := next(fractions, None)) is not None:
            raise ValueError(
                f"y holds continuous values, such as {example}, and a classifier needs classes. "
                "Use a regressor, such as KNNRegressor, to predict a number, "
                "or pass the classes as text."
            )
    if y.dtype.kind != "O":
        return np.unique(y, return_inverse=True)
    labels = sorted(set(y), key=lambda label: (isinstance(label, str), label))
    code = {label: index for index, label in enumerate(labels)}
    return np.array(labels, dtype=object), np.array([code[label] for label in y])
