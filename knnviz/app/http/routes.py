"""The table of routes, and the middleware, that streamlit_app.py adds to Streamlit's server."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from starlette.middleware import Middleware
from starlette.responses import JSONResponse
from starlette.routing import BaseRoute, Match, Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from knnviz.app.http import assets
from knnviz.app.http.class_routes import JOIN_PATH, handle_answer, handle_follow, handle_watch
from knnviz.app.http.deployment_check import CHECK_PATHS, handle_check_poll
from knnviz.app.http.figure_route import handle_figure
from knnviz.app.http.preview_route import MAX_PREVIEW_BYTES, handle_preview
from knnviz.app.http.refinement_route import handle_refinement
from knnviz.app.http.shutdown import Endpoint, cancel_on_shutdown
from knnviz.app.http.static_files import (
    CACHE_REVALIDATE,
    StaticFile,
    StaticFileMiddleware,
)
from knnviz.app.main import PAGE_TITLES
from knnviz.app.streamlit_compat.server import make_route_path
from knnviz.classroom.limits import MAX_REQUEST_BYTES
from knnviz.classroom.shared_scenes import FIGURE_PATH


def build_routes() -> list[BaseRoute]:
    """Return the routes that are served behind Streamlit's middleware."""
    return [
        _make_post_route("knnviz/preview", handle_preview, MAX_PREVIEW_BYTES),
        _make_post_route("knnviz/refine", cancel_on_shutdown(handle_refinement)),
        _make_post_route("knnviz/class/watch", cancel_on_shutdown(handle_watch)),
        _make_post_route("knnviz/class/check", cancel_on_shutdown(handle_check_poll)),
    ]


def build_middleware() -> list[Middleware]:
    """Return the middleware that serves the phones' routes, the HTML pages and the static files."""
    sources = assets.find_streamlit_assets() | assets.load_package_assets()
    files = {
        name: StaticFile(source, PurePosixPath(name).suffix) for name, source in sources.items()
    }
    files |= dict.fromkeys(
        ["", *PAGE_TITLES], StaticFile(assets.render_index_page(), ".html", CACHE_REVALIDATE)
    )
    files[JOIN_PATH] = StaticFile(assets.render_join_page(), ".html", CACHE_REVALIDATE)
    files |= dict.fromkeys(
        CHECK_PATHS, StaticFile(assets.render_check_page(), ".html", CACHE_REVALIDATE)
    )
    phone_routes = [
        _make_post_route("knnviz/class/follow", cancel_on_shutdown(handle_follow)),
        _make_post_route("knnviz/class/answer", handle_answer),
        Route(make_route_path(FIGURE_PATH) + "/{token}", cancel_on_shutdown(handle_figure)),
    ]
    return [
        Middleware(EarlyRouteMiddleware, phone_routes),
        Middleware(
            StaticFileMiddleware, {make_route_path(name): file for name, file in files.items()}
        ),
    ]


def _make_post_route(path: str, endpoint: Endpoint, max_bytes: int = MAX_REQUEST_BYTES) -> Route:
    """Return a POST route that responds with 413, naming `max_bytes`, to a body that exceeds it."""
    route = Route(make_route_path(path), endpoint, methods=["POST"], max_body_size=max_bytes)
    limited_app = route.app
    error = f"The request is larger than the limit of {max_bytes:,} bytes."

    async def handle_request(scope: Scope, receive: Receive, send: Send) -> None:
        is_too_large = False

        async def send_unless_too_large(message: Message) -> None:
            nonlocal is_too_large
            if not (is_too_large := is_too_large or message.get("status") == 413):
                await send(message)

        await limited_app(scope, receive, send_unless_too_large)
        if is_too_large:  # Starlette's own text does not name the limit.
            await JSONResponse({"error": error}, 413)(scope, receive, send)

    route.app = handle_request
    return route


class EarlyRouteMiddleware:
    """Serves `routes` before Streamlit's middleware, which costs memory for each open poll."""

    def __init__(self, app: ASGIApp, routes: Sequence[Route]) -> None:
        self._app, self._routes = app, routes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        for route in self._routes:
            match, route_scope = route.matches(scope)
            if match is Match.FULL:
                return await route.app({**scope, **route_scope}, receive, send)
        return await self._app(scope, receive, send)
