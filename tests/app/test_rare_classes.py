import json
import re
from html import unescape

import pytest

from knnviz.analysis.curve import compute_curve
from knnviz.app.rendering.invalidation import compute_panel_key
from knnviz.scene import edits
from knnviz.scene.loading import get_initial_scene
from tests.analysis.test_thresholds import create_rare_scene
from tests.app.test_playground import get_page_text
from tests.scenes import generate_scene


def test_warning_offers_balanced_accuracy(run_app):
    app = run_app(create_rare_scene())
    assert "barely beats always predicting the majority class, plain" in get_page_text(app)
    next(button for button in app.button if button.label == "Use balanced accuracy").click().run()
    curve, text = compute_curve(app.session_state["session"].scene), get_page_text(app)
    assert f"balanced accuracy (5 folds): **{100 * curve.validation.max():.3g}%**" in text
    assert "majority class" not in text


def test_locks_remove_the_remedies(run_app):
    app = run_app(edits.set_locks(create_rare_scene(), ["model", "validation"]))
    buttons = app.container(key="baseline-warning").button
    assert [button.label for button in buttons] == ["Show the ROC curve"]


def test_threshold_panel_sends_results_for_each_slider_position(run_app):
    scene = edits.set_view(edits.set_threshold(get_initial_scene(), 0.125), panel="threshold")
    html = "".join(element.proto.body for element in run_app(scene).get("html"))
    results = json.loads(unescape(re.search('data-results="(.*?)"', html)[1]))
    assert [result["threshold"] for result in results[:3]] == [0.125, 0.01, 0.02]
    assert [text for text, _ in results[0]["cells"]] == re.findall(r"--strength:[^>]*>(.*?)<", html)


@pytest.mark.parametrize(
    ("panel", "expected"),
    [
        ("arithmetic", "B has 2 / 7 = 28.6%, above the 25% threshold."),
        ("errors", "Recall for B: **100%**."),
        ("curve", "Validation recall for B (leave-one-out)"),
    ],
)
def test_panels_show_threshold_and_score(run_app, panel, expected):
    scene = edits.set_threshold(edits.set_scoring(get_initial_scene(), "recall"), 0.25)
    assert expected in get_page_text(run_app(edits.set_view(scene, panel=panel)))


def test_curve_states_what_it_cannot_score(run_app):
    scene = edits.set_second_model(edits.set_scoring(generate_scene("blobs"), "roc_auc"), "tree")
    text = get_page_text(run_app(scene))
    assert "ROC AUC for C against the rest" in text
    assert "for kNN only" in text


def test_threshold_invalidates_the_curve():
    scene = edits.set_threshold(get_initial_scene(), 0.2)
    assert compute_panel_key(scene) != compute_panel_key(edits.set_threshold(scene, 0.3))
