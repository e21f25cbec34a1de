"""The middle column for tables and words: the query aligned with its neighbors."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
import streamlit as st

from knnviz.analysis import calculation
from knnviz.analysis.fit import Fit, create_displayed_fit
from knnviz.analysis.formatting import format_count, format_percent, format_row_values
from knnviz.analysis.prediction import predict_query
from knnviz.analysis.projection import compute_projection
from knnviz.analysis.results import Vote
from knnviz.app.panels.arithmetic import select_listed_ranks
from knnviz.app.ui.escaping import format_span, format_target_html, render_table
from knnviz.app.ui.widgets import apply_edit_and_rerun, render_chart, render_lazy_expander
from knnviz.drawing.html import Html, render_html
from knnviz.drawing.projection import build_projection_figure
from knnviz.scene import edits
from knnviz.scene.scene import Scene

_MAX_LISTED_WORDS = 40
_MAX_FULL_FEATURES = 4  # With more, the table lists only the largest contributions.
_MAX_CONTRIBUTIONS = 3
# What the features' terms add up to, for the metrics in which that is not the distance itself.
_SUM_NAMES = {
    "euclidean": "squared distance",
    "mahalanobis": "squared distance",
    "minkowski": "distance to the power p",
}
_MAX_PAGE_ROWS, _MAX_PAGE_CELLS = 250, 5_000


def render_words_panel(scene: Scene) -> None:
    """Render the query word above its neighbors, with the differing letters marked."""
    _render_neighbors(scene, _render_word_alignment, _MAX_LISTED_WORDS)


def render_table_panel(scene: Scene) -> None:
    """Render the query row above its neighbors, and a projection of all the rows."""
    _render_neighbors(scene, _render_contributions_and_projection, 3)


def _render_neighbors(scene: Scene, render: Callable[[Fit, Vote], None], extra_count: int) -> None:
    """Call `render` with the query's vote, or list the rows unsorted if the answer is hidden."""
    fit = create_displayed_fit(scene)
    if scene.view.hidden:
        _render_unsorted_rows(fit)
    elif isinstance(vote := predict_query(fit, extra_count), Vote):
        render(fit, vote)


def _render_unsorted_rows(fit: Fit) -> None:
    """List the query above every training row, in file order, with pages for a large table."""
    scene, rows = fit.scene, fit.rows
    page_size = min(_MAX_PAGE_ROWS, _MAX_PAGE_CELLS // len(scene.columns))
    summary = f"All {format_count(len(rows), 'training row')}."
    if len(rows) > page_size:
        page_count = math.ceil(len(rows) / page_size)
        start = page_size * (st.pagination(page_count, key=f"row-page-{page_count}") - 1)
        rows = rows[start : start + page_size]
        summary = f"Training rows {start + 1:,} to {start + len(rows):,} of {len(fit.rows):,}."
    if held_count := len(scene.points) - len(fit.rows):
        summary += f" Held out, and not listed: {format_count(held_count, 'row')}."
    st.caption(summary)
    cells = [["", "query", *format_row_values(scene, scene.query)]] + [
        [
            str(scene.get_row_number(row)),
            _format_label(scene, row),
            *format_row_values(scene, values),
        ]
        for row, values in zip(rows.tolist(), scene.points.X[rows], strict=True)
    ]
    with st.container(key="unsorted"):
        render_table(
            "The rows", ["row", scene.target, *(column.name for column in scene.columns)], cells
        )


def _format_label(scene: Scene, row: int) -> Html:
    """Return the class or value of `row`, preceded by its name if it has one."""
    target = format_target_html(scene, scene.points.y[row])
    if not scene.points.names:
        return target
    return render_html(t'<span class="row-name">{scene.points.names[row]}</span>{target}')


def _render_neighbor_table(
    fit: Fit,
    vote: Vote,
    names: list[str],
    format_cells: Callable[[int], list[str]],
    query_cells: list[str] | None = None,
) -> None:
    """Render the neighbors, with `format_cells(row)` under `names`, below any `query_cells`."""
    scene, ranks = fit.scene, select_listed_ranks(vote)
    distances = calculation.format_distances(vote)
    if all(scene.categorical):
        distances = [f"{text} of {len(scene.columns)}" for text in distances]
    rows = [["", "query", "", *query_cells]] if query_cells else []
    active_row_count = len(rows) + ranks.index(vote.k - 1) + 1
    for rank in ranks:
        row = int(vote.rows[rank])
        rows.append([str(rank + 1), _format_label(scene, row), distances[rank], *format_cells(row)])
    header = ["#", scene.target, "distance", *names]
    render_table("The query and its neighbors", header, rows, active_row_count)


def _render_word_alignment(fit: Fit, vote: Vote) -> None:
    """Render the nearest words letter by letter, marking the letters that differ from the query."""
    scene, query_letters = fit.scene, format_row_values(fit.scene, fit.scene.query)

    def format_letters(row: int) -> list[str]:
        pairs = zip(format_row_values(scene, scene.points.X[row]), query_letters, strict=True)
        return [
            format_span(row_letter, "letter" if row_letter == query_letter else "letter miss")
            for row_letter, query_letter in pairs
        ]

    with st.container(key="alignment"):
        _render_neighbor_table(
            fit,
            vote,
            [column.name for column in scene.columns],
            format_letters,
            [format_span(letter, "letter asked") for letter in query_letters],
        )
    st.caption(
        "Hamming distance counts the positions that differ, which are boxed. "
        f"The {format_count(vote.k, 'word')} above the dashed line vote."
    )


def _format_contributions(fit: Fit, vote: Vote, row: int) -> list[str]:
    """Return each value of `row`, with its feature's contribution to the distance."""
    proportions = calculation.compute_column_proportions(fit, vote, [row])[0]
    values = format_row_values(fit.scene, fit.scene.points.X[row])
    return [
        Html(
            format_span(text, "right", proportion)
            + format_span(format_percent(proportion, 0), "contribution")
        )
        for text, proportion in zip(values, proportions, strict=True)
    ]


def _format_largest_contributions(fit: Fit, vote: Vote, row: int) -> list[str]:
    """Return one cell that names the features that contribute most to the distance of `row`."""
    proportions = calculation.compute_column_proportions(fit, vote, [row])[0]
    largest = np.argsort(-proportions.round(12), kind="stable")[:_MAX_CONTRIBUTIONS]
    spans = [
        format_span(
            f"{fit.scene.columns[index].name}\xa0{format_percent(proportions[index], 0)}",
            "right",
            proportions[index],
        )
        for index in largest
        if proportions[index] > proportions.max() / 100
    ]
    return [Html(" ".join(spans) or format_span("same as the query", "aside"))]


def _render_full_rows(fit: Fit, vote: Vote) -> None:
    """Render a line for each feature, with a column for the query and for each voting neighbor."""
    scene, ranks = fit.scene, [rank for rank in select_listed_ranks(vote) if rank < vote.k]
    rows = vote.rows[ranks].tolist()
    columns = [
        ["row", *(column.name for column in scene.columns)],
        ["", *format_row_values(scene, scene.query)],
        *([str(scene.get_row_number(row)), *_format_contributions(fit, vote, row)] for row in rows),
    ]
    header = ["", "query", *(f"#{rank + 1}" for rank in ranks)]
    with st.container(key="full-rows"):
        render_table("The neighbors' full rows", header, zip(*columns, strict=True))


def _render_contributions_and_projection(fit: Fit, vote: Vote) -> None:
    """Render the neighbors with their features' contributions, and a 2D projection."""
    scene, names = fit.scene, [column.name for column in fit.scene.columns]
    if len(names) <= _MAX_FULL_FEATURES:
        format_cells = partial(_format_contributions, fit, vote)
        with st.container(key="contributions"):
            query_cells = format_row_values(scene, scene.query)
            _render_neighbor_table(fit, vote, names, format_cells, query_cells)
    else:
        format_cells = partial(_format_largest_contributions, fit, vote)
        with st.container(key="largest-contributions"):
            _render_neighbor_table(fit, vote, ["largest contributions"], format_cells)
        render_lazy_expander("Full rows", partial(_render_full_rows, fit, vote))
    projected = compute_projection(fit, vote)
    sample_note = (
        f" It draws {len(projected.rows):,} of the rows."
        if len(projected.rows) < len(fit.rows)
        else ""
    )
    st.caption(
        "A percentage is that feature's contribution to the "
        f"{_SUM_NAMES.get(vote.metric.name, 'distance')}. The plot "
        f"is a 2D **projection** that keeps {format_percent(projected.explained_variance)} of the "
        f"variance. The neighbors are nearest in all {format_count(len(names), 'dimension')}, and "
        f"may not look nearest here.{sample_note}"
    )
    alt = "A two-dimensional projection of the rows, with the query's neighbors marked"
    render_chart(
        build_projection_figure(scene, projected, vote.k), "projection", alt, _query_clicked_row
    )


def _query_clicked_row(point: dict[str, int]) -> None:
    if "customdata" in point:
        apply_edit_and_rerun(edits.query_row_number, point["customdata"])
