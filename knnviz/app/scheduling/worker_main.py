"""The worker process's entry point: runs each incoming job as a scheduled task."""

import os
import pickle
import signal
import threading
import time
from contextlib import suppress
from functools import partial

from knnviz.app.scheduling.channel import HANDSHAKE, HEARTBEAT_SECONDS, Channel, Message
from knnviz.app.scheduling.priority_executor import PriorityExecutor
from knnviz.app.scheduling.process_tuning import tune_process
from knnviz.app.scheduling.scheduler import schedule_task
from knnviz.cancellation.checkpoints import JobCancelledError

_active_job_ids: set[int] = set()


def main() -> None:
    """Run and cancel jobs as the server requests, until it closes the channel."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # It exits when the server closes the pipe.
    channel = _open_channel()
    import knnviz.board.frame_contents  # noqa: F401  Preloaded for the first job.

    tune_process()
    channel.send(Message("ready"))
    threading.Thread(target=_send_heartbeats, args=[channel], daemon=True).start()
    executor = PriorityExecutor()
    for message in channel:
        if message.kind == "run":
            _active_job_ids.add(message.job_id)
            executor.submit(partial(_run_job, channel, message), message.delay)
        else:
            _active_job_ids.discard(message.job_id)


def _open_channel() -> Channel:
    """Return a channel on stdin and stdout, and redirect later prints to the server's log."""
    reader, writer = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    writer.write(HANDSHAKE)
    return Channel(reader, writer)


def _send_heartbeats(channel: Channel) -> None:
    while True:
        channel.send(Message("alive"))
        time.sleep(HEARTBEAT_SECONDS)


def _run_job(channel: Channel, message: Message, delay: float) -> None:
    """Run the job in `message`, and send its pickled result, or b"" if it fails."""
    payload = b""
    # No error is sent: the server runs the job again, and so gets the error with its traceback.
    with suppress(BaseException):
        work, args = pickle.loads(message.payload)
        with schedule_task(delay, is_needed=lambda: message.job_id in _active_job_ids):
            if message.job_id not in _active_job_ids:  # Canceled while it was queued.
                raise JobCancelledError
            result = work(*args)
        payload = pickle.dumps(result, pickle.HIGHEST_PROTOCOL)
    _active_job_ids.discard(message.job_id)
    channel.send(Message("done", message.job_id, payload))


if __name__ == "__main__":
    main()
    os._exit(0)  # Without waiting for running jobs.
