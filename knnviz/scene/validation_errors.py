"""Rewrite msgspec's error messages for users, with no JSON path, regex or Python type."""

import json
import re
from typing import Any

import msgspec

_MAX_VALUE_LENGTH = 40
_TYPE_NAMES = {
    "int": "an integer",
    "float": "a number",
    "str": "text",
    "bool": "true or false",
    "array": "a list",
    "object": "a group of named fields",
    "null": "empty",
}
_COMPARISONS = {">=": "at least", "<=": "at most", ">": "greater than", "<": "less than"}


def describe_validation_error(error: msgspec.DecodeError, data: Any = None, name: str = "") -> str:
    """Return one sentence that names the invalid field, what was expected, and its value.

    The value is looked up in `data`, the input of `msgspec.convert`, if that is given. `name` is
    the field that holds the input, if it is part of a larger document. List items count from 1.

    >>> error = msgspec.ValidationError("Expected `int` >= 1 - at `$[0].k`")
    >>> describe_validation_error(error, [{"k": 0}], "models")
    'The value of "k" in item 1 in "models" must be at least 1, not 0.'
    """
    if not isinstance(error, msgspec.ValidationError):
        return "The data is truncated, or is not valid JSON."
    message, path, is_key = str(error), [], False
    if match := re.search(r" - at (`key` in )?`\$([\w.\[\]]*)`\Z", message):
        message, is_key = message[: match.start()], bool(match[1])
        segments = re.findall(r"\.(\w+)|\[(\d+|\.\.\.)\]", match[2])
        path = [int(index) if index.isdigit() else key or None for key, index in segments]
    value = None if is_key else _get_value(data, path)
    path = [name, *path] if name else path
    if match := re.fullmatch(
        r"(?s)Object (missing required|contains unknown) field `(.*)`", message
    ):
        problem = "missing" if match[1] == "missing required" else "unknown"
        return f"The field {_format_path([*path, match[2]])} is {problem}."
    if (requirement := _describe_requirement(message, value)) is None:
        return message  # Raised by a struct's own __post_init__.
    subject = "A key" if is_key else "The value"
    return f"{subject}{' of ' if path else ''}{_format_path(path)} {requirement}."


def _describe_requirement(message: str, value: Any) -> str | None:
    """Return a predicate such as "must be at least 1, not 0", or None if not msgspec's message."""
    text = _format_value(value)
    actual = f", not {text}" if text else ""
    if match := re.fullmatch(r"Expected `(.+)`, got `(.+)`", message):
        names = [_TYPE_NAMES.get(name, "another type") for name in match[1].split(" | ")]
        actual_type = _TYPE_NAMES.get(match[2], "another type")
        return f"must be {' or '.join(names)}, not {text or actual_type}"
    if match := re.fullmatch(r"Expected `\w+` ([<>]=?) (\S+)", message):
        return f"must be {_COMPARISONS[match[1]]} {match[2].removesuffix('.0')}{actual}"
    if match := re.match(r"Expected `(\w+)` of (at \w+ )?length ([<>]=)? ?(\d++)(?! to)", message):
        bound = (match[2] or _COMPARISONS.get(match[3], "exactly")).strip()
        unit = ("character" if match[1] == "str" else "item") + "s" * (match[4] != "1")
        length = f", not {len(value):,}" if isinstance(value, str | list | tuple | dict) else ""
        return f"must have {bound} {int(match[4]):,} {unit}{length}"
    if match := re.search(r"\AExpected `str` matching regex '\\\\A\(([-\w |\\]+)\)\\\\Z'", message):
        choices = match[1].replace("\\", "").split("|")  # The pattern of `options.one_of`.
        return f"must be one of {', '.join(map(_format_value, choices))}{actual}"
    if re.fullmatch(r"(Number|Integer value|\w+ is) out of range ?", message):
        return "is out of range"
    if re.match(r"Expected (`|a hashable)|Invalid (enum|value|decimal|base64|[A-Z]{3})", message):
        return f"cannot be {text}" if text else "is not allowed"
    return None


def _get_value(data: Any, path: list[Any]) -> Any:
    """Return the value at `path` in `data`, or None if there is none."""
    try:
        for key in path:
            data = data[key]
    except LookupError, TypeError:
        return None
    return data


def _format_path(path: list[Any]) -> str:
    """Format field names and list indices, innermost first. None is an unnamed entry of a dict."""
    return " in ".join(
        f"item {key + 1}" if isinstance(key, int) else _format_value(key) or "an entry"
        for key in reversed(path)
    )


def _format_value(value: Any) -> str:
    """Return a scalar as shortened JSON, and anything else as an empty string."""
    if isinstance(value, str):
        value = value[:_MAX_VALUE_LENGTH] + "…" * (len(value) > _MAX_VALUE_LENGTH)
        return json.dumps(value.encode(errors="replace").decode(), ensure_ascii=False)
    is_short = isinstance(value, int) and abs(value) < 10**_MAX_VALUE_LENGTH
    return json.dumps(value) if is_short or isinstance(value, float) else ""
