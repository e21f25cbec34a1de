"""Excel's old .xls. xlrd loads one sheet at a time, and only the cells that it has."""

import io
import struct
from collections.abc import Iterator
from functools import partial
from typing import Any

import xlrd

from knnviz.cancellation.checkpoints import yield_to_scheduler
from knnviz.data.limits import MAX_FILE_CELLS
from knnviz.data.reading.cells import LimitError, NumberedRow
from knnviz.data.reading.workbooks.sheet import (
    MergedCells,
    Sheet,
    check_sheet_count,
    format_number,
    format_serial_date,
    format_text,
)

_END_OF_SHEET = 0x000A
# These records start with a row index and a column index.
_CELL_RECORDS = {0x0006, 0x00D6, 0x00FD, 0x0201, 0x0203, 0x0204, 0x0205, 0x0206, 0x027E, 0x0406}
_CELL_RUN_RECORDS = {0x00BD, 0x00BE}  # These end with their last column index.
_read_pair = struct.Struct("<HH").unpack_from


def list_xls_sheets(data: bytes) -> list[Sheet]:
    """List the sheets of the .xls file `data`, hidden ones included, without reading their rows."""
    book = xlrd.open_workbook(
        file_contents=data,
        logfile=io.StringIO(),  # Otherwise xlrd logs to stdout.
        formatting_info=True,  # For merged cells.
        on_demand=True,
        ragged_rows=True,
    )
    check_sheet_count(book.nsheets)
    # The public way to ask whether a sheet is hidden loads it first.
    states = zip(book.sheet_names(), book._sheet_visibility, strict=True)
    return [Sheet(name, not hidden, partial(_read_rows, book, name)) for name, hidden in states]


def _check_cell_count(book: Any, name: str) -> None:
    """Raise LimitError before xlrd pads each row of a sheet up to its last cell."""
    data, position = book.mem, book._sh_abs_posn[book.sheet_names().index(name)]
    widths, cell_count = [0] * 2**16, 0
    while (header := _read_pair(data, position))[0] != _END_OF_SHEET:
        start, position = position + 4, position + 4 + header[1]
        if header[0] in _CELL_RECORDS or header[0] in _CELL_RUN_RECORDS:
            row, column = _read_pair(data, start)
            if header[0] in _CELL_RUN_RECORDS:
                column = _read_pair(data, position - 4)[1]
            if column >= widths[row]:
                cell_count += column + 1 - widths[row]
                widths[row] = column + 1
    if cell_count > MAX_FILE_CELLS:
        raise LimitError(f"It spreads over more than the limit of {MAX_FILE_CELLS:,} cells.")


def _read_rows(book: Any, name: str) -> Iterator[NumberedRow]:
    """Check the cell count of sheet `name`, then return an iterator over its non-empty rows."""
    yield_to_scheduler()
    _check_cell_count(book, name)
    yield_to_scheduler()
    sheet, merged_cells = book.sheet_by_name(name), MergedCells()
    book.unload_sheet(name)
    for top, bottom, left, _ in sheet.merged_cells:
        merged_cells.add(left, top + 1, bottom)
    format_cell = partial(_format_cell, bool(book.datemode))
    return merged_cells.fill(
        (index + 1, list(map(format_cell, sheet.row_types(index), values, strict=True)))
        for index, values in enumerate(map(sheet.row_values, range(sheet.nrows)))
        if values.count("") < len(values)
    )


def _format_cell(uses_1904_epoch: bool, cell_type: int, value: Any) -> str:
    """Return an xlrd cell's `value` as text, or "" for an empty or error cell."""
    match cell_type:
        case xlrd.XL_CELL_NUMBER:
            return format_number(float(value))
        case xlrd.XL_CELL_TEXT:
            return format_text(value)
        case xlrd.XL_CELL_DATE:
            return format_serial_date(value, uses_1904_epoch)
        case xlrd.XL_CELL_BOOLEAN:
            return str(bool(value))
    return ""
