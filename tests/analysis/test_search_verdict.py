"""The text beside a paused k-d tree search describes the points that the board marks."""

import pytest

from knnviz.analysis.fit import create_displayed_fit
from knnviz.analysis.tree_search import run_tree_search
from knnviz.analysis.verdict import build_verdict
from knnviz.board.frame_contents import build_contents
from knnviz.drawing.picture import draw_board
from knnviz.export.figure import render_board_slide
from knnviz.scene import edits
from knnviz.scene.loading import get_initial_scene
from tests.scenes import generate_scene


@pytest.mark.parametrize("name", ["moons", "wave", "hills"])
def test_each_step_states_the_number_of_marked_points(name):
    scene = edits.set_view(
        edits.set_model(generate_scene(name), k=12), tree_search=True, shading="none"
    )
    final_verdict = build_verdict(create_displayed_fit(scene))
    step_count = run_tree_search(create_displayed_fit(scene)).step_count
    assert step_count > 2
    for step in range(1, step_count):
        fit = create_displayed_fit(edits.set_view(scene, search_step=step))
        marked_count = len(draw_board([fit]).panes[0].neighbors)
        assert build_verdict(fit).headline == f"Step {step} of {step_count}"
        assert f"the {marked_count} nearest point" in build_verdict(fit).reason
    assert (
        build_verdict(create_displayed_fit(edits.set_view(scene, search_step=step_count)))
        == final_verdict
    )


def test_frame_and_svg_omit_the_final_vote_until_the_last_step():
    scene = edits.set_view(get_initial_scene(), tree_search=True)
    assert "5 of the 7" in render_board_slide(scene)
    paused = edits.set_view(scene, search_step=1)
    svg = render_board_slide(paused)
    assert "5 of the 7" not in svg and "the 4 nearest points" in svg
    (model,) = build_contents(paused, 64, with_token=False)[0].models
    assert [bar.text for bar in model.bars] == ["?", "?"]
