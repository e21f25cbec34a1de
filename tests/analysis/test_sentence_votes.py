"""Which sentences vote, in new and in stored scenes, and how their edits are undone."""

import json
from functools import reduce

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

from knnviz.analysis.curve import compute_predictions
from knnviz.analysis.fit import create_displayed_fit
from knnviz.analysis.prediction import predict_query
from knnviz.analysis.verdict import build_verdict
from knnviz.data.tokens import TEXT_VERSION
from knnviz.scene import edits, sharing
from knnviz.scene.history import History
from knnviz.scene.loading import from_source
from knnviz.scene.options import Source
from knnviz.scene.points import HELD_OUT
from knnviz.scene.sentences import (
    commit_typed_query,
    restore_sentences,
    set_lines,
    set_query_text,
    set_weighting,
)
from tests.export.test_script import get_expected_output, run_script

BUILT_IN = from_source(Source(name="sentences"))
LINES = """
sport: Our team won
sport: A late goal
sport: Tennis starts today
weather: L'orage arrive
weather: 明天会下雨
weather: Snow falls tonight
cooking: Boil pasta slowly
cooking: Fry onions in butter
cooking: Butter makes pasta rich
"""
SCENE = set_query_text(set_lines(BUILT_IN, LINES), "pasta recipe")


def get_prediction(scene):
    return build_verdict(create_displayed_fit(scene)).prediction


@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize("k", [2, 5, 9])
def test_unrelated_sentences_have_no_vote(k, weights):
    scene = edits.set_model(SCENE, k=k, weights=weights, ties="first")
    vote = predict_query(create_displayed_fit(scene))
    assert (get_prediction(scene), sorted(vote.rows[: vote.k])) == ("cooking", [6, 8])
    assert [scene.get_class_name(slot) for slot, total in vote.totals.items() if total] == [
        "cooking"
    ]
    assert not vote.tie_at_cut


def test_a_word_that_occurs_only_in_held_out_sentences_has_no_prediction():
    scene = edits.set_validation(SCENE, scheme="split")
    held_out_row = int(np.flatnonzero(scene.points.roles == HELD_OUT)[0])
    last_word = scene.points.names[held_out_row].split()[-1]
    assert predict_query(create_displayed_fit(set_query_text(scene, last_word))) is None


def test_validation_uses_the_same_vote():
    validated = compute_predictions(SCENE)
    assert [SCENE.get_class_name(slot) for slot in validated.predicted[6:]] == ["cooking"] * 3


@pytest.mark.parametrize("query", ["orage", "今天下雨吗"])
def test_elided_and_chinese_words_find_their_sentence(query):
    assert get_prediction(set_query_text(SCENE, query)) == "weather"


@pytest.mark.parametrize("scheme", ["leave-one-out", "folds", "split"])
@pytest.mark.parametrize("query", ["pasta recipe", "下雨"])
def test_script_output_matches_screen(scheme, query):
    scene = edits.set_validation(set_query_text(SCENE, query), scheme=scheme, seed=1)
    assert run_script(scene)[0] == get_expected_output(scene)


@pytest.mark.parametrize("scene", [edits.query_row(SCENE, 5), set_query_text(SCENE, "zebra")])
def test_a_query_that_shares_no_word_has_no_prediction(scene):
    assert predict_query(create_displayed_fit(scene)) is None
    assert "prediction" not in run_script(scene)[0]


def test_verdict_notes_validation_fallback():
    result = build_verdict(create_displayed_fit(edits.query_row(SCENE, 5)))
    assert (result.headline, result.prediction) == ("No shared word", "")
    assert "takes sport from the first 5 training sentences" in result.notes[-1]
    assert SCENE.get_class_name(compute_predictions(SCENE).predicted[5]) == "sport"


def test_a_new_scene_has_the_current_text_version():
    assert BUILT_IN.text.version == TEXT_VERSION


def test_a_version_1_scene_keeps_its_answers_until_its_text_is_edited():
    document = json.loads(sharing.to_file(SCENE))
    del document["text"]["version"]
    stored = sharing.from_file(json.dumps(document).encode())
    assert get_prediction(stored) == get_prediction(set_weighting(stored, "counts")) == "sport"
    assert {"l'orage", "明天会下雨"} <= {column.name for column in stored.columns}
    assert run_script(stored)[0] == get_expected_output(stored)
    assert sharing.from_token(sharing.to_link_token(stored)) == stored
    assert set_query_text(stored, "pasta recipe") == SCENE


def test_hidden_prediction_shows_listed_sentence_count():
    script = """
from knnviz.app.panels.sentences import render_sentences_panel
from knnviz.app.ui.session_access import get_session
from knnviz.board.scene_store import SceneKey
from knnviz.lessons.setups import build_scene
setup = {"data": {"name": "sentences"}, "view": {"hidden": True}}
get_session().scenes.open(SceneKey("sentences"), lambda: build_scene(setup))
render_sentences_panel(get_session().scene)
"""
    page = AppTest.from_string(script, default_timeout=60).run()
    assert "sentence (8 of 90 shown)" in page.get("html")[0].proto.body


def type_text(history, text):
    prefixes = [text[:length] for length in range(1, len(text) + 1)]
    return reduce(commit_typed_query, prefixes, history)


def test_a_typed_sentence_is_one_undo_step():
    history = type_text(type_text(History(SCENE), "Snow falls"), "Sunny days")
    for query in ("Sunny day", "Sunny warm day"):
        history = commit_typed_query(history, query)
    assert [scene.text.query for scene in history.past] == ["pasta recipe", "Snow falls"]
    assert history.undo().redo().scene.text.query == "Sunny warm day"


def test_restoring_the_sentences_keeps_the_query_and_the_settings():
    def configure(scene):
        return edits.set_model(set_weighting(set_query_text(scene, "rain"), "counts"), k=3)

    assert restore_sentences(configure(SCENE)) == configure(BUILT_IN)
