"""The long poll with which a browser waits for its coarse picture to be refined."""

import asyncio

import msgspec
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, Response

from knnviz.app.rendering.refinement import poll_refinement
from knnviz.app.state.session import sessions_by_id
from knnviz.board.frames import RefinementRequest

_POLL_SECONDS = 2.0


async def handle_refinement(request: Request) -> Response:
    """Respond with true once the browser should request a frame, or with false after a timeout.

    The status is 403 for an unknown session, and 400 for an invalid request.
    """
    try:
        message = msgspec.json.decode(await request.body(), type=RefinementRequest)
    except ValueError, ClientDisconnect:
        return PlainTextResponse("The body must be a JSON object with a session ID.", 400)
    if (state := sessions_by_id.get(message.session)) is None:
        return PlainTextResponse("There is no such session.", 403)
    if (job := poll_refinement(state)) is None:
        return JSONResponse(True)
    finished, _ = await asyncio.wait([asyncio.wrap_future(job)], timeout=_POLL_SECONDS)
    for future in finished:
        future.result()  # Raises the job's error, for the server's log.
    return JSONResponse(bool(finished))
