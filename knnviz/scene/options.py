"""A scene's settings. Each field states its limits once, for controls, edits and links alike.

Links and files omit a setting that has its default, so a default here must never change. A
new setting is one more field, whose default must do what the app did without it.
"""

import re
from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, Self, get_type_hints

import msgspec
from msgspec import Meta

from knnviz.core.metrics import METRICS
from knnviz.core.metrics.metric import DEFAULT_P, Metric
from knnviz.core.scaling import SCALES
from knnviz.core.scores import SCORINGS
from knnviz.core.voting import TIE_RULES, WEIGHTS
from knnviz.data.limits import MAX_CLASSES, MAX_POINTS, MAX_ROWS, MAX_TABLE_CLASSES
from knnviz.scene.kind import Kind
from knnviz.scene.validation_errors import describe_validation_error

MAX_TEXT_LENGTH = 600
MAX_SEED = 999_999
MAX_FOLDS = 10
MAX_DEPTH = 10
MAX_DIMENSIONS = 100
MIN_THRESHOLD = 0.01  # At 0, a class would win without a vote, even if it had no rows.
# Whether each supports a kind of scene, and mixed numeric and categorical columns.
MODEL_KINDS: dict[str, Callable[[Kind, bool], bool]] = {
    "knn": lambda kind, is_mixed: True,
    "bayes": lambda kind, is_mixed: not kind.is_regression and not is_mixed,
    # Board only: their leave-one-out errors and explanations assume one or two features.
    "linear": lambda kind, is_mixed: kind.on_board and kind.is_regression,
    "logistic": lambda kind, is_mixed: kind.on_board and not kind.is_regression,
    "tree": lambda kind, is_mixed: kind.on_board,
}
LOCKS = ("data", "model", "validation")
_PANEL_NAMES = (
    *("curve", "arithmetic", "errors", "threshold", "tuning"),
    *("mistakes", "bias", "search", "noise", "chart"),
)


def one_of(*choices: str) -> Meta:
    """Return the constraint that a string is one of `choices`."""
    return Meta(pattern=rf"\A({'|'.join(map(re.escape, choices))})\Z", extra={"limits": choices})


def within(low: float, high: float) -> Meta:
    """Return the constraint that a number is from `low` to `high`, inclusive."""
    return Meta(ge=low, le=high, extra={"limits": (low, high)})


Text = Annotated[str, Meta(max_length=MAX_TEXT_LENGTH)]
Seed = Annotated[int, within(0, MAX_SEED)]
Lock = Annotated[str, one_of(*LOCKS)]


class Options(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """An immutable group of settings, validated against its fields' constraints."""

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> Self:
        """Build from untrusted `values`, by stored key. Raise ValueError if any is invalid."""
        try:
            return msgspec.convert(values, cls)
        except msgspec.ValidationError as error:
            detail = describe_validation_error(error, values)
            raise ValueError(f"A setting is not allowed. {detail}") from None

    def replace_fields(self, /, **changes: Any) -> Self:
        """Return a validated copy with `changes`, each named by its attribute or stored key."""
        values = msgspec.structs.asdict(self) | changes
        if self.__struct_fields__ != self.__struct_encode_fields__:
            keys = dict(zip(self.__struct_fields__, self.__struct_encode_fields__, strict=True))
            values = {keys.get(name, name): value for name, value in values.items()}
        return self.from_dict(values)

    @classmethod
    @cache
    def get_limits(cls, name: str) -> Any:
        """Return the choices, or the (minimum, maximum), of the field `name`."""
        (meta,) = get_type_hints(cls, include_extras=True)[name].__metadata__
        return meta.extra["limits"]


class Model(Options, frozen=True):
    """A model's kind and hyperparameters."""

    kind: Annotated[str, one_of(*MODEL_KINDS)] = "knn"
    k: Annotated[int, within(1, MAX_ROWS)] = 5
    metric: Annotated[str, one_of(*METRICS)] = "euclidean"
    p: Annotated[float, within(1.0, 10.0)] = 3.0
    weights: Annotated[str, one_of(*WEIGHTS)] = "uniform"
    scale: Annotated[str, one_of(*SCALES)] = "none"
    ties: Annotated[str, one_of(*TIE_RULES)] = "nearest"
    depth: Annotated[int, within(1, MAX_DEPTH)] = 3  # Of a decision tree.
    # The vote proportion with which the positive class of two wins. None is the majority vote.
    threshold: Annotated[float, within(MIN_THRESHOLD, 1.0)] | None = None

    @property
    def unfitted_metric(self) -> Metric:
        """The unfitted metric. `p` is ignored, but kept, if the metric has no such parameter."""
        metric_class = METRICS[self.metric]
        return metric_class(self.p if metric_class.takes_p else DEFAULT_P, self.scale)


class Validation(Options, frozen=True):
    """How the rows are split into training, validation and test sets, and how they are scored."""

    scheme: Annotated[str, one_of("leave-one-out", "folds", "split")] = "leave-one-out"
    folds: Annotated[int, within(2, MAX_FOLDS)] = 5
    fold: Annotated[int, within(0, MAX_FOLDS)] = 0  # Held out on the board, from 1. 0 is none.
    held_percent: Annotated[int, within(10, 50)] = 20
    test_percent: Annotated[int, within(0, 40)] = 0
    seed: Seed = 0
    scoring: Annotated[str, one_of(*SCORINGS)] = "accuracy"  # The best k maximizes it.
    # The positive class's slot. None is the rarest class: see `get_positive_slot`.
    positive: Annotated[int, within(0, MAX_TABLE_CLASSES - 1)] | None = None


class Source(Options, frozen=True):
    """Where the data came from: a name in the catalog, or "own" with a title."""

    name: Text = "moons"
    title: Text = ""
    note: Text = ""  # Which of a file's rows were dropped.
    size: Annotated[int, within(4, MAX_POINTS)] = 120
    noise: Annotated[float, within(0.0, 1.0)] = 0.4
    classes: Annotated[int, within(2, MAX_CLASSES)] = 3
    seed: Seed = 44
    edited: bool = False
    import_id: Text = ""  # Identifies the file and the column choices that the rows came from.


class View(Options, frozen=True):
    """Display settings. None affects a prediction, so Undo does not restore them."""

    shading: Annotated[str, one_of("regions", "share", "density", "none")] = "regions"
    panel: Annotated[str, one_of(*_PANEL_NAMES)] = "curve"
    rings: Annotated[str, one_of("none", "validation", "training")] = "none"
    truth: bool = False
    snap: bool = False
    follow: bool = False
    hidden: bool = False
    presenting: bool = False
    neighbor: Annotated[int, within(0, MAX_ROWS)] = 0  # Compared with a digit, from 1. 0 is none.
    query: bool = True
    dots: bool = True  # Where two models disagree.
    samples: bool = False  # Overlay the fits to resampled data sets.
    true_error: bool = False  # On the curve.
    inverse_k: bool = False  # The curve's axis is 1/k.
    voronoi: bool = False
    tree_search: bool = False
    search_step: Annotated[int, within(0, MAX_ROWS)] = 0  # From 1. 0 is the finished search.
    noise_features: bool = False
    distances: bool = False  # Draw the differences that make up the nearest points' distances.
    units: bool = False  # Label the neighborhood with its extent in each feature's unit.
    fold_errors: bool = False  # Draw the strip of folds, with their errors up to `Validation.fold`.
    chart: Annotated[str, one_of("none", "cube", "distances", "sample-size")] = "none"  # In a tab.
    dimensions: Annotated[int, within(1, MAX_DIMENSIONS)] = 2  # Of the cube and distances charts.
