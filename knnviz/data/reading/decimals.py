"""Infer whether 1.234 and 1,234 have a decimal mark or a thousands separator."""

from itertools import compress

from knnviz.cancellation.checkpoints import yield_to_scheduler
from knnviz.data.reading.columns import RawColumn


def infer_decimal_mark(columns: dict[str, RawColumn], separator: str | None) -> tuple[str, str]:
    """Return the file's default decimal mark, and a message if it is ambiguous (or else "")."""
    columns = {name: column for name, column in columns.items() if column.is_numeric}
    if evidence := sum(column.point_evidence for column in columns.values()):
        return "." if evidence > 0 else ",", ""
    ambiguous = {n: c for n, c in columns.items() if c.is_ambiguous.any() and not c.point_evidence}
    # Spreadsheets show 32.000 for a round sum. Measurements seldom all end in two zeros.
    all_round = separator not in (",", " ") and all(map(_ends_in_zeros, ambiguous.values()))
    for name, column in ambiguous.items():
        yield_to_scheduler()
        index = int(column.is_ambiguous.argmax())
        example = column.get_distinct_cells()[index]
        if "," in example:
            is_ambiguous = separator != ","
        else:
            is_ambiguous = (
                separator == ";" or "€" in example or all_round or _suggests_thousands(column)
            )
        if is_ambiguous:
            readings = " or ".join(f"{column.values_by_mark[mark][index]:g}" for mark in ".,")
            return ".", f'In "{name}", {example} is ambiguous: it could be {readings}.'
    return ".", ""


def _ends_in_zeros(column: RawColumn) -> bool:
    return all(
        cell.endswith("00") for cell in compress(column.get_distinct_cells(), column.is_ambiguous)
    )


def _suggests_thousands(column: RawColumn) -> bool:
    """Return whether numbers with no mark suggest thousands separators: 900 beside 32.000."""
    cells = column.get_distinct_cells()
    has_no_mark = [cell.lstrip("-").isdecimal() for cell in cells]
    unmarked = abs(column.values_by_mark["."][column.is_number & has_no_mark])
    # If 32.000 had three decimals, 90 would be written with three too.
    has_zeros = any(cell.endswith("00") for cell in compress(cells, column.is_ambiguous))
    return bool((unmarked >= 100).any() or (has_zeros and unmarked.any()))
