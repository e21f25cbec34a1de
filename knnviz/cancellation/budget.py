"""Limits the CPU time of a computation, which is interrupted at a checkpoint."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from knnviz.cancellation.checkpoints import POLL_INTERVAL_SECONDS, WaitFunction, current_scheduler


class BudgetExceededError(Exception):
    """Raised at a checkpoint when the current `Budget` has no time left."""


class Budget:
    """A number of `seconds` on `clock`, shared by all the blocks that run under `enforce`.

    It implements the checkpoints' `Scheduler` protocol, and delegates to the enclosing scheduler.
    """

    def __init__(self, seconds: float, clock: Callable[[], float] = time.thread_time) -> None:
        self._remaining_seconds, self._clock, self._deadline = seconds, clock, 0.0
        self._scheduler = current_scheduler.get()

    @contextmanager
    def measure(self) -> Iterator[None]:
        """Charge the block's time to the budget, without interrupting it."""
        self._deadline = self._clock() + self._remaining_seconds
        try:
            yield
        finally:
            self._remaining_seconds = self._deadline - self._clock()

    @contextmanager
    def enforce(self) -> Iterator[None]:
        """Run the block, whose checkpoints raise `BudgetExceededError` once no time is left."""
        token = current_scheduler.set(self)
        try:
            with self.measure():
                yield
        finally:
            current_scheduler.reset(token)

    def yield_to_scheduler(self) -> None:
        if self._clock() >= self._deadline:
            raise BudgetExceededError
        if self._scheduler:
            self._scheduler.yield_to_scheduler()

    def wait_until(self, is_done: WaitFunction) -> None:
        """Wait for another thread, and charge each timeout of `is_done` to the budget."""

        def is_done_or_exceeded(timeout: float) -> bool:
            if is_done(timeout):
                return True
            self._deadline -= timeout
            return self._clock() >= self._deadline

        self.yield_to_scheduler()
        if self._scheduler:
            self._scheduler.wait_until(is_done_or_exceeded)
        else:
            while not is_done_or_exceeded(POLL_INTERVAL_SECONDS):
                pass
        if not is_done(0):
            raise BudgetExceededError
