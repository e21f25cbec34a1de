"""A live class: its room, the view that phones show, and their answers. It has no Streamlit."""
