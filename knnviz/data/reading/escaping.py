"""The apostrophe that marks a CSV cell as literal text, on export and on import."""

import re
from functools import lru_cache

from knnviz.data.reading.numbers import MISSING_MARKERS

_PLAIN_NUMBER = re.compile(r"[-+]?[\d.]+")
# Where the list separator is a semicolon, a spreadsheet starts a cell after each one.
_CELL_START = r"(^|[;\t\r\n])"
# Leading apostrophes count as part of a formula, so that escaping is reversible.
_FORMULA = r"(?=[\s\"']*[-+=@])"
_UNESCAPED_FORMULA = re.compile(_CELL_START + _FORMULA)
_ESCAPED_FORMULA = re.compile(f"{_CELL_START}'{_FORMULA}")
_RAW_FORMULA = re.compile(_CELL_START + r"(?=[\s\"]*[-+=@])")
_SIGNED_NUMBER = re.compile(r"[-+][\d., ]*+(?:[eE][-+]?\d++)?%?")


@lru_cache(maxsize=4096)
def escape_cell(text: str) -> str:
    """Insert an apostrophe wherever `text` would be read as a formula or a missing value.

    >>> escape_cell("=1+1"), escape_cell("-1"), escape_cell("a;@b"), escape_cell("null")
    ("'=1+1", '-1', "a;'@b", "'null")
    """
    if _PLAIN_NUMBER.fullmatch(text):
        return text
    if _is_missing_marker(text):
        return f"'{text}"
    return _UNESCAPED_FORMULA.sub(r"\1'", text)


def escape_raw_cell(text: str) -> str:
    """Escape the formulas in a file's cell. Numbers, missing values and escaped text are unchanged.

    >>> [escape_raw_cell(text) for text in ("=1+1", "'=1+1", "-1,5e-3", "?")]
    ["'=1+1", "'=1+1", '-1,5e-3', '?']
    """
    return text if _SIGNED_NUMBER.fullmatch(text) else _RAW_FORMULA.sub(r"\1'", text)


def unescape_cell(text: str) -> str:
    """Remove the apostrophes that `escape_cell` inserts."""
    if "'" not in text:
        return text
    if _is_missing_marker(text):
        return text[1:]
    return _ESCAPED_FORMULA.sub(r"\1", text)


def _is_missing_marker(text: str) -> bool:
    marker = text.lstrip("'").lower()
    return marker != "" and marker in MISSING_MARKERS
