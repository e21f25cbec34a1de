"""Migrate the fields of an older document, or of a lesson's setup, to the current version."""

from typing import Any

Fields = dict[str, Any]


def from_version_1(fields: Fields) -> Fields:
    """Return version 2's fields: three undoable settings move out of the view.

    They are the locks, the held-out fold, and whether the query's row stays in the training set,
    which `rings="training"` implied.
    """
    view = {**fields.get("view", {})}
    locks, fold = view.pop("locks", []), view.pop("fold", 0)
    shows_training = view.get("rings") == "training"
    return fields | {
        "view": view,
        "locks": locks,
        "validation": fields.get("validation", {}) | {"fold": 0 if shows_training else fold},
        "query_trains": shows_training and fields.get("query_id") is not None,
    }


# Each migrates its version to the next one.
MIGRATIONS = {1: from_version_1}
