"""The one palette. The class colors follow Okabe and Ito's set for color-blind viewers."""

from typing import NamedTuple

import numpy as np

from knnviz.core.arrays import Array, Floats

CLASS_COLORS = (
    "#1f7ac9",
    "#ee9a12",
    "#009e73",
    "#cc79a7",
    "#d55e00",
    "#6cc3ee",
    "#d8cb2c",
    "#85858f",
)
ACCENT = "#7c5ce6"
SECOND_ACCENT = "#14a3a3"
MODEL_COLORS = (ACCENT, SECOND_ACCENT)  # In a comparison.
NEUTRAL = "#8b8f9c"  # Visible on a light page and on a dark one.
# Ever lighter, as viridis is, but from a violet that still shows on a dark page.
VALUE_COLORS = ("#8347c9", "#5a6fd6", "#2f90c4", "#1fa99c", "#4ac16d", "#a0da39", "#fde725")
DISTANCE_COLORS = ("#7c5ce6", "#b9aef0")


class Marker(NamedTuple):
    glyph: str
    plotly: str
    # Of about the unit circle's area, with y up. None is a circle.
    corners: list[list[float]] | None


def _build_polygon(radii: list[float], start: float = 90) -> list[list[float]]:
    angles = np.radians(start) + np.linspace(0, 2 * np.pi, len(radii), endpoint=False)
    return (np.column_stack([np.cos(angles), np.sin(angles)]) * np.c_[radii]).round(2).tolist()


def _build_cross(rotation: float) -> list[list[float]]:
    arm = np.array([[1.2, -0.45], [1.2, 0.45], [0.45, 0.45]])
    angles = np.radians(rotation + 90 * np.arange(4))
    rotations = [[[np.cos(a), np.sin(a)], [-np.sin(a), np.cos(a)]] for a in angles]
    return (arm @ rotations).reshape(-1, 2).round(2).tolist()


STAR = Marker("★", "star", _build_polygon([1.5, 0.72] * 5))
_MARKERS = (
    Marker("●", "circle", None),
    Marker("▲", "triangle-up", _build_polygon([1.42] * 3)),
    Marker("■", "square", _build_polygon([1.25] * 4, 45)),
    Marker("◆", "diamond", _build_polygon([1.28] * 4)),
    Marker("▼", "triangle-down", _build_polygon([1.42] * 3, 270)),
    Marker("✚", "cross", _build_cross(0)),
    STAR,
    Marker("✖", "x", _build_cross(45)),
)


def get_color(slot: int) -> str:
    return CLASS_COLORS[slot % len(CLASS_COLORS)]


def get_marker(slot: int) -> Marker:
    """Return a class's marker. Past 8 classes, the colors repeat with other shapes."""
    return _MARKERS[(slot + slot // len(_MARKERS)) % len(_MARKERS)]


def to_rgb(hex_color: str) -> tuple[int, int, int]:
    red, green, blue = bytes.fromhex(hex_color[1:])
    return red, green, blue


def sample_gradient(stops: tuple[str, ...], fractions: Floats) -> Array:
    """Return the RGB color at each of `fractions` along the gradient `stops`, shape (n, 3)."""
    offsets, channels = np.linspace(0, 1, len(stops)), np.array([to_rgb(stop) for stop in stops]).T
    colors = np.column_stack([np.interp(fractions, offsets, channel) for channel in channels])
    return colors.astype(np.uint8)


def to_hex(colors: Array) -> list[str]:
    return [f"#{color.tobytes().hex()}" for color in colors]
