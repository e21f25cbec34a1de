"""A session's scenes, one for each page and lesson step, each with its undo history."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Self, cast

from knnviz.scene.history import History
from knnviz.scene.scene import Scene

type SceneGroup = Literal[
    "playground", "digits", "sentences", "words", "table", "lesson", "challenge"
]


@dataclass(frozen=True)
class SceneKey:
    """Identifies one of a session's scenes."""

    group: SceneGroup
    id: str = ""  # Which lesson step or challenge. The other groups have one scene each.

    @classmethod
    def from_name(cls, name: str) -> Self:
        """Parse the key's `name`. An unknown group gives a key that no page opens."""
        group, _, scene_id = name.partition(" ")
        return cls(cast(SceneGroup, group), scene_id)

    @property
    def name(self) -> str:
        """The key as frames, edits and the browser's storage spell it."""
        return f"{self.group} {self.id}" if self.id else self.group


PLAYGROUND = SceneKey("playground")


class SceneStore:
    def __init__(self, on_change: Callable[[SceneKey, Scene, Scene], None]) -> None:
        """Each update calls `on_change(key, old_scene, new_scene)`."""
        self.histories: dict[SceneKey, History] = {}
        self.key = PLAYGROUND  # Of the scene on the screen.
        self.notice = ""  # Why the last edit was rejected.
        self.lock = threading.RLock()  # A script run can overlap with the one that replaces it.
        self._on_change = on_change

    @property
    def history(self) -> History:
        return self.histories[self.key]

    def open(self, key: SceneKey, create_scene: Callable[[], Scene]) -> None:
        """Make `key` the current scene, calling `create_scene` if it has no history yet."""
        if key not in self.histories:
            self.histories[key] = History(create_scene())
        if key != self.key:
            self.key, self.notice = key, ""

    def update(self, key: SceneKey, change: Callable[[History], History]) -> None:
        """Apply `change` to the history of `key`. If it raises ValueError, set `notice` instead."""
        with self.lock:
            old_scene = self.histories[key].scene
            try:
                self.histories[key], self.notice = change(self.histories[key]), ""
            except ValueError as error:
                self.notice = str(error)
            self._on_change(key, old_scene, self.histories[key].scene)
