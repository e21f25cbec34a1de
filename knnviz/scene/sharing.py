"""Encode and decode a scene as a file, or as a compressed token for a link."""

import base64
import re
import zlib
from urllib.parse import urlencode, urlsplit

from knnviz.data.compressed import iterate_chunks
from knnviz.scene.document import VERSION, from_json, to_json
from knnviz.scene.parsing import NEWER_VERSION_MESSAGE
from knnviz.scene.scene import Scene
from knnviz.scene.storage import get_storage

MAX_LINK_LENGTH = 8_000  # Some servers and hosts truncate longer links.
MAX_FILE_BYTES = 48 * 2**20  # Enough for the largest table that can be loaded.
_MAX_UNPACKED_BYTES = 4 * 2**20
_CORRUPT_MESSAGE = "It was truncated or modified. Ask for the complete link again."
_CLOUD_PREFIX = "/~/+"


def to_file(scene: Scene) -> bytes:
    return to_json(scene)


def from_file(data: bytes) -> Scene:
    if len(data) > MAX_FILE_BYTES:
        raise ValueError(f"It is larger than the limit of {MAX_FILE_BYTES >> 20} MB.")
    return from_json(data)


def to_token(scene: Scene, level: int = 9, with_table: bool = True) -> str:
    return pack_token(to_json(scene, with_table), VERSION, level)


def from_token(token: str) -> Scene:
    """Decode the scene in a link's `token`. Raise ValueError if it is invalid or too long."""
    if len(token) > MAX_LINK_LENGTH:
        raise ValueError(f"It is longer than the limit of {MAX_LINK_LENGTH:,} characters.")
    return from_json(unpack_token(token, VERSION, _MAX_UNPACKED_BYTES))


def from_snapshot_token(token: str, table_scene: Scene | None = None) -> Scene:
    """Decode a token from a tab's session snapshot, which may be as large as a file."""
    return from_json(unpack_token(token, VERSION, MAX_FILE_BYTES), table_scene)


def pack_token(data: bytes, version: int, level: int = 9) -> str:
    """Return `version`, a period, and `data` compressed at zlib's `level` in URL-safe base64."""
    compressor = zlib.compressobj(level)
    compressed = b"".join(
        [*map(compressor.compress, iterate_chunks(memoryview(data))), compressor.flush()]
    )
    return f"{version}.{base64.urlsafe_b64encode(compressed).decode().rstrip('=')}"


def unpack_token(token: str, max_version: int, max_bytes: int) -> bytes:
    """Invert `pack_token`. Raise ValueError if corrupt, too new, or at least `max_bytes` long."""
    if not (parts := re.fullmatch(r"([0-9]{1,6})\.([\w-]*)", token, re.ASCII)):
        raise ValueError(_CORRUPT_MESSAGE)
    if int(parts[1]) > max_version:
        raise ValueError(NEWER_VERSION_MESSAGE)
    decompressor = zlib.decompressobj()
    try:
        data = decompressor.decompress(base64.urlsafe_b64decode(parts[2] + "=="), max_bytes)
    except ValueError, zlib.error:
        raise ValueError(_CORRUPT_MESSAGE) from None
    if len(data) == max_bytes:
        raise ValueError("It unpacks to more than the size limit of a link.")
    if not decompressor.eof or decompressor.unused_data or int(parts[1]) < 1:
        raise ValueError(_CORRUPT_MESSAGE)
    return data


def to_link_token(scene: Scene) -> str | None:
    """Return the token of `scene`, or None if the scene is clearly too large for a link."""
    column_count = len(scene.columns) if get_storage(scene.kind).has_table else 0
    value_count = len(scene.points) * (column_count + 4)
    return to_token(scene) if value_count <= 200_000 else None


def build_link(root_url: str, **parameters: object) -> str:
    """Return the app's public URL, with `parameters` in the fragment.

    A fragment survives a login redirect and reaches no server's log.

    >>> build_link("https://knn.streamlit.app/~/+/?embed=true", page="lessons", lesson="vote")
    'https://knn.streamlit.app/#page=lessons&lesson=vote'
    """
    parts = urlsplit(root_url)
    path = parts.path.replace(_CLOUD_PREFIX, "", 1) or "/"
    return parts._replace(path=path, query="", fragment=urlencode(parameters)).geturl()
