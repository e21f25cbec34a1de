"""Makes it cheaper to read a component's entry in `st.session_state`."""

from typing import Any

from streamlit.components.v2.bidi_component import main


def disable_state_presenters() -> None:
    """Remove the wrapper that adds trigger values and write access to a component's state.

    The app uses neither. Each read defines a new class, which only the garbage collector can free.
    """
    module: Any = main
    module.make_bidi_component_presenter = lambda *_args, **_options: None
