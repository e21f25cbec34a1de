"""The HTTP routes that we add to Streamlit's: previews, the live class and static files."""
