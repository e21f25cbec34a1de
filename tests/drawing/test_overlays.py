from dataclasses import replace
from xml.etree import ElementTree

import msgspec
import numpy as np
import plotly.graph_objects as go
import pytest

from knnviz.analysis import ground_truth, samples, tree_search
from knnviz.analysis.curve import compute_curve
from knnviz.analysis.fit import create_displayed_fit, create_displayed_fits
from knnviz.analysis.prediction import predict_query
from knnviz.analysis.voronoi import find_nearest_rows
from knnviz.board.frame_contents import build_contents
from knnviz.board.previews import SentFrame, compute_preview
from knnviz.drawing.curve import build_curve_figure
from knnviz.drawing.dimensions import build_dimensions_figure
from knnviz.drawing.marks import Image, Picture, Texts
from knnviz.drawing.picture import draw_board
from knnviz.export.curve import render_bias_svg, render_curve_svg
from knnviz.export.experiments import render_dimensions_svg, render_noise_svg
from knnviz.export.figure import render_board_slide
from knnviz.fast.raster.grid import Grid
from knnviz.scene import edits
from tests.scenes import EDGE_CASES, generate_scene


def draw_pane(scene, **view):
    return draw_board(create_displayed_fits(edits.set_view(scene, **view)), 64).panes[0]


def list_texts(svg):
    """By its words: how far across each text is."""
    result = ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")
    return {text.text: float(text.get("x")) for text in result if text.text}


@pytest.mark.parametrize("name", EDGE_CASES)
@pytest.mark.parametrize("query", [True, False])
def test_awkward_scenes_take_every_overlay(name, query):
    view = {"samples": True, "voronoi": True, "tree_search": True, "search_step": 1}
    scene = edits.set_view(EDGE_CASES[name], query=query, **view)
    drawn = draw_board(create_displayed_fits(scene), 64)
    assert msgspec.json.decode(msgspec.json.encode(drawn), type=Picture) == drawn
    assert list_texts(render_board_slide(scene, 500))


@pytest.mark.parametrize("name", ["moons", "wave", "hills"])
def test_a_drag_neither_redoes_nor_resends_the_samples(name, monkeypatch):
    scene = edits.set_view(generate_scene(name), samples=True, truth=True)
    shown = SentFrame.from_contents(scene, build_contents(scene, 512, True)[0])
    assert len(draw_pane(scene).overlay) == 21  # With the truth.
    assert b"overlay" in compute_preview(edits.set_model(scene, k=9), 64, shown.json)[0]
    monkeypatch.delattr(samples, "create_sample_fits")
    for dragged in edits.move_point(scene, 0, (5, 5)), edits.move_query(scene, (1, 1)):
        sent = compute_preview(dragged, 64, shown.json)[0]
        assert b"inside" in sent and b"overlay" not in sent


@pytest.mark.parametrize("name", ["moons", "wave", "hills"])
def test_every_kind_of_model_is_fitted_to_the_samples(name):
    scene = edits.set_view(generate_scene(name), samples=True, voronoi=True, tree_search=True)
    for kind in scene.model_kinds:
        first, second = draw_board(
            create_displayed_fits(edits.set_second_model(scene, kind)), 64
        ).panes
        assert len(second.overlay) == 21 and second.overlay != first.overlay


def test_the_samples_agree_more_at_a_large_k():
    def measure_variance(k):
        scene = edits.set_model(generate_scene(), k=k)
        fits = samples.create_sample_fits(scene.source, scene.models[0])
        zones = [samples.compute_zones(fit, Grid((0, 10), (0, 10), 32)) for fit in fits]
        return np.var(zones, axis=0).mean()

    assert measure_variance(1) > 1.5 * measure_variance(25) > 0


def test_very_long_boundaries_become_one_image():
    (mark,) = draw_pane(
        edits.set_model(generate_scene("noise", size=400), k=1), samples=True
    ).overlay
    assert isinstance(mark, Image)


def test_a_board_of_another_kind_than_its_generator_has_no_samples():
    assert not draw_pane(
        replace(generate_scene(), source=generate_scene("wave").source), samples=True
    ).overlay


@pytest.mark.parametrize("metric", generate_scene().metrics)
@pytest.mark.parametrize("name", ["imbalanced", "wave"])
def test_each_voronoi_cell_is_the_models_own_nearest_neighbor(name, metric):
    scene = edits.set_model(generate_scene(name, size=40), metric=metric, scale="standard")
    fit = create_displayed_fit(edits.query_row(edits.set_model(scene, weights="distance"), 3))
    pixels = Grid(*scene.ranges, 32).compute_all_points()[:, : len(scene.columns)]
    assert (find_nearest_rows(fit, 32).ravel() == fit.model.kneighbors(pixels, 1)[1][:, 0]).all()


def test_the_search_starts_in_one_box_and_ends_with_the_neighbors():
    scene = edits.set_view(edits.query_row(generate_scene(size=500), 0), tree_search=True)
    first, finished = draw_pane(scene, search_step=1), draw_pane(scene)
    assert ["measured", f"measured {len(first.neighbors)} of 499 points"] in first.keys
    assert (
        finished.neighbors
        == predict_query(create_displayed_fit(scene)).rows[:5].tolist()
        != first.neighbors
    )
    assert draw_pane(scene, search_step=999) == finished
    assert not draw_pane(edits.set_model(scene, metric="cosine")).keys[1:]


def test_the_tree_saves_less_in_more_dimensions():
    proportions = tree_search.compute_measured_proportions()
    assert proportions[1] < 0.06 and proportions[-1] > 0.95 and (np.diff(proportions) >= 0).all()
    assert go.Figure(build_dimensions_figure(proportions, 1)).data


def test_a_bare_figure_has_no_trace_of_the_query():
    scene = edits.set_view(generate_scene(), query=False)
    assert draw_board(create_displayed_fits(scene), 64).is_bare and not draw_pane(scene).neighbors
    assert not [
        words
        for words in list_texts(render_board_slide(scene, 500))
        if "query" in words or words == "?"
    ]


def test_ranks_stop_at_7():
    above = draw_pane(edits.set_model(generate_scene(size=40), k=20)).above
    ranks = next(mark.words for mark in above if isinstance(mark, Texts))
    assert 4 < max(map(int, ranks)) <= 7


def test_dots_show_only_once_asked_for():
    scene = edits.set_second_model(generate_scene(), "knn")
    assert "dots" not in dict(draw_pane(scene).keys)
    assert "dots" in dict(draw_pane(scene, dots=True).keys)


def test_against_1_over_k_the_curve_overfits_on_the_right():
    scene = edits.set_view(generate_scene(), true_error=True, inverse_k=True)
    figure = go.Figure(
        build_curve_figure(
            scene, compute_curve(scene), None, ground_truth.compute_true_errors(scene)
        )
    )
    axis = figure.layout.xaxis
    assert axis.range[0] > axis.range[1]
    assert [float(text) for text in axis.ticktext] == [1 / k for k in axis.tickvals]
    xs = list_texts(render_curve_svg(scene))
    assert xs["0.01"] < xs["0.1"] < xs["1"]
    assert xs["← underfitting"] < xs["1/k"] < xs["overfitting →"]
    assert {"true", "Bayes"} <= set(xs)
    assert "Bayes" not in list_texts(render_curve_svg(edits.erase_points(scene, [0])))


def test_the_bias_chart_is_exported():
    words = list_texts(render_bias_svg(generate_scene("wave")))
    assert {"bias²", "variance", "noise", "sum"} <= set(words)
    assert "20 fresh samples" in " ".join(words) and "leave-one-out" not in " ".join(words)


def test_the_dimensions_chart_is_exported():
    xs = list_texts(render_dimensions_svg())
    assert xs["100%"] < xs["1"] < xs["dimensions"] < xs["16"]


def test_the_noise_chart_is_exported_with_both_models():
    words = set(
        list_texts(render_noise_svg(edits.set_second_model(generate_scene("wave"), "linear")))
    )
    assert {"k = 5, Euclidean", "Least squares", "validation RMSE", "20"} <= words
