"""Weka's ARFF and KEEL's variant of it: a list of attributes, then rows, which may be sparse."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain

from knnviz.data.limits import MAX_NAME_LENGTH
from knnviz.data.reading.cells import Cells, Declarations, NumberedRow, check_size, collect_cells
from knnviz.data.reading.escaping import escape_cell
from knnviz.data.reading.lines import LineReader

_COMMENT = r"%[^\r\n]*+"
_QUOTED = r"""'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+\""""
_START = re.compile(rf"(?:\s++|{_COMMENT})*+@relation\s", re.IGNORECASE)
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]++)\s*+(\S.*)", re.IGNORECASE)
_KEEL_ROLE = re.compile(r"@(input|output)s?\s++(.*)", re.IGNORECASE)
# An unclosed quote takes the rest of the line, so that no character is scanned many times.
_TOKEN = re.compile(rf"""{_QUOTED}|[%'"].*|[^\s,{{}}%]+""")
_VALUE = rf"""(?:{_QUOTED}|[^\s,{{}}%'"][^\s,{{}}%]*+)"""
# Pairs of an index and a value, then an optional weight and an optional comment.
_SPARSE_ROW = re.compile(
    rf"\{{((?:[\s,]*+{_VALUE}\s++{_VALUE})*+)[\s,]*+\}}"
    rf"[\s,]*+(?:\{{[^{{}}]*+\}}\s*+)?(?:{_COMMENT})?"
)
_SPECIAL_CHARACTER = re.compile(r"""['"%{]""")
_ESCAPE_SEQUENCE = re.compile(r"\\(.)")
_ESCAPED_CHARACTERS = {"n": "\n", "r": "\r", "t": "\t"}
_MAX_HEADER_LENGTH = 1_000_000  # characters, without comment lines


@dataclass(frozen=True)
class _Attribute:
    name: str
    type: str | None
    categories: tuple[str, ...] = ()
    day_first: bool | None = None


def is_arff(text: str) -> bool:
    return bool(_START.match(text))


def read_arff(text: str) -> Cells:
    """Parse ARFF `text` into its data cells and declared columns. Raise ValueError if malformed."""
    lines = _iterate_lines(text)
    attributes, roles = _parse_header(lines)
    # A sparse row omits zeros, and a nominal attribute's zero is its first category.
    defaults = [next(iter(attribute.categories), "0") for attribute in attributes]
    rows = (_parse_row(number, line, defaults) for number, line in lines)
    first = next(rows, None)
    if first is None:
        raise ValueError("The file has no rows of data.")
    return replace(
        collect_cells(chain([first], rows)), declarations=_build_declarations(attributes, roles)
    )


def _iterate_lines(text: str) -> Iterator[tuple[int, str]]:
    lines = LineReader(text, blank=_COMMENT)
    while lines.start_row():
        yield lines.row_number, next(lines).strip()


def _parse_header(
    lines: Iterator[tuple[int, str]],
) -> tuple[list[_Attribute], dict[str, list[str]]]:
    """Consume `lines` up to @data. Return the attributes, and KEEL's names by role."""
    next(lines)  # @relation
    attributes: list[_Attribute] = []
    roles: dict[str, list[str]] = {}
    length = 0
    for number, line in lines:
        if line.lower().startswith("@data"):
            break
        length += len(line)
        if length > _MAX_HEADER_LENGTH:
            raise ValueError(f"The header is over the limit of {_MAX_HEADER_LENGTH:,} characters.")
        if role := _KEEL_ROLE.match(line):
            roles.setdefault(role[1].lower(), []).extend(_split_list(role[2]))
        elif (match := _ATTRIBUTE.match(line)) and not match[2].lower().startswith("relational"):
            check_size(0, len(attributes) + 1)
            attributes.append(_parse_attribute(_unquote(match[1]), match[2]))
        else:
            raise ValueError(f"Row {number} of the ARFF file is not a plain @attribute or @data.")
    return attributes, roles


def _parse_attribute(name: str, declaration: str) -> _Attribute:
    """Parse the type `declaration` of an @attribute. An unknown type is read as categories."""
    if declaration.lower().startswith(("numeric", "real", "integer")):
        return _Attribute(name, "numbers")
    if declaration.lower().startswith("date"):
        date_format = next(iter(_tokenize(declaration[4:])), "yyyy-MM-dd")
        if "y" not in date_format:  # A time of day.
            return _Attribute(name, None)
        day_first = None if date_format.startswith("y") else date_format.startswith("d")
        return _Attribute(name, "dates", day_first=day_first)
    if declaration.startswith("{"):
        return _Attribute(name, "categories", tuple(_split_list(declaration[1:].removesuffix("}"))))
    return _Attribute(name, "categories")


def _build_declarations(attributes: list[_Attribute], roles: dict[str, list[str]]) -> Declarations:
    """Build the column declarations from `attributes` and KEEL's input and output `roles`."""
    names = [attribute.name for attribute in attributes]
    outputs = roles.get("output", [])
    inputs = set(roles.get("input", names)).union(outputs)
    return Declarations(
        "KEEL" if roles else "ARFF",
        names,
        [attribute.type for attribute in attributes],
        target=next((index for index, name in enumerate(names) if [name] == outputs[:1]), None),
        ignored=[index for index, name in enumerate(names) if name not in inputs],
        categories={
            index: frozenset(attribute.categories)
            for index, attribute in enumerate(attributes)
            if attribute.type == "categories"
        },
        day_first={
            index: attribute.day_first
            for index, attribute in enumerate(attributes)
            if attribute.day_first is not None
        },
    )


def _parse_row(number: int, line: str, defaults: list[str]) -> NumberedRow:
    """Parse a dense or sparse data row. Raise ValueError if it does not match the attributes."""
    if line.startswith("{"):
        return number, _parse_sparse_row(number, line, defaults)
    row = line.rstrip(",").split(",")
    if len(row) != len(defaults) or _SPECIAL_CHARACTER.search(line):
        row = _tokenize(line)
        if len(row) == len(defaults) + 1 and line.endswith("}"):
            row.pop()  # The row's weight.
    if len(row) != len(defaults):
        raise ValueError(f"Row {number} needs {len(defaults)} values, one for each @attribute.")
    return number, row


def _parse_sparse_row(number: int, line: str, defaults: list[str]) -> list[str]:
    """Parse "{index value, ...}", taking omitted columns from `defaults`.

    Raise ValueError if the row is malformed, or has an invalid or repeated column index.
    """
    if not (match := _SPARSE_ROW.fullmatch(line)):
        raise ValueError(f'Row {number} is not a sparse row of the form "{{index value, ...}}".')
    row, values = list(defaults), _tokenize(match[1])
    if len(values) > 2 * len(defaults):
        raise ValueError(f"Row {number} has more values than the {len(defaults)} attributes.")
    for index, value in zip(values[::2], values[1::2], strict=True):
        if not (index.isdecimal() and len(index) < 9 and int(index) < len(row)):
            raise ValueError(f'Row {number} gives a value to "{index[:40]}", not to a column.')
        row[int(index)] = value
    if 2 * len(set(map(int, values[::2]))) < len(values):
        raise ValueError(f"Row {number} gives a column more than one value.")
    return row


def _split_list(text: str) -> list[str]:
    """Split a header's list of names. KEEL doesn't quote a name that contains spaces."""
    if "," in text and not _SPECIAL_CHARACTER.search(text):
        return [name.strip() for name in text.split(",")]
    return _tokenize(text)


def _tokenize(line: str) -> list[str]:
    """Split `line` into unquoted values, without any trailing % comment."""
    tokens = _TOKEN.findall(line)
    if tokens and tokens[-1].startswith("%"):
        tokens.pop()
    # Most rows repeat a few quoted values.
    cells = {token: _unquote(token) for token in set(tokens) if token[0] in "'\""}
    return list(map(cells.get, tokens, tokens, strict=True))


def _unquote(token: str) -> str:
    """Return the cell for `token`, without its quotes and escape sequences."""
    if len(token) < 2 or token[0] not in "'\"" or token[-1] != token[0]:
        return token
    text = token[1:-1][: 2 * MAX_NAME_LENGTH]  # A cell keeps only half as many.
    if "\\" in text:
        text = _ESCAPE_SEQUENCE.sub(lambda match: _ESCAPED_CHARACTERS.get(match[1], match[1]), text)
    # Only an unquoted ? is a missing value.
    return escape_cell(text[:MAX_NAME_LENGTH]) if text == "?" or "'" in text else text
