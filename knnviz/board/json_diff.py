"""Computes the difference between two JSON values, which previews.js applies."""

from typing import Any

type Path = tuple[str | int, ...]
type Change = tuple[Path, Any]  # A path, and its new value.

_MAX_CHANGED_ITEMS = 3  # In a list of scalars. With more, sending the whole list is shorter.


def compute_diff(old: Any, new: Any, path: Path = ()) -> list[Change]:
    """Return the changes that turn `old` into `new`, with `path` as the prefix of their paths.

    >>> compute_diff({"k": 1, "x": [1, 2], "ids": [7]}, {"k": 1, "x": [1, 5], "ids": [7, 8]})
    [(('x', 1), 5), (('ids',), [7, 8])]
    """
    if old == new:
        return []
    if isinstance(old, dict) and isinstance(new, dict) and old.keys() == new.keys():
        return [change for key in new for change in compute_diff(old[key], new[key], (*path, key))]
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        changed = [index for index in range(len(new)) if old[index] != new[index]]
        if isinstance(new[0], dict) or len(changed) <= _MAX_CHANGED_ITEMS:
            return [
                change
                for index in changed
                for change in compute_diff(old[index], new[index], (*path, index))
            ]
    return [(path, new)]
