"""Parse a numeric answer as a student types it, on a slide, on a phone or in Practice."""

import ast
import math
import operator
import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from knnviz.data.reading.numbers import parse_number

MAX_LENGTH = 200  # characters
_MAX_MAGNITUDE = 1e99
# No built-in question has one of these examples as its answer.
_INSTRUCTION = "Type a number, as in 1.5, 7/4 or √2."

_OPERATORS: dict[type[ast.operator], Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
}
_FUNCTIONS: dict[str, Callable[[float], float]] = {"sqrt": math.sqrt, "abs": abs}

_LITERAL = r"(?:\d{1,3}(?:[ '’]\d{3}(?!\d))+(?:[.,]\d+)?|[.,]?\d[\d.,]*)(?:e[-+]?\d+)?"
# Substitutions from written notation to Python operators, applied in this order.
_NOTATION = (
    (r"[−–]|\b(minus|negative)\b", "-"),
    (r"\bplus\b", "+"),
    (r"[×·⋅]|\btimes\b|(?<=[\d)]) ?x ?(?=[\d(])", "*"),
    (r"[÷\u2044\u2215]|\b(out of|divided by)\b", "/"),
    (r"(?<=\d) (of|in|over) (?=\d)", " per "),
    (r"\^", "**"),
    (r"\bsquared\b", "**2"),
    (r"per ?cent\b", "%"),
    (r"√|(square )?root( of)?", "sqrt"),
    (r"[$€£¥₹°]", ""),
)
# Words before and after the expression, as in "about 2.24 units".
_WORD = r"(?!sqrt|abs\b)[^\W\d_]++(?:'[a-z]++)?"
_SURROUNDING_WORDS = rf"^(?:{_WORD}[\s:,]+)+|(?:\s*{_WORD})+$"
# Discarding one of these words would change the value.
_QUANTITY_WORDS = re.compile(
    r"\b(half|halves|thirds?|quarters?|tenths?|twice|double|dozens?|hundreds?|thousands?|k"
    r"|[mb]illions?|cubed?|square|log|ln|exp|sin|cos|tan|pi|π|e|i|j|not|than|least|most)\b"
)


def parse_answer(text: str, expected: float, unit: str = "") -> float:
    """Return the value of `text` in `unit`, or raise ValueError with a message for the student.

    `expected` only resolves a comma that can be a decimal mark or a thousands separator: the
    reading whose order of magnitude is closer to it is returned.

    >>> [parse_answer(text, 1) for text in ("2,24", "2√9", "7 1/2", "2 of 8", "about 3 kg", "50 %")]
    [2.24, 6.0, 7.5, 0.25, 3.0, 0.5]
    >>> parse_answer("1,250", 2), parse_answer("1,250", 900), parse_answer("1/4", 10, "%")
    (1.25, 1250.0, 25.0)
    """
    # NFKC expands one character to as many as 18.
    if len(text) > MAX_LENGTH or len(unicodedata.normalize("NFKC", text)) > MAX_LENGTH:
        raise ValueError(f"An answer may have up to {MAX_LENGTH} characters.")
    if not text.strip():
        raise ValueError(_INSTRUCTION)
    is_percentage = unit.strip() == "%"
    values = []
    for decimal_mark in ".,":
        with suppress(SyntaxError, ValueError, ArithmeticError):
            expression = _extract_expression(text, "" if is_percentage else unit)
            values.append(_evaluate_expression(expression, decimal_mark, is_percentage))
    if not values:
        raise ValueError(f'"{text.strip()[:40]}" is not a number. {_INSTRUCTION}')
    value = min(
        values,
        key=lambda value: abs(_compute_log_magnitude(value) - _compute_log_magnitude(expected)),
    )
    if not abs(value) < _MAX_MAGNITUDE:
        raise ValueError(f"That number is too large. The limit is {_MAX_MAGNITUDE:g}.")
    return value + 0.0


def _compute_log_magnitude(value: float) -> float:
    """Return ln(abs(`value`)), offset so that it is finite at 0."""
    return math.log(abs(value) + 1e-300)


def _normalize_text(text: str) -> str:
    """Return `text` in lowercase, with ASCII digits and single spaces."""
    # NFKC alone would turn 2³ into 23, and 7½ into 71/2.
    text = re.sub("[⁻⁰¹²³⁴-⁹]+", r"^\g<0>", text)
    text = re.sub("[¼-¾⅐-⅞]", r" \g<0>", text)
    text = unicodedata.normalize("NFKC", text).casefold().replace("\u066b", ".")
    return " ".join(re.sub(r"\d", lambda digit: str(int(digit[0])), text).split())


def _extract_expression(text: str, unit: str) -> str:
    """Return the last side of the equation in `text`, without `unit` and surrounding words."""
    text = re.split(r"[=≈~]", _normalize_text(text))[-1].strip().rstrip(" .")
    text = text.removesuffix(_normalize_text(unit).rstrip("."))
    for pattern, replacement in _NOTATION:
        text = re.sub(pattern, replacement, text)
    # "2 of 8" is a proportion, but "1/3 of 6" is not.
    text = re.sub(r"^([^\d]*\d+) per (?=\d+[^\d]*$)", r"\1/", text).strip()
    text = re.sub(r"(?<=[^\W\d])!+$", "", text)
    if _QUANTITY_WORDS.search(re.sub(r"(?<=\d)(?!e[-+]?\d)|^i\b|\bk is\b", " ", text)):
        raise ValueError(f"{text!r} has a word that changes its value.")
    return re.sub(_SURROUNDING_WORDS, "", text).strip()


def _evaluate_expression(expression: str, decimal_mark: str, is_percentage: bool) -> float:
    """Return the value of `expression`, in percent if `is_percentage`. It is never executed."""
    source = re.sub(r"(?<![\d.,/])(\d+) (\d+/\d+)(?![\d.,])", r"(\1+\2)", expression)
    source = re.sub(_LITERAL, partial(_format_literal, decimal_mark), source)
    source = re.sub(r"\|([^|]+)\|", r"abs(\1)", source)
    source = re.sub(r"sqrt ?(?=\d)(" + _LITERAL + ")", r"sqrt(\1)", source)
    source = re.sub(r"(?<=[\d)]) ?(?=sqrt)", "*", source)
    source = source.replace("%", "" if is_percentage else "/100.0")
    # Other letters would reach Python's tokenizer, which warns about some of them.
    if not re.fullmatch(r"(?:[-+*/(). \d]|(?<=\d)e[-+]|sqrt|abs)+", source):
        raise ValueError(f"{source!r} is not arithmetic.")
    value = _evaluate_node(ast.parse(source, mode="eval").body)
    is_proportion = "/" in expression and "%" not in expression and 0 <= value <= 1
    return 100 * value if is_percentage and is_proportion else value


def _format_literal(decimal_mark: str, literal: re.Match[str]) -> str:
    """Return `literal` as a Python float. `decimal_mark` applies only if both marks are valid."""
    for mark in (decimal_mark if "," in literal[0] else ".", *".,"):
        if not math.isnan(value := parse_number(literal[0], mark)):
            return repr(value)
    raise ValueError(f"{literal[0]!r} is not a number.")


def _evaluate_node(node: ast.expr) -> float:
    """Evaluate the arithmetic expression `node`, whose constants must be floats.

    Raises ValueError for any other syntax or a math domain error, and ArithmeticError for an
    overflow or a division by zero.
    """
    match node:
        case ast.Constant(float() as number):
            return number
        case ast.UnaryOp(ast.USub(), operand):
            return -_evaluate_node(operand)
        case ast.UnaryOp(ast.UAdd(), operand):
            return _evaluate_node(operand)
        case ast.BinOp(left, symbol, right) if type(symbol) in _OPERATORS:
            return _OPERATORS[type(symbol)](_evaluate_node(left), _evaluate_node(right))
        case ast.Call(ast.Name(name), [argument], []) if name in _FUNCTIONS:
            return _FUNCTIONS[name](_evaluate_node(argument))
    raise ValueError(f"{type(node).__name__} is not arithmetic.")
