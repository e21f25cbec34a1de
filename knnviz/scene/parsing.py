"""Parse untrusted JSON one field at a time, so that rejecting it takes little memory.

Parsed whole, 48 MB of numbers would become 800 MB of Python objects before any limit was checked.
"""

import codecs
import re
from collections.abc import Sequence
from functools import cache
from itertools import islice
from typing import Any

import msgspec
from msgspec import Raw

from knnviz.data.limits import MAX_COLUMNS, MAX_ROWS
from knnviz.scene.validation_errors import describe_validation_error

_MAX_FIELD_BYTES = 50 * MAX_ROWS  # A number for each row, with indentation.
_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"')
TOO_MANY_ROWS = f"It holds more than {MAX_ROWS:,} rows."
NEWER_VERSION_MESSAGE = "It was made by a newer knnviz. Update this one to open it."


def create_field_error(error: msgspec.DecodeError, data: Any = None, name: str = "") -> ValueError:
    """Return the error to raise for an invalid document. An unknown field means a newer version."""
    if str(error).startswith("Object contains unknown field"):
        return ValueError(NEWER_VERSION_MESSAGE)
    detail = describe_validation_error(error, data, name)
    return ValueError(f"It has a missing or malformed field. {detail}")


def _decode_field(raw: Raw | memoryview, name: str, kind: Any) -> Any:
    try:
        return msgspec.json.decode(raw, type=kind)
    except msgspec.ValidationError as error:
        raise create_field_error(error, name=name) from None


@cache
def _define_raw_struct(names: tuple[str, ...], **options: Any) -> type[msgspec.Struct]:
    return msgspec.defstruct("Unparsed", [(name, Raw, Raw()) for name in names], **options)


def split_fields(data: bytes, names: Sequence[str], strict: bool = False) -> dict[str, Raw]:
    """Return a JSON object's fields in `names`, unparsed. If `strict`, reject any others."""
    text = memoryview(data)[len(codecs.BOM_UTF8) if data.startswith(codecs.BOM_UTF8) else 0 :]
    struct = _decode_field(text, "", _define_raw_struct(tuple(names), forbid_unknown_fields=strict))
    return {name: raw for name, raw in msgspec.structs.asdict(struct).items() if raw}


def split_columns(raw: Raw, name: str) -> list[Raw]:
    """Split the field `name`, a list of up to MAX_COLUMNS items, into its unparsed items."""
    names = tuple(f"item{i}" for i in range(MAX_COLUMNS))
    kind = _define_raw_struct(names, array_like=True, forbid_unknown_fields=True)
    return [item for item in msgspec.structs.astuple(_decode_field(raw, name, kind)) if item]


def parse_field(raw: Raw, name: str, kind: Any = Any) -> Any:
    """Parse the field `name`: a setting, or a list with a number for each row."""
    if len(raw) > _MAX_FIELD_BYTES:
        raise ValueError(TOO_MANY_ROWS)
    return _decode_field(raw, name, kind)


def parse_strings(raw: Raw, name: str, kind: Any) -> Any:
    """Parse the field `name`, which has up to a string for each row: names or categories."""
    max_strings = MAX_ROWS + 4  # Plus the query's category, the column's name and two keys.
    if next(islice(_STRING.finditer(memoryview(raw)), max_strings, None), None):
        raise ValueError(TOO_MANY_ROWS)
    return _decode_field(raw, name, kind)
