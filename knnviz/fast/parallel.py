"""Runs batches of NumPy work on as many threads as BLAS may use, which threadpoolctl can limit."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from functools import cache
from itertools import batched

from threadpoolctl import ThreadpoolController

from knnviz.cancellation.checkpoints import current_scheduler

_BATCHES_PER_THREAD = 4  # In one round, whose results are all held in memory.
_is_in_pool = ContextVar("is_in_pool", default=False)


@cache
def _get_blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def count_threads() -> int:
    """Return the number of threads to use: 1 under a scheduler, or inside `map_in_threads`."""
    if current_scheduler.get() or _is_in_pool.get():
        return 1
    limits = (library.num_threads for library in _get_blas().lib_controllers)
    return min([os.process_cpu_count() or 1, *limits])


def map_in_threads[Batch, Result](
    compute: Callable[[Batch], Iterable[Result]], batches: Sequence[Batch]
) -> Iterator[Result]:
    """Yield all the results of `compute(batch)` for each of `batches`, in order."""
    thread_count = count_threads() if len(batches) > 1 else 1
    if thread_count == 1:
        for batch in batches:
            yield from compute(batch)
        return
    with ThreadPoolExecutor(thread_count, initializer=_is_in_pool.set, initargs=(True,)) as pool:
        for current in batched(batches, _BATCHES_PER_THREAD * thread_count, strict=False):
            with _get_blas().limit(limits=1):  # Lifted before the caller's code runs.
                results = list(pool.map(lambda batch: list(compute(batch)), current))
            for result in results:
                yield from result
