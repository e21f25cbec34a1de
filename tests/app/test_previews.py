import asyncio
import json
import threading
from functools import reduce
from weakref import WeakKeyDictionary

import msgspec
import pytest
from starlette.requests import Request

from knnviz.app.http import preview_route
from knnviz.app.rendering.frame_builder import build_frame
from knnviz.app.state.session import Session
from knnviz.app.teaching import live_class
from knnviz.board.frame_contents import build_contents
from knnviz.board.resolution import AdaptiveResolution
from knnviz.board.scene_store import PLAYGROUND
from knnviz.scene import edits
from knnviz.scene.loading import from_source, get_initial_scene
from knnviz.scene.options import Source
from tests.scenes import generate_scene

QUERY, MOVE, K = (
    {"type": "query", "at": [3.1, 4.2]},
    {"type": "move", "id": 5, "at": [1, 9]},
    {"type": "k", "k": 12},
)


def create_session(scene=None):
    state = Session()
    state.scenes.open(PLAYGROUND, lambda: scene or get_initial_scene())
    build_frame(state, False)
    return state


def encode_request(state, edit, number=1, **changes):
    edit = edit | {"number": number, "scene": "playground"}
    request = {
        "session": state.edit_log.session_id,
        "version": state.transient.sent_frame.version,
        "edit": edit,
    }
    return json.dumps(request | changes).encode()


async def call_route(*chunks):
    chunks = list(chunks)

    async def receive():
        return {"type": "http.request", "body": chunks.pop(0), "more_body": bool(chunks)}

    return await preview_route.handle_preview(Request({"type": "http"}, receive))


def post_request(*chunks):
    return asyncio.run(call_route(*chunks))


def apply_preview(state, reply):
    frame_json = json.loads(state.transient.sent_frame.json)
    for path, value in json.loads(reply.body)["changes"]:
        reduce(lambda parent, key: parent[key], path[:-1], frame_json)[path[-1]] = value
    return frame_json


@pytest.fixture(autouse=True)
def clear_drags():
    preview_route._drags.clear()


@pytest.mark.parametrize("edit", [QUERY, MOVE, K], ids=lambda edit: edit["type"])
@pytest.mark.parametrize(
    "scene",
    [
        get_initial_scene(),
        edits.set_second_model(get_initial_scene(), "bayes"),
        edits.query_point(get_initial_scene(), 5),
        generate_scene("wave"),
        generate_scene("hills"),
    ],
    ids=["opening", "compare", "query on a row", "curve", "surface"],
)
def test_preview_matches_the_edit_and_changes_no_state(scene, edit, monkeypatch):
    state = create_session(scene)
    monkeypatch.setattr(state.transient.resolution, "get_gesture_size", lambda others: 512)
    history = state.scenes.history
    previewed = apply_preview(state, post_request(encode_request(state, edit)))
    assert state.scenes.history is history

    logged = edit | {"number": 1, "scene": "playground"}
    state.edit_log.apply({"session": state.edit_log.session_id, "edits": [logged]}, state.scenes)
    assert state.scene != scene
    assert previewed == json.loads(msgspec.json.encode(build_contents(state.scene, 512, False)[0]))


def test_k_is_previewed_on_a_table():
    state = create_session(from_source(Source(name="words")))
    assert (
        apply_preview(state, post_request(encode_request(state, {"type": "k", "k": 2})))["models"][
            0
        ]["k"]
        == 2
    )


def test_query_preview_omits_regions_and_points():
    state = create_session(edits.set_model(generate_scene(size=2000), k=7))
    assert len(post_request(encode_request(state, QUERY)).body) < 3000


def test_preview_requires_matching_session_and_version():
    state, other_state = create_session(), create_session(generate_scene("spirals"))
    assert (
        json.loads(
            post_request(
                encode_request(state, K, version=other_state.transient.sent_frame.version)
            ).body
        )["changes"]
        is None
    )
    for session_id in ("", other_state.edit_log.session_id[:-1]):
        assert post_request(encode_request(state, K, session=session_id)).status_code == 403


@pytest.mark.parametrize(
    "edit, cause",
    [
        ({"type": "clear"}, "not a step"),
        ({"type": "k", "k": 0}, "not allowed"),
        ({"type": "k", "k": "many"}, "must be an integer"),
        ({"type": "query", "at": [1e300, 0]}, "Enter a number"),
        ({"type": "query", "at": [1]}, "two coordinates"),
        (MOVE, "locked"),
    ],
)
def test_invalid_edit_is_rejected_with_its_cause(edit, cause):
    state = create_session(edits.set_locks(get_initial_scene(), ["data"]))
    reply = post_request(encode_request(state, edit))
    assert reply.status_code == 400 and cause in reply.body.decode()


def test_location_is_rejected_without_a_board():
    state = create_session(from_source(Source(name="words")))
    assert post_request(encode_request(state, QUERY)).status_code == 400


@pytest.mark.parametrize("body", [b"", b"[]", b"\xff", b"[" * 999])
def test_malformed_request_is_rejected(body):
    assert post_request(body).status_code == 400


def test_only_the_newest_queued_preview_is_computed(monkeypatch):
    state, computed_ks, resume_event = create_session(), [], threading.Event()
    compute = preview_route._compute_changes

    def compute_after_event(state, sent_frame, edit, size):
        computed_ks.append(edit.k)
        resume_event.wait(10)
        return compute(state, sent_frame, edit, size)

    async def post_concurrently():
        steps = [encode_request(state, {"type": "k", "k": k}, number=k) for k in (1, 2, 4, 3)]
        replies = asyncio.gather(*map(call_route, steps))
        await asyncio.sleep(0.05)
        resume_event.set()
        return [json.loads(reply.body)["changes"] is not None for reply in await replies]

    monkeypatch.setattr(preview_route, "_compute_changes", compute_after_event)
    assert asyncio.run(post_concurrently()) == [True, False, True, False]
    assert computed_ks == [1, 4]


def test_concurrent_drags_lower_the_resolution_except_for_a_teacher(monkeypatch):
    sizes, states = [], [create_session() for _ in range(8)]
    live_class.start_class(states[-1])
    monkeypatch.setattr(preview_route, "_drags", WeakKeyDictionary())
    monkeypatch.setattr(preview_route, "_DRAG_TIMEOUT_SECONDS", 60)
    monkeypatch.setattr(
        preview_route, "_compute_changes", lambda *args: sizes.append(args[-1]) or b"[]"
    )
    for state in states:
        state.transient.resolution = AdaptiveResolution()
        post_request(encode_request(state, K))
    assert sizes == [512, 256, 256, 256, 256, 256, 128, 512]


def test_preview_of_an_outdated_scene_is_not_computed(monkeypatch):
    state = create_session()
    state.edit_scene(edits.set_model, k=3)
    monkeypatch.delattr(preview_route, "compute_preview")
    assert json.loads(post_request(encode_request(state, K)).body)["changes"] is None
