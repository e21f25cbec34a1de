"""The dialog that predicts a second file's rows with the scene's kNN model."""

from functools import partial
from itertools import islice

import numpy as np
import streamlit as st

from knnviz.analysis.curve import Predictions
from knnviz.analysis.fit import Fit
from knnviz.analysis.formatting import (
    format_count,
    format_model_error,
    format_percent,
    get_error_name,
)
from knnviz.analysis.models import format_model_title
from knnviz.analysis.new_rows import (
    MAX_LISTED_NEIGHBORS,
    NewPredictions,
    build_schema,
    create_new_rows_fit,
    pair_with_labels,
    predict_new_rows,
)
from knnviz.app.dialogs.lifecycle import close_dialog
from knnviz.app.dialogs.table_input import PREVIEW_ROW_COUNT, render_table_input, set_file_settings
from knnviz.app.scheduling.jobs import admit_table_step, other_jobs, table_jobs
from knnviz.app.state.digests import compute_digest
from knnviz.app.state.persisted import ImportSettings
from knnviz.app.state.session import Session
from knnviz.app.state.uploads import Upload
from knnviz.app.ui.downloads import render_download_button
from knnviz.app.ui.escaping import escape_markdown, format_span, format_target_html, render_table
from knnviz.app.ui.progress import run_with_progress
from knnviz.app.ui.score_tables import render_class_scores, render_regression_scores
from knnviz.app.ui.session_access import get_session
from knnviz.app.ui.widgets import render_latched_button
from knnviz.core.arrays import Bools, Floats
from knnviz.data import limits
from knnviz.data.compressed import Compressed
from knnviz.data.new_rows import NO_PREDICTION, NewRows
from knnviz.data.reading.cells import iterate_cells
from knnviz.data.reading.table import format_row_numbers
from knnviz.export.predictions import export_new_rows_csv
from knnviz.fast.sweep import ProgressCallback
from knnviz.scene.new_rows import set_new_rows
from knnviz.scene.scene import Scene

_LIMIT_MESSAGE = (
    f"A file may have up to {limits.MAX_FILE_BYTES >> 20} MB and {limits.MAX_NEW_ROWS:,} new rows."
)
_TRAINING_FILE_WARNING = (
    "This is the training file. A training row is its own neighbor, so the error is too low. "
    "Export has the validation predictions."
)
_MAX_NAMED_FEATURES = 12


def on_open(state: Session) -> None:
    """Keep the last file of new rows only if it was chosen for the current data set."""
    digest = compute_digest((state.scene.source.name, state.scene.source.import_id))
    if digest != state.persisted.predicted_source:
        state.persist(predicted_source=digest)
        set_file_settings("predicting", None)


def render_new_rows_dialog() -> None:
    """Render the model's description and the file inputs, then a readable file's predictions."""
    state = get_session()
    scene, fit = state.scene, create_new_rows_fit(state.scene)
    if scene.new_rows:
        label = f"Remove the {format_count(len(scene.new_rows), 'new row')} from the board"
        if render_latched_button(label, "remove-new-rows", icon=":material/delete:"):
            _show_on_board(np.empty((0, len(scene.columns))))
    if scene.view.hidden:
        st.info("The predictions are hidden. Reveal them to predict new rows.")
    elif not len(fit.rows):
        st.info("The model has no training rows. Add some to predict new rows.")
    else:
        st.caption(escape_markdown(_describe_model(fit)))
        training_file = state.persisted.loaded.get(scene.source.import_id)
        schema = build_schema(scene, training_file.file_columns if training_file else ())
        render_table_input("predicting", _LIMIT_MESSAGE, partial(_render_results, fit), schema)


def _describe_model(fit: Fit) -> str:
    """Describe the model of `fit`, and the columns that a file needs."""
    names = [column.name for column in fit.scene.columns]
    listed = ", ".join(names[:_MAX_NAMED_FEATURES]) + (", …" if names[_MAX_NAMED_FEATURES:] else "")
    held_count = len(fit.scene.points) - len(fit.rows)
    return (
        f"kNN ({format_model_title(fit.settings, fit.k)}), trained on "
        f"{format_count(len(fit.rows), 'row')}{f' ({held_count:,} held out)' if held_count else ''}"
        f". The file needs these columns, in any order: {listed}. If it also has "
        f"{fit.scene.target}, the predictions are scored."
    )


def _render_results(fit: Fit, upload: Upload, settings: ImportSettings) -> None:
    """Predict the rows of `upload` unless that is done, and render the results and buttons."""
    is_large = upload.is_large or fit.scene.points.is_large

    def predict_rows(progress: ProgressCallback) -> Compressed[NewPredictions]:
        progress(0)  # Join the queue before the rows are unpacked.
        return Compressed(predict_new_rows(fit, upload.get_new_rows(), progress))

    key = (upload, repr(settings.options), fit.key)
    report = st.container(gap="xsmall")  # So that the progress bar moves no later element.
    if upload.predictions is None or upload.predictions[0] != fit.key:
        with report:
            queue = table_jobs if is_large else None
            upload.predictions = fit.key, run_with_progress("Predicting", key, predict_rows, queue)
    predictions = upload.predictions[1]
    with admit_table_step(upload.is_large):
        new_rows, result = upload.get_new_rows(), predictions.value
        labeled = pair_with_labels(fit, new_rows, result)
        with report:
            _render_counts(new_rows, result, _format_score(*labeled) if labeled else "")
            training_file = get_session().persisted.loaded.get(fit.scene.source.import_id)
            if training_file and training_file.file_id == settings.file_id:
                st.warning(_TRAINING_FILE_WARNING)
        if not len(result.rows):
            return
        with st.container(horizontal=True):
            render_download_button(
                "Download the predictions",
                "predictions.csv",
                partial(export_new_rows_csv, fit.scene, new_rows, result),
                other_jobs if upload.is_large else None,
            )
            if fit.scene.on_board:
                _render_board_button(new_rows.X[result.rows])
        _render_preview(fit.scene, new_rows, result)
        nearest = f" {MAX_LISTED_NEIGHBORS} nearest" if fit.k > MAX_LISTED_NEIGHBORS else ""
        st.caption(
            "The download has every row and column of the file, with the prediction, "
            f"{'' if fit.scene.is_regression else 'the vote proportions, '}the row numbers of "
            f"the{nearest} neighbors in the training data, and a note."
        )
        if labeled:
            _render_scores(fit, *labeled)


def _format_score(scene: Scene, predictions: Predictions) -> str:
    error = format_model_error(scene, predictions.error)
    return f"The {get_error_name(scene)} on the file's labels is **{error}**."


def _render_counts(new_rows: NewRows, result: NewPredictions, score: str) -> None:
    """Render how many rows were predicted, and which have a missing value or an unseen category."""

    def describe_rows(mask: Bools) -> str:
        first_note = new_rows.notes[mask.argmax()].replace(NO_PREDICTION, "")
        numbers = new_rows.table.row_numbers[mask].tolist()
        example = f"In row {numbers[0]}: " if numbers[1:] else ""
        return f"{format_row_numbers(numbers)}. {example}{first_note}"

    is_complete = new_rows.is_complete
    total = format_count(len(is_complete), "row")
    st.markdown(f"**Predicted {len(result.rows):,} of {total}.** {score}")
    if not is_complete.all():
        st.warning(escape_markdown(f"No prediction for {describe_rows(~is_complete)}"))
    if (has_unseen := is_complete & (new_rows.notes != "")).any():
        rule = "A category that no training row has counts as a mismatch with all of them"
        st.info(escape_markdown(f"{rule}: {describe_rows(has_unseen)}"))


def _render_board_button(X: Floats) -> None:
    label = "Show them on the board"
    if len(X) > limits.MAX_NEW_POINTS:
        label = f"Show the first {limits.MAX_NEW_POINTS} on the board"
    if render_latched_button(label, "show-new-rows", type="primary", width="stretch"):
        _show_on_board(X)


def _show_on_board(X: Floats) -> None:
    """Replace the board's new rows by `X`, and close the dialog."""
    get_session().edit_scene(set_new_rows, X)
    close_dialog()
    st.rerun()


def _render_preview(scene: Scene, new_rows: NewRows, result: NewPredictions) -> None:
    """Render the file's first rows, each after its prediction and that class's vote proportion."""
    slots = [label.slot for label in scene.classes]
    header = ["row", f"predicted {scene.target}", *(["vote"] if slots else [])]
    indices = {row: index for index, row in enumerate(result.rows[:PREVIEW_ROW_COUNT].tolist())}
    file_rows = zip(*map(iterate_cells, new_rows.texts.values()), strict=True)
    rows = []
    for row, cells in enumerate(islice(file_rows, PREVIEW_ROW_COUNT)):
        added: list[str] = [format_span("none", "aside"), *([""] if slots else [])]
        if (index := indices.get(row)) is not None:
            added = [format_target_html(scene, predicted := result.predicted[index])]
            if slots:
                added.append(format_percent(result.proportions[index, slots.index(predicted)], 0))
        shortened = [cell[: limits.MAX_NAME_LENGTH] for cell in cells]
        rows.append([str(new_rows.table.row_numbers[row]), *added, *shortened])
    render_table("The first predictions", [*header, *new_rows.texts], rows)


def _render_scores(fit: Fit, scene: Scene, predictions: Predictions) -> None:
    """Render the scores of `predictions`. `scene` may have a class that `fit.scene` lacks."""
    st.markdown(f"**Scores on the {format_count(len(predictions.rows), 'labeled row')}**")
    with st.container(width=560):
        if scene.is_regression:
            render_regression_scores(predictions)
        else:
            render_class_scores(scene, predictions)
    if scene.classes != fit.scene.classes:
        st.caption("A label that no training row has is listed as (unseen), and is a mistake.")
