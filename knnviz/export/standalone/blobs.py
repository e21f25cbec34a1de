"""The compressed data of a standalone page, which frontend/standalone/blobs.js unpacks."""

import base64
import hashlib
import zlib

import msgspec

from knnviz.data.compressed import iterate_chunks
from knnviz.drawing.html import Html

_CHUNK_BYTES = 2**15  # Tables of small integers are slow to compress.


def encode_json(value: object) -> bytes:
    """Return `value` as JSON. It may contain structs and NumPy scalars."""
    return msgspec.json.encode(value, enc_hook=lambda scalar: scalar.item())


class BlobStore:
    """Blobs that are named by a hash of their content, so that equal values are stored once."""

    def __init__(self) -> None:
        self._elements: dict[str, str] = {}
        self.size = 0  # The number of bytes that the blobs add to the page.

    def __len__(self) -> int:
        return len(self._elements)

    def add_bytes(self, data: bytes, strategy: int = zlib.Z_DEFAULT_STRATEGY) -> str:
        """Store `data` with zlib's `strategy` unless it is stored already, and return its name."""
        name = hashlib.blake2b(data, digest_size=8).hexdigest()
        if name not in self._elements:
            compressor = zlib.compressobj(strategy=strategy)
            parts = map(compressor.compress, iterate_chunks(memoryview(data), _CHUNK_BYTES))
            text = base64.b64encode(b"".join(parts) + compressor.flush()).decode()
            self._elements[name] = f'<script type="text/plain" id="{name}">{text}</script>\n'
            self.size += len(self._elements[name])
        return name

    def add_json(self, value: object) -> str:
        """Store `value` as JSON, and return its name."""
        return self.add_bytes(encode_json(value))

    def truncate(self, count: int) -> None:
        """Remove the blobs that were added after the first `count`."""
        while len(self._elements) > count:
            self.size -= len(self._elements.popitem()[1])

    def render_elements(self) -> Html:
        """Return an inert script element for each blob."""
        return Html("".join(self._elements.values()))
