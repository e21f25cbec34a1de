"""The Mistakes panel: images of misclassified digits. digits.js makes a clicked one the query."""

import base64

import streamlit as st

from knnviz.analysis.curve import compute_predictions, explain_missing_curve
from knnviz.analysis.formatting import describe_scheme, format_percent
from knnviz.app.ui.progress import run_validation
from knnviz.data.digits import IMAGE_SIDE
from knnviz.drawing import svg
from knnviz.drawing.html import render_html
from knnviz.drawing.pixels import render_pixels
from knnviz.scene.scene import Scene

_MAX_IMAGE_COUNT = 40
_SVG_NAMESPACE = "http://www.w3.org/2000/svg"


def render_mistakes_panel(scene: Scene) -> None:
    """Render the first model's error and up to `_MAX_IMAGE_COUNT` misclassified digit images."""
    # Match the Scores panel, whose setting decides whether a clicked row is left out of training.
    kind = "training" if scene.view.rings == "training" else "validation"
    if (result := run_validation(compute_predictions, scene, 0, kind)) is None:
        st.caption(explain_missing_curve(scene))
        return
    mistakes = result.select_misclassified()
    subset_name = "training" if kind == "training" else f"validation ({describe_scheme(scene)})"
    st.markdown(
        f"At k = {result.k:,}, {subset_name} gets **{len(mistakes.rows):,} of "
        f"{len(result.rows):,}** images wrong: {format_percent(result.error)}."
    )
    if not len(mistakes.rows):
        return
    shown = mistakes.select_rows(mistakes.rows.argsort()[:_MAX_IMAGE_COUNT])
    pairs = zip(shown.rows.tolist(), shown.predicted.tolist(), strict=True)
    buttons = "".join(_build_button_html(scene, row, predicted) for row, predicted in pairs)
    st.html(f'<div class="knn-mistakes" role="group" aria-label="Mistakes">{buttons}</div>')
    truncation_note = (
        f" These are the first {_MAX_IMAGE_COUNT}." if len(mistakes.rows) > _MAX_IMAGE_COUNT else ""
    )
    st.caption(f"True digit → predicted digit. Choose one to see its neighbors.{truncation_note}")


def _build_button_html(scene: Scene, row: int, predicted: int) -> str:
    """Return an HTML button with the image of `row`, and its true and predicted labels."""
    true_label, predicted_label = (
        scene.get_class_name(scene.points.y[row]),
        scene.get_class_name(predicted),
    )
    squares = render_pixels(scene.points.X[row].tolist())
    image = svg.render_element(
        "svg", squares, xmlns=_SVG_NAMESPACE, viewBox=f"0 0 {IMAGE_SIDE} {IMAGE_SIDE}"
    )
    url = f"data:image/svg+xml;base64,{base64.b64encode(image.encode()).decode()}"
    return svg.render_element(
        "button",
        # The image is a CSS mask, so that it takes the page's text color.
        render_html(t'<i style="--ink: url({url})"></i>{true_label} → {predicted_label}'),
        data_mistake=scene.points.ids[row],
        aria_label=f"Row {scene.get_row_number(row)}: {true_label} → {predicted_label}",
        aria_pressed=str(row == scene.query_row).lower(),
    )
