"""Computes a scene's results, as plain values, for every panel, lesson and export."""
