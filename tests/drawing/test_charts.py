import msgspec
import numpy as np
import plotly.graph_objects as go
import pytest

from knnviz.analysis.curve import Curve, compute_curve
from knnviz.analysis.fit import create_displayed_fit
from knnviz.drawing.curve import build_curve_figure
from knnviz.drawing.marks import Picture
from knnviz.drawing.picture import draw_board
from knnviz.scene import edits
from tests.scenes import EDGE_CASES, generate_scene


@pytest.mark.parametrize("name", EDGE_CASES)
@pytest.mark.parametrize("shading", ["regions", "share", "density", "none"])
def test_awkward_scenes_make_plain_json(name, shading):
    scene = edits.set_view(EDGE_CASES[name], shading=shading, rings="validation")
    scene = edits.set_second_model(scene, "bayes" if scene.classes else "knn")
    figure = draw_board([create_displayed_fit(scene, 0), create_displayed_fit(scene, 1)])
    assert msgspec.json.decode(msgspec.json.encode(figure), type=Picture) == figure


def test_the_curve_is_a_valid_figure_that_stops_at_200():
    scene = edits.set_validation(edits.set_model(generate_scene(size=400), k=300), scheme="folds")
    figure = go.Figure(build_curve_figure(scene, compute_curve(scene), ("other", np.array([0.1]))))
    assert max(figure.data[2].x) == len(figure.layout.meta["labels"]) == 200


def test_hover_text_is_rounded_like_every_other_number():
    result = Curve(np.array([0, 1 / 80]), np.array([6 / 96, 0.2875]), {})
    training, validation = go.Figure(build_curve_figure(generate_scene(), result)).data[:2]
    assert (list(training.text), list(validation.text)) == (["0%", "1.3%"], ["6.3%", "28.8%"])
    assert validation.hovertemplate == "%{text}"


@pytest.mark.parametrize("highest", [0, 1 / 20_000, 0.001, 0.0125, 0.5, 1])
def test_each_tick_says_exactly_where_it_is(highest):
    curve = Curve(np.zeros(3), np.full(3, highest), {})
    axis = go.Figure(build_curve_figure(generate_scene(), curve)).layout.yaxis
    assert len(axis.tickvals) >= 3
    assert [float(text[:-1]) / 100 for text in axis.ticktext] == pytest.approx(list(axis.tickvals))
