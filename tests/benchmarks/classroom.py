"""Concurrent visitors on a local server: python -m tests.benchmarks.classroom [PART ...]"""

import argparse
import asyncio
import random
import time
from contextlib import asynccontextmanager
from pathlib import Path

import numpy as np
import psutil

from knnviz.scene import sharing
from tests.benchmarks.student import Student
from tests.benchmarks.timing import format_ms, print_header, print_row
from tests.scenes import generate_scene
from tests.server import Server

VISITOR_COUNT, OVERLOAD_VISITOR_COUNT = 100, 300
ACTION_INTERVAL_SECONDS, ROUND_COUNT, ROUND_SECONDS = 2, 3, 15
LINK = "s=" + sharing.to_token(generate_scene(size=150))
HEAVY_APP = Path(__file__).parent / "apps" / "heavy.py"
HEAVY_TITLES = {"table": "beside a 20,000-row table", "board": "beside a 5,000-point drag"}
PARTS = ["class", "heavy", "one-core", "overload", "churn"]


def measure_megabytes(server):
    """Return the resident memory of `server` and its worker."""
    process = psutil.Process(server.process.pid)
    return sum(member.memory_info().rss for member in (process, *process.children())) / 1e6


def measure_cpu_seconds(server):
    """Return the CPU time so far of `server`, of its worker, and of this process."""
    process = psutil.Process(server.process.pid)
    groups = [process], process.children(), [psutil.Process()]
    return np.array([sum(sum(member.cpu_times()[:2]) for member in group) for group in groups])


@asynccontextmanager
async def connect_students(server, count):
    """Yield `count` students who opened `LINK` concurrently. On exit, check for lost edits."""
    students = [Student(random.Random(seed)) for seed in range(count)]
    await asyncio.gather(*(student.open(server.port, "", LINK) for student in students))
    yield students
    assert all(student.points == student.expected_points for student in students), "A lost edit"
    await asyncio.gather(*(student.socket.close() for student in students))


async def simulate_lecture(students, period=ACTION_INTERVAL_SECONDS, seconds=ROUND_SECONDS):
    """Make each of `students` act every `period` seconds on average, for `seconds`."""

    async def run_actions(student):
        student.reset_timings()
        due_time = time.monotonic() + student.random.uniform(0, period)
        while due_time < end_time and time.monotonic() < end_time:
            await asyncio.sleep(due_time - time.monotonic())
            due_time += period * student.random.uniform(0.5, 1.5)
            await student.act(next_edit=due_time)

    end_time = time.monotonic() + seconds
    await asyncio.gather(*map(run_actions, students))


async def act_sequentially(students):
    """Make each of `students` act once, while the server is otherwise idle."""
    for student in students:
        student.reset_timings()
        await student.act()
        await asyncio.sleep(0.1)


def format_percentiles(values, percentiles=(50, 95), format_value=format_ms):
    return " / ".join(map(format_value, np.percentile(values, percentiles))) if values else ""


class Load:
    """The measurements under one kind of load, accumulated over its rounds."""

    def __init__(self, name):
        self.name, self.peak_megabytes = name, 0
        self.elapsed_seconds, self.cpu_seconds = 0, np.zeros(3)
        self.edit_latencies, self.panel_latencies, self.control_latencies = [], [], []
        self.drag_rates = []

    async def measure(self, server, students, activity):
        """Run the coroutine `activity`, and record resource usage and the students' timings."""
        start_time, start_cpu_seconds = time.monotonic(), measure_cpu_seconds(server)
        task = asyncio.create_task(activity)
        while not (await asyncio.wait([task], timeout=0.2))[0]:
            self.peak_megabytes = max(self.peak_megabytes, measure_megabytes(server))
        task.result()
        self.elapsed_seconds += time.monotonic() - start_time
        self.cpu_seconds += measure_cpu_seconds(server) - start_cpu_seconds
        for student in students:
            self.edit_latencies += student.latencies
            self.panel_latencies += student.catch_ups
            self.control_latencies += student.others
            self.drag_rates += student.drag_rates

    def print_results(self, baseline_name, baseline_seconds):
        """Print a table row, with the edits' 95th percentile relative to `baseline_seconds`."""
        median, p95 = np.percentile(self.edit_latencies, [50, 95])
        print_row(
            self.name,
            f"{len(self.edit_latencies):,}",
            format_ms(median),
            format_ms(p95),
            f"{p95 / baseline_seconds:.1f}x {baseline_name}" if baseline_seconds else "",
            format_percentiles(self.drag_rates, (50, 5), "{:.1f}".format),
            format_percentiles(self.panel_latencies),
            format_percentiles(self.control_latencies),
            " / ".join(f"{cores:.2f}" for cores in self.cpu_seconds / self.elapsed_seconds),
            f"{self.peak_megabytes:.0f} MB",
        )


async def run_heavy_visitor(server, kind):
    """Until canceled, open a new table and change k, or drag the points of a large board."""
    while True:
        page = "beyond" if kind == "table" else ""
        student = await Student(random.Random(0)).open(server.port, page, f"heavy={kind}")
        try:
            for _ in range(5 if kind == "table" else 1000):
                await (student.change_k() if kind == "table" else student.drag())
                await student.wait_until_idle()
        finally:
            await student.socket.close()


async def measure_class(with_heavy_visitors):
    """Print the rows of a lone visitor and of a class. Return the class's 95th percentile."""
    lone, concurrent = Load("A lone visitor"), Load(f"{VISITOR_COUNT} visitors")
    with Server(HEAVY_APP) as server:
        start_time = time.monotonic()
        async with connect_students(server, VISITOR_COUNT) as students:
            concurrent.name += f", connected in {time.monotonic() - start_time:.1f} s"
            for index in range(ROUND_COUNT):  # Interleaved, so that machine noise affects both.
                start_index = index * VISITOR_COUNT // ROUND_COUNT
                group = students[start_index:][: VISITOR_COUNT // ROUND_COUNT]
                await lone.measure(server, group, act_sequentially(group))
                await concurrent.measure(server, students, simulate_lecture(students))
            lone.print_results("", None)
            concurrent.print_results("the lone median", np.median(lone.edit_latencies))
            class_p95 = np.percentile(concurrent.edit_latencies, 95)
            for kind in HEAVY_TITLES if with_heavy_visitors else ():
                load = Load(HEAVY_TITLES[kind])
                heavy_task = asyncio.create_task(run_heavy_visitor(server, kind))
                await load.measure(server, students, simulate_lecture(students))
                assert not heavy_task.done(), heavy_task.exception()
                heavy_task.cancel()
                await asyncio.sleep(1)
                load.print_results("the class", class_p95)
    return class_p95


async def measure_one_core(class_p95):
    load = Load("on one core")
    with Server(cores=[0]) as server:
        async with connect_students(server, VISITOR_COUNT) as students:
            lecture = simulate_lecture(students, seconds=2 * ROUND_SECONDS)
            await load.measure(server, students, lecture)
    load.print_results("the class", class_p95)


async def measure_overload(class_p95):
    """Print the rows of an overloaded server, and of the same server under the usual load."""
    overload = Load(f"{OVERLOAD_VISITOR_COUNT} visitors")
    recovery = Load(f"{VISITOR_COUNT} straight after")
    with Server() as server:
        async with connect_students(server, OVERLOAD_VISITOR_COUNT) as students:
            await overload.measure(server, students, simulate_lecture(students))
            remaining = students[:VISITOR_COUNT]
            await recovery.measure(server, remaining, simulate_lecture(remaining))
    for load in (overload, recovery):
        load.print_results("the class", class_p95)


async def measure_visitor_churn():
    async def run_visitor_batch():
        async with connect_students(server, 50) as students:
            await simulate_lecture(students, 0.5, 1)

    with Server(HEAVY_APP) as server:
        await run_visitor_batch()
        start_megabytes = measure_megabytes(server)
        for _ in range(20):
            await run_visitor_batch()
        await asyncio.sleep(125)  # Streamlit keeps a session for two minutes after it disconnects.
        await run_visitor_batch()
        print(
            f"\nMemory after 50 visitors: {start_megabytes:.0f} MB. After 1,000 more: "
            f"{measure_megabytes(server):.0f} MB."
        )


async def run_parts(parts):
    print_header(
        *("Load", "Edits", "Median", "95th", "95th against"),
        "Drags: updates a second, median / 5th",
        "Panels, median / 95th",
        "Dialogs, expanders and tabs, median / 95th",
        "Cores: server / worker / clients",
        "Peak memory",
    )
    class_p95 = await measure_class("heavy" in parts) if {"class", "heavy"} & set(parts) else None
    if "one-core" in parts:
        await measure_one_core(class_p95)
    if "overload" in parts:
        await measure_overload(class_p95)
    if "churn" in parts:
        await measure_visitor_churn()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=PARTS, help="default: all")
    asyncio.run(run_parts(parser.parse_args().parts or PARTS))
