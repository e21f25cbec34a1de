"""A stand-in for Community Cloud's proxy, as its documentation and its users describe it.

with Cloud(server) as cloud:
    app = CloudVisitor(browser, cloud.url).wait_until_ready()
"""

import html
import socket
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from tests.driver import Visitor
from tests.server import choose_port

PREFIX = "/~/+"
DROPPED_HEADERS = ("Authorization", "If-Match")
KNOWN_COOKIES = ("_streamlit_xsrf",)

LOGIN_COOKIE = "streamlit_session=1"
AUTH_PATH, LOGIN_PATH, STATUS_PATH = "/-/auth/app", "/-/login", "/-/status"
APP_FRAME_SELECTOR = "iframe[title=streamlitApp]"

_PAGE_HEAD = """<!doctype html><title>Cloud</title><link rel="icon" href="data:,">
<meta name="viewport" content="width=device-width, initial-scale=1">"""
_APP_FRAME = """<iframe title="streamlitApp" src="%s"
  style="position: fixed; inset: 0; width: 100%%; height: 100%%; border: 0"
  sandbox="allow-forms allow-modals allow-popups allow-same-origin allow-scripts allow-downloads">
</iframe>"""
# To the browser, localhost and 127.0.0.1 are different sites.
_STATUS_FRAME = (
    f"""<iframe title="Status" src="http://localhost:%d{STATUS_PATH}" hidden></iframe>"""
)


class Cloud(ThreadingHTTPServer):
    """Serves the app in a frame of an outer page, beside a third-party frame.

    While `requires_login` is true, a visitor with no cookie gets three redirects, which drop the
    query string. `is_status_frame_first` sets the order of the frames from the next load on.
    """

    request_queue_size = 128

    def __init__(self, server):
        super().__init__(("127.0.0.1", choose_port("cloud")), _Handler)
        self.app_port, self.port = server.port, self.server_address[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.redirected = []  # The paths outside the prefix that were requested, but not as pages.
        self.requires_login, self.is_status_frame_first = True, False

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    rbufsize = 0  # What follows the headers stays in the socket, to be passed on as it is.

    def _handle_request(self):
        url = urlsplit(self.path)
        if self.path.startswith(f"{PREFIX}/"):
            self._forward_request()
        elif url.path == STATUS_PATH:
            self._send_page("")
        elif self.headers["Sec-Fetch-Dest"] != "document":
            self.server.redirected.append(self.path)
            self._send_redirect(LOGIN_PATH)
        elif url.path == AUTH_PATH:
            self._send_redirect(f"{LOGIN_PATH}?{url.query}")
        elif url.path == LOGIN_PATH:
            self._send_redirect(url.query.removeprefix("redirect_uri="), cookie=LOGIN_COOKIE)
        elif self.server.requires_login and LOGIN_COOKIE not in self.headers.get("Cookie", ""):
            self._send_redirect(f"{AUTH_PATH}?redirect_uri={url.path}")
        else:
            frames = [
                _APP_FRAME % html.escape(PREFIX + self.path),
                _STATUS_FRAME % self.server.port,
            ]
            self._send_page("".join(frames[::-1] if self.server.is_status_frame_first else frames))

    def _send_redirect(self, location, cookie=None):
        self.send_response(303)
        self.send_header("Location", location)
        if cookie:
            self.send_header("Set-Cookie", f"{cookie}; Path=/; HttpOnly")
        self.end_headers()

    def _send_page(self, body):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write((_PAGE_HEAD + body).encode())

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = _handle_request

    def _forward_request(self):
        cookies = self.headers.get("Cookie", "").split("; ")
        for name in (*DROPPED_HEADERS, "Cookie", "Connection"):
            del self.headers[name]
        if known := [cookie for cookie in cookies if cookie.partition("=")[0] in KNOWN_COOKIES]:
            self.headers["Cookie"] = "; ".join(known)
        # One request to a connection, so that each one passes through here.
        self.headers["Connection"] = "Upgrade" if "Upgrade" in self.headers else "close"
        lines = [f"{self.command} {self.path.removeprefix(PREFIX)} HTTP/1.1"]
        lines += [f"{name}: {value}" for name, value in self.headers.items()]
        with socket.create_connection(("127.0.0.1", self.server.app_port)) as app:
            app.sendall("\r\n".join([*lines, "", ""]).encode("latin-1"))
            threading.Thread(target=_copy_stream, args=[self.connection, app], daemon=True).start()
            _copy_stream(app, self.connection)

    def log_message(self, *_):
        pass


def _copy_stream(source, target):
    with suppress(OSError):
        while data := source.recv(2**16):
            target.sendall(data)
        target.shutdown(socket.SHUT_WR)


class _FramedPage:
    """Looks for things in the frame. The mouse, the keys and downloads belong to the page."""

    def __init__(self, page):
        self._page = page

    def __getattr__(self, name):
        frame = self._page.wait_for_selector(APP_FRAME_SELECTOR).content_frame()
        return getattr(frame if hasattr(frame, name) else self._page, name)


class CloudVisitor(Visitor):
    def __init__(self, *args, **options):
        super().__init__(*args, **options)
        self.board = self.page.frame_locator(APP_FRAME_SELECTOR).get_by_test_id("board").first
        self.page = _FramedPage(self.page)
