"""The dialog that lists the whole glossary."""

import streamlit as st

from knnviz.app.ui.lesson_markdown import format_definition
from knnviz.lessons.glossary import load_glossary


def render_glossary_dialog() -> None:
    with st.container(key="glossary"):
        st.markdown("\n\n".join(map(format_definition, load_glossary())))
