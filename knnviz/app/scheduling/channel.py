"""The messages between the server and its worker process, and the pipes that carry them."""

import pickle
import threading
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Literal, NamedTuple

# The worker sends this first. Any earlier output was printed during Python's startup.
HANDSHAKE = b"knnviz worker\n"
HEARTBEAT_SECONDS = 0.25


class Message(NamedTuple):
    kind: Literal["run", "cancel", "ready", "alive", "done"]
    job_id: int = -1
    # The job or its result. Pickled separately, so a failure to load affects no other message.
    # It is empty if the job failed.
    payload: bytes = b""
    delay: float = 0  # Seconds until the job's deadline.


class Channel:
    """One end of the pipes. If the other process exits, iteration ends and `send` does nothing."""

    def __init__(self, reader: IO[bytes], writer: IO[bytes]) -> None:
        self._reader, self._writer, self._lock = reader, writer, threading.Lock()

    def send(self, message: Message) -> None:
        # A broken pipe is a plain OSError on Windows, and a closed one is a ValueError.
        with self._lock, suppress(OSError, ValueError):
            self._writer.write(pickle.dumps(message))
            self._writer.flush()

    def __iter__(self) -> Iterator[Message]:
        """Yield the incoming messages until the other process exits."""
        with suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                yield pickle.load(self._reader)

    def close(self) -> None:
        self._reader.close()
        with self._lock, suppress(OSError):
            self._writer.close()
