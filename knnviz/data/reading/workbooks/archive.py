"""Stream the zipped XML of .xlsx and .ods files, so that no part is held in memory whole."""

import io
import zipfile
from collections.abc import Callable, Iterable, Iterator
from typing import IO
from xml.parsers import expat

from knnviz.cancellation.checkpoints import yield_to_scheduler
from knnviz.data.reading.cells import LIMIT_MARGIN, LimitError, check_size

Attributes = dict[str, str]

MAX_UNPACKED_BYTES = 250 * 2**20  # Of all the parts that are read.
_MAX_PART_COUNT = 5_000
_MAX_TAG_COUNT = 25_000_000  # Start and end tags: a number takes 4, and a formula 6.
_MAX_METADATA_TAGS = 200_000
_MAX_TOKEN_BYTES = 2**20
_MAX_OPEN_TAGS = 10_000
_MAX_DISTINCT_NAMES = 10_000
_MAX_REMAINDER_BYTES = 2**18
_MAX_EMPTY_TAGS = 500_000  # In a sheet, beyond _MAX_TAGS_PER_VALUE for each value.
_MAX_TAGS_PER_VALUE = 200
_CHUNK_BYTES = 2**16
_TOKEN_TOO_LONG = f"It has an XML tag or text over the limit of {_MAX_TOKEN_BYTES >> 20} MB."


class Archive:
    """A workbook's zip file, with limits on its part count, unpacked size and XML tag count."""

    def __init__(self, data: bytes) -> None:
        if data.count(b"PK\x01\x02") > _MAX_PART_COUNT:  # This starts each directory entry.
            raise LimitError(f"The archive has more than the limit of {_MAX_PART_COUNT:,} parts.")
        self.zip = zipfile.ZipFile(io.BytesIO(data))
        self.parts = {part.filename.replace("\\", "/").lower(): part for part in self.zip.filelist}
        self._opened_sizes: dict[str, int] = {}
        self._tag_count = 0

    def open(self, name: str) -> IO[bytes]:
        """Open a part, unless that takes the parts opened so far over `MAX_UNPACKED_BYTES`."""
        part = self.parts[name]
        # zipfile bounds its output only for these two methods, and no spreadsheet uses another.
        if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise zipfile.BadZipFile(f"Unsupported compression method {part.compress_type}.")
        sizes = self._opened_sizes | {name: part.file_size}
        if sum(sizes.values()) > MAX_UNPACKED_BYTES:
            limit = f"the limit of {MAX_UNPACKED_BYTES >> 20} MB"
            raise LimitError(f"Unpacked, the workbook is larger than {limit}. Save it as CSV.")
        self._opened_sizes = sizes
        return self.zip.open(part)

    def read_chunks(self, name: str) -> Iterator[bytes]:
        with self.open(name) as stream:
            yield from read_chunks(stream, self.parts[name].file_size)

    def count_tags(self, chunks: Iterable[bytes], max_tag_count: int = _MAX_TAG_COUNT) -> None:
        """Raise LimitError if a part's `chunks`, or all parts so far, have too many tags."""
        tag_count = 0
        for chunk in chunks:
            tag_count += chunk.count(b"<")
            if tag_count > max_tag_count or self._tag_count + tag_count > _MAX_TAG_COUNT:
                limit = max_tag_count if tag_count > max_tag_count else _MAX_TAG_COUNT
                raise LimitError(f"Its XML has more than the limit of {limit:,} tags.")
        self._tag_count += tag_count

    def parse(self, name: str, parser: XmlParser, max_tag_count: int = _MAX_METADATA_TAGS) -> None:
        """Feed a whole part to `parser`, if the part exists."""
        if name in self.parts:
            self.count_tags(self.read_chunks(name), max_tag_count)
            list(parser.stream(self.read_chunks(name), []))


class XmlParser:
    """An incremental XML parser whose memory is bounded."""

    def __init__(
        self,
        on_start: Callable[[str, Attributes], object],
        on_text: Callable[[str], object] | None = None,
        on_end: Callable[[str], object] | None = None,
    ) -> None:
        self._parser = parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartDoctypeDeclHandler = _reject_doctype
        parser.StartElementHandler = on_start
        parser.CharacterDataHandler = on_text
        parser.EndElementHandler = on_end
        self._byte_count = self._open_tag_count = 0

    def feed(self, chunk: bytes) -> None:
        """Parse `chunk`. Raise LimitError for too long a token, deep nesting or too many names."""
        self._parser.Parse(chunk)
        self._byte_count += len(chunk)
        self._open_tag_count += chunk.count(b"<") - 2 * chunk.count(b"</") - chunk.count(b"/>")
        # Expat stores an unfinished token, each open tag, and each distinct name.
        if self._byte_count - self._parser.CurrentByteIndex > 2 * _MAX_TOKEN_BYTES:
            raise LimitError(_TOKEN_TOO_LONG)
        if self._open_tag_count > _MAX_OPEN_TAGS:
            raise LimitError(f"Its XML is nested deeper than the limit of {_MAX_OPEN_TAGS:,} tags.")
        if len(self._parser.intern) > _MAX_DISTINCT_NAMES:
            raise LimitError(f"Its XML has more than the limit of {_MAX_DISTINCT_NAMES:,} names.")

    def stream[Item](
        self, chunks: Iterable[bytes], output: list[Item], needed_bytes: int = MAX_UNPACKED_BYTES
    ) -> Iterator[Item]:
        """Parse a document. After each chunk, yield and clear the handlers' `output`.

        A long remainder after `needed_bytes`, such as a million formatted rows, is skipped.
        """
        for chunk in chunks:
            if self._byte_count > needed_bytes + _MAX_REMAINDER_BYTES:
                return
            self.feed(chunk)
            yield from output
            output.clear()
        self._parser.Parse(b"", True)
        yield from output


def read_chunks(stream: IO[bytes], byte_count: int) -> Iterator[bytes]:
    """Yield the next `byte_count` bytes of `stream`, in chunks that each hold only whole tags."""
    remainder = b""
    while byte_count > 0 and (block := stream.read(min(_CHUNK_BYTES, byte_count))):
        yield_to_scheduler()
        byte_count -= len(block)
        block = remainder + block
        end = max(block.rfind(b"<"), 0)
        remainder = block[end:]
        if len(remainder) > _MAX_TOKEN_BYTES:
            raise LimitError(_TOKEN_TOO_LONG)
        yield block[:end]
    yield remainder


class SheetCounter:
    """Counts a sheet's non-empty rows and cells in raw XML, much faster than parsing it."""

    def __init__(self, row_end: bytes, markers: tuple[bytes, ...]) -> None:
        """A value has one of `markers`. The first that occurs in a chunk counts its cells."""
        self._row_end, self._markers = row_end, markers
        self._has_value = False  # In the row that the last chunk left unfinished.
        self.row_count = self._cell_count = self._byte_count = self._tag_count = 0
        self.needed_bytes = self._needed_tags = 0  # Up to the last non-empty row.

    def feed(self, chunk: bytes) -> None:
        """Add the tags, cells and non-empty rows of `chunk`, the next XML bytes, to the counts."""
        self._byte_count += len(chunk)
        self._tag_count += chunk.count(b"<")
        cell_count = next(filter(None, map(chunk.count, self._markers)), 0)
        if not (cell_count or self._has_value):
            return
        self._cell_count += cell_count
        rows = chunk.split(self._row_end)
        has_values = [False] * len(rows)
        for marker in self._markers:
            has_values = [
                has_value or marker in row for has_value, row in zip(has_values, rows, strict=True)
            ]
        has_values[0] |= self._has_value
        self._has_value = has_values.pop()
        if any(has_values):
            self.row_count += sum(has_values)
            self.needed_bytes, self._needed_tags = self._byte_count, self._tag_count

    def check_limits(self) -> None:
        """Raise LimitError if the sheet so far is too large, or has too many tags per value."""
        check_size(self.row_count, self._cell_count // (self.row_count + 1), LIMIT_MARGIN)
        value_count = max(self._cell_count, self.row_count)
        if self._needed_tags > _MAX_EMPTY_TAGS + _MAX_TAGS_PER_VALUE * value_count:
            raise LimitError(
                f"Its XML has more than the limit of {_MAX_TAGS_PER_VALUE} tags for each value. "
                "Clear the formats of its empty cells, or save it as CSV."
            )


def _reject_doctype(*details: object) -> None:
    """Raise ExpatError: no spreadsheet writes a DOCTYPE, whose entities can expand endlessly."""
    raise expat.ExpatError
