"""Serialize a scene as the JSON document of docs/format.md, which omits default values."""

import codecs
from collections.abc import Callable
from dataclasses import replace
from functools import cache, lru_cache, partial
from typing import Any

import msgspec
import numpy as np
from msgspec import Raw

from knnviz.core.arrays import Array
from knnviz.data.catalog import DIGITS
from knnviz.scene import parsing
from knnviz.scene.consistency import check_data, check_settings, require
from knnviz.scene.features import select_columns
from knnviz.scene.kind import Kind
from knnviz.scene.migrations import MIGRATIONS
from knnviz.scene.options import Options, Validation
from knnviz.scene.points import Points
from knnviz.scene.scene import ClassLabel, Scene
from knnviz.scene.schema import Document
from knnviz.scene.storage import Storage, get_storage, omit_if_default, to_row_array

VERSION = 2


_get_fields = cache(msgspec.structs.fields)
# The fields that a scene and its document store in the same form.
_SETTINGS = ("source", "models", "validation", "view", "locks")
_ROW_FIELDS = ("query_id", "query_trains", "pinned_ids", "new_rows")
_SHARED_FIELDS = ("target", "ranges", *_ROW_FIELDS, "text", "pad", *_SETTINGS)
_PARSERS: dict[str, Callable[[Raw, str], Any]] = {
    "columns": parsing.split_columns,
    "x": parsing.split_columns,
    "names": partial(parsing.parse_strings, kind=list[str]),
}


def to_json(scene: Scene, with_table: bool = True) -> bytes:
    """Serialize `scene`. If not `with_table`, `from_json` needs a `table_scene` for the rows."""
    storage, excluded = get_storage(scene.kind), tuple(f.position for f in scene.excluded)
    scene = _restore_columns(scene)
    folds, roles = _get_default_splits(scene.strata, scene.validation, storage)
    no_rows: dict[str, Any] = {"columns": [], "x": [], "y": []}
    document = Document(
        knnviz=VERSION,
        classes=scene.classes,
        excluded=excluded,
        home_ranges=None if scene.home_ranges == scene.ranges else scene.home_ranges,
        folds=omit_if_default(scene.points.folds, folds),
        roles=omit_if_default(scene.points.roles, roles),
        **no_rows | storage.write_rows(scene, with_table),
        **{name: getattr(scene, name) for name in _SHARED_FIELDS},
    )
    return msgspec.json.encode(_omit_defaults(document))


def _restore_columns(scene: Scene) -> Scene:
    """Return `scene` with all of its columns, as a document stores them, and the same models."""
    if not scene.excluded:
        return scene
    return select_columns(scene, range(len(scene.columns) + len(scene.excluded)))


def _exclude_columns(scene: Scene, excluded: tuple[int, ...]) -> Scene:
    """Turn off the columns at the indices `excluded`. Raise ValueError if those are invalid."""
    indices = set(range(len(scene.columns)))
    require(scene.kind.is_table and set(excluded) < indices, "invalid excluded features")
    return select_columns(scene, indices - set(excluded))


def _get_default_splits(strata: Array, validation: Validation, storage: Storage) -> list[Array]:
    """Return the folds and roles that a document omits, each of shape (rows,)."""
    assigned = strata[: storage.split_row_count].clip(0, 255)  # An invalid class is rejected later.
    splits = _compute_splits(assigned.astype(np.uint8).tobytes(), validation)
    return [np.pad(split.astype(np.intp), (0, len(strata) - len(assigned))) for split in splits]


@lru_cache(maxsize=8)
def _compute_splits(strata: bytes, validation: Validation) -> tuple[Array, Array]:
    """Return the default folds and roles for uint8 `strata`. Cached: every frame needs them."""
    y = np.frombuffer(strata, np.uint8)
    points = Points.from_arrays(np.empty((len(y), 0)), y.astype(float)).assign_splits(y, validation)
    return points.folds.astype(np.uint8), points.roles.astype(np.uint8)


def _omit_defaults(value: Any) -> Any:
    """Convert nested Options to dicts, without the fields that equal their defaults.

    msgspec's omit_defaults compares by identity, so it keeps a value such as 3.0.
    """
    if isinstance(value, tuple) and value and isinstance(value[0], Options):
        return [_omit_defaults(item) for item in value]
    if not isinstance(value, Options):
        return value
    pairs = ((field, getattr(value, field.name)) for field in _get_fields(type(value)))
    return {f.encode_name: _omit_defaults(item) for f, item in pairs if item != f.default}


def from_json(data: bytes, table_scene: Scene | None = None) -> Scene:
    """Parse and validate an untrusted document. Raise ValueError if it is invalid.

    The columns and rows come from `table_scene`, if that is given.
    """
    try:
        document = _parse_document(data)
        scene = _build_scene(document, table_scene and _restore_columns(table_scene))
    except TypeError, AttributeError:  # A migration expected an object.
        raise ValueError("It has a missing or malformed field.") from None
    except msgspec.DecodeError, UnicodeError, RecursionError:
        raise ValueError("It is truncated, or is not a scene file.") from None
    check_data(scene)
    if document.excluded:
        scene = _exclude_columns(scene, document.excluded)
    check_settings(scene)
    return scene


def is_document(data: bytes) -> bool:
    """Return whether `data` looks like a scene document, without validating it."""
    return data[:100].lstrip(codecs.BOM_UTF8 + b" \t\r\n").startswith(b"{") and b'"knnviz"' in data


def _parse_document(data: bytes) -> Document:
    """Parse `data` field by field, and migrate it to the current version."""
    if not is_document(data):
        raise ValueError("It is not a scene file.")
    raw_version = parsing.split_fields(data, ["knnviz"]).get("knnviz", Raw(b"0"))
    version = parsing.parse_field(raw_version, "knnviz", int)
    require(version > 0, "no valid format version")
    if version > VERSION:
        raise ValueError(parsing.NEWER_VERSION_MESSAGE)
    raw_fields = parsing.split_fields(data, Document.__struct_encode_fields__, strict=True)
    fields = {
        key: _PARSERS.get(key, parsing.parse_field)(raw, key) for key, raw in raw_fields.items()
    }
    for old_version in range(version, VERSION):
        fields = MIGRATIONS[old_version](fields)
    try:
        return msgspec.convert(fields, Document)
    except msgspec.ValidationError as error:
        raise parsing.create_field_error(error, fields) from None


def _build_scene(document: Document, table_scene: Scene | None) -> Scene:
    """Build a scene from `document`, with the columns and rows of `table_scene` if that is given.

    Raise ValueError for malformed rows. The caller must still check its consistency.
    """
    storage = get_storage(document.source.name)
    require(document.source.name == DIGITS or not document.added, "drawings, but no digits")
    if table_scene:
        columns, points, query = table_scene.columns, table_scene.points, document.query
    else:
        columns, points, query = storage.read_rows(document)
    strata = points.y if document.classes else np.zeros(len(points))
    folds, roles = _get_default_splits(strata, document.validation, storage)
    folds = folds if document.folds is None else to_row_array(document.folds, len(points))
    roles = roles if document.roles is None else to_row_array(document.roles, len(points))
    return Scene(
        kind=Kind.from_data(
            len(columns), bool(document.classes), bool(document.ranges), document.source.name
        ),
        columns=columns,
        classes=tuple(ClassLabel(*label) for label in document.classes),
        points=replace(points, folds=folds, roles=roles),
        query=query,
        home_ranges=document.ranges if document.home_ranges is None else document.home_ranges,
        **{name: getattr(document, name) for name in _SHARED_FIELDS},
    )
