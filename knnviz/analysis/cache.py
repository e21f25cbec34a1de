"""A size-bounded LRU cache that all visitors share. Keys identify content, so it leaks nothing."""

import pickle
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any

from knnviz.cancellation.checkpoints import wait_cooperatively

MAX_BYTES = 32_000_000
_ENTRY_OVERHEAD_BYTES = 4_000  # The key and the Python objects, which a pickle understates.


@dataclass
class _Computation:
    finished: threading.Event = field(default_factory=threading.Event)
    has_result: bool = False
    result: Any = None


_entries: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
_in_progress: dict[Hashable, _Computation] = {}
_lock = threading.Lock()
_total_bytes = 0


def get_or_compute[Result](key: Hashable, compute: Callable[[], Result]) -> Result:
    """Return the cached result for `key`, or else call `compute` and cache its result.

    Concurrent callers share one call. If it fails or is canceled, a waiting caller retries.
    """
    while True:
        with _lock:
            if key in _entries:
                _entries.move_to_end(key)
                return _entries[key][0]
            if (running := _in_progress.get(key)) is None:
                computation = _in_progress[key] = _Computation()
                break
        wait_cooperatively(running.finished.wait)
        if running.has_result:  # It may have been too large to store.
            return running.result
    try:
        computation.result, computation.has_result = compute(), True
        _store_result(key, computation.result)
        return computation.result
    finally:
        with _lock:
            del _in_progress[key]
        computation.finished.set()


def get_cached(key: Hashable) -> Any:
    """Return the cached result for `key`, or None. It doesn't wait for one in progress."""
    with _lock:
        if key not in _entries:
            return None
        _entries.move_to_end(key)
        return _entries[key][0]


def _store_result(key: Hashable, result: object) -> None:
    """Cache `result` if it fits, evicting the least recently used entries."""
    global _total_bytes
    size = _estimate_bytes(result)
    with _lock:
        if size <= MAX_BYTES:
            _entries[key] = (result, size)
            _total_bytes += size
        while _total_bytes > MAX_BYTES:
            _total_bytes -= _entries.popitem(last=False)[1][1]


def clear_cache() -> None:
    global _total_bytes
    with _lock:
        _entries.clear()
        _total_bytes = 0


def _estimate_bytes(result: object) -> int:
    arrays: list[pickle.PickleBuffer] = []
    pickled = pickle.dumps(result, protocol=5, buffer_callback=arrays.append)
    return _ENTRY_OVERHEAD_BYTES + len(pickled) + sum(array.raw().nbytes for array in arrays)
