"""Runs long jobs in background threads, so that they outlive the script run that requested them.

Streamlit stops a run at every click. A job that stopped with it would lose its queue position and
its progress. A background job continues for as long as some script run keeps polling it.
"""

import threading
import time
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import Future, wait
from contextlib import ExitStack, contextmanager
from typing import Any

from knnviz.app.scheduling.admission_queue import AdmissionQueue
from knnviz.app.scheduling.process_tuning import release_memory
from knnviz.app.scheduling.scheduler import Priority, is_teacher_task, schedule_task
from knnviz.cancellation.checkpoints import (
    JobCancelledError,
    wait_cooperatively,
    yield_to_scheduler,
)
from knnviz.fast.sweep import ProgressCallback

_POLL_TIMEOUT_SECONDS = 3.0  # A job that is not polled for this long is canceled.
_MAX_PAUSE_SECONDS, _PAUSE_POLL_SECONDS = 1.0, 0.01

# Each admits one job at a time, which bounds their total memory.
table_jobs = AdmissionQueue()  # Reading or validating a large table: seconds each.
table_steps = AdmissionQueue()  # A query or a preview on a large table: under a second each.
other_jobs = AdmissionQueue()  # Large downloads, and benchmarks.
bank_jobs = AdmissionQueue()  # Question banks, which would delay `other_jobs` by up to a minute.

_jobs_by_key: dict[Hashable, Job] = {}
_lock = threading.Lock()
_prefetch_lock = threading.Lock()


class Job:
    """A call of `work`, which joins `queue` at its first progress report, so cache hits skip it."""

    def __init__(
        self, key: Hashable, work: Callable[[ProgressCallback], Any], queue: AdmissionQueue | None
    ) -> None:
        self.queue_position = 0  # The number of jobs ahead in the queue.
        self.progress = 0.0  # From 0 to 1.
        self.future: Future[Any] = Future()
        self.finished, self.collected = threading.Event(), threading.Event()
        self.last_poll_time = time.monotonic()
        self._key, self._work, self._queue = key, work, queue
        self._is_teacher = is_teacher_task()

    def run(self) -> None:
        """Compute the result, and keep it until it is collected or the poll timeout expires."""
        try:
            self.future.set_result(self._run_as_task())
        except Exception as error:  # Its traceback would keep the job's arrays alive.
            is_expected = isinstance(error, ValueError | JobCancelledError)
            self.future.set_exception(error.with_traceback(None) if is_expected else error)
        self.finished.set()
        self.collected.wait(_POLL_TIMEOUT_SECONDS)
        self.unregister()

    def unregister(self) -> None:
        """Remove this job from the registry, so that the next request for its key starts anew."""
        self.collected.set()
        with _lock:
            if _jobs_by_key.get(self._key) is self:
                del _jobs_by_key[self._key]

    def _run_as_task(self) -> Any:
        """Run the work as a low-priority task, and return its result.

        The job enters its admission queue, if it has one, only at its first progress report.
        """
        task = schedule_task(Priority.LOW, self._is_polled, self._is_teacher)
        with task, ExitStack() as admission:

            def report_progress(fraction: float) -> None:
                if (queue := self._pop_queue()) is not None:
                    admission.callback(release_memory)
                    admission.enter_context(
                        queue.admit(lambda n: setattr(self, "queue_position", n))
                    )
                self.queue_position, self.progress = 0, fraction

            return self._work(report_progress)

    def _is_polled(self) -> bool:
        return time.monotonic() - self.last_poll_time < _POLL_TIMEOUT_SECONDS

    def _pop_queue(self) -> AdmissionQueue | None:
        queue, self._queue = self._queue, None
        return queue


def run_job[Result](
    key: Hashable,
    work: Callable[[ProgressCallback], Result],
    queue: AdmissionQueue | None,
    on_poll: Callable[[Job], None],
) -> Result:
    """Return the result of `work`, starting it only if no job with `key` is running.

    Calls `on_poll` repeatedly while waiting. An exception in `work` is raised here.
    """
    with _lock:
        if (job := _jobs_by_key.get(key)) is None:
            job = _jobs_by_key[key] = Job(key, work, queue)
            threading.Thread(target=job.run, daemon=True).start()

    def poll_job(timeout: float) -> bool:
        job.last_poll_time = time.monotonic()
        on_poll(job)
        return job.finished.wait(timeout)

    wait_cooperatively(poll_job)
    job.unregister()
    if isinstance(job.future.exception(), JobCancelledError):  # Canceled just before this request.
        return run_job(key, work, queue, on_poll)
    return job.future.result()


def prefetch_result(compute: Callable[[], object]) -> None:
    """Call `compute`, which caches its result, as a background task, unless one is running."""
    is_teacher = is_teacher_task()

    def run_task() -> None:
        try:
            with schedule_task(Priority.LOW, is_teacher=is_teacher):
                compute()
        finally:
            lock.release()

    if (lock := _prefetch_lock).acquire(blocking=False):
        threading.Thread(target=run_task, daemon=True).start()


def pause_visitors_until(future: Future[None]) -> None:
    """Hold the scheduler in a background task until `future` is done, for a second at most.

    This gives the CPU to the event loop, which is no task and so can't outrank one by itself.
    """

    def run_task() -> None:
        deadline = time.monotonic() + _MAX_PAUSE_SECONDS
        with schedule_task(Priority.BACKGROUND, is_teacher=True):
            while wait([future], _PAUSE_POLL_SECONDS).not_done and time.monotonic() < deadline:
                yield_to_scheduler()

    if not future.done():
        threading.Thread(target=run_task, daemon=True).start()


@contextmanager
def admit_table_step(is_large: bool) -> Iterator[None]:
    """If `is_large`, admit the block through the queue for brief work that unpacks a table."""
    if not is_large:
        yield
        return
    try:
        with table_steps.admit(lambda position: None):
            yield
    finally:
        release_memory()
