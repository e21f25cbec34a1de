"""Serves files that don't change while the server runs, each compressed once."""

import asyncio
import gzip
import re
from collections.abc import AsyncIterator, Mapping
from pathlib import Path

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.responses import FileResponse, Response, StreamingResponse
from starlette.types import ASGIApp, Receive, Scope, Send

CACHE_IMMUTABLE = "public, immutable, max-age=31536000"  # For a URL that changes with the content.
CACHE_REVALIDATE = "no-cache"

# Not from `mimetypes`: on Windows it reads the registry, which may map .js to text/plain.
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".html": "text/html"}

_GZIP_LEVEL = 6  # Level 9 takes longer, and saves under 1%.
_CHUNK_BYTES = 2**16


class StaticFile:
    """A static file, from a path or from bytes, whose gzip encoding is computed on first use."""

    def __init__(
        self, source: Path | bytes, suffix: str, cache_control: str = CACHE_IMMUTABLE
    ) -> None:
        self._source, self._media_type = source, _MEDIA_TYPES[suffix]
        self._headers = {"Cache-Control": cache_control, "Vary": "Accept-Encoding"}
        self._compressed: bytes | None = None
        self._lock = asyncio.Lock()

    def make_response(self) -> Response:
        if isinstance(self._source, Path):
            return FileResponse(self._source, headers=self._headers, media_type=self._media_type)
        return Response(self._source, headers=self._headers, media_type=self._media_type)

    async def make_gzip_response(self) -> Response:
        """Return a gzip response, compressing the file on the first call only."""
        async with self._lock:  # Concurrent requests share one compression.
            if self._compressed is None:
                self._compressed = await run_in_threadpool(self._compress)
        body = self._compressed
        headers = self._headers | {"Content-Encoding": "gzip", "Content-Length": str(len(body))}
        if len(body) <= _CHUNK_BYTES:  # Streaming starts two tasks for each response.
            return Response(body, headers=headers, media_type=self._media_type)
        return StreamingResponse(_iter_chunks(body), headers=headers, media_type=self._media_type)

    def _compress(self) -> bytes:
        content = self._source.read_bytes() if isinstance(self._source, Path) else self._source
        return gzip.compress(content, _GZIP_LEVEL, mtime=0)


async def _iter_chunks(body: bytes) -> AsyncIterator[bytes]:
    """Yield `body` in chunks. Sent whole, it would be copied into each slow connection's buffer."""
    for start in range(0, len(body), _CHUNK_BYTES):
        yield body[start : start + _CHUNK_BYTES]


def accepts_gzip(headers: Headers) -> bool:
    """Return whether the Accept-Encoding header allows gzip."""
    encodings = headers.get("Accept-Encoding", "").lower().replace(" ", "").split(",")
    # q=0 means "not acceptable".
    return any(re.fullmatch(r"gzip(;q=[\d.]*[1-9][\d.]*)?", encoding) for encoding in encodings)


def get_route_path(scope: Scope) -> str:
    """Return the request's path without the ASGI root path."""
    return scope["path"].removeprefix(scope.get("root_path", ""))


class StaticFileMiddleware:
    """Serves `files` by URL path. It is middleware, as Streamlit reserves its static paths.

    The set of paths is fixed, so no request can grow the cache beyond it.
    """

    def __init__(self, app: ASGIApp, files: Mapping[str, StaticFile]) -> None:
        self._app, self._files = app, files

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        is_get = scope["type"] == "http" and scope["method"] in ("GET", "HEAD")
        if is_get and (file := self._files.get(get_route_path(scope))):
            app = (
                await file.make_gzip_response()
                if accepts_gzip(Headers(scope=scope))
                else file.make_response()
            )
        await app(scope, receive, send)
