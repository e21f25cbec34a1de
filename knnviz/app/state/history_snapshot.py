"""Encodes undo histories for the session snapshot. A step is sent once, and then only its ID."""

import hashlib
import secrets
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import msgspec
import numpy as np

from knnviz.board.frames import HistoryIndex, StoredStep
from knnviz.board.scene_store import SceneStore
from knnviz.scene import sharing
from knnviz.scene.features import include_all_features
from knnviz.scene.history import History
from knnviz.scene.scene import Scene
from knnviz.scene.storage import get_storage

_MAX_STORED_STEPS = 15  # For undo, and as many again for redo.


class StoredHistory(msgspec.Struct):
    """An undo history as the browser stores it. `position` is that of the current step."""

    position: int
    steps: dict[int, StoredStep]  # By position.


class SharedTable(NamedTuple):
    """A large table, which the browser stores once for all the steps that share it."""

    version: str
    scene: Scene


class HistoryCodec:
    """Encodes and decodes histories, tracking which steps the browser has been sent."""

    def __init__(self) -> None:
        # By `id(scene)`. Holding the scene keeps that key unique.
        self._sent_steps: dict[int, tuple[str, Scene]] = {}

    def build_update(self, scenes: SceneStore) -> tuple[dict[str, HistoryIndex], list[StoredStep]]:
        """Return the index of each history that can have changed, and the steps to send."""
        previous_steps, current = self._sent_steps, scenes.history.scene
        self._sent_steps, indexes, new_steps = {}, {}, {}
        for key, history in list(scenes.histories.items()):
            if key != scenes.key and not (history.past or history.future):
                continue
            indexes[key.name] = HistoryIndex(history.position, {})
            for position, scene in _list_stored_steps(history):
                sent = self._sent_steps.get(id(scene)) or previous_steps.get(id(scene))
                step_id = sent[0] if sent else secrets.token_urlsafe(6)
                if scene is current or not sent:
                    new_steps[step_id] = _encode_step(scene, step_id, scene is not current)
                self._sent_steps[id(scene)] = step_id, scene
                indexes[key.name].step_ids[position] = step_id
        return indexes, list(new_steps.values())

    def mark_missing(self, step_ids: set[str]) -> None:
        """Send `step_ids` again in the next update, since the browser skipped their frame."""
        steps = self._sent_steps.items()
        self._sent_steps = {key: sent for key, sent in steps if sent[0] not in step_ids}

    def decode_history(self, stored: StoredHistory, table: SharedTable | None) -> History | None:
        """Return the history, or None if its current scene needs another table than `table`."""
        scenes = {}
        for position, step in sorted(stored.steps.items()):
            if step.table is None or (table and step.table == table.version):
                scene = decode_step(step, table.scene if table and step.table else None)
                scenes[position] = scene
                if step.id:
                    self._sent_steps[id(scene)] = step.id, scene
        if stored.position not in scenes:
            return None
        past = tuple(scene for position, scene in scenes.items() if position < stored.position)
        future = tuple(scene for position, scene in scenes.items() if position > stored.position)
        return History(scenes[stored.position], past, future, position=stored.position)


def compute_table_version(scene: Scene) -> str | None:
    """Return a digest of the scene's table if that is too large for its token, or else None."""
    if not (scene.points.is_large and get_storage(scene.kind).has_table):
        return None
    scene = include_all_features(scene)
    return hashlib.sha256(scene.points.rows_digest + repr(scene.columns).encode()).hexdigest()[:16]


def decode_step(step: StoredStep, table_scene: Scene | None = None) -> Scene:
    """Return the step's scene. Raises ValueError if `step` is invalid."""
    scene = sharing.from_snapshot_token(step.token, table_scene)
    if not step.origins:
        return scene
    if len(step.origins) != len(scene.points) or not all(0 <= n < 2**53 for n in step.origins):
        raise ValueError("The IDs of the students' points are invalid.")
    return replace(scene, points=replace(scene.points, origins=np.array(step.origins, np.int64)))


def _encode_step(scene: Scene, step_id: str, with_token: bool) -> StoredStep:
    """Encode `scene` as an undo step for the browser to store.

    The token is "" unless `with_token` is True, and it omits a large table.
    """
    origins = scene.points.origins
    return StoredStep(
        token=sharing.to_token(scene, 1, not scene.points.is_large) if with_token else "",
        table=compute_table_version(scene),
        id=step_id,
        origins=() if origins is None else tuple(origins.tolist()),
    )


def _list_stored_steps(history: History) -> Iterable[tuple[int, Scene]]:
    """Return the position and the scene of each step of `history` that the browser stores."""
    past = history.past[-_MAX_STORED_STEPS:]
    steps = (*past, history.scene, *history.future[:_MAX_STORED_STEPS])
    return enumerate(steps, history.position - len(past))
