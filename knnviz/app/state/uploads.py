"""An uploaded file and its parsed table, kept compressed while the visitor chooses the columns."""

# The first screen doesn't need pandas.
__lazy_modules__ = ["knnviz.data.new_rows", "knnviz.data.reading.table"]

import os
import weakref
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

from knnviz.data.column_matching import Schema
from knnviz.data.compressed import Compressed, count_compressed_bytes
from knnviz.data.new_rows import NewRows, read_new_rows
from knnviz.data.reading.table import ReadOptions, Table, parse_table

LARGE_FILE_BYTES = 200_000  # A smaller file is read without queuing.
SERVER_FULL_MESSAGE = "The server is full of other visitors' tables. Try again in a few minutes."
_MAX_TOTAL_BYTES = int(os.environ.get("KNNVIZ_TABLES_MB", "260")) * 10**6
_ZIP_RATIO = 10  # A workbook's approximate compression ratio.
_MEMORY_PER_FILE_BYTE = 1.5  # The file and its table, both compressed.

_TYPE_BY_DTYPE_KIND = {"i": "numbers", "f": "numbers", "M": "dates"}

_unread_uploads: weakref.WeakSet[Upload] = weakref.WeakSet()


def check_capacity(size: int) -> None:
    """Raise ValueError if a file of `size` bytes would exceed the server's memory for tables."""
    pending_bytes = size + sum(upload.size for upload in list(_unread_uploads))
    if (
        size > LARGE_FILE_BYTES
        and count_compressed_bytes() + _MEMORY_PER_FILE_BYTE * pending_bytes > _MAX_TOTAL_BYTES
    ):
        raise ValueError(SERVER_FULL_MESSAGE)


@dataclass(frozen=True)
class _Content:
    data: bytes


class Upload:
    """A file's bytes, and the result of parsing them. Raises ValueError if the server is full."""

    def __init__(self, data: bytes) -> None:
        check_capacity(len(data))
        self.size = len(data)
        self.is_large = len(data) * (_ZIP_RATIO if data.startswith(b"PK") else 1) > LARGE_FILE_BYTES
        # From the last successful read, for the menus that can correct a failed one.
        self.sheets: tuple[str, ...] = ()
        self.types: dict[str, str] = {}
        self.has_error = False
        self._content: _Content | Compressed[_Content] = _Content(data)
        self._read_arguments: tuple[dict[str, Any], Schema | None] | None = None
        self._result: Compressed[Any] | ValueError | None = None
        # For new rows: the key of the last fit that predicted them, and its `NewPredictions`.
        self.predictions: tuple[Hashable, Compressed[Any]] | None = None
        _unread_uploads.add(self)

    @property
    def should_keep(self) -> bool:
        """Whether to keep it after the dialog closes. The browser can resend a large file."""
        return not self.is_large

    def is_read(self, options: dict[str, Any], schema: Schema | None = None) -> bool:
        """Return whether the last call of `read` had these arguments."""
        return self._read_arguments == (options, schema)

    def read(self, options: dict[str, Any], schema: Schema | None = None) -> None:
        """Parse the file with `options`, the fields of `ReadOptions`. Store the result or error.

        With a `schema`, the file is read as new rows for the model that has those columns.
        """
        if isinstance(self._content, _Content):
            self._content = Compressed(self._content)
        try:
            data, read_options = self._content.value.data, ReadOptions(**options)
            new_rows = read_new_rows(data, read_options, schema) if schema else None
            table = new_rows.table if new_rows else parse_table(data, read_options)
        except ValueError as error:
            self._result, self.has_error = type(error)(str(error)), True
        else:
            self.sheets = table.sheets
            cell_count = new_rows.X.size if new_rows else table.frame.size
            self.is_large |= cell_count > LARGE_FILE_BYTES  # A small file may unpack to this.
            self.types = {
                str(name): _TYPE_BY_DTYPE_KIND.get(dtype.kind, "categories")
                for name, dtype in table.frame.dtypes.items()
            }
            self._result, self.has_error = Compressed(new_rows or table), False
        self._read_arguments, self.predictions = (options, schema), None
        _unread_uploads.discard(self)

    def get_result(self) -> Table | ValueError:
        """Return the table from the last call of `read`, or the error that it raised."""
        assert self._result is not None
        result = self._result if isinstance(self._result, ValueError) else self._result.value
        return result if isinstance(result, Table | ValueError) else result.table

    def get_new_rows(self) -> NewRows:
        """Return the rows from the last call of `read`, which must have succeeded with a schema."""
        assert isinstance(self._result, Compressed)
        return self._result.value
