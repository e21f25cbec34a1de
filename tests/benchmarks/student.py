"""A visitor who speaks Streamlit's websocket protocol as the browser and sync_client.js do."""

import asyncio
import json
import math
import time

import requests
import websockets
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from knnviz.app.panels.tabs import list_panel_titles
from knnviz.scene.loading import get_initial_scene
from tests.benchmarks.dragging import simulate_drag

TIMEOUT = 900
PANELS = list(list_panel_titles(get_initial_scene()).values())


class Student:
    def __init__(self, random):
        self.random = random
        self.reset_timings()
        self.frame, self.page, self.ids, self.fragments = None, "", {}, {}
        self.state, self.buttons, self.cache, self.number = {}, {}, {}, 0
        self.fields, self.alerts, self.has_curve = {}, [], False
        self.open_drawers, self.dialog, self.first_frame_time = set(), None, None

    def reset_timings(self):
        """Clear the latencies of edits, panels and other controls, and the drags' rates."""
        self.latencies, self.catch_ups, self.others, self.drag_rates = [], [], [], []

    async def open(self, port, page="", query=""):
        address = f"ws://127.0.0.1:{port}/_stcore/stream"
        options = {"max_size": None, "open_timeout": TIMEOUT, "ping_interval": None, "proxy": None}
        self.socket = await websockets.connect(address, subprotocols=["streamlit"], **options)
        self.name, self.query, self.port = page, query, port
        self.origin = f"http://127.0.0.1:{port}"
        self.url = f"{self.origin}/{page}"
        await self._run()
        await self.wait_until_idle()  # The controls and panels follow the board.
        assert "Share" in self.buttons
        self.expected_points = self.points
        return self

    @property
    def points(self):
        return len(self.frame["picture"]["points"]["id"]) if self.frame["picture"] else 0

    async def _run(self, fragment="", button=None, **widget):
        """Request a run, wait for its end, and return the seconds until its first frame."""
        message = BackMsg()
        request = message.rerun_script
        request.query_string, request.page_name, request.page_script_hash = (
            self.query,
            self.name,
            self.page,
        )
        request.fragment_id, request.context_info.url = fragment, self.url
        self.cache = dict([*self.cache.items()][-4:])
        request.cached_message_hashes.extend(self.cache)
        for name, state in self.state.items():
            request.widget_states.widgets.add(id=self.ids[name], json_value=json.dumps(state))
        if button:
            request.widget_states.widgets.add(id=self.buttons[button], trigger_value=True)
        if widget:
            request.widget_states.widgets.add(**widget)
        start_time, frame_seconds = time.perf_counter(), None
        await self.socket.send(message.SerializeToString())
        async with asyncio.timeout(TIMEOUT):
            while True:
                reply = ForwardMsg.FromString(await self.socket.recv())
                if self._read_message(reply) and not frame_seconds:
                    frame_seconds = time.perf_counter() - start_time
                is_end = reply.HasField("script_finished")
                if is_end and reply.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
                    return frame_seconds or time.perf_counter() - start_time

    def _read_message(self, reply):
        if reply.ref_hash:
            reply = self.cache[reply.ref_hash]
        elif reply.metadata.cacheable:
            self.cache[reply.hash] = reply
        if reply.HasField("new_session"):
            self.session = reply.new_session.initialize.session_id
        if reply.HasField("navigation"):
            self.page = reply.navigation.page_script_hash
        block, element = reply.delta.add_block, reply.delta.new_element
        if block.HasField("expandable"):
            self.fields[block.expandable.label] = block.expandable.id
        if block.HasField("dialog"):
            self.dialog = block.dialog.id
        assert not element.HasField("exception"), element.exception.message
        if (kind := element.WhichOneof("type")) in (
            "button_group",
            "number_input",
            "file_uploader",
            "selectbox",
        ):
            widget = getattr(element, kind)
            self.fields["file" if kind == "file_uploader" else widget.label] = widget.id
        if kind == "alert":
            self.alerts.append(element.alert.body)
        if kind == "plotly_chart":
            self.has_curve = "best k" in element.plotly_chart.spec
        if kind == "button":
            self.buttons[element.button.label] = element.button.id
            self.fragments[element.button.label] = reply.delta.fragment_id
        name = element.bidi_component.component_name.removeprefix("knnviz_")
        self.ids[name], self.fragments[name] = element.bidi_component.id, reply.delta.fragment_id
        if name != "frames":
            return False
        self.frame = json.loads(element.bidi_component.bytes)
        self.first_frame_time = self.first_frame_time or time.monotonic()
        return True

    async def press(self, button):
        return await self._run(self.fragments[button], button)

    async def choose(self, label, option):
        return await self._run(id=self.fields[label], string_array_value={"data": [option]})

    async def fill_field(self, label, number):
        await self._run(id=self.fields[label], double_value=number)

    async def upload(self, data):
        def put_file():
            with requests.Session() as http:
                http.trust_env = False
                token = http.get(f"{self.origin}/_stcore/health").cookies["_streamlit_xsrf"]
                address = f"{self.origin}/_stcore/upload_file/{self.session}/upload"
                options = {
                    "files": {"file": ("table.csv", data)},
                    "headers": {"X-Xsrftoken": token},
                }
                http.put(address, **options).raise_for_status()

        await asyncio.to_thread(put_file)
        info = {"file_id": "upload", "name": "table.csv", "size": len(data)}
        await self._run(
            id=self.fields["file"], file_uploader_state_value={"uploaded_file_info": [info]}
        )

    async def edit(self, *edits):
        log = []
        for edit in edits:
            self.number += 1
            log.append(
                edit | {"number": self.number, "gesture": self.number, "scene": self.frame["scene"]}
            )
        self.state["frames"] = {"log": {"session": self.frame["session"], "edits": log}}
        self.latencies.append(await self._run(self.fragments["frames"]))
        assert self.frame["acknowledged"] == self.number and not self.frame["notice"]

    async def wait_until_idle(self, next_edit=math.inf):
        """Rerun the stale panels, unless the time `next_edit` comes first."""
        pause = self.frame["settleMs"] / 1000
        if self.frame["stale"] and time.monotonic() + pause < next_edit:
            await asyncio.sleep(pause)
            self.catch_ups.append(pause + await self._run(self.fragments["Catch up"], "Catch up"))
        if "Show the chart" in self.buttons:
            await self.press("Show the chart")
            del self.buttons["Show the chart"]

    def _choose_location(self):
        return [self.random.uniform(*axis["limits"]) for axis in self.frame["picture"]["axes"]]

    async def click(self):
        await self.edit(
            {"type": "add", "at": self._choose_location(), "target": self.random.randint(0, 1)}
        )
        self.expected_points += 1

    async def change_k(self):
        await self.edit({"type": "k", "k": self.random.randint(1, 30)})

    async def drag(self):
        point = self.random.choice(self.frame["picture"]["points"]["id"])
        base_edit = self.random.choice([{"type": "move", "id": point}, {"type": "query"}])
        start, end = self._choose_location(), self._choose_location()
        self.drag_rates.append(await simulate_drag(self.port, self.frame, base_edit, start, end))
        await self.edit(base_edit | {"at": end}, {"type": "end"})

    async def change_metric(self):
        other = "Euclidean" if "Manhattan" in self.frame["models"][0]["title"] else "Manhattan"
        self.latencies.append(await self.choose("Distance", other))
        assert other in self.frame["models"][0]["title"]

    async def resample(self):
        if "Resample" not in self.buttons:  # The points are not generated.
            await self.click()
            return
        assert self.points == self.expected_points, "A lost edit"
        version = self.frame["version"]
        self.latencies.append(await self.press("Resample"))
        assert self.frame["version"] != version
        self.expected_points = self.points

    async def use_drawer(self):
        title = self.random.choice(["Voting and scaling", "Validation", "Display"])
        self.open_drawers ^= {title}
        await self._record_duration(
            self._run(id=self.fields[title], bool_value=title in self.open_drawers)
        )

    async def change_panel(self):
        await self._record_duration(self.choose("Panel", self.random.choice(PANELS)))

    async def open_dialog(self):
        self.dialog = None
        await self._record_duration(self.press(self.random.choice(["Share", "Export"])))
        await asyncio.sleep(1)
        await self._record_duration(self._run(id=self.dialog, trigger_value=True))

    async def _record_duration(self, run):
        start_time = time.perf_counter()
        await run
        self.others.append(time.perf_counter() - start_time)

    async def act(self, next_edit=math.inf):
        weights = {self.click: 35, self.change_k: 20, self.drag: 20}
        others = (
            self.change_metric,
            self.resample,
            self.use_drawer,
            self.change_panel,
            self.open_dialog,
        )
        weights |= dict.fromkeys(others, 5)
        await self.random.choices(list(weights), list(weights.values()))[0]()
        await self.wait_until_idle(next_edit)
