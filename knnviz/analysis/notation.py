"""The templates that format a calculation, in LaTeX or in plain text."""

import re
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Notation:
    """A template for each operation, in which <1> and <2> are placeholders for the operands."""

    root: str
    square: str
    power: str
    absolute: str
    brackets: str
    long_brackets: str  # Around a whole sum, which may wrap over several lines.
    fraction: str
    long_fraction: str
    divisor: str  # Groups a product in a denominator.
    maximum: str
    minus: str
    times: str
    dots: str
    exponent: str
    format_digits: Callable[[float], str]
    round_derived: Callable[[float], float] = float  # For computed values; inputs aren't rounded.

    def typeset(self, number: str) -> str:
        """Convert the minus sign and the exponent of `number` to this notation."""
        return re.sub(r"e\+?(-?)0*(\d+)", self.exponent, number).replace("-", self.minus)

    def format_number(self, value: float) -> str:
        return self.typeset(self.format_digits(value))

    def format_operand(self, value: float) -> str:
        """Format `value`, in parentheses if it is negative."""
        return f"({self.format_number(value)})" if value < 0 else self.format_number(value)

    def format_product(self, *values: float) -> str:
        return f" {self.times} ".join(map(self.format_operand, values))

    def format_square(self, value: float) -> str:
        text = self.format_number(value)
        return fill_template(self.square, text if text.replace(".", "").isdigit() else f"({text})")


def fill_template(template: str, *operands: object) -> str:
    """Replace the placeholders <1>, <2>, ... in `template` with `operands`."""
    return re.sub(r"<(\d)>", lambda match: str(operands[int(match[1]) - 1]), template)
