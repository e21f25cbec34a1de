"""Select a workbook's sheet, and collect its cells."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from knnviz.cancellation.checkpoints import JobCancelledError
from knnviz.data.reading.cells import Cells, LimitError, NumberedRow, collect_cells
from knnviz.data.reading.workbooks.archive import Archive
from knnviz.data.reading.workbooks.ods import OdsWorkbook
from knnviz.data.reading.workbooks.sheet import Sheet, WorkbookError
from knnviz.data.reading.workbooks.xls import list_xls_sheets
from knnviz.data.reading.workbooks.xlsx import WORKBOOK_PART, XlsxWorkbook

_ZIP_SIGNATURE, _OLE_SIGNATURE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_MAX_SEARCHED_CELLS = 100_000  # No further sheet is tried as the default after this many.
_MAX_ROW_NUMBER = 2**24  # LibreOffice's largest sheet


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP_SIGNATURE, _OLE_SIGNATURE))


def read_workbook(data: bytes, sheet_key: str | int | None) -> Cells:
    """Read the sheet whose name or index is `sheet_key`, or by default the likeliest one."""
    try:
        sheets = _list_sheets(data)
        if sheet_key is None:
            cells = _read_default_sheet(sheets)
        else:
            cells = _read_chosen_sheet(_find_sheet(sheets, sheet_key))
    except LimitError, WorkbookError, JobCancelledError:
        raise
    except Exception as error:  # The zip, XML and workbook readers each have errors of their own.
        raise ValueError("The workbook is damaged, or protected by a password.") from error
    return replace(cells, sheets=tuple(sheet.name for sheet in sheets))


def _list_sheets(data: bytes) -> list[Sheet]:
    """List the sheets of an .xls, .xlsx or .ods file. Raise WorkbookError for other archives."""
    if data.startswith(_OLE_SIGNATURE):
        return list_xls_sheets(data)
    archive = Archive(data)
    if WORKBOOK_PART in archive.parts:
        return XlsxWorkbook(archive).sheets
    if "mimetype" in archive.parts and b"spreadsheet" in archive.open("mimetype").read(100):
        return OdsWorkbook(archive).sheets
    raise WorkbookError("This archive is not a workbook. Save it as .xlsx, .ods or CSV.")


def _find_sheet(sheets: list[Sheet], sheet_key: str | int) -> Sheet:
    """Return the first sheet whose index or name is `sheet_key`, or raise WorkbookError."""
    for index, sheet in enumerate(sheets):
        if sheet_key in (index, sheet.name):
            return sheet
    names = ", ".join(sheet.name for sheet in sheets)
    raise WorkbookError(f"The workbook has no sheet {sheet_key!r}, only {names}.")


def _read_chosen_sheet(sheet: Sheet) -> Cells:
    if cells := _collect_sheet(sheet, sheet.read_rows()):
        return cells
    raise WorkbookError(f'The sheet "{sheet.name}" is empty.')


def _collect_sheet(sheet: Sheet, rows: Iterable[NumberedRow]) -> Cells | None:
    """Return the cells in the `rows` of `sheet`, or None if all are blank."""
    rows = iter(rows)
    first = next(((number, row) for number, row in rows if any(map(str.strip, row))), None)
    if first is None:
        return None
    cells = collect_cells(chain([first], rows))
    if cells.row_numbers[-1] > _MAX_ROW_NUMBER:
        raise ValueError(f"Invalid row number {cells.row_numbers[-1]}.")
    # Unlike a line of text, a sheet's row is never too short.
    return replace(cells, sheet=sheet.name, lengths=np.full_like(cells.widths, cells.widths.max()))


def _read_default_sheet(sheets: list[Sheet]) -> Cells:
    """Read the first visible sheet that fits the limits and isn't a cover or a page of notes."""
    candidates: list[Cells] = []
    errors = []
    cell_count = 0

    def count_cells(rows: Iterable[NumberedRow]) -> Iterator[NumberedRow]:
        nonlocal cell_count
        for number, row in rows:
            cell_count += len(row)
            yield number, row

    for sheet in [sheet for sheet in sheets if sheet.is_visible] or sheets:
        try:
            if cells := _collect_sheet(sheet, count_cells(sheet.read_rows())):
                candidates.append(cells)
        except LimitError as error:
            errors.append(f'The sheet "{sheet.name}" can\'t be read. {error}')
        if cell_count >= _MAX_SEARCHED_CELLS:
            break
    if errors and not any(len(cells.rows) > 1 and cells.widths.max() > 1 for cells in candidates):
        raise LimitError(errors[0])
    if not candidates:
        raise WorkbookError(f'The sheet "{sheets[0].name}" is empty.')
    largest_area = max(map(_compute_area, candidates))
    chosen = next(cells for cells in candidates if _compute_area(cells) >= largest_area / 5)
    return replace(chosen, notes=tuple(errors[:3]))


def _compute_area(cells: Cells) -> int:
    return len(cells.rows) * int(cells.widths.max())
