"""Results and explanations for a decision tree."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from knnviz.analysis.fit import Fit
from knnviz.analysis.formatting import (
    find_min_digits,
    format_count,
    format_exact,
    format_rounded,
    format_target,
    join_names,
)
from knnviz.analysis.models.base import CalculationTable, build_class_shading
from knnviz.analysis.models.baseline import BaselineKind
from knnviz.analysis.results import QueryResult, Shading
from knnviz.core import voting
from knnviz.core.arrays import Array
from knnviz.core.decision_tree import Node, RegressionTree, is_left_of
from knnviz.fast.decision_tree import predict_left_out, predict_on_grid
from knnviz.fast.raster.grid import Grid
from knnviz.scene.options import Model


class _Decision(NamedTuple):
    feature: int
    threshold: str
    is_left: bool
    child: Node


class TreeKind(BaselineKind):
    title = "Decision tree"

    def describe_settings(self, settings: Model) -> str:
        return f"{self.title}, depth {settings.depth}"

    def predict_left_out(self, fit: Fit) -> Array:
        predicted = predict_left_out(fit.model, fit.X, fit.labels)
        return predicted if fit.scene.is_regression else fit.slots[predicted]

    def explain_prediction(self, fit: Fit, result: QueryResult, prediction: str) -> str:
        leaf, region = _find_path(fit)[-1], _describe_leaf_region(fit)
        if fit.scene.is_regression:
            verb = "has the value" if leaf.sample_count == 1 else "have the mean"
            return f"{region}, {format_count(leaf.sample_count, 'point')} {verb} {prediction}."
        majority_count = round(leaf.mean.max() * leaf.sample_count)
        verb = "is" if majority_count == 1 else "are"
        return (
            f"{region}, {majority_count:,} of {format_count(leaf.sample_count, 'point')} {verb} "
            f"{prediction}."
        )

    def list_notes(self, fit: Fit, result: QueryResult) -> list[str]:
        if fit.scene.is_regression:
            return []
        leaders = fit.present_slots[voting.find_leaders(_find_path(fit)[-1].mean)]
        names = [fit.scene.get_class_name(slot) for slot in leaders]
        return [f"Tied between {join_names(names)}: {names[0]} sorts first."] if names[1:] else []

    def compute_shading(self, fit: Fit, grid: Grid, coarse: Grid) -> Shading:
        model = fit.model
        if fit.scene.is_regression:
            return Shading(values=predict_on_grid(model.root_, grid, lambda mean: mean[0], float))
        proportion = None
        if fit.scene.view.shading == "share":
            proportion = predict_on_grid(model.root_, coarse, np.max, float)
        # Equal counts give exactly equal proportions, and argmax takes the first.
        winners = predict_on_grid(model.root_, grid, np.ndarray.argmax, np.uint8)
        return build_class_shading(fit, winners, np.zeros(winners.shape, bool), proportion)

    def build_calculation(self, fit: Fit, result: QueryResult) -> CalculationTable:
        root: Node = fit.model.root_
        scene = fit.scene
        rows = [["start", "", f"{root.sample_count:,}", _summarize_node(fit, root)]]
        for feature, threshold, is_left, node in _list_decisions(fit):
            decision = (
                f"{format_exact(scene.query[feature])} ≤ {threshold}? {'Yes' if is_left else 'No'}"
            )
            rows.append(
                [
                    scene.columns[feature].name,
                    decision,
                    f"{node.sample_count:,}",
                    _summarize_node(fit, node),
                ]
            )
        error = "squared error" if scene.is_regression else "Gini impurity"
        caption = (
            f"Each split minimizes the {error}. The last row is the leaf, which gives the "
            f"prediction. The tree keeps {format_count(_count_splits(root), 'split')} in all, and "
            "no points."
        )
        last_header = "mean" if scene.is_regression else "majority class"
        return CalculationTable("", [], rows, caption, ("feature", "split", "points", last_header))


def _find_path(fit: Fit) -> list[Node]:
    """Return the nodes from the root to the query's leaf."""
    model: RegressionTree = fit.model
    return model.find_path(np.array(fit.scene.query))


def _list_decisions(fit: Fit) -> list[_Decision]:
    """Return the decision at each split on the query's path from the root to its leaf."""
    query = np.array(fit.scene.query)
    return [
        _Decision(node.feature, _format_threshold(node, query), child is node.children[0], child)
        for node, child in pairwise(_find_path(fit))
    ]


def _format_threshold(node: Node, query: Array) -> str:
    """Format the threshold of `node`, with enough digits to show which side `query` is on."""
    value = query[node.feature]

    def recompute(digits: int) -> bool:
        return bool(is_left_of(value, float(format_rounded(node.threshold, digits))))

    return format_rounded(
        node.threshold, find_min_digits(recompute, bool(is_left_of(value, node.threshold)))
    )


def _describe_leaf_region(fit: Fit) -> str:
    """Describe the bounds of the query's leaf. A feature's last bound on a side is the tightest."""
    limits = {
        (decision.feature, decision.is_left): decision.threshold
        for decision in _list_decisions(fit)
    }
    parts = []
    for feature, column in enumerate(fit.scene.columns):
        low, high = limits.get((feature, False)), limits.get((feature, True))
        if high:
            parts.append(f"{f'{low} < ' if low else ''}{column.name} ≤ {high}")
        elif low:
            parts.append(f"{column.name} > {low}")
    return f"Where {join_names(parts)}" if parts else "With no split"


def _summarize_node(fit: Fit, node: Node) -> str:
    if fit.scene.is_regression:
        return format_rounded(node.mean[0])
    name = format_target(fit.scene, fit.present_slots[node.mean.argmax()])
    return f"{name}: {round(node.mean.max() * node.sample_count):,}"


def _count_splits(node: Node) -> int:
    """Return the number of splits in the subtree `node`."""
    return 1 + sum(map(_count_splits, node.children)) if node.children else 0
