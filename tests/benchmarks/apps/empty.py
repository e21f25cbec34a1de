"""An empty Streamlit page."""

import streamlit as st

st.text("ready")
