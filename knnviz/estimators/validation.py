"""Validation of parameters and input. Each error names the parameter and the value received."""

from collections.abc import Collection
from numbers import Integral
from typing import Any


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    """Raise ValueError unless the parameter `name` has one of `choices` as its `value`."""
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(choices)}; got {value!r}.")


def check_count(name: str, value: object, minimum: int = 1) -> None:
    """Raise ValueError unless the parameter `name` has an integer `value` of at least `minimum`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < minimum:
        raise ValueError(f"{name} must be a whole number, {minimum} or more; got {value!r}.")


def is_missing(value: Any) -> bool:
    """Return whether `value` is None, NaN, NaT or pandas.NA."""
    try:
        return value is None or bool(value != value)
    except TypeError:  # pandas.NA has no truth value.
        return True


def check_dense(values: object) -> None:
    """Raise ValueError if `values` is a SciPy sparse matrix."""
    if hasattr(values, "tocsr"):
        raise ValueError("Sparse matrices are not supported. Convert with .toarray() first.")
