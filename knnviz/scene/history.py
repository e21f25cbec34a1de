"""The undo and redo history. One gesture is one step."""

from collections.abc import Hashable
from dataclasses import dataclass, replace

from knnviz.scene.scene import Scene

MAX_STEPS = 100
MAX_BYTES = 3_000_000  # Of past scenes' points. The latest step is always kept.


@dataclass(frozen=True)
class History:
    scene: Scene
    past: tuple[Scene, ...] = ()
    future: tuple[Scene, ...] = ()
    gesture: Hashable = None
    position: int = 0  # Steps from the start, including any that were discarded.

    def commit(self, scene: Scene, gesture: Hashable = None) -> History:
        """Make `scene` current. A continued `gesture` or a change of view adds no undo step."""
        is_same_gesture = gesture is not None and gesture == self.gesture
        if is_same_gesture or replace(scene, view=self.scene.view) == self.scene:
            return self.amend(scene)
        past = _trim_past((*self.past, self.scene), scene)
        return History(scene, past, (), gesture, self.position + 1)

    def amend(self, scene: Scene) -> History:
        """Replace the current scene without adding an undo step."""
        return replace(self, scene=scene)

    def undo(self) -> History:
        if not self.past:
            return self
        scene = self.past[-1].apply_view(self.scene.view)
        return History(scene, self.past[:-1], (self.scene, *self.future), None, self.position - 1)

    def redo(self) -> History:
        if not self.future:
            return self
        scene = self.future[0].apply_view(self.scene.view)
        return History(scene, (*self.past, self.scene), self.future[1:], None, self.position + 1)


def _trim_past(past: tuple[Scene, ...], present: Scene) -> tuple[Scene, ...]:
    """Return the latest scenes of `past` that fit in MAX_STEPS and MAX_BYTES."""
    # Steps share the arrays that they didn't change.
    counted = {id(array) for array in present.points.arrays}
    byte_count = 0
    for step_count, scene in enumerate(reversed(past)):
        for array in scene.points.arrays:
            if id(array) not in counted:
                counted.add(id(array))
                byte_count += array.nbytes
        if step_count >= MAX_STEPS or (byte_count > MAX_BYTES and step_count > 0):
            return past[-step_count:]
    return past
