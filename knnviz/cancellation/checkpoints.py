"""Checkpoints at which a scheduler may suspend or cancel a computation. No-ops without one."""

import time
from collections.abc import Callable
from contextvars import ContextVar
from typing import Protocol

# Like `Event.wait`: blocks for at most a timeout in seconds, and returns whether it is done.
WaitFunction = Callable[[float], bool]

POLL_INTERVAL_SECONDS = 0.05


class JobCancelledError(Exception):
    """Raised at a checkpoint when the result of the current job is no longer needed."""


class Scheduler(Protocol):
    """The hooks that a server implements to share the processor between visitors."""

    def yield_to_scheduler(self) -> None: ...

    def wait_until(self, is_done: WaitFunction) -> None: ...


current_scheduler: ContextVar[Scheduler | None] = ContextVar("scheduler", default=None)


def yield_to_scheduler() -> None:
    """Let the current scheduler run other jobs first, or raise `JobCancelledError`."""
    if current := current_scheduler.get():
        current.yield_to_scheduler()


def wait_cooperatively(is_done: WaitFunction) -> None:
    """Block until `is_done(timeout)` returns True, letting other jobs run meanwhile."""
    if current := current_scheduler.get():
        current.wait_until(is_done)
    else:
        while not is_done(POLL_INTERVAL_SECONDS):
            pass


def sleep_cooperatively(seconds: float) -> None:
    """Sleep for `seconds`, letting other jobs run meanwhile."""
    deadline = time.monotonic() + seconds

    def is_done(timeout: float) -> bool:
        time.sleep(max(0, min(timeout, deadline - time.monotonic())))
        return time.monotonic() >= deadline

    wait_cooperatively(is_done)
