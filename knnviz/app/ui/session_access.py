"""Connects Streamlit's session state to the app's `Session`, which itself needs no Streamlit."""

import streamlit as st

from knnviz.app.state.session import Session


def get_session() -> Session:
    """Return the current visitor's `Session`, and create it on first use."""
    if "session" not in st.session_state:
        st.session_state.session = Session()
    return st.session_state.session
