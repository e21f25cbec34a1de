"""New rows are part of a board's scene."""

import json

import numpy as np
import pytest

from knnviz.data.limits import MAX_NEW_POINTS
from knnviz.scene import sharing
from knnviz.scene.loading import from_source, get_initial_scene
from knnviz.scene.new_rows import set_new_rows
from knnviz.scene.options import Source


def test_new_rows_survive_a_link_and_expand_the_axes():
    scene = set_new_rows(get_initial_scene(), np.array([[1.5, 2], [30, 4]]))
    assert scene.new_rows == ((1.5, 2), (30, 4))
    assert scene.ranges[0][1] > 30
    assert scene.has_own_rows
    assert sharing.from_token(sharing.to_token(scene)) == scene


def test_document_omits_absent_new_rows():
    assert b"new_rows" not in sharing.to_file(get_initial_scene())


def test_only_the_first_rows_are_stored():
    X = np.arange(2 * MAX_NEW_POINTS + 2.0).reshape(-1, 2)
    assert np.array_equal(set_new_rows(get_initial_scene(), X).new_rows, X[:-1])


@pytest.mark.parametrize(
    ("source", "new_rows", "message"),
    [
        ("moons", [[1]], "a new row of the wrong length"),
        ("moons", [[1, 2]] * (MAX_NEW_POINTS + 1), "malformed field"),
        ("iris-table", [[1, 2]], "new rows, but no board"),
    ],
)
def test_invalid_new_rows_are_rejected(source, new_rows, message):
    document = json.loads(sharing.to_file(from_source(Source(name=source))))
    with pytest.raises(ValueError, match=message):
        sharing.from_file(json.dumps(document | {"new_rows": new_rows}).encode())
