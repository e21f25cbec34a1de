"""Timing and printing. Every figure is a ratio to a peer that is timed in the same run."""

import statistics
import time
import tracemalloc


def measure_seconds(work, budget=0.5):
    """Return the median duration of as many runs as fit `budget` seconds, and at least one."""
    times = []
    while sum(times) < budget and len(times) < 25:
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def measure_peak_megabytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def format_ms(value):
    return f"{value * 1000:,.{1 if value < 0.1 else 0}f} ms"


def print_header(*titles):
    print()
    print_row(*titles)
    print_row(*["---"] * len(titles))


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)
