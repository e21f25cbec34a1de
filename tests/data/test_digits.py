import hashlib

import numpy as np
import pytest
from sklearn.datasets import load_digits

from knnviz import KNNClassifier
from knnviz.data.digits import IMAGE_COUNT, load_digit_set
from knnviz.data.strokes import rasterize_strokes
from tests.handwriting import generate_samples


def test_images_match_uci_and_the_pinned_hash():
    data, original = load_digit_set(), load_digits()
    assert len(data.y) == IMAGE_COUNT
    assert np.array_equal(data.X, original.data) and np.array_equal(data.y, original.target)
    table = np.column_stack([data.X, data.y]).astype(np.uint8)
    assert hashlib.sha256(table.tobytes()).hexdigest()[:16] == "68aea062d35a1277"


def measure_accuracy(centered):
    drawings = generate_samples()
    images = [rasterize_strokes(strokes, centered) for _, strokes in drawings]
    predicted = KNNClassifier(5).fit(load_digit_set().X, load_digit_set().y).predict(images)
    return np.mean(predicted == [digit for digit, _ in drawings])


def test_accuracy_reaches_90_percent_only_with_centering():
    assert measure_accuracy(centered=True) >= 0.9
    assert measure_accuracy(centered=False) < 0.5


def test_an_upright_line_is_centered_at_full_height_with_a_pen_of_six_dots():
    image = rasterize_strokes([[10, 20, 10, 60]]).reshape(8, 8)
    assert image[1:-1].tolist() == [[0, 0, 0, 12, 12, 0, 0, 0]] * 6
    assert image[0].tolist() == image[-1].tolist() and image[0].any()


def test_size_and_position_matter_only_without_centering():
    small, large = [[10, 10, 40, 10, 20, 60]], [[100, 50, 160, 50, 120, 150]]
    assert np.array_equal(rasterize_strokes(small), rasterize_strokes(large))
    assert not rasterize_strokes(small, centered=False).reshape(8, 8)[4:].any()
    assert not rasterize_strokes(large, centered=False).reshape(8, 8)[:, :3].any()


def test_strokes_are_not_joined():
    assert not rasterize_strokes([[50, 0, 150, 0], [50, 200, 150, 200]]).reshape(8, 8)[2:6].any()


@pytest.mark.parametrize("strokes", [[[0, 0]], [[5, 5, 5, 5]], [[0, 100, 100, 102, 200, 100]]])
def test_a_tap_or_a_dash_stays_in_the_middle_rows(strokes):
    rows = rasterize_strokes(strokes).reshape(8, 8).sum(axis=1)
    assert np.flatnonzero(rows).tolist() == [3, 4]


@pytest.mark.parametrize(("slant", "width"), [(0.5, 1), (-0.4, 1), (0, 0.6), (0.5, 0.6)])
def test_slanted_and_narrow_digits_are_classified(slant, width):
    labels, drawings = zip(*generate_samples(5), strict=True)
    transform = np.array([[width, 0], [-slant, 1]])
    images = [
        rasterize_strokes([np.reshape(stroke, (-1, 2)) @ transform for stroke in strokes])
        for strokes in drawings
    ]
    assert KNNClassifier(5).fit(load_digit_set().X, load_digit_set().y).score(images, labels) >= 0.9


def test_a_slanted_line_has_the_pixels_of_a_vertical_one():
    vertical = rasterize_strokes([[50, 20, 50, 120]])
    assert np.array_equal(rasterize_strokes([[100, 20, 50, 120]]), vertical)


def test_pen_speed_does_not_change_the_pixels():
    slow_start = [0, 0, 10, 0, 20, 0, 30, 0, 40, 0, 60, 0, 20, 100]
    expected = rasterize_strokes([[0, 0, 60, 0, 20, 100]])
    assert np.abs(rasterize_strokes([slow_start]) - expected).sum() <= 2


@pytest.mark.parametrize("stroke", [[], [1, 2, 3], [1, np.nan], 5, [[1, 2, 3], [4, 5, 6]]])
def test_an_invalid_stroke_is_named_in_the_error(stroke):
    with pytest.raises(ValueError, match=r"strokes\[1\] must be one or more finite pairs"):
        rasterize_strokes([[0, 0], stroke])
