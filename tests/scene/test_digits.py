import json
from pathlib import Path

import numpy as np
import pytest

from knnviz.analysis.fit import create_displayed_fit
from knnviz.analysis.verdict import build_verdict
from knnviz.scene import digits, edits, sharing
from knnviz.scene.history import History
from tests.handwriting import generate_samples

GOLDEN = Path(__file__).parent / "golden"
INITIAL = digits.get_initial_scene()
CROSS = ((20, 20, 120, 180), (120, 20, 20, 180))
WITH_DRAWING = digits.add_drawing(digits.set_strokes(edits.set_model(INITIAL, k=1), CROSS), 0)


def get_headline(scene):
    return build_verdict(create_displayed_fit(scene)).headline


def test_example_is_classified_correctly_only_when_centered():
    assert (
        get_headline(INITIAL) == "Prediction: 3" != get_headline(digits.toggle_centering(INITIAL))
    )
    assert digits.toggle_centering(digits.toggle_centering(INITIAL)) == INITIAL


@pytest.mark.parametrize("scheme", ["leave-one-out", "folds", "split"])
def test_added_drawing_changes_the_prediction(scheme):
    scene = edits.set_validation(edits.set_model(INITIAL, k=1), scheme=scheme, test_percent=40)
    scene = digits.set_strokes(scene, CROSS)
    assert get_headline(digits.add_drawing(scene, 0)) == "Prediction: 0" != get_headline(scene)


@pytest.mark.parametrize("metric", INITIAL.metrics)
def test_an_added_drawing_wins_the_vote_at_the_default_k(metric):
    scene = digits.set_strokes(edits.set_model(INITIAL, metric=metric), CROSS)
    assert get_headline(digits.add_drawing(scene, 4)) == "Prediction: 4" != get_headline(scene)


@pytest.mark.parametrize(
    "changes",
    [
        {"test_percent": 40},
        {"scheme": "split", "held_percent": 50},
        {"scheme": "folds", "folds": 2, "fold": 1},
        {"scheme": "folds", "folds": 2, "fold": 2},
    ],
)
def test_validation_never_holds_out_an_added_drawing(changes):
    scene = INITIAL
    for digit, strokes in generate_samples(1)[-10:]:
        scene = digits.add_drawing(digits.set_strokes(scene, strokes), digit)
    scene = digits.add_drawing(digits.set_strokes(edits.set_validation(scene, **changes), CROSS), 4)
    for result in (scene, edits.set_validation(scene, seed=1)):
        assert create_displayed_fit(result).rows[-11:].tolist() == list(range(1797, 1808))
        assert sharing.from_token(sharing.to_link_token(result)) == result


def test_adding_a_drawing_does_not_change_a_locked_model():
    scene = digits.set_strokes(edits.set_locks(INITIAL, ["model"]), CROSS)
    assert digits.add_drawing(scene, 4).models == INITIAL.models


def test_adding_the_same_drawing_again_replaces_its_label():
    assert digits.add_drawing(WITH_DRAWING, 0) == WITH_DRAWING
    corrected = digits.add_drawing(WITH_DRAWING, 4)
    assert (get_headline(corrected), len(corrected.points)) == ("Prediction: 4", 1798)
    assert corrected == digits.relabel_drawing(WITH_DRAWING, 1797, 4)


def test_removing_a_drawing_keeps_the_others_and_the_query_row():
    scene = digits.add_drawing(digits.set_strokes(WITH_DRAWING, [[20, 20, 120, 20]]), 7)
    scene = edits.query_row(scene, 1798)
    removed = digits.remove_drawing(scene, 1797)
    assert (digits.list_drawings(removed), removed.query_row) == (
        digits.list_drawings(scene)[1:],
        1797,
    )
    emptied = digits.remove_drawing(removed, 1797)
    assert (emptied.points, emptied.query_id) == (INITIAL.points, None)
    for result in (removed, emptied):
        assert sharing.from_token(sharing.to_link_token(result)) == result


@pytest.mark.parametrize("point_id", [-1, 1796, 1798])
def test_only_an_added_drawing_can_be_removed_or_relabeled(point_id):
    with pytest.raises(ValueError, match="not an added drawing"):
        digits.remove_drawing(WITH_DRAWING, point_id)
    with pytest.raises(ValueError, match="not an added drawing"):
        digits.relabel_drawing(WITH_DRAWING, point_id, 1)


def test_a_row_as_the_query_clears_the_pad():
    scene = digits.query_next_row(digits.query_next_row(INITIAL))
    assert (get_headline(scene), scene.pad.strokes) == ("Prediction: 1", ())
    assert digits.toggle_centering(scene).query == scene.query
    assert digits.set_strokes(scene, CROSS).query_id is None
    with pytest.raises(ValueError, match="Draw a digit first"):
        digits.add_drawing(scene, 1)


def test_an_empty_pad_gets_no_prediction():
    assert get_headline(digits.set_strokes(INITIAL, ())) == "Nothing drawn yet"


def test_example_and_added_drawings_are_finished():
    scenes = INITIAL, digits.set_strokes(INITIAL, CROSS), WITH_DRAWING
    assert [digits.is_drawing_finished(scene) for scene in scenes] == [True, False, True]


@pytest.mark.parametrize(
    "scene",
    [
        INITIAL,
        WITH_DRAWING,
        digits.set_strokes(INITIAL, ()),
        digits.toggle_neighbor(digits.toggle_centering(WITH_DRAWING), 1),
        edits.query_row(WITH_DRAWING, 1797),
        edits.set_validation(WITH_DRAWING, scheme="split", test_percent=20),
    ],
)
def test_a_link_and_a_file_restore_the_scene_exactly(scene):
    assert sharing.from_token(sharing.to_link_token(scene)) == scene
    assert sharing.from_file(sharing.to_file(scene)) == scene


def test_a_link_is_short_and_holds_as_many_drawings_as_can_be_added():
    assert len(sharing.to_link_token(WITH_DRAWING)) < 600
    history = History(INITIAL)
    for digit, strokes in generate_samples(3)[-digits.MAX_DRAWINGS :]:
        history = history.commit(
            digits.add_drawing(digits.set_strokes(history.scene, strokes), digit)
        )
    assert len(history.past) >= 15
    with pytest.raises(ValueError, match="up to 50 drawings"):
        digits.add_drawing(digits.set_strokes(history.scene, CROSS), 1)
    long_strokes = [np.random.RandomState(0).randint(0, 201, 1000).tolist()]
    scene = edits.set_validation(
        digits.set_strokes(history.scene, long_strokes), test_percent=20, seed=1
    )
    assert sharing.from_token(sharing.to_link_token(scene)) == scene


def test_golden_link_and_file_restore_the_drawing():
    scene = sharing.from_token((GOLDEN / "v2-digits.link").read_text().strip())
    assert scene == sharing.from_file((GOLDEN / "v2-digits.json").read_bytes())
    assert (get_headline(scene), len(scene.points), scene.pad.strokes) == (
        "Prediction: 0",
        1798,
        CROSS,
    )


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"pad": {"strokes": [[1, 2, 3]]}}, "pairs of x and y"),
        ({"pad": {"strokes": [[]]}}, "pairs of x and y"),
        ({"pad": {"strokes": [[1, 201]]}}, "at most 200, not 201"),
        ({"pad": {"strokes": [[1, 2]] * 501}}, "up to 500 points"),
        ({"added": [{"digit": 10, "pixels": [0] * 64}]}, "at most 9, not 10"),
        ({"added": [{"digit": 1, "pixels": [17] * 64}]}, "at most 16, not 17"),
        ({"added": [{"digit": 1, "pixels": [0] * 63}]}, "at least 64 items, not 63"),
        ({"added": [{"digit": 1, "pixels": [0] * 64}] * 51}, "at most 50 items, not 51"),
        ({"query": [0.5] * 64}, "match its source"),
        ({"classes": list(enumerate("ABCDEFGHIJ"))}, "match its source"),
        ({"y": [1]}, "rows other than"),
        ({"ranges": [[0, 1], [0, 1]]}, "The board takes"),
        ({"source": {"name": "own"}}, "but no digits"),
    ],
)
def test_invalid_document_is_rejected(fields, message):
    with pytest.raises(ValueError, match=message):
        sharing.from_file(json.dumps(json.loads(sharing.to_file(WITH_DRAWING)) | fields).encode())
