"""A cooperative scheduler that runs one task at a time, earliest deadline first.

Threads that run NumPy concurrently contend for the GIL, and a class of 100 then waits for seconds.
Running one at a time avoids that. A long task yields at checkpoints. If it doesn't yield within a
timeout, the next task starts anyway, so no task is blocked for long.

The tasks of a teacher, whose session controls a live class, outrank all others.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import Enum

from knnviz.cancellation.checkpoints import (
    POLL_INTERVAL_SECONDS,
    JobCancelledError,
    WaitFunction,
    current_scheduler,
)


class Priority(float, Enum):
    """The delay in seconds from a task's arrival to its deadline."""

    HIGH = 0.0  # Frames.
    LOW = 0.5  # Controls, panels, dialogs and background jobs.
    PREVIEW = 1.0  # A drag uses only spare CPU time, since its release is applied regardless.
    BACKGROUND = 5.0  # The refinement of a coarse picture.


_MAX_DELAY_SECONDS = 1.0
_SHORT_TASK_SECONDS = 0.03  # After this much run time, a task's deadline starts to recede.
_LONG_TASK_CPU_FRACTION = 0.05  # The proportion of the CPU that a longer task gets under load.
# Anyone can start a class. So after this much run time, a teacher's task shares the CPU.
_TEACHER_PRIORITY_SECONDS, _TEACHER_CPU_FRACTION = 1.0, 0.5
_YIELD_TIMEOUT_SECONDS = 0.1  # If a task doesn't yield for this long, the next one starts.
# A younger task is never canceled. Otherwise each step of a drag would cancel the previous one.
_CANCEL_GRACE_SECONDS = 0.1


def _return_true() -> bool:
    return True


class TaskScheduler:
    """The running task, and the tasks that wait to run."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._waiting: list[_Task] = []
        self._running: _Task | None = None

    @contextmanager
    def schedule(
        self, delay: float, is_needed: Callable[[], bool] = _return_true, is_teacher: bool = False
    ) -> Iterator[None]:
        """Run the block as a task whose deadline is `delay` seconds from now.

        The block always starts. After a grace period, its checkpoints raise `JobCancelledError`
        unless `is_needed()`. A nested call continues the same task, with its own `is_needed` and
        grace period while it lasts. It can postpone the deadline, and make the task a teacher's.
        """
        task = current_scheduler.get()
        if isinstance(task, _Task):  # Such as a fragment inside a run of the whole page.
            task.deadline = max(task.deadline, task.start_time + delay)
            task.is_teacher |= is_teacher
            with task.override_is_needed(is_needed):
                yield
            return
        task = _Task(self, delay, is_needed, is_teacher)
        token = current_scheduler.set(task)
        try:
            self.acquire(task)
            yield
        finally:
            current_scheduler.reset(token)
            self.release(task)

    @property
    def waiting_count(self) -> int:
        return len(self._waiting)

    def is_most_urgent(self, task: _Task) -> bool:
        """Return whether `task` is running, and no waiting task outranks it."""
        with self._lock:
            rank = task.rank
            return self._running is task and all(rank <= other.rank for other in self._waiting)

    def acquire(self, task: _Task, on_poll: Callable[[], object] = _return_true) -> None:
        """Block until `task` may run, calling `on_poll` meanwhile. If that raises, dequeue it."""
        task.dispatched.clear()
        with self._lock:
            self._waiting.append(task)
            self._dispatch_next()
        try:
            while not task.dispatched.wait(_YIELD_TIMEOUT_SECONDS):
                on_poll()
                with self._lock:
                    self._dispatch_next()
        except BaseException:
            self.release(task)
            raise

    def release(self, task: _Task) -> None:
        """Remove `task`, whether running or waiting. If it was running, start the next one."""
        with self._lock:
            if self._running is task:
                self._running = None
                self._dispatch_next()
            elif task in self._waiting:
                self._waiting.remove(task)

    def _dispatch_next(self) -> None:
        """Start the most urgent task, if the running one has left or timed out. Hold the lock.

        A teacher's task doesn't wait for a visitor's, which stops at its next checkpoint.
        """
        if not self._waiting:
            return
        now, running = time.monotonic(), self._running
        task = min(self._waiting, key=lambda task: task.rank)
        if (
            not running
            or now - running.slice_start > _YIELD_TIMEOUT_SECONDS
            or (task.has_teacher_priority and not running.has_teacher_priority)
        ):
            self._waiting.remove(task)
            self._running, task.slice_start = task, now
            task.dispatched.set()


class _Task:
    """One thread's scheduled work. It implements the checkpoints' `Scheduler` protocol."""

    def __init__(
        self, owner: TaskScheduler, delay: float, is_needed: Callable[[], bool], is_teacher: bool
    ) -> None:
        self._scheduler, self._delay, self._is_needed = owner, delay, is_needed
        self.is_teacher = is_teacher
        self.start_time = self._grace_start = time.monotonic()
        self._run_seconds = 0.0
        self.deadline = self._grace_start + delay
        self.slice_start = self._grace_start  # When its current time slice began.
        self.dispatched = threading.Event()

    @property
    def has_teacher_priority(self) -> bool:
        return self.is_teacher and self._run_seconds < _TEACHER_PRIORITY_SECONDS

    @property
    def rank(self) -> tuple[bool, float]:
        """The sort key: the task with the lowest runs first."""
        return not self.has_teacher_priority, self.deadline

    @contextmanager
    def override_is_needed(self, is_needed: Callable[[], bool]) -> Iterator[None]:
        """Replace `is_needed` and restart the grace period, for the duration of the block."""
        previous = self._is_needed, self._grace_start
        self._is_needed, self._grace_start = is_needed, time.monotonic()
        try:
            yield
        finally:
            self._is_needed, self._grace_start = previous

    def yield_to_scheduler(self) -> None:
        self._end_slice()
        if not self._scheduler.is_most_urgent(self):
            self._scheduler.release(self)
            self._scheduler.acquire(self, self._raise_if_canceled)

    def wait_until(self, is_done: WaitFunction) -> None:
        """Release the scheduler until `is_done(timeout)` returns True, then reacquire it.

        Raises JobCancelledError if the task is canceled while it waits.
        """
        self._end_slice()
        self._scheduler.release(self)
        while not is_done(POLL_INTERVAL_SECONDS):
            self._raise_if_canceled()
            # A deadline far in the past would outrank every other task for many time slices.
            self.deadline = max(self.deadline, time.monotonic() + self._delay)
        self._scheduler.acquire(self, self._raise_if_canceled)

    def _end_slice(self) -> None:
        """Account for the finished time slice, and postpone the deadline of a long task.

        Raises JobCancelledError if the task is no longer needed and its grace period is over.
        """
        now = time.monotonic()
        slice_seconds, self.slice_start = now - self.slice_start, now
        self._run_seconds += slice_seconds
        if self._run_seconds > _SHORT_TASK_SECONDS:
            fraction = _TEACHER_CPU_FRACTION if self.is_teacher else _LONG_TASK_CPU_FRACTION
            latest = now + max(_MAX_DELAY_SECONDS, self._delay)
            self.deadline = min(self.deadline + slice_seconds / fraction, latest)
        self._raise_if_canceled()

    def _raise_if_canceled(self) -> None:
        if time.monotonic() - self._grace_start > _CANCEL_GRACE_SECONDS and not self._is_needed():
            raise JobCancelledError


def is_teacher_task() -> bool:
    """Return whether this thread is running a teacher's task."""
    task = current_scheduler.get()
    return isinstance(task, _Task) and task.is_teacher


def postpone_task(delay: float) -> None:
    """Set the current task's deadline to `delay` seconds from now, and let earlier ones run."""
    if isinstance(task := current_scheduler.get(), _Task):
        task.deadline = time.monotonic() + delay
        task.yield_to_scheduler()


task_scheduler = TaskScheduler()
schedule_task = task_scheduler.schedule
