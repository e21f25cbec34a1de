"""Excel's .xlsx. Each sheet is a separate part, which refers to shared strings and styles."""

import posixpath
import re
import sys
from collections.abc import Iterator
from functools import cached_property, lru_cache, partial

from knnviz.data.reading.cells import (
    LIMIT_MARGIN,
    LimitError,
    NumberedRow,
    check_size,
    check_text_size,
)
from knnviz.data.reading.workbooks.archive import Archive, Attributes, SheetCounter, XmlParser
from knnviz.data.reading.workbooks.sheet import (
    MAX_CELL_LENGTH,
    MergedCells,
    Sheet,
    WorkbookError,
    check_sheet_count,
    format_number,
    format_serial_date,
    format_text,
    set_cell,
)

WORKBOOK_PART = "xl/workbook.xml"
_MAX_STRING_TAGS = 3_000_000  # 4 for each string
_MAX_STYLE_TAGS = 1_000_000
_MERGED_RANGE = re.compile(rb"""mergeCell\s+ref=["']([A-Z]{1,3})(\d{1,9}):[A-Z]{1,3}(\d{1,9})""")
_ESCAPED_CHARACTER = re.compile(r"_x([0-9A-Fa-f]{4})_")
# The IDs of the built-in formats for dates and times of day, with the East Asian ones.
_DATE_FORMAT_IDS = {*range(14, 23), *range(27, 37), 45, 47, *range(50, 59)}
_FORMAT_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')


class XlsxWorkbook:
    def __init__(self, archive: Archive) -> None:
        self.archive = archive
        self.sheets: list[Sheet] = []
        self.uses_1904_epoch = False
        self._part_by_id: dict[str, str] = {}
        self._unused_parts = set(archive.parts)
        archive.parse("xl/_rels/workbook.xml.rels", XmlParser(self._on_relationship))
        archive.parse(WORKBOOK_PART, XmlParser(self._on_workbook_tag))

    def _on_relationship(self, tag: str, attributes: Attributes) -> None:
        if "Target" in attributes:
            path = posixpath.normpath(posixpath.join("/xl", attributes["Target"].lower()))
            self._part_by_id[attributes["Id"]] = path.lstrip("/").replace("xl/xl/", "xl/")

    def _on_workbook_tag(self, tag: str, attributes: Attributes) -> None:
        """Record the date epoch or a sheet. Skip chart sheets, and missing or reused parts."""
        tag = _strip_prefix(tag)
        if tag == "workbookPr" and attributes.get("date1904") in ("1", "true"):
            self.uses_1904_epoch = True
        elif tag == "sheet":
            part_id = next(value for key, value in attributes.items() if key.endswith(":id"))
            part = self._part_by_id.get(part_id, "")
            if part in self._unused_parts and "chartsheets/" not in part:
                self._unused_parts.remove(part)
                is_visible = attributes.get("state", "visible") == "visible"
                read_rows = partial(self._read_rows, part)
                self.sheets.append(Sheet(attributes["name"], is_visible, read_rows))
                check_sheet_count(len(self.sheets))

    @cached_property
    def shared_strings(self) -> list[str]:
        """The string table that text cells index into. Raises LimitError if it is too large."""
        strings: list[str] = []
        collector, byte_count = _TextCollector(), 0

        def on_end(tag: str) -> None:
            nonlocal byte_count
            collector.on_end(tag := _strip_prefix(tag))
            if tag == "si":
                strings.append(_decode_text(collector.pop_text()))
                byte_count += sys.getsizeof(strings[-1])
                check_text_size(2 * byte_count)  # The rows will hold a second copy.

        parser = XmlParser(
            lambda tag, _: collector.on_start(_strip_prefix(tag)), collector.on_text, on_end
        )
        self._parse_shared_part("xl/sharedstrings.xml", parser, _MAX_STRING_TAGS)
        return strings

    @cached_property
    def date_styles(self) -> set[str]:
        """The indexes of the cell styles that display a number as a date or a time of day."""
        is_date_format = dict.fromkeys(map(str, _DATE_FORMAT_IDS), True)
        styles: set[str] = set()
        section, style_count = "", 0

        def on_start(tag: str, attributes: Attributes) -> None:
            nonlocal section, style_count
            tag = _strip_prefix(tag)
            if tag in ("numFmts", "cellStyleXfs", "cellXfs", "dxfs"):
                section = tag
            elif (section, tag) == ("numFmts", "numFmt"):
                is_date_format[attributes["numFmtId"]] = _is_date_format(attributes["formatCode"])
            elif (section, tag) == ("cellXfs", "xf"):
                if is_date_format.get(attributes.get("numFmtId", "")):
                    styles.add(str(style_count))
                style_count += 1

        self._parse_shared_part("xl/styles.xml", XmlParser(on_start), _MAX_STYLE_TAGS)
        return styles

    def _parse_shared_part(self, name: str, parser: XmlParser, max_tag_count: int) -> None:
        try:
            self.archive.parse(name, parser, max_tag_count)
        except LimitError as error:  # No other sheet is worth trying.
            raise WorkbookError(f"The workbook can't be read. {error}") from None

    def _read_rows(self, part: str) -> Iterator[NumberedRow]:
        """Scan `part` for size limits and merges, then return an iterator over non-empty rows."""
        counter, merged_cells = (
            SheetCounter(b"row>", (b"</v>", b"</is>", b":v>", b":is>")),
            MergedCells(),
        )

        def scan_chunks() -> Iterator[bytes]:
            for chunk in self.archive.read_chunks(part):
                counter.feed(chunk)
                counter.check_limits()
                # The merges follow the rows, but are needed first.
                for letters, first_row, last_row in _MERGED_RANGE.findall(chunk):
                    merged_cells.add(_parse_column(letters.decode()), int(first_row), int(last_row))
                yield chunk

        self.archive.count_tags(scan_chunks())
        if not counter.row_count:
            return iter(())
        chunks = self.archive.read_chunks(part)
        return merged_cells.fill(_SheetParser(self).parse(chunks, counter.needed_bytes))


class _TextCollector:
    """Collects the text of <v> and <t> elements, without the phonetic guides in <rPh>."""

    def __init__(self) -> None:
        self._text = ""
        self._is_collecting = self._is_phonetic = False

    def on_start(self, tag: str) -> None:
        if tag == "is":  # An inline string supersedes a <v> before or after it.
            self._text = ""
        self._is_phonetic |= tag == "rPh"
        self._is_collecting = not self._is_phonetic if tag == "t" else tag == "v" and not self._text

    def on_text(self, text: str) -> None:
        if self._is_collecting and len(self._text) < MAX_CELL_LENGTH:
            self._text += text

    def on_end(self, tag: str) -> None:
        self._is_collecting = False
        if tag == "rPh":
            self._is_phonetic = False

    def pop_text(self) -> str:
        text, self._text = self._text, ""
        return text


class _SheetParser:
    def __init__(self, workbook: XlsxWorkbook) -> None:
        self._workbook = workbook
        self._strings, self._date_styles = workbook.shared_strings, workbook.date_styles
        self._collector = _TextCollector()
        self._finished_rows: list[NumberedRow] = []
        self._row: list[str] = []
        self._cell: Attributes = {}
        # A row or a cell with no address follows the previous one.
        self._row_number, self._column_index = 0, -1

    def parse(self, chunks: Iterator[bytes], needed_bytes: int) -> Iterator[NumberedRow]:
        parser = XmlParser(self._on_start, self._collector.on_text, self._on_end)
        return parser.stream(chunks, self._finished_rows, needed_bytes)

    def _on_start(self, tag: str, attributes: Attributes) -> None:
        """Handle a start tag: begin a row or a cell, or pass the tag to the text collector."""
        if ":" in tag:
            tag = _strip_prefix(tag)
        if tag == "c":
            self._cell, letters = attributes, attributes.get("r", "").rstrip("0123456789")
            self._column_index = _parse_column(letters) if letters else self._column_index + 1
        elif tag == "row":
            # Row numbers must increase, since they identify the rows.
            self._row_number = max(int(attributes.get("r", 0)), self._row_number + 1)
            self._column_index = -1
        else:
            self._collector.on_start(tag)

    def _on_end(self, tag: str) -> None:
        """Handle an end tag: store the current cell or row, unless it is empty."""
        if ":" in tag:
            tag = _strip_prefix(tag)
        if tag == "c":
            if (text := self._collector.pop_text()) and (value := self._format_value(text)):
                set_cell(self._row, self._column_index, value)
        elif tag != "row":
            self._collector.on_end(tag)
        elif self._row:
            check_size(0, len(self._row), LIMIT_MARGIN)
            self._finished_rows.append((self._row_number, self._row))
            self._row = []

    def _format_value(self, text: str) -> str:
        """Convert the raw `text` of the current cell by its type and style. An error gives ""."""
        match self._cell.get("t", "n"):
            case "n" if self._cell.get("s", "0") in self._date_styles:
                return format_serial_date(float(text), self._workbook.uses_1904_epoch)
            case "n":
                try:
                    return format_number(float(text))
                except ValueError:  # Some writers omit the type of a formula's text result.
                    return _decode_text(text)
            case "s":
                return self._strings[int(text)]
            case "b":
                return str(text not in ("0", "false"))
            case "e":  # An error, such as #DIV/0!.
                return ""
        return _decode_text(text)


def _strip_prefix(tag: str) -> str:
    return tag.rpartition(":")[2]


def _decode_text(text: str) -> str:
    """Return the cell for `text`, in which Excel writes a control character as _x000D_."""
    if "_x" in text:
        text = _ESCAPED_CHARACTER.sub(lambda match: chr(int(match[1], 16)), text)
    return format_text(text)


def _is_date_format(code: str) -> bool:
    """Return whether a number format shows a date or a time. [h]:mm, a duration, is a number."""
    code = code[:255].lower().partition(";")[0]
    is_duration = re.search(r"\[(h+|m+|s+)\]", code)
    return not is_duration and bool(re.search("[dmyhs]", _FORMAT_LITERAL.sub("", code)))


@lru_cache(maxsize=512)
def _parse_column(letters: str) -> int:
    """Return a column's index: 0 for A, 25 for Z and 26 for AA."""
    if not (len(letters) <= 3 and letters.isascii() and letters.isalpha()):
        raise ValueError(f"Invalid column {letters[:10]!r}.")
    number = 0
    for letter in letters.upper():
        number = number * 26 + ord(letter) - ord("A") + 1
    return number - 1
