"""Detect a file's format from its contents, and call that format's reader."""

import re
from dataclasses import replace

from knnviz.cancellation.checkpoints import yield_to_scheduler
from knnviz.data.limits import MAX_FILE_BYTES
from knnviz.data.reading.arff import is_arff, read_arff
from knnviz.data.reading.cells import SIZE_LIMIT_TEXT, Cells, LimitError
from knnviz.data.reading.decoding import UNREADABLE_MESSAGE, EncodingError, decode_text
from knnviz.data.reading.delimited import read_delimited
from knnviz.data.reading.options import ReadOptions
from knnviz.data.reading.orange import apply_orange_header
from knnviz.data.reading.workbooks.book import is_workbook, read_workbook

_BINARY_SIGNATURES = (
    b"%PDF",
    b"\x89PNG",
    b"\xff\xd8\xff",
    b"GIF8",
    b"\x1f\x8b",
    b"PAR1\x15",
    b"SQLite f",
)
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0e-\x1f]")
_CHUNK_LENGTH = 1_000_000
_MARKUP = re.compile(r'\s*+(<[?!a-zA-Z]|[\[{]\s*+["{\[])')


def read_cells(data: bytes, options: ReadOptions) -> Cells:
    """Return the cells of the file `data`. Raise ValueError if it is too large or not a table."""
    if len(data) > MAX_FILE_BYTES:
        raise LimitError(f"The file is larger than {SIZE_LIMIT_TEXT}.")
    if is_workbook(data):
        return read_workbook(data, options.sheet)
    if data.startswith(_BINARY_SIGNATURES):
        raise ValueError("This is a binary file, not a table. Save it as CSV or an Excel workbook.")
    text, encoding = decode_text(data, options.encoding)
    return replace(_read_text(text, options), encoding=encoding)


def _read_text(text: str, options: ReadOptions) -> Cells:
    """Parse `text` as ARFF, or as delimited text with an optional Orange header.

    Raise EncodingError for a control character, and ValueError for HTML, XML or JSON.
    """
    text = text.lstrip("\ufeff").rstrip("\x1a")  # Byte order marks, and DOS's end-of-file mark.
    for start in range(0, len(text), _CHUNK_LENGTH):
        yield_to_scheduler()
        if match := _CONTROL_CHARACTER.search(text, start, start + _CHUNK_LENGTH):
            row_number = text.count("\n", 0, match.start()) + 1
            raise EncodingError(
                f"Row {row_number} has the control character U+{ord(match[0]):04X}. If it is "
                f"unintended, remove it. Otherwise: {UNREADABLE_MESSAGE}"
            )
    if _MARKUP.match(text):
        raise ValueError("This is HTML, XML or JSON, not a table. Save it as CSV.")
    if is_arff(text):
        return read_arff(text)
    cells = read_delimited(text, options.separator)
    return cells if options.header is False else apply_orange_header(cells)
