"""The base classes of the distance metrics."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import ClassVar, Self

import numpy as np

from knnviz.core import scaling
from knnviz.core.arrays import Array, Bools, Floats
from knnviz.core.ties import snap_to_zero

DEFAULT_P = 2

_ANGLES = np.linspace(0, 2 * np.pi, 97)  # Includes the corners of a diamond and of a square.
UNIT_CIRCLE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])


class ColumnTypes(Enum):
    """Whether a table's columns are all numeric, all categorical, or some of each."""

    NUMBERS = "numbers"
    CATEGORIES = "categories"
    MIXED = "mixed"

    @classmethod
    def from_flags(cls, categorical: Sequence[bool]) -> ColumnTypes:
        if all(categorical):
            return cls.CATEGORIES
        return cls.MIXED if any(categorical) else cls.NUMBERS


@dataclass(frozen=True, eq=False)
class Metric(ABC):
    """An immutable distance function, together with the feature scaling that precedes it.

    Parameters
    ----------
    p : float, default=2
        The exponent, for a metric that `takes_p`.
    scale : {"none", "standard", "minmax"}, default="none"
    categorical : ndarray of shape (n_features,), optional
        True for each column that holds category codes.
    """

    name: ClassVar[str]
    column_types: ClassVar[ColumnTypes] = ColumnTypes.NUMBERS
    takes_p: ClassVar[bool] = False
    fixed_scale: ClassVar[str | None] = None  # Overrides `scale`.

    # True if the triangle inequality holds and only a - b matters. fast/raster relies on that.
    is_norm: ClassVar[bool] = False

    p: float = DEFAULT_P
    scale: str = "none"
    categorical: Bools = field(default_factory=lambda: np.zeros(0, bool))
    # Set by `fit`: scaling maps a value to (value - origin) * factor. None means no scaling.
    origin: Floats | None = None
    factors: Floats | None = None

    @property
    def effective_scale(self) -> str:
        return self.fixed_scale or self.scale

    @property
    def is_data_dependent(self) -> bool:
        """Whether distances depend on the training rows, so that validation must refit."""
        return self.effective_scale != "none"

    def fit(self, X: Array) -> Self:
        """Return a copy that is fitted to `X`, of shape (n_samples, n_features)."""
        return replace(
            self,
            categorical=self.categorical if self.categorical.any() else np.zeros(X.shape[1], bool),
            origin=scaling.compute_origin(X, self.effective_scale),
            factors=scaling.compute_factors(X, self.effective_scale),
        )

    @abstractmethod
    def compute_distances(self, a: Array, b: Array) -> Array:
        """Compute the distances between the rows of `a` and `b`.

        Parameters
        ----------
        a, b : ndarray of shape (..., n_features)
            The leading axes broadcast, as in one query against all training rows.

        Returns
        -------
        distances : ndarray of shape (...)
        """

    def scale_rows(self, rows: Floats) -> Floats:
        """Apply the fitted scaling to `rows`, of shape (..., n_features)."""
        if self.origin is None or self.factors is None:
            return rows
        # A mean's rounding error is proportional to its magnitude and to the spread, now 1.
        magnitude = np.abs(self.origin) * self.factors + 1
        return snap_to_zero((rows - self.origin) * self.factors, magnitude)

    def compute_contour(self, query: Floats, radius: float, extent: Floats) -> Floats:
        """Compute the locations at distance `radius` from `query`, for 1 or 2 features.

        Parameters
        ----------
        query : ndarray of shape (n_features,)
        radius : float
        extent : ndarray of shape (n_features,)
            The length, along each axis, at which an unbounded contour is truncated.

        Returns
        -------
        vertices : ndarray of shape (n_vertices, n_features)
        """
        raise NotImplementedError


class DifferenceMetric(Metric):
    """A distance that grows with each column's difference. The searches in fast/ rely on that."""

    @property
    def power(self) -> float:
        """The distance grows with the sum of the absolute differences raised to this power."""
        return 1

    @abstractmethod
    def compute_differences(self, a: Array, b: Array) -> Iterable[Array]:
        """Return the differences between `a` and `b`, as one array for each column."""

    @abstractmethod
    def reduce_differences(self, differences: Iterable[Array]) -> Array:
        """Reduce `differences`, one array for each column, to distances."""

    def compute_distances(self, a: Array, b: Array) -> Array:
        return self.reduce_differences(self.compute_differences(a, b))


class TransformedMetric(DifferenceMetric):
    """A distance that grows with the squared differences between transformed rows."""

    @property
    def power(self) -> float:
        return 2

    @abstractmethod
    def transform_rows(self, rows: Floats) -> Floats:
        """Map `rows`, of shape (..., n_features), to the coordinates in which they are compared."""

    def compute_differences(self, a: Array, b: Array) -> Iterable[Array]:
        return np.moveaxis(self.transform_rows(a) - self.transform_rows(b), -1, 0)
