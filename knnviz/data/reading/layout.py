"""Locate the table among a file's cells: its header and data, without titles and notes."""

import re
from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from knnviz.cancellation.checkpoints import yield_to_scheduler
from knnviz.core.arrays import Bools, Ints
from knnviz.data.limits import MAX_NAME_LENGTH
from knnviz.data.reading.cells import CELL_SEPARATOR, Cells, Declarations, check_size
from knnviz.data.reading.escaping import unescape_cell
from knnviz.data.reading.header import HeaderDetector, is_placeholder
from knnviz.data.reading.numbers import NUMERIC_CELL_PREFIX, is_number

_MAX_FOOTER_ROWS = 10_000
_MAX_LISTED_ROWS = 12
_TOTAL = re.compile(r"(?i)(grand )?(totals?|sum):?")
_NOTE = re.compile(r"(?i)^(?:[*#(\[©†]|(?:foot)?notes?\b|sources?\b|end\b|page \d)|:(?!\d)|[.!]$")


@dataclass(frozen=True)
class Layout:
    columns: dict[str, str]  # The cells under each name, joined.
    row_numbers: Ints
    header_row: int | None = None
    notes: list[str] = field(default_factory=list)


def format_row_numbers(numbers: list[int]) -> str:
    """Format row `numbers` as "rows 2, 5 and 3 more", listing only the first few."""
    listed, unlisted = numbers[:_MAX_LISTED_ROWS], numbers[_MAX_LISTED_ROWS:]
    more = f" and {len(unlisted):,} more" if unlisted else ""
    word = "rows" if len(numbers) > 1 else "row"
    return f"{word} {', '.join(map(str, listed))}{more}"


def find_layout(cells: Cells, header: bool | None) -> Layout:
    """Return the named data columns of `cells`. `header` is None to infer whether there is one."""
    if cells.declarations:
        return _build_declared_layout(cells, cells.declarations)
    detector = HeaderDetector(cells)
    start = detector.find_start(header)
    is_data = np.arange(len(cells.rows)) >= start.row + start.has_names
    if start.has_names:
        # The header may repeat, as on each printed page.
        is_data &= [row != cells.rows[start.row] for row in cells.rows]
        if detector.is_unit_row(start.row + 1):
            is_data[start.row + 1] = False
    _drop_footer(cells, detector, is_data)
    if not is_data.any():
        raise ValueError("The file has no rows of data.")
    check_size(int(is_data.sum()), int(cells.filled_counts[is_data].max()))

    header_row = int(cells.row_numbers[start.row]) if start.has_names else None
    notes = [f"{start.ambiguity} It was read as the header."] if start.ambiguity else []
    if skipped := [line for line in cells.row_numbers[~is_data].tolist() if line != header_row]:
        notes.append(f"Skipped as titles, units, notes or totals: {format_row_numbers(skipped)}.")
    names = [""] * cells.widths.max()
    if start.has_names:
        names = _align_names(cells, start.row, is_data, notes)
    _check_lengths(cells, is_data, names, notes)
    check_size(int(is_data.sum()), len(names) - names.count(""))

    columns = cells.join_columns(np.flatnonzero(is_data).tolist())
    used = [i for i, name in enumerate(names) if name or columns[i].strip(CELL_SEPARATOR)]
    check_size(int(is_data.sum()), len(used))
    named = zip(
        _deduplicate_names([names[i] for i in used]), [columns[i] for i in used], strict=True
    )
    return Layout(dict(named), cells.row_numbers[is_data], header_row, notes)


def _build_declared_layout(cells: Cells, declared: Declarations) -> Layout:
    """Build one column per declared name. Raise LimitError if the table is too large."""
    check_size(len(cells.rows), len(declared.names))
    columns = cells.join_columns(range(len(cells.rows)))
    columns += [CELL_SEPARATOR * (len(cells.rows) - 1)] * (len(declared.names) - len(columns))
    return Layout(
        dict(zip(_deduplicate_names(declared.names), columns, strict=True)), cells.row_numbers
    )


def _align_names(cells: Cells, header_index: int, is_data: Bools, notes: list[str]) -> list[str]:
    """Return the header's names, aligned with the data columns. Append any remark to `notes`.

    NumPy starts a header with #, and R omits the name of its column of row names.
    """
    names, length = cells.get_row(header_index), int(cells.lengths[header_index])
    lengths, width = cells.lengths[is_data], int(cells.widths[is_data].max())
    if names[0] == "#" and length == lengths.max() + 1:
        return [*names[1:], ""]
    names[0] = names[0].removeprefix("# ")
    if length < min(width, np.median(lengths)):
        message = f"The header has {length} names for {width} columns"
        if length == width - 1 and _starts_with_row_names(cells, is_data):
            notes.append(f"{message}. The first column is read as the rows' names, with no name.")
            return ["", *names[:-1]]
        notes.append(f"{message}. They are given to the first {length}.")
    return names


def _starts_with_row_names(cells: Cells, is_data: Bools) -> bool:
    """Return whether the first column of the `is_data` rows holds unique names or row numbers."""
    first_cells = [cells.rows[row].partition(CELL_SEPARATOR)[0] for row in np.flatnonzero(is_data)]
    if len(set(first_cells)) < len(first_cells):
        return False
    if not all(first.isdecimal() for first in first_cells):
        return not any(map(is_number, first_cells[:100]))
    # Many whole numbers with no repeat are row numbers, even if shuffled.
    return len(first_cells) > 30 or first_cells[:3] in (
        ["0", "1", "2"],
        ["1", "2", "3"],
        ["1", "2"],
    )


def _drop_footer(cells: Cells, detector: HeaderDetector, is_data: Bools) -> None:
    """Clear `is_data` from the first total or note among the trailing rows that may be either."""
    has_numbers, starts_with_numbers = detector.is_numeric.any(), detector.is_numeric[0]
    start_counts = Counter(row.partition(CELL_SEPARATOR)[0] for row in cells.rows)
    candidates = []
    for row in np.flatnonzero(is_data)[:0:-1][:_MAX_FOOTER_ROWS].tolist():
        yield_to_scheduler()
        first = (
            cells.rows[row].lstrip(CELL_SEPARATOR).partition(CELL_SEPARATOR)[0][:MAX_NAME_LENGTH]
        )
        is_single = cells.widths[row] == 1 and (detector.median_count > 2 or starts_with_numbers)
        is_total = bool(has_numbers and _TOTAL.fullmatch(first))
        is_value = start_counts[first] > 1 or is_number(first) or is_placeholder(first)
        if is_value or not (is_single or is_total):
            break
        candidates.append((row, first, is_total))
    if not candidates:
        return
    last_row = candidates[-1][0] - 1
    max_word_count = max(row[0].count(" ") + 1 for row in detector.rows[: last_row + 1][-30:])
    row_spacing = cells.row_numbers[last_row] - cells.row_numbers[max(last_row - 1, 0)]
    for row, first, is_total in reversed(candidates):
        # Otherwise it is a row that has only a label or a name, and missing values.
        is_note = (
            starts_with_numbers
            or cells.lengths[row] == 1
            or cells.row_numbers[row] - cells.row_numbers[row - 1] > max(row_spacing, 1)
            or len(first.split()) > max_word_count + 1
            or _NOTE.search(first)
        )
        if is_total or is_note:
            is_data[row:] = False
            return


def _check_lengths(cells: Cells, is_data: Bools, names: list[str], notes: list[str]) -> None:
    """Raise ValueError for a row with extra cells, and append a note about short rows."""
    lines, lengths = cells.row_numbers[is_data], cells.lengths[is_data]
    modal_length = int(np.bincount(lengths).argmax())
    width = max([modal_length, *(i + 1 for i, name in enumerate(names) if name)])
    if (is_too_long := cells.widths[is_data] > width).any():
        raise ValueError(
            f"Row {lines[is_too_long][0]} has {lengths[is_too_long][0]} cells, but the table has "
            f"{width} columns. Remove the extra separator, or put quotes around the value that "
            "holds it."
        )
    if short := lines[lengths < min(modal_length, int(cells.widths[is_data].max()))].tolist():
        notes.append(
            f"Too few cells in {format_row_numbers(short)}: the last ones are read as missing."
        )


def _deduplicate_names(names: list[str]) -> list[str]:
    """Return `names` cleaned and made unique. An empty name becomes "column N"."""
    distinct: list[str] = []
    for number, name in enumerate(names, 1):
        name = unescape_cell(name[: 2 * MAX_NAME_LENGTH].removeprefix(NUMERIC_CELL_PREFIX))
        name = " ".join(name.split())[: MAX_NAME_LENGTH - 10] or f"column {number}"
        stem = name
        while name in distinct:
            name = f"{stem} ({number})"
            number += 1
        distinct.append(name)
    return distinct
