"""Widgets that are bound to the session state: they display it, and write their changes to it."""

import zlib
from collections.abc import Callable, Mapping
from copy import replace
from functools import partial
from typing import Any

import streamlit as st

from knnviz.app.state.session import SceneTransform
from knnviz.app.streamlit_compat.charts import UnvalidatedFigure
from knnviz.app.streamlit_compat.script_runs import is_full_run
from knnviz.app.ui import component
from knnviz.app.ui.session_access import get_session
from knnviz.cancellation.checkpoints import yield_to_scheduler
from knnviz.drawing.figures import Figure
from knnviz.scene.options import Options
from knnviz.scene.scene import Scene


def render_bound_widget(
    widget: Callable[..., Any],
    label: Any,
    key: str,
    current_value: Any,
    set_value: Callable[[Any], None],
    **options: Any,
) -> None:
    """Render `widget` with `current_value`. On a change, call `set_value(value)` and rerun.

    A value that the browser sent before it received `current_value` is ignored. `options` are
    passed to `widget`.
    """
    state, values = get_session().transient, st.session_state
    if key in values and values[key] != current_value:
        state.render.overwritten_values[key] = (values[key], state.render.run_timestamp)
    # A message buffered while disconnected has a value that the browser may no longer show.
    is_replayed = f"{key} before" in values
    if is_replayed:  # Later buffered messages may have the value that it showed meanwhile.
        state.render.overwritten_values[key] = (
            values.pop(f"{key} before"),
            state.render.run_timestamp,
        )
    if key not in values or values[key] != current_value or is_replayed:
        values[key] = current_value

    def handle_change() -> None:
        nonlocal current_value
        if values[key] != current_value and not _is_stale_value(key):
            if state.restore.is_replaying:
                values[f"{key} before"] = current_value
            current_value = values[key]
            apply_and_rerun(set_value, current_value)

    widget(
        label,
        key=key,
        on_change=handle_change,
        **(_get_default_argument(widget, current_value, options) | options),
    )
    yield_to_scheduler()


def _get_default_argument(
    widget: Callable[..., Any], current_value: Any, options: dict[str, Any]
) -> dict[str, Any]:
    """Return the keyword argument that makes `current_value` the default of `widget`, if valid.

    Streamlit sends an assigned value only once. A widget that mounts later, as its script loads or
    its dialog reopens, starts from its default, and would report that as a change.
    """
    if "min_value" in options:
        low, high = options["min_value"], options["max_value"]
        return (
            {"value": type(low)(current_value)}
            if current_value is not None and low <= current_value <= high
            else {}
        )
    if "options" not in options:
        return {"value": current_value}
    choices = list(options["options"])
    if any(
        value not in choices
        for value in (current_value if isinstance(current_value, list) else [current_value])
    ):
        return {}
    if widget in (st.selectbox, st.radio):
        return {"index": choices.index(current_value)}
    return {"value" if widget == st.select_slider else "default": current_value}


def apply_and_rerun(change: Callable[..., None], *args: Any) -> None:
    """Call `change(*args)`, and rerun the smallest part of the page that must update first.

    A changed board is sent before the rest, since a full rerun takes three times as long.
    """
    state = get_session()
    before, dialog = state.scenes.history.scene, state.persisted.dialog
    change(*args)
    # A full rerun unmounts an open dialog, and discards any text that is being typed in it.
    stays_in_dialog = (
        dialog == state.persisted.dialog != "" and state.scenes.history.scene is before
    )
    if stays_in_dialog and not is_full_run():
        st.rerun(["live", "dialog"])
    if _changes_board(before, state.scenes.history.scene):
        state.transient.render.needs_page_rerun = True
        st.rerun("live")
    st.rerun()


def _changes_board(before: Scene, after: Scene) -> bool:
    """Return whether both scenes have a board, and differ in more than the selected panel."""
    on_same_panel = replace(after, view=after.view.replace_fields(panel=before.view.panel))
    return before.on_board and after.on_board and on_same_panel != before


def _is_stale_value(key: str) -> bool:
    """Return whether the client sent `key` before it received the server's latest value.

    Every message contains every widget's value, so such a message would restore the old one.
    """
    if key not in get_session().transient.render.overwritten_values:
        return False
    old_value, timestamp = get_session().transient.render.overwritten_values[key]
    client_timestamp = max(st.session_state.get(name, "") for name in ("stamp", "dialog-stamp"))
    return bool(st.session_state[key] == old_value and client_timestamp < timestamp)


def render_timestamp_field(key: str = "stamp") -> None:
    """Render a hidden field, by which each message reports the last run that the browser saw."""
    st.session_state[key] = get_session().transient.render.run_timestamp
    st.text_input("Stamp", key=key)


def render_menu(
    label: str,
    key: str,
    current_value: Any,
    titles: Mapping[Any, str],
    set_value: Callable[[Any], None],
    **options: Any,
) -> None:
    """Render a bound selectbox of the keys of `titles`, or a multiselect for a list value."""
    # The browser sends a selection as its title, so different titles need a different widget key.
    key = f"{key}-{zlib.crc32(repr(list(titles.values())).encode())}"
    widget: Any = st.multiselect if isinstance(current_value, list) else st.selectbox
    render_bound_widget(
        widget,
        label,
        key,
        current_value,
        set_value,
        options=list(titles),
        format_func=titles.get,
        **options,
    )


def make_edit_callback(change: SceneTransform) -> Callable[[Any], None]:
    """Return a callback that applies `change(scene, value)` to the scene, for a widget's value."""
    return lambda value: get_session().edit_scene(change, value)


def apply_edit_and_rerun(change: SceneTransform, *args: Any, **options: Any) -> None:
    """Apply `change(scene, *args, **options)` and rerun the page, from a button's callback."""
    apply_and_rerun(partial(get_session().edit_scene, change, *args, **options))


def render_latched_button(label: str, name: str, **options: Any) -> bool:
    """Render a button, and return whether it was clicked since this last returned True.

    Unlike with `st.button`, the click is not lost if another one interrupts the script run.
    """
    pressed = get_session().transient.pressed_buttons

    def record_click() -> None:
        pressed.add(name)
        st.rerun()

    st.button(label, key=f"press-{name}", on_click=record_click, **options)
    is_pressed = name in pressed
    pressed.discard(name)
    return is_pressed


class OptionWidgets:
    """Renders widgets that are bound to the fields of `options`, within their declared limits.

    Each method takes a label and a field's name. A new value goes to `update(name=value)`.
    """

    def __init__(self, key: str, options: Options, update: Callable[..., None]) -> None:
        self.key, self.options, self.update = key, options, update

    def render_menu(self, label: str, name: str, titles: Mapping[Any, str]) -> None:
        current_value = getattr(self.options, name)
        render_menu(
            label, f"{self.key}-{name}", current_value, titles, partial(self._set_field, name)
        )

    def render_pills(self, label: str, name: str, titles: Mapping[Any, str], **extra: Any) -> None:
        extra = {"required": True, "wrap": True, "format_func": titles.get} | extra
        self._render_widget(st.pills, label, name, options=list(titles), **extra)

    def render_multi_pills(self, label: str, name: str, titles: Mapping[Any, str]) -> None:
        self.render_pills(label, name, titles, required=False, selection_mode="multi")

    def render_slider(self, label: str, name: str, **extra: Any) -> None:
        low, high = self.options.get_limits(name)
        self._render_widget(st.slider, label, name, **{"min_value": low, "max_value": high} | extra)

    def render_number_input(self, label: str, name: str, **extra: Any) -> None:
        low, high = self.options.get_limits(name)
        self._render_widget(st.number_input, label, name, min_value=low, max_value=high, **extra)

    def render_toggle(self, label: str, name: str, **extra: Any) -> None:
        self._render_widget(st.toggle, label, name, **extra)

    def _render_widget(
        self, widget: Callable[..., Any], label: str, name: str, **extra: Any
    ) -> None:
        """Render `widget` bound to the field `name` of the options, passing a tuple as a list."""
        value = getattr(self.options, name)
        current_value = list(value) if isinstance(value, tuple) else value
        render_bound_widget(
            widget,
            label,
            f"{self.key}-{name}",
            current_value,
            partial(self._set_field, name),
            **extra,
        )

    def _set_field(self, name: str, value: Any) -> None:
        self.update(**{name: value})


def bind_scene_options(key: str, options: Options, change: SceneTransform) -> OptionWidgets:
    """Return widgets for `options`, a part of the scene that `change(scene, name=value)` edits."""
    return OptionWidgets(key, options, partial(get_session().edit_scene, change))


def bind_persisted_options(group: str) -> OptionWidgets:
    """Return widgets for the options in the field `group` of `PersistedState`."""
    state = get_session()

    def update(**changes: Any) -> None:
        state.persist(**{group: getattr(state.persisted, group).replace_fields(**changes)})

    return OptionWidgets(group, getattr(state.persisted, group), update)


def render_lazy_expander(title: str, render_contents: Callable[[], None]) -> None:
    """Render an expander, and call `render_contents` only while it is open."""
    expander = st.expander(title, key=f"section-{title}", on_change="rerun")
    if expander.open:
        with expander:
            render_contents()


def render_chart(
    figure: Figure, key: str, alt: str, on_click: Callable[[Any], None] | None = None
) -> None:
    """Render a Plotly chart once it scrolls into view. `on_click` receives the clicked point."""
    render_state, chart_key = get_session().transient.render, f"chart-{key}"

    def handle_click() -> None:
        if on_click and (points := st.session_state[chart_key].selection.points):
            on_click(points[-1])

    def enable_plotly() -> None:
        render_state.has_plotly = True

    with st.container(key=key, gap=None):  # page.css sizes it, with or without the chart.
        if render_state.has_plotly:
            st.plotly_chart(
                UnvalidatedFigure(figure),
                key=chart_key,
                height="stretch",
                config={"displayModeBar": False, "doubleClick": False},
                on_select=handle_click if on_click else "ignore",
                selection_mode="points",
                alt=alt,
            )
        else:  # The browser fetches Plotly as soon as it is sent a chart, in view or not.
            component.render_element("knn-chart-place")
            st.button("Show the chart", key=f"show-chart-{key}", on_click=enable_plotly)
