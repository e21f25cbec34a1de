from itertools import permutations

import pytest

from knnviz.analysis.fit import create_displayed_fit
from knnviz.analysis.shading import compute_shading
from knnviz.scene import edits
from tests.scenes import build_scene


@pytest.mark.parametrize("names", ["".join(order) for order in permutations("PQR")])
def test_region_slots_are_independent_of_name_order(names):
    scene = build_scene([(1, 5, 0), (5, 5, 1), (9, 5, 2)], k=1)
    for slot, name in enumerate(names):
        scene = edits.rename_class(scene, slot, name)
    assert compute_shading(create_displayed_fit(scene), 64).slots[32, [0, 32, 63]].tolist() == [
        0,
        1,
        2,
    ]
