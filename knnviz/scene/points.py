"""A scene's rows, with each row's fold and role in validation."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from knnviz.core.arrays import Array, Bools, Floats, Ints
from knnviz.core.folds import assign_folds, sample_stratified
from knnviz.data.compressed import Compressed
from knnviz.scene.options import Validation

# HELD_OUT is the validation set of the "split" scheme. The other schemes treat it as TRAIN.
TRAIN, HELD_OUT, TEST = range(3)
_MAX_UNCOMPRESSED_CELLS = 40_000  # Every board has fewer.


@dataclass(frozen=True, eq=False)
class Points:
    """Read-only rows: `features` has shape (rows, columns), and the other arrays (rows,)."""

    features: Array | Compressed[Floats]  # Floats, or bytes for the pixels of digits.
    y: Floats  # A class's slot, or a value.
    ids: Ints  # Each row's displayed number minus 1. It never changes.
    folds: Ints
    roles: Ints
    names: tuple[str, ...] = ()  # One for each row, or none.
    origins: Ints | None = None  # The ID of the student submission that made each row, or 0.
    column_indices: tuple[int, ...] | None = None  # The columns of `features` in `X`. None is all.

    def __post_init__(self) -> None:
        for array in self.arrays:
            if isinstance(array, np.ndarray):
                array.flags.writeable = False

    @classmethod
    def from_arrays(
        cls, X: Floats, y: Floats, ids: Ints | None = None, names: tuple[str, ...] = ()
    ) -> Points:
        """Copy `X` and `y` into training rows in fold 0. A large `X` is compressed."""
        X = np.add(X, 0.0, order="F")  # A copy, with any -0.0 as 0.0.
        X.flags.writeable = False
        features = Compressed(X) if X.size > _MAX_UNCOMPRESSED_CELLS else X
        zeros = np.zeros(len(y), np.intp)
        ids = np.arange(len(y)) if ids is None else ids
        return cls(features, y + 0.0, ids, zeros, zeros, names)

    @property
    def X(self) -> Floats:
        """The values of the features that are on, shape (rows, columns)."""
        if self.column_indices is None:
            return self.all_features
        if isinstance(self.features, Compressed):
            return _select_compressed_columns(self.features, self.column_indices)
        return self.all_features[:, self.column_indices]

    @property
    def all_features(self) -> Floats:
        if isinstance(self.features, Compressed):
            return self.features.value
        return self.features.astype(float, copy=False)

    @property
    def is_large(self) -> bool:
        return isinstance(self.features, Compressed)

    @property
    def arrays(self) -> tuple[Array | Compressed[Floats], ...]:
        return self.features, self.y, self.ids, self.folds, self.roles

    @cached_property
    def digest(self) -> bytes:
        """A content hash, so that results can be cached without retaining the rows."""
        splits = self.folds.tobytes() + self.roles.tobytes()
        return hashlib.sha256(self.rows_digest + splits).digest()

    @cached_property
    def rows_digest(self) -> bytes:
        """A content hash that ignores the folds and roles."""
        features = self.features
        cells = features.digest if isinstance(features, Compressed) else features.tobytes()
        numbers = b"%d " % len(self) + cells + self.y.tobytes() + self.ids.tobytes()
        columns = ascii(self.column_indices) if self.column_indices else ""
        return hashlib.sha256(numbers + (ascii(self.names) + columns).encode()).digest()

    def __len__(self) -> int:
        return len(self.y)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Points) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def select_rows(self, rows: Bools | Ints) -> Points:
        """Return the subset selected by `rows`, a boolean mask or an index array."""
        names = tuple(np.array(self.names, object)[rows]) if self.names else ()
        origins = None if self.origins is None else self.origins[rows]
        arrays = self.y[rows], self.ids[rows], self.folds[rows], self.roles[rows]
        return Points(self.all_features[rows], *arrays, names, origins, self.column_indices)

    def find_row(self, point_id: int | None) -> int | None:
        """Return the row index of `point_id`, or None if it is absent."""
        rows = np.flatnonzero(self.ids == (-1 if point_id is None else point_id))
        return int(rows[0]) if len(rows) else None

    def assign_splits(
        self,
        strata: Array,
        validation: Validation,
        previous: Validation | None = None,
        pinned_ids: tuple[int, ...] = (),
    ) -> Points:
        """Assign folds and roles, keeping those whose settings are the same as in `previous`.

        The rows in `pinned_ids` keep their roles, and the percentages apply to the others.
        """

        def has_changed(*names: str) -> bool:
            names += ("test_percent",)
            return previous is None or any(
                getattr(validation, n) != getattr(previous, n) for n in names
            )

        folds, roles = self.folds.copy(), self.roles.copy()
        unpinned = ~np.isin(self.ids, pinned_ids)
        if has_changed():  # A new seed keeps the test set, or its rows would leak into training.
            is_test = sample_stratified(
                strata[unpinned], validation.test_percent / 100, validation.seed
            )
            roles[unpinned] = np.where(is_test, TEST, TRAIN)
            folds[:] = 0
        non_test = roles != TEST
        if has_changed("seed", "folds"):
            folds[non_test] = assign_folds(strata[non_test], validation.folds, validation.seed)
        if has_changed("seed", "held_percent"):
            is_held_out = sample_stratified(
                strata[non_test & unpinned], validation.held_percent / 100, validation.seed
            )
            roles[non_test & unpinned] = np.where(is_held_out, HELD_OUT, TRAIN)
        return replace(self, folds=folds, roles=roles)

    def append_row(self, row: Floats, target: float, fold: int, role: int) -> Points:
        """Return a copy with `row`, of shape (n_features,), appended with ID max(ids) + 1."""
        return Points(
            np.vstack([self.X, row]),
            np.append(self.y, target),
            np.append(self.ids, self.ids.max(initial=-1) + 1),
            np.append(self.folds, fold),
            np.append(self.roles, role),
            (*self.names, "") if self.names else (),
            None if self.origins is None else np.append(self.origins, 0),
        )

    def choose_role(self, in_stratum: Bools, validation: Validation) -> int:
        """Return the role for a new row that keeps its stratum closest to the set percentages."""
        roles = self.roles[in_stratum]
        if _is_below_quota(roles == TEST, validation.test_percent):
            return TEST
        return (
            HELD_OUT
            if _is_below_quota(roles[roles != TEST] == HELD_OUT, validation.held_percent)
            else TRAIN
        )

    def choose_fold(self, in_stratum: Bools, validation: Validation) -> int:
        """Return the fold with the fewest rows of a new row's stratum, then the fewest rows."""
        in_use = self.roles != TEST
        sizes = np.bincount(self.folds[in_use], minlength=validation.folds)
        stratum_sizes = np.bincount(self.folds[in_use & in_stratum], minlength=validation.folds)
        return int(np.lexsort((sizes, stratum_sizes))[0])


@lru_cache(maxsize=1)
def _select_compressed_columns(features: Compressed[Floats], indices: tuple[int, ...]) -> Floats:
    return features.value[:, indices]


def _is_below_quota(is_member: Bools, percent: int) -> bool:
    """Return whether, with one more row, the members are over half a row below `percent`."""
    return bool((len(is_member) + 1) * percent - 100 * is_member.sum() > 50)
