"""Parse formatted numbers, such as 1,234.5 and 1.234,5 and 1 234,5 and $12 and 7% and (3)."""

import math
import re
from itertools import compress

import numpy as np

from knnviz.cancellation.checkpoints import yield_to_scheduler
from knnviz.core.arrays import Floats

MISSING_MARKERS = frozenset({"", "?", "n/a", "#n/a", "nan", "null", "<na>", "<null>", "\\n"})
# These mean "missing" among numbers, but could be a category's real name.
MISSING_NUMBER_MARKERS = MISSING_MARKERS | {
    "na",
    "n.a.",
    "none",
    "missing",
    "-",
    "--",
    "–",
    "—",
    ".",
    "..",
}

# Marks a workbook's numeric cell, such as 1.234, to which no decimal mark applies.
NUMERIC_CELL_PREFIX = "\x01"

_FULL_WIDTH = {code + 0xFEE0: code for code in b"0123456789+-.,"}
_TO_ASCII = _FULL_WIDTH | {ord("−"): ord("-")}
# Formatting around a number, and its replacement. \0 is before and after each cell.
_SUBSTITUTIONS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"\0(?:'|=\")", "\0"),  # Spreadsheets keep a number as text with '12 or ="12".
        (r"\"(?=\0)|[$€£¥₹] ?", ""),
        (r"['’ ](?<=\d.)(?=\d{3}(?!\d))", ""),  # 1 234 and 1'234
        (r" (?=[\0%)])", ""),
        (r"%(?=\)?\0)", "e-2"),
        (r"\0\( ?([\d.,e-]++)\)(?=\0)", "\0-\\1"),  # Accountants write a loss as (3) or 3-.
        (r"\0([\d.,]++)-(?=\0)", "\0-\\1"),
    ]
]
_TO_SHAPE = str.maketrans("23456789", "11111111")
_PATTERNS = {
    mark: re.compile(
        rf"[-+]?(?:(?:[1-9]\d{{0,2}}(?:[{group}]\d{{2,3}})*[{group}]\d{{3}}|\d++)(?:[{mark}]\d*+)?"
        rf"|[{mark}]\d++)(?:[eE][-+]?\d++)?",
        re.ASCII,
    )
    for mark, group in (".,", ",.")
}
_BATCH_SIZE = 4_000


def parse_number(cell: str, mark: str) -> float:
    """Return the value of `cell` with `mark` as the decimal mark, or NaN.

    >>> parse_number("1,234.5", "."), parse_number("1.234,5 €", ",")
    (1234.5, 1234.5)
    >>> parse_number("7%", "."), parse_number("1,5", ".")
    (0.07, nan)
    """
    stripped = _strip_formatting(cell)
    value = (
        float(_to_float_syntax(stripped, mark)) if _PATTERNS[mark].fullmatch(stripped) else math.nan
    )
    return value if math.isfinite(value) else math.nan


def parse_by_decimal_mark(cells: list[str]) -> dict[str, Floats]:
    """Return `cells` as floats for each decimal mark, "." and ",": a batched `parse_number`."""
    values = {mark: np.full(len(cells), np.nan) for mark in ".,"}
    for start in range(0, len(cells), _BATCH_SIZE):
        yield_to_scheduler()
        text = _strip_formatting("\0".join(cells[start : start + _BATCH_SIZE]))
        # 12.5 and 73.9 have the same shape, 11.1, so one regex match validates both.
        shapes = text.translate(_TO_SHAPE).split("\0")
        distinct_shapes = set(shapes)
        for mark, pattern in _PATTERNS.items():
            if readable := set(filter(pattern.fullmatch, distinct_shapes)):
                is_readable = list(map(readable.__contains__, shapes))
                numbers = compress(_to_float_syntax(text, mark).split("\0"), is_readable)
                values[mark][start + np.flatnonzero(is_readable)] = list(map(float, numbers))
    if NUMERIC_CELL_PREFIX in "".join(cells):
        is_stored = [cell.startswith(NUMERIC_CELL_PREFIX) for cell in cells]
        stored = [float(cell[1:]) for cell in compress(cells, is_stored)]
        values["."][is_stored] = values[","][is_stored] = stored
    for column in values.values():
        column[np.isinf(column)] = np.nan
    return values


def is_number(cell: str) -> bool:
    stripped = _strip_formatting(cell)
    return cell.startswith(NUMERIC_CELL_PREFIX) or any(
        pattern.fullmatch(stripped) for pattern in _PATTERNS.values()
    )


def _strip_formatting(cells: str) -> str:
    """Strip currency signs, percent signs and the like from one cell, or NUL-separated cells."""
    text = " ".join(f"\0{cells}\0".split()).replace("\0 ", "\0")
    if not text.isascii():
        text = text.translate(_TO_ASCII)
    for pattern, replacement in _SUBSTITUTIONS:
        text = pattern.sub(replacement, text)
    return text[1:-1]


def _to_float_syntax(text: str, mark: str) -> str:
    return text.replace(",", "") if mark == "." else text.replace(".", "").replace(",", ".")
