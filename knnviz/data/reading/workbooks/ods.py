"""LibreOffice's .ods. All sheets share one part, where a cell or a row may repeat many times."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

from knnviz.data.reading.cells import LIMIT_MARGIN, LimitError, NumberedRow, check_size
from knnviz.data.reading.workbooks.archive import (
    Archive,
    Attributes,
    SheetCounter,
    XmlParser,
    read_chunks,
)
from knnviz.data.reading.workbooks.sheet import (
    MAX_CELL_LENGTH,
    MergedCells,
    Sheet,
    check_sheet_count,
    format_number,
    format_text,
    set_cell,
)

_CONTENT_PART = "content.xml"
_MAX_STYLE_BYTES = 10 * 2**20
# A search is fastest for a long literal prefix, so the < or </ is matched by looking behind.
_TABLE_TAG = re.compile(
    rb"table:table(?=[\s>/])(?:(?<=<table:table)|(?<=</table:table))"
    rb"""(?:[^<>"']++|"[^"<]*+"|'[^'<]*+')*+>"""
)
_CELL_TAGS = ("table:table-cell", "table:covered-table-cell")


@dataclass
class _TableRange:
    """Where a sheet's <table:table> element is in the part, in bytes."""

    start_tag: bytes
    start: int
    end: int = 0
    counter: SheetCounter = field(
        default_factory=partial(
            SheetCounter, b"</table:table-row>", (b"office:value-type", b"</text:p>")
        )
    )


class OdsWorkbook:
    def __init__(self, archive: Archive) -> None:
        self.archive = archive
        self._ranges: list[_TableRange] = []
        archive.count_tags(self._locate_tables())
        # Seeking forward skips the sheets that aren't read, and decompresses each byte once.
        self._stream = archive.open(_CONTENT_PART)
        hidden_styles = self._read_hidden_styles()
        self.sheets = []
        for table_range in self._ranges:
            attributes = _parse_attributes(table_range.start_tag)
            if "table:name" in attributes:  # A cache of linked data has no name.
                is_visible = attributes.get("table:style-name") not in hidden_styles
                read_rows = partial(self._read_rows, table_range)
                self.sheets.append(Sheet(attributes["table:name"], is_visible, read_rows))

    def _locate_tables(self) -> Iterator[bytes]:
        """Yield the part's chunks, while recording each outermost table and counting its rows."""
        offset = depth = match_count = 0
        for chunk in self.archive.read_chunks(_CONTENT_PART):
            position = 0
            for match in _TABLE_TAG.finditer(chunk):
                start = match.start()
                check_sheet_count((match_count := match_count + 1) // 2)
                if chunk.endswith(b"</", 0, start):
                    depth -= 1
                    if depth == 0:
                        self._ranges[-1].counter.feed(chunk[position:start])
                        self._ranges[-1].end = offset + match.end()
                else:
                    if depth == 0:
                        position = start
                        self._ranges.append(_TableRange(b"<" + match[0], offset + start - 1))
                    depth += not match[0].endswith(b"/>")
            if depth > 0:
                self._ranges[-1].counter.feed(chunk[position:])
            offset += len(chunk)
            yield chunk
        if depth:
            raise ValueError("The <table:table> tags are unbalanced.")

    def _read_hidden_styles(self) -> set[str]:
        """Return the names of the styles that hide a sheet.

        Raise LimitError if more than `_MAX_STYLE_BYTES` precede the first sheet.
        """
        hidden_styles, style_name = set(), ""

        def on_start(tag: str, attributes: Attributes) -> None:
            nonlocal style_name
            if tag == "style:style":
                style_name = attributes.get("style:name", "")
            elif tag == "style:table-properties" and attributes.get("table:display") == "false":
                hidden_styles.add(style_name)

        if self._ranges[0].start > _MAX_STYLE_BYTES:
            raise LimitError(f"Its styles are over the limit of {_MAX_STYLE_BYTES >> 20} MB.")
        parser = XmlParser(on_start)
        for chunk in read_chunks(self._stream, self._ranges[0].start):
            parser.feed(chunk)
        return hidden_styles

    def _read_rows(self, table_range: _TableRange) -> Iterator[NumberedRow]:
        """Check the sheet's size limits, then return an iterator over its non-empty rows."""
        table_range.counter.check_limits()
        if not table_range.counter.row_count:
            return iter(())
        self._stream.seek(table_range.start)
        parser = _SheetParser()
        chunks = read_chunks(self._stream, table_range.end - table_range.start)
        return parser.merged_cells.fill(parser.parse(chunks, table_range.counter.needed_bytes))


class _SheetParser:
    def __init__(self) -> None:
        self.merged_cells = MergedCells()
        self._finished_rows: list[tuple[range, list[str]]] = []  # Each with its row numbers.
        self._row: list[str] = []
        self._row_numbers = range(1, 1)
        self._column_index = 0
        self._cell: Attributes = {}
        self._text = ""
        self._depth = 0  # Of the current element within its cell, from 1. 0 is outside any cell.
        self._is_in_paragraph = False  # The cell's own paragraph, not a comment's or a shape's.

    def parse(self, chunks: Iterator[bytes], needed_bytes: int) -> Iterator[NumberedRow]:
        parser = XmlParser(self._on_start, self._on_text, self._on_end)
        for numbers, row in parser.stream(chunks, self._finished_rows, needed_bytes):
            yield from ((number, row.copy()) for number in numbers)

    def _on_start(self, tag: str, attributes: Attributes) -> None:
        """Handle a start tag: begin a row or a cell, or track the markup nested in a cell."""
        if self._depth:
            self._depth += 1
            if self._depth == 2:
                self._is_in_paragraph = tag == "text:p"
            if tag in ("text:p", "text:s", "text:tab", "text:line-break"):
                self._on_text(" ")
        elif tag in _CELL_TAGS:
            self._cell, self._text, self._depth = attributes, "", 1
        elif tag == "table:table-row":
            start = self._row_numbers.stop
            self._row_numbers = range(start, start + _get_count(attributes, "rows-repeated"))
            self._row, self._column_index = [], 0

    def _on_text(self, text: str) -> None:
        if self._is_in_paragraph and len(self._text) < MAX_CELL_LENGTH:
            self._text += text

    def _on_end(self, tag: str) -> None:
        """Handle an end tag: finish the current cell, or store the current row unless empty."""
        if self._depth:
            self._depth -= 1
            if self._depth == 1:
                self._is_in_paragraph = False
            elif self._depth == 0:
                self._finish_cell()
        elif tag == "table:table-row" and self._row:
            check_size(len(self._row_numbers), len(self._row), LIMIT_MARGIN)
            self._finished_rows.append((self._row_numbers, self._row))
            self._row = []

    def _finish_cell(self) -> None:
        """Write the cell's value to each column that repeats it, and record any vertical merge."""
        start = self._column_index
        self._column_index += _get_count(self._cell, "columns-repeated")
        if value := self._format_value():
            set_cell(self._row, self._column_index - 1, value)
            self._row[start:] = [value] * (self._column_index - start)
        if (span := _get_count(self._cell, "rows-spanned")) > 1:
            self.merged_cells.add(start, self._row_numbers[0], self._row_numbers[0] + span - 1)

    def _format_value(self) -> str:
        """Return the current cell's value as text, or "" for an error cell."""
        cell = self._cell
        if "error" in (cell.get("calcext:value-type"), cell.get("office:value-type")):
            return ""
        if "office:value" in cell and cell.get("office:value-type") != "string":
            return format_number(float(cell["office:value"]))
        if "office:boolean-value" in cell:
            return str(cell["office:boolean-value"].lower() == "true")
        text = cell.get("office:date-value") or cell.get("office:string-value") or self._text
        return format_text(text)


def _get_count(attributes: Attributes, name: str) -> int:
    """Return the attribute table:number-`name`, which defaults to 1."""
    count = attributes.get(f"table:number-{name}")
    return 1 if count is None else max(1, int(count))


def _parse_attributes(start_tag: bytes) -> Attributes:
    attributes: Attributes = {}
    XmlParser(lambda _, parsed: attributes.update(parsed)).feed(start_tag)
    return attributes
