import pytest

from knnviz.scene import edits
from tests.app.test_playground import get_page_text
from tests.scenes import generate_scene


@pytest.mark.parametrize(
    ("name", "kind", "title"),
    [
        ("wave", "linear", "Least squares"),
        ("blobs", "logistic", "Logistic regression"),
        ("blobs", "tree", "Decision tree, depth 3"),
        ("hills", "tree", "Decision tree, depth 3"),
    ],
)
@pytest.mark.parametrize("panel", ["curve", "arithmetic", "errors", "noise"])
def test_each_panel_shows_baseline_model(run_app, name, kind, title, panel):
    scene = edits.set_second_model(generate_scene(name, size=30), kind)
    assert title in get_page_text(run_app(edits.set_view(scene, panel=panel, noise_features=True)))


def test_noise_panel_reports_too_few_points(run_app):
    scene = edits.set_view(generate_scene(size=4), panel="noise", noise_features=True)
    assert "Place at least 5 points" in get_page_text(run_app(scene))
