import os
import threading
from concurrent.futures import Future, ThreadPoolExecutor

import pytest

from knnviz.app.scheduling import jobs, scheduler
from knnviz.app.scheduling.admission_queue import AdmissionQueue
from knnviz.app.scheduling.scheduler import Priority
from knnviz.app.state import uploads
from knnviz.cancellation.checkpoints import yield_to_scheduler
from knnviz.data.compressed import count_compressed_bytes
from tests.app.waiting import wait_until


class RunStoppedError(Exception):
    pass


def stop_run(job):
    raise RunStoppedError


def test_job_outlives_its_script_run():
    starts, may_finish = [], threading.Event()

    def work(progress):
        starts.append(1)
        return may_finish.wait(20)

    with pytest.raises(RunStoppedError):
        jobs.run_job("outlasts", work, None, stop_run)
    assert jobs.run_job("outlasts", work, None, lambda job: may_finish.set())
    assert len(starts) == 1


def test_unpolled_job_is_canceled(monkeypatch):
    monkeypatch.setattr(jobs, "_POLL_TIMEOUT_SECONDS", 0.05)
    stopped = threading.Event()

    def work(progress):
        try:
            while not stopped.wait(0.01):
                yield_to_scheduler()
        finally:
            stopped.set()

    with pytest.raises(RunStoppedError):
        jobs.run_job("unwanted", work, None, stop_run)
    assert stopped.wait(20)


def test_job_reports_its_position_and_a_cache_hit_skips_the_queue():
    queue, is_running, may_finish = AdmissionQueue(), threading.Event(), threading.Event()

    def run_first(progress):
        progress(0)
        is_running.set()
        return may_finish.wait(20)

    def run_second(progress):
        progress(0)
        return may_finish.is_set()

    with ThreadPoolExecutor() as pool:
        running = pool.submit(jobs.run_job, "first", run_first, queue, lambda job: None)
        assert is_running.wait(20)
        assert jobs.run_job("stored", lambda _: may_finish.is_set(), queue, id) is False
        assert jobs.run_job(
            "second", run_second, queue, lambda job: job.queue_position == 1 and may_finish.set()
        )
        assert running.result()


def test_large_upload_is_rejected_until_memory_is_freed(monkeypatch):
    monkeypatch.setattr(uploads, "_MAX_TOTAL_BYTES", count_compressed_bytes() + 4_000_000)
    retained = [uploads.Upload(os.urandom(1_000_000)) for _ in range(2)]
    with pytest.raises(ValueError, match="server is full"):
        uploads.Upload(os.urandom(1_000_000))
    assert uploads.Upload(b"a,b\n1,2\n").size == 8
    retained.pop()
    assert uploads.Upload(os.urandom(1_000_000)).is_large


def test_prefetch_runs_in_the_background_and_one_at_a_time(monkeypatch):
    monkeypatch.setattr(jobs, "_prefetch_lock", threading.Lock())
    calls, may_finish = [], threading.Event()
    jobs.prefetch_result(lambda: calls.append(may_finish.wait(20)))
    jobs.prefetch_result(lambda: calls.append("second"))
    may_finish.set()
    assert jobs._prefetch_lock.acquire(timeout=20) and calls == [True]


def test_visitors_are_paused_until_a_broadcast_is_delivered(monkeypatch):
    for name in ("_YIELD_TIMEOUT_SECONDS", "_TEACHER_PRIORITY_SECONDS"):
        monkeypatch.setattr(scheduler, name, 20)
    monkeypatch.setattr(jobs, "_MAX_PAUSE_SECONDS", 20)
    delivery = Future()
    with scheduler.schedule_task(Priority.LOW, is_teacher=True):
        jobs.pause_visitors_until(delivery)
        wait_until(lambda: scheduler.task_scheduler.waiting_count)
    threading.Timer(0.1, delivery.set_result, [None]).start()
    with scheduler.schedule_task(Priority.HIGH):
        assert delivery.done()


def test_a_teachers_job_has_a_teachers_priority():
    def run_job():
        return jobs.run_job(object(), lambda _: scheduler.is_teacher_task(), None, lambda _: None)

    with scheduler.schedule_task(Priority.LOW, is_teacher=True):
        assert run_job()
    assert not run_job()
