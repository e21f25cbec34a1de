"""Forward selection: repeatedly add the column that most improves the validation result."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, cast

import numpy as np

from knnviz.core.arrays import Array, Ints
from knnviz.core.folds import NO_FOLD
from knnviz.core.metrics.minkowski import Euclidean
from knnviz.core.scores import compute_score
from knnviz.core.validation import compute_error, find_best_ks
from knnviz.fast.added_columns import AddedColumnSearch, Block
from knnviz.fast.held_out import iter_held_out_neighbors
from knnviz.fast.nearest import Neighbors
from knnviz.fast.parallel import map_in_threads
from knnviz.fast.protocols import FittedClassifier, FittedKNN


class SelectionStep(NamedTuple):
    column: int
    value: float  # The validation error or score, with this column and all the earlier ones.


@dataclass(frozen=True)
class ForwardSelection:
    """The selection for a fitted `model` at its own k. `folds=None` is leave-one-out.

    Under the `scoring` "accuracy" it minimizes the error rate or the RMSE. Under any other it
    maximizes that score, for which `positive` is the positive class's label.
    """

    model: FittedKNN
    folds: Ints | None
    scoring: str = "accuracy"
    positive: int | None = None

    def iter_steps(self, on_subset: Callable[[], object] = bool) -> Iterator[SelectionStep]:
        """Yield a step for each column. Of columns that tie, the first is added.

        `on_subset` is called after each subset is evaluated.
        """
        selected: list[int] = []
        remaining = list(range(self.model.X_.shape[1]))
        while remaining:
            values = []
            for outputs in self._iter_outputs(selected, remaining):
                values.append(self._compute_value(outputs))
                on_subset()
            best = find_best_index(values, self.scoring)
            selected.append(remaining.pop(best))
            yield SelectionStep(selected[-1], values[best])

    @cached_property
    def _added_column_search(self) -> AddedColumnSearch | None:
        model = self.model
        if not isinstance(model.metric_, Euclidean):
            return None
        return AddedColumnSearch.prepare(model.X_, model.k, self.folds, model.metric_.scale)

    def _iter_outputs(self, selected: list[int], remaining: list[int]) -> Iterable[Array]:
        """Return every row's output under `selected` with each of `remaining`, in order."""
        if len(selected) >= 2 and len(remaining) >= 2:
            outputs = self._predict_together(np.array(selected), np.array(remaining))
            if outputs is not None:
                return outputs
        subsets = [sorted([*selected, column]) for column in remaining]
        return map_in_threads(lambda subset: [self._predict_subset(subset)], subsets)

    def _predict_together(self, selected: Ints, added: Ints) -> Array | None:
        """Return the outputs, shape (len(added), n_rows), or None if that search declines."""
        if (search := self._added_column_search) is None:
            return None

        def predict_block(block: Block) -> Iterator[tuple[Ints, Array | None]]:
            neighbors = search.find_nearest(block, selected, added)
            yield block.queries, neighbors and self._predict(neighbors).reshape(len(added), -1)

        outputs = np.zeros((len(added), len(self.model.y_)))
        for queries, block_outputs in map_in_threads(predict_block, search.list_blocks(len(added))):
            if block_outputs is None:
                return None
            outputs[:, queries] = block_outputs
        return outputs

    def _predict_subset(self, columns: list[int]) -> Array:
        """Return the outputs of the model on `columns` alone, shape (n_rows,)."""
        model, X = self.model, self.model.X_[:, columns]
        metric = replace(model.metric_, categorical=model.metric_.categorical[columns]).fit(X)
        outputs = np.zeros(len(X))
        for neighbors in iter_held_out_neighbors(metric, X, self.folds, model.k):
            outputs[neighbors.queries] = self._predict(neighbors)
        return outputs

    def _predict(self, neighbors: Neighbors) -> Array:
        """Return each query's encoded prediction, or for "roc_auc" its positive proportion."""
        targets, distances = self.model.y_[neighbors.rows], neighbors.distances
        if self.scoring != "roc_auc":
            return self.model.predict_along_k(targets, distances)[:, -1]
        classifier = cast(FittedClassifier, self.model)
        return classifier.compute_proportions_along_k(targets == self.positive, distances)[:, -1]

    def _compute_value(self, outputs: Array) -> float:
        rows = slice(None) if self.folds is None else self.folds != NO_FOLD
        y, outputs = self.model.y_[rows], outputs[rows]
        if self.scoring == "accuracy":
            return float(compute_error(y, outputs[:, None])[0])
        outputs = outputs if self.scoring == "roc_auc" else outputs.astype(y.dtype)
        return compute_score(self.scoring, y, outputs, self.positive)


def find_best_index(values: list[float], scoring: str) -> int:
    """Return the index of the first lowest error, or for another `scoring` the highest score."""
    losses = np.array(values) if scoring == "accuracy" else 1 - np.array(values)
    return find_best_ks(losses)[0] - 1
