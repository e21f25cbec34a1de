"""Write and read a document's rows and query, in a different way for some kinds of scene."""

from typing import Any, NamedTuple

import msgspec
import numpy as np
from msgspec import Raw

from knnviz.cancellation.checkpoints import yield_to_scheduler
from knnviz.core.arrays import Array, Floats, Ints
from knnviz.data import limits, sentences
from knnviz.data.dataset import Column
from knnviz.data.digits import IMAGE_COUNT
from knnviz.scene import digits, parsing
from knnviz.scene.consistency import require
from knnviz.scene.kind import Kind
from knnviz.scene.points import Points
from knnviz.scene.scene import Scene
from knnviz.scene.schema import ColumnRecord, Document, Number


class StoredRows(NamedTuple):
    columns: tuple[Column, ...]
    points: Points
    query: tuple[float, ...]


class Storage:
    """The default storage, which writes every feature value."""

    has_table = True  # The features are written, so the document may be large.
    split_row_count: int | None = None  # None is all rows. Later rows are training rows in fold 0.

    def write_rows(self, scene: Scene, with_table: bool) -> dict[str, Any]:
        """Return the document's fields for the rows and the query."""
        if not with_table:
            return {"query": scene.query}
        return _write_labels(scene.points) | {
            "query": scene.query,
            "names": scene.points.names,
            "columns": tuple(ColumnRecord(c.name, c.categories) for c in scene.columns),
            "x": [
                Raw(msgspec.json.encode(_to_compact_list(column))) for column in scene.points.X.T
            ],
        }

    def read_rows(self, document: Document) -> StoredRows:
        """Return the columns, points and query of `document`. Raise ValueError if malformed."""
        points = _read_points(document, _read_features(document), document.names)
        return StoredRows(tuple(map(_read_column, document.columns)), points, document.query)


class _DigitStorage(Storage):
    """The source names the built-in rows, so only the added drawings are written."""

    has_table = False
    split_row_count = IMAGE_COUNT

    def write_rows(self, scene: Scene, with_table: bool) -> dict[str, Any]:
        return {"query": scene.query, "added": digits.list_drawings(scene)}

    def read_rows(self, document: Document) -> StoredRows:
        """Append the added drawings to the built-in digits. Raise ValueError if rows are stored."""
        own_rows = document.columns, document.x, document.y, document.names, document.id_steps
        require(not any(own_rows), "rows other than the built-in digits")
        built_in = digits.get_initial_scene()
        points = digits.append_drawings(built_in.points, document.added)
        return StoredRows(built_in.columns, points, document.query)


class _SentenceStorage(Storage):
    """Only edited sentences are written. The features are recomputed from the text."""

    has_table = False

    def write_rows(self, scene: Scene, with_table: bool) -> dict[str, Any]:
        names = () if scene.points.names == sentences.load_example().names else scene.points.names
        return _write_labels(scene.points) | {"query": (), "names": names}

    def read_rows(self, document: Document) -> StoredRows:
        """Vectorize the stored sentences, or the built-in example's if `document` has none."""
        names = document.names or sentences.load_example().names
        text = document.text
        columns, X, query = sentences.vectorize_sentences(
            names, text.query, text.weighting, text.version
        )
        return StoredRows(columns, _read_points(document, X, names), query)


_BY_KIND: dict[str, Storage] = {Kind.DIGITS: _DigitStorage(), Kind.SENTENCES: _SentenceStorage()}


def get_storage(kind: str) -> Storage:
    """Return the storage for a scene's kind, or for a document's source of the same name."""
    return _BY_KIND.get(kind, Storage())


def omit_if_default(values: Ints, default: Ints | int) -> list[int] | None:
    """Return `values` as a list, or None if they equal `default`."""
    return None if (values == default).all() else values.tolist()


def to_row_array(values: list[Any], row_count: int, dtype: type = np.intp) -> Array:
    """Return `values` as an array. Raise ValueError unless there are `row_count` of them."""
    require(len(values) == row_count, "lists of unequal length")
    return np.array(values, dtype)


def _write_labels(points: Points) -> dict[str, Any]:
    return {
        "y": _to_compact_list(points.y),
        "id_steps": omit_if_default(np.diff(points.ids, prepend=-1), 1),
    }


def _to_compact_list(values: Floats) -> list[float]:
    """Return `values` as a list, of integers if all are whole, since those are shorter in JSON."""
    yield_to_scheduler()
    is_whole = ((values == values.round()) & (np.abs(values) < 2**53)).all()
    return (values.astype(np.int64) if is_whole else values).tolist()


def _read_features(document: Document) -> Floats:
    """Parse `document.x` to shape (n_rows, n_columns). Raise ValueError if invalid or too large."""
    row_count, column_count = len(document.y), len(document.columns)
    require(row_count <= limits.MAX_ROWS, f"more than {limits.MAX_ROWS:,} rows")
    require(0 < column_count == len(document.x), "an invalid column count")
    X = np.empty((row_count, column_count), order="F")
    for index, raw in enumerate(document.x):
        yield_to_scheduler()
        X[:, index] = to_row_array(parsing.parse_field(raw, "x", list[Number]), row_count, float)
    return X


def _read_points(document: Document, X: Floats, names: tuple[str, ...]) -> Points:
    """Combine `X`, `names` and the stored targets and IDs. Raise ValueError if lengths differ."""
    row_count = len(X)
    require(len(names) in (0, row_count), "lists of unequal length")
    ids = (
        None
        if document.id_steps is None
        else np.cumsum(to_row_array(document.id_steps, row_count)) - 1
    )
    return Points.from_arrays(X, to_row_array(document.y, row_count, float), ids, names)


def _read_column(raw: Raw) -> Column:
    yield_to_scheduler()
    record = parsing.parse_strings(raw, "columns", ColumnRecord)
    return Column(record.name, record.categories)
