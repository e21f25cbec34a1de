"""The verdict avoids the term "query", which a new reader doesn't know."""

import pytest

from knnviz.analysis.fit import create_displayed_fit
from knnviz.analysis.verdict import build_verdict
from knnviz.scene import edits
from knnviz.scene.loading import get_initial_scene
from tests.scenes import generate_scene


def get_verdict(scene):
    return build_verdict(create_displayed_fit(scene))


def test_the_opening_verdict():
    result = get_verdict(get_initial_scene())
    assert result.headline == "Prediction: A"
    assert result.reason == "5 of the 7 points nearest to the ? are A."


@pytest.mark.parametrize(
    ("name", "one", "three"),
    [
        ("moons", "point nearest to the ?", "3 points nearest to the ?"),
        ("wave", "point nearest to the ?", "3 points nearest to the ?"),
        ("digits", "nearest image", "3 nearest images"),
        ("sentences", "nearest sentence", "3 nearest sentences"),
        ("words", "nearest word", "3 nearest words"),
        ("tips-table", "nearest row", "3 nearest rows"),
    ],
)
@pytest.mark.parametrize("weights", ["uniform", "distance"])
def test_the_reason_names_the_neighbors_as_the_screen_shows_them(name, one, three, weights):
    for k, neighbors in ((1, one), (3, three)):
        scene = edits.set_model(generate_scene(name), k=k, weights=weights)
        for result in (
            get_verdict(scene),
            get_verdict(edits.query_point(scene, scene.points.ids[0])),
        ):
            assert f"the {neighbors.lower()} " in result.reason.lower()
            assert "query" not in " ".join([result.headline, result.reason, *result.notes])
