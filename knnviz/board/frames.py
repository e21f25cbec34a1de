"""The messages between the server and the browser, and the source of shared/types.js."""

from typing import Any

from msgspec import Raw, Struct

from knnviz.board.edit_types import Edit
from knnviz.drawing.marks import Mark, Style
from knnviz.scene.kind import Kind


class Message(Struct, rename="camel", kw_only=True):
    pass


class PreviewRequest(Message):
    """Asks what the board would show after `edit`."""

    session: str
    version: int  # Of the frame that the browser shows.
    edit: Edit


class Preview(Message):
    changes: Raw  # A JSON diff against that frame, or null if the request was superseded.


class RefinementRequest(Message):
    """Asks for a finer picture than the coarse one of the session's last frame."""

    session: str


class ClassName(Message):
    slot: int
    name: str


class Bar(Message):
    """One class's bar in the vote."""

    slot: int
    share: float  # The proportion of the vote.
    text: str


class Model(Message):
    """One model's title and prediction."""

    title: str
    slide_title: str
    k: int | None  # Only kNN has one.
    threshold: float | None  # None is the majority vote.
    points: int  # The number of training rows.
    headline: str
    reason: str
    notes: tuple[str, ...]
    prediction: str
    bars: list[Bar]


class Neighbor(Message):
    """One of the images nearest to a drawn digit."""

    pixels: list[int]
    slot: int
    distance: str
    is_added: bool


class AddedDrawing(Message):
    """A drawing that the user added to the digits."""

    id: int
    slot: int
    pixels: list[int]


class Digits(Message):
    """The drawing pad and the nearest images."""

    pad_side: int
    most_spots: int  # The maximum number of vertices in all strokes.
    full: int  # The maximum pixel value.
    strokes: tuple[tuple[int, ...], ...]
    is_finished: bool  # The next stroke begins a new drawing.
    centered: bool
    title: str
    neighbors: list[Neighbor]
    compared: int  # The rank of the neighbor that is compared, from 1, or 0 for none.
    gaps: list[int] | None  # The query's pixel values minus that neighbor's.
    pixels_title: str
    drawings: tuple[AddedDrawing, ...] = ()


class RoundProgress(Message):
    """The ID of an open drawing round, and how many of its points have been processed."""

    id: str
    gathered: int


class StoredStep(Message):
    """One scene of an undo history, as the browser stores it."""

    token: str  # In a frame, "" stands for the frame's own token.
    table: str | None  # The version of a large table, which the token then leaves out.
    id: str = ""
    origins: tuple[int, ...] = ()  # `Points.origins`, which no token holds.


class HistoryIndex(Message):
    """The IDs of a history's steps, and the position of the current one."""

    position: int
    step_ids: dict[int, str]  # By position.


class Blob(Message):
    """A value that the browser stores apart from the snapshot, and only when it changes."""

    key: str  # The name of a user's lesson, or of the scene that a large table belongs to.
    version: str
    token: str


class SnapshotUpdate(Message):
    """An update to the browser's session snapshot."""

    version: int  # Of the snapshot format.
    choices: Any  # The persisted state.
    followed: str  # A digest of the last link that was opened.
    page: str
    histories: dict[str, HistoryIndex]  # By scene name.
    new_steps: list[StoredStep]  # Those that no earlier frame had, and the current one.
    blobs: list[Blob]  # The lessons that the browser has not acknowledged.


class FrameContents(Message, kw_only=True):
    """The part of a frame that depends only on the scene, so that the worker can build it."""

    token: str | None  # The encoded scene, or None during a gesture.
    kind: Kind
    is_regression: bool
    can_edit: bool
    can_tune: bool
    can_add_class: bool
    can_hold_out: bool
    follow: bool
    hidden: bool
    presenting: bool
    query: tuple[float, ...]
    target: str
    usual_value: str  # The default regression value of a new point.
    classes: list[ClassName]
    positive_slot: int | None  # The class that a threshold applies to, if there are two.
    styles: list[Style]
    models: list[Model]
    digits: Digits | None
    picture: Raw  # Already JSON, which is faster to transfer from the worker.
    coarse_size: int | None  # The picture's lowest resolution if it is coarse, and else None.


class Frame(FrameContents, kw_only=True):
    """Everything that the board and the other custom elements show."""

    session: str
    acknowledged: int  # The number of the last edit that it includes.
    version: int  # A checksum of its contents, which a preview request refers to.
    scene: str
    is_lesson: bool
    has_exhibit: bool  # A slide's figure replaces the board.
    pick: list[float] | None  # While a click on the board is a guess: the guess so far, if any.
    marks: list[Mark]  # Drawn over the board, but not part of its scene.
    class_key: str  # The teacher's secret, during a live class.
    has_poll: bool  # The class is asked a question, which a clicker controls.
    drawing: RoundProgress | None
    rejoined: str  # The ID of the last restore request that was handled.
    keep: SnapshotUpdate | None
    stale: bool  # The panels or the controls still show an earlier scene.
    settle_ms: int  # How long the browser must be idle before it requests their rerun.
    notice: str
    can_undo: bool
    can_redo: bool
