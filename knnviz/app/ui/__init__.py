"""Widgets, escaping, downloads, uploads and progress bars, shared by all pages."""
