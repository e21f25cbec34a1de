"""The phones of one class. Each is identified only by the hash of a random ID."""

import hashlib
import time
from dataclasses import dataclass, field

from knnviz.classroom.limits import (
    MAX_BURST_REQUESTS,
    MAX_PHONES,
    MAX_REQUESTS_PER_SECOND,
    PHONE_EXPIRY_SECONDS,
    SERVER_FULL_MESSAGE,
    ClassroomHTTPError,
)


@dataclass(slots=True)
class Phone:
    """One student's device, with the token bucket that limits its request rate."""

    number: int
    has_answered: bool = False
    is_expired: bool = False
    open_poll_count: int = 0
    token_count: float = MAX_BURST_REQUESTS
    last_request_time: float = field(default_factory=time.monotonic)

    @property
    def is_evictable(self) -> bool:
        return not (self.has_answered or self.open_poll_count)

    def consume_token(self) -> None:
        """Take one token from the bucket. Raises ClassroomHTTPError (429) if it is empty."""
        now = time.monotonic()
        refill = (now - self.last_request_time) * MAX_REQUESTS_PER_SECOND
        self.token_count, self.last_request_time = (
            min(self.token_count + refill, MAX_BURST_REQUESTS),
            now,
        )
        if self.token_count < 1:
            raise ClassroomHTTPError(429, "This phone sends too many requests. Wait a moment.")
        self.token_count -= 1


class PhoneRegistry:
    """The phones that have joined a class, by hashed ID."""

    def __init__(self, serialized: str, answered_numbers: set[int]) -> None:
        """Restore the phones from `serialized`, which is the result of `serialize`."""
        hashes = dict.fromkeys(serialized.split(maxsplit=MAX_PHONES)[:MAX_PHONES])
        self._by_hash = {
            id_hash: Phone(number, number in answered_numbers)
            for number, id_hash in enumerate(hashes)
        }
        self.is_locked = False
        self.version = 0  # Increases with each change of `serialize()` or of the length.
        self._expired_count = 0

    def __len__(self) -> int:
        """Return the number of phones that have not expired."""
        return len(self._by_hash) - self._expired_count

    def get_or_add(self, phone_id: str, may_join: bool) -> Phone:
        """Return the phone with `phone_id`, adding it if it is new.

        Raises ClassroomHTTPError for a new phone if the class is locked or full, or not `may_join`.
        """
        id_hash = hashlib.blake2s(phone_id.encode(), digest_size=6).hexdigest()
        if id_hash not in self._by_hash:
            if self.is_locked:
                raise ClassroomHTTPError(
                    423, "This class is locked. Ask your teacher to unlock it."
                )
            if not may_join:
                raise ClassroomHTTPError(503, SERVER_FULL_MESSAGE)
            number = len(self._by_hash) if len(self._by_hash) < MAX_PHONES else self._evict_phone()
            self._by_hash[id_hash] = Phone(number)
            self.version += 1
        self._set_expired(phone := self._by_hash[id_hash], False)
        return phone

    def expire_inactive(self) -> None:
        """Stop counting the phones that have never answered, and have stopped polling."""
        cutoff = time.monotonic() - PHONE_EXPIRY_SECONDS
        for phone in self._by_hash.values():
            if phone.last_request_time < cutoff and phone.is_evictable:
                self._set_expired(phone, True)

    def serialize(self) -> str:
        """Return the phones' hashed IDs, separated by spaces, in the order of their numbers."""
        return " ".join(sorted(self._by_hash, key=lambda id_hash: self._by_hash[id_hash].number))

    def _set_expired(self, phone: Phone, is_expired: bool) -> None:
        if phone.is_expired != is_expired:
            phone.is_expired = is_expired
            self._expired_count += 1 if is_expired else -1
            self.version += 1

    def _evict_phone(self) -> int:
        """Remove the longest-inactive phone that has never answered, and return its number."""
        candidates = [id_hash for id_hash, phone in self._by_hash.items() if phone.is_evictable]
        if not candidates:
            raise ClassroomHTTPError(503, f"This class is full: it takes {MAX_PHONES:,} phones.")
        phone = self._by_hash.pop(
            min(candidates, key=lambda id_hash: self._by_hash[id_hash].last_request_time)
        )
        self._set_expired(phone, False)
        return phone.number
