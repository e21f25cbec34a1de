"""Lessons, which are data files in texts/, and the exercises for practice."""
