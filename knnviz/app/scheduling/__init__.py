"""Schedules the CPU and the memory among concurrent sessions. Nothing here imports Streamlit."""
