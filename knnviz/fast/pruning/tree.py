"""Prunes rows with SciPy's k-d tree, if they vary along few directions."""

from collections.abc import Iterator

import numpy as np

from knnviz.cancellation.checkpoints import yield_to_scheduler
from knnviz.core.arrays import Floats, Ints
from knnviz.fast.groups import CHUNK_SIZE
from knnviz.fast.pruning.base import Candidates, CommonScaling
from knnviz.fast.ties import DISTINCT_TOLERANCE

_EPSILON = float(np.finfo(float).eps)
_MAX_POWER_SUM = 1e300  # The tree sums |difference| ** power, which must not overflow.


class TreePruner:
    """A k-d tree on the scaled rows of `X`, for the Minkowski distance of exponent `power`."""

    def __init__(self, X: Floats, scaling: CommonScaling, power: float) -> None:
        # SciPy takes 42 MB, and Python 3.14 would ignore `__lazy_modules__`.
        from scipy.spatial import KDTree

        self._scaling, self._power = scaling, power
        self._tree = KDTree(scaling.scale_rows(X), leafsize=24, balanced_tree=False)
        self._max_distance = _MAX_POWER_SUM ** (1 if power == np.inf else 1 / power)

    def iter_candidates(self, Q: Floats, stretches: Floats, k: int) -> Iterator[Candidates]:
        """Ask the tree for k + 1 rows, and then for more wherever the last could tie the k-th."""
        points, tree = self._scaling.scale_rows(Q), self._tree
        sizes = np.abs(points).sum(axis=1)
        errors = 8 * _EPSILON * sizes + 1 / self._max_distance  # Of scaling, and of underflow.
        extent = np.maximum(-tree.mins, tree.maxes).sum()
        pending = np.flatnonzero((sizes + extent < self._max_distance) & np.isfinite(stretches))
        count = k + 1
        while len(pending) and count <= max(k + 1, tree.n // 8):
            unresolved: list[Ints] = []
            for queries in np.array_split(pending, 1 + (len(pending) - 1) * count // CHUNK_SIZE):
                yield_to_scheduler()
                distances, rows = tree.query(points[queries], count, p=self._power)
                error = errors[queries]
                limits = (distances[:, k - 1] + error) * stretches[queries]
                limits = limits * (1 + DISTINCT_TOLERANCE) + error
                is_resolved = distances[:, -1] > limits
                unresolved.append(queries[~is_resolved])
                if is_resolved.any():
                    is_close = (distances <= limits[:, None])[is_resolved]
                    group_ids = np.flatnonzero(is_close) // count
                    yield Candidates(queries[is_resolved], group_ids, rows[is_resolved][is_close])
            pending, count = np.concatenate(unresolved), 3 * count
