"""The HTTP routes of a live class. Only the teacher's session, not a route, can advance it."""

from collections.abc import Awaitable, Callable
from functools import wraps
from urllib.parse import urljoin

import msgspec
import streamlit as st
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response

from knnviz.app.http.shutdown import Endpoint
from knnviz.app.http.static_files import accepts_gzip
from knnviz.app.streamlit_compat.server import make_route_path
from knnviz.app.ui.share_links import get_public_url, make_qr_code
from knnviz.classroom.limits import (
    MAX_OPEN_POLLS,
    POLL_TIMEOUT_SECONDS,
    SERVER_FULL_MESSAGE,
    ClassroomHTTPError,
)
from knnviz.classroom.messages import FollowRequest, Invitation, Reply, WatchRequest
from knnviz.classroom.registry import rooms
from knnviz.scene.validation_errors import describe_validation_error

JOIN_PATH = "join"
_LOOPBACK_WARNING = (
    "No phone can join, because this server listens only on this computer. "
    "Start it with --server.address 0.0.0.0."
)

_open_poll_count = 0


def _make_json_endpoint[MessageT](
    message_type: type[MessageT],
) -> Callable[[Callable[[MessageT, Request], Awaitable[Response]]], Endpoint]:
    """Return a decorator that decodes the JSON body as `message_type`, and handles errors."""

    def decorate(handler: Callable[[MessageT, Request], Awaitable[Response]]) -> Endpoint:
        @wraps(handler)
        async def endpoint(request: Request) -> Response:
            try:
                body = await request.body()
                return await handler(msgspec.json.decode(body, type=message_type), request)
            except msgspec.DecodeError as error:
                return JSONResponse({"error": describe_validation_error(error)}, 400)
            except (ValueError, ClientDisconnect) as error:
                status = error.status if isinstance(error, ClassroomHTTPError) else 400
                return JSONResponse({"error": str(error)}, status)

        return endpoint

    return decorate


def _make_json_response(message: msgspec.Struct, status: int = 200) -> Response:
    return Response(msgspec.json.encode(message), status, media_type="application/json")


@_make_json_endpoint(FollowRequest)
async def handle_follow(message: FollowRequest, request: Request) -> Response:
    """Join the class, and long-poll for a new view (200) or receipt (202), or time out (204)."""
    global _open_poll_count
    room = rooms.get_by_code(message.code)
    rooms.expire_phones()
    phone = room.admit_phone(message.phone, rooms.has_phone_capacity)
    if _open_poll_count >= MAX_OPEN_POLLS:
        raise ClassroomHTTPError(503, SERVER_FULL_MESSAGE)

    def has_new_receipt() -> bool:
        return message.receipt is not None and message.receipt != room.get_receipt(phone).digest

    _open_poll_count, phone.open_poll_count = _open_poll_count + 1, phone.open_poll_count + 1
    try:
        await room.phone_notifier.wait_until(
            lambda: (
                room.has_ended or room.encoded_view.version != message.version or has_new_receipt()
            ),
            POLL_TIMEOUT_SECONDS,
        )
    finally:
        _open_poll_count, phone.open_poll_count = _open_poll_count - 1, phone.open_poll_count - 1
    broadcast = rooms.get_by_code(message.code).encoded_view
    if broadcast.version == message.version:
        return (
            _make_json_response(room.get_receipt(phone), 202)
            if has_new_receipt()
            else Response(None, 204)
        )
    if accepts_gzip(request.headers):
        return Response(broadcast.gzipped, 200, {"Content-Encoding": "gzip"}, "application/json")
    return Response(broadcast.json, media_type="application/json")


@_make_json_endpoint(Reply)
async def handle_answer(reply: Reply, _: Request) -> Response:
    """Record a student's answer, and respond with the updated receipt."""
    room = rooms.get_by_code(reply.code)
    return _make_json_response(
        room.submit_reply(room.admit_phone(reply.phone, rooms.has_phone_capacity), reply)
    )


@_make_json_endpoint(WatchRequest)
async def handle_watch(message: WatchRequest, _: Request) -> Response:
    """Long-poll for the teacher's counts: respond when they change (200), or time out (204)."""
    if (room := rooms.get_by_key(message.key)) is None:
        raise ClassroomHTTPError(403, "No class has this key.")
    rooms.expire_phones()
    await room.teacher_notifier.wait_until(
        lambda: room.counts_version != message.version, POLL_TIMEOUT_SECONDS
    )
    if room.counts_version == message.version:
        return Response(status_code=204)
    counts = room.get_counts(message.version)
    if not message.version:
        counts.invitation = await run_in_threadpool(build_invitation, room.code, message.root)
    return _make_json_response(counts)


def build_invitation(code: str, root_url: str) -> Invitation:
    """Return the link, QR code and address with which students join the class `code`.

    `root_url` includes any proxy's path prefix, outside which the routes may be unreachable.
    """
    public_url = get_public_url(root_url, st.get_option("server.address"))
    join_url = urljoin(public_url or root_url, JOIN_PATH)
    return Invitation(
        code=code,
        path=f"{make_route_path(JOIN_PATH)}#c={code}",
        address=join_url.partition("://")[2],
        link=f"{join_url}#c={code}",
        qr=make_qr_code(f"{join_url}#c={code}"),
        warning="" if public_url else _LOOPBACK_WARNING,
    )
