import threading
from queue import Queue

from knnviz.app.scheduling import priority_executor
from knnviz.app.scheduling.priority_executor import PriorityExecutor


def test_short_jobs_share_a_thread_and_run_in_deadline_order(monkeypatch):
    monkeypatch.setattr(priority_executor, "_LONG_JOB_SECONDS", 60)
    executor, may_finish, results = PriorityExecutor(), threading.Event(), Queue()
    executor.submit(lambda _: may_finish.wait(10), -100)
    for delay in (200, 0, 100):
        executor.submit(
            lambda _, delay=delay: results.put((delay, threading.current_thread())), delay
        )
    may_finish.set()
    delays, threads = zip(*(results.get(timeout=10) for _ in range(3)), strict=True)
    assert delays == (0, 100, 200) and len(set(threads)) == 1


def test_blocking_jobs_delay_no_other_and_their_threads_exit():
    executor, may_finish, threads = PriorityExecutor(), threading.Event(), Queue()
    for _ in range(3):
        executor.submit(lambda _: threads.put(threading.current_thread()) or may_finish.wait(30), 0)
    blocked = [threads.get(timeout=10) for _ in range(3)]
    may_finish.set()
    for thread in blocked[:2]:
        thread.join(10)
        assert not thread.is_alive()
