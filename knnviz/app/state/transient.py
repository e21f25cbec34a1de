"""The session state that only the server holds, and that a reload discards."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from knnviz.app.scheduling.admission_queue import AdmissionQueue
from knnviz.app.state.uploads import Upload
from knnviz.board.previews import SentFrame
from knnviz.board.resolution import AdaptiveResolution
from knnviz.board.scene_store import SceneKey
from knnviz.fast.sweep import ProgressCallback

# The keys of the fields whose rejected text is also saved in the session snapshot.
WORD_LIST_FIELD, WORD_QUERY_FIELD, SENTENCES_FIELD = "words", "word", "sentence-lines"


class FieldError(NamedTuple):
    """Why an input was rejected, and the text to keep in its field for correction."""

    message: str
    text: str = ""


class Download(NamedTuple):
    """A requested file, whose contents have yet to be built and sent."""

    key: str
    file_name: str
    build_contents: Callable[[ProgressCallback], bytes | str]
    queue: AdmissionQueue | None


@dataclass
class Navigation:
    page: str | None = None  # The URL path of the current page.
    next_page: str | None = None  # The URL path of a page to switch to.
    link_digest: str = ""  # A digest of the parameters of the last link that was opened.
    linked_key: SceneKey | None = None  # The scene that this link opened.


@dataclass
class Files:
    uploads: dict[str, Upload] = field(default_factory=dict)  # By `ImportSettings.file_id`.
    paste_hash: int = 0  # The hash of the most recently pasted cells.
    downloads: list[Download] = field(default_factory=list)


@dataclass
class RestoreState:
    """The progress of restoring the session from the browser's snapshot."""

    request_id: str = ""  # The ID of the last restore request that was handled.
    is_restoring: bool = False  # The current script run handles such a request.
    is_replaying: bool = False  # The browser is sending the messages that it buffered meanwhile.


@dataclass
class RenderState:
    """The inputs from which each part of the page was last rendered, or None if it never was."""

    controls: object = None
    panels: object = None
    has_rendered: bool = False
    has_plotly: bool = False  # A chart has entered the viewport.
    is_interrupted: bool = False  # More urgent work canceled the rendering of the panels.
    needs_page_rerun: bool = False  # The whole page must rerun after the next frame is sent.
    run_timestamp: str = ""  # When the last run of the page or of a dialog started.
    # By widget key: the value that the server overwrote, and the timestamp of that run.
    overwritten_values: dict[str, tuple[Any, str]] = field(default_factory=dict)


@dataclass
class TransientState:
    navigation: Navigation = field(default_factory=Navigation)
    files: Files = field(default_factory=Files)
    restore: RestoreState = field(default_factory=RestoreState)
    render: RenderState = field(default_factory=RenderState)
    resolution: AdaptiveResolution = field(default_factory=AdaptiveResolution)
    sent_frame: SentFrame | None = None
    # Buttons whose press is not handled yet.
    pressed_buttons: set[str] = field(default_factory=set)
    alert: str = ""  # The error message at the top of the page.
    field_errors: dict[str, FieldError] = field(default_factory=dict)  # By widget key.

    def clear_field_errors(self, *key_prefixes: str) -> None:
        """Remove the errors of the fields whose keys start with one of `key_prefixes`."""
        for key in [key for key in self.field_errors if key.startswith(key_prefixes)]:
            del self.field_errors[key]
