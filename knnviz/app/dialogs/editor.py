"""The dialog that edits the board's points as a table."""

from typing import Any

import pandas as pd
import streamlit as st

from knnviz.analysis.formatting import join_names
from knnviz.app.dialogs.lifecycle import close_dialog
from knnviz.app.ui.escaping import escape_markdown
from knnviz.app.ui.session_access import get_session
from knnviz.app.ui.widgets import render_latched_button
from knnviz.data.typed_numbers import parse_typed_number
from knnviz.export.tables import format_exact_number
from knnviz.scene import edits
from knnviz.scene.scene import Scene

_ROW_COLUMN, _TARGET_COLUMN = "row", "target"


def render_editor_dialog() -> None:
    """Render the points as an editable table. Changes reach the scene only on a valid Apply."""
    state = get_session()
    scene, frame = state.scene, build_editor_frame(state.scene)
    # All cells are text: Streamlit's number cells read 44,5 as 445, and its menus drop a paste.
    text_column = st.column_config.TextColumn
    config = {str(index): text_column(column.name) for index, column in enumerate(scene.columns)}
    first_class = None if scene.is_regression else scene.classes[0].name
    config[_TARGET_COLUMN] = text_column(scene.target, default=first_class)
    config[_ROW_COLUMN] = st.column_config.NumberColumn("row", disabled=True, width=50, pinned=True)
    key = f"editor-{state.persisted.openings}"
    st.data_editor(frame, column_config=config, num_rows="dynamic", hide_index=True, key=key)
    if render_latched_button("Apply", "apply", type="primary"):
        try:
            new_scene = apply_changes(scene, st.session_state[key])
        except ValueError as error:
            st.error(escape_markdown(str(error)))
        else:
            state.edit_scene(lambda _: new_scene)
            close_dialog()
            st.rerun()


def build_editor_frame(scene: Scene) -> pd.DataFrame:
    """Return the points as text cells, keyed by column index: two columns may share a name."""
    points = scene.points
    cells = {
        str(index): list(map(format_exact_number, values.tolist()))
        for index, values in enumerate(points.X.T)
    }
    format_target = format_exact_number if scene.is_regression else scene.get_class_name
    cells[_TARGET_COLUMN] = list(map(format_target, points.y.tolist()))
    frame = pd.DataFrame(cells, dtype="string")
    frame.insert(0, _ROW_COLUMN, points.ids + 1)
    return frame


def apply_changes(scene: Scene, changes: dict[str, Any]) -> Scene:
    """Return `scene` with the edited, deleted and added rows of `st.data_editor`'s `changes`.

    Raises ValueError for an empty or invalid cell.
    """
    frame, ids = build_editor_frame(scene), scene.points.ids
    for row, cells in changes["edited_rows"].items():
        if row not in changes["deleted_rows"]:
            merged = frame.iloc[row].to_dict() | cells
            scene = edits.set_row(
                scene, ids[row], *_parse_row(scene, merged, f"Row {ids[row] + 1}")
            )
    scene = edits.erase_points(scene, ids[changes["deleted_rows"]].tolist())
    for cells in changes["added_rows"]:
        if any(cells.get(str(index)) for index in range(len(scene.columns))):
            scene = edits.append_row(scene, *_parse_row(scene, cells, "A new row"))
    return edits.fit_axes(scene)


def _parse_row(scene: Scene, cells: dict[Any, Any], row_label: str) -> tuple[list[float], float]:
    """Return the features and the target in `cells`. An error starts with `row_label`."""
    features = [cells.get(str(index)) for index in range(len(scene.columns))]
    target = cells.get(_TARGET_COLUMN)
    if not all(cell and cell.strip() for cell in (*features, target)):
        raise ValueError(f"{row_label} has an empty cell. Fill it in, or delete the row.")
    try:
        return [parse_typed_number(str(cell)) for cell in features], _parse_target(
            scene, str(target).strip()
        )
    except ValueError as error:
        raise ValueError(f"{row_label}: {error}") from None


def _parse_target(scene: Scene, text: str) -> float:
    """Return `text` as a number for regression, or else as the slot of the class that it names."""
    if scene.is_regression:
        return parse_typed_number(text)
    slots = {name.casefold(): slot for slot, name in scene.classes}
    slots |= {name: slot for slot, name in scene.classes}
    if (slot := slots.get(text, slots.get(text.casefold()))) is None:
        names = join_names([label.name for label in scene.classes])
        raise ValueError(f'There is no class "{text[:40]}". The classes are {names}.')
    return slot
