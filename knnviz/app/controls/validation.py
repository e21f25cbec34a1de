"""The validation controls: the score, the scheme, its folds and the test set."""

from functools import partial

import streamlit as st

from knnviz.analysis.formatting import SCORE_NAMES, format_count
from knnviz.app.controls.inputs import ControlsInput
from knnviz.app.ui.widgets import (
    apply_edit_and_rerun,
    bind_scene_options,
    make_edit_callback,
    render_menu,
)
from knnviz.core.scores import POSITIVE_CLASS_SCORINGS
from knnviz.scene import edits
from knnviz.scene.options import MAX_SEED, Validation
from knnviz.scene.scene import Scene

_SCHEME_TITLES = {
    "leave-one-out": "Leave one out",
    "folds": "Cross-validation folds",
    "split": "Train / validation split",
}
_SCORE_TITLES = {scoring: name[0].upper() + name[1:] for scoring, name in SCORE_NAMES.items()} | {
    "accuracy": "Accuracy (as error)"
}
_RAREST = -1  # The menu's value until a positive class is chosen. None would show an empty menu.


def _reshuffle_rows(scene: Scene) -> Scene:
    return edits.set_validation(scene, seed=(scene.validation.seed + 1) % MAX_SEED)


def render_validation_options(inputs: ControlsInput) -> None:
    """Render the score, the validation scheme, that scheme's settings, and the test set slider."""
    settings = inputs.validation
    fields = bind_scene_options("validation", settings, edits.set_validation)
    if inputs.classes:
        _render_score_options(inputs)
    fields.render_menu("Validation method", "scheme", _SCHEME_TITLES)
    if settings.scheme == "folds":
        fields.render_slider("Folds", "folds")
        if inputs.kind.on_board:
            render_fold_pills(inputs)
            view_fields = bind_scene_options("view", inputs.view, edits.set_view)
            view_fields.render_toggle("Show each fold's error", "fold_errors")
    if settings.scheme == "split":
        fields.render_slider("Held out for validation", "held_percent", step=5, format="%d%%")
    if settings.scheme != "leave-one-out":
        st.button(
            "Reshuffle",
            icon=":material/shuffle:",
            width="stretch",
            on_click=partial(apply_edit_and_rerun, _reshuffle_rows),
        )
    fields.render_slider(
        "Test set",
        "test_percent",
        step=5,
        format="%d%%",
        help="Used neither for training nor for choosing k. Reveal its error under Scores.",
    )
    if inputs.split_sizes:
        st.caption(_format_split_sizes(settings, *inputs.split_sizes))


def render_fold_pills(inputs: ControlsInput, key: str = "validation") -> None:
    """Render the choice of the fold that the board holds out, if the scheme has folds."""
    settings, held_out = inputs.validation, inputs.held_out_fold
    if settings.scheme == "folds":
        titles = {0: "None"} | {fold: str(fold) for fold in range(1, settings.folds + 1)}
        displayed = settings.replace_fields(fold=0 if held_out is None else held_out + 1)
        fields = bind_scene_options(key, displayed, edits.hold_out_fold)
        fields.render_pills("Hold out on the board", "fold", titles)


def _render_score_options(inputs: ControlsInput) -> None:
    """Render the menus of the curve's score and, where one applies, of the positive class."""
    settings, has_threshold = inputs.validation, any(inputs.has_thresholds)
    set_scoring = make_edit_callback(edits.set_scoring)
    render_menu("Score", "scoring", settings.scoring, _SCORE_TITLES, set_scoring)
    set_positive = make_edit_callback(edits.set_positive_class)
    needs_positive = settings.scoring in POSITIVE_CLASS_SCORINGS
    if has_threshold and "model" in inputs.locks:  # It would change the locked predictions.
        return
    if needs_positive or len(inputs.classes) == 2:
        current = settings.positive if settings.positive in dict(inputs.classes) else _RAREST
        titles = ({_RAREST: "The rarest class"} if current == _RAREST else {}) | dict(
            inputs.classes
        )
        render_menu("Positive class", "positive", current, titles, set_positive)
    if needs_positive and len(inputs.classes) > 2:
        st.caption("It is scored against all the other classes together.")


def _format_split_sizes(settings: Validation, training: int, validation: int, test: int) -> str:
    """Return a sentence with the point counts of the subsets that `settings` uses."""
    parts = [f"{format_count(training, 'point')} for training"]
    if settings.scheme == "split":
        parts.append(f"{validation:,} for validation")
    if settings.test_percent:
        parts.append(f"{test:,} for the test")
    return f"{', '.join(parts)}."
