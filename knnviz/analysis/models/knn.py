"""Results and explanations for k-nearest neighbors."""

from dataclasses import replace

import numpy as np

from knnviz.analysis.fit import Fit, requires_shared_word
from knnviz.analysis.formatting import (
    SCALE_ADJECTIVES,
    describe_neighbors,
    find_min_digits,
    format_count,
    format_percent,
    format_rounded,
    format_threshold,
    get_positive_name,
    join_names,
)
from knnviz.analysis.metric_display import format_metric_title, list_metric_notes
from knnviz.analysis.models.base import ModelKind, build_class_shading
from knnviz.analysis.results import Shading, Vote
from knnviz.core import voting
from knnviz.core.ties import is_at_least
from knnviz.estimators.regions import compute_regions
from knnviz.estimators.sentences import is_unrelated
from knnviz.fast.raster import fields
from knnviz.fast.raster.grid import Grid
from knnviz.scene.options import Model
from knnviz.scene.positive_class import get_positive_slot


class KNNKind(ModelKind):
    title = "kNN"
    has_k = True
    query_row_role = "its own neighbor"

    def describe_settings(self, model: Model) -> str:
        parts = [f"k = {model.k}", format_metric_title(model.unfitted_metric)]
        if model.weights == "distance":
            parts.append("1/d weights")
        if model.scale != "none" and not model.unfitted_metric.fixed_scale:
            parts.append(SCALE_ADJECTIVES[model.scale])
        if model.threshold is not None:
            parts.append(f"threshold {format_threshold(model.threshold)}")
        return ", ".join(parts)

    def predict_query(self, fit: Fit, runners_up: int) -> Vote:
        query, k = np.array([fit.scene.query]), fit.k
        distances, rows = fit.model.kneighbors(query, min(k + runners_up, len(fit.rows)))
        if requires_shared_word(fit.scene):  # Unrelated sentences become runners-up.
            k -= int(is_unrelated(distances[0, :k]).sum())
            distances, rows = distances[:, : k + runners_up], rows[:, : k + runners_up]
        rows, weights = fit.rows[rows], fit.model.compute_weights(distances[:, :k])
        totals, leaders = {}, np.empty(0, int)
        if not fit.scene.is_regression:
            slots = fit.scene.points.y[rows[:, :k]].astype(np.intp)
            by_slot = voting.count_votes(slots, weights, int(fit.slots.max()) + 1)
            totals = {label.slot: float(by_slot[label.slot, 0]) for label in fit.scene.classes}
            if fit.threshold is None:
                leaders = np.flatnonzero(voting.find_leaders(by_slot))
        return Vote(
            float(fit.predict(query)[0]),
            totals,
            k,
            rows[0],
            distances[0],
            weights[0],
            tuple(leaders.tolist()),
            fit.model.metric_,
        )

    def explain_prediction(self, fit: Fit, vote: Vote, prediction: str) -> str:
        is_weighted = fit.settings.weights == "distance"
        neighbors = describe_neighbors(fit.scene, vote.k)
        if fit.threshold is not None and vote.k > 1:
            return _explain_threshold(fit, vote, neighbors)
        if vote.k == 1:
            verb = "has the value" if fit.scene.is_regression else "is"
            return f"The {neighbors} {verb} {prediction}."
        if fit.scene.is_regression:
            return f"The {neighbors} have this {'1/d-weighted mean' if is_weighted else 'mean'}."
        winning_total = vote.totals[int(vote.prediction)]
        if is_weighted:
            proportion = format_percent(winning_total / vote.weights.sum())
            return f"The {neighbors} give {proportion} of their 1/d vote to {prediction}."
        return (
            f"{winning_total:,.0f} of the {neighbors} {'is' if winning_total == 1 else 'are'} "
            f"{prediction}."
        )

    def list_notes(self, fit: Fit, vote: Vote) -> list[str]:
        scene, notes = fit.scene, []
        if len(vote.leaders) > 1:
            tied = join_names([scene.get_class_name(slot) for slot in vote.leaders])
            rule = "has the nearest neighbor" if fit.settings.ties == "nearest" else "sorts first"
            notes.append(
                f"Tied vote between {tied}: {scene.get_class_name(vote.prediction)} {rule}."
            )
        if vote.k < fit.k:
            notes.append(
                f"Only the {format_count(vote.k, 'sentence')} with a shared word can vote."
            )
        if vote.tie_at_cut:
            ranks, distance = (
                f"{vote.k} and {vote.k + 1}",
                format_rounded(vote.distances[vote.k - 1]),
            )
            notes.append(f"Rows ranked {ranks} are equally far ({distance}): the earlier is used.")
        match_count = int((vote.distances[: vote.k] == 0).sum())
        if match_count and fit.settings.weights == "distance":
            matches = format_count(match_count, "point")
            notes.append(f"1/0 is infinite, so the whole vote goes to the {matches} at distance 0.")
        neighbors = scene.points.X[vote.rows[: vote.k]]
        notes += list_metric_notes(vote.metric, np.array(scene.query), neighbors)
        if vote.metric.factors is not None and len(fit.rows) > 1:
            columns = zip(scene.columns, vote.metric.factors, strict=True)
            if constant := [c.name for c, factor in columns if not factor and c.categories is None]:
                notes.append(f"Constant features add no distance: {join_names(constant)}.")
        return notes

    def format_total(self, total: float) -> str:
        return format_rounded(total)

    def compute_shading(self, fit: Fit, grid: Grid, coarse: Grid) -> Shading:
        model, mode = fit.model, fit.scene.view.shading
        if mode == "density":
            return Shading(kth_distance=fields.compute_kth_distance(model, coarse))
        if fit.scene.is_regression:
            return Shading(values=fields.compute_regression_surface(model, grid))
        proportion = fields.compute_winning_proportion(model, coarse) if mode == "share" else None
        shading = build_class_shading(fit, *compute_regions(model, grid), proportion)
        if fit.threshold is None:
            return shading
        return replace(shading, min_proportion=min(fit.threshold, 1 - fit.threshold))


def _explain_threshold(fit: Fit, vote: Vote, neighbors: str) -> str:
    """Return the sentence that compares the positive class's vote with the threshold."""
    name, total = get_positive_name(fit.scene), vote.totals[get_positive_slot(fit.scene)]
    proportion, comparison = compare_with_threshold(fit, vote)
    if fit.settings.weights == "distance":
        return f"The {neighbors} give {proportion} of their 1/d vote to {name}, {comparison}."
    verb = "is" if total == 1 else "are"
    return f"{total:,.0f} of the {neighbors} {verb} {name}: {proportion}, {comparison}."


def compare_with_threshold(fit: Fit, vote: Vote) -> tuple[str, str]:
    """Return the positive class's vote proportion, and a phrase such as "below the 25% threshold".

    The proportion has enough decimals to look equal to the threshold only if it is.
    """
    assert fit.threshold is not None
    slot, threshold = get_positive_slot(fit.scene), format_threshold(fit.threshold)
    proportion, is_positive = vote.totals[slot] / vote.weights.sum(), vote.prediction == slot
    if is_positive and is_at_least(fit.threshold, proportion):
        return threshold, f"exactly the {threshold} threshold"

    def is_consistent(decimals: int) -> bool:
        displayed, limit = float(format_percent(proportion, decimals)[:-1]), float(threshold[:-1])
        return displayed > limit if is_positive else displayed < limit

    text = format_percent(proportion, find_min_digits(is_consistent, True, minimum=1))
    return text, f"{'above' if is_positive else 'below'} the {threshold} threshold"
