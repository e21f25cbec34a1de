"""The Arithmetic panel: each step of the calculation of the query's prediction."""

import streamlit as st

from knnviz.analysis import calculation
from knnviz.analysis.fit import Fit, create_displayed_fits
from knnviz.analysis.formatting import format_count, format_rounded
from knnviz.analysis.metric_display import METRIC_DISPLAYS
from knnviz.analysis.models import format_model_title, get_model_kind
from knnviz.analysis.models.base import CalculationTable
from knnviz.analysis.models.knn import compare_with_threshold
from knnviz.analysis.notation import fill_template
from knnviz.analysis.prediction import is_blank, predict_query
from knnviz.analysis.results import Vote
from knnviz.app.ui.escaping import (
    escape_markdown,
    format_target_html,
    format_target_markdown,
    render_table,
)
from knnviz.scene.positive_class import get_positive_slot
from knnviz.scene.scene import Scene

_MAX_LISTED_NEIGHBORS = 25
_MAX_EXPANDED_COLUMNS = 6  # With more, only the nearest neighbor's formula is expanded.
_CLASSES_PER_TABLE = 3


def render_arithmetic_panel(scene: Scene) -> None:
    """Render each displayed model's calculation for the query, or a prompt if it has no input."""
    fits = create_displayed_fits(scene)
    # A baseline model goes first: the visitor has just added it, and kNN's table is long.
    for fit in sorted(fits, key=lambda fit: get_model_kind(fit).has_k):
        result = predict_query(fit)
        if len(fits) > 1:
            st.markdown(f"**{format_model_title(fit.settings, fit.k)}**")
        if is_blank(scene):
            st.caption("Draw a digit, and its distances are worked out here.")
        elif result is None:
            st.caption("Place a point, and its distance to the query is worked out here.")
        elif isinstance(result, Vote):
            _render_knn_calculation(fit, result)
        elif steps := get_model_kind(fit).build_calculation(fit, result):
            if steps.formula:
                st.latex(steps.formula)
            if steps.header:
                render_table(get_model_kind(fit).title, steps.header, steps.rows)
            else:
                _render_class_tables(fit, steps)
            st.caption(steps.caption)


def _render_class_tables(fit: Fit, steps: CalculationTable) -> None:
    """Render `steps` with a column for each class, split into tables that fit the panel."""
    for first in range(0, len(steps.slots), _CLASSES_PER_TABLE):
        part = slice(first, first + _CLASSES_PER_TABLE)
        names = [format_target_html(fit.scene, slot) for slot in steps.slots[part]]
        rows = [[title, *cells[part]] for title, *cells in steps.rows]
        render_table(get_model_kind(fit).title, ["class", *names], rows)


def select_listed_ranks(vote: Vote) -> list[int]:
    """Return the zero-based ranks of the neighbors to list: all, or both ends of a long list."""
    ranks = list(range(len(vote.rows)))
    return ranks if vote.k <= _MAX_LISTED_NEIGHBORS else ranks[:8] + ranks[vote.k - 3 :]


def _render_knn_calculation(fit: Fit, vote: Vote) -> None:
    """Render the distance table of `vote`, then its class totals or, for regression, its mean."""
    scene = fit.scene
    if not scene.on_board:
        st.latex(
            f"d = {fill_template(METRIC_DISPLAYS[vote.metric.name].formula, len(scene.columns))}"
        )
    for explanation in calculation.explain_calculation(vote):
        st.caption(explanation)
    st.markdown(_format_distance_table(fit, vote))
    if scene.is_regression:
        st.markdown(f"Mean: ${calculation.format_mean(fit, vote)}$")
    else:
        st.markdown(_format_vote_totals(fit, vote))
    for note in get_model_kind(fit).list_notes(fit, vote):
        st.caption(escape_markdown(note))
    if len(scene.models) > 1:
        numbers = format_count(len(fit.rows) * (len(scene.columns) + 1), "number")
        st.caption(f"kNN has to keep all {format_count(len(fit.rows), 'point')}: {numbers}.")


def _format_distance_table(fit: Fit, vote: Vote) -> str:
    """Return a Markdown table of the neighbors, with their distance formulas and weights."""
    scene, distances = fit.scene, calculation.format_distances(vote)
    is_weighted, weights = fit.settings.weights == "distance", calculation.format_weights(fit, vote)
    lines = [f"| # | {escape_markdown(scene.target)} | distance |", "|-:|:-|:-|"]
    if is_weighted:
        lines = [f"{lines[0]} weight |", f"{lines[1]}-:|"]
    previous = -1
    for rank in select_listed_ranks(vote):
        row = int(vote.rows[rank])
        if rank != previous + 1:
            lines.append(f"| ⋮ | | {rank - previous - 1:,} more |")
        if rank == vote.k:
            lines.append(f"| ✂ | | *cut after k = {vote.k}* |")
        formula = calculation.LATEX.typeset(distances[rank])
        if len(scene.columns) <= _MAX_EXPANDED_COLUMNS or rank == 0:
            formula = f"{calculation.format_calculation(fit, vote, row)} = {formula}"
        if all(scene.categorical):
            formula += rf"\quad ({format_rounded(vote.distances[rank] / len(scene.columns), 2)})"
        weight = weights[rank] if rank < vote.k else ""
        target = format_target_markdown(scene, scene.points.y[row])
        if scene.points.names and scene.points.names[row]:
            target = f"{escape_markdown(scene.points.names[row])}: {target}"
        line = f"| {rank + 1} | {target} | ${formula}$ |"
        lines.append(f"{line} {weight} |" if is_weighted else line)
        previous = rank
    return "\n".join(lines)


def _format_vote_totals(fit: Fit, vote: Vote) -> str:
    """Return each class's vote total and the winner, as Markdown."""
    scene, is_weighted = fit.scene, fit.settings.weights == "distance"
    totals = [
        f"{format_target_markdown(scene, slot)}: "
        + (f"${calculation.format_vote_sum(fit, vote, slot)}$" if is_weighted else f"{total:.0f}")
        for slot, total in vote.totals.items()
        if total or len(vote.totals) <= 3
    ]
    if fit.threshold is not None:
        slot, (proportion, comparison) = get_positive_slot(scene), compare_with_threshold(fit, vote)
        fraction = f"{format_rounded(vote.totals[slot])} / {format_rounded(vote.weights.sum())}"
        name = format_target_markdown(scene, slot)
        totals[-1] += f"  \n{name} has {fraction} = {proportion}, {comparison}."
    winner = f"**{escape_markdown(scene.get_class_name(vote.prediction))} wins.**"
    return ("  \n" if is_weighted else " &emsp; ").join(["**Vote**", *totals, winner])
