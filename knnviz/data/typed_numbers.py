"""Parse a number typed into a field, by the same rules as a number in a file."""

import math

from knnviz.data.reading.numbers import parse_number


def parse_typed_number(text: str) -> float:
    """Parse `text` with either decimal mark. Raise ValueError if it is invalid or ambiguous.

    The app itself writes 1.234, so only 1,234 is ambiguous.

    >>> parse_typed_number("44,5"), parse_typed_number(" -1.234 "), parse_typed_number("1,234.5")
    (44.5, -1.234, 1234.5)
    """
    text = text.strip()
    with_point, with_comma = parse_number(text, "."), parse_number(text, ",")
    if math.isnan(with_point) and math.isnan(with_comma):
        raise ValueError(f'"{text[:40]}" is not a number.' if text else "Type a number.")
    if math.isnan(with_point):
        return with_comma
    if "," in text and not math.isnan(with_comma) and with_comma != with_point:
        raise ValueError(
            f"{text} could mean two numbers. Type {with_point:.15g} or {with_comma:.15g}."
        )
    return with_point
