"""Runs jobs sequentially in a single thread, earliest deadline first.

A thread per job would be simpler, but the OS then migrates the work between cores, which lowers
the throughput of previews by a quarter.
"""

import threading
import time
from collections.abc import Callable
from itertools import count
from queue import PriorityQueue

Job = Callable[[float], None]  # Takes the seconds until its deadline, and must not raise.

_LONG_JOB_SECONDS = 0.01


class PriorityExecutor:
    """A priority queue of jobs. A long job keeps its thread, and a new thread runs the others."""

    def __init__(self) -> None:
        self._jobs: PriorityQueue[tuple[float, int, Job]] = PriorityQueue()
        self._job_ids = count()
        self._lock = threading.Lock()
        self._running_id: int | None = None  # The ID of the running job.
        self._is_busy = threading.Event()
        threading.Thread(target=self._run_jobs, daemon=True).start()
        threading.Thread(target=self._watch_for_long_jobs, daemon=True).start()

    def submit(self, job: Job, delay: float) -> None:
        """Enqueue `job` with a deadline `delay` seconds from now."""
        self._jobs.put((time.monotonic() + delay, next(self._job_ids), job))

    def _run_jobs(self) -> None:
        """Run queued jobs in deadline order, until another thread takes over from this one."""
        while True:
            deadline, job_id, job = self._jobs.get()
            self._running_id = job_id
            self._is_busy.set()
            job(deadline - time.monotonic())
            if not self._release_job(job_id):
                return

    def _watch_for_long_jobs(self) -> None:
        """Start a new thread for the queue whenever a job exceeds `_LONG_JOB_SECONDS`."""
        while self._is_busy.wait():
            job_id = self._running_id
            time.sleep(_LONG_JOB_SECONDS)
            if job_id is not None and self._release_job(job_id):
                threading.Thread(target=self._run_jobs, daemon=True).start()

    def _release_job(self, job_id: int) -> bool:
        """Clear the running job if it is `job_id`. If this returns True, run the next job."""
        with self._lock:
            if self._running_id != job_id:
                return False
            self._running_id = None
            self._is_busy.clear()
            return True
