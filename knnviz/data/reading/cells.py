"""A file's cells as compactly stored text, and the checks of their size limits."""

import sys
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

import numpy as np

from knnviz.cancellation.checkpoints import yield_to_scheduler
from knnviz.core.arrays import Ints
from knnviz.data.limits import MAX_COLUMNS, MAX_FILE_BYTES, MAX_FILE_CELLS, MAX_FILE_ROWS

# In order of preference: a file with semicolons often has commas too, but seldom the reverse.
SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
SIZE_LIMIT_TEXT = f"the limit of {MAX_FILE_BYTES >> 20} MB"
LIMIT_MARGIN = 50  # Rows for titles and notes, and columns for margins, beyond the limits.
# A row or a column is stored as one string, with this between its cells. A string for each cell
# would take 10 times the memory.
CELL_SEPARATOR = "\0"
_BLOCK_ROWS = 100
_SPLIT_LENGTH = 2_000  # characters
# A workbook's or a sparse file's text can be much larger than the file.
MAX_TEXT_BYTES = 60 * 2**20

NumberedRow = tuple[int, list[str]]


class LimitError(ValueError):
    """The file exceeds a size limit."""


class RowLimitError(LimitError):
    """The file has too many rows."""


@dataclass(frozen=True)
class Declarations:
    """The column declarations in a Weka or Orange header. The file's Cells then hold only data."""

    format: str
    names: list[str]
    types: list[str | None]  # One of `options.COLUMN_TYPES`, or None to infer it.
    target: int | None = None
    ignored: list[int] = field(default_factory=list)
    # By column index. These columns' cells are read verbatim, and their categories are not missing.
    categories: dict[int, frozenset[str]] = field(default_factory=dict)
    day_first: dict[int, bool] = field(default_factory=dict)  # By column index.


@dataclass(frozen=True)
class Cells:
    """A file's non-blank rows, each one string of cells joined by CELL_SEPARATOR."""

    rows: list[str]  # Stripped cells, up to the last non-empty one.
    row_numbers: Ints  # Each row's number in the file, from 1.
    lengths: Ints  # Each row's cell count, as written.
    widths: Ints  # Each row's cell count, up to the last non-empty cell.
    filled_counts: Ints  # Each row's count of non-empty cells.
    separator: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    declarations: Declarations | None = None
    notes: tuple[str, ...] = ()

    @property
    def is_unicode(self) -> bool:
        return self.encoding is None or self.encoding.startswith("utf")

    def get_row(self, index: int) -> list[str]:
        """Return the cells of the row at `index`, padded to the width of the widest row."""
        cells = self.rows[index].split(CELL_SEPARATOR)
        return cells + [""] * (self.widths.max() - len(cells))

    def join_columns(self, indexes: Sequence[int]) -> list[str]:
        """Return the cells of the rows at `indexes`, as one joined string for each column."""
        chunks: list[list[str]] = [[] for _ in range(self.widths.max())]
        for start in range(0, len(indexes), _BLOCK_ROWS):
            yield_to_scheduler()
            block = [
                self.rows[index].split(CELL_SEPARATOR)
                for index in indexes[start : start + _BLOCK_ROWS]
            ]
            block[0] += [""] * (len(chunks) - len(block[0]))
            for column, cells in zip(chunks, zip_longest(*block, fillvalue=""), strict=True):
                column.append(CELL_SEPARATOR.join(cells))
        return [CELL_SEPARATOR.join(chunks.pop(0)) for _ in range(len(chunks))]


def iterate_cells(joined: str) -> Iterator[str]:
    """Yield the cells of a `joined` column, splitting only a part of it at a time."""
    start = 0
    while (end := joined.find(CELL_SEPARATOR, start + _SPLIT_LENGTH)) >= 0:
        yield from joined[start:end].split(CELL_SEPARATOR)
        start = end + 1
    yield from joined[start:].split(CELL_SEPARATOR)


def check_size(row_count: int, column_count: int, margin: int = 0) -> None:
    """Raise LimitError if a table is over a limit by more than `margin` rows or columns."""
    if row_count > MAX_FILE_ROWS + margin:
        raise RowLimitError(f"The table has more than the limit of {MAX_FILE_ROWS:,} rows.")
    if column_count > MAX_COLUMNS + margin:
        raise LimitError(
            f"The table has {column_count:,} columns, over the limit of {MAX_COLUMNS}."
        )
    if (row_count - margin) * column_count > MAX_FILE_CELLS:
        raise LimitError(f"The table has more than the limit of {MAX_FILE_CELLS:,} cells.")


def check_text_size(byte_count: int) -> None:
    if byte_count > MAX_TEXT_BYTES:
        raise LimitError(f"The table's text is larger than the limit of {MAX_TEXT_BYTES >> 20} MB.")


def collect_cells(rows: Iterable[NumberedRow]) -> Cells:
    """Collect the non-blank `rows`. Raise LimitError as soon as they exceed a limit."""
    joined_rows: list[str] = []
    statistics = array("q")
    byte_count = cell_count = wide_row_count = 0
    for number, row in rows:
        joined = CELL_SEPARATOR.join(map(str.strip, row)).rstrip(CELL_SEPARATOR)
        if not joined:
            continue
        width = filled_count = joined.count(CELL_SEPARATOR) + 1
        if joined[0] == CELL_SEPARATOR or CELL_SEPARATOR * 2 in joined:
            filled_count -= joined.split(CELL_SEPARATOR).count("")
        if width > MAX_COLUMNS:
            wide_row_count += filled_count > MAX_COLUMNS
            # A few wide rows may be titles.
            check_size(0, width, LIMIT_MARGIN if wide_row_count <= LIMIT_MARGIN else 0)
        joined_rows.append(joined)
        statistics.extend((number, len(row), width, filled_count))
        byte_count += sys.getsizeof(joined)
        cell_count += width
        if len(joined_rows) % _BLOCK_ROWS == 0 or byte_count > MAX_TEXT_BYTES:
            yield_to_scheduler()
            check_text_size(byte_count)
            check_size(len(joined_rows), cell_count // len(joined_rows), LIMIT_MARGIN)
    if not joined_rows:
        raise ValueError("The file is empty.")
    row_numbers, lengths, widths, counts = np.frombuffer(statistics, np.int64).reshape(-1, 4).T
    return Cells(joined_rows, row_numbers, lengths, widths, counts)
