"""Admits heavy jobs one at a time, so that their memory doesn't add up."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from knnviz.app.scheduling.scheduler import is_teacher_task
from knnviz.cancellation.checkpoints import wait_cooperatively


class AdmissionQueue:
    """A FIFO queue that admits one thread at a time. A teacher's task is admitted next."""

    def __init__(self) -> None:
        self._threads: list[threading.Thread] = []  # The first is the admitted one.
        self._changed = threading.Condition()

    def __len__(self) -> int:
        """Return the number of jobs, including the admitted one."""
        return len(self._threads)

    @contextmanager
    def admit(self, report_position: Callable[[int], None]) -> Iterator[None]:
        """Run the block once every earlier job has finished. A nested call runs it immediately.

        While waiting, release the scheduler and call `report_position` with each new number of jobs
        ahead, which is never 0. If that raises, or the task is canceled, the job is dequeued.
        """
        thread = threading.current_thread()
        with self._changed:
            is_nested = thread in self._threads
            if not is_nested:
                self._threads.insert(1 if is_teacher_task() else len(self._threads), thread)
        if is_nested:
            yield
            return
        try:
            self._wait_for_admission(thread, report_position)
            yield
        finally:
            with self._changed:
                self._threads.remove(thread)
                self._changed.notify_all()

    def _wait_for_admission(
        self, thread: threading.Thread, report_position: Callable[[int], None]
    ) -> None:
        """Block until `thread` is first in the queue, reporting each new nonzero position."""
        last_position = 0

        def is_admitted(timeout: float) -> bool:
            nonlocal last_position
            with self._changed:
                if self._threads.index(thread) == last_position > 0:
                    self._changed.wait(timeout)
                position = self._threads.index(thread)
            if position not in (0, last_position):
                last_position = position
                report_position(position)
            return position == 0

        if self._threads[0] is not thread:
            wait_cooperatively(is_admitted)
