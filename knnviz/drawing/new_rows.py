"""Draws the board's new rows: small question marks in the color of their prediction."""

import numpy as np

from knnviz.analysis.cache import get_or_compute
from knnviz.analysis.fit import Fit
from knnviz.drawing import layers, palette
from knnviz.drawing.marks import Discs, Length, Mark, Pen, Style, Texts, place_at
from knnviz.scene.kind import Kind


def draw_new_rows(fit: Fit, styles: list[Style]) -> list[Mark]:
    """Return the marks of the new rows within the axes. They are gray if there is no prediction."""
    scene = fit.scene
    X = np.array(scene.new_rows)
    colors, heights = np.full(len(X), palette.NEUTRAL), np.full(len(X), sum(scene.ranges[1]) / 2)
    if len(fit.rows) and not scene.view.hidden:
        heights = get_or_compute(("new rows", fit.key, X.tobytes()), lambda: fit.predict(X))
        indices = heights
        if scene.is_regression:
            indices = layers.quantize_values(heights, scene.ranges[-1], len(styles))
        colors = np.array([style.color for style in styles])[indices]
    if scene.kind is Kind.CURVE:
        X = np.column_stack([X, heights])
        colors[colors != palette.NEUTRAL] = palette.get_color(1)  # The height is the prediction.
    low, high = np.transpose(scene.ranges[:2])
    is_inside = ((low <= X) & (high >= X)).all(axis=1)
    X, colors = X[is_inside], colors[is_inside]
    radius = 7 if len(X) <= 50 else 5.5
    discs: list[Mark] = [
        Discs(place_at(*X[colors == color].tolist()), Length(radius), Pen("ink", 1, fill=color))
        for color in np.unique(colors).tolist()
    ]
    return [*discs, Texts(place_at(*X.tolist()), ["?"] * len(X), 1.6 * radius, 700, "#ffffff")]
