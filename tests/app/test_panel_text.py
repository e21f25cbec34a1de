"""The panels' text agrees with their figures, and explains what they omit."""

import csv
import re

import pytest
from streamlit.testing.v1 import AppTest

from knnviz.analysis import ground_truth
from knnviz.analysis.curve import compute_predictions
from knnviz.analysis.fit import create_displayed_fits, create_full_fit
from knnviz.analysis.formatting import format_percent
from knnviz.app.state.session import Session
from knnviz.board.scene_store import SceneKey
from knnviz.drawing.picture import draw_board
from knnviz.export.compact_figure import render_scene
from knnviz.export.curve import render_curve_svg
from knnviz.export.figure import render_board_slide
from knnviz.export.tables import export_curve_csv
from knnviz.scene import edits
from tests.app.test_playground import get_page_text
from tests.scenes import generate_scene, generate_table


def render_table_panel():
    from knnviz.app.panels import neighbors
    from knnviz.app.ui.session_access import get_session

    neighbors.render_table_panel(get_session().scene)


def run_table_panel(scene):
    app = AppTest.from_function(render_table_panel)
    app.session_state["session"] = state = Session()
    state.scenes.open(SceneKey("table"), lambda: edits.set_view(scene, hidden=True))
    return app.run(timeout=60)


def get_html(app):
    return "".join(element.proto.body for element in app.get("html"))


def get_row_numbers(app):
    return [int(number) for number in re.findall(r'<tr class="in"><td>(\d+)<', get_html(app))]


def test_hidden_table_lists_every_row():
    app = run_table_panel(generate_scene("iris-table"))
    assert get_row_numbers(app) == list(range(1, 151))
    assert get_html(app).count("virginica") == 50


def test_hidden_table_pages_cover_every_training_row():
    scene = edits.set_validation(generate_table(500, 3), test_percent=20)
    app = run_table_panel(scene)
    first_page = get_row_numbers(app)
    assert "rows 1 to 250 of 400. Held out, and not listed: 100 rows" in get_page_text(app)
    app.session_state["row-page-2"] = 2
    expected = create_full_fit(scene, scene.models[0]).rows + 1
    assert first_page + get_row_numbers(app.run()) == expected.tolist()


def test_phone_figure_states_how_many_rows_it_lists():
    figure = render_scene(edits.set_view(generate_scene("iris-table"), hidden=True))
    listed_count = len(re.findall(r"\((setosa|versicolor|virginica)\)", figure.description))
    assert f"These are {listed_count} of the 150 rows." in figure.description


def test_true_error_is_for_the_k_in_the_heading(run_app):
    scene = edits.set_validation(generate_scene(), scheme="folds", test_percent=20)
    scene = edits.set_view(edits.set_model(scene, k=90), panel="errors")
    at_76, at_90 = (
        format_percent(
            ground_truth.compute_true_error(
                create_full_fit(scene, scene.models[0].replace_fields(k=k))
            )
        )
        for k in (76, 90)
    )
    text = get_page_text(run_app(scene))
    assert at_76 != at_90
    assert "k = 76, Euclidean" in text and f"True error on fresh points: **{at_76}**" in text
    assert f"At k = 90, the true error is {at_90}." in text
    assert "k = 90 needs more points: the smallest training set has 76." in text


@pytest.mark.parametrize("panel", ["curve", "errors"])
def test_edit_keeps_the_truth_switches_and_states_the_reason(run_app, panel):
    scene = edits.set_view(generate_scene(), truth=True, true_error=True, panel=panel)
    scene = edits.add_point(scene, (1, 1), 0)
    app = run_app(scene)
    assert "edited points no longer follow" in get_page_text(app)
    app.session_state["section-Display"] = True
    options = {option for group in app.run().button_group for option in group.options}
    assert {"True error", "Bayes boundary"} <= options


def test_figures_state_why_the_truth_is_missing():
    scene = edits.set_view(
        edits.add_point(generate_scene(), (1, 1), 0), truth=True, true_error=True
    )
    keys = draw_board(create_displayed_fits(scene), 64).panes[0].keys
    assert ["note", "no Bayes boundary: the data was edited"] in keys
    assert "no Bayes boundary" in render_board_slide(scene, 512)
    assert "true error is unknown" in render_curve_svg(scene)


@pytest.mark.parametrize(("name", "least_column"), [("moons", "Bayes"), ("wave", "noise")])
def test_curve_csv_has_the_true_and_the_least_error(name, least_column):
    scene = edits.set_view(generate_scene(name, size=30), true_error=True)
    row = list(csv.DictReader(export_curve_csv(scene).decode("utf-8-sig").splitlines()))[4]
    expected = ground_truth.compute_true_error(
        create_full_fit(scene, scene.models[0].replace_fields(k=5))
    )
    assert float(row["true"]) == pytest.approx(expected)
    assert float(row[least_column]) == ground_truth.get_ground_truth(scene).min_error


def test_comparison_shows_both_errors_unless_the_answer_is_hidden(run_app):
    scene = edits.set_view(edits.set_second_model(generate_scene(), "tree"), panel="arithmetic")
    labels = [
        f"Validation error: {format_percent(compute_predictions(scene, index).error)}"
        for index in (0, 1)
    ]
    hidden_scene = edits.set_view(scene, hidden=True)
    for render in (
        lambda variant: get_html(run_app(variant)),
        lambda variant: render_board_slide(variant, 512),
    ):
        assert re.findall(r"Validation error: [\d.]+%", render(scene)) == labels
        assert "Validation error" not in render(hidden_scene)


def test_leaving_the_search_tab_finishes_the_search(run_app):
    app = run_app(edits.set_view(generate_scene(), tree_search=True, panel="search", search_step=1))
    app.button_group(key="view-panel").set_value("arithmetic").run()
    assert app.session_state["session"].scene.view.search_step == 0
