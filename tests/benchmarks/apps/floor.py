"""Streamlit's floor: a fragment that does nothing but echo a component's state."""

import streamlit as st

SCRIPT = """
export default function ({ setStateValue }) {
  window.echoed?.();
  window.roundTrip = () => new Promise((done) => {
    const started = performance.now();
    window.echoed = () => done(performance.now() - started);
    setStateValue("count", started);
  });
  window.appeared ??= performance.now();
}
"""


@st.fragment
def render_echo():
    count = st.session_state.get("echo", {}).get("count", 0)
    st.components.v2.component("echo", js=SCRIPT)(
        key="echo", data={"count": count}, on_count_change=lambda: None
    )


render_echo()
