import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import pytest

from knnviz.app.scheduling import scheduler
from knnviz.app.scheduling.admission_queue import AdmissionQueue
from knnviz.app.scheduling.scheduler import Priority, TaskScheduler
from knnviz.cancellation.checkpoints import JobCancelledError
from tests.app.waiting import return_false, wait_until


def fail_if_queued(jobs_ahead):
    pytest.fail(f"Waited behind {jobs_ahead} jobs.")


@pytest.mark.parametrize("is_scheduled", [False, True])
def test_jobs_run_in_fifo_order_and_report_their_positions(is_scheduled):
    queue, task_scheduler, admitted = AdmissionQueue(), TaskScheduler(), []
    positions, may_finish = [[], [], []], [threading.Event() for _ in range(3)]

    def run_job(index):
        with (
            task_scheduler.schedule(Priority.HIGH) if is_scheduled else nullcontext(),
            queue.admit(positions[index].append),
        ):
            admitted.append(index)
            may_finish[index].wait(20)

    with ThreadPoolExecutor() as pool:
        with queue.admit(fail_if_queued):
            for index in range(3):
                pool.submit(run_job, index)
                wait_until(positions[index].__len__)
            assert admitted == []
        wait_until(lambda: admitted == [0] and positions == [[1], [2, 1], [3, 2]])
        may_finish[0].set()
        wait_until(lambda: admitted == [0, 1] and positions == [[1], [2, 1], [3, 2, 1]])
        may_finish[1].set()
        may_finish[2].set()
    assert admitted == [0, 1, 2] and len(queue) == 0


def test_teacher_job_is_admitted_before_waiting_jobs():
    queue, task_scheduler, admitted = AdmissionQueue(), TaskScheduler(), []

    def run_job(name):
        task = task_scheduler.schedule(Priority.LOW, is_teacher=name == "teacher")
        with task, queue.admit(lambda position: None):
            admitted.append(name)

    with ThreadPoolExecutor() as pool, queue.admit(fail_if_queued):
        for count, name in enumerate(["first", "second", "teacher"], 2):
            pool.submit(run_job, name)
            wait_until(lambda count=count: len(queue) == count)
    assert admitted == ["teacher", "first", "second"]


def test_admit_is_reentrant():
    queue = AdmissionQueue()
    with queue.admit(fail_if_queued):
        with queue.admit(fail_if_queued):
            assert len(queue) == 1
        assert len(queue) == 1
    assert len(queue) == 0


def test_queued_job_releases_the_scheduler(monkeypatch):
    monkeypatch.setattr(scheduler, "_YIELD_TIMEOUT_SECONDS", 20)
    queue, task_scheduler, positions = AdmissionQueue(), TaskScheduler(), []

    def run_job():
        with task_scheduler.schedule(Priority.HIGH), queue.admit(positions.append):
            return "admitted"

    with ThreadPoolExecutor() as pool, queue.admit(fail_if_queued):
        waiting = pool.submit(run_job)
        wait_until(lambda: positions)
        assert pool.submit(task_scheduler.schedule(Priority.HIGH)(int), "7").result(timeout=10) == 7
    assert waiting.result() == "admitted"


def raise_overflow(jobs_ahead):
    raise OverflowError(jobs_ahead)


@pytest.mark.parametrize(
    ("report", "error"), [(raise_overflow, OverflowError), (int, JobCancelledError)]
)
def test_job_is_dequeued_on_callback_error_or_cancellation(report, error):
    queue = AdmissionQueue()

    def run_job():
        with TaskScheduler().schedule(Priority.HIGH, return_false), queue.admit(report):
            pytest.fail("Admitted.")

    with ThreadPoolExecutor() as pool, queue.admit(fail_if_queued):
        with pytest.raises(error):
            pool.submit(run_job).result(timeout=10)
        assert len(queue) == 1


def test_failed_job_is_dequeued():
    queue = AdmissionQueue()
    with pytest.raises(ZeroDivisionError), queue.admit(fail_if_queued):
        divmod(1, 0)
    assert len(queue) == 0
