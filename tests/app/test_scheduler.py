import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from knnviz.analysis.cache import get_or_compute
from knnviz.app.scheduling import scheduler
from knnviz.app.scheduling.scheduler import Priority, TaskScheduler, is_teacher_task, postpone_task
from knnviz.cancellation.checkpoints import (
    JobCancelledError,
    wait_cooperatively,
    yield_to_scheduler,
)
from tests.app.waiting import return_false, simulate_work, wait_until


@pytest.fixture
def task_scheduler(monkeypatch):
    """A scheduler with a long yield timeout, so that a task runs only when another yields."""
    monkeypatch.setattr(scheduler, "_YIELD_TIMEOUT_SECONDS", 20)
    return TaskScheduler()


@pytest.fixture
def pool():
    with ThreadPoolExecutor(8) as pool:
        yield pool


def run_task(task_scheduler, delay, work, *args):
    with task_scheduler.schedule(delay):
        return work(*args)


def test_task_runs_until_it_yields_to_a_higher_priority(task_scheduler, pool):
    order = []
    with task_scheduler.schedule(30):
        pool.submit(run_task, task_scheduler, Priority.HIGH, order.append, "urgent")
        wait_until(lambda: task_scheduler.waiting_count == 1)
        order.append("first slice")
        yield_to_scheduler()
        order.append("second slice")
    assert order == ["first slice", "urgent", "second slice"]


def test_task_does_not_yield_to_a_lower_priority(task_scheduler, pool):
    order = []
    with task_scheduler.schedule(Priority.HIGH):
        later = pool.submit(run_task, task_scheduler, 30, order.append, "later")
        wait_until(lambda: task_scheduler.waiting_count == 1)
        yield_to_scheduler()
        order.append("second slice")
    later.result()
    assert order == ["second slice", "later"]


def test_earliest_deadline_runs_first(task_scheduler, pool):
    order = []
    with task_scheduler.schedule(Priority.HIGH):
        for delay in (20, 30, 10):
            pool.submit(run_task, task_scheduler, delay, order.append, delay)
        wait_until(lambda: task_scheduler.waiting_count == 3)
    wait_until(lambda: len(order) == 3)
    assert order == [10, 20, 30]


def run_teacher_task(task_scheduler, work, *args):
    with task_scheduler.schedule(Priority.LOW, is_teacher=True):
        return work(*args)


def test_teacher_task_starts_without_waiting_for_a_checkpoint(task_scheduler, pool):
    with task_scheduler.schedule(Priority.HIGH):
        assert pool.submit(run_teacher_task, task_scheduler, is_teacher_task).result(10)
        assert not is_teacher_task()


def test_teacher_task_outranks_an_overdue_task(task_scheduler, pool):
    order = []
    with task_scheduler.schedule(Priority.LOW, is_teacher=True):
        pool.submit(run_task, task_scheduler, -1000, order.append, "visitor")
        pool.submit(run_teacher_task, task_scheduler, order.append, "second teacher")
        wait_until(lambda: task_scheduler.waiting_count == 2)
        yield_to_scheduler()
        order.append("first teacher")
    wait_until(lambda: len(order) == 3)
    assert order == ["first teacher", "second teacher", "visitor"]


def test_long_teacher_task_does_not_starve_visitors(task_scheduler, pool, monkeypatch):
    monkeypatch.setattr(scheduler, "_TEACHER_PRIORITY_SECONDS", 0.1)
    done = threading.Event()
    with task_scheduler.schedule(Priority.HIGH, is_teacher=True):
        pool.submit(run_task, task_scheduler, Priority.HIGH, done.set)
        wait_until(lambda: yield_to_scheduler() or done.is_set(), timeout=10)
        assert done.is_set()


def test_postponed_task_lets_earlier_deadlines_run(task_scheduler, pool):
    order = []
    with task_scheduler.schedule(Priority.HIGH):
        pool.submit(run_task, task_scheduler, 10, order.append, "earlier")
        pool.submit(run_task, task_scheduler, 30, order.append, "later")
        wait_until(lambda: task_scheduler.waiting_count == 2)
        postpone_task(20)
        order.append("postponed")
    wait_until(lambda: len(order) == 3)
    assert order == ["earlier", "postponed", "later"]


def test_long_task_loses_priority(task_scheduler, pool):
    order = []
    with task_scheduler.schedule(Priority.HIGH):
        simulate_work(0.3)
        pool.submit(run_task, task_scheduler, Priority.HIGH, order.append, "new task")
        wait_until(lambda: task_scheduler.waiting_count == 1)
        yield_to_scheduler()
        assert order == ["new task"]


def test_waiting_task_releases_the_scheduler(task_scheduler, pool):
    done, deadline = threading.Event(), time.monotonic() + 10  # Before the yield timeout.
    with task_scheduler.schedule(Priority.HIGH):
        pool.submit(run_task, task_scheduler, Priority.LOW, done.set)
        wait_cooperatively(lambda timeout: done.wait(timeout) or time.monotonic() > deadline)
        assert done.is_set()


def test_waiting_does_not_raise_priority(task_scheduler, pool):
    order, done = [], threading.Event()
    with task_scheduler.schedule(Priority.LOW):
        threading.Timer(2 * Priority.LOW, done.set).start()
        wait_cooperatively(done.wait)
        pool.submit(run_task, task_scheduler, Priority.HIGH, order.append, "new task")
        wait_until(lambda: task_scheduler.waiting_count == 1)
        yield_to_scheduler()
        assert order == ["new task"]


def test_next_task_starts_after_the_yield_timeout(pool):
    task_scheduler, done = TaskScheduler(), threading.Event()
    with task_scheduler.schedule(Priority.LOW):
        pool.submit(run_task, task_scheduler, Priority.HIGH, done.set)
        assert done.wait(20)


def test_task_is_not_canceled_in_its_grace_period(task_scheduler, monkeypatch):
    monkeypatch.setattr(scheduler, "_CANCEL_GRACE_SECONDS", 20)
    with task_scheduler.schedule(Priority.HIGH, return_false):
        assert simulate_work(0.02) == "finished"


def test_long_task_is_canceled_once_unneeded(task_scheduler):
    canceled = threading.Event()
    with task_scheduler.schedule(Priority.HIGH, lambda: not canceled.is_set()):
        simulate_work(0.2)
        canceled.set()
        with pytest.raises(JobCancelledError):
            yield_to_scheduler()


def test_waiting_task_can_be_canceled(task_scheduler):
    deadline = time.monotonic() + 10
    with pytest.raises(JobCancelledError), task_scheduler.schedule(Priority.HIGH, return_false):
        wait_cooperatively(lambda seconds: time.sleep(seconds) or time.monotonic() > deadline)


def test_canceled_task_is_dequeued(pool):
    task_scheduler, canceled, dequeued = TaskScheduler(), threading.Event(), threading.Event()

    def run_urgent_task():
        canceled.set()
        wait_until(lambda: yield_to_scheduler() or dequeued.is_set(), timeout=10)
        return task_scheduler.waiting_count

    with (
        pytest.raises(JobCancelledError),
        task_scheduler.schedule(30, lambda: not canceled.is_set()),
    ):
        other = pool.submit(run_task, task_scheduler, -1000, run_urgent_task)
        simulate_work(5)
    dequeued.set()
    assert other.result() == 0


def test_nested_task_has_its_own_cancellation(task_scheduler):
    with task_scheduler.schedule(Priority.HIGH, return_false):
        with task_scheduler.schedule(Priority.HIGH):
            assert simulate_work(0.2) == "finished"
        with pytest.raises(JobCancelledError):
            yield_to_scheduler()
    with task_scheduler.schedule(Priority.HIGH):
        with pytest.raises(JobCancelledError), task_scheduler.schedule(Priority.HIGH, return_false):
            simulate_work(5)
        assert simulate_work(0.02) == "finished"


def test_concurrent_requests_compute_a_cached_result_once(task_scheduler, pool):
    calls, barrier = [], threading.Barrier(8)

    def compute():
        calls.append(1)
        return simulate_work(0.2)

    def request_result(_):
        barrier.wait()
        return run_task(task_scheduler, Priority.HIGH, get_or_compute, "shared", compute)

    assert list(pool.map(request_result, range(8))) == ["finished"] * 8
    assert len(calls) == 1


def test_waiter_recomputes_a_canceled_result(task_scheduler, pool):
    calls, others = [], []

    def compute():
        calls.append(1)
        return simulate_work(0.05)

    def compute_until_canceled():
        others.extend(
            pool.submit(
                run_task, task_scheduler, Priority.HIGH, get_or_compute, "canceled", compute
            )
            for _ in "ab"
        )
        simulate_work(5)

    with pytest.raises(JobCancelledError), task_scheduler.schedule(Priority.LOW, return_false):
        get_or_compute("canceled", compute_until_canceled)
    assert [other.result() for other in others] == ["finished"] * 2
    assert len(calls) == 1
