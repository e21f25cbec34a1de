"""Simulated phones, which send the requests that student.js does, at a round trip of 150 ms."""

import asyncio
import json
import random
import re
import secrets
import time
import zlib
from functools import lru_cache

ROUND_TRIP_SECONDS = 0.15
MAX_CONNECTIONS = 6  # A browser's limit for one host, under HTTP/1.1.


class Connection:
    """A persistent HTTP connection. A library's client would take much of the server's CPU."""

    def __init__(self, port):
        self.port, self.streams = port, None

    async def request(self, method, path, body=b""):
        """Return the headers and the body of the response, which must be a success."""
        if self.streams is None or self.streams[0].at_eof():
            self.close()
            await asyncio.sleep(ROUND_TRIP_SECONDS)
            self.streams = await asyncio.open_connection("127.0.0.1", self.port, limit=2**22)
        reader, writer = self.streams
        await asyncio.sleep(ROUND_TRIP_SECONDS / 2)
        head = f"{method} {path} HTTP/1.1\r\nHost: a\r\nAccept-Encoding: gzip\r\n"
        try:
            writer.write(f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body)
            headers = await reader.readuntil(b"\r\n\r\n")
        except asyncio.IncompleteReadError, ConnectionError:  # The server closed it as idle.
            self.close()
            return await self.request(method, path, body)
        length = re.search(rb"content-length: (\d+)", headers)
        content = await reader.readexactly(int(length[1])) if length else b""
        assert headers.startswith(b"HTTP/1.1 20"), (path, headers, content)
        await asyncio.sleep(ROUND_TRIP_SECONDS / 2)
        return headers, content

    async def post(self, route, message):
        """Return the decoded reply of the class's `route` to `message`, or None if it has none."""
        body = json.dumps(message).encode()
        headers, content = await self.request("POST", f"/knnviz/class/{route}", body)
        if not content:
            return None
        return decode_gzipped_json(content) if b"gzip" in headers else json.loads(content)

    def close(self):
        if self.streams:
            self.streams[1].close()
        self.streams = None


@lru_cache(maxsize=256)
def decode_gzipped_json(content):
    """Decode each distinct view once, since real phones use their own cores."""
    return json.loads(zlib.decompress(content, 31))


async def fetch_files(port, paths):
    """Fetch the page `paths[0]`, and then the other `paths`, as a browser with no cache does."""
    connections, remaining = [Connection(port) for _ in range(MAX_CONNECTIONS)], iter(paths)

    async def fetch_remaining(connection):
        for path in remaining:
            await connection.request("GET", path)
        connection.close()

    await connections[0].request("GET", next(remaining))
    await asyncio.gather(*map(fetch_remaining, connections))


class Phone:
    def __init__(self, port, code):
        self.polls, self.replies = Connection(port), Connection(port)
        self.identity = {"code": code, "phone": secrets.token_hex(16)}
        self.view, self.receipt, self.received_time = {}, {}, 0

    async def follow(self, on_view=lambda view: None):
        try:
            while True:
                is_current = self.receipt and self.receipt["round"] == self.view["round"]
                digest = self.receipt["digest"] if is_current else ""
                request = {"version": self.view.get("version", ""), "receipt": digest}
                reply = await self.polls.post("follow", self.identity | request)
                if reply and "submissions" in reply:
                    self.receipt = reply
                elif reply:
                    self.view, self.received_time = reply, time.monotonic()
                    on_view(reply)
        finally:
            self.polls.close(), self.replies.close()

    async def answer(self, delay, guess=(1,), index=0):
        """Send `guess` after `delay` seconds, and return whether the server counted it."""
        reply = self.identity | {"round": self.view["round"], "guess": guess, "index": index}
        await asyncio.sleep(delay)
        for _ in range(2 if random.random() < 0.1 else 1):  # Some are sent twice.
            self.receipt = await self.replies.post("answer", reply)
        return self.receipt["isCounted"]


async def watch_counts(port, key, on_counts):
    """Poll for the counts of the class with `key`, as the teacher's tab does."""
    connection, version = Connection(port), ""
    try:
        while True:
            request = {"key": key, "version": version, "root": "http://a/"}
            if counts := await connection.post("watch", request):
                version = counts["version"]
                on_counts(counts)
            await asyncio.sleep(0.2)
    finally:
        connection.close()
