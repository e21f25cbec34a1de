"""The time to a slow board's first picture: python -m tests.benchmarks.first_picture

Each scene goes through the app's frame builder and refinement job, with an empty cache. The time to
the exact picture is measured for up to `REFINEMENT_TIMEOUT_SECONDS`.
"""

import statistics
import time
from concurrent.futures import wait
from dataclasses import replace
from itertools import islice

import msgspec
import numpy as np

from knnviz.analysis import cache
from knnviz.app.rendering.frame_builder import build_frame
from knnviz.app.rendering.refinement import poll_refinement
from knnviz.app.scheduling.process_tuning import tune_process
from knnviz.app.scheduling.scheduler import Priority, schedule_task
from knnviz.app.state.session import Session
from knnviz.board.scene_store import PLAYGROUND
from knnviz.data.generators import GENERATORS
from knnviz.data.limits import MAX_POINTS
from knnviz.scene import edits
from knnviz.scene.loading import get_initial_scene
from knnviz.scene.options import MODEL_KINDS, Model, Validation
from knnviz.scene.points import Points
from knnviz.scene.sharing import to_file
from tests.benchmarks.timing import format_ms, print_header, print_row
from tests.driver import Visitor, launch_browser
from tests.scenes import generate_scene
from tests.server import Server

REFINEMENT_TIMEOUT_SECONDS = 4
RANDOM_SCENE_COUNT = 30
METRICS = ("euclidean", "manhattan", "chebyshev", "minkowski", "cosine", "mahalanobis")
ALL_LAYERS = {"samples": True, "voronoi": True, "tree_search": True, "truth": True}


def create_scene(name="noise", view=None, second_kind=None, **model):
    scene = edits.set_model(generate_scene(name, size=MAX_POINTS, classes=8), **model)
    if second_kind:
        scene = edits.set_second_model(scene, second_kind)
    if second_kind == "knn":
        scene = edits.set_model(scene, 1, **model | {"k": model["k"] - 1})
    return edits.set_view(scene, **view or {})


def round_points(scene):
    """Return `scene` with integer coordinates, so that most points are duplicates."""
    return replace(scene, points=Points.from_arrays(scene.points.X.round(), scene.points.y))


def create_worst_scenes():
    cosine = {"metric": "cosine", "weights": "distance", "k": 4900}
    minkowski = {"metric": "minkowski", "p": 3.7, "weights": "distance", "k": 2500}
    everything = ALL_LAYERS | {"shading": "share", "rings": "validation", "search_step": 500}
    return {
        "Cosine, 1/d, k = 4,900": create_scene(**cosine),
        "20 samples, k = 2,500": create_scene(view={"samples": True}, k=2500),
        "Minkowski, 1/d, k = 2,500": create_scene(**minkowski),
        "Two such models, every layer": create_scene("noise", everything, "knn", **minkowski),
        "Two cosine models, every layer": create_scene("noise", everything, "knn", **cosine),
        "The same, duplicates": round_points(create_scene("noise", everything, "knn", **cosine)),
        "Two surfaces, every layer": create_scene("hills", ALL_LAYERS, "knn", **minkowski),
        "Two curves, every layer": create_scene("wave", ALL_LAYERS, "knn", **minkowski),
        "Logistic regression, every layer": create_scene("noise", everything, "logistic", k=50),
    }


def create_random_scene(seed):
    rng = np.random.default_rng(seed)

    def choose(options):
        return list(options)[rng.integers(len(options))]

    size = choose([300, 1000, MAX_POINTS, MAX_POINTS])
    scene = generate_scene(
        choose(GENERATORS), size=size, classes=choose([2, 3, 8]), noise=choose([0.1, 1.0])
    )
    if rng.random() < 0.2:
        scene = round_points(scene)
    kinds = [name for name, supports in MODEL_KINDS.items() if supports(scene.kind, False)]
    scene = edits.set_second_model(scene, choose([None, "knn", choose(kinds)]))
    for index in range(len(scene.models)):
        names = ("weights", "scale", "ties")
        scene = edits.set_model(
            scene,
            index,
            k=choose([int(size ** rng.random()), int(rng.integers(1, size + 1))]),
            metric=choose(METRICS),
            p=rng.uniform(1, 10),
            depth=choose([3, 10]),
            **{name: choose(Model.get_limits(name)) for name in names},
        )
    scene = edits.set_validation(scene, scheme=choose(Validation.get_limits("scheme")), fold=1)
    names = (*ALL_LAYERS, "fold_errors", "distances", "units")
    return edits.set_view(
        scene,
        shading=choose(scene.kind.shadings),
        rings=choose(["none", "validation", "training"]),
        **{name: rng.random() < 0.4 for name in names},
    )


def build_encoded_frame(state):
    with schedule_task(Priority.HIGH):
        frame = build_frame(state, False)
        msgspec.json.encode(frame)
    return frame


def measure_scene(scene, timeout_seconds=0):
    """Return the seconds to the first picture, whether it is coarse, and those to the exact one.

    The last is None if it exceeds `timeout_seconds`.
    """
    cache.clear_cache()
    state = Session()
    state.scenes.open(PLAYGROUND, lambda: scene)
    start_time = time.perf_counter()
    is_coarse = build_encoded_frame(state).coarse_size is not None
    first_seconds = time.perf_counter() - start_time
    while state.transient.sent_frame.contents.coarse_size is not None:
        if time.perf_counter() - start_time > timeout_seconds:
            state.scenes.update(PLAYGROUND, lambda history: history.commit(get_initial_scene()))
            return first_seconds, True, None  # The change of scene cancels the refinement.
        if wait([poll_refinement(state)], 0.5).done:
            build_encoded_frame(state)
    return first_seconds, is_coarse, time.perf_counter() - start_time


def measure_in_browser(browser, url, scene):
    """Return the seconds from uploading `scene` as a file until its first and its exact picture."""
    visitor = Visitor(browser, url).wait_until_ready().press("Load your own data")
    data, start_time = to_file(scene), time.perf_counter()
    visitor.upload(data, button=None, name="scene.json")
    board = f"[data-testid=board][data-points='{len(scene.points)}']"
    seconds = []
    for selector in (board, f"{board}[data-coarse=false]"):
        visitor.page.wait_for_function(
            "selector => document.querySelector(selector)", arg=selector, timeout=60_000
        )
        seconds.append(time.perf_counter() - start_time)
    visitor.context.close()
    return seconds


def main():
    tune_process()
    measure_scene(get_initial_scene())
    print_header("5,000 points", "First picture", "Exact picture")
    for name, scene in create_worst_scenes().items():
        first_seconds, _, exact_seconds = measure_scene(scene, REFINEMENT_TIMEOUT_SECONDS)
        exact = f"{exact_seconds:.1f} s" if exact_seconds else f"> {REFINEMENT_TIMEOUT_SECONDS} s"
        print_row(name, format_ms(first_seconds), exact)
    results = [measure_scene(create_random_scene(seed)) for seed in range(RANDOM_SCENE_COUNT)]
    seconds = [first_seconds for first_seconds, _, _ in results]
    print(
        f"\n{RANDOM_SCENE_COUNT} random scenes, of which {sum(result[1] for result in results)} "
        f"start coarse. First picture: median {format_ms(statistics.median(seconds))}, "
        f"worst {format_ms(max(seconds))} (seed {np.argmax(seconds)})."
    )
    print_header("From a file, in a browser", "First picture", "Exact picture")
    scenes = {"200 points": generate_scene(size=200)} | dict(
        islice(create_worst_scenes().items(), 2)
    )
    with Server(cores=[0]) as server, launch_browser() as browser:
        for name, scene in scenes.items():
            print_row(name, *map(format_ms, measure_in_browser(browser, server.url, scene)))


if __name__ == "__main__":
    main()
