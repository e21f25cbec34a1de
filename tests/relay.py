"""Stands between a browser and a local server, as a slow or broken network would."""

import asyncio
import threading
import time
from contextlib import suppress

from tests.server import choose_port


class Relay:
    def __init__(self, server, round_trip=0.0):
        self._target, self._delay = server.port, round_trip / 2
        self._loop, self._writers = asyncio.new_event_loop(), set()
        self.is_online, self.drops_data = True, False
        self.downloaded_bytes = 0  # From the server to the browser.

    def __enter__(self):
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        self.port = choose_port("relay")
        self._listener = self._run_coroutine(
            asyncio.start_server(self._handle_connection, "127.0.0.1", self.port)
        )
        self.url = f"http://127.0.0.1:{self.port}"
        return self

    def __exit__(self, *_):
        self.cut()
        self._loop.call_soon_threadsafe(self._listener.close)

    def cut(self):
        """Ends every connection, and refuses new ones until `is_online` is set again."""

        async def close_all():
            self.is_online, self.drops_data = False, False
            for writer in self._writers:
                writer.transport.abort()

        self._run_coroutine(close_all())

    def _run_coroutine(self, work):
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    async def _handle_connection(self, client_reader, client_writer):
        with suppress(OSError):
            if self.is_online:
                server_reader, server_writer = await asyncio.open_connection(
                    "127.0.0.1", self._target
                )
                self._writers |= {client_writer, server_writer}
                await asyncio.gather(
                    self._forward_stream(client_reader, server_writer),
                    self._forward_stream(server_reader, client_writer, is_downstream=True),
                )
                self._writers -= {client_writer, server_writer}
        client_writer.close()

    async def _forward_stream(self, reader, writer, is_downstream=False):
        in_flight = asyncio.Queue()

        async def deliver():
            while data := await receive_next():
                writer.write(data)
            writer.close()

        async def receive_next():
            due, data = await in_flight.get()
            await asyncio.sleep(due - time.monotonic())
            return data

        delivering = asyncio.create_task(deliver())
        with suppress(OSError):
            while data := await reader.read(2**16):
                if is_downstream:
                    self.downloaded_bytes += len(data)
                if not self.drops_data:
                    in_flight.put_nowait((time.monotonic() + self._delay, data))
        in_flight.put_nowait((0, b""))
        await delivering
