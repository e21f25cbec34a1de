"""Match the columns of a file of new rows to a model's features and target."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from knnviz.data.dataset import Column

_NAME_PUNCTUATION = re.compile(r"[\s_.-]+")
_UNIT = re.compile(r" \([^()]*\)$")
_UNNAMED = re.compile(r"column (\d+)")
_MAX_QUOTED_NAMES = 12


@dataclass(frozen=True)
class Schema:
    """The columns that a model was trained on."""

    features: tuple[Column, ...]
    target: Column  # Its categories are the classes.
    file_columns: tuple[str, ...] = ()  # All those of the training file in order, if known.

    @property
    def columns(self) -> tuple[Column, ...]:
        return (*self.features, self.target)


def normalize_name(name: str) -> str:
    """Return `name` without its case, spaces, underscores, periods and hyphens.

    >>> normalize_name("Fixed_Acidity") == normalize_name("fixed acidity")
    True
    """
    return _NAME_PUNCTUATION.sub("", unicodedata.normalize("NFKC", name).casefold())


def match_names(names: Sequence[str], schema: Schema) -> list[str | None]:
    """Return the entry of `names` for each of `schema.columns`, or None if there is no single one.

    An exact match comes first, then a normalized one, then one that omits the model's unit.
    """
    matches = [column.name if column.name in names else None for column in schema.columns]
    get_keys: list[Callable[[str], str]] = [
        normalize_name,
        lambda name: normalize_name(_UNIT.sub("", name)),
    ]
    for get_key in get_keys:
        unused: dict[str, list[str]] = {}
        for name in set(names).difference(matches):
            unused.setdefault(normalize_name(name), []).append(name)
        keys = {i: get_key(c.name) for i, c in enumerate(schema.columns) if matches[i] is None}
        for index, key in keys.items():
            if len(unused.get(key, ())) == list(keys.values()).count(key) == 1:
                matches[index] = unused[key][0]
    return matches


def require_features(names: Sequence[str], schema: Schema) -> list[str | None]:
    """Return `match_names(names, schema)`. Raise ValueError, naming any feature that has none."""
    matches = match_names(names, schema)
    pairs = zip(schema.features, matches, strict=False)
    if missing := [column.name for column, name in pairs if name is None]:
        raise ValueError(
            f"The file lacks the {'columns' if missing[1:] else 'column'} {_quote_names(missing)}, "
            f"which the model needs. It has {_quote_names(names)}."
        )
    return matches


def name_by_position(column_count: int, schema: Schema) -> list[str]:
    """Return the names of a headerless file's columns, in the order of the training file.

    The file has all of the training file's columns or just the features, with or without the
    target. Raise ValueError if `column_count` fits none of these.
    """
    names = list(schema.file_columns) or [column.name for column in schema.columns]
    if not schema.file_columns and all(map(_UNNAMED.fullmatch, names)):
        names.sort(key=lambda name: int(name.split()[1]))
    *features, target = match_names(names, schema)
    in_use = [name for name in names if name in (*features, target)]
    layouts = [names, [name for name in names if name != target]]
    layouts += [[name for name in in_use if name != target], in_use]
    for layout in layouts:
        if len(layout) == column_count:
            return layout
    raise ValueError(
        f"The file has no header, and its column count of {column_count} differs from the "
        f"training data's. Add a first row with the names {_quote_names(layouts[2])}."
    )


def _quote_names(names: Sequence[str]) -> str:
    extra_count = len(names) - _MAX_QUOTED_NAMES
    quoted = ", ".join(f'"{name}"' for name in names[:_MAX_QUOTED_NAMES])
    return f"{quoted} and {extra_count} more" if extra_count > 0 else quoted
