"""The user's lessons: the draft being written, and the lesson opened from a link or a file."""

from knnviz.app.state.blob_store import BlobStore
from knnviz.lessons import files
from knnviz.lessons.lesson import Lesson

DRAFT, OPENED = "(draft)", "(opened)"  # No built-in lesson's file has such a name.
EMPTY_LESSON = Lesson("My lesson")

_MAX_UNDO_STEPS = 20


class UserLessons:
    """Holds the user's lessons and the draft's undo history, and saves each change to `blobs`."""

    def __init__(self, blobs: BlobStore) -> None:
        self.by_name: dict[str, Lesson] = {}
        self.undo_stack: list[Lesson] = []
        self.blobs = blobs

    @property
    def draft(self) -> Lesson:
        return self.by_name.get(DRAFT, EMPTY_LESSON)

    def put(self, name: str, lesson: Lesson) -> None:
        """Set the lesson called `name`, and queue it for the browser's storage."""
        self.by_name[name] = lesson
        self.blobs.put(name, files.encode_token(lesson))

    def update_draft(self, draft: Lesson) -> None:
        """Replace the draft, as an undo step. Raises ValueError first if `draft` is invalid."""
        files.validate_lesson(draft)
        self.undo_stack = [*self.undo_stack, self.draft][-_MAX_UNDO_STEPS:]
        self.put(DRAFT, draft)

    def load_shared_draft(self, token: str) -> bool:
        """Replace the draft by another tab's, and return whether it had unsaved changes.

        Undo then restores those. Raises ValueError if `token` is invalid.
        """
        shared_draft = files.decode_token(token)
        has_conflict = (
            self.blobs.pending.pop(DRAFT, None) is not None and shared_draft != self.draft
        )
        self.undo_stack = [self.draft] if has_conflict else []
        self.by_name[DRAFT] = shared_draft
        return has_conflict

    def undo(self) -> None:
        if self.undo_stack:
            self.put(DRAFT, self.undo_stack.pop())
