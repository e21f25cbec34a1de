"""The k-d tree search for the query, step by step, and its cost as dimensionality grows."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import RandomState

from knnviz.analysis.cache import get_or_compute
from knnviz.analysis.fit import Fit
from knnviz.analysis.formatting import format_count
from knnviz.analysis.models import get_model_kind
from knnviz.analysis.results import Vote
from knnviz.cancellation.checkpoints import yield_to_scheduler
from knnviz.core import kdtree
from knnviz.core.arrays import Floats
from knnviz.core.metrics.minkowski import ColumnMetric, Euclidean

DIMENSIONS = (1, 2, 3, 4, 6, 8, 10, 12, 16)
_POINT_COUNT, _QUERY_COUNT, _K = 500, 10, 5
TRIAL_CAPTION = (
    f"{_QUERY_COUNT} searches of {_POINT_COUNT} random points each, Euclidean, k = {_K}."
)


@dataclass(frozen=True)
class TreeSearch:
    """A k-d tree search for the query, possibly paused before its last step."""

    fit: Fit
    steps: list[kdtree.Step]  # Up to the displayed step.
    step_count: int  # Of the whole search, finished or not.

    @property
    def is_finished(self) -> bool:
        return len(self.steps) == self.step_count

    @property
    def summary(self) -> str:
        measured_count = len(kdtree.get_measured_rows(self.steps))
        return f"measured {measured_count:,} of {format_count(len(self.fit.rows), 'point')}"

    def build_partial_vote(self, vote: Vote) -> Vote:
        """Return `vote`, with its neighbors replaced by those found up to the current step."""
        fit, query = self.fit, np.array(self.fit.scene.query)
        distances, rows = kdtree.find_nearest_measured(
            fit.model.metric_, fit.X, self.steps, query, fit.k
        )
        return replace(vote, k=len(rows), rows=fit.rows[rows], distances=distances)


def can_use_tree(fit: Fit) -> bool:
    return get_model_kind(fit).has_k and isinstance(fit.settings.unfitted_metric, ColumnMetric)


def get_tree(fit: Fit) -> kdtree.Box:
    """Return the cached tree of `fit.X`. Scaling preserves order, so it serves every setting."""
    key = ("k-d tree", fit.scene.points.rows_digest, hash(fit.rows.tobytes()))
    return get_or_compute(key, lambda: kdtree.build_tree(fit.X))


def run_tree_search(fit: Fit) -> TreeSearch | None:
    """Search up to the view's step. Return None without rows or with an unsupported metric."""
    if not can_use_tree(fit) or not len(fit.rows):
        return None
    # A frame needs the search up to three times, so it is memoized on `fit`, like its estimator.
    if (steps := vars(fit).get("search_steps")) is None:
        query, steps = np.array(fit.scene.query), []
        for step in kdtree.search_tree(fit.model.metric_, fit.X, get_tree(fit), query, fit.k):
            yield_to_scheduler()
            steps.append(step)
        vars(fit)["search_steps"] = steps
    return TreeSearch(fit, steps[: fit.scene.view.search_step or None], len(steps))


def get_unfinished_search(fit: Fit) -> TreeSearch | None:
    """Return the search that the board shows, if it is paused before its last step."""
    view = fit.scene.view
    if not (fit.scene.on_board and view.tree_search and view.search_step):
        return None
    search = run_tree_search(fit)
    return search if search and not search.is_finished else None


def compute_measured_proportions() -> Floats:
    """Return the mean proportion of random points that a search measures, for each dimension."""
    return get_or_compute(
        "shares measured",
        lambda: np.array([_compute_measured_proportion(dimensions) for dimensions in DIMENSIONS]),
    )


def _compute_measured_proportion(dimensions: int) -> float:
    """Return the mean proportion of uniform random points that a k-d tree search measures."""
    rng = RandomState(dimensions)
    X = rng.rand(_POINT_COUNT, dimensions)
    metric, root, measured_count = Euclidean().fit(X), kdtree.build_tree(X), 0
    for query in rng.rand(_QUERY_COUNT, dimensions):
        yield_to_scheduler()
        measured_count += len(
            kdtree.get_measured_rows(list(kdtree.search_tree(metric, X, root, query, _K)))
        )
    return measured_count / (_QUERY_COUNT * _POINT_COUNT)
