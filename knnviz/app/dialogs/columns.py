"""The lower half of the loader dialog: the choice of columns, and the button that imports them."""

from typing import Any

import pandas as pd
import streamlit as st

from knnviz.analysis.formatting import format_count, join_names
from knnviz.app.dialogs.lifecycle import close_dialog
from knnviz.app.state.digests import compute_digest
from knnviz.app.state.persisted import ImportSettings
from knnviz.app.ui.escaping import escape_markdown
from knnviz.app.ui.session_access import get_session
from knnviz.app.ui.widgets import bind_persisted_options, render_latched_button, render_menu
from knnviz.data import limits
from knnviz.data.catalog import OWN
from knnviz.data.prepare import PreparedData, prepare_dataset
from knnviz.data.reading.table import Table
from knnviz.data.suggest import (
    find_leaking_features,
    is_ordered,
    suggest_features,
    suggest_names,
    suggest_regression,
    suggest_target,
)
from knnviz.scene.loading import from_dataset
from knnviz.scene.options import MAX_TEXT_LENGTH, Source

_TASK_TITLES = {False: "A class", True: "A number"}
_MAX_STORED_IMPORTS = 16


def render_column_chooser(loading: ImportSettings, table: Table) -> None:
    """Render the column menus for `table`, then the import button or the reason it is missing."""
    try:
        resolved = _render_column_menus(loading, table.frame)
        _render_import_button(resolved, _prepare_dataset(resolved, table))
    except ValueError as error:
        st.error(escape_markdown(str(error)))


def _render_column_menus(loading: ImportSettings, frame: pd.DataFrame) -> ImportSettings:
    """Render the menus, and return `loading` with each unset choice replaced by its suggestion."""
    names, on_board = list(frame.columns), get_session().scene.on_board
    if len(names) < 2:
        raise ValueError("Only one column was found. A table needs a feature and a target.")
    target = loading.target if loading.target in names else suggest_target(frame)
    tasks = _TASK_TITLES if is_ordered(frame[target]) else {False: _TASK_TITLES[False]}
    is_regression = loading.is_regression
    if is_regression not in tasks:
        is_regression = suggest_regression(frame[target])
    usable = [n for n in names if n != target and (is_ordered(frame[n]) or not on_board)]
    max_features = 2 if on_board else None
    requested = suggest_features(frame, target) if loading.features is None else loading.features
    features = [name for name in requested if name in usable][:max_features]

    def update_loading(**changes: Any) -> None:
        get_session().persist(loading=loading.replace_fields(**changes))

    def set_target(name: str) -> None:
        update_loading(target=name, is_regression=None, features=None)

    target_column, task_column, feature_column, names_column = st.columns([2, 2, 4, 2])
    with target_column:
        render_menu("Predict", "target", target, {name: name for name in names}, set_target)
    with task_column:
        render_menu(
            "Task", "task", is_regression, tasks, lambda task: update_loading(is_regression=task)
        )
    with feature_column:
        render_menu(
            "From these features" + (" (two fit on the board)" if on_board else ""),
            "features",
            features,
            {name: name for name in usable},
            lambda names: update_loading(features=names),
            max_selections=max_features,
        )
    row_names = loading.names
    if row_names not in ("", *names):
        row_names = suggest_names(frame, [target, *features]) or ""
    with names_column:
        titles = {"": "No names"} | {name: name for name in names}
        render_menu(
            "Row names", "names", row_names, titles, lambda name: update_loading(names=name)
        )
    if leaking := [name for name in find_leaking_features(frame, target) if name in usable]:
        status = "Left out" if set(leaking).isdisjoint(features) else "In use"
        st.info(
            escape_markdown(
                f"{status}: {join_names(leaking)}, from which {target} can be read off directly."
            )
        )
    return loading.replace_fields(
        target=target,
        is_regression=is_regression,
        features=features,
        names=row_names,
        file_columns=names,
    )


def _prepare_dataset(loading: ImportSettings, table: Table) -> PreparedData:
    """Return the data set that `loading` selects from `table`. Raises ValueError if unusable.

    If a categorical feature has missing values, render the toggle for them too.
    """
    frame, features, on_board = (
        table.frame,
        list(loading.features or ()),
        get_session().scene.on_board,
    )
    if on_board and len(features) < (1 if loading.is_regression else 2):
        raise ValueError(
            "The board needs two numeric features, or one to predict a number. "
            "The page Beyond 2D takes any number of features, and categories."
        )
    if not features:
        raise ValueError("Choose at least one feature.")
    if any(not is_ordered(frame[name]) and frame[name].isna().any() for name in features):
        bind_persisted_options("loading").render_toggle(
            "Keep a missing category as a category of its own", "keeps_missing"
        )
    return prepare_dataset(
        table,
        features,
        target=str(loading.target),
        regression=bool(loading.is_regression),
        max_rows=limits.MAX_POINTS if on_board else limits.MAX_ROWS,
        max_classes=limits.MAX_CLASSES if on_board else limits.MAX_TABLE_CLASSES,
        keep_missing=loading.keeps_missing,
        drop_duplicates=loading.drops_repeats,
        name_column=loading.names or None,
    )


def _render_import_button(loading: ImportSettings, prepared: PreparedData) -> None:
    """Render the warnings about `prepared`, and the button that imports it."""
    state = get_session()
    on_board = state.scene.on_board
    if prepared.duplicate_count and not loading.drops_repeats:
        st.warning(
            f"The file repeats {format_count(prepared.duplicate_count, 'row')}. Validation would "
            "find each one's copy as its nearest neighbor, and the error would look too low."
        )
    if prepared.duplicate_count or loading.drops_repeats:
        bind_persisted_options("loading").render_toggle("Drop the repeated rows", "drops_repeats")
    if prepared.drop_message:
        st.info(escape_markdown(prepared.drop_message))
    if len(prepared.dropped_rows) > 12:
        with st.expander("All the rows that were left out"), st.container(height=120, border=False):
            st.text(", ".join(map(str, prepared.dropped_rows)))
    truncation = join_names(prepared.reductions)
    if truncation:
        st.warning(f"That is more than {'the board' if on_board else 'this page'} holds.")
    label = f"Use {truncation or f'these {len(prepared.data.y):,} rows'}"
    # A click applies only to the file that was previewed, even if another arrives just before it.
    if render_latched_button(label, f"use-{loading.file_id}", type="primary"):
        _import_table(loading, prepared)
        close_dialog()
        st.rerun()


def _import_table(loading: ImportSettings, prepared: PreparedData) -> None:
    """Put the rows in the scene, and store `loading` under the ID that the scene stores."""
    state, truncation = get_session(), join_names(prepared.reductions)
    note = " ".join(filter(None, [prepared.drop_message, truncation and f"Showing {truncation}."]))
    source = Source(
        name=OWN,
        title=loading.title,
        note=note[:MAX_TEXT_LENGTH],
        import_id=compute_digest(loading),
    )
    scene = from_dataset(prepared.data, source, state.scene, state.scene.on_board)
    state.edit_scene(lambda _: scene)
    # An import is needed while Undo or Redo can reach it. The current scenes come last.
    histories = state.scenes.histories.values()
    scenes = [step for history in histories for step in (*history.past, *history.future)]
    scenes += [history.scene for history in histories]
    imports = state.persisted.loaded | {source.import_id: loading}
    newest_first = dict.fromkeys(step.source.import_id for step in reversed(scenes))
    kept_ids = [key for key in newest_first if key in imports][:_MAX_STORED_IMPORTS]
    state.persist(loading=loading, loaded={key: imports[key] for key in kept_ids})
