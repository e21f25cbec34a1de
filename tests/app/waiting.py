import time

from knnviz.cancellation.checkpoints import yield_to_scheduler


def wait_until(predicate, timeout=60):
    deadline = time.monotonic() + timeout
    while not predicate():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def simulate_work(seconds):
    """Simulate a long task that yields every 2 ms."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        yield_to_scheduler()
        time.sleep(0.002)
    return "finished"


def return_false():
    return False
