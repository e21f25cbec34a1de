"""Keep large values compressed while unused, so that many users' tables fit in memory."""

import gzip
import hashlib
import io
import pickle
import weakref
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any

from knnviz.cancellation.checkpoints import yield_to_scheduler

_CHUNK_BYTES = 2**17
_instances: weakref.WeakSet[Compressed[Any]] = weakref.WeakSet()
_last_used: deque[object] = deque(maxlen=2)  # Strong references keep these decompressed.


def iterate_chunks(data: memoryview, size: int = _CHUNK_BYTES) -> Iterator[memoryview]:
    """Yield `data` in chunks that take zlib a few milliseconds, with a checkpoint before each."""
    for start in range(0, len(data), size):
        yield_to_scheduler()
        yield data[start : start + size]


class _ChunkedGzip(gzip.GzipFile):
    """A GzipFile that works in chunks, which avoids a copy and yields to the scheduler."""

    def write(self, data: Any) -> int:
        view = pickle.PickleBuffer(data).raw()
        return sum(gzip.GzipFile.write(self, chunk) for chunk in iterate_chunks(view))

    def readinto(self, buffer: Any) -> int:
        return sum(
            gzip.GzipFile.readinto(self, chunk) for chunk in iterate_chunks(memoryview(buffer))
        )


class Compressed[Value]:
    """A compressed pickle. `value` is decompressed on demand, and shared while referenced."""

    def __init__(self, value: Value) -> None:
        file = io.BytesIO()
        with _ChunkedGzip(fileobj=file, mode="wb", compresslevel=1, mtime=0) as stream:
            pickle.dump(value, stream, protocol=5)
        self._data = file.getvalue()
        self.digest = hashlib.sha256(self._data).digest()
        self._value_ref: Callable[[], Value | None] = weakref.ref(value)
        _last_used.append(value)
        _instances.add(self)

    @property
    def value(self) -> Value:
        """The stored value, decompressed again only if it has been garbage collected."""
        value = self._value_ref()
        if value is None:
            value = pickle.load(_ChunkedGzip(fileobj=io.BytesIO(self._data)))
            self._value_ref = weakref.ref(value)
            _last_used.append(value)
        return value

    @property
    def nbytes(self) -> int:
        return len(self._data)


def count_compressed_bytes() -> int:
    """Return the total size of the live Compressed values, over all sessions."""
    return sum(instance.nbytes for instance in list(_instances))
