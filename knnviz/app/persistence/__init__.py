"""Restores a session from its snapshot in the browser or from a link, without Streamlit."""
