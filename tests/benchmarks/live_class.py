"""Live classes, against a local server: python -m tests.benchmarks.live_class"""

import asyncio
import random
import time
from contextlib import suppress

import numpy as np

from knnviz.classroom.registry import derive_join_code
from tests.benchmarks.classroom import measure_megabytes
from tests.benchmarks.dragging import post_preview as preview
from tests.benchmarks.phones import ROUND_TRIP_SECONDS, Phone, watch_counts
from tests.benchmarks.student import Student
from tests.benchmarks.timing import format_ms, print_header, print_row
from tests.server import Server

ANSWERING_SECONDS, STEPS = 2, 4
FIRST_STEP = "lesson=complexity&step=all"  # It and the next three questions ask for a choice.


class SimulatedClass:
    async def start(self, port, size, page="lessons", query=FIRST_STEP):
        self.teacher = await Student(random.Random(0)).open(port, page, query)
        await self.teacher.press("Start a class")
        self.key, self.counts = self.teacher.frame["classKey"], {}
        code = derive_join_code(self.key)
        self.phones = [Phone(port, code) for _ in range(size)]
        self.tasks = [asyncio.create_task(watch_counts(port, self.key, self.counts.update))]
        self.tasks += [asyncio.create_task(phone.follow()) for phone in self.phones]
        await self.wait_until(lambda: all(phone.view for phone in self.phones))
        return self

    async def wait_until(self, is_true):
        async with asyncio.timeout(60):
            while not is_true():
                assert not any(task.done() and task.result() for task in self.tasks)
                await asyncio.sleep(0.05)

    async def send_command(self, command="forward"):
        """Seconds from the teacher's key until the last phone has the new view."""
        pressed = time.monotonic()
        await asyncio.sleep(ROUND_TRIP_SECONDS / 2)
        await self.teacher.edit({"type": command})
        await self.wait_until(lambda: all(phone.received_time > pressed for phone in self.phones))
        return max(phone.received_time for phone in self.phones) - pressed

    async def skip_to_question(self):
        while not self.teacher.frame["hasPoll"]:
            await self.teacher.edit({"type": "forward"})
        await self.wait_until(lambda: all(phone.view["kind"] != "none" for phone in self.phones))

    async def answer(self):
        """Seconds from the first answer until the teacher's page has counted them all."""
        start_time = time.monotonic()
        answers = (phone.answer(random.uniform(0, ANSWERING_SECONDS)) for phone in self.phones)
        assert all(await asyncio.gather(*answers))
        await self.wait_until(lambda: self.counts["answered"] >= len(self.phones))
        assert self.counts["answered"] == self.counts["joined"] == len(self.phones)
        return time.monotonic() - start_time

    async def stop(self):
        for task in self.tasks:
            task.cancel()
            with suppress(asyncio.CancelledError):
                await task


async def time_drag_steps(teacher, seconds=ANSWERING_SECONDS):
    """The time of each step of a drag of the query, without the network's."""
    connection = await asyncio.open_connection("127.0.0.1", teacher.port)
    frame, times, end = teacher.frame, [], time.monotonic() + seconds
    while time.monotonic() < end:
        at = [random.uniform(*axis["limits"]) for axis in frame["picture"]["axes"]]
        edit = {
            "type": "query",
            "at": at,
            "number": time.time_ns() // 1000,
            "scene": frame["scene"],
        }
        start_time = time.perf_counter()
        await preview(
            connection, {"session": frame["session"], "version": frame["version"], "edit": edit}
        )
        times.append(time.perf_counter() - start_time)
        await asyncio.sleep(0.025)
    return times


async def measure_classes(server, classes, size):
    # So that what is imported once doesn't count.
    first = await SimulatedClass().start(server.port, 1)
    await first.send_command(), await first.stop()
    before, steps, counted, memory = measure_megabytes(server), [], [], 0
    live_classes = await asyncio.gather(
        *(SimulatedClass().start(server.port, size) for _ in range(classes))
    )
    teacher, waiting, busy, lone = live_classes[0].teacher, [], [], []
    scene_names = []
    for _ in range(STEPS):
        await asyncio.gather(*(live_class.skip_to_question() for live_class in live_classes))
        scene_names.append(teacher.frame["scene"])
        waiting += await time_drag_steps(teacher)
        answering = (live_class.answer() for live_class in live_classes)
        dragged, *durations = await asyncio.gather(time_drag_steps(teacher), *answering)
        busy, counted = busy + dragged, counted + durations
        for command in ("reveal", "forward"):
            steps += await asyncio.gather(
                *(live_class.send_command(command) for live_class in live_classes)
            )
            memory = max(memory, measure_megabytes(server) - before)
            await asyncio.sleep(1)
    await asyncio.gather(*(live_class.stop() for live_class in live_classes))
    for name in reversed(scene_names):  # The same drags, with no phones.
        while teacher.frame["scene"] != name:
            await teacher.edit({"type": "backward"})
        await teacher.edit({"type": "backward"})  # Hides the answer.
        lone += await time_drag_steps(teacher)
    drags = [f"{np.median(times) / np.median(lone):.1f}x" for times in (waiting, busy)]
    times = f"{format_ms(np.median(steps))} / {format_ms(max(steps))}", f"{max(counted):.1f} s"
    print_row(
        f"{classes} of {size:,}", *times, format_ms(np.median(lone)), *drags, f"{memory:.0f} MB"
    )


async def measure_drawing(server, size):
    live_class = await SimulatedClass().start(server.port, size, "", "")
    await live_class.teacher.press("Open the board")
    await live_class.wait_until(
        lambda: all(phone.view["kind"] == "points" for phone in live_class.phones)
    )
    start_time, expected_count = time.monotonic(), live_class.teacher.points + 3 * size

    async def submit_points(phone):
        for index in range(3):
            point = random.uniform(0, 10), random.uniform(0, 10), index % 2
            assert await phone.answer(random.uniform(0, 3), point, index)
        return time.monotonic()

    placing = asyncio.gather(*map(submit_points, live_class.phones))
    while live_class.teacher.points < expected_count:
        await asyncio.sleep(0.4)
        await live_class.teacher.edit(
            {
                "type": "gather",
                "pointCount": live_class.counts["points"],
                "roundId": live_class.counts["drawing"],
            }
        )
        shown = time.monotonic()
        await live_class.teacher.wait_until_idle()
    last = max(await placing)
    assert live_class.teacher.points == expected_count
    print(f"\n{3 * size:,} points came in {last - start_time:.0f} s.", end=" ")
    print(f"The last was on the board {format_ms(shown - last)} after its receipt.")
    await live_class.stop()


if __name__ == "__main__":
    drags = "A lone drag step", "While phones wait", "While all answer"
    print_header(
        "Classes", "All have a step, median / worst", "All counted", *drags, "Memory added"
    )
    for load in ((1, 1000), (20, 100)):
        with Server() as running:
            asyncio.run(measure_classes(running, *load))
    with Server() as running:
        asyncio.run(measure_drawing(running, 1000))
