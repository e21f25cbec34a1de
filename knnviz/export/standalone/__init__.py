"""Figures and lessons as one HTML file, which needs no server and makes no request."""
