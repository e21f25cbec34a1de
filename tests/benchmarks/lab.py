"""A lab uploads its files while others edit: python -m tests.benchmarks.lab"""

import asyncio
import io
import random
import time

import numpy as np

from knnviz.scene import sharing
from tests.benchmarks.classroom import (
    Load,
    act_sequentially,
    connect_students,
    measure_megabytes,
    simulate_lecture,
)
from tests.benchmarks.student import Student
from tests.benchmarks.timing import format_ms, print_header, print_row
from tests.scenes import build_scene
from tests.server import APP, Server

OTHER_VISITOR_COUNT, ROW_COUNT, UPLOAD_WINDOW_SECONDS = 20, 20_000, 5


def build_csv(features, seed, digits):
    """Of one-digit numbers, or of decimals."""
    rng = np.random.RandomState(seed)
    values = rng.randint(0, 10, (ROW_COUNT, features)) if digits else rng.randn(ROW_COUNT, features)
    classes = values[:, 0] > np.median(values[:, 0])
    file, names = io.BytesIO(), ",".join([*(f"f{index}" for index in range(features)), "class"])
    np.savetxt(file, np.c_[values, classes], "%.5g", ",", header=names, comments="")
    return file.getvalue()


async def load_table(server, file, delay, finish):
    """Returns the seconds until the table answers a query. The student stays until all have."""
    student = await Student(random.Random(0)).open(server.port, "beyond")
    await student.choose("Kind of data", "Tables")
    await student.wait_until_idle()  # Its charts come into view.
    await student.press("Load your own data")
    await asyncio.sleep(delay)
    started = time.perf_counter()
    await student.upload(file)
    pressed = time.perf_counter()
    until_frame = await student.press(f"Use these {ROW_COUNT:,} rows")
    assert student.frame["models"][0]["points"] == ROW_COUNT and student.has_curve
    await finish.wait()
    await student.socket.close()
    return pressed - started + until_frame


async def press_together(server, page, query, *buttons):
    student = await Student(random.Random(0)).open(server.port, page, query)
    started = time.perf_counter()
    for button in buttons:
        await (student.fill_field(*button) if isinstance(button, tuple) else student.press(button))
    await student.socket.close()
    return time.perf_counter() - started


def plan_uploads(count, features, digits):
    files = [build_csv(features, seed, digits) for seed in range(count)]

    def start(server):
        finish = asyncio.Barrier(count)
        delays = np.linspace(0, UPLOAD_WINDOW_SECONDS if count > 3 else 0, count)
        return [load_table(server, *each, finish) for each in zip(files, delays, strict=True)]

    return f"{count} upload {ROW_COUNT:,} x {features + 1}, {len(files[0]) / 1e6:.1f} MB", start


def plan_presses(name, *where):
    return name, lambda server: [press_together(server, *where) for _ in range(30)]


async def measure_load(server, name, start):
    alone, beside = Load("alone"), Load(name)
    async with connect_students(server, OTHER_VISITOR_COUNT) as others:
        await alone.measure(server, others, act_sequentially(others))
        started, work = time.perf_counter(), asyncio.gather(*start(server))
        while not work.done():
            await beside.measure(server, others, simulate_lecture(others, seconds=4))
        waits, seconds = work.result(), time.perf_counter() - started
    tail = np.percentile(beside.edit_latencies, 95)
    ratio = f"{tail / np.median(alone.edit_latencies):.1f}x"
    print_row(
        name,
        f"{beside.peak_megabytes:.0f} MB",
        f"{max(waits):.0f} s",
        f"{seconds:.0f} s",
        format_ms(tail),
        ratio,
    )


async def measure_refusal(server):
    document = sharing.to_file(build_scene([(1, 1, 0)]))
    file = document.replace(b'"y":[0]', b'"y":[%s0]' % (b"0," * 24_000_000))
    student = await Student(random.Random(0)).open(server.port)
    await student.press("Share")
    before, load, started = measure_megabytes(server), Load("refusal"), time.perf_counter()
    await load.measure(server, [], student.upload(file))
    assert any("20,000 rows" in alert for alert in student.alerts)
    seconds, extra = time.perf_counter() - started, load.peak_megabytes - before
    print(
        f"\nRefusing a scene file of {len(file) / 1e6:.0f} MB: {format_ms(seconds)}, {extra:.0f} "
        "MB more."
    )


def iter_loads():
    yield plan_uploads(30, 30, digits=False)
    yield plan_uploads(3, 199, digits=True)
    yield plan_presses("30 time the lazy lesson", "lessons", "lesson=lazy&step=2", "Reveal")
    sheets = "Worksheets", ("Variants", 40), "The worksheets"
    yield plan_presses("30 ask for 40 worksheets", "practice", "", *sheets)


if __name__ == "__main__":
    print_header(
        "Load", "Most memory", "Longest wait", "All done", "Others' 95th", "Against a lone median"
    )
    for load in iter_loads():
        with Server(APP) as running:
            asyncio.run(measure_load(running, *load))
    with Server(APP) as running:
        asyncio.run(measure_refusal(running))
