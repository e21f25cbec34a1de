import pytest

from knnviz.app.rendering.invalidation import compute_panel_key
from knnviz.scene import edits, sharing
from tests.app.test_playground import get_page_text
from tests.scenes import EDGE_CASES, generate_scene

SEARCH_VIEW = {"tree_search": True, "panel": "search"}


def test_back_and_next_step_through_the_search(run_app):
    app = run_app(edits.set_view(generate_scene(), **SEARCH_VIEW))

    def click_button(label):
        next(button for button in app.button if button.label == label).click().run()
        return app.session_state["session"].scene.view.search_step

    assert "same as those of a brute-force search" in get_page_text(app)
    assert click_button("Back") == app.slider[0].max - 1
    assert click_button("Next") == 0
    app.slider[0].set_value(1).run()
    assert "in the query's own box" in get_page_text(app)
    assert click_button("Next") == 2


def test_search_panel_depends_on_query():
    scene = edits.set_view(generate_scene(), **SEARCH_VIEW)
    assert compute_panel_key(scene) != compute_panel_key(edits.move_query(scene, (1, 1)))


@pytest.mark.parametrize(
    ("scene", "expected"),
    [
        (edits.set_model(generate_scene(), metric="cosine"), "cannot be used with Cosine"),
        (edits.set_view(generate_scene(), query=False), "Turn the query on"),
        (EDGE_CASES["no points"], "once there is a training point"),
        (EDGE_CASES["one point"], "Measured 1 of 1 point."),
    ],
)
def test_search_panel_explains_missing_steps(run_app, scene, expected):
    assert expected in get_page_text(run_app(edits.set_view(scene, **SEARCH_VIEW)))


def test_bias_panel_states_that_edits_are_ignored(run_app):
    scene = edits.set_view(EDGE_CASES["no values"], samples=True, panel="bias")
    assert "Your edits are not in them" in get_page_text(run_app(scene))


def test_link_round_trips_every_overlay():
    switches = dict.fromkeys(["samples", "true_error", "inverse_k", "voronoi", "tree_search"], True)
    scene = edits.set_view(generate_scene(), query=False, dots=False, search_step=3, **switches)
    assert sharing.from_token(sharing.to_token(scene)).view == scene.view
