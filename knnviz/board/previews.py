"""Computes previews: what the board would show if a gesture ended now. They change no state."""

import zlib
from typing import NamedTuple

import msgspec

from knnviz.board.frame_contents import build_contents
from knnviz.board.frames import FrameContents
from knnviz.board.json_diff import compute_diff
from knnviz.scene.scene import Scene


class SentFrame(NamedTuple):
    """The last frame that was sent, against which previews are diffed."""

    scene: Scene
    contents: FrameContents
    json: bytes
    version: int  # The CRC-32 of `json`, so equal contents have equal versions.

    @classmethod
    def from_contents(cls, scene: Scene, frame_contents: FrameContents) -> SentFrame:
        json = msgspec.json.encode(msgspec.structs.replace(frame_contents, token=None))
        return cls(scene, frame_contents, json, zlib.crc32(json))


def compute_preview(scene: Scene, size: int, sent_json: bytes) -> tuple[bytes, float]:
    """Return the JSON diff from `sent_json` to `scene`'s contents, and the picture's seconds."""
    frame_contents, seconds = build_contents(scene, size, with_token=False)
    new = msgspec.json.decode(msgspec.json.encode(frame_contents))
    return msgspec.json.encode(compute_diff(msgspec.json.decode(sent_json), new)), seconds
