"""The scenes that live classes have revealed, and their figure pages, within a memory limit."""

import secrets
import threading
from collections import OrderedDict
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakValueDictionary

from knnviz.classroom.limits import MAX_SHARED_BYTES
from knnviz.scene.scene import Scene

FIGURE_PATH = "knnviz/class/figure"  # From the app's root. A slash and a token follow it.
_SCENE_OVERHEAD_BYTES = 10_000
_STRING_BYTES = _NEW_ROW_BYTES = 150  # Of a row's name, and of a tuple of two floats.


@dataclass(eq=False)
class SharedScene:
    """A scene that the class `code` has revealed. Whoever has its `token` may open it."""

    code: str
    scene: Scene
    token: str = field(default_factory=lambda: secrets.token_urlsafe(16))
    page: Future[Any] | None = None  # Its figure page, once a phone has requested that.
    page_bytes: int = 0

    @property
    def path(self) -> str:
        return f"{FIGURE_PATH}/{self.token}"

    def estimate_bytes(self) -> int:
        points = self.scene.points
        return (
            _SCENE_OVERHEAD_BYTES
            + sum(array.nbytes for array in points.arrays)
            + _STRING_BYTES * len(points.names)
            + _NEW_ROW_BYTES * len(self.scene.new_rows)
            + self.page_bytes
        )


class SharedSceneStore:
    """An LRU cache of at most `max_bytes`, over all classes.

    The indexes are weak, and a room references its current scene. So eviction never invalidates
    the link that phones show: it only discards the page, which the next request builds again.
    """

    def __init__(self, max_bytes: int = MAX_SHARED_BYTES) -> None:
        self.total_bytes, self._max_bytes = 0, max_bytes
        self._sizes: OrderedDict[SharedScene, int] = OrderedDict()  # Least recently used first.
        self._by_token: WeakValueDictionary[str, SharedScene] = WeakValueDictionary()
        self._by_scene: WeakValueDictionary[tuple[str, Scene], SharedScene] = WeakValueDictionary()
        self._lock = threading.RLock()

    def add(self, code: str, scene: Scene) -> SharedScene:
        """Return the entry for `scene` in the class `code`. An equal scene keeps its token."""
        with self._lock:
            shared = self._by_scene.setdefault((code, scene), SharedScene(code, scene))
            self._by_token[shared.token] = shared
            self.record_use(shared)
            return shared

    def get(self, token: str) -> SharedScene | None:
        """Return the entry with `token`, or None if it is unknown or has been evicted."""
        with self._lock:
            if shared := self._by_token.get(token):
                self.record_use(shared)
            return shared

    def record_use(self, shared: SharedScene) -> None:
        """Mark `shared` as the most recently used, update its size, and evict the oldest."""
        with self._lock:
            self.total_bytes -= self._sizes.pop(shared, 0)
            size = shared.estimate_bytes()
            # A large table would evict the figures of every other class.
            if shared.token in self._by_token and size <= self._max_bytes // 4:
                self._sizes[shared] = size
                self.total_bytes += size
            while self.total_bytes > self._max_bytes:
                self._evict(next(iter(self._sizes)))

    def remove_class(self, code: str) -> None:
        """Free the scenes and pages of the class `code`, and invalidate their tokens."""
        with self._lock:
            for shared in [shared for shared in self._by_token.values() if shared.code == code]:
                del self._by_token[shared.token], self._by_scene[code, shared.scene]
                self._evict(shared)

    def _evict(self, shared: SharedScene) -> None:
        self.total_bytes -= self._sizes.pop(shared, 0)
        shared.page, shared.page_bytes = None, 0


shared_scenes = SharedSceneStore()
