"""The server's side of the board: it applies edits and builds frames, without Streamlit."""
