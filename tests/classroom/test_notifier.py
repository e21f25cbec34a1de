import asyncio
from concurrent.futures import ThreadPoolExecutor

from knnviz.classroom.notifier import WAKE_BATCH_SIZE, ChangeNotifier


def run_in_new_loop(coroutine):
    with ThreadPoolExecutor() as pool:  # A browser test may have left a loop on this thread.
        return pool.submit(asyncio.run, coroutine).result()


def test_other_work_runs_between_batches_of_waiters():
    notifier, changes, woken = ChangeNotifier(), [], []

    async def wait_for_change(index):
        await notifier.wait_until(lambda: bool(changes), 20)
        woken.append(index)

    async def count_woken_per_iteration():
        tasks = [asyncio.create_task(wait_for_change(index)) for index in range(100)]
        await asyncio.sleep(0)
        changes.append(1)
        delivery, counts = notifier.notify_all(), []
        while not delivery.done():
            await asyncio.sleep(0)
            counts.append(len(woken))
        assert all(task.done() for task in tasks)
        return counts

    counts = run_in_new_loop(count_woken_per_iteration())
    assert set(counts) - {0} == set(range(WAKE_BATCH_SIZE, 101, WAKE_BATCH_SIZE))
    assert woken == list(range(100))


def test_a_change_during_the_check_is_not_lost():
    notifier, checks = ChangeNotifier(), []

    def has_changed():
        checks.append(1)
        if len(checks) == 1:
            notifier.notify_all()
        return len(checks) > 1

    run_in_new_loop(notifier.wait_until(has_changed, 20))
    assert len(checks) == 2


def test_a_timeout_leaves_no_waiter():
    notifier = ChangeNotifier()

    async def notify_after_timeout():
        await notifier.wait_until(lambda: False, 0.01)
        return notifier.notify_all().done()

    assert run_in_new_loop(notify_after_timeout())
