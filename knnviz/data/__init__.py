"""Data sources: generators, built-in data sets and users' tables."""
