"""A second process for the board's math, since one Python process can use only one core.

Jobs and their results are pickled over the worker's standard streams. `multiprocessing` is
unsuitable: it starts by running `__main__` again, which under Streamlit is the page.
"""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from knnviz.app.scheduling.channel import HANDSHAKE, HEARTBEAT_SECONDS, Channel, Message
from knnviz.app.scheduling.process_tuning import count_usable_cores
from knnviz.app.scheduling.scheduler import is_teacher_task
from knnviz.cancellation.checkpoints import wait_cooperatively

# Missed heartbeats are counted, not timed, so a system suspend doesn't kill the worker.
_MAX_MISSED_HEARTBEATS = 6
_MAX_STARTUP_HEARTBEATS = 240


@dataclass
class _Reply:
    payload: bytes = b""
    arrived: threading.Event = field(default_factory=threading.Event)


class Worker:
    """The server's handle on the worker process.

    A job that the process fails to answer, for any reason, runs in the server instead. So a job may
    run twice, and must have no side effects.
    """

    def __init__(self) -> None:
        self.process: subprocess.Popen[bytes] | None = None
        self._channel: Channel | None = None
        self._pending: dict[int, _Reply] = {}
        self._job_ids = count()
        self._lock = threading.Lock()
        self._is_started = False
        self._heartbeats_left = 0

    @property
    def is_ready(self) -> bool:
        return self._channel is not None

    @property
    def pending_count(self) -> int:
        return len(self._pending)

    def start(self) -> None:
        """Start the process in the background, unless it has started or there is only one core."""
        with self._lock:
            if not self._is_started:
                self._is_started = True
                if (
                    count_usable_cores() > 1
                ):  # On one core, a second process would only take memory.
                    threading.Thread(target=self._supervise_process, daemon=True).start()

    def run[Result](self, delay: float, work: Callable[..., Result], *args: Any) -> Result:
        """Return `work(*args)`, computed in the worker with a deadline `delay` seconds from now.

        Canceling the calling task cancels the job in the worker too. A teacher's job stays in the
        server, where it outranks all others.
        """
        if not is_teacher_task() and (payload := self._request_result((work, args), delay)):
            with suppress(Exception):  # Loading a pickle can raise anything.
                return pickle.loads(payload)
        return work(*args)

    def _request_result(self, job: object, delay: float) -> bytes:
        """Send `job` to the worker, and return its pickled result, or b"" on any failure."""
        job_id, reply = next(self._job_ids), _Reply()
        self._pending[job_id] = reply  # First, so that the process's exit always releases it.
        try:
            if not (channel := self._channel) or not (payload := _try_pickle(job)):
                return b""
            channel.send(Message("run", job_id, payload, float(delay)))
            try:
                wait_cooperatively(reply.arrived.wait)
            except BaseException:
                channel.send(Message("cancel", job_id))
                raise
            return reply.payload
        finally:
            del self._pending[job_id]

    def _supervise_process(self) -> None:
        """Run the process. Restart it immediately if it hangs, and on demand if it exits."""
        while True:
            self._heartbeats_left = _MAX_STARTUP_HEARTBEATS
            process = self.process = _launch_process()
            watchdog = threading.Thread(
                target=self._kill_if_unresponsive, args=[process], daemon=True
            )
            watchdog.start()
            was_ready = self._receive_replies(process)
            has_hung = self._heartbeats_left <= 0
            watchdog.join()
            if not has_hung:
                self._is_started = not was_ready  # A failed startup is not retried.
                return

    def _receive_replies(self, process: subprocess.Popen[bytes]) -> bool:
        """Dispatch replies until `process` exits, and return whether it ever became ready."""
        assert process.stdout and process.stdin
        channel = Channel(process.stdout, process.stdin)
        try:
            for line in process.stdout:
                if line.endswith(HANDSHAKE):
                    break
            for message in channel:
                self._heartbeats_left = _MAX_MISSED_HEARTBEATS
                if message.kind == "ready":
                    self._channel = channel
                elif reply := self._pending.get(message.job_id):
                    reply.payload = message.payload
                    reply.arrived.set()
            return self.is_ready
        finally:
            self._channel = None
            for reply in self._pending.copy().values():
                reply.arrived.set()
            process.kill()
            process.wait()
            channel.close()

    def _kill_if_unresponsive(self, process: subprocess.Popen[bytes]) -> None:
        """Kill `process` once its heartbeats stop, which also unblocks writers to a full pipe."""
        while process.poll() is None:
            self._heartbeats_left -= 1
            if self._heartbeats_left <= 0:
                process.kill()
            time.sleep(HEARTBEAT_SECONDS)


def _launch_process() -> subprocess.Popen[bytes]:
    command = [sys.executable, "-P", "-m", "knnviz.app.scheduling.worker_main"]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    pipe = subprocess.PIPE
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment)


def _try_pickle(job: object) -> bytes:
    """Return `job` as a pickle, or b"" if it cannot be pickled."""
    try:
        return pickle.dumps(job, pickle.HIGHEST_PROTOCOL)
    except Exception:  # The exception's type depends on the object.
        return b""


worker = Worker()
