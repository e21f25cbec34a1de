"""What the workbook formats share: a sheet, its merged cells, and the text of its values."""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import xlrd

from knnviz.data.limits import MAX_COLUMNS, MAX_FILE_ROWS, MAX_NAME_LENGTH
from knnviz.data.reading.cells import LimitError, NumberedRow, check_size
from knnviz.data.reading.numbers import NUMERIC_CELL_PREFIX

MAX_SHEET_COUNT = 1_000
MAX_CELL_LENGTH = 2 * MAX_NAME_LENGTH  # characters; a category keeps only half of them
_MAX_SHEET_WIDTH = 16_384
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\ud800-\udfff]")


class WorkbookError(ValueError):
    """An error about the whole workbook whose message, unlike a library's, suits the user."""


@dataclass(frozen=True)
class Sheet:
    name: str
    is_visible: bool
    read_rows: Callable[[], Iterable[NumberedRow]]


class MergedCells:
    """Copies a merged cell's value to each of its rows. A title isn't copied sideways."""

    def __init__(self) -> None:
        self._by_first_row: dict[int, tuple[tuple[int, int], ...]] = {}
        self._count = 0

    def add(self, column_index: int, first_row: int, last_row: int) -> None:
        """Register a merge of the rows numbered `first_row` to `last_row`."""
        self._count += 1
        if self._count > MAX_FILE_ROWS:
            raise LimitError(f"It has more than the limit of {MAX_FILE_ROWS:,} merged cells.")
        merges = self._by_first_row.get(first_row, ())
        if last_row > first_row and len(merges) < MAX_COLUMNS:
            self._by_first_row[first_row] = (*merges, (column_index, last_row))

    def fill(self, rows: Iterable[NumberedRow]) -> Iterator[NumberedRow]:
        """Yield `rows`, with each merged cell's value copied to the other rows of its range."""
        active: dict[int, tuple[str, int]] = {}  # By column index: a value and its last row.
        for number, row in rows:
            if active and any(row):
                active = {index: merge for index, merge in active.items() if number <= merge[1]}
                for index, (value, _) in active.items():
                    set_cell(row, index, value)
            for index, last_row in self._by_first_row.get(number, ()):
                if index < len(row):
                    active[index] = row[index], last_row
            yield number, row


def check_sheet_count(sheet_count: int) -> None:
    if sheet_count > MAX_SHEET_COUNT:
        raise LimitError(f"The workbook has more than the limit of {MAX_SHEET_COUNT:,} sheets.")


def set_cell(row: list[str], index: int, value: str) -> None:
    """Set `row[index]`, first padding `row` with empty cells."""
    if index >= len(row):
        check_size(0, index + 1, margin=_MAX_SHEET_WIDTH)  # The finished row is checked exactly.
        row += [""] * (index + 1 - len(row))
    row[index] = value


def format_number(value: float) -> str:
    """Return a numeric cell as text. A non-integer gets NUMERIC_CELL_PREFIX."""
    if not math.isfinite(value):
        return ""
    return (
        f"{value:.0f}"
        if value.is_integer() and abs(value) < 1e20
        else f"{NUMERIC_CELL_PREFIX}{value!r}"
    )


def format_text(text: str) -> str:
    """Return a text cell truncated, with its control characters replaced by spaces."""
    return _CONTROL_CHARACTER.sub(" ", text.lstrip()[:MAX_CELL_LENGTH])


def format_serial_date(value: float, uses_1904_epoch: bool) -> str:
    """Return Excel's date number as ISO 8601 text: a time of day alone if it is below 1."""
    try:
        date = xlrd.xldate_as_datetime(value, uses_1904_epoch)
    except OverflowError, ValueError:
        return format_number(value)
    return str(date.time()) if 0 <= value < 1 else str(date).removesuffix(" 00:00:00")
