"""Orange's headers: rows of types and roles under the names, or prefixes such as `cD#name`."""

import re
from dataclasses import replace

import numpy as np

from knnviz.data.reading.cells import Cells, Declarations

_TYPE_WORDS = {
    "continuous": "numbers",
    "numeric": "numbers",
    "discrete": "categories",
    "categorical": "categories",
    "string": "categories",
    "text": "categories",
    "time": None,  # Dates, times of day or seconds.
}
_TYPES = _TYPE_WORDS | {
    "c": "numbers",
    "n": "numbers",
    "d": "categories",
    "s": "categories",
    "t": None,
}
_TARGET_ROLES = {"class", "c"}
_IGNORED_ROLES = {"meta", "m", "ignore", "i", "weight", "w"}
_PREFIXED_NAME = re.compile(r"(?!#)([cimw]?)([CNDST]?)([cimw]?)#(\S.*)")


def apply_orange_header(cells: Cells) -> Cells:
    """Move an Orange header from the rows of `cells` into its `declared`, if there is one."""
    header = _parse_header_rows(cells) or _parse_prefixed_names(cells)
    if header is None:
        return cells
    declared, row_count = header
    if row_count == len(cells.rows):
        raise ValueError("The file has no rows of data.")
    return replace(
        cells,
        rows=cells.rows[row_count:],
        row_numbers=cells.row_numbers[row_count:],
        lengths=cells.lengths[row_count:],
        widths=cells.widths[row_count:],
        filled_counts=cells.filled_counts[row_count:],
        declarations=declared,
    )


def _parse_header_rows(cells: Cells) -> tuple[Declarations, int] | None:
    """Return the declarations of a multi-row header, and how many rows of `cells` it takes."""
    names = cells.get_row(0)
    # A blank line of types or roles is not among the rows.
    offsets = (cells.row_numbers[:3] - cells.row_numbers[0]).tolist()
    types, third_row = (
        cells.get_row(offsets.index(offset)) if offset in offsets else [""] * len(names)
        for offset in (1, 2)
    )
    # A type may also be the list of a column's categories.
    if not all(kind in _TYPES or " " in kind or not kind for kind in types):
        return None
    roles = [set(_split_words(cell)) for cell in third_row]
    flags = {word for role in roles for word in role if "=" not in word}
    if flags <= _TARGET_ROLES | _IGNORED_ROLES:
        # Single letters could be data, so they count only with tabs and an empty role.
        has_word = bool(_TYPE_WORDS.keys() & types) or "class" in flags
        has_letters = cells.separator == "\t" and bool(_TYPES.keys() & types) and not all(roles)
        row_count = int(np.searchsorted(offsets, 3))
        return (
            (_build_declarations(names, types, roles), row_count)
            if has_word or has_letters
            else None
        )
    if _TYPE_WORDS.keys() >= set(types) and _TYPE_WORDS.keys().isdisjoint(third_row):
        return _build_declarations(names, types, []), 2  # The row of roles is omitted.
    return None


def _parse_prefixed_names(cells: Cells) -> tuple[Declarations, int] | None:
    """Return the declarations of a one-row header, and 1 as its row count."""
    names = cells.get_row(0)
    matches = [_PREFIXED_NAME.fullmatch(name) for name in names]
    if not any(matches):
        return None
    # A note such as C#4 is a value, not a name.
    if any(match and match[4].isdecimal() for match in matches):
        return None
    types = [match[2].lower() if match else "" for match in matches]
    roles = [{match[1], match[3]} if match else set() for match in matches]
    names = [match[4] if match else name for match, name in zip(matches, names, strict=True)]
    return _build_declarations(names, types, roles), 1


def _build_declarations(names: list[str], types: list[str], roles: list[set[str]]) -> Declarations:
    """Build the column declarations from the `names`, `types` and `roles` of an Orange header."""
    categories = {
        index: frozenset(_split_words(kind)) for index, kind in enumerate(types) if " " in kind
    }
    return Declarations(
        "Orange",
        names,
        ["categories" if " " in kind else _TYPES.get(kind) for kind in types],
        target=next((index for index, role in enumerate(roles) if role & _TARGET_ROLES), None),
        ignored=[index for index, role in enumerate(roles) if role & _IGNORED_ROLES],
        categories=categories,
    )


def _split_words(cell: str) -> list[str]:
    """Split `cell` at each space that no backslash escapes."""
    return [word.replace("\\ ", " ") for word in re.split(r"(?<!\\) ", cell) if word]
