"""Read CSV and other delimited text."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import numpy as np

from knnviz.cancellation.checkpoints import yield_to_scheduler
from knnviz.data.limits import MAX_COLUMNS
from knnviz.data.reading.cells import CELL_SEPARATOR, SEPARATORS, Cells, NumberedRow, collect_cells
from knnviz.data.reading.lines import LineReader

_SAMPLE_CHARACTERS = 200_000
_SAMPLE_ROWS = 100
_NUMBER = re.compile(r"[-+]?[\d.,]*\d")
_FIRST_FILLED = re.compile(r'[^\s,;|"]')


def read_delimited(text: str, separator: str | None) -> Cells:
    """Split `text` into cells at `separator`, which is detected if None."""
    if separator is None:
        sample = _take_sample(text)
        separator = max(SEPARATORS, key=lambda candidate: _score_separator(sample, candidate))
        if _is_prose(sample, separator):
            raise ValueError("This is not a table: its lines are sentences, not rows of cells.")
    cells = collect_cells(_split_rows(text, separator))
    if separator == "\t":
        cells = _collapse_tabs(cells)
    return replace(cells, separator=separator)


def _create_reader(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _split_rows(text: str, separator: str) -> Iterator[NumberedRow]:
    """Yield (row number, cells) for each non-blank row of `text`.

    Raise ValueError for an unclosed quote or a cell that is too long.
    """
    lines = LineReader(text, blank=rf'[\s{separator}]++|""')
    reader = _create_reader(lines, separator)
    has_unpaired_quote = text.count('"') % 2 == 1
    try:
        while lines.start_row():
            row = next(reader)
            # An unpaired quote may be closed by the next row's, which merges the cells between.
            has_merged_rows = (
                has_unpaired_quote
                and lines.line_number > lines.row_number + 1
                and any("\n" in cell and separator in cell for cell in row)
            )
            if lines.is_exhausted or has_merged_rows:
                raise csv.Error
            yield lines.row_number, row
    except csv.Error:
        problem = "a quote that never closes, or a cell that is too long"
        raise ValueError(f"The file is damaged: row {lines.row_number} has {problem}.") from None


def _take_sample(text: str) -> str:
    """Return the start of `text`, from the first line that has more than separators."""
    first = _FIRST_FILLED.search(text)
    offset = first.start() if first else 0
    start = max(text.rfind("\n", 0, offset), text.rfind("\r", 0, offset)) + 1
    return text[start : start + _SAMPLE_CHARACTERS]


def _parse_sample(sample: str, separator: str) -> list[list[str]]:
    """Parse the first rows, ignoring quote errors from a wrong separator or the sample's end."""
    lines = islice(filter(str.strip, sample.splitlines(True)), 10 * _SAMPLE_ROWS)
    rows = []
    with suppress(csv.Error):
        for row in islice(filter(any, _create_reader(lines, separator)), _SAMPLE_ROWS):
            yield_to_scheduler()
            rows.append(row)
    return rows


def _score_separator(sample: str, separator: str) -> float:
    """Score `separator`: higher if it gives rows of equal length, and numeric cells."""
    rows = _parse_sample(sample, separator)
    lengths = Counter(map(len, rows))
    modal_length = max(lengths, key=lambda length: (lengths[length], length), default=0)
    if modal_length < 2:
        return 0
    cell_count = number_count = unsplit_count = 0
    for row in rows:
        yield_to_scheduler()
        for cell in map(str.strip, row[:MAX_COLUMNS]):
            cell_count += 1
            number_count += bool(_NUMBER.fullmatch(cell))
            unsplit_count += ";" in cell or "\t" in cell or cell.endswith(",")
    # Spaces occur in any text, so they must outscore the other separators.
    penalty = 0.2 if separator == " " else 0
    return (
        lengths[modal_length] / len(rows)
        + (number_count - unsplit_count) / cell_count / 2
        - penalty
    )


def _is_prose(sample: str, separator: str) -> bool:
    """Return whether the lines are sentences, with no regular column structure."""
    lines = [line.strip() for line in islice(filter(str.strip, sample.splitlines()), _SAMPLE_ROWS)]
    # A table has tabs, or no space after its separators.
    if not lines or sum(bool(re.search(r"\t|\||[,;]\S", line)) for line in lines) > len(lines) / 4:
        return False
    words = [word for line in lines for word in line.split()[:MAX_COLUMNS]]
    number_count = sum(bool(_NUMBER.fullmatch(word.rstrip(",;"))) for word in words)
    if len(words) < 3 * len(lines) or number_count > len(words) / 10:
        return False
    lengths = Counter(map(len, _parse_sample(sample, separator)))
    is_regular = any(n > 1 and count > 0.6 * lengths.total() for n, count in lengths.items())
    sentence_count = sum(bool(re.search(r"\w[.!?]$", line[-2:])) for line in lines)
    return not is_regular or sentence_count == len(lines)


def _collapse_tabs(cells: Cells) -> Cells:
    """Collapse alignment tabs, detected as rows of equal value counts but unequal lengths."""
    is_full = cells.filled_counts == cells.filled_counts.max()
    widths, lengths = cells.widths[is_full], cells.lengths[is_full]
    if is_full.mean() <= 0.5 or np.ptp(widths) == 0 or np.ptp(lengths) == 0:
        return cells
    rows = (row.split(CELL_SEPARATOR) for row in cells.rows)
    collapsed = collect_cells(
        (line, list(filter(None, row)) if full else row + [""] * (length - len(row)))
        for line, row, length, full in zip(
            cells.row_numbers, rows, cells.lengths, is_full, strict=True
        )
    )
    return replace(collapsed, notes=("Several tabs in a row are read as one.",))
