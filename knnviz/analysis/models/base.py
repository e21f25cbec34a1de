"""The interface that every kind of model implements."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np

from knnviz.analysis.fit import Fit
from knnviz.analysis.formatting import format_percent
from knnviz.analysis.results import QueryResult, Shading
from knnviz.core.arrays import Array, Bools, Floats
from knnviz.fast.raster.grid import Grid
from knnviz.scene.options import Model


class CalculationTable(NamedTuple):
    """A worked prediction: an optional LaTeX formula, then a table with a column for each class."""

    formula: str
    slots: list[int]
    rows: list[list[str]]
    caption: str
    header: tuple[str, ...] = ()  # For a table whose columns are not classes.


class ModelKind(ABC):
    """Computes and explains the results of a `Fit`, for one kind of model."""

    title: str
    has_k = False  # If True, it also has a metric, an error curve and neighbors.
    query_row_role = "part of the fit"  # Completes "It is a training point, so it is ...".

    def describe_settings(self, settings: Model) -> str:
        """Return the title, with the `settings` that apply to this kind."""
        return self.title

    def predict_left_out(self, fit: Fit) -> Array:
        """Return the leave-one-out predictions. A model that `has_k` uses its curve instead."""
        raise NotImplementedError

    @abstractmethod
    def predict_query(self, fit: Fit, runners_up: int) -> QueryResult:
        """Predict the scene's query. kNN also lists `runners_up` rows after the k-th."""

    @abstractmethod
    def explain_prediction(self, fit: Fit, result: Any, prediction: str) -> str:
        """Return one sentence that explains `result`, whose formatted value is `prediction`."""

    def list_notes(self, fit: Fit, result: Any) -> list[str]:
        """Return a sentence for each special rule, such as a tie-break, that affected `result`."""
        return []

    def format_total(self, total: float) -> str:
        """Format a class's `total`, by default a probability, for the label of its bar."""
        return format_percent(total)

    @abstractmethod
    def compute_shading(self, fit: Fit, grid: Grid, coarse: Grid) -> Shading:
        """Compute the shading on `grid`. Smooth fields use `coarse`, with no visible difference."""

    def compute_class_outlines(self, result: Any) -> list[tuple[int, Floats]]:
        """Return (class slot, vertices) for each outline to draw on the board."""
        return []

    def build_calculation(self, fit: Fit, result: Any) -> CalculationTable | None:
        """Return the step-by-step calculation of `result`, or None if this kind has no table."""
        return None


def build_class_shading(
    fit: Fit, winners: Array, tied: Bools, proportion: Floats | None
) -> Shading:
    """Build a `Shading` from `winners`, each pixel's index into the estimator's `classes_`."""
    if np.array_equal(fit.present_slots, np.arange(len(fit.present_slots))):  # Index is slot.
        return Shading(winners.astype(np.uint8, copy=False), tied, proportion)
    # The same as present_slots[winners], but several times faster.
    table = fit.present_slots.astype(np.uint8).tobytes().ljust(256, b"\0")
    slots = np.frombuffer(winners.astype(np.uint8).tobytes().translate(table), np.uint8)
    return Shading(slots.reshape(winners.shape), tied, proportion)
