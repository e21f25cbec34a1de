"""Removes two fixed costs from the messages that Streamlit's event loop sends to the browser."""

from collections.abc import Iterable
from functools import cache
from itertools import batched
from typing import Any

from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.NewSession_pb2 import CustomThemeConfig
from streamlit.runtime import app_session
from streamlit.runtime.runtime import Runtime

BATCH_SIZE = 200  # Streamlit disconnects a session that has 500 unsent messages.


@cache
def send_messages_in_batches() -> None:
    """Make Streamlit yield to the event loop after each batch of messages, not each message.

    Each iteration of the loop writes to a socket and releases the GIL. All sessions share one
    sending coroutine, so a frame waits for those iterations of every page that is ahead of it.
    """
    session_class: Any = app_session.AppSession
    runtime_class: Any = Runtime
    flush_queue, send_message = session_class.flush_browser_queue, runtime_class._send_message

    def flush_batches(session: app_session.AppSession) -> Iterable[tuple[ForwardMsg, ...]]:
        return batched(flush_queue(session), BATCH_SIZE, strict=False)

    def send_batch(runtime: Runtime, session_info: object, batch: tuple[ForwardMsg, ...]) -> None:
        for message in batch:
            send_message(runtime, session_info, message)

    session_class.flush_browser_queue, runtime_class._send_message = flush_batches, send_batch


@cache
def cache_theme_messages() -> None:
    """Make Streamlit build each theme section once. It scans all options six times a run."""
    populate_theme = app_session._populate_theme_msg

    @cache
    def build_theme(section: str) -> CustomThemeConfig:
        populate_theme(theme := CustomThemeConfig(), section)
        return theme

    def copy_theme(msg: CustomThemeConfig, section: str = "theme") -> None:
        if (theme := build_theme(section)).ListFields():  # Merging would mark `msg` as present.
            msg.MergeFrom(theme)

    app_session._populate_theme_msg = copy_theme
