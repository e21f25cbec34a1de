"""Simulates a two-second drag, which requests previews at the same rate as previews.js."""

import asyncio
import json
import re
import time

DRAG_SECONDS, MIN_INTERVAL_SECONDS, MAX_IN_FLIGHT_COUNT = 2, 0.025, 6


async def post_preview(connection, request):
    """POST `request` as raw HTTP, since a client library would compete with the server for CPU."""
    reader, writer = connection
    body = json.dumps(request).encode()
    request_headers = (
        f"POST /knnviz/preview HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: {len(body)}\r\n\r\n"
    )
    writer.write(request_headers.encode() + body)
    headers = await reader.readuntil(b"\r\n\r\n")
    response = await reader.readexactly(int(re.search(rb"content-length: (\d+)", headers)[1]))
    assert headers.startswith(b"HTTP/1.1 200"), response
    return json.loads(response)


async def simulate_drag(port, frame, base_edit, start, end):
    """Drag from `start` to `end`, and return the previews a second that a browser would draw."""
    idle_connections, semaphore = [], asyncio.Semaphore(MAX_IN_FLIGHT_COUNT)
    start_time, round_trip = time.monotonic(), 0
    drawn_count = last_drawn_number = 0

    async def request_preview(progress):
        nonlocal round_trip, drawn_count, last_drawn_number
        location = [
            first + progress * (last - first) for first, last in zip(start, end, strict=True)
        ]
        number, send_time = time.time_ns() // 1000, time.monotonic()
        edit = base_edit | {"at": location, "number": number, "scene": frame["scene"]}
        if idle_connections:
            connection = idle_connections.pop()
        else:
            connection = await asyncio.open_connection("127.0.0.1", port)
        request = {"session": frame["session"], "version": frame["version"], "edit": edit}
        response = await post_preview(connection, request)
        idle_connections.append(connection)
        semaphore.release()
        elapsed = time.monotonic() - send_time
        if response["changes"] is not None:
            round_trip = min(elapsed, 0.8 * (round_trip or elapsed) + 0.2 * elapsed)
            if number > last_drawn_number and time.monotonic() < start_time + DRAG_SECONDS:
                drawn_count, last_drawn_number = drawn_count + 1, number

    async with asyncio.TaskGroup() as requests:
        while await semaphore.acquire():
            if (progress := (time.monotonic() - start_time) / DRAG_SECONDS) >= 1:
                break
            requests.create_task(request_preview(progress))
            await asyncio.sleep(max(MIN_INTERVAL_SECONDS, round_trip / MAX_IN_FLIGHT_COUNT))
    for _, writer in idle_connections:
        writer.close()
    return drawn_count / DRAG_SECONDS
