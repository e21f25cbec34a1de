"""The exhibits on dimensions, sample size and rare classes, against independent calculations."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics import confusion_matrix, roc_auc_score
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier

from knnviz.data.generators import GENERATORS
from knnviz.drawing import palette
from knnviz.export.exhibits import EXHIBIT_TITLES, render_exhibit, render_exhibit_slide
from knnviz.lessons import sample_size, uniform_points
from knnviz.lessons.lesson import EXHIBITS
from knnviz.lessons.setups import build_scene
from knnviz.scene import edits, sharing
from tests.export.test_exhibits import parse_exhibit, read_plot_lines

UNIFORM = build_scene({"data": {"name": "noise", "size": 1000}, "model": {"k": 10}})
XOR = build_scene({"data": {"name": "xor", "noise": 0.5}})
RARE = build_scene({"data": {"name": "imbalanced", "size": 60, "seed": 2}, "model": {"k": 5}})


def read_vertices(element):
    return np.array(re.findall(r"(-?[\d.]+)[, ](-?[\d.]+)", element.get("d")), float)


def read_dots(root):
    """Return the centers of the circles in the plot area, as proportions from its lower left."""
    plot = root.find(".//{*}svg")
    centers = [[dot.get("cx"), dot.get("cy")] for dot in plot.findall("{*}circle")]
    size = np.array([plot.get("width"), plot.get("height")], float)
    return np.array(centers, float) / size * [1, -1] + [0, 1]


def test_every_exhibit_has_a_title():
    assert tuple(EXHIBIT_TITLES) == EXHIBITS


@pytest.mark.parametrize("dimension_count", [1, 3, 10, 100])
def test_the_measured_side_is_twice_the_chebyshev_distance_to_the_kth_point(dimension_count):
    center = np.full((1, dimension_count), 0.5)
    samples = (
        uniform_points.sample_points(1000, dimension_count, seed)
        for seed in range(uniform_points.CUBE_RUN_COUNT)
    )
    expected = np.mean([2 * np.sort(cdist(center, X, "chebyshev")[0])[9] for X in samples])
    assert uniform_points.measure_cube_sides(10, 1000)[dimension_count - 1] == pytest.approx(
        expected
    )
    assert expected == pytest.approx(0.01 ** (1 / dimension_count), abs=0.01)


@pytest.mark.parametrize(
    ("selected", "expected"),
    [(2, [1, 2, 3]), (7, [1, 2, 3, 5, 7]), (100, uniform_points.DIMENSION_COUNTS)],
)
def test_the_cube_chart_marks_the_measured_sides_up_to_its_dimension(selected, expected):
    x, y = read_dots(parse_exhibit("cube", edits.set_view(UNIFORM, dimensions=selected))).T
    dimension_counts = np.array(expected)
    assert 10 ** (2.2 * x - 0.08) == pytest.approx(dimension_counts, rel=0.001)
    sides = uniform_points.measure_cube_sides(10, 1000)[dimension_counts - 1]
    assert 1.14 * y - 0.06 == pytest.approx(sides, abs=0.001)


def test_the_square_highlights_exactly_the_points_inside_the_small_square():
    square = parse_exhibit("cube", UNIFORM).findall("{*}g")[1]
    points, outer, highlighted, inner = map(read_vertices, square)
    assert len(points) == 1000 and np.ptp(inner) / np.ptp(outer) == pytest.approx(0.1)
    is_inside = np.abs(uniform_points.sample_points(1000, 2) - 0.5).max(axis=1) <= 0.05
    assert highlighted.tolist() == points[is_inside].tolist() != []


def test_the_histogram_counts_the_distances_relative_to_their_mean():
    root = parse_exhibit("distances", edits.set_view(UNIFORM, dimensions=20))
    distances = cdist(np.full((1, 20), 0.5), uniform_points.sample_points(1000, 20))[0]
    vertices = read_vertices(root.find(f".//{{*}}svg/{{*}}path[@fill='{palette.ACCENT}']"))
    heights = vertices[0, 1] - vertices[1:-1:2, 1]
    expected = np.bincount((20 * distances / distances.mean()).astype(int), minlength=len(heights))
    assert (1000 * heights / heights.sum()).round().tolist() == expected.tolist()
    ratio = distances.min() / distances.max()
    assert f"D = 20: nearest ÷ farthest = {ratio:.0%}" in root.itertext()


@pytest.mark.parametrize("dimension_count", [1, 2, 3, 10])
@pytest.mark.parametrize(
    ("name", "result"), [("cube", "side"), ("distances", "nearest ÷ farthest =")]
)
def test_a_hidden_figure_omits_the_result_at_its_dimension(name, result, dimension_count):
    scene = edits.set_view(UNIFORM, dimensions=dimension_count, hidden=True)
    figure = render_exhibit(name, scene, is_revealed=False, noise=0)[1]
    assert set(re.findall(rf"D = {dimension_count}: {result} (.)", figure)) == {"?"}
    assert figure.count("<circle") <= dimension_count  # The legend's dot, and those of lower d.


@pytest.mark.parametrize("name", ["cube", "distances"])
@pytest.mark.parametrize("dimension_count", [1, 7, 100])
def test_two_points_and_a_larger_k_are_drawn(name, dimension_count):
    scene = build_scene({"points": [[1, 1, 0], [2, 2, 1]], "view": {"dimensions": dimension_count}})
    assert f"D = {dimension_count}: " in parse_exhibit(name, scene).get("aria-label")


def test_the_learning_curves_match_scikit_learn_on_fresh_points():
    generator, curves = GENERATORS["xor"], sample_size.compute_learning_curves(XOR)
    test, index = generator.sample(10_000, 0.5, 2, 99), sample_size.SAMPLE_SIZES.index(1000)
    samples = [generator.sample(1000, 0.5, 2, seed) for seed in range(sample_size.RUN_COUNTS[1000])]
    for k, errors in ((1, curves.one_neighbor), (31, curves.growing_k)):
        models = (KNeighborsClassifier(k).fit(sample.X, sample.y) for sample in samples)
        expected = 1 - np.mean([model.score(test.X, test.y) for model in models])
        assert errors[index] == pytest.approx(expected, abs=0.008)


def test_the_sample_size_chart_marks_each_error():
    root, curves = parse_exhibit("sample-size", XOR), sample_size.compute_learning_curves(XOR)
    (x, y), errors = read_dots(root).T, np.array(curves.one_neighbor + curves.growing_k)
    assert 10 ** (0.85 + 3.4 * x) == pytest.approx(2 * sample_size.SAMPLE_SIZES, rel=0.001)
    assert 1.1 * errors.max() * y == pytest.approx(errors, abs=0.0001)
    levels = [1 - line[0, 1] / 250 for line in read_plot_lines(root)[:2]]
    assert 1.1 * errors.max() * np.array(levels) == pytest.approx([0.104, 0.209], abs=0.001)


@pytest.mark.parametrize("positive_slot", [0, 1])
def test_the_confusion_matrix_and_the_roc_point_match_scikit_learn(positive_slot):
    scene = edits.set_threshold(edits.set_positive_class(RARE, positive_slot), 0.3)
    X, y = scene.points.X, scene.points.y == positive_slot
    model = KNeighborsClassifier(5)
    proportions = cross_val_predict(model, X, y, cv=LeaveOneOut(), method="predict_proba")[:, 1]
    counts = confusion_matrix(y, proportions >= 0.3, labels=[True, False])
    labels = parse_exhibit("confusion", scene).itertext()
    assert [int(label) for label in labels if label.isdigit()] == counts.ravel().tolist()
    root = parse_exhibit("roc", scene)
    rates = counts[:, 0] / counts.sum(axis=1)
    assert 1.08 * read_dots(root)[0] - 0.04 == pytest.approx(rates[::-1], abs=0.001)
    assert f"AUC {roc_auc_score(y, proportions):.3g}." in root.get("aria-label")


def test_precision_is_undefined_without_a_predicted_positive():
    slide = render_exhibit_slide("confusion", edits.set_model(RARE, k=30))
    assert "precision = 0 / 0 = undefined" in ElementTree.fromstring(slide).itertext()


@pytest.mark.parametrize("name", ["cube", "distances", "sample-size"])
def test_a_shared_scene_exports_the_chart_that_it_shows(name):
    scene = edits.set_view(XOR, chart=name, panel="chart", dimensions=20)
    shared = sharing.from_token(sharing.to_token(scene))
    slide = ElementTree.fromstring(render_exhibit_slide(shared.view.chart, shared))
    assert set(parse_exhibit(name, scene).itertext()) < set(slide.itertext())
