"""Short digests of values, for detecting changes."""

import hashlib


def compute_digest(value: object) -> str:
    """Return 16 hexadecimal digits of the SHA-256 hash of `repr(value)`."""
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]
