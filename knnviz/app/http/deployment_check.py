"""The server's side of "Check this deployment". The checks are in frontend/deployment_check/."""

import asyncio

from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response

from knnviz.classroom.limits import POLL_TIMEOUT_SECONDS

# The test link has a path of its own, so that the page can tell when its fragment was dropped.
CHECK_PATHS = ("check", "check-link")
MAX_OPEN_POLLS = 10

_poll_slots = asyncio.Semaphore(MAX_OPEN_POLLS)


async def handle_check_poll(_request: Request) -> Response:
    """Respond after `POLL_TIMEOUT_SECONDS`, as a class's long poll does when nothing changes."""
    if _poll_slots.locked():
        return PlainTextResponse(f"{MAX_OPEN_POLLS} checks are already running.", 429)
    async with _poll_slots:
        await asyncio.sleep(POLL_TIMEOUT_SECONDS)
    return JSONResponse({"heldSeconds": POLL_TIMEOUT_SECONDS})
