"""Tracks which version of each blob, a user's lesson or a large table, the browser has stored."""

import secrets

from knnviz.board.frames import Blob


class BlobStore:
    """The server's side of blob_storage.js. A blob is sent until the browser acknowledges it.

    A lesson is small, and goes with every frame while it is in `pending`. A table would delay the
    frame, so it is encoded and sent separately while its version differs from the stored one.
    """

    def __init__(self) -> None:
        self.pending: dict[str, Blob] = {}
        self.stored_versions: dict[str, str] = {}

    def put(self, key: str, token: str) -> None:
        """Queue `token` as a new version of `key`."""
        self.pending[key] = Blob(key, secrets.token_hex(4), token)

    def acknowledge(self, key: str, version: str) -> None:
        """Record that the browser has stored `version` of `key`."""
        self.stored_versions[key] = version
        if key in self.pending and self.pending[key].version == version:
            del self.pending[key]
