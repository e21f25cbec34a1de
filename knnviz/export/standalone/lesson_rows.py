"""The figure of a slide with sentences, words or a table: the query and some rows, as HTML."""

from collections.abc import Sequence
from string.templatelib import Template

from knnviz.analysis.calculation import format_distances
from knnviz.analysis.fit import create_displayed_fit
from knnviz.analysis.formatting import format_row_values, format_target
from knnviz.analysis.prediction import predict_query
from knnviz.analysis.projection import subsample_rows
from knnviz.analysis.results import Vote
from knnviz.analysis.sentences import find_shared_words
from knnviz.drawing.html import render_html
from knnviz.drawing.sentences import mark_words
from knnviz.export.compact_figure import format_figure_title
from knnviz.scene.kind import Kind
from knnviz.scene.scene import Scene

_MAX_ROW_COUNT, _MAX_FEATURE_COUNT = 8, 4


def render_rows_table(scene: Scene) -> str:
    """Return a table of the query and its neighbors, or of a sample of rows if they are hidden."""
    fit = create_displayed_fit(scene)
    if not scene.view.hidden and isinstance(vote := predict_query(fit), Vote):
        rows = vote.rows[: min(vote.k, _MAX_ROW_COUNT)].tolist()
        distances, total = format_distances(vote)[: len(rows)], f"{vote.k:,} neighbors"
    else:  # Evenly spread, since rows are often sorted by their class.
        rows = subsample_rows(fit.rows, _MAX_ROW_COUNT).tolist()
        distances, total = [], f"{len(fit.rows):,} rows"
    names, query_cells, row_cells = _format_features(scene, rows, marks_words=bool(distances))
    header = [
        t"<th>{name}</th>" for name in [*names, scene.target, *["distance"] * bool(distances)]
    ]
    body = [_render_row([*query_cells, "query", *[""] * bool(distances)])]
    for index, (row, cells) in enumerate(zip(rows, row_cells, strict=True)):
        target = format_target(scene, scene.points.y[row])
        body.append(_render_row([*cells, target, *distances[index : index + 1]]))
    html = render_html(
        t'<div class="rows"><p><b>{format_figure_title(fit)}</b></p><table><thead><tr>{header}</tr>'
        t"</thead><tbody>{body}</tbody></table><p>Showing {len(rows)} of {total}</p></div>"
    )
    return str(html)  # msgspec cannot encode a subclass of str.


def _render_row(cells: Sequence[str]) -> Template:
    return t"<tr>{[t'<td>{cell}</td>' for cell in cells]}</tr>"


def _format_features(
    scene: Scene, rows: list[int], marks_words: bool
) -> tuple[list[str], list[str], list[list[str]]]:
    """Return the feature columns' names, the query's cells, and the cells of each of `rows`.

    With `marks_words`, the words that a sentence shares with the query are highlighted.
    """
    if scene.kind is Kind.SENTENCES:
        shared = {row: find_shared_words(scene, row) if marks_words else [] for row in rows}
        query = mark_words(scene, scene.text.query, set[str]().union(*shared.values()))
        sentences = [mark_words(scene, scene.points.names[row], shared[row]) for row in rows]
        return ["sentence"], [query], [[sentence] for sentence in sentences]
    names = [column.name for column in scene.columns]
    lines = [format_row_values(scene, values) for values in (scene.query, *scene.points.X[rows])]
    if scene.kind is Kind.WORDS:
        names, lines = ["word"], [["".join(letters)] for letters in lines]
    elif len(names) > _MAX_FEATURE_COUNT:
        names = [*names[:_MAX_FEATURE_COUNT], f"{len(names) - _MAX_FEATURE_COUNT:,} more"]
        lines = [[*cells[:_MAX_FEATURE_COUNT], "…"] for cells in lines]
    return names, lines[0], lines[1:]
