"""A lecture to a full hall, on one core or less: python -m tests.benchmarks.lecture [CORES ...]

The server has the first core, and the clients have the others. Linux only.
"""

import asyncio
import os
import random
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from types import SimpleNamespace

import numpy as np

from knnviz.classroom.registry import derive_join_code
from tests.benchmarks.classroom import measure_megabytes
from tests.benchmarks.cpu_quota import limit_cpu
from tests.benchmarks.hall import Hall, record_static_paths
from tests.benchmarks.phones import ROUND_TRIP_SECONDS, watch_counts
from tests.benchmarks.student import Student
from tests.benchmarks.timing import format_ms, print_header, print_row
from tests.relay import Relay
from tests.server import Server

PHONE_COUNT, EDITOR_COUNT, ARRIVAL_SECONDS = 1000, 100, 10
FIRST_STEP = "lesson=vote&step=ties"
PRESS_COUNT, PRESS_INTERVAL_SECONDS = 22, 2
FIGURE_PRESS_INDEX = 7  # It reveals the board of k = 1 on 100 points, whose figure the hall opens.


class Teacher:
    async def start_class(self, port, query=FIRST_STEP):
        self.tab = await Student(random.Random(0)).open(port, "lessons", query)
        await self.tab.press("Start a class")
        self.key = self.tab.frame["classKey"]
        self.code, self.revealed_scene = derive_join_code(self.key), None
        return self

    async def advance_slide(self):
        """Reveal the answer, or go to the next slide. Return the seconds until all of it is in."""
        start_time = time.monotonic()
        frame = self.tab.frame
        is_voting = frame["hasPoll"] and frame["scene"] != self.revealed_scene
        self.revealed_scene = frame["scene"] if is_voting else self.revealed_scene
        await self.tab.edit({"type": "reveal" if is_voting else "forward"})
        await self.tab.wait_until_idle()
        return time.monotonic() - start_time


def run_hall(port, code, static_paths, press_times):
    """Run the hall, in a process of its own so that its work doesn't delay the teacher's timer."""

    async def run_phones():
        hall = Hall(SimpleNamespace(port=port), code, static_paths, PHONE_COUNT, ARRIVAL_SECONDS)
        await asyncio.sleep(press_times[0] - time.monotonic())
        await hall.join()
        seconds_left = press_times[FIGURE_PRESS_INDEX] - time.monotonic()
        assert seconds_left > 0, "The phones joined after the figure's reveal."
        await asyncio.sleep(seconds_left)
        await hall.explore(EDITOR_COUNT, press_times[-1])
        await hall.leave()
        return hall.timings

    return asyncio.run(run_phones())


async def run_lecture(server, static_paths=None):
    """Return each press's time and duration, the hall's timings, and the peak memory.

    The phones start to join at the first press. Without `static_paths`, there is no hall.
    """
    with Relay(server, ROUND_TRIP_SECONDS) as relay, ProcessPoolExecutor(1) as executor:
        teacher = await Teacher().start_class(relay.port)
        watching = asyncio.create_task(watch_counts(server.port, teacher.key, lambda _: None))
        await asyncio.wrap_future(hall := executor.submit(int))  # Starts the hall's process.
        press_times = time.monotonic() + 1 + PRESS_INTERVAL_SECONDS * np.arange(PRESS_COUNT + 1)
        if static_paths:
            hall = executor.submit(run_hall, server.port, teacher.code, static_paths, press_times)

        async def press_keys():
            presses = []
            for press_time in press_times[:-1]:
                await asyncio.sleep(press_time - time.monotonic())
                presses.append((time.monotonic(), await teacher.advance_slide()))
            return presses

        pressing, megabytes = asyncio.create_task(press_keys()), 0
        while not (pressing.done() and hall.done()):
            megabytes = max(megabytes, measure_megabytes(server))
            await asyncio.sleep(0.2)
        watching.cancel()
        await teacher.tab.socket.close()
        return np.array(pressing.result()), hall.result(), megabytes


def compute_step_seconds(press_times, views):
    """Return the seconds from each press until all phones that had joined received its view."""
    first_times = {}
    for number, received_time in (view for received in views.values() for view in received):
        first_times[number] = min(first_times.get(number, np.inf), received_time)
    steps = []
    for number, first_time in sorted(first_times.items()):
        times = [
            next(received_time for n, received_time in received if n >= number)
            for received in views.values()
            if received[0][0] < number
        ]
        if times:
            steps.append(max(times) - press_times[press_times < first_time][-1])
    return steps


def measure_lecture(core_fraction, static_paths):
    results = []
    for paths in (None, static_paths):  # Each on a new server, so that no slide is cached.
        with Server(cores=[0]) as server, limit_cpu(server.process.pid, core_fraction):
            results.append(asyncio.run(run_lecture(server, paths)))
    (quiet, _, _), (loaded, hall, megabytes) = results
    ratios = loaded[:, 1] / quiet[:, 1]
    steps = compute_step_seconds(loaded[:, 0], hall.views)

    def format_range(seconds, percentile=100):
        return " / ".join(map(format_ms, np.percentile(seconds, [50, percentile])))

    print_header(f"On {core_fraction:g} of a core", "Median / worst")
    print_row("The teacher's slide, with no phones", format_range(quiet[:, 1]))
    print_row("With the hall", format_range(loaded[:, 1]))
    print_row("Against the same slide", f"{np.median(ratios):.2f}x / {ratios.max():.2f}x")
    print_row("All phones have a step", format_range(steps))
    print_row(f"A figure of {hall.figure_bytes / 1000:.0f} KB", format_range(hall.figures))
    print_row(f"{len(hall.later_figures)} later figures", format_range(hall.later_figures))
    print_row("The playground's board", format_range(hall.playgrounds))
    print_row(f"{len(hall.edits)} edits there, median / 95th", format_range(hall.edits, 95))
    print_row("Peak memory", f"{megabytes:.0f} MB")
    for name, seconds in (("No phones", quiet[:, 1]), ("Hall", loaded[:, 1]), ("Phones", steps)):
        print(f"{name}, each step in ms:", *(f"{1000 * value:.0f}" for value in seconds))


if __name__ == "__main__":
    recorded_paths = record_static_paths()
    os.sched_setaffinity(0, os.sched_getaffinity(0) - {0})
    for fraction in map(float, sys.argv[1:] or (1, 0.5)):
        measure_lecture(fraction, recorded_paths)
