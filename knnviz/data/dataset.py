"""Dataset and Column: the labeled rows from which a scene is created."""

from dataclasses import dataclass

from knnviz.core.arrays import Floats, Ints

Range = tuple[float, float]

MISSING_CATEGORY = "(missing)"


@dataclass(frozen=True)
class Column:
    """A feature. A categorical one stores each value as an index into `categories`."""

    name: str
    categories: tuple[str, ...] | None = None


@dataclass(frozen=True)
class Dataset:
    """Features `X`, shape (rows, columns), targets `y`, and a new scene's initial settings."""

    columns: tuple[Column, ...]
    X: Floats
    target: str
    y: Floats  # An index into `classes`, or the value itself if there are none.
    classes: tuple[str, ...] = ()
    ranges: tuple[Range, ...] = ()  # Of the two axes and, if numeric, the target. () fits them.
    query: tuple[float, ...] | None = None
    scale: str = "none"
    k: int | None = None
    row_numbers: Ints | None = None  # Each row's number in the user's file.
    names: tuple[str, ...] = ()  # One for each row, or none.
