import asyncio
import errno
import io
import os
import pickle
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import psutil
import pytest

from knnviz.app.scheduling import process_tuning, worker_main
from knnviz.app.scheduling.channel import Channel, Message
from knnviz.app.scheduling.scheduler import Priority, TaskScheduler
from knnviz.app.scheduling.worker import Worker
from knnviz.board.frame_contents import build_contents
from knnviz.cancellation.checkpoints import JobCancelledError
from knnviz.scene import edits
from tests.app.waiting import simulate_work, wait_until
from tests.benchmarks.classroom import connect_students, simulate_lecture
from tests.scenes import generate_scene
from tests.server import Server


def get_worker_pid(worker):
    """Return the worker's PID. On Windows, a virtual environment's Python is only a launcher."""
    process = psutil.Process(worker.process.pid)
    return [process, *process.children()][-1].pid


@pytest.fixture
def worker(monkeypatch):
    monkeypatch.setattr("knnviz.app.scheduling.worker.count_usable_cores", lambda: 2)
    worker = Worker()
    worker.start()
    wait_until(lambda: worker.is_ready)
    yield worker
    worker.process.kill()


def test_jobs_run_locally_until_the_worker_is_ready(worker):
    assert Worker().run(Priority.HIGH, os.getpid) == os.getpid()
    assert worker.run(Priority.HIGH, os.getpid) == get_worker_pid(worker)


def test_concurrent_jobs_get_their_own_results(worker):
    scenes = [edits.set_model(generate_scene(seed=k), k=k) for k in range(1, 25)]
    with ThreadPoolExecutor(12) as pool:
        frames = pool.map(
            lambda scene: worker.run(Priority.HIGH, build_contents, scene, 128, True)[0], scenes
        )
    assert list(frames) == [build_contents(scene, 128, True)[0] for scene in scenes]


def test_error_reaches_the_caller_and_the_worker_survives(worker):
    with pytest.raises(ValueError, match="invalid literal"):
        worker.run(Priority.HIGH, int, "x")
    assert worker.run(Priority.HIGH, os.getpid) == get_worker_pid(worker)


def exit_unless_in_process(pid):
    return "done here" if os.getpid() == pid else os._exit(1)


def test_a_killed_worker_loses_no_job_and_starts_again(worker):
    assert worker.run(Priority.HIGH, exit_unless_in_process, os.getpid()) == "done here"
    wait_until(lambda: worker.start() or worker.is_ready)
    assert worker.run(Priority.HIGH, os.getpid) == get_worker_pid(worker)


def get_pid(*_):
    return os.getpid()


@pytest.mark.parametrize("size", [0, 5_000_000], ids=["a small job", "a job that fills the pipe"])
def test_a_stopped_worker_loses_no_job_and_is_replaced(worker, size):
    process, stopped = worker.process, psutil.Process(get_worker_pid(worker))
    stopped.suspend()
    with ThreadPoolExecutor() as pool:
        jobs = [pool.submit(worker.run, Priority.HIGH, get_pid, bytes(size)) for _ in range(3)]
        try:
            assert [job.result(timeout=60) for job in jobs] == [os.getpid()] * 3
        finally:
            process.kill()  # Or a failure would leave the pool waiting.
    wait_until(lambda: worker.is_ready)
    assert worker.run(Priority.HIGH, os.getpid) == get_worker_pid(worker) != stopped.pid
    assert not stopped.is_running()


def hang_unless_in_process(pid):
    # One call into C, which holds the GIL.
    return "done here" if os.getpid() == pid else sum(range(10**15))


def test_a_hung_worker_is_killed_and_loses_no_job(worker):
    process = worker.process
    with ThreadPoolExecutor() as pool:
        job = pool.submit(worker.run, Priority.HIGH, hang_unless_in_process, os.getpid())
        try:
            assert job.result(timeout=60) == "done here"
            wait_until(lambda: process.poll() is not None)
        finally:
            process.kill()  # Or a failure would leave the pool waiting.
    wait_until(lambda: worker.is_ready)


def compute_without_yielding(seconds):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        pass
    return os.getpid()


def test_busy_worker_is_not_killed(worker):
    original_pid = get_worker_pid(worker)
    assert worker.run(Priority.HIGH, compute_without_yielding, 4) == original_pid


def work_until_canceled(started, stopped):
    started.touch()
    try:
        simulate_work(30)
    except JobCancelledError:
        stopped.write_text(str(os.getpid()))


def test_cancellation_reaches_the_worker(worker, tmp_path):
    started, stopped = tmp_path / "started", tmp_path / "stopped"
    with (
        pytest.raises(JobCancelledError),
        TaskScheduler().schedule(Priority.HIGH, lambda: not started.exists()),
    ):
        worker.run(Priority.HIGH, work_until_canceled, started, stopped)
    wait_until(lambda: stopped.exists() and stopped.read_text() == str(get_worker_pid(worker)), 10)
    assert worker.pending_count == 0


class UnloadableError(Exception):
    """It pickles, but loading calls it with one argument too few."""

    def __init__(self, row, column):
        super().__init__(f"{row}, {column}")


class UnpicklableError(Exception):
    def __init__(self, *_):
        self.lock = threading.Lock()


def raise_error(error):
    raise error(1, 2)


@pytest.mark.parametrize("error", [UnloadableError, UnpicklableError])
def test_unpicklable_job_runs_locally_and_the_worker_survives(worker, error):
    original_pid = get_worker_pid(worker)
    with pytest.raises(error):
        worker.run(Priority.HIGH, raise_error, error)
    assert isinstance(worker.run(Priority.HIGH, error, 1, 2), error)
    assert worker.run(Priority.HIGH, get_pid, error(1, 2)) == os.getpid()
    assert worker.run(Priority.HIGH, os.getpid) == original_pid


def write_to_stdout():
    print("from Python", flush=True)
    os.write(1, b"as from C\x80")
    return os.getpid()


def test_stdout_output_does_not_corrupt_the_channel(request, monkeypatch, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import os\nos.write(1, b'at start\\n\\x80no line end')\nprint('buffered')\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    worker = request.getfixturevalue("worker")
    original_pid = get_worker_pid(worker)
    assert [worker.run(Priority.HIGH, write_to_stdout) for _ in range(3)] == [original_pid] * 3


class BrokenWindowsPipe(io.RawIOBase):
    def write(self, _):
        raise OSError(errno.EINVAL, "Invalid argument")

    readinto = write


def test_broken_pipe_on_windows_ends_iteration():
    channel = Channel(BrokenWindowsPipe(), BrokenWindowsPipe())
    channel.send(Message("alive"))
    assert list(channel) == []


def test_worker_imports_no_streamlit_and_exits_with_the_server(worker):
    assert not worker.run(Priority.HIGH, eval, "'streamlit' in __import__('sys').modules")
    process = psutil.Process(get_worker_pid(worker))
    worker.process.stdin.close()
    wait_until(lambda: not process.is_running())


@pytest.mark.slow
def test_a_class_starts_the_worker_and_loses_no_edit():
    async def simulate_class(server):
        async with connect_students(
            server, 30
        ) as students:  # On exit, it checks each student's points.
            await simulate_lecture(students, period=1, seconds=4)

    with Server() as server:
        asyncio.run(simulate_class(server))
        assert len(psutil.Process(server.process.pid).children()) == 1
        assert "Traceback" not in server.read_log()


@pytest.mark.parametrize(
    ("files", "should_start"),
    [
        ({"cpu.max": "100000 100000"}, False),
        ({"cpu.max": "150000 100000"}, True),
        ({"cpu.max": "max 100000"}, True),
        ({"cpu/cpu.cfs_quota_us": "50000", "cpu/cpu.cfs_period_us": "100000"}, False),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, True),
    ],
)
def test_no_worker_starts_on_one_core(files, should_start, tmp_path, monkeypatch):
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(f"{text}\n")
    monkeypatch.setattr(process_tuning, "_CGROUP_DIRECTORY", tmp_path)
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(16), raising=False)
    monkeypatch.setattr("os.cpu_count", lambda: 16)
    monkeypatch.setattr("threading.Thread", thread := mock.Mock())
    Worker().start()
    assert thread.called == should_start


def test_job_that_was_canceled_in_the_queue_does_not_start(tmp_path):
    replies, marker = [], tmp_path / "started"
    message = Message("run", 7, pickle.dumps((Path.touch, (marker,))))
    worker_main._run_job(SimpleNamespace(send=replies.append), message, 0)
    assert replies == [Message("done", 7, b"")] and not marker.exists()
