"""The dialog Predict new rows, and the rows that it puts on the board."""

from dataclasses import replace

import pytest

from knnviz.analysis.fit import create_displayed_fits
from knnviz.drawing import palette
from knnviz.drawing.new_rows import draw_new_rows
from knnviz.drawing.picture import build_styles
from knnviz.export.figure import render_board_slide
from knnviz.scene import edits
from tests.scenes import EDGE_CASES, build_scene, generate_scene

SCENE = build_scene([(1, 1, 0), (2, 2, 1), (3, 3, 1)], k=1)


def open_dialog(app):
    app.session_state["session"].persist(dialog="new_rows")
    assert not app.run().exception
    return app


def paste_cells(app, text):
    assert not open_dialog(app).text_area(key="pasted").set_value(text).run().exception
    return " ".join(element.value for element in [*app.markdown, *app.warning, *app.error])


def test_first_screen_has_the_button_only_for_real_data(run_app):
    assert "Predict new rows" not in [button.label for button in run_app().button]
    assert run_app(generate_scene("iris")).button(key="predict").label == "Predict new rows"


def test_pasted_rows_are_scored_and_put_on_the_board(run_app):
    app = run_app(SCENE)
    text = paste_cells(app, "y,x,class\n1,1,A\n3,3,Z\n,2,A")
    assert "Predicted 2 of 3 rows" in text and "labels is **50%**" in text
    assert "y is missing" in text
    app.button(key="press-show-new-rows").click().run()
    assert app.session_state["session"].scene.new_rows == ((1, 1), (3, 3))
    open_dialog(app).button(key="press-remove-new-rows").click().run()
    assert app.session_state["session"].scene.new_rows == ()


def test_an_unseen_label_is_scored_under_a_threshold(run_app):
    scene = edits.set_model(generate_scene(), threshold=0.25)
    assert "labels is **100%**" in paste_cells(run_app(scene), "x,y,class\n1,1,Z\n2,2,Z")


def test_a_missing_column_is_named(run_app):
    assert 'lacks the column "y"' in paste_cells(run_app(SCENE), "x,z\n1,2")


@pytest.mark.parametrize("scene", [edits.set_view(SCENE, hidden=True), EDGE_CASES["no points"]])
def test_no_file_is_taken_without_a_visible_model(run_app, scene):
    app = open_dialog(run_app(scene))
    assert not app.text_area and "to predict new rows" in app.info[-1].value


@pytest.mark.parametrize(
    ("scene", "color"),
    [
        (SCENE, palette.get_color(0)),
        (edits.set_model(SCENE, k=3), palette.get_color(1)),
        (edits.set_view(SCENE, hidden=True), palette.NEUTRAL),
    ],
)
def test_a_mark_has_the_color_of_its_prediction(scene, color):
    (fit,) = create_displayed_fits(replace(scene, new_rows=((1.0, 1.2),)))
    disc, _ = draw_new_rows(fit, build_styles(scene))
    assert (disc.places.at, disc.pen.fill) == ([[1, 1.2]], color)


@pytest.mark.parametrize("name", EDGE_CASES)
def test_an_exported_board_has_the_new_rows(name):
    scene = EDGE_CASES[name]
    scene = replace(scene, new_rows=((2.0,) * len(scene.columns),))
    assert "1 new row" in render_board_slide(scene)
