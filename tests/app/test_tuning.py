"""The Tuning tab and the Features control change the scene."""

from knnviz.analysis import tuning
from knnviz.scene import edits
from tests.scenes import generate_scene


def find_button(app, prefix):
    return next(button for button in app.button if button.label.startswith(prefix))


def test_best_settings_are_applied_on_the_board(run_app):
    scene = edits.set_view(generate_scene("gapminder"), panel="tuning")
    result = tuning.compare_settings(scene)
    app = run_app(scene)
    assert not find_button(app, "Use the best settings").click().run().exception
    assert app.session_state["session"].scene.models == (result.trials[result.best_index].model,)
    assert find_button(app, "Use the best settings").disabled


def test_locked_model_has_no_apply_button(run_app):
    app = run_app(edits.set_locks(edits.set_view(generate_scene(), panel="tuning"), ["model"]))
    assert not [button for button in app.button if button.label.startswith("Use the best")]
