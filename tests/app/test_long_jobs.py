"""The heaviest work yields at short intervals, so that it can be preempted or canceled."""

import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import pairwise
from timeit import timeit
from types import SimpleNamespace

import numpy as np
import pytest

from knnviz.analysis import cache
from knnviz.analysis.curve import compute_curve, compute_predictions
from knnviz.app.scheduling.jobs import other_jobs
from knnviz.app.scheduling.scheduler import Priority, TaskScheduler
from knnviz.app.ui.progress import run_queued_job
from knnviz.board.frame_contents import build_contents
from knnviz.cancellation.checkpoints import JobCancelledError, current_scheduler, yield_to_scheduler
from knnviz.lessons import experiments
from knnviz.lessons.stopwatch import measure_seconds
from knnviz.scene import edits
from tests.app.waiting import simulate_work
from tests.scenes import generate_scene


@contextmanager
def mock_scheduler(on_yield):
    token = current_scheduler.set(SimpleNamespace(yield_to_scheduler=on_yield))
    try:
        yield
    finally:
        current_scheduler.reset(token)


def measure_longest_slice(work, stop_after):
    """Return the longest CPU time between two yields of `work`, which stops after `stop_after`.

    The unit is the CPU time of a fixed sort, so the result doesn't depend on the machine's speed.
    """
    values = np.random.default_rng(0).random(700_000)
    unit = timeit(lambda: np.argsort(values, kind="stable"), timer=time.thread_time, number=1)
    times = [time.thread_time() / unit]

    def record_time():
        times.append(time.thread_time() / unit)
        if times[-1] - times[0] > stop_after:
            raise JobCancelledError

    with mock_scheduler(record_time), suppress(JobCancelledError):
        work()
        record_time()
    return max(after - before for before, after in pairwise(times))


WORKLOADS = {
    "regions": lambda scene: build_contents(scene, 512, True),
    "share": lambda scene: build_contents(edits.set_view(scene, shading="share"), 512, True),
    "density": lambda scene: build_contents(edits.set_view(scene, shading="density"), 512, True),
    "curve": compute_curve,
    "mistakes": lambda scene: compute_predictions(scene, 0, "validation"),
}


@pytest.mark.parametrize("name", WORKLOADS)
def test_worst_case_board_yields_often(name):
    noise = generate_scene("noise", size=4950, classes=8)
    scene = edits.set_model(noise, k=2400, weights="distance")
    cache.clear_cache()
    assert measure_longest_slice(lambda: WORKLOADS[name](scene), stop_after=10) < 1


def test_timing_yields_often():
    assert measure_longest_slice(experiments.measure_timings, stop_after=600) < 1


def test_timing_takes_little_memory():
    tracemalloc.start()
    experiments.measure_timings()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 20_000_000


def test_stopwatch_excludes_other_tasks_and_slow_runs(monkeypatch):
    clock, runs = [0], iter([(1, 50), (30, 2), (1, 40)])
    monkeypatch.setattr(time, "perf_counter", lambda: clock[0])

    def advance_clock(seconds):
        clock[0] += seconds

    def work():
        first, second = next(runs)
        advance_clock(first)
        yield_to_scheduler()
        advance_clock(second)

    with mock_scheduler(lambda: advance_clock(1000)):
        assert measure_seconds(work) == 1 + 2


def test_timing_needs_no_fine_thread_clock(monkeypatch):
    monkeypatch.setattr(time, "thread_time", lambda: 0.0)
    seconds = experiments.measure_timings()
    assert all(duration > 0 for line in seconds.values() for duration in line)
    assert seconds["kNN: predict"][-1] > 8 * seconds["kNN: predict"][0]


def test_concurrent_requests_share_one_measurement_and_a_later_one_reruns():
    task_scheduler, requests, measurements = TaskScheduler(), [], []

    def measure():
        measurements.append(1)
        while len(requests) < 8:
            simulate_work(0.01)
        simulate_work(0.3)
        return {"run": [len(measurements)]}

    def get_timings():
        return run_queued_job("Timing", "timings", measure, other_jobs)

    def request_timings(visitor):
        with task_scheduler.schedule(Priority.LOW):
            requests.append(visitor)
            return get_timings()

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(request_timings, range(8))) == [{"run": [1]}] * 8
    assert get_timings() == {"run": [2]}
