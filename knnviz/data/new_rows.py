"""Read a file of new rows, and encode its columns as a model's training rows were encoded."""

import unicodedata
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from knnviz.cancellation.checkpoints import yield_to_scheduler
from knnviz.core.arrays import Array, Bools, Floats
from knnviz.data.column_matching import (
    Schema,
    match_names,
    name_by_position,
    normalize_name,
    require_features,
)
from knnviz.data.dataset import MISSING_CATEGORY, Column
from knnviz.data.limits import MAX_NAME_LENGTH, MAX_NEW_ROWS
from knnviz.data.prepare import parse_date_origin
from knnviz.data.reading.cells import CELL_SEPARATOR, Cells, RowLimitError
from knnviz.data.reading.escaping import unescape_cell
from knnviz.data.reading.files import read_cells
from knnviz.data.reading.layout import Layout
from knnviz.data.reading.numbers import (
    MISSING_MARKERS,
    MISSING_NUMBER_MARKERS,
    NUMERIC_CELL_PREFIX,
    parse_number,
)
from knnviz.data.reading.table import ReadOptions, Table, build_table, locate_table
from knnviz.estimators.encoding import MAX_MAGNITUDE

UNSEEN = -1  # The code of a category or class that no training row has.
NO_PREDICTION = "No prediction: "
_TOO_MANY_ROWS = f"The file has more than the limit of {MAX_NEW_ROWS:,} new rows. Split it."
_MAX_NOTE_LENGTH = 150  # Past this, a note is extended only by a first reason for no prediction.


@dataclass(frozen=True)
class NewRows:
    """A file's rows, both as written and encoded for a model."""

    table: Table  # For its row numbers and messages. Its frame has no columns.
    texts: dict[str, str]  # Each column's cells as written, joined by CELL_SEPARATOR.
    X: Floats  # Shape (rows, features), with NaN for a value that is missing or invalid.
    y: Floats | None  # An index into the classes, or a value, or NaN. None if there is no target.
    notes: Array  # For each row: why it has no prediction and its unseen categories, or "".

    @property
    def is_complete(self) -> Bools:
        return ~np.isnan(self.X).any(axis=1)


def read_new_rows(data: bytes, options: ReadOptions, schema: Schema) -> NewRows:
    """Parse the file `data`, with the column types of `schema`.

    Raise ValueError if it can't be read, lacks a feature, or has over `MAX_NEW_ROWS` rows.
    """
    cells, layout = _locate_rows(data, options, schema)
    sources = require_features(list(layout.columns), schema)
    pairs = [(column, name) for column, name in zip(schema.columns, sources, strict=True) if name]
    texts = {name: text.replace(NUMERIC_CELL_PREFIX, "") for name, text in layout.columns.items()}
    types = {name: _get_column_type(column, name) for column, name in pairs}
    # The other columns are only copied, so their cells can't be invalid or ambiguous.
    if not cells.declarations:
        layout = replace(layout, columns={name: layout.columns[name] for name in types})
    options = replace(options, types=types, merge_case=False, na_is_missing=False)
    table = build_table(cells, layout, options)
    table.notes += [f'"{name}" is used as "{c.name}".' for c, name in pairs if name != c.name]

    row_count = len(table.row_numbers)
    X, y = np.empty((row_count, len(schema.features)), order="F"), None
    notes = np.full(row_count, "", object)
    for index, (column, name) in enumerate(pairs):
        yield_to_scheduler()
        values = _encode_column(column, name, table.frame[name], texts[name])
        if index < len(schema.features):
            X[:, index] = values
            _append_notes(notes, values, column, name, texts[name])
        else:
            y = values
    table.frame = table.frame[[]]  # Free the values, which `X` and `y` now hold.
    return NewRows(table, texts, X, y, notes)


def _locate_rows(data: bytes, options: ReadOptions, schema: Schema) -> tuple[Cells, Layout]:
    """Locate the table in `data`. A headerless file's columns get the training file's names."""
    try:
        cells = read_cells(data, options)
        header = _infer_header(cells, schema) if options.header is None else options.header
        layout = locate_table(cells, header)
    except RowLimitError:
        raise ValueError(_TOO_MANY_ROWS) from None
    if len(layout.row_numbers) > MAX_NEW_ROWS:
        raise ValueError(_TOO_MANY_ROWS)
    if layout.header_row or cells.declarations:
        return cells, layout
    names = name_by_position(len(layout.columns), schema)
    note = f"Its columns are taken to be, in order: {', '.join(names)}."
    columns = dict(zip(names, layout.columns.values(), strict=True))
    return cells, replace(layout, columns=columns, notes=[*layout.notes, note])


def _infer_header(cells: Cells, schema: Schema) -> bool | None:
    """Return True if the first row names the features, and False if it has only their categories.

    Otherwise return None, for the reader to infer. It has little evidence in a file of few rows.
    """
    first_row = cells.get_row(0)
    if all(match_names(first_row, schema)[:-1]):
        return True
    categories = MISSING_MARKERS.union(*(column.categories or () for column in schema.columns))
    return False if categories.issuperset(first_row) else None


def _get_column_type(column: Column, name: str) -> str:
    """Return the type to read the file's column `name` as. An exported date column holds days."""
    if column.categories:
        return "categories"
    holds_days = normalize_name(name) == normalize_name(column.name)
    return "dates" if parse_date_origin(column.name) and not holds_days else "numbers"


def _encode_column(column: Column, name: str, values: pd.Series[Any], text: str) -> Floats:
    """Encode the file's column `name` as `column`, from its parsed `values` or its raw `text`."""
    if column.categories:
        codes, cells = pd.factorize(np.array(text.split(CELL_SEPARATOR), object))
        return _encode_categories(cells.tolist(), column.categories)[codes]
    if values.dtype.kind == "M" and (origin := parse_date_origin(column.name)):
        return (values - origin).to_numpy() / np.timedelta64(1, "D")
    if values.dtype.kind not in "if":  # Ambiguous dates, until the user chooses their order.
        return np.full(len(values), np.nan)
    numbers = values.to_numpy(float)
    return np.where(np.abs(numbers) <= MAX_MAGNITUDE / 10, numbers, np.nan)


def _encode_categories(cells: list[str], categories: tuple[str, ...]) -> Floats:
    """Return each cell's index in `categories`, or UNSEEN, or NaN if it is missing.

    A cell matches exactly, or else the only category that is the same in case or as a number.
    """
    exact_codes = {category: code for code, category in enumerate(categories)}
    keys = list(map(_compute_category_key, categories))
    key_counts = Counter(keys)
    codes_by_key = {key: code for code, key in enumerate(keys) if key_counts[key] == 1}

    def encode_cell(cell: str) -> float:
        yield_to_scheduler()
        name = unicodedata.normalize("NFC", " ".join(unescape_cell(cell).split()))[:MAX_NAME_LENGTH]
        if name in exact_codes:
            return exact_codes[name]
        if cell.lower() in MISSING_MARKERS or cell.lower() == "na":
            return exact_codes.get(MISSING_CATEGORY, np.nan)
        return codes_by_key.get(_compute_category_key(name), UNSEEN)

    return np.fromiter(map(encode_cell, cells), float, len(cells))


def _compute_category_key(name: str) -> float | str:
    """Return the number that `name` spells, or else `name` without its case."""
    numbers = (parse_number(name, mark) for mark in ".,")
    return next((n for n in numbers if n == n), unicodedata.normalize("NFKC", name).casefold())


def _append_notes(notes: Array, values: Floats, column: Column, name: str, text: str) -> None:
    """Extend `notes` in place, for each row whose encoded value is NaN or an unseen category."""
    is_unseen = (values == UNSEEN) & bool(column.categories)
    if not len(rows := np.flatnonzero(np.isnan(values) | is_unseen)):
        return
    cells = text.split(CELL_SEPARATOR)
    for row in rows.tolist():
        prefix = "" if is_unseen[row] or NO_PREDICTION in notes[row] else NO_PREDICTION
        if is_unseen[row]:
            note = f'Unseen category "{cells[row][:40]}" in {name}.'
        elif cells[row].lower() in MISSING_NUMBER_MARKERS:
            note = f"{name} is missing."
        else:
            note = f'"{cells[row][:40]}" is not a valid value of {name}.'
        if prefix or len(notes[row]) <= _MAX_NOTE_LENGTH:
            notes[row] = f"{notes[row]} {prefix}{note}".lstrip()
