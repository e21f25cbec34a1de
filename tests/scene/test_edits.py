from dataclasses import replace

import numpy as np
import pytest

from knnviz.analysis.fit import create_displayed_fit, get_held_out_fold
from knnviz.analysis.verdict import build_verdict
from knnviz.data.examples import from_rows
from knnviz.scene import edits
from knnviz.scene.history import MAX_BYTES, MAX_STEPS, History
from knnviz.scene.loading import from_dataset, from_source
from knnviz.scene.options import Source
from knnviz.scene.points import HELD_OUT, TEST
from tests.scenes import build_scene, generate_scene, generate_table


def get_splits_by_id(scene):
    points = scene.points
    return dict(zip(points.ids, zip(points.folds, points.roles, strict=True), strict=True))


def test_placed_points_are_rounded_and_kept_on_the_board():
    scene = edits.add_point(build_scene([]), (1.23456, 99), 0)
    scene = edits.add_point(edits.set_view(scene, snap=True), (1.4, 2.6), 1)
    assert scene.points.X.tolist() == [[1.23, 10], [1, 3]]


def test_edits_keep_the_folds_and_roles_of_other_points():
    scene = edits.set_validation(generate_scene(), scheme="split", test_percent=20)
    before = get_splits_by_id(scene)
    scene = edits.move_point(edits.erase_points(edits.add_point(scene, (1, 1), 0), [3]), 5, (9, 9))
    after = get_splits_by_id(edits.relabel_points(scene, [7], 1))
    del before[3], after[120]
    assert after == before


def test_new_seed_keeps_the_test_set():
    scene = edits.set_validation(generate_scene(), test_percent=20)
    shuffled = edits.set_validation(scene, seed=1, folds=3)
    assert ((scene.points.roles == TEST) == (shuffled.points.roles == TEST)).all()
    assert (scene.points.roles != shuffled.points.roles).any()


def test_a_class_keeps_its_slot():
    scene = edits.remove_class(build_scene([(1, 1, 0), (2, 2, 1), (3, 3, 2)]), 1)
    assert (scene.classes, scene.points.y.tolist()) == (((0, "A"), (2, "C")), [0, 2])
    assert edits.add_class(scene).classes[1] == (1, "B")
    with pytest.raises(ValueError, match="already called C"):
        edits.rename_class(scene, 0, " C ")


def test_query_follows_its_row():
    scene = edits.move_point(edits.query_point(build_scene([(1, 1, 0)]), 0), 0, (2, 3))
    assert (scene.query, scene.query_id) == ((2, 3), 0)
    assert edits.clear_points(scene).query_id is None


def test_distant_query_expands_both_axes_equally():
    scene = edits.set_query(generate_scene(), (14, 5))
    assert scene.ranges[0] == scene.ranges[1] and scene.ranges[0][1] >= 14


def test_resampling_keeps_names_query_and_settings():
    scene = edits.set_model(
        edits.rename_class(edits.set_query(generate_scene(), (1, 2)), 0, "cat"), k=9
    )
    resampled = from_source(scene.source.replace_fields(seed=2), scene)
    assert (resampled.classes, resampled.query, resampled.models) == (
        scene.classes,
        scene.query,
        scene.models,
    )
    assert resampled.points != scene.points


def test_history_groups_gestures_and_ignores_the_view():
    history = History(build_scene([]))
    for x, gesture in ((1, "a"), (2, "b"), (3, "b")):
        history = history.commit(edits.add_point(history.scene, (x, 0), 0), gesture)
    history = history.commit(edits.set_view(history.scene, snap=True)).undo()
    assert (len(history.scene.points), history.scene.view.snap) == (1, True)
    assert len(history.redo().scene.points) == 3


@pytest.mark.parametrize("size", [10, 5000])
def test_history_is_bounded(size):
    history = History(generate_scene(size=size))
    for step in range(150):
        history = history.commit(edits.move_point(history.scene, 0, (step / 20, 0)))
    assert 20 < len(history.past) <= MAX_STEPS
    assert sum(scene.points.X.nbytes for scene in history.past) <= MAX_BYTES


@pytest.mark.parametrize("classes", [1, 2])
def test_new_points_get_roles_in_the_set_proportions(classes):
    scene = edits.set_validation(build_scene([]), scheme="split", test_percent=20)
    for i in range(50):
        scene = edits.add_point(scene, (i / 5, 1), i % classes)
    assert np.bincount(scene.points.roles).tolist() == [32, 8, 10]
    assert edits.add_point(scene, (1, 1), 0, held_out=True).points.roles[-1] == HELD_OUT


def test_axes_reset_after_a_typed_query_is_corrected():
    scene = generate_scene()
    assert edits.set_query(edits.set_query(scene, (55, 5)), (5.5, 5)).ranges == scene.ranges


def test_axes_reset_after_an_outlier_is_corrected():
    rows = [(1 + i / 2, 9 - i / 2, i % 2) for i in range(16)]
    data = replace(from_rows([*rows, (550, 5, 0)]), ranges=())
    scene = from_dataset(data, Source(name="own"))
    assert scene.ranges[0][1] >= 550
    assert edits.fit_axes(edits.set_row(scene, 16, (5.5, 5))).ranges[0][1] < 10


def test_worked_example_resets_validation():
    split = edits.set_validation(generate_scene(), scheme="split", test_percent=20)
    assert (
        build_verdict(create_displayed_fit(from_source(Source(name="people"), split))).prediction
        == "72.67"
    )


def test_loading_data_keeps_locked_settings():
    before = edits.set_validation(edits.set_model(generate_scene(), k=9), scheme="split")
    before = edits.set_locks(before, ["model", "validation"])
    for name in ("people", "iris"):
        after = from_source(Source(name=name), before)
        assert (after.models, after.validation) == (before.models, before.validation)
        assert after.locks == before.locks


def test_undo_restores_locks_and_the_held_out_fold():
    original = edits.set_validation(generate_scene(), scheme="folds")
    for other in (
        edits.set_locks(generate_scene(size=9), ["data"]),
        edits.hold_out_fold(original, 2),
    ):
        assert History(original).commit(other).undo().scene == original


def test_view_does_not_change_the_fit():
    scene = edits.query_row(edits.set_validation(generate_scene(), scheme="folds", fold=1), 4)
    for rings in ("validation", "training"):
        assert (
            create_displayed_fit(edits.set_view(scene, rings=rings)).key
            == create_displayed_fit(scene).key
        )


def test_the_fold_that_is_chosen_is_the_one_held_out():
    scene = edits.query_row(edits.set_validation(generate_scene(), scheme="folds"), 4)
    held = [get_held_out_fold(edits.hold_out_fold(scene, fold)) for fold in range(6)]
    assert held == [None, 0, 1, 2, 3, 4]


def test_a_large_table_has_undo_for_its_settings():
    history = History(generate_table(20_000, 30))
    for k in range(1, 11):
        history = history.commit(edits.set_model(history.scene, k=k))
    assert len(history.past) == 10
