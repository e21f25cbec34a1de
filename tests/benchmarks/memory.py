"""A server's memory over lectures in a row: python -m tests.benchmarks.memory [COUNT]"""

import asyncio
import sys
import time

from knnviz.lessons.course import load_builtin_lessons
from tests.benchmarks.classroom import measure_megabytes
from tests.benchmarks.hall import Hall, record_static_paths
from tests.benchmarks.lecture import Teacher
from tests.benchmarks.phones import watch_counts
from tests.server import Server

PHONE_COUNT, EDITOR_COUNT, ARRIVAL_SECONDS, EDITING_SECONDS = 300, 30, 2, 15
LECTURE = {name: lesson for name, lesson in load_builtin_lessons().items() if lesson.in_lecture}
SLIDE_COUNT = sum(len(lesson.steps) for lesson in LECTURE.values())


async def run_whole_lecture(server, static_paths):
    """Show every slide, with no pause. At the first revealed board, the hall opens it."""
    teacher = await Teacher().start_class(server.port, f"lesson={next(iter(LECTURE))}")
    watching = asyncio.create_task(watch_counts(server.port, teacher.key, lambda _: None))
    hall = Hall(server, teacher.code, static_paths, PHONE_COUNT, ARRIVAL_SECONDS)
    await hall.join()
    exploring, scene_names = None, set()
    while len(scene_names) <= SLIDE_COUNT:
        press_time = time.monotonic()
        await teacher.advance_slide()
        scene_names.add(teacher.tab.frame["scene"])
        while hall.phones[0].received_time < press_time and time.monotonic() < press_time + 1:
            await asyncio.sleep(0.05)
        if not exploring and teacher.tab.frame["picture"] and hall.phones[0].view["link"]:
            end_time = time.monotonic() + EDITING_SECONDS
            exploring = asyncio.create_task(hall.explore(EDITOR_COUNT, end_time))
            await asyncio.sleep(1)
    await exploring
    await hall.leave()
    watching.cancel()
    await teacher.tab.press("End the class")
    await teacher.tab.press("End it now")
    await teacher.tab.socket.close()


if __name__ == "__main__":
    recorded_paths = record_static_paths()
    with Server(cores=[0]) as running:
        for number in range(1, int(sys.argv[1] if sys.argv[1:] else 20) + 1):
            asyncio.run(run_whole_lecture(running, recorded_paths))
            time.sleep(1)
            print(f"After lecture {number}: {measure_megabytes(running):.0f} MB", flush=True)
