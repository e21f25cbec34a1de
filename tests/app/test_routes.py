"""The body limits and error messages of the POST routes, called as an ASGI app."""

import asyncio

import pytest
from starlette.applications import Starlette

from knnviz.app.http.routes import build_middleware, build_routes

MAX_BYTES_BY_ROUTE = {
    "preview": 6000,
    "class/watch": 1000,
    "class/follow": 1000,
    "class/answer": 1000,
}


@pytest.fixture(scope="module")
def app():
    return Starlette(routes=build_routes(), middleware=build_middleware())


def send_post(app, route, *chunks, headers=()):
    """Return the response's status and text. Reading a chunk that is None raises an error."""
    chunks, messages = list(chunks), []

    async def receive():
        return {"type": "http.request", "body": bytes(chunks.pop(0)), "more_body": bool(chunks)}

    async def send(message):
        messages.append(message)

    scope = {"type": "http", "method": "POST", "path": f"/knnviz/{route}", "headers": headers}
    asyncio.run(app(scope, receive, send))
    return messages[0]["status"], messages[1]["body"].decode()


@pytest.mark.parametrize(("route", "max_bytes"), MAX_BYTES_BY_ROUTE.items())
def test_oversized_body_is_rejected_before_the_rest_is_read(app, route, max_bytes):
    assert send_post(app, route, b" " * max_bytes)[0] == 400
    expected = 413, f'{{"error":"The request is larger than the limit of {max_bytes:,} bytes."}}'
    assert send_post(app, route, b" " * max_bytes, b" ", None) == expected
    headers = [(b"content-length", b"%d" % (max_bytes + 1))]
    assert send_post(app, route, None, headers=headers) == expected


@pytest.mark.parametrize("route", MAX_BYTES_BY_ROUTE)
@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (b"{", "not valid JSON"),
        (b"{}", "is missing"),
        (b"[]", "not a list"),
        (b'{"session": 1, "key": 1, "code": 1}', "The "),
    ],
)
def test_malformed_body_gets_no_raw_msgspec_message(app, route, body, expected):
    status, text = send_post(app, route, body)
    assert status == 400 and expected in text and "`" not in text
