"""`Session`, the root of one visitor's state."""

from collections.abc import Callable, Hashable
from typing import Any
from weakref import WeakValueDictionary

from knnviz.app.state.blob_store import BlobStore
from knnviz.app.state.history_snapshot import HistoryCodec
from knnviz.app.state.persisted import PersistedState
from knnviz.app.state.transient import (
    SENTENCES_FIELD,
    WORD_LIST_FIELD,
    WORD_QUERY_FIELD,
    TransientState,
)
from knnviz.app.state.user_lessons import UserLessons
from knnviz.board.edit_log import EditLog
from knnviz.board.scene_store import SceneKey, SceneStore
from knnviz.lessons.course import load_builtin_lessons
from knnviz.lessons.lesson import Lesson, Step
from knnviz.scene.scene import Scene

type SceneTransform = Callable[..., Scene]


class Session:
    """All of one visitor's state: the scenes, the persisted state and the transient state."""

    def __init__(self) -> None:
        self.scenes, self.edit_log = SceneStore(self._on_scene_change), EditLog()
        self.persisted, self.transient = PersistedState(), TransientState()
        self.blobs, self.history_codec = BlobStore(), HistoryCodec()
        self.user_lessons = UserLessons(self.blobs)
        sessions_by_id[self.edit_log.session_id] = self

    @property
    def scene(self) -> Scene:
        """The current scene of the page on the screen."""
        return self.scenes.history.scene

    @property
    def lesson_key(self) -> str:
        """The slide's lesson, or the first built-in one if that no longer exists or is empty."""
        name = self.persisted.slide.lesson
        user_lesson = self.user_lessons.by_name.get(name)
        return (
            name
            if name in load_builtin_lessons() or (user_lesson and user_lesson.steps)
            else next(iter(load_builtin_lessons()))
        )

    @property
    def lesson(self) -> Lesson:
        return (
            self.user_lessons.by_name.get(self.lesson_key)
            or load_builtin_lessons()[self.lesson_key]
        )

    @property
    def step_number(self) -> int:
        """The slide's step, from 1, clamped to the length of the lesson."""
        return max(min(self.persisted.slide.step, len(self.lesson.steps)), 1)

    @property
    def lesson_step(self) -> Step:
        return self.lesson.steps[self.step_number - 1]

    @property
    def step_key(self) -> SceneKey:
        """The key of the current step's scene. Editing the step changes its key."""
        return SceneKey("lesson", f"{self.lesson_key} {self.lesson_step.digest}")

    @property
    def is_on_lesson(self) -> bool:
        return self.scenes.key.group == "lesson"

    @property
    def shows_contents(self) -> bool:
        """Whether the lessons page shows its contents, as it does until a step is opened."""
        return self.persisted.slide.shows_contents or not self.persisted.slide.digest

    def persist(self, **changes: Any) -> None:
        """Replace the fields of `persisted` that `changes` names."""
        with self.scenes.lock:
            self.persisted = self.persisted.replace_fields(**changes)

    def edit_scene(self, change: SceneTransform, *args: Any, **options: Any) -> None:
        """Apply `change(scene, *args, **options)` to the current scene, as one undo step."""
        key = self.scenes.key
        self.scenes.update(key, lambda old: old.commit(change(old.scene, *args, **options)))

    def _on_scene_change(self, key: SceneKey, old: Scene, new: Scene) -> None:
        """Reset the state that depended on the old scene."""
        # Any change to training hides the test error again. Otherwise k could be tuned to it.
        is_tested = self.persisted.tested == key.name
        if is_tested and _get_training_inputs(old) != _get_training_inputs(new):
            self.persist(tested="")
        if key.group == "words" and (old.points, old.query) != (new.points, new.query):
            self.transient.clear_field_errors(WORD_LIST_FIELD, WORD_QUERY_FIELD)
        if key.group == "sentences" and old.points.names != new.points.names:
            self.transient.clear_field_errors(SENTENCES_FIELD)


# By `EditLog.session_id`.
sessions_by_id: WeakValueDictionary[str, Session] = WeakValueDictionary()


def _get_training_inputs(scene: Scene) -> Hashable:
    return scene.points, scene.models, scene.validation.scheme, scene.classes
