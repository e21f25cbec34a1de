"""Read a user's file into a DataFrame, for both the app and the public `read_table`."""

import os
import warnings
from dataclasses import dataclass, field
from typing import Any, BinaryIO

import numpy as np
import pandas as pd

from knnviz.cancellation.checkpoints import yield_to_scheduler
from knnviz.core.arrays import Array, Bools, Ints
from knnviz.data.limits import MAX_FILE_BYTES
from knnviz.data.reading.cells import SEPARATORS, Cells, Declarations, LimitError
from knnviz.data.reading.columns import RawColumn
from knnviz.data.reading.decimals import infer_decimal_mark
from knnviz.data.reading.decoding import ENCODINGS, EncodingError, get_encoding_title
from knnviz.data.reading.files import read_cells
from knnviz.data.reading.layout import Layout, find_layout, format_row_numbers
from knnviz.data.reading.options import ReadOptions

__all__ = [
    "ENCODINGS",
    "EncodingError",
    "ReadOptions",
    "Table",
    "build_table",
    "format_row_numbers",
    "locate_table",
    "parse_table",
    "read_table",
]


@dataclass
class Table:
    """A parsed table, with the reader's messages for the user."""

    frame: pd.DataFrame  # Its attrs hold "target" and "ignored", where the file names them.
    row_numbers: Ints  # Each row's number in the file.
    format_summary: str = ""  # How the file was read.
    sheets: tuple[str, ...] = ()
    notes: list[str] = field(default_factory=list)  # What the reader inferred or skipped.
    problems: list[str] = field(default_factory=list)  # Cells that could not be read.
    decimal_ambiguity: str = ""  # Why the numbers are ambiguous until `decimal` is given.
    has_ambiguous_dates: bool = False  # They stay text until `day_first` is given.
    is_unicode: bool = True  # If not, the encoding may be the wrong one.


def read_table(source: str | os.PathLike[str] | bytes | BinaryIO, **options: Any) -> pd.DataFrame:
    """Read CSV or other delimited text, ARFF, or an Excel or ODS workbook.

    Parameters
    ----------
    source : path, bytes or binary file
        The file, of up to 10 MB. Its format is detected from its contents.
    **options
        `sheet`, `separator`, `header`, `decimal`, `day_first`, `na_is_missing`, `merge_case`,
        `encoding` and `types`. Each overrides what the reader would infer; see docs/api.md.

    Returns
    -------
    DataFrame
        Missing cells are NaN, and a column of dates is datetime64. `attrs["notes"]` lists what
        the reader inferred.

    Raises
    ------
    ValueError
        If the file can't be read or exceeds a limit, if an option is invalid, or if the decimal
        mark is ambiguous.

    Warns
    -----
    UserWarning
        For an invalid cell among numbers or dates, which becomes missing, and for dates whose
        order of day and month is ambiguous.
    """
    if isinstance(source, str | os.PathLike):
        try:
            with open(source, "rb") as file:
                source = file.read(MAX_FILE_BYTES + 1)
        except OSError as error:
            raise ValueError(f"Cannot open {str(source)[:200]!r}: {error.strerror}.") from error
    data = source.read(MAX_FILE_BYTES + 1) if hasattr(source, "read") else source
    if not isinstance(data, bytes | bytearray | memoryview):
        raise ValueError(f"Pass a path, bytes or a binary file, not {type(data).__name__}.")
    read_options = ReadOptions(**options)
    table = parse_table(bytes(data), read_options)
    for name in read_options.types:
        if name not in table.frame:
            raise ValueError(f"types names {name!r}, but the table has no such column.")
    if table.decimal_ambiguity:
        raise ValueError(f'{table.decimal_ambiguity} Pass decimal="." or decimal=",".')
    if table.has_ambiguous_dates:
        table.problems.append("Pass day_first=True or day_first=False to read them as dates.")
    for problem in table.problems:
        warnings.warn(problem, stacklevel=2)
    table.frame.attrs["notes"] = [table.format_summary, *table.problems, *table.notes]
    return table.frame


def parse_table(data: bytes, options: ReadOptions) -> Table:
    """Parse a file's bytes. Entries of `options.types` for absent columns are ignored."""
    cells = read_cells(data, options)
    return build_table(cells, locate_table(cells, options.header), options)


def locate_table(cells: Cells, header: bool | None) -> Layout:
    """Return `find_layout(cells, header)`, and empty `cells.rows`, of which that has a copy."""
    try:
        layout = find_layout(cells, header)
    except ValueError as error:
        if cells.is_unicode or isinstance(error, LimitError):
            raise
        raise EncodingError(f"{error} {_describe_encoding(cells)}") from None
    cells.rows.clear()
    return layout


def build_table(cells: Cells, layout: Layout, options: ReadOptions) -> Table:
    """Infer the types of the columns of `layout`, and parse them. This empties `layout.columns`."""
    notes, is_unicode = list(cells.notes), cells.is_unicode
    if not is_unicode:
        notes.append(_describe_encoding(cells))
    table = Table(pd.DataFrame(), layout.row_numbers, sheets=cells.sheets, is_unicode=is_unicode)
    table.notes = notes + layout.notes

    names, declared = list(layout.columns), cells.declarations
    types = dict(zip(names, declared.types, strict=True)) if declared else {}
    types.update(options.types)
    raw_columns = {name: RawColumn(layout.columns.pop(name), types.get(name)) for name in names}
    mark = options.decimal or "."
    if not options.decimal and not declared:
        mark, table.decimal_ambiguity = infer_decimal_mark(raw_columns, cells.separator)
    table.frame = _build_frame(
        table, raw_columns, mark, options, declared or Declarations("", [], [])
    )
    table.format_summary = _describe_format(cells, layout, mark)
    if declared:
        table.frame.attrs.setdefault("ignored", []).extend(names[i] for i in declared.ignored)
        if declared.target is not None:
            table.frame.attrs["target"] = names[declared.target]
    return table


def _describe_encoding(cells: Cells) -> str:
    return (
        f"The file is read as {get_encoding_title(cells.encoding or '')}, not Unicode. "
        "If its letters look wrong, choose another encoding."
    )


def _describe_format(cells: Cells, layout: Layout, mark: str) -> str:
    """Describe the file's sheet or encoding, separator, decimal `mark` and header in a sentence."""
    if cells.sheet is not None:
        parts = [f'Sheet "{cells.sheet}"']
    else:
        parts = [f"{get_encoding_title(cells.encoding or '')} text"]
    if cells.separator:
        parts.append(f"separated by {SEPARATORS[cells.separator]}")
    if mark == ",":
        parts.append("decimal commas")
    if cells.declarations:
        parts.append(f"names and types from its {cells.declarations.format} header")
    else:
        parts.append(f"names from row {layout.header_row}" if layout.header_row else "no header")
    return f"{', '.join(parts)}."


def _build_frame(
    table: Table,
    raw_columns: dict[str, RawColumn],
    mark: str,
    options: ReadOptions,
    declared: Declarations,
) -> pd.DataFrame:
    """Build the DataFrame, emptying `raw_columns` so that only one copy is in memory."""
    na_among_numbers = np.zeros(len(table.row_numbers), bool)
    for column in raw_columns.values():
        if column.is_numeric and column.is_missing.any():
            yield_to_scheduler()
            na_among_numbers |= column.find_na_rows()
    columns: dict[str, Any] = {}
    ambiguous_names = []
    for index, name in enumerate(list(raw_columns)):
        yield_to_scheduler()
        column = raw_columns.pop(name)
        if column.is_numeric:
            column_mark = mark
            if column.point_evidence:
                column_mark = "." if column.point_evidence > 0 else ","
            columns[name] = _read_numbers(table, name, column, options.decimal or column_mark)
        elif column.dates:
            day_first = declared.day_first.get(index, options.day_first)
            columns[name] = _read_dates(table, name, column, day_first)
            if columns[name] is None:
                ambiguous_names.append(name)
                columns[name] = _read_categories(table, name, column, na_among_numbers, options)
        elif index in declared.categories:
            values = column.read_verbatim(declared.categories[index], bool(options.na_is_missing))
            columns[name] = pd.Series(values).fillna(np.nan)
        else:
            columns[name] = _read_categories(table, name, column, na_among_numbers, options)
    frame = pd.DataFrame(columns, copy=False)
    if ambiguous_names:
        table.has_ambiguous_dates, frame.attrs["ignored"] = True, ambiguous_names
    return frame


def _report_invalid_cells(
    table: Table, name: str, column: RawColumn, is_invalid: Bools, expected: str
) -> None:
    """Add a problem to `table` for the cells of `column` that are not an `expected` value."""
    if is_invalid.any():
        cell = column.get_distinct_cells()[column.codes[is_invalid.argmax()]]
        first, *others = table.row_numbers[is_invalid].tolist()
        table.problems.append(
            f'"{cell[:40]}" in row {first} of "{name}" is not a {expected}, and is read as missing.'
            + (f" So are other cells, in {format_row_numbers(others)}." if others else "")
        )


def _read_dates(table: Table, name: str, column: RawColumn, day_first: bool | None) -> Array | None:
    """Return the dates of `column`, or None if the order of day and month is undecidable."""
    assert column.dates
    if day_first is None:
        month_errors, day_errors = (int(np.isnat(dates).sum()) for dates in column.dates)
        differs = column.dates[0].view(np.int64) != column.dates[1].view(np.int64)
        if month_errors == day_errors and differs.any():
            table.problems.append(
                f'In "{name}", {column.get_distinct_cells()[differs.argmax()]} in row '
                f"{table.row_numbers[differs[column.codes].argmax()]} may have the day or the "
                "month first, so the column is read as text."
            )
            return None
        day_first = day_errors < month_errors
    dates = column.dates[day_first]
    is_invalid = np.isnat(dates) & ~column.is_missing
    _report_invalid_cells(table, name, column, is_invalid[column.codes], "date")
    return dates[column.codes]


def _read_numbers(table: Table, name: str, column: RawColumn, mark: str) -> Array:
    values, is_invalid = column.read_numbers(mark)
    _report_invalid_cells(table, name, column, is_invalid, "number")
    is_whole = (values == values.round()).all() and (np.abs(values) < 2**53).all()
    return values.astype(np.int64) if is_whole else values


def _read_categories(
    table: Table, name: str, column: RawColumn, na_among_numbers: Bools, options: ReadOptions
) -> pd.Series[Any]:
    """Read `column` as categories, and append a note to `table.notes` for each inference made.

    `na_among_numbers`, of shape (n_rows,), is True for rows with NA in a numeric column.
    """
    if column.is_borderline:
        cell = column.get_distinct_cells()[column.is_text.argmax()]
        table.notes.append(f'"{name}" is read as categories, since it holds "{cell[:40]}".')
    is_na, na_is_missing = column.find_na_rows(), options.na_is_missing
    if na_is_missing is None:
        # NA is a missing value if the numeric columns use it too, unless it is common here.
        na_is_missing = bool(na_among_numbers.any() and (is_na & ~na_among_numbers).mean() < 0.1)
        if is_na.any():
            meaning = "missing" if na_is_missing else "a category"
            table.notes.append(f'NA in "{name}" is read as {meaning} ({is_na.sum():,} rows).')
    values, merged = column.read_categories(na_is_missing, options.merge_case)
    if merged:
        table.notes.append(f'In "{name}", {" and ".join(merged[:5])} are read as one category.')
    return pd.Series(values).fillna(np.nan)
