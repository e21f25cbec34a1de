"""Streamlit's server: its command line, static files, URL paths, address and signal handlers."""

import asyncio
import signal
import sys
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path

import streamlit as st
from streamlit import net_util, url_util
from streamlit.web import cli

STREAMLIT_STATIC_DIRECTORY = Path(st.__file__).parent / "static"


def run_streamlit(script_path: Path, flags: list[str]) -> None:
    """Run `streamlit run script_path *flags`, and exit with status 0 on Ctrl+C."""
    # Uvicorn raises SIGINT again after its shutdown, which Streamlit would report as a failure.
    signal.signal(signal.SIGINT, lambda *_: sys.exit(0))
    cli.main(["run", str(script_path), *flags], prog_name="streamlit")


def make_route_path(relative_path: str) -> str:
    """Return the absolute URL path of `relative_path`, under `server.baseUrlPath`."""
    return url_util.make_url_path(st.get_option("server.baseUrlPath"), relative_path)


def get_lan_address() -> str | None:
    """Return this computer's IP address on the local network."""
    return net_util.get_internal_ip()


def add_shutdown_callback(callback: Callable[[], None]) -> None:
    """Schedule `callback` on the running event loop whenever the server gets SIGINT or SIGTERM.

    Call this in the lifespan: uvicorn installs its handlers before it, and removes them after it.
    """
    loop = asyncio.get_running_loop()

    def handle_signal(server_handler: Callable[..., object], *args: object) -> None:
        server_handler(*args)
        loop.call_soon_threadsafe(callback)

    if threading.current_thread() is threading.main_thread():
        for number in (signal.SIGINT, signal.SIGTERM):
            if callable(handler := signal.getsignal(number)):
                signal.signal(number, partial(handle_signal, handler))
