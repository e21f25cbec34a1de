"""Find a table's first row below any titles, and infer whether it is a header."""

import re
from dataclasses import dataclass
from itertools import compress

import numpy as np

from knnviz.cancellation.checkpoints import yield_to_scheduler
from knnviz.core.arrays import Bools
from knnviz.data.limits import MAX_NAME_LENGTH
from knnviz.data.reading.cells import CELL_SEPARATOR, Cells
from knnviz.data.reading.numbers import MISSING_NUMBER_MARKERS, is_number

_SAMPLE_ROWS = 60
_CATEGORY_SAMPLE_ROWS = 1_000
_UNIT = re.compile(
    r"|\(.*\)|\[.*\]|[-%$€£]|°[CF]|[mck]?[mg]|m?s|min|years?|ft|lbs?|USD|EUR"
    r"|(?:int|float)\d*|integer|double|number|numeric|str|string|text|object"
)
# Placeholders for a number. Unlike MISSING_NUMBER_MARKERS, these are reported.
_PLACEHOLDER = re.compile(
    r"(?i)unk(nown)?|not (available|applicable|known|measured|recorded)|no data|n\.?d\.?|tbd|\?+"
)


@dataclass(frozen=True)
class TableStart:
    row: int
    has_names: bool
    ambiguity: str = ""  # Why the row may be data instead of a header.


class HeaderDetector:
    """Statistics of a file's first rows, from which the header is inferred."""

    def __init__(self, cells: Cells) -> None:
        self.cells = cells
        self.rows: list[list[str]] = []
        numbers, present = [], []
        for index in range(min(_SAMPLE_ROWS, len(cells.rows))):
            yield_to_scheduler()
            row = [cell[:MAX_NAME_LENGTH] for cell in cells.get_row(index)]
            self.rows.append(row)
            numbers.append([is_number(cell) for cell in row])
            present.append([not is_placeholder(cell) for cell in row])
        is_num, is_present = np.array(numbers), np.array(present)
        half = len(self.rows) // 2
        self.is_numeric: Bools = is_num[half:].sum(axis=0) > is_present[half:].sum(axis=0) / 2
        # For each row, the counts of numbers and of text cells in the numeric columns.
        self.number_counts = is_num[:, self.is_numeric].sum(axis=1)
        self.text_counts = (is_present & ~is_num)[:, self.is_numeric].sum(axis=1)
        self.has_number: Bools = np.logical_or.reduce(is_num, axis=1)

        self.median_count = int(np.sort(cells.filled_counts)[len(cells.filled_counts) // 2])
        self.counts, self.lengths = cells.filled_counts[:_SAMPLE_ROWS], cells.lengths[:_SAMPLE_ROWS]
        is_comment = np.array([row[0].startswith("#") for row in self.rows])
        is_comment &= self.lengths > self.median_count + 1
        self.is_long: Bools = (self.lengths >= np.median(cells.lengths) - 1) & ~is_comment
        self.is_full: Bools = self.is_long & (self.counts > self.median_count / 2)
        self._text_columns: list[list[str]] = []

    def find_start(self, header: bool | None) -> TableStart:
        """Return the table's first row. `header` is whether it has names, or None to infer it."""
        start = self._infer_start()
        if header is None:
            return start
        # The user has specified the first row's role, so only obvious titles may precede it.
        could_start = self.is_full | (self.is_long & (self.counts > 1))
        return TableStart(min(start.row, int(could_start.argmax())), header)

    def is_unit_row(self, row: int) -> bool:
        """Return whether `row`, just below the header, has units or column descriptions."""
        if row + 1 >= len(self.rows) or self.has_number[row]:
            return False
        if not self.text_counts[row]:  # A dash is the unit of a dimensionless column.
            return len(self.rows[row]) > 1 and set(self.rows[row]) == {"-"}
        if self._has_only_units(row):
            return True
        if self._recurs_below(row):
            return False
        cells = self.rows[row]
        number_cells = list(filter(None, compress(cells, self.is_numeric)))
        has_label = any(compress(cells, ~self.is_numeric))
        if all(map(_UNIT.fullmatch, number_cells)):
            return len(number_cells) > 1
        # Beside a label, single words or one repeated phrase are values, not descriptions.
        is_distinct = len(set(number_cells)) == len(number_cells)
        are_descriptions = is_distinct and any(" " in cell for cell in number_cells)
        return bool(self.text_counts[row] > 1 and (are_descriptions or not has_label))

    def _infer_start(self) -> TableStart:
        """Infer the table's first row and whether it is a header, from where the numbers start."""
        is_data = self.is_full & (self.number_counts > self.is_numeric.sum() / 2)
        if not is_data.any():
            return self._infer_text_start()
        first = int(is_data.argmax())
        above = [row for row in range(first) if self.is_full[row] and not self.number_counts[row]]
        if above:
            return self._choose_header(above)
        if first and self.is_full[first - 1] and all(self.rows[first - 1][: self.median_count]):
            # Names, some of which are numbers; or data with an invalid or missing value.
            has_names = bool(self.text_counts[first - 1]) or not self.is_numeric.all()
            return TableStart(first - 1, has_names and not self._recurs_below(first - 1))
        while first and self.lengths[first - 1] == self.lengths[first]:
            if not (self.number_counts[first - 1] or self._recurs_below(first - 1)):
                break
            first -= 1  # Data with missing values.
        is_consecutive = _is_consecutive(self.rows[first]) and not _is_consecutive(
            self.cells.get_row(-1)
        )
        if is_consecutive and not self._recurs_below(first):
            return TableStart(first, True, "The first row counts up like years or column numbers.")
        return TableStart(first, False)

    def _choose_header(self, rows: list[int]) -> TableStart:
        """Choose the header among full non-numeric `rows`: titles, names, units or data."""
        named = [row for row in rows if self.text_counts[row]]
        if not named:  # The numeric columns have only missing values.
            is_blank = not any(np.array(self.rows[rows[0]])[self.is_numeric])
            return TableStart(rows[0], is_blank and self._recurs_below(rows[0]) is False)
        named = [row for row in named if not self._has_only_units(row)] or named
        named = [row for row in named if row == named[0] or not self._is_data_with_text(row)]

        def count_names(row: int) -> int:
            return min(len(set(self.rows[row]) - {""}), self.median_count)

        return TableStart(max(named, key=lambda row: (count_names(row), row)), True)

    def _is_data_with_text(self, row: int) -> bool:
        """Return whether `row` is like "Ann, unknown, F", directly below an equally full row."""
        follows = self.cells.row_numbers[row] == self.cells.row_numbers[row - 1] + 1
        if not follows or self.counts[row - 1] < self.counts[row]:
            return False
        # One word is weak evidence of a header, if the row's other cells may be data.
        is_weak = self.text_counts[row] == 1 and self.counts[row] > 1
        recurs = self._recurs_below(row)
        return bool(recurs or (is_weak and (recurs is None or self.counts[row] > 2)))

    def _infer_text_start(self) -> TableStart:
        """Infer the start of a table of text. Its first row is a header unless the cells recur."""
        min_count = min(self.median_count, int(self.counts.max())) - (self.median_count > 3)
        first = int((self.is_full & (self.counts >= min_count)).argmax())
        recurs = self._recurs_below(first)
        if recurs is None:
            return TableStart(first, True, "All cells are text, so the first row may be data.")
        return TableStart(first, not recurs)

    def _has_only_units(self, row: int) -> bool:
        return all(_UNIT.fullmatch(cell) for cell in self.rows[row])

    def _recurs_below(self, row: int) -> bool | None:
        """Return whether the texts of `row` recur below it, or None if no column has repeats."""
        if not self._text_columns:
            columns = self.cells.join_columns(
                range(min(_CATEGORY_SAMPLE_ROWS, len(self.cells.rows)))
            )
            for column, is_numeric in zip(columns, self.is_numeric, strict=True):
                yield_to_scheduler()
                self._text_columns.append(
                    [] if is_numeric else column.lower().split(CELL_SEPARATOR)
                )
        votes = []
        for word, column_cells in zip(self.rows[row], self._text_columns, strict=True):
            yield_to_scheduler()
            below = column_cells[row + 1 :]
            seen = set(below)
            is_word = word.lower() not in MISSING_NUMBER_MARKERS and not is_number(word)
            if is_word and len(seen) < 0.7 * len(below):
                votes.append(word.lower() in seen)
        return sum(votes) > len(votes) / 2 if votes else None


def is_placeholder(cell: str) -> bool:
    """Return whether `cell` stands for a missing number."""
    return cell.lower() in MISSING_NUMBER_MARKERS or bool(_PLACEHOLDER.fullmatch(cell))


def _is_consecutive(row: list[str]) -> bool:
    """Return whether the numbers in `row` are consecutive years, or column indexes from 0."""
    numbers = [cell for cell in row if is_number(cell)]
    if len(numbers) < 2 or not all(cell.isdecimal() for cell in numbers):
        return False
    values = [int(cell[:18]) for cell in numbers]
    are_years = min(values) >= 1900 and max(values) <= 2100
    return (are_years or (values[0] == 0 and len(values) > 2)) and set(np.diff(values)) == {1}
