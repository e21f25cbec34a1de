"""Renders the scores of a set of predictions."""

import streamlit as st

from knnviz.analysis.curve import Predictions
from knnviz.analysis.formatting import format_percent, format_rounded
from knnviz.analysis.scores import ClassScores, compute_class_scores, compute_regression_scores
from knnviz.app.ui.escaping import (
    escape_markdown,
    format_named_marker,
    format_span,
    format_target_html,
    render_table,
)
from knnviz.scene.scene import Scene

_MAX_NAMED_COLUMNS = 3
_CORNER_LABEL = "true ↓ predicted →"


def render_class_scores(scene: Scene, result: Predictions, suffix: str = "") -> None:
    """Render the confusion matrix, the accuracy with its baseline, and the Markdown `suffix`."""
    scores = compute_class_scores(scene, result)
    render_confusion_matrix(scene, scores)
    st.markdown(
        f"Accuracy **{format_percent(scores.accuracy)}**. Always predicting the majority class, "
        f"{escape_markdown(scores.largest_class)}, scores {format_percent(scores.baseline)}."
        + suffix
    )


def render_confusion_matrix(scene: Scene, scores: ClassScores) -> None:
    """Render the confusion matrix, with each class's recall and precision."""
    names = [format_target_html(scene, label.slot) for label in scene.classes]
    cells, rows, recalls = iter(format_confusion_cells(scores)), [], []

    def format_next_cell(css_class: str) -> str:
        text, strength = next(cells)
        return format_span(text, css_class, strength)

    for true_class, name in enumerate(names):
        styles = ["right" if index == true_class else "wrong" for index in range(len(names))]
        rows.append([name, *map(format_next_cell, styles)])
        recalls.append(format_next_cell("ratio"))
    precisions = [format_next_cell("ratio") for _ in names]
    if len(names) <= _MAX_NAMED_COLUMNS:
        rows = [[*row, recall] for row, recall in zip(rows, recalls, strict=True)]
        rows.append(["precision", *precisions, ""])
        render_table("Confusion matrix", [_CORNER_LABEL, *names, "recall"], rows)
    else:  # The columns are only wide enough for a marker and a count.
        markers = [format_named_marker(scene, label.slot) for label in scene.classes]
        render_table("Confusion matrix", [_CORNER_LABEL, *markers], rows)
        by_class = zip(names, recalls, precisions, strict=True)
        render_table("Scores by class", ["class", "recall", "precision"], by_class)


def format_confusion_cells(scores: ClassScores) -> list[tuple[str, float]]:
    """Return (text, shading strength) for each row's counts and recall, then for each precision."""

    def format_ratio(ratio: float | None) -> tuple[str, float]:
        return "–" if ratio is None else format_percent(ratio), 0

    cells = []
    for counts, recall in zip(scores.confusion.tolist(), scores.recall, strict=True):
        cells += [
            (f"{count:,}", round((count / max(sum(counts), 1)) ** 0.5, 2)) for count in counts
        ]
        cells.append(format_ratio(recall))
    return cells + [format_ratio(precision) for precision in scores.precision]


def render_regression_scores(result: Predictions) -> None:
    """Render a table of RMSE, MAE and R², with a dash for an undefined score."""
    scores = compute_regression_scores(result)
    values = scores.rmse, scores.mae, scores.r_squared
    render_table(
        "Scores",
        ["RMSE", "MAE", "R²"],
        [["–" if v is None else format_rounded(v, 3) for v in values]],
    )
