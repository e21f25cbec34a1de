"""A lecture hall: phones that join a class and open its figure, and some that go on to edit it."""

import asyncio
import gzip
import html
import random
import re
import time
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache

from tests.benchmarks.classroom import simulate_lecture
from tests.benchmarks.phones import ROUND_TRIP_SECONDS, Connection, Phone, fetch_files
from tests.benchmarks.student import Student
from tests.driver import Visitor, launch_browser
from tests.relay import Relay
from tests.server import Server

ANSWERING_SECONDS = 2


def record_static_paths():
    """Return the paths that Chromium fetches for a phone's page, and for the playground."""
    with Server() as server, launch_browser() as browser:
        phone, visitor = Visitor(browser, f"{server.url}/join"), Visitor(browser, server.url)
        visitor.wait_until_idle()
        visitor.page.locator(".js-plotly-plot").first.wait_for()
        return [
            [url.removeprefix(server.url) for url in tab.requests if url.startswith(server.url)]
            for tab in (phone, visitor)
        ]


@cache
def find_playground_query(gzipped_figure):
    """Return the parameters of the figure's link to the playground."""
    page = gzip.decompress(gzipped_figure).decode()
    return html.unescape(re.search(r'<a [^>]*href="[^"#]*#([^"]+)"', page)[1])


@dataclass
class HallTimings:
    # By phone: the number of each view that it received, and the time.
    views: dict = field(default_factory=lambda: defaultdict(list))
    # The seconds from a tap until the figure or the playground's board has arrived.
    figures: list = field(default_factory=list)
    playgrounds: list = field(default_factory=list)
    edits: list = field(default_factory=list)
    later_figures: list = field(default_factory=list)  # On one phone, for each later slide.
    figure_bytes: int = 0


class Hall:
    """`phone_count` phones. They all arrive within `arrival_seconds`, at each stage."""

    def __init__(self, server, code, static_paths, phone_count, arrival_seconds):
        self.server, self.arrival_seconds = server, arrival_seconds
        self.phone_paths, self.playground_paths = static_paths
        self.phones = [Phone(server.port, code) for _ in range(phone_count)]
        self.timings, self.tasks, self.random = HallTimings(), [], random.Random(0)

    async def join(self):
        """Return once every phone has loaded its page, and follows the class."""
        await asyncio.gather(*map(self._join_phone, range(len(self.phones))))

    async def _join_phone(self, index):
        phone, has_view = self.phones[index], asyncio.Event()

        def handle_view(view):
            has_view.set()
            self.timings.views[index].append((int(view["version"].split("-")[1]), time.monotonic()))
            if view["isOpen"] and view["kind"] == "choice":
                delay = self.random.uniform(0, ANSWERING_SECONDS)
                self.tasks.append(asyncio.create_task(answer(view["round"], delay)))

        async def answer(round_id, delay):
            await asyncio.sleep(delay)
            async with answer_lock:
                if phone.view["round"] == round_id:
                    await phone.answer(0)

        answer_lock = asyncio.Lock()
        await asyncio.sleep(self.random.uniform(0, self.arrival_seconds))
        await fetch_files(self.server.port, self.phone_paths)
        self.tasks.append(asyncio.create_task(phone.follow(handle_view)))
        await has_view.wait()

    async def explore(self, editor_count, end_time):
        """Open the current view's figure on every phone. `editor_count` edit until `end_time`."""
        while not all(phone.view["link"] for phone in self.phones):
            await asyncio.sleep(0.05)
        path = "/" + self.phones[0].view["link"]

        async def explore_figure(index):
            query = await self._open_figure(path)
            if index < editor_count:
                await self._edit_points(relay.port, index, query, end_time)

        self.tasks.append(asyncio.create_task(self._open_later_figures(path)))
        with Relay(self.server, ROUND_TRIP_SECONDS) as relay:
            await asyncio.gather(*map(explore_figure, range(len(self.phones))))

    async def _open_figure(self, path):
        await asyncio.sleep(self.random.uniform(0, self.arrival_seconds))
        connection, start_time = Connection(self.server.port), time.monotonic()
        _, content = await connection.request("GET", path)
        connection.close()
        self.timings.figures.append(time.monotonic() - start_time)
        self.timings.figure_bytes = len(content)
        return find_playground_query(content)

    async def _open_later_figures(self, first_path):
        """Make the server build the figure of each new view, as one phone's tap does."""
        opened_paths = {"/", first_path}
        while True:
            await asyncio.sleep(0.1)
            if (path := "/" + self.phones[0].view["link"]) not in opened_paths:
                opened_paths.add(path)
                connection, start_time = Connection(self.server.port), time.monotonic()
                await connection.request("GET", path)
                connection.close()
                self.timings.later_figures.append(time.monotonic() - start_time)

    async def _edit_points(self, relay_port, index, query, end_time):
        start_time, student = time.monotonic(), Student(random.Random(index))
        await fetch_files(self.server.port, self.playground_paths)
        await student.open(relay_port, "", query)
        self.timings.playgrounds.append(student.first_frame_time - start_time)
        await simulate_lecture([student], seconds=end_time - time.monotonic())
        assert student.points == student.expected_points, "A lost edit"
        self.timings.edits += student.latencies
        await student.socket.close()

    async def leave(self):
        """Stop all phones, and raise the first error that any had."""
        for task in self.tasks:
            task.cancel()
        for result in await asyncio.gather(*self.tasks, return_exceptions=True):
            if isinstance(result, Exception):
                raise result
