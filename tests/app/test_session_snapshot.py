"""Building and restoring the session snapshot, and the blob store."""

import msgspec
import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

from knnviz.app.persistence import session_snapshot
from knnviz.app.state.blob_store import BlobStore
from knnviz.app.state.history_snapshot import decode_step
from knnviz.app.state.session import Session
from knnviz.app.state.transient import SENTENCES_FIELD, WORD_LIST_FIELD, WORD_QUERY_FIELD
from knnviz.app.state.user_lessons import DRAFT, UserLessons
from knnviz.board.frames import StoredStep
from knnviz.board.scene_store import PLAYGROUND, SceneKey
from knnviz.lessons import files
from knnviz.lessons.lesson import Lesson
from knnviz.scene import edits, sharing
from tests.scenes import build_scene, generate_scene


def test_each_undo_step_is_sent_once_unless_the_tab_reports_it_missing():
    state = Session()
    state.scenes.open(PLAYGROUND, lambda: build_scene([]))
    session_snapshot.build_snapshot_update(state)
    for x in range(3):
        state.edit_scene(edits.add_point, (x, 1), 0)
    *skipped_steps, current_step = session_snapshot.build_snapshot_update(state).new_steps
    assert [len(decode_step(step).points) for step in skipped_steps] == [1, 2]
    assert session_snapshot.build_snapshot_update(state).new_steps == [current_step]
    state.history_codec.mark_missing({skipped_steps[0].id})
    resent_step, _ = session_snapshot.build_snapshot_update(state).new_steps
    assert resent_step.token == skipped_steps[0].token


def test_a_step_restores_the_ids_of_students_points():
    token = sharing.to_token(build_scene([(1, 1, 0), (2, 2, 1)]))
    assert np.array_equal(decode_step(StoredStep(token, None, "", (0, 7))).points.origins, [0, 7])
    with pytest.raises(ValueError, match="invalid"):
        decode_step(StoredStep(token, None, "", (7,)))


def test_a_duplicated_tab_does_not_get_the_classs_key():
    choices = {"teaching": {"key": "secret", "has_ended": False}, "slide": {"lesson": "vote"}}
    snapshot = {"session": "", "isReload": True, "isNewer": True, "followed": "", "histories": {}}
    session_snapshot.handle_restore_request(
        state := Session(), {"number": "1", "kept": snapshot | {"choices": choices}}
    )
    assert (state.persisted.slide.lesson, state.transient.alert) == ("vote", "")
    assert b"secret" not in msgspec.json.encode(state.persisted)


@pytest.mark.parametrize("is_saved", [True, False])
def test_loading_the_shared_draft_keeps_unsaved_changes_under_undo(is_saved):
    user_lessons = UserLessons(BlobStore())
    user_lessons.update_draft(Lesson("This tab's"))
    if is_saved:
        user_lessons.blobs.acknowledge(DRAFT, user_lessons.blobs.pending[DRAFT].version)
    assert user_lessons.load_shared_draft(files.encode_token(Lesson("The other tab's"))) != is_saved
    assert (user_lessons.draft.title, user_lessons.blobs.pending) == ("The other tab's", {})
    user_lessons.undo()
    assert user_lessons.draft.title == ("The other tab's" if is_saved else "This tab's")


def restore_session(**fields):
    snapshot = {"session": "", "isReload": True, "isNewer": True, "followed": ""}
    snapshot |= {"choices": {}, "histories": {}} | fields
    session_snapshot.handle_restore_request(state := Session(), {"number": "1", "kept": snapshot})
    return state


def test_rejected_words_and_sentences_survive_a_reload():
    step = {"token": sharing.to_token(generate_scene("sentences")), "table": None}
    histories = {"sentences": {"position": 0, "steps": {0: step}}}
    choices = {"draft": ["cat, A\nhorse, B", "cot"], "sentence_draft": "no colon"}
    state = restore_session(choices=choices, histories=histories)
    errors = state.transient.field_errors
    texts = [errors[key].text for key in (WORD_LIST_FIELD, WORD_QUERY_FIELD, SENTENCES_FIELD)]
    assert texts == ["cat, A\nhorse, B", "cot", "no colon"]
    assert all(error.message for error in errors.values())
    state.scenes.open(SceneKey("sentences"), generate_scene)
    saved = msgspec.json.decode(
        msgspec.json.encode(session_snapshot.build_snapshot_update(state).choices)
    )
    assert {key: saved[key] for key in choices} == choices


@pytest.mark.parametrize(
    ("fields", "reason"),
    [({"version": 3}, "A newer version"), ({"followed": 1}, '"followed" must be')],
)
def test_an_unreadable_snapshot_is_reported(fields, reason):
    assert reason in restore_session(**fields).transient.alert


def test_acknowledging_an_old_version_leaves_the_new_one_pending():
    blobs = BlobStore()
    blobs.put(DRAFT, "old")
    old_version = blobs.pending[DRAFT].version
    blobs.put(DRAFT, "new")
    blobs.acknowledge(DRAFT, old_version)
    assert blobs.pending[DRAFT].token == "new"


@pytest.mark.parametrize("name", ["playground", "words", "lesson (draft) 12", "challenge ks 3"])
def test_a_scene_key_round_trips_through_its_stored_name(name):
    assert SceneKey.from_name(name).name == name


def record_scenes_while_rendering():
    import streamlit as st

    from knnviz.app.rendering.layout import render_scene_page

    def record_scene(_):
        st.session_state.scenes.append(st.session_state["session"].scene)

    render_scene_page(record_scene, record_scene, record_scene)


def test_the_sessions_scene_is_complete_while_each_part_of_the_page_renders():
    scene = edits.set_model(generate_scene(), k=7)
    app = AppTest.from_function(record_scenes_while_rendering, default_timeout=60)
    app.session_state["session"], app.session_state["scenes"] = (state := Session()), []
    state.scenes.open(PLAYGROUND, lambda: scene)
    assert not app.run().exception
    assert [recorded is scene for recorded in app.session_state["scenes"]] == [True] * 3
