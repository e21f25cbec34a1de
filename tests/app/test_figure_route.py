"""The figure that a live class's phones open after a reveal, requested from the ASGI app."""

import asyncio
import gc
import gzip
import re
import threading
import weakref
from dataclasses import replace
from urllib.parse import parse_qsl, urljoin

import pytest
from starlette.applications import Starlette

from knnviz.app.http import figure_route
from knnviz.app.http.routes import build_middleware
from knnviz.app.persistence import deep_links
from knnviz.app.scheduling.scheduler import is_teacher_task
from knnviz.app.state.session import Session
from knnviz.app.teaching import live_class
from knnviz.app.teaching.activities import get_activity
from knnviz.cancellation.checkpoints import yield_to_scheduler
from knnviz.classroom.shared_scenes import SharedSceneStore, shared_scenes
from knnviz.export.standalone import figure_page
from knnviz.scene import edits, features, sharing
from knnviz.scene.options import Source
from tests.app.test_teaching import create_class, publish_view
from tests.scenes import EDGE_CASES, build_scene, generate_scene, generate_table

SMALL_SCENE = build_scene([(1, 1, 0), (5, 6, 1)], k=1)


@pytest.fixture(scope="module")
def app():
    return Starlette(middleware=build_middleware())


@pytest.fixture
def built_scenes(monkeypatch):
    """The scene of each build so far."""
    scenes, render = [], figure_page.render_class_figure
    monkeypatch.setattr(
        figure_page,
        "render_class_figure",
        lambda scene, url: scenes.append(scene) or render(scene, url),
    )
    return scenes


async def send_get(app, path, encoding=b"gzip"):
    """Return the response's status, headers and body."""
    messages = []

    async def send(message):
        messages.append(message)

    scope = {"type": "http", "method": "GET", "path": f"/{path}"}
    await app(scope | {"headers": [(b"accept-encoding", encoding)]}, asyncio.Event().wait, send)
    headers = {name.decode(): value.decode() for name, value in messages[0]["headers"]}
    return messages[0]["status"], headers, b"".join(message["body"] for message in messages[1:])


def fetch_page(app, path):
    status, _, body = asyncio.run(send_get(app, path, b"identity"))
    return status, body.decode()


def reveal_scene(state):
    """Ask the class about the playground's scene, reveal the answer, and return the link."""
    live_class.ask_question(state)
    live_class.grant_consent(state, get_activity(state).private_digest)
    assert publish_view(state)["link"] == ""
    state.edit_scene(edits.set_view, hidden=False)
    return publish_view(state)["link"]


def open_playground_link(path, page):
    """Return the scene that a new session gets from the link in `page`, served at `path`."""
    [href] = re.findall(r'<a href="([^"]*)"', page)
    root, fragment = urljoin(f"https://knn.example/~/+/base/{path}", href).split("#")
    assert root == "https://knn.example/~/+/base/"
    deep_links._open_link(student := Session(), dict(parse_qsl(fragment)))
    return student.scenes.histories[student.transient.navigation.linked_key].scene


def test_concurrent_requests_share_one_build_and_nothing_is_built_before_them(app, built_scenes):
    state, _ = create_class(generate_scene())
    path = reveal_scene(state)
    assert built_scenes == []

    async def fetch_concurrently():
        return await asyncio.gather(*(send_get(app, path) for _ in range(50)))

    (status, headers, body), *others = asyncio.run(fetch_concurrently())
    assert others == [(200, headers, body)] * 49 and built_scenes == [state.scene]
    assert status == 200 and headers["content-encoding"] == "gzip" and len(body) < 250_000
    assert headers["cache-control"].startswith("private, immutable")
    assert fetch_page(app, path) == (200, gzip.decompress(body).decode())


def test_large_scene_is_light_and_opens_in_the_playground(app):
    state, room = create_class(generate_scene(size=5000))
    status, page = fetch_page(app, path := reveal_scene(state))
    assert status == 200 and len(gzip.compress(page.encode())) < 250_000
    assert open_playground_link(path, page) == state.scene
    room.end()
    with pytest.raises(ValueError, match="has expired"):
        open_playground_link(path, page)


@pytest.mark.parametrize("name", EDGE_CASES)
def test_edge_cases_have_a_figure(name):
    assert "<knn-figure " in figure_page.render_class_figure(EDGE_CASES[name], "#class=a")


def test_link_outlasts_its_question_and_expires_with_the_class(app, built_scenes):
    state, room = create_class(SMALL_SCENE)
    first_path = reveal_scene(state)
    state.edit_scene(edits.move_query, (1, 2))
    assert reveal_scene(state) != first_path
    status, page = fetch_page(app, first_path)
    assert status == 200 and open_playground_link(first_path, page) == SMALL_SCENE
    state.edit_scene(edits.move_query, SMALL_SCENE.query)
    assert reveal_scene(state) == first_path and fetch_page(app, first_path) == (200, page)
    assert len(built_scenes) == 1

    file = weakref.ref(shared_scenes.get(first_path.rpartition("/")[2]).page.result())
    room.end()
    status, expired_page = fetch_page(app, first_path)
    assert status == 410 and "has expired" in expired_page
    gc.collect()
    assert file() is None
    assert open_playground_link(first_path, page) == SMALL_SCENE


def test_join_code_opens_no_scene(app):
    state, room = create_class(SMALL_SCENE)
    reveal_scene(state)
    assert fetch_page(app, f"knnviz/class/figure/{room.code}")[0] == 410
    with pytest.raises(ValueError, match="has expired"):
        deep_links._open_link(Session(), {"class": room.code})


def test_private_rows_get_no_link_without_consent_and_the_page_omits_the_file_name(app):
    state, _ = create_class(replace(SMALL_SCENE, source=Source(name="own", title="<b>a</b>.csv")))
    total_bytes = shared_scenes.total_bytes
    live_class.ask_question(state)
    state.edit_scene(edits.set_view, hidden=False)
    assert publish_view(state)["link"] == "" and shared_scenes.total_bytes == total_bytes
    page = fetch_page(app, reveal_scene(state))[1]
    assert "<knn-figure" in page and ".csv" not in page


@pytest.mark.parametrize("row_count", [20, 11_000])
def test_table_links_to_the_playground_without_its_excluded_features(app, row_count):
    table = features.set_features(generate_table(row_count, 4), (0, 2, 3))
    _, room = create_class(SMALL_SCENE)
    status, page = fetch_page(app, path := shared_scenes.add(room.code, table).path)
    assert status == 200 and "no 2D board" in page
    opened = open_playground_link(path, page)
    assert opened.points.all_features.tolist() == table.points.X.tolist()
    assert b'"c1"' not in sharing.to_file(opened) and opened.query == table.query


def test_build_outranks_visitors(app, monkeypatch):
    monkeypatch.setattr(figure_page, "render_class_figure", lambda *_: str(is_teacher_task()))
    assert fetch_page(app, reveal_scene(create_class(SMALL_SCENE)[0])) == (200, "True")


def run_forever(*_):
    while True:
        yield_to_scheduler()


@pytest.mark.parametrize("render", [run_forever, lambda *_: 1 / 0])
def test_failed_build_gives_a_page_that_links_to_the_playground(app, monkeypatch, render):
    monkeypatch.setattr(figure_route, "MAX_FIGURE_CPU_SECONDS", 0.05)
    monkeypatch.setattr(figure_page, "render_class_figure", render)
    status, page = fetch_page(app, path := reveal_scene(create_class(SMALL_SCENE)[0]))
    assert status == 500 and "could not make" in page
    assert open_playground_link(path, page) == SMALL_SCENE


def test_request_that_times_out_reloads_and_does_not_cancel_the_build(app, monkeypatch):
    may_finish, path = threading.Event(), reveal_scene(create_class(SMALL_SCENE)[0])
    monkeypatch.setattr(figure_page, "render_class_figure", lambda *_: str(may_finish.wait(5)))
    with monkeypatch.context() as patch:
        patch.setattr(figure_route, "POLL_TIMEOUT_SECONDS", 0.01)
        status, headers, _ = asyncio.run(send_get(app, path))
    assert (status, headers["refresh"], headers["cache-control"]) == (503, "2", "no-store")
    may_finish.set()
    assert fetch_page(app, path) == (200, "True")


def test_store_evicts_the_least_recently_used_but_keeps_a_referenced_token():
    store = SharedSceneStore(max_bytes=100_000)
    current = store.add("OTHER", SMALL_SCENE)
    current.page, tokens = object(), []
    for index in range(30):
        tokens.append(store.add("CODE", edits.move_query(SMALL_SCENE, (index / 10, 1))).token)
        assert store.get(tokens[0]) and store.total_bytes <= 100_000
    assert store.get(tokens[1]) is None and store.get(tokens[-2])
    assert store.get(current.token) is current and current.page is None
    store.remove_class("CODE"), store.remove_class("OTHER")
    assert store.total_bytes == 0 and store.get(current.token) is None
