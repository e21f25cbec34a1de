"""The entries of the browser's edit log, as a union tagged by the `type` field."""

from typing import ClassVar

from msgspec import Struct, field


class BaseEdit(Struct, rename="camel", kw_only=True, tag_field="type"):
    """The fields that every entry has."""

    lock: ClassVar[str | None] = None  # The scene lock that forbids this type of edit.

    number: int  # The sequence number in the log.
    scene: str  # `SceneKey.name`
    gesture: int = 0  # The edits of one gesture are undone together.
    live: bool = False  # More edits of the same stroke follow.


class _DataEdit(BaseEdit):
    lock = "data"


class _ModelEdit(BaseEdit):
    lock = "model"


class AddPoint(_DataEdit, tag="add"):
    location: tuple[float, ...] = field(name="at")
    target: int | str = 0  # A class slot, or the text of a regression value.
    held_out: bool = False


class MovePoint(_DataEdit, tag="move"):
    point_id: int = field(name="id")
    location: tuple[float, ...] = field(name="at")


class ErasePoints(_DataEdit, tag="erase"):
    point_ids: tuple[int, ...] = field(name="ids")


class EraseNearest(_DataEdit, tag="eraseNearest"):
    """Erase the query's nearest neighbor, which a browser with an outdated frame can't name."""


class RelabelPoints(_DataEdit, tag="relabel"):
    point_ids: tuple[int, ...] = field(name="ids")
    target: int | str = 0


class ClearPoints(_DataEdit, tag="clear"):
    """Erase all points."""


class AddClass(_DataEdit, tag="addClass"):
    """Add a class with a default name."""


class SetK(_ModelEdit, tag="k"):
    k: int
    model_index: int = field(default=0, name="model")


class SetThreshold(_ModelEdit, tag="threshold"):
    threshold: float | None  # None is the majority vote.
    model_index: int = field(default=0, name="model")


class MoveQuery(BaseEdit, tag="query"):
    location: tuple[float, ...] = field(default=(), name="at")


class HoverQuery(MoveQuery, tag="hover"):
    """Move the query without adding an undo step."""


class TypeQuery(BaseEdit, tag="typeQuery"):
    axis: int
    text: str


class QueryPoint(BaseEdit, tag="queryPoint"):
    point_id: int = field(name="id")


class ToggleHidden(BaseEdit, tag="hide"):
    """Hide or reveal the prediction."""


class SetStrokes(BaseEdit, tag="draw"):
    strokes: tuple[tuple[int, ...], ...]


class NextExample(BaseEdit, tag="example"):
    """Make the next example digit the query."""


class CompareNeighbor(BaseEdit, tag="compare"):
    rank: int = field(name="id")  # Starts at 1.


class ToggleCentering(_ModelEdit, tag="center"):
    """Turn the centering of the drawn digit on or off."""


class AddDrawing(_DataEdit, tag="addDrawing"):
    digit: int = field(name="target")


class RelabelDrawing(_DataEdit, tag="relabelDrawing"):
    point_id: int = field(name="id")
    digit: int = field(name="target")


class RemoveDrawing(_DataEdit, tag="removeDrawing"):
    point_id: int = field(name="id")


class Undo(BaseEdit, tag="undo"):
    """Go back one step in the scene's history."""


class Redo(BaseEdit, tag="redo"):
    """Go forward one step in the scene's history."""


class EndGesture(BaseEdit, tag="end"):
    """The pointer was released."""


class Forward(BaseEdit, tag="forward"):
    """Show a class's votes, or else reveal the answer, or else go to the next step."""


class Backward(BaseEdit, tag="backward"):
    """Ask a class again, or else hide the answer, or else go to the previous step."""


class ToggleReveal(BaseEdit, tag="reveal"):
    """Reveal or hide the slide's answer."""


class ToggleVotes(BaseEdit, tag="votes"):
    """Show the class's votes, or ask again if they are shown."""


class PickLocation(BaseEdit, tag="pick"):
    location: tuple[float, ...] = field(name="at")


class PlaceStudentPoints(BaseEdit, tag="gather"):
    round_id: str
    point_count: int  # How many of the round's points the teacher's tab has saved.


class ReleaseClass(BaseEdit, tag="releaseClass"):
    class_key: str


class LoadDraft(BaseEdit, tag="loadDraft"):
    token: str  # The lesson draft that another tab saved.


class BlobStored(BaseEdit, tag="blobStored"):
    key: str
    version: str


class ResendSteps(BaseEdit, tag="resendSteps"):
    step_ids: tuple[str, ...]


class Redraw(BaseEdit, tag="redraw"):
    """Request a frame, since a finer picture is ready."""


# These are plain unions because isinstance rejects a `type` alias.
PointEdit = (
    AddPoint | MovePoint | ErasePoints | EraseNearest | RelabelPoints | ClearPoints | AddClass
)
QueryEdit = MoveQuery | HoverQuery | TypeQuery
PadEdit = SetStrokes | NextExample | CompareNeighbor | ToggleCentering
DigitEdit = PadEdit | AddDrawing | RelabelDrawing | RemoveDrawing
SceneEdit = PointEdit | QueryEdit | DigitEdit | SetK | SetThreshold | QueryPoint | ToggleHidden
# Each of these supersedes the previous one of its gesture, so it can be previewed.
PreviewEdit = MovePoint | MoveQuery | HoverQuery | SetK | SetThreshold | SetStrokes
SlideCommand = Forward | Backward | ToggleReveal | PickLocation
PollCommand = Forward | Backward | ToggleVotes
# A command changes session state other than a scene.
Command = (
    SlideCommand
    | PollCommand
    | PlaceStudentPoints
    | ReleaseClass
    | LoadDraft
    | BlobStored
    | ResendSteps
    | Redraw
)
Edit = SceneEdit | Undo | Redo | EndGesture | Command
