import re

import pytest

from knnviz.analysis.curve import compute_predictions
from knnviz.analysis.formatting import format_percent
from knnviz.app.controls.inputs import build_controls_input
from knnviz.app.panels.tabs import list_panel_titles
from knnviz.app.rendering.invalidation import compute_panel_key
from knnviz.app.state.session import Session
from knnviz.board.scene_store import PLAYGROUND
from knnviz.scene import edits
from knnviz.scene.options import Validation
from tests.scenes import EDGE_CASES, build_scene, generate_scene


def get_page_text(app):
    return " ".join(element.value for element in [*app.markdown, *app.caption])


def create_edge_case_scene(name, scheme="leave-one-out"):
    """Return the scene `name` with a test set, two models, and every optional tab switched on."""
    scene = edits.set_validation(EDGE_CASES[name], scheme=scheme, test_percent=20)
    scene = edits.set_second_model(scene, "bayes" if scene.classes else "knn")
    return edits.set_view(scene, samples=True, tree_search=True, noise_features=True)


@pytest.mark.parametrize(
    ("name", "panel"),
    [
        (name, panel)
        for name in EDGE_CASES
        for panel in list_panel_titles(create_edge_case_scene(name))
    ],
)
@pytest.mark.parametrize(
    "scheme",
    [
        pytest.param(scheme, marks=() if scheme == "split" else pytest.mark.slow)
        for scheme in Validation.get_limits("scheme")
    ],
)
def test_edge_case_scenes_render_text_without_exception(run_app, name, scheme, panel):
    app = run_app(edits.set_view(create_edge_case_scene(name, scheme), panel=panel))
    assert get_page_text(app.container(key=f"panel-{panel}"))


@pytest.mark.parametrize("name", EDGE_CASES)
@pytest.mark.parametrize(("metric", "scale"), [("cosine", "minmax"), ("mahalanobis", "none")])
def test_edge_case_scenes_render_under_fitted_metrics(run_app, name, metric, scale):
    scene = edits.set_model(EDGE_CASES[name], metric=metric, scale=scale)
    assert get_page_text(run_app(edits.set_view(scene, panel="arithmetic")))


def test_test_error_is_hidden_until_revealed_and_after_an_edit(run_app):
    app = run_app(
        edits.set_view(edits.set_validation(generate_scene(), test_percent=20), panel="errors")
    )
    assert "Test error" not in get_page_text(app)
    next(button for button in app.button if button.label.startswith("Reveal")).click().run()
    assert "Test error" in get_page_text(app)
    app.session_state["session"].edit_scene(edits.set_model, k=9)
    assert "Test error" not in get_page_text(app.run())
    app.session_state["session"].edit_scene(edits.set_model, k=5)
    assert "Test error" not in get_page_text(app.run())


def test_the_true_error_is_shown_only_for_unedited_data(run_app):
    scene = edits.set_view(generate_scene(), panel="errors")
    assert "Bayes error" in get_page_text(run_app(scene))
    assert "Bayes error" not in get_page_text(run_app(edits.add_point(scene, (1, 1), 0)))


def test_true_error_is_independent_of_query_row(run_app):
    scene = edits.set_view(edits.set_validation(generate_scene(), scheme="folds"), panel="errors")
    scenes = [scene, *(edits.query_row(scene, row) for row in range(4))]
    texts = {
        re.search(r"True error.*?%\.", get_page_text(run_app(variant)))[0] for variant in scenes
    }
    assert len(texts) == 1


def test_comparison_shows_both_errors_and_split_sizes(run_app):
    scene = edits.set_validation(edits.set_second_model(generate_scene(), "bayes"), scheme="split")
    text = get_page_text(run_app(scene))
    for index, title in enumerate(["k = 5, Euclidean", "Naive Bayes"]):
        assert f"**{format_percent(compute_predictions(scene, index).error)}** for {title}" in text
    assert "96 train, 24 held out" in text


def test_duplicate_or_foreign_edit_log_is_ignored():
    state = Session()
    state.scenes.open(PLAYGROUND, lambda: build_scene([]))
    add = {
        "type": "add",
        "at": [1, 1],
        "target": 0,
        "heldOut": False,
        "scene": "playground",
        "gesture": 1,
    }
    log = {
        "session": state.edit_log.session_id,
        "edits": [add | {"number": 1}, add | {"number": 2}],
    }
    state.edit_log.apply(log | {"session": "another"}, state.scenes)
    assert len(state.scene.points) == 0
    state.edit_log.apply(log, state.scenes)
    state.edit_log.apply(log, state.scenes)
    assert len(state.scene.points) == 2


@pytest.mark.parametrize(
    ("edit", "panel", "expected"),
    [
        (lambda s: edits.move_query(s, (1, 1)), "curve", []),
        (lambda s: edits.set_model(s, k=9), "curve", []),
        (lambda s: edits.set_model(s, k=9), "errors", ["panels"]),
        (lambda s: edits.move_query(s, (1, 1)), "arithmetic", ["panels"]),
        (lambda s: edits.add_point(s, (1, 1), 0), "curve", ["panels"]),
        (lambda s: edits.set_model(s, weights="distance"), "curve", ["controls", "panels"]),
    ],
)
def test_edit_invalidates_only_dependent_parts(edit, panel, expected):
    scene = edits.set_view(edits.add_point(generate_scene(), (2, 2), 0), panel=panel)
    parts = {"controls": build_controls_input, "panels": compute_panel_key}
    assert [
        name
        for name, compute_key in parts.items()
        if compute_key(edit(scene)) != compute_key(scene)
    ] == expected


@pytest.mark.parametrize("scheme", Validation.get_limits("scheme"))
def test_controls_ignore_k_and_the_query_unless_k_is_locked(scheme):
    scene = edits.set_validation(generate_scene(), scheme=scheme, test_percent=20)
    changed = edits.set_model(edits.set_query(scene, (99, 99)), k=9)
    assert build_controls_input(changed) == build_controls_input(scene)
    locked, changed = (edits.set_locks(variant, ["model"]) for variant in (scene, changed))
    assert build_controls_input(changed) != build_controls_input(locked)


@pytest.mark.parametrize(("panel", "k"), [("curve", 9), ("bias", 9), ("errors", 5), ("noise", 5)])
def test_equal_panel_keys_give_equal_output(run_app, panel, k):
    def render_panel(scene):
        app = run_app(scene)
        for button in app.button:
            if button.label == "Show the chart":
                button.click().run()
        return get_page_text(app), [chart.proto.spec for chart in app.get("plotly_chart")]

    switches = {"samples": True, "noise_features": True, "true_error": True}
    scene = edits.set_view(generate_scene("wave", size=30), panel=panel, **switches)
    changed = edits.set_model(edits.set_query(scene, (99,)), k=k)
    assert compute_panel_key(changed) == compute_panel_key(scene)
    assert render_panel(changed) == render_panel(scene)


def test_fold_pills_show_query_fold_and_select_another(run_app):
    scene = edits.query_row(edits.set_validation(generate_scene(), scheme="folds"), 0)
    query_fold = int(scene.points.folds[0]) + 1
    app = run_app(scene)
    app.session_state["section-Validation"] = True
    pills = app.run().button_group(key="validation-fold")
    assert pills.value == query_fold
    app.session_state["section-Validation"] = True
    pills.set_value(query_fold % 5 + 1).run()
    edited = app.session_state["session"].scene
    assert (edited.validation.fold, edited.query_row) == (query_fold % 5 + 1, None)
