"""Wake up long polls on the event loop when any thread reports a change."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from itertools import batched

# Waking 1,000 polls in one iteration of the event loop would delay the teacher's page by 0.1 s.
WAKE_BATCH_SIZE = 10


class ChangeNotifier:
    def __init__(self) -> None:
        self._waiters: dict[asyncio.Future[None], None] = {}  # An ordered set.
        self._loop: asyncio.AbstractEventLoop | None = None

    async def wait_until(self, predicate: Callable[[], bool], timeout_seconds: float) -> None:
        """Wait until `predicate()` is true, or for `timeout_seconds`. A timeout raises no error."""
        self._loop = asyncio.get_running_loop()
        with suppress(TimeoutError):
            async with asyncio.timeout(timeout_seconds):
                while True:
                    # Registered first, since `notify_all` may run between the check and the wait.
                    self._waiters[waiter := self._loop.create_future()] = None
                    try:
                        if predicate():
                            return
                        await waiter
                    finally:
                        self._waiters.pop(waiter, None)

    def notify_all(self) -> Future[None]:
        """Make all waiters check their predicates again. It is safe to call from any thread.

        Returns a future that is done once the last of them has been woken.
        """
        if self._waiters and self._loop and self._loop.is_running():
            return asyncio.run_coroutine_threadsafe(self._wake_waiters(), self._loop)
        (future := Future[None]()).set_result(None)
        return future

    async def _wake_waiters(self) -> None:
        waiters, self._waiters = self._waiters, {}
        for batch in batched(waiters, WAKE_BATCH_SIZE, strict=False):
            for waiter in batch:
                if not waiter.done():
                    waiter.set_result(None)
            await asyncio.sleep(0)
