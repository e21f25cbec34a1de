"""A table's features can be turned off, and the tuning results ignore the test set."""

from dataclasses import replace

import numpy as np
import pytest

from knnviz.analysis import tuning
from knnviz.analysis.curve import compute_curve
from knnviz.app.state.history_snapshot import compute_table_version
from knnviz.data.dataset import Column, Dataset
from knnviz.scene import document, edits, sharing
from knnviz.scene.features import include_all_features, set_features
from knnviz.scene.loading import from_dataset
from knnviz.scene.options import Source
from knnviz.scene.points import TEST
from tests.scenes import generate_scene, generate_table


def generate_mixed_table():
    rng = np.random.RandomState(0)
    X = np.column_stack([rng.randn(150, 2) * [1, 50], rng.randint(0, 3, (150, 2))])
    columns = Column("a"), Column("b"), Column("c", tuple("xyz")), Column("d", tuple("xyz"))
    y = (X[:, 0] + X[:, 1] / 50 + (X[:, 2] == 1) + rng.randn(150) > 1) * 1.0
    return from_dataset(Dataset(columns, X, "y", y, ("no", "yes")), Source(name="own"), None, False)


def get_validation_value(scene):
    return compute_curve(scene).validation[scene.models[0].k - 1]


@pytest.mark.parametrize("row_count", [50, 9000])
def test_excluded_features_round_trip_through_a_document(row_count):
    full = edits.set_query(generate_table(row_count, 5), [1, 2, 3, 4, 5])
    scene = edits.set_validation(set_features(full, [3, 1]), seed=2)
    assert [column.name for column in scene.columns] == ["c1", "c3"]
    assert scene.query == (2, 4)
    np.testing.assert_array_equal(scene.points.X, full.points.X[:, [1, 3]])
    assert scene.points.features is full.points.features
    restored = document.from_json(document.to_json(scene))
    assert restored == scene
    assert include_all_features(restored) == edits.set_validation(full, seed=2)


def test_steps_with_different_features_share_one_stored_table():
    full = generate_table(9000, 5)
    stored, scene = set_features(full, [0]), edits.query_row(set_features(full, [2, 4]), 7)
    assert compute_table_version(stored) == compute_table_version(full)
    assert sharing.from_snapshot_token(sharing.to_token(scene, 1, False), stored) == scene
    assert include_all_features(scene).query == tuple(full.points.X[7])


def test_last_feature_cannot_be_turned_off():
    with pytest.raises(ValueError, match="At least one feature"):
        set_features(generate_table(20, 2), [])


@pytest.mark.parametrize(
    ("scene", "excluded"),
    [(generate_table(20, 2), b"0,1"), (generate_table(20, 2), b"2"), (generate_scene(), b"0")],
)
def test_invalid_exclusion_is_refused(scene, excluded):
    with pytest.raises(ValueError, match="invalid excluded features"):
        document.from_json(document.to_json(scene)[:-1] + b',"excluded":[%s]}' % excluded)


@pytest.mark.parametrize(
    ("indices", "metric"), [([0, 1], "manhattan"), ([2, 3], "hamming"), ([0, 2], "gower")]
)
def test_metric_follows_the_column_types(indices, metric):
    scene = set_features(generate_mixed_table(), indices)
    assert scene.models[0].metric == metric
    assert document.from_json(document.to_json(scene)) == scene


@pytest.mark.parametrize("scoring", ["accuracy", "f1", "roc_auc"])
@pytest.mark.parametrize("scheme", ["leave-one-out", "folds", "split"])
def test_applied_trials_give_the_listed_values(scheme, scoring):
    changes = {"scheme": scheme, "scoring": scoring, "test_percent": 20}
    scene = edits.set_validation(generate_mixed_table(), **changes)
    steps = tuning.select_scene_features(set_features(scene, [0, 3])).trials
    for count, step in enumerate(steps, 1):
        subset = set_features(scene, [step.column for step in steps[:count]])
        assert get_validation_value(subset) == pytest.approx(step.value)
    numeric = set_features(scene, [0, 1])
    result = tuning.compare_settings(numeric)
    best, values = result.trials[result.best_index], [trial.value for trial in result.trials]
    assert len(values) == 26
    assert best.value == pytest.approx((min if scoring == "accuracy" else max)(values))
    assert get_validation_value(replace(numeric, models=(best.model,))) == pytest.approx(best.value)


@pytest.mark.parametrize("compute", [tuning.select_scene_features, tuning.compare_settings])
def test_test_rows_have_no_effect(compute):
    scene = edits.set_validation(generate_table(60, 3), test_percent=30, positive=1)
    is_test, points = scene.points.roles == TEST, scene.points
    features = np.where(is_test[:, None], 1e3 * points.X, points.X)
    changed = replace(points, features=features, y=np.where(is_test, 1 - points.y, points.y))
    assert compute(replace(scene, points=changed)) == compute(scene)


def test_large_table_is_sampled(monkeypatch):
    monkeypatch.setattr(tuning, "MAX_ROWS", 100)
    result = tuning.select_scene_features(generate_table(400, 3))
    assert (result.row_count, result.trials[0].column) == (100, 0)
