"""Reads what the board has really painted, in any browser."""

import base64
import io
import tomllib

import numpy as np
from PIL import Image

from knnviz.drawing import palette
from knnviz.scene import edits, sharing
from tests.scenes import build_scene
from tests.server import ROOT

# Three clusters, with nothing on a grid line. No flip or turn of the board looks the same.
POINTS = [
    *[(1.5, 1.5, 0), (1.5, 3.5, 0), (3.5, 3.5, 0)],
    *[(8.5, 1.5, 1), (8.5, 3.5, 1), (6.5, 2.5, 1)],
    *[(3.5, 8.5, 2), (6.5, 8.5, 2), (5.5, 6.5, 2)],
]
REGIONS = [(0.5, 0.5, 0), (0.5, 2.5, 0), (9.5, 0.5, 1), (9.5, 2.5, 1), (4.5, 9.5, 2), (7.5, 9.5, 2)]
QUERY, NEIGHBORS = (5.3, 4.3), [(3.5, 3.5), (6.5, 2.5), (5.5, 6.5)]
SCENE = build_scene(POINTS, QUERY, k=3)

# A picture of the canvas, cut to the plot.
READ_PLOT = """() => {
  const plot = document.querySelector("[data-testid=board]");
  const canvas = plot.querySelector("canvas");
  const [inner, outer] = [plot.getBoundingClientRect(), canvas.getBoundingClientRect()];
  const cut = document.createElement("canvas");
  cut.width = cut.height = Math.round(inner.width);
  const corner = [Math.round(outer.x - inner.x), Math.round(outer.y - inner.y)];
  cut.getContext("2d").drawImage(canvas, ...corner, outer.width, outer.height);
  return cut.toDataURL().split(",")[1];
}"""
_THEMES = tomllib.loads((ROOT / ".streamlit" / "config.toml").read_text(encoding="utf-8"))["theme"]


def build_scene_path(**view):
    return f"?s={sharing.to_token(edits.set_view(SCENE, **view))}"


class Canvas:
    """Of SCENE's board. Places are in the data's units."""

    def __init__(self, plot, scheme="light"):
        self.pixels = np.array(Image.open(io.BytesIO(base64.b64decode(plot))).convert("RGBA"), int)
        self.foreground = palette.to_rgb(_THEMES[scheme]["textColor"])

    def get_window(self, x, y, radius):
        """The pixels within `reach` pixels across and up, as rows of red, green, blue, alpha."""
        (left, right), (bottom, top) = SCENE.ranges[:2]
        column = int((x - left) / (right - left) * len(self.pixels))
        row = int((top - y) / (top - bottom) * len(self.pixels))
        window = self.pixels[row - radius : row + radius + 1, column - radius : column + radius + 1]
        return window.reshape(-1, 4)

    def measure_opacity(self, color, x, y, radius=0):
        """Of each pixel around a place, from 0 to 1. It is 0 where a pixel has another color."""
        pixels = self.get_window(x, y, radius)
        # A canvas keeps the color of a faint pixel only roughly.
        has_color = np.abs(pixels[:, :3] - color).max(axis=1) <= 12
        return has_color * pixels[:, 3] / 255

    def has_point(self, x, y, slot):
        return self.measure_opacity(_get_class_color(slot), x, y, radius=1).min() == 1

    def has_region(self, x, y, slot):
        opacity = self.measure_opacity(_get_class_color(slot), x, y, radius=2)
        return opacity.min() > 0.1 and opacity.max() < 0.5

    def has_query(self, x, y):
        """A disc of ink, with a question mark cut out of it."""
        return 0.5 < (self.measure_opacity(self.foreground, x, y, radius=5) == 1).mean() < 1

    def has_link(self, start, end):
        """Whether ink runs along the middle of this line. Only for a board with no shading."""
        locations = np.linspace(start, end, 11)[4:7]
        return all(self._measure_foreground(x, y) > 0.25 for x, y in locations)

    def _measure_foreground(self, x, y):
        """How opaque and how near to the color of ink, since a link lies on a pale wash."""
        pixels = self.get_window(x, y, radius=1)
        similarity = 1 - np.abs(pixels[:, :3] - self.foreground).mean(axis=1) / 255
        return (similarity * pixels[:, 3] / 255).max()


def _get_class_color(slot):
    return palette.to_rgb(palette.get_color(slot))
