"""The dialog that exports the scene as figures, an interactive page, CSV files or a script."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from knnviz.analysis.curve import can_score_positive_class, compute_max_k, get_scoring
from knnviz.analysis.fit import create_displayed_fit
from knnviz.analysis.prediction import predict_query
from knnviz.analysis.samples import can_sample
from knnviz.app.scheduling.jobs import other_jobs
from knnviz.app.ui.downloads import get_export_queue, render_download_button, request_download
from knnviz.app.ui.session_access import get_session
from knnviz.app.ui.share_links import get_app_url
from knnviz.app.ui.widgets import render_latched_button
from knnviz.export.curve import render_bias_svg, render_curve_svg, render_roc_svg
from knnviz.export.digits import render_digits_slide
from knnviz.export.exhibits import render_exhibit_slide
from knnviz.export.experiments import render_dimensions_svg, render_noise_svg
from knnviz.export.figure import render_board_slide
from knnviz.export.predictions import export_validation_csv
from knnviz.export.script import generate_script
from knnviz.export.standalone.figure_page import render_figure_page
from knnviz.export.tables import export_curve_csv, export_points_csv
from knnviz.lessons.experiments import NOISE_FOLDS
from knnviz.lessons.sample_size import can_vary_size
from knnviz.scene.kind import Kind
from knnviz.scene.points import TEST
from knnviz.scene.positive_class import supports_threshold
from knnviz.scene.scene import Scene


def render_export_dialog() -> None:
    """Render a download button for each figure, CSV file and script that the scene supports."""
    scene = get_session().scene
    render_button = partial(render_download_button, queue=get_export_queue(scene))
    has_curve = compute_max_k(scene) > 0 and not scene.view.hidden

    def render_figure_buttons(
        png_label: str, svg_label: str, name: str, build: Callable[[Scene], str]
    ) -> None:
        left, right = st.columns(2)
        with left:  # The browser turns the SVG into a PNG, with its own fonts.
            render_button(png_label, f"{name}.png", partial(build, scene))
        with right:
            render_button(svg_label, f"{name}.svg", partial(build, scene))

    if scene.on_board:
        render_figure_buttons(
            "The board, as a PNG", "The board, as SVG", "board", render_board_slide
        )
        _render_standalone_button(scene)
    if scene.kind is Kind.DIGITS:
        render_figure_buttons(
            "The digit, as PNG", "The digit, as SVG", "digit", render_digits_slide
        )
    if has_curve:
        render_figure_buttons("The curve, as PNG", "The curve, as SVG", "curve", render_curve_svg)
    if has_curve and supports_threshold(scene) and can_score_positive_class(scene):
        render_figure_buttons(
            "The ROC curve, as PNG", "The ROC curve, as SVG", "roc", render_roc_svg
        )
        titles = "Confusion matrix, as PNG", "Confusion matrix, as SVG"
        render_figure_buttons(*titles, "confusion", partial(render_exhibit_slide, "confusion"))
    if scene.view.samples and scene.is_regression and can_sample(scene) and not scene.view.hidden:
        render_figure_buttons(
            "The bias chart, as PNG", "The bias chart, as SVG", "bias", render_bias_svg
        )
    if scene.on_board and scene.view.tree_search:
        titles = "Dimensions, as PNG", "Dimensions, as SVG"
        render_figure_buttons(*titles, "dimensions", lambda _: render_dimensions_svg())
    has_folds = (scene.points.roles != TEST).sum() >= NOISE_FOLDS
    if scene.on_board and scene.view.noise_features and has_folds and not scene.view.hidden:
        render_figure_buttons(
            "The noise chart, as PNG", "The noise chart, as SVG", "noise", render_noise_svg
        )
    chart = scene.view.chart
    has_chart = can_vary_size(scene) if chart == "sample-size" else chart != "none"
    if scene.on_board and has_chart and not scene.view.hidden:
        titles = "The theory chart, as PNG", "The theory chart, as SVG"
        render_figure_buttons(*titles, chart, partial(render_exhibit_slide, chart))
    render_button("The points, as CSV", "points.csv", partial(export_points_csv, scene))
    if has_curve:
        label = "The validation predictions, as CSV"
        render_button(label, "validation.csv", partial(export_validation_csv, scene))
        curve_name = "error" if get_scoring(scene) == "accuracy" else "score"
        render_button(
            f"The {curve_name} curve, as CSV", "curve.csv", partial(export_curve_csv, scene)
        )
    if predict_query(create_displayed_fit(scene)):
        render_button("A scikit-learn script", "knn_scene.py", partial(generate_script, scene))


def _render_standalone_button(scene: Scene) -> None:
    """Render the button that downloads the board as an interactive HTML file."""
    label, file_name = "The board, as interactive HTML", "figure.html"
    if render_latched_button(label, file_name, icon=":material/download:", width="stretch"):
        request_download(
            file_name, partial(render_figure_page, scene, get_app_url(), None), other_jobs
        )
