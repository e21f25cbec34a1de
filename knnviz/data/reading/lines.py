"""Iterate over a text's lines without copying the text."""

import re

from knnviz.cancellation.checkpoints import yield_to_scheduler
from knnviz.data.limits import MAX_COLUMNS, MAX_FILE_ROWS
from knnviz.data.reading.cells import LimitError

_LINE = re.compile(r"([^\r\n]*)(?:\r\n|\r|\n|\Z)")
_MAX_ROW_LENGTH = 500_000
_MAX_LINES = MAX_FILE_ROWS + 100_000  # A quoted cell may have many lines.


class LineReader:
    """An iterator of lines. Call `start_row` before each row, which may take several lines."""

    def __init__(self, text: str, blank: str) -> None:
        """Read `text`, skipping lines with only whitespace and matches of the regex `blank`."""
        self.text = text
        self.blank = re.compile(rf"(?:\s++|{blank})*+")
        self.position = 0
        self.line_number = 1  # Of the next line.
        self.read_count = 0
        self.row_position = 0
        self.row_number = 1
        self.is_exhausted = False

    def start_row(self) -> bool:
        """Skip blank lines, in one step since there may be millions. Return False at the end."""
        text, start = self.text, self.position
        blank = self.blank.match(text, start)
        end = blank.end() if blank else start
        if end == len(text):
            return False
        if end > start:
            end = max(start, text.rfind("\n", start, end) + 1, text.rfind("\r", start, end) + 1)
            breaks = text.count("\n", start, end) + text.count("\r", start, end)
            self.line_number += breaks - text.count("\r\n", start, end)
        self.position = self.row_position = end
        self.row_number = self.line_number
        return True

    def __iter__(self) -> LineReader:
        return self

    def __next__(self) -> str:
        line = _LINE.match(self.text, self.position)
        if not line or not line.end() > self.position:
            self.is_exhausted = True
            raise StopIteration
        if line.end() - self.row_position > _MAX_ROW_LENGTH:
            raise LimitError(
                f"Row {self.row_number} is too long. The limit is {MAX_COLUMNS} columns, "
                f"and {_MAX_ROW_LENGTH:,} characters in a row."
            )
        if self.read_count == _MAX_LINES:
            raise LimitError(f"The file has more than the limit of {_MAX_LINES:,} lines.")
        self.position = line.end()
        self.line_number += 1
        self.read_count += 1
        if self.read_count % 1000 == 0:
            yield_to_scheduler()
        return line[1] + "\n"
