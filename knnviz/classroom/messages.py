"""The JSON messages between the server and a class's pages: the phones' and the teacher's."""

from typing import Annotated, Literal

from msgspec import Meta

from knnviz.board.frames import Message
from knnviz.drawing.marks import Axis
from knnviz.lessons.answers import AnswerKind
from knnviz.scene.schema import Number

InputKind = Literal["none", "points", AnswerKind]
PhoneId = Annotated[str, Meta(min_length=16, max_length=64)]  # Random, and new for each class.


class FollowRequest(Message):
    """A phone's long poll for a new view or receipt."""

    code: str
    phone: PhoneId
    version: str = ""  # Of the view that the phone has.
    receipt: str | None = None  # The digest of the receipt that it has. None subscribes to none.


class Reply(Message):
    """A phone's answer or point. Sending it again has no further effect."""

    code: str
    phone: PhoneId
    round: str
    guess: tuple[Number, ...] = ()  # For a point: x, y and the class.
    typed: Annotated[str, Meta(max_length=40)] = ""  # A number. Only its value is kept.
    index: int = 0  # The index of the point among the phone's points.
    order: int = 0  # The phone's sequence number, since requests can arrive out of order.


class Submission(Message):
    """An answer or a point that the server has stored."""

    index: int
    order: int
    guess: tuple[float, ...]  # For a placed point, its current location and class in the scene.
    # An answer is "counted". A point is "pending" until the teacher's scene has processed it.
    status: Literal["counted", "pending", "placed", "removed"]


class Receipt(Message, kw_only=True):
    """Everything that the server has stored from one phone in the current round."""

    round: str = ""
    is_closed: bool = False  # Then `submissions` are final.
    is_counted: bool = False
    submissions: tuple[Submission, ...] = ()
    is_correct: bool | None = None  # None until the answer is revealed.
    is_board_full: bool = False
    digest: str = ""  # Of the fields above, or "" in an open round with no submissions.
    sequence: int = 0  # Increases with time, since responses can arrive out of order.


class ClassButton(Message):
    """A class label that a student can give to a new point."""

    slot: int
    name: str
    glyph: str
    color: str


class View(Message, kw_only=True):
    """What every phone of a class shows. The fields from `text` to `reveal` are HTML."""

    version: str = ""
    round: str = ""
    is_open: bool = False
    title: str = ""
    text: str = ""
    question: str = ""
    options: tuple[str, ...] = ()
    solution: str = ""
    reveal: str = ""
    link: str = ""  # The path of the scene's standalone figure, from the app's root.
    kind: InputKind = "none"
    unit: str = ""
    figure: str = ""  # SVG
    description: str = ""
    axes: tuple[Axis, ...] = ()
    plot: tuple[float, ...] = ()  # Its left, top, width and height, as proportions of the figure.
    classes: tuple[ClassButton, ...] = ()
    max_points: int = 0


class WatchRequest(Message):
    """The teacher's long poll for new counts."""

    key: str
    version: str = ""
    root: str = ""  # The app's address, as the teacher's browser has it.


class Invitation(Message):
    """The code, address and QR code that students use to join."""

    code: str
    path: str  # From the server's root.
    address: str  # To type, before the code.
    link: str
    qr: str
    warning: str


class Counts(Message):
    """The response to a `WatchRequest`: participation counts, and the changed backup parts."""

    version: str
    joined: int
    answered: int
    is_asking: bool
    csv: str | None  # The results, once the class has ended.
    drawing: str  # The ID of the question for which the class is placing points, or "".
    points: int
    parts: dict[str, str]  # The parts of the browser's backup that have changed, by name.
    invitation: Invitation | None = None
