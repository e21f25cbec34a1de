"""Limits a process to a fraction of one core, as a container's CPU quota does. Linux only."""

import multiprocessing
import os
import signal
import time
from contextlib import contextmanager

PERIOD_SECONDS = 0.1  # The kernel's default.


@contextmanager
def limit_cpu(pid, core_fraction):
    """During the block, suspend `pid` whenever it has used `core_fraction` of a period."""
    if core_fraction >= 1:
        yield
        return
    limiter = multiprocessing.Process(target=enforce_quota, args=(pid, core_fraction), daemon=True)
    limiter.start()
    try:
        yield
    finally:
        limiter.kill(), limiter.join()
        os.kill(pid, signal.SIGCONT)


def enforce_quota(pid, core_fraction):
    clock = (~pid << 3) | 2  # The result of clock_getcpuclockid(pid), which Python lacks.
    quota, overrun = core_fraction * PERIOD_SECONDS, 0
    while True:
        end_time = time.monotonic() + PERIOD_SECONDS
        max_cpu_seconds = time.clock_gettime(clock) + quota - overrun
        while (seconds_left := end_time - time.monotonic()) > 0:
            if (quota_left := max_cpu_seconds - time.clock_gettime(clock)) > 0.001:
                time.sleep(min(quota_left, seconds_left))
            else:
                os.kill(pid, signal.SIGSTOP)
                time.sleep(seconds_left)
                os.kill(pid, signal.SIGCONT)
        overrun = max(time.clock_gettime(clock) - max_cpu_seconds, 0)
