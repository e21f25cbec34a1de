"""Which settings survive a change of another setting, or of the data."""

import numpy as np
import pytest

from knnviz.analysis.fit import create_displayed_fit
from knnviz.analysis.verdict import build_verdict
from knnviz.scene import edits, sharing
from knnviz.scene.loading import from_source
from knnviz.scene.options import Source
from knnviz.scene.points import HELD_OUT, TEST, TRAIN
from tests.scenes import generate_scene


def create_scene_with_placed_points():
    """Return 120 generated points followed by 10 that were placed as held out."""
    scene = edits.set_validation(generate_scene(), scheme="split")
    for x in range(10):
        scene = edits.add_point(scene, (x, 9), x % 2, held_out=True)
    return scene


def test_placed_points_stay_held_out_through_every_validation_change():
    scene = sharing.from_token(sharing.to_token(create_scene_with_placed_points()))
    for change in [
        {"test_percent": 40},
        {"held_percent": 10},
        {"seed": 3},
        {"scheme": "folds", "test_percent": 0},
        {"scheme": "split", "test_percent": 25},
    ]:
        scene = edits.set_validation(scene, **change)
        assert scene.points.roles[120:].tolist() == [HELD_OUT] * 10
    role_counts = np.bincount(scene.points.roles[:120])
    assert role_counts[[TRAIN, HELD_OUT, TEST]].tolist() == [81, 9, 30]


def test_erasing_a_placed_point_unpins_its_id():
    scene = edits.erase_points(create_scene_with_placed_points(), [129])
    assert edits.add_point(scene, (1, 1), 0).pinned_ids == tuple(range(120, 129))


def test_second_model_keeps_its_settings_through_other_kinds():
    scene = edits.set_second_model(generate_scene(), "knn")
    scene = edits.set_model(scene, 1, k=31, metric="manhattan", weights="distance")
    scene = edits.set_model(edits.set_second_model(scene, "tree"), 1, depth=6)
    second = edits.set_second_model(edits.set_second_model(scene, "bayes"), "knn").models[1]
    assert (second.k, second.metric, second.weights, second.depth) == (
        31,
        "manhattan",
        "distance",
        6,
    )


@pytest.mark.parametrize(
    "settings",
    [{"metric": "cosine"}, {"metric": "mahalanobis"}, {"weights": "distance"}, {"scale": "minmax"}],
)
def test_worked_example_ignores_earlier_model_settings(settings):
    scene = from_source(Source(name="people"), edits.set_model(generate_scene(), **settings))
    assert build_verdict(create_displayed_fit(scene)).prediction == "72.67"


def test_cosine_carries_over_only_to_data_with_several_features():
    before = edits.set_model(generate_scene(), metric="cosine")
    metrics = [from_source(Source(name=name), before).models[0].metric for name in ("xor", "wave")]
    assert metrics == ["cosine", "euclidean"]
