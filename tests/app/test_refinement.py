"""A slow board is drawn coarse first, and then refined to the exact picture."""

import asyncio
import json
import threading
from functools import partial
from itertools import count

import msgspec
import pytest
from starlette.requests import Request

from knnviz.analysis import cache
from knnviz.analysis.fit import create_displayed_fits
from knnviz.app.http.refinement_route import handle_refinement
from knnviz.app.rendering import refinement
from knnviz.app.rendering.frame_builder import build_frame
from knnviz.app.state.session import Session
from knnviz.board import frame_contents
from knnviz.board.scene_store import PLAYGROUND
from knnviz.cancellation.budget import Budget, BudgetExceededError
from knnviz.cancellation.checkpoints import sleep_cooperatively, yield_to_scheduler
from knnviz.drawing.picture import draw_board
from knnviz.drawing.progressive import MIN_SIZE, LayerRenderer
from knnviz.export.compact_figure import render_scene
from knnviz.scene import edits
from tests.scenes import generate_scene

LAYERS = {"samples": True, "voronoi": True, "rings": "validation", "fold_errors": True}


@pytest.fixture(autouse=True)
def empty_cache():
    cache.clear_cache()


@pytest.fixture
def no_budget(monkeypatch):
    monkeypatch.setattr(frame_contents, "FIRST_PICTURE_SECONDS", 0)


def create_scene(name="moons", **view):
    scene = edits.set_second_model(generate_scene(name, size=60), "knn")
    return edits.set_view(edits.set_validation(scene, scheme="folds", fold=2), **LAYERS | view)


def create_session(scene):
    state = Session()
    state.scenes.open(PLAYGROUND, lambda: scene)
    return state


def commit_scene(state, scene):
    state.scenes.update(PLAYGROUND, lambda history: history.commit(scene))


def post_poll(body):
    async def receive():
        return {"type": "http.request", "body": json.dumps(body).encode()}

    return asyncio.run(handle_refinement(Request({"type": "http"}, receive)))


def test_budget_is_shared_by_its_blocks():
    budget = Budget(4, clock=partial(next, count()))
    with budget.enforce():
        yield_to_scheduler()
    with pytest.raises(BudgetExceededError), budget.enforce():
        yield_to_scheduler()
        yield_to_scheduler()


def test_budget_limits_the_wait_for_another_thread():
    with pytest.raises(BudgetExceededError), Budget(0.06).enforce():
        sleep_cooperatively(60)


def test_layer_has_the_largest_size_within_the_budget_and_is_attempted_once():
    now, sizes = [0], []

    def draw(size):
        sizes.append(size)
        now[0] += size**2
        yield_to_scheduler()
        return size

    for _ in range(2):
        renderer = LayerRenderer(512, 20_000, clock=lambda: now[0])
        assert renderer.draw_layer("key", draw) == renderer.coarse_size == 64
    assert sizes == [512, 16, 32, 64, 128]


def test_ordinary_board_is_exact_at_once():
    assert build_frame(create_session(generate_scene(size=200)), False).coarse_size is None


@pytest.mark.parametrize("name", ["moons", "wave", "hills"])
def test_coarse_frame_has_exact_numbers_and_is_refined(no_budget, name):
    state = create_session(scene := create_scene(name))
    frames = [build_frame(state, False)]
    while frames[-1].coarse_size is not None and len(frames) < 4:
        while post_poll({"session": state.edit_log.session_id}).body != b"true":
            pass
        frames.append(build_frame(state, False))
    assert frames[0].coarse_size <= MIN_SIZE
    assert frames[-1].coarse_size is None
    assert frames[0].models == frames[-1].models
    assert frames[0].token == frames[-1].token
    cache.clear_cache()
    assert bytes(frames[-1].picture) == msgspec.json.encode(
        draw_board(create_displayed_fits(scene))
    )


def test_teachers_refinement_stays_in_the_server(no_budget, monkeypatch):
    state = create_session(create_scene())
    build_frame(state, False)
    with monkeypatch.context() as patch:
        patch.setattr(refinement, "is_teacher", lambda _: True)
        patch.delattr(refinement, "worker")
        refinement.poll_refinement(state).result(30)
    assert build_frame(state, False).coarse_size == 128


def test_coarse_picture_omits_approximate_numbers():
    fits = create_displayed_fits(edits.set_view(create_scene(), dots=True))
    keys = dict(draw_board(fits, LayerRenderer(budget_seconds=0)).panes[0].keys)
    assert keys["dots"] == "disagree"
    assert keys["samples"].startswith("0 of 20 fresh samples")
    assert "ring" not in keys
    fits = create_displayed_fits(create_scene(shading="density"))
    assert draw_board(fits, LayerRenderer(budget_seconds=0)).panes[0].bar.ends == ["…", "…"]


def test_figure_is_coarse_only_under_a_budget_and_says_so():
    expected = render_scene(scene := create_scene())
    assert "Coarse" not in expected.description
    assert render_scene(scene, budget_seconds=0) == expected  # From the cache.
    cache.clear_cache()
    assert "Coarse picture" in render_scene(scene, budget_seconds=0).description
    assert render_scene(scene) == expected


@pytest.mark.parametrize("cause", ["new model", "no poll"])
def test_refinement_survives_a_query_move_until_it_is_canceled(no_budget, monkeypatch, cause):
    has_started = threading.Event()

    def wait_until_canceled(*_):
        has_started.set()
        sleep_cooperatively(60)

    monkeypatch.setattr(refinement.worker, "_request_result", lambda *_: b"")
    monkeypatch.setattr(refinement, "cache_layers", wait_until_canceled)
    state = create_session(create_scene())
    build_frame(state, False)
    job = refinement.poll_refinement(state)
    assert has_started.wait(10)
    commit_scene(state, edits.set_view(edits.move_query(state.scene, (4, 4)), panel="errors"))
    build_frame(state, False)
    with pytest.raises(TimeoutError):
        job.result(0.25)
    assert refinement.poll_refinement(state) is job
    if cause == "new model":
        commit_scene(state, edits.set_model(state.scene, k=9))
    else:
        monkeypatch.setattr(refinement, "_POLL_TIMEOUT_SECONDS", 0)
    job.result(2)


def test_invalid_poll_is_rejected():
    assert post_poll({"session": "unknown"}).status_code == 403
    assert post_poll([]).status_code == 400
