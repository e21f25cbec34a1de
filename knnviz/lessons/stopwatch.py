"""Time a function on a shared server, excluding the time when it has yielded to other sessions.

It reads the wall clock, since the thread clock has a resolution of only 16 ms on Windows.
"""

import time
from collections.abc import Callable
from contextvars import copy_context

from knnviz.cancellation.checkpoints import (
    WaitFunction,
    current_scheduler,
    wait_cooperatively,
    yield_to_scheduler,
)

_RUN_COUNT = 3


def measure_seconds(function: Callable[[], object]) -> float:
    """Return the seconds that `function` takes: the sum of each segment's minimum over the runs.

    A segment lies between two yield points. The minimum discards runs that were preempted.
    """
    runs = [_time_segments(function) for _ in range(_RUN_COUNT)]
    return sum(min(times) for times in zip(*runs, strict=True))


def _time_segments(function: Callable[[], object]) -> list[float]:
    """Run `function`, and return the seconds between each two of its yield points."""
    yield_to_scheduler()
    stopwatch, timed_context = _Stopwatch(), copy_context()
    timed_context.run(current_scheduler.set, stopwatch)
    timed_context.run(function)
    stopwatch.end_segment()
    return stopwatch.segment_seconds


class _Stopwatch:
    """A `Scheduler` that stops its clock while the real one runs other jobs."""

    def __init__(self) -> None:
        self.segment_seconds: list[float] = []
        self._outer_context = copy_context()  # It has the real scheduler.
        self._start_time = time.perf_counter()

    def yield_to_scheduler(self) -> None:
        self._run_untimed(yield_to_scheduler)

    def wait_until(self, is_over: WaitFunction) -> None:
        self._run_untimed(lambda: wait_cooperatively(is_over))

    def end_segment(self) -> None:
        self.segment_seconds.append(time.perf_counter() - self._start_time)

    def _run_untimed(self, wait: Callable[[], None]) -> None:
        self.end_segment()
        self._outer_context.run(wait)
        self._start_time = time.perf_counter()
