"""The standalone figure's file. tests/browser/test_standalone.py checks what it shows."""

import base64
import json
import re
import zlib
from dataclasses import replace

import numpy as np
import pytest

from knnviz.analysis.cache import clear_cache
from knnviz.analysis.formatting import format_rounded
from knnviz.export.standalone.blobs import BlobStore
from knnviz.export.standalone.columns import round_as_displayed
from knnviz.export.standalone.figure_data import FigureChoices, add_figure, build_figure
from knnviz.export.standalone.figure_page import render_figure_page
from knnviz.scene import sharing
from knnviz.scene.loading import get_initial_scene
from tests.scenes import EDGE_CASES, generate_scene, generate_table

LOCKED = replace(get_initial_scene(), locks=("model",))


def read_figure(page, attribute="data-figure"):
    name = re.search(rf'<knn-figure [^>]*?{attribute}="(\w+)"', page)[1]
    return json.loads(zlib.decompress(base64.b64decode(re.search(f'id="{name}">([^<]*)', page)[1])))


def test_opening_scene_offers_every_k_and_two_metrics_in_under_1_mb():
    page = render_figure_page(get_initial_scene(), "https://knn.example")
    figure = read_figure(page)
    assert len(page.encode()) < 1_000_000
    assert figure["controls"][0]["values"] == [str(k) for k in range(1, 26)]
    assert figure["controls"][1]["labels"] == ["Euclidean", "Manhattan"]
    assert list(map(len, figure["grid"])) == [101, 101]
    assert sharing.from_token(re.search(r'#s=([^"]+)', page)[1]) == get_initial_scene()


def test_page_is_a_pure_function_of_the_scene():
    page = render_figure_page(LOCKED)
    clear_cache()
    assert render_figure_page(LOCKED) == page


def test_locked_model_has_one_frame():
    assert list(read_figure(render_figure_page(LOCKED))["frames"]) == ["7,euclidean,none,uniform"]


def test_size_limit_coarsens_the_grid_and_drops_values_of_k():
    blobs, fractions = BlobStore(), []
    choices = FigureChoices(tuple(range(1, 26)), max_bytes=100_000)
    figure = build_figure(blobs, get_initial_scene(), choices, fractions.append)
    assert blobs.size == len(blobs.render_elements()) <= 100_000
    assert len(figure.grid[0]) < 101
    assert {"1", "7", "25"} <= set(figure.controls[0].values) and len(figure.frames) < 25
    assert fractions[0] == 0 < max(fractions) < 1


def test_equal_figures_share_their_blobs():
    blobs, choices = BlobStore(), FigureChoices(moves_query=False)
    name, size = add_figure(blobs, LOCKED, choices), blobs.size
    assert (add_figure(blobs, LOCKED, choices), blobs.size) == (name, size)


def test_hidden_and_revealed_figures_offer_the_same_choices():
    scene = generate_scene("wave")
    page = render_figure_page(scene.apply_view(scene.view.replace_fields(hidden=True)))
    hidden, revealed = read_figure(page), read_figure(page, "data-revealed")
    assert (hidden["controls"], hidden["grid"]) == (revealed["controls"], revealed["grid"])


@pytest.mark.parametrize("name", EDGE_CASES)
def test_degenerate_scene_has_a_frame_for_each_metric(name):
    choices = FigureChoices(metrics=("euclidean", "cosine", "mahalanobis"), grid_size=11)
    assert len(build_figure(BlobStore(), EDGE_CASES[name], choices).frames) == 3


def test_table_is_refused():
    with pytest.raises(ValueError, match="needs a board"):
        render_figure_page(generate_table(20, 3))


def test_values_with_equal_keys_are_formatted_alike():
    rng = np.random.default_rng(0)
    values = (rng.integers(-20_000, 20_000, 20_000) / 2) * 10.0 ** rng.integers(-4, 3, 20_000)
    values = np.concatenate([values, values * (1 + 1e-15), values * (1 - 1e-9), values * 1.00002])
    texts = {}
    for key, value in zip(round_as_displayed(values).tolist(), values.tolist(), strict=True):
        assert texts.setdefault(key, format_rounded(value)) == format_rounded(value)
    assert len(set(round_as_displayed(np.array([2.23606, 2.2361, 2.2359])))) == 1
