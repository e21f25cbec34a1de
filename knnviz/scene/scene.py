"""The Scene class, and the types of its class labels and text query."""

from dataclasses import dataclass, field, replace
from typing import Annotated, NamedTuple

import numpy as np
from msgspec import Meta

from knnviz.core.arrays import Array
from knnviz.core.metrics import METRICS
from knnviz.core.metrics.metric import ColumnTypes
from knnviz.data.catalog import OWN
from knnviz.data.dataset import Column, Range
from knnviz.data.limits import MAX_NAME_LENGTH
from knnviz.data.sentences import EXAMPLE_QUERY
from knnviz.scene.kind import Kind
from knnviz.scene.options import MODEL_KINDS, Model, Options, Source, Validation, View, one_of
from knnviz.scene.pad import Pad
from knnviz.scene.points import Points


class ClassLabel(NamedTuple):
    """A class. Its `slot` determines its color and marker, and never changes."""

    slot: int
    name: str


class ExcludedFeature(NamedTuple):
    """A table's feature that is turned off. Its values stay in `Points.features`."""

    position: int  # Its index among all of the table's columns.
    column: Column
    query_value: float


class TextQuery(Options, frozen=True):
    """The query of a scene of sentences, from which its feature vector is computed."""

    query: Annotated[str, Meta(max_length=MAX_NAME_LENGTH)] = EXAMPLE_QUERY
    weighting: Annotated[str, one_of("counts", "tfidf")] = "tfidf"
    # Of the tokenizer and the vote. A stored scene keeps its version until its text is edited.
    version: Annotated[int, Meta(ge=1, le=2)] = 1


@dataclass(frozen=True)
class Scene:
    """The immutable data, settings and query from which every view and export is computed."""

    kind: Kind
    columns: tuple[Column, ...]
    target: str
    classes: tuple[ClassLabel, ...]  # A regression has none.
    points: Points
    # The board's two axes, then the color bar's if it has one. A table has no ranges.
    ranges: tuple[Range, ...]
    home_ranges: tuple[Range, ...]  # The ranges before any expansion for outlying points.
    query: tuple[float, ...]
    query_id: int | None = None  # The point's ID, if the query is one of the rows.
    query_trains: bool = False  # That row stays in the training set, as for the training error.
    pinned_ids: tuple[int, ...] = ()  # Rows placed as held out, which no setting reassigns.
    source: Source = field(default_factory=Source)
    models: tuple[Model, ...] = (Model(),)
    validation: Validation = field(default_factory=Validation)
    view: View = field(default_factory=View)
    locks: tuple[str, ...] = ()
    text: TextQuery = field(default_factory=TextQuery)
    pad: Pad = field(default_factory=Pad)  # For digits: the strokes that the query was made from.
    # On a board: the features of the user's rows to predict. They never train or validate.
    new_rows: tuple[tuple[float, ...], ...] = ()
    excluded: tuple[ExcludedFeature, ...] = ()  # Not in `columns`, `query` or `points.X`.

    @property
    def is_regression(self) -> bool:
        return self.kind.is_regression

    @property
    def on_board(self) -> bool:
        return self.kind.on_board

    @property
    def has_own_rows(self) -> bool:
        """Whether a link to this scene would contain rows of the user's files."""
        return self.source.name == OWN or bool(self.new_rows)

    @property
    def categorical(self) -> tuple[bool, ...]:
        return tuple(column.categories is not None for column in self.columns)

    @property
    def metrics(self) -> tuple[str, ...]:
        """The names of the metrics that support the columns."""
        if self.kind is Kind.SENTENCES:
            return ("cosine",)
        columns = ColumnTypes.from_flags(self.categorical)
        return tuple(name for name, metric in METRICS.items() if metric.column_types is columns)

    @property
    def model_kinds(self) -> tuple[str, ...]:
        """The kinds of model that support the data, with kNN first."""
        if self.kind is Kind.SENTENCES:
            return ("knn",)
        is_mixed = len(set(self.categorical)) > 1
        return tuple(
            kind for kind, supports in MODEL_KINDS.items() if supports(self.kind, is_mixed)
        )

    @property
    def query_row(self) -> int | None:
        return self.points.find_row(self.query_id)

    @property
    def strata(self) -> Array:
        """Each row's stratum for splitting: its class, or 0 in a regression."""
        return np.zeros(len(self.points)) if self.is_regression else self.points.y

    @property
    def coordinates(self) -> Array:
        """Each row's coordinates in the order of `ranges`, shape (rows, axes)."""
        X, y = self.points.X, self.points.y
        return np.column_stack([X, y]) if self.is_regression else X

    def get_row_number(self, row: int) -> int:
        """Return the displayed number of the row at index `row`: for a file, its number there."""
        return int(self.points.ids[row]) + 1

    def get_class_name(self, slot: float) -> str:
        return next(label.name for label in self.classes if label.slot == slot)

    def apply_view(self, view: View) -> Scene:
        """Return this scene with `view`, resetting a shading that its kind doesn't support."""
        shading = view.shading if view.shading in self.kind.shadings else "regions"
        return replace(self, view=view.replace_fields(shading=shading))
