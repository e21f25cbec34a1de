"""The inputs for a table file, which the dialogs for training rows and for new rows share."""

import zlib
from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from knnviz.analysis.formatting import format_count, format_exact
from knnviz.app.dialogs.file_input import open_scene_file, render_file_input
from knnviz.app.dialogs.lifecycle import FileField
from knnviz.app.scheduling.jobs import admit_table_step, table_jobs
from knnviz.app.state.persisted import ImportSettings
from knnviz.app.state.uploads import Upload
from knnviz.app.ui.escaping import escape_markdown, format_span, render_table
from knnviz.app.ui.progress import run_queued_job
from knnviz.app.ui.session_access import get_session
from knnviz.app.ui.widgets import render_menu
from knnviz.data import limits
from knnviz.data.column_matching import Schema
from knnviz.data.prepare import format_date
from knnviz.data.reading.cells import SEPARATORS
from knnviz.data.reading.table import ENCODINGS, EncodingError, ReadOptions, Table
from knnviz.drawing.html import render_html
from knnviz.scene.document import is_document

_PASTED_TITLE = "Pasted cells"
PREVIEW_ROW_COUNT = 5
# To Streamlit, None would mean that nothing is chosen.
_AUTOMATIC: dict[Any, str] = {"": "Automatic"}
_READ_OPTION_MENUS: dict[str, tuple[str, dict[Any, str]]] = {
    "encoding": ("Encoding", _AUTOMATIC | ENCODINGS),
    "separator": ("Separator", _AUTOMATIC | {m: n.capitalize() for m, n in SEPARATORS.items()}),
    "header": ("First row", _AUTOMATIC | {True: "Column names", False: "Data"}),
    "decimal": ("Decimal mark", _AUTOMATIC | {".": "Point: 1,234.5", ",": "Comma: 1.234,5"}),
    "day_first": ("01/02/2024 is", _AUTOMATIC | {False: "January 2", True: "1 February"}),
    "na_is_missing": (
        "NA in a text column",
        _AUTOMATIC | {True: "Is missing", False: "Is a category"},
    ),
    "merge_case": ("Letter case", {True: "Ignore: Cat = cat", False: "Keep: Cat ≠ cat"}),
}


def set_file_settings(field: FileField, settings: ImportSettings | None) -> None:
    """Store `settings` in the persisted `field`, and free the uploads that nothing refers to."""
    state = get_session()
    state.persist(**{field: settings})
    persisted, files = state.persisted, state.transient.files
    in_use = persisted.loading, persisted.predicting, *persisted.loaded.values()
    needed = {other.file_id for other in in_use if other}
    files.uploads = {file: upload for file, upload in files.uploads.items() if file in needed}


def render_table_input(
    field: FileField,
    limit_message: str,
    render_rest: Callable[[Upload, ImportSettings], None],
    schema: Schema | None = None,
) -> None:
    """Render the file and paste inputs, then the file of `field` or a request to resend it.

    `render_rest` is called if the file is readable. With a `schema`, it is read as new rows.
    """
    state, (left, right) = get_session(), st.columns(2)
    with left:
        receive = partial(_receive_file, field)
        render_file_input(
            "A CSV, text or Excel file", limits.MAX_FILE_BYTES, limit_message, receive
        )
    with right:
        _render_paste_field(field)
    if (settings := getattr(state.persisted, field)) is None:
        return
    with st.container(key="loading"):
        if (upload := state.transient.files.uploads.get(settings.file_id)) is None:
            _request_reupload(settings)
        elif _render_upload(field, upload, settings, schema):
            render_rest(upload, settings)


def _request_reupload(settings: ImportSettings) -> None:
    """Ask for a file that the server no longer has. If the browser has it, uploads.js sends it."""
    if settings.title == _PASTED_TITLE:
        request = "To use your pasted cells again, paste them above."
    else:
        request = f"To use {settings.title} again, choose it above."
    st.html(render_html(t'<p data-wanted-file="{settings.file_id}">{request}</p>'))


def _receive_file(field: FileField, name: str, data: bytes) -> None:
    if field == "loading" and is_document(data):
        open_scene_file(name, data)
    else:
        _store_upload(field, name, data)


def _describe_file(title: str, data: bytes) -> ImportSettings:
    return ImportSettings(title[: limits.MAX_NAME_LENGTH], len(data), checksum=zlib.crc32(data))


def _get_missing_file(field: FileField) -> ImportSettings | None:
    """Return the dialog's settings if the server no longer has their file."""
    state = get_session()
    settings = getattr(state.persisted, field)
    return settings if settings and settings.file_id not in state.transient.files.uploads else None


def _store_upload(field: FileField, title: str, data: bytes) -> None:
    """Store `data` as the dialog's table file. Raises ValueError if the server is full."""
    state, settings, missing = get_session(), _describe_file(title, data), _get_missing_file(field)
    if missing and missing.file_id == settings.file_id:
        settings = missing  # Its settings still apply.
    else:
        state.transient.pressed_buttons.clear()  # A pending click of Use was for another preview.
    upload = Upload(data)
    set_file_settings(field, settings)
    state.transient.files.uploads[settings.file_id] = upload


def _render_paste_field(field: FileField) -> None:
    """Render the paste field. If its text is new and valid, store it as an upload and rerun."""
    files, restore = get_session().transient.files, get_session().transient.restore
    text = st.text_area("Or paste cells from a spreadsheet", key="pasted", height=96)
    is_new, files.paste_hash = hash(text) != files.paste_hash, hash(text)
    if not (text and is_new):
        return
    data, missing = text.encode(), _get_missing_file(field)
    # A new session sees old text as new. It must not replace a file that was chosen since.
    if (
        restore.is_restoring
        and missing
        and missing.file_id != _describe_file(_PASTED_TITLE, data).file_id
    ):
        return
    try:
        _store_upload(field, _PASTED_TITLE, data)
    except ValueError as error:
        st.error(escape_markdown(str(error)))
    else:
        st.rerun()  # The session snapshot gets it with the next frame.


def _render_upload(
    field: FileField, upload: Upload, settings: ImportSettings, schema: Schema | None
) -> bool:
    """Parse `upload` if needed, render its summary and read options, and return if it is usable."""
    report = st.container(gap="xsmall")
    if not upload.is_read(settings.options, schema):
        queue, key = (
            table_jobs if upload.is_large else None,
            (upload, repr(settings.options), schema),
        )
        with report:
            run_queued_job("Reading", key, partial(upload.read, settings.options, schema), queue)
    with admit_table_step(upload.is_large):
        result = upload.get_result()
        with report:
            if isinstance(result, Table):
                _render_summary(upload, settings, result, is_training=schema is None)
            else:
                st.error(escape_markdown(str(result)))
        _render_read_options(field, upload, settings, result)
        return isinstance(result, Table) and not result.decimal_ambiguity


def _render_read_options(
    field: FileField, upload: Upload, settings: ImportSettings, result: Table | ValueError
) -> None:
    """Render the menus of `ReadOptions` that apply to this file, expanded if one needs input."""
    options, is_text_file = ReadOptions(**settings.options), settings.title != _PASTED_TITLE
    if isinstance(result, Table):
        is_encoding_uncertain = not result.is_unicode
        is_expanded = bool(result.decimal_ambiguity) or result.has_ambiguous_dates
    else:
        is_encoding_uncertain, is_expanded = isinstance(result, EncodingError), bool(options.types)
    menus = dict(_READ_OPTION_MENUS)
    if options.day_first is not None:
        is_expanded = True  # The menu that was just used stays in view.
    elif not (isinstance(result, Table) and result.has_ambiguous_dates):
        del menus["day_first"]
    if upload.sheets:
        del menus["separator"]
    if upload.sheets or not is_text_file:
        del menus["encoding"]
    if field == "predicting":  # The training rows decide the types and the categories.
        del menus["na_is_missing"], menus["merge_case"]
    if len(upload.sheets) > 1:
        menus["sheet"] = "Sheet", _AUTOMATIC | {name: name for name in upload.sheets}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if "encoding" in menus and (is_encoding_uncertain or options.encoding):
            with st.container(width=290):
                _render_option_menu(field, settings, "encoding", *menus.pop("encoding"))
        with st.expander("Import options", is_expanded or "sheet" in menus):
            with st.grid(6, min_column_width=140):
                for name, (label, titles) in menus.items():
                    _render_option_menu(field, settings, name, label, titles)
            if field == "loading":
                _render_type_menu(upload.types | options.types, settings)


def _render_option_menu(
    field: FileField, settings: ImportSettings, name: str, label: str, titles: dict[Any, str]
) -> None:
    """Render the menu for the field `name` of `ReadOptions`."""

    def set_option(value: Any) -> None:
        # The columns may change too, so their types are reset.
        changes: dict[str, Any] = {name: None if value == "" else value, "types": {}}
        set_file_settings(field, settings.replace_fields(options=settings.options | changes))

    current_value = getattr(ReadOptions(**settings.options), name)
    render_menu(
        label, f"read-{name}", "" if current_value is None else current_value, titles, set_option
    )


def _render_type_menu(types: dict[str, str], settings: ImportSettings) -> None:
    """Render the menu that overrides which columns are categorical."""

    def set_categories(categories: list[str]) -> None:
        overrides = dict(settings.options.get("types", {}))
        for name, kind in types.items():
            # Toggling a column again restores its inferred type, which may be dates.
            if (name in categories) != (kind == "categories") and not overrides.pop(name, None):
                overrides[name] = "categories" if name in categories else "numbers"
        get_session().persist(
            loading=settings.replace_fields(options=settings.options | {"types": overrides})
        )

    if types:
        categorical = [name for name, kind in types.items() if kind == "categories"]
        label = "Columns of categories (the others are numbers or dates)"
        render_menu(
            label, "read-types", categorical, {name: name for name in types}, set_categories
        )


def _render_summary(
    upload: Upload, settings: ImportSettings, parsed: Table, is_training: bool
) -> None:
    """Render the size and parser warnings of `parsed`, and its first rows if `is_training`."""
    frame = parsed.frame
    size = format_count(len(frame), "row")
    if is_training:
        size += f", {len(frame.columns)} columns"
    st.markdown(
        f"**{escape_markdown(settings.title)}**: {size}. {escape_markdown(parsed.format_summary)}"
    )
    if is_training:
        type_labels = [format_span(kind, "aside") for kind in upload.types.values()]
        rows = [
            list(map(_format_cell, row)) for row in frame.head(PREVIEW_ROW_COUNT).to_numpy(object)
        ]
        render_table("Preview", list(frame.columns), [type_labels, *rows])
    if parsed.decimal_ambiguity:
        st.warning(escape_markdown(f"{parsed.decimal_ambiguity} Choose the decimal mark below."))
    if parsed.problems:
        st.warning("  \n".join(map(escape_markdown, parsed.problems[:10])))
    if parsed.notes:
        st.caption(escape_markdown(" ".join(parsed.notes)))


def _format_cell(value: Any) -> str:
    """Format `value` for the preview table, with a "missing" label for a missing value."""
    if pd.isna(value):
        return format_span("missing", "aside")
    if isinstance(value, datetime):
        return format_date(value)
    return value if isinstance(value, str) else format_exact(value)
