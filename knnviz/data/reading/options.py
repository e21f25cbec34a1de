"""Options that override what the table reader infers."""

from dataclasses import dataclass, field

from knnviz.data.reading.cells import SEPARATORS
from knnviz.estimators.validation import check_choice

COLUMN_TYPES = ("numbers", "dates", "categories")


@dataclass(frozen=True)
class ReadOptions:
    """The options of `read_table`. None means that the reader infers the value."""

    sheet: str | int | None = None
    separator: str | None = None
    header: bool | None = None
    decimal: str | None = None
    day_first: bool | None = None  # Whether 01/02/2024 is in February.
    na_is_missing: bool | None = None  # In columns of text.
    merge_case: bool = True
    encoding: str | None = None
    types: dict[str, str] = field(default_factory=dict)  # From COLUMN_TYPES, by column name.

    def __post_init__(self) -> None:
        if self.separator is not None:
            check_choice("separator", self.separator, SEPARATORS)
        if self.decimal is not None:
            check_choice("decimal", self.decimal, (".", ","))
        if not isinstance(self.day_first, bool | None):
            raise ValueError(f"day_first must be True or False; got {self.day_first!r}.")
        if not isinstance(self.encoding, str | None):
            raise ValueError('encoding must be a name, such as "gbk".')
        if not isinstance(self.types, dict):
            raise ValueError('types must be a dict, such as {"rating": "numbers"}.')
        for name, kind in self.types.items():
            check_choice(f"The type of {name!r}", kind, COLUMN_TYPES)
