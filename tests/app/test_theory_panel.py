import pytest

from knnviz.app.panels.tabs import list_panel_titles
from knnviz.export.exhibits import CHART_METHODS
from knnviz.scene import edits
from knnviz.scene.loading import get_initial_scene
from tests.app.test_playground import get_page_text
from tests.scenes import generate_scene


def test_the_tab_is_absent_by_default():
    assert "chart" not in list_panel_titles(get_initial_scene())


@pytest.mark.parametrize("data", ["moons", "wave", "blank"])
@pytest.mark.parametrize("name", CHART_METHODS)
def test_each_chart_opens_on_any_board(run_app, name, data):
    app = run_app(edits.set_view(generate_scene(data), chart=name, panel="chart"))
    assert CHART_METHODS[name] in get_page_text(app)
    assert len(app.select_slider) == (name != "sample-size")


def test_the_slider_starts_at_a_links_dimension_and_changes_it(run_app):
    app = run_app(edits.set_view(get_initial_scene(), chart="cube", panel="chart", dimensions=7))
    assert app.select_slider[0].value == 7
    app.select_slider[0].set_value(50).run()
    assert app.session_state["session"].scene.view.dimensions == 50
