"""What the teaching figures cost, in CPU time: python -m tests.benchmarks.figures"""

import statistics
import time
from functools import partial

from knnviz.analysis import bias_variance, cache, ground_truth, tree_search
from knnviz.board.frame_contents import build_contents
from knnviz.board.previews import SentFrame, compute_preview
from knnviz.drawing.progressive import FULL_SIZE
from knnviz.scene import edits
from knnviz.scene.loading import get_initial_scene
from tests.benchmarks.timing import format_ms, print_header, print_row
from tests.scenes import generate_scene


def measure_cpu_seconds(work, before=lambda: None):
    """With only the results of `before` in the cache."""
    cache.clear_cache()
    before()
    started = time.thread_time()
    work()
    return time.thread_time() - started


def measure_relative_cost(work, before=lambda: None):
    """In ordinary frames. One is timed beside each run, since the processor's speed drifts."""
    ordinary = partial(build_frame, get_initial_scene())
    return statistics.median(
        measure_cpu_seconds(work, before) / measure_cpu_seconds(ordinary) for _ in range(7)
    )


def build_frame(scene, **view):
    return build_contents(edits.set_view(scene, **view), FULL_SIZE, True)[0]


def measure_drag_cost(scene, **view):
    scene = edits.set_view(scene, **view)
    moved, shown = (
        edits.move_point(scene, 0, (5, 5)),
        SentFrame.from_contents(scene, build_frame(scene)),
    )
    return measure_relative_cost(
        partial(compute_preview, moved, FULL_SIZE, shown.json), partial(build_frame, scene)
    )


def measure_costs(scene):
    with_samples = partial(build_frame, scene, samples=True)
    at_another_k = partial(build_frame, edits.set_model(scene, k=6), samples=True)
    return {
        "Frame": measure_relative_cost(partial(build_frame, scene)),
        "True-error curve": measure_relative_cost(partial(ground_truth.compute_true_errors, scene)),
        "20 samples": measure_relative_cost(with_samples),
        "20 samples, next k": measure_relative_cost(with_samples, at_another_k),
        "Drag": measure_drag_cost(scene),
        "Drag, 20 samples": measure_drag_cost(scene, samples=True),
        "Voronoi": measure_relative_cost(partial(build_frame, scene, voronoi=True)),
        "k-d tree": measure_relative_cost(partial(build_frame, scene, tree_search=True)),
        "Bias": scene.is_regression
        and measure_relative_cost(partial(bias_variance.decompose_error, scene)),
    }


def main():
    build_frame(get_initial_scene())
    ordinary = statistics.median(
        measure_cpu_seconds(partial(build_frame, get_initial_scene())) for _ in range(25)
    )
    print(f"In ordinary frames: the opening scene's, uncached, which takes {format_ms(ordinary)}.")
    scenes = [("moons", 120), ("wave", 120), ("hills", 120), ("moons", 500), ("moons", 5000)]
    for index, (name, size) in enumerate(scenes):
        results = measure_costs(edits.set_model(generate_scene(name, size=size), k=7))
        if not index:
            print_header("Scene", *results)
        print_row(
            f"{name}, {size:,}", *(f"{cost:.1f}" if cost else "" for cost in results.values())
        )
    print(
        "\nThe runs in many dimensions, once: "
        f"{format_ms(measure_cpu_seconds(tree_search.compute_measured_proportions))}."
    )


if __name__ == "__main__":
    main()
