"""Optimized equivalents of `core`. Tests check that each gives the same result, ties included."""
