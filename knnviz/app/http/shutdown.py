"""Ends open long polls at shutdown.

Uvicorn waits for every open request before it runs the lifespan's shutdown, and Streamlit gives it
no timeout. So the polls are ended from the signal handler.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import wraps

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

from knnviz.app.streamlit_compat.server import add_shutdown_callback

type Endpoint = Callable[[Request], Awaitable[Response]]

_open_timeouts: set[asyncio.Timeout] = set()


def cancel_on_shutdown(endpoint: Endpoint) -> Endpoint:
    """Wrap `endpoint` so that it responds with 503 as soon as a shutdown signal arrives."""

    @wraps(endpoint)
    async def handle_request(request: Request) -> Response:
        try:
            async with asyncio.timeout(None) as timeout:
                _open_timeouts.add(timeout)
                try:
                    return await endpoint(request)
                finally:
                    _open_timeouts.discard(timeout)
        except TimeoutError:
            # Not JSON, so that a client retries as it does after a proxy's error page.
            return PlainTextResponse("The server is shutting down.", 503)

    return handle_request


@asynccontextmanager
async def watch_shutdown_signals(_app: object) -> AsyncIterator[None]:
    """The app's lifespan: cancel the open long polls as soon as a shutdown signal arrives."""
    add_shutdown_callback(_cancel_open_requests)
    yield


def _cancel_open_requests() -> None:
    """Cancel the open requests, and repeat for those that arrive before the server stops."""
    loop = asyncio.get_running_loop()
    while _open_timeouts:
        _open_timeouts.pop().reschedule(loop.time())
    loop.call_later(0.1, _cancel_open_requests)
