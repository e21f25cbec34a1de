"""What each exhibit draws, read back from its SVG."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest
from sklearn.metrics import pairwise_distances
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from knnviz.drawing import palette
from knnviz.export.exhibits import render_exhibit
from knnviz.lessons.experiments import add_noise_features
from knnviz.lessons.lesson import EXHIBITS
from knnviz.lessons.repeated_selection import REQUIREMENTS_MESSAGE
from tests.scenes import generate_scene

NOTICES = {
    ("curve", "blank"): "The error curve appears once there are two points.",
    ("bias", "moons"): "Bias needs a generated regression.",
    ("bias", "blank"): "Bias needs a generated regression.",
    ("dimensions", "wave"): "This figure needs points with classes.",
    ("dimensions", "hills"): "This figure needs points with classes.",
    ("dimensions", "blank"): "Place at least three points.",
    ("splits", "blank"): "The error curve appears once there are two points.",
    **{("repeats", data): REQUIREMENTS_MESSAGE for data in ("moons", "wave", "hills", "blank")},
    **{(name, "blank"): "Place at least two points." for name in ("cube", "distances")},
    **{
        (name, data): "This figure needs generated points with classes."
        for name in ("1-nn", "sample-size")
        for data in ("wave", "hills", "blank")
    },
    **{
        (name, data): notice
        for name in ("confusion", "roc")
        for data, notice in {
            "wave": "This figure needs exactly 2 classes.",
            "hills": "This figure needs exactly 2 classes.",
            "blank": "This figure needs both classes, in training and in validation.",
        }.items()
    },
}


def parse_exhibit(name, scene, noise=5):
    description, svg = render_exhibit(name, scene, is_revealed=True, noise=noise)
    root = ElementTree.fromstring(svg)
    assert root.get("aria-label") == description
    assert not re.search(r"\b(nan|inf)\b", svg)
    return root


def read_plot_lines(root):
    """Return the vertices of each unfilled path in the plot area, in pixels, as (n, 2) arrays."""
    paths = root.findall(".//{*}svg/{*}path[@fill='none']")
    return [np.array(re.findall(r"([\d.-]+),([\d.-]+)", path.get("d")), float) for path in paths]


def predict_left_out(model, points):
    return cross_val_predict(model, points.X, points.y, cv=LeaveOneOut())


@pytest.mark.parametrize("data", ["moons", "wave", "hills", "blank"])
@pytest.mark.parametrize("name", [name for name in EXHIBITS if name != "timing"])
def test_each_exhibit_draws_on_any_board_or_says_why_not(name, data):
    root = parse_exhibit(name, generate_scene(data, size=20))
    if notice := NOTICES.get((name, data)):
        assert " ".join(root.itertext()) == notice == root.get("aria-label")
    else:
        assert (
            root.findall(".//{*}path") + root.findall(".//{*}circle") + root.findall("{*}rect")[1:]
        )
        assert root.get("aria-label") not in NOTICES.values()


def test_the_curve_plots_scikit_learns_errors_against_log_k():
    scene, k_values = generate_scene("wave", size=20), np.arange(1, 9)
    X, y = scene.points.X, scene.points.y
    models = [KNeighborsRegressor(k) for k in k_values]
    predictions = [model.fit(X, y).predict(X) for model in models]
    predictions += [predict_left_out(model, scene.points) for model in models]
    expected_errors = np.sqrt(np.square(predictions - y).mean(axis=1))
    training, validation = read_plot_lines(parse_exhibit("curve", scene))[:2]
    pixels = np.vstack([training[:8], validation[:8]])
    for values, axis, sign in ((np.log(np.tile(k_values, 2)), 0, 1), (expected_errors, 1, -1)):
        slope, intercept = np.polyfit(values, pixels[:, axis], 1)
        assert sign * slope > 10
        np.testing.assert_allclose(pixels[:, axis], slope * values + intercept, atol=0.1)


def test_the_bias_chart_plots_the_sum_of_its_three_parts():
    lines = read_plot_lines(parse_exhibit("bias", generate_scene("wave", size=20)))
    bias, variance, noise, total = (-line[:, 1] for line in lines[:4])  # SVG's y axis points down.
    assert len(total) == 20 and np.ptp(noise) == 0
    assert bias[0] < bias[-1] and variance[0] > variance[-1]
    assert np.ptp(bias + variance + noise - total) < 0.4  # A constant: twice the axis's offset.


@pytest.mark.parametrize("noise", [0, 5])
def test_the_dimensions_exhibit_states_the_error_and_distance_ratio_with_noise(noise):
    scene = generate_scene("moons", size=20)
    points = add_noise_features(scene, noise).points
    assert points.X.shape == (20, 2 + noise)
    distances = np.sort(pairwise_distances(points.X))
    expected_ratio = (distances[:, 1] / distances[:, -1]).mean()
    expected_error = (predict_left_out(KNeighborsClassifier(5), points) != points.y).mean()
    root = parse_exhibit("dimensions", scene, noise)
    caption = list(root.itertext())[-1]
    percentages = [float(number) for number in re.findall(r"([\d.]+)%", caption)]
    assert percentages == pytest.approx([100 * expected_ratio, 100 * expected_error], abs=0.05)
    assert len(read_plot_lines(root)) == 5  # One link to each neighbor.


def test_the_dice_show_36_outcomes_and_mark_one():
    root = parse_exhibit("dice", generate_scene())
    assert len(root.findall(".//{*}rect[@stroke]")) == 2 * 36
    assert len(root.findall(".//{*}circle")) == 2 * 6 * sum(range(1, 7))
    assert len(root.findall(f".//{{*}}rect[@fill='{palette.ACCENT}']")) == 1


def test_the_balls_show_20_outcomes_and_mark_red_then_blue():
    root = parse_exhibit("balls", generate_scene())
    letters = "".join(text for text in root.itertext() if text in ("R", "B"))
    outcomes = sorted(re.findall("..", letters))
    assert outcomes == ["BB"] * 2 + ["BR"] * 6 + ["RB"] * 6 + ["RR"] * 6
    assert len(root.findall(f".//{{*}}rect[@fill='{palette.ACCENT}']")) == 6
