"""A visitor's session state, persisted and transient. It does not use Streamlit."""
