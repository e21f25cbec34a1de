"""The state machines of slides and of a live class. They do not use Streamlit."""
