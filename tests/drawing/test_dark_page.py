"""The ends of each ramp show against a dark page."""

import tomllib

import numpy as np
import pytest

from knnviz.analysis.fit import create_displayed_fit
from knnviz.drawing import palette
from knnviz.drawing.picture import build_styles, draw_board
from knnviz.scene import edits
from tests.scenes import generate_scene
from tests.server import ROOT

THEMES = tomllib.loads((ROOT / ".streamlit" / "config.toml").read_text(encoding="utf-8"))["theme"]
DARK = np.array(palette.to_rgb(THEMES["dark"]["backgroundColor"]))


def compute_luminance(rgb):
    """As WCAG defines it."""
    fractions = np.divide(rgb, 255)
    linear = np.where(fractions <= 0.04045, fractions / 12.92, ((fractions + 0.055) / 1.055) ** 2.4)
    return linear @ [0.2126, 0.7152, 0.0722]


def compute_contrast(rgb):
    return (compute_luminance(rgb) + 0.05) / (compute_luminance(DARK) + 0.05)


def test_every_value_has_a_marker_that_stands_out_and_higher_is_lighter():
    contrasts = [
        compute_contrast(palette.to_rgb(style.color))
        for style in build_styles(generate_scene("hills"))
    ]
    assert contrasts[0] >= 3 and contrasts == sorted(contrasts)


@pytest.mark.parametrize("band", [0, -1])
def test_both_ends_of_the_distance_shading_differ_from_the_page(band):
    bar = (
        draw_board([create_displayed_fit(edits.set_view(generate_scene(), shading="density"))])
        .panes[0]
        .bar
    )
    *rgb, alpha = bytes.fromhex(bar.colors[band][1:])
    assert compute_contrast(DARK + (rgb - DARK) * alpha / 255) > 1.4
