"""The in-memory registry of this process's classes, by join code and by teacher's key."""

import hashlib
import secrets
import threading
import time

from knnviz.classroom.limits import (
    IDLE_SECONDS,
    MAX_ROOMS,
    MAX_TOTAL_PHONES,
    RETENTION_SECONDS,
    TEACHER_ABSENT_SECONDS,
    ClassroomHTTPError,
)
from knnviz.classroom.room import Room
from knnviz.classroom.shared_scenes import SharedScene, shared_scenes

_CODE_ALPHABET = "BCDFGHJKMNPQRSTVWXZ23456789"  # No vowels, and no look-alike characters.
_CODE_LENGTH = 6
_PBKDF2_ITERATIONS = 20_000
_EXPIRY_INTERVAL_SECONDS = 5


def derive_join_code(key: str) -> str:
    """Return the join code for `key`, so that only the key can restore a class after a restart.

    The hash is slow, to prevent a brute-force search for another key with the same code.
    """
    digest = hashlib.pbkdf2_hmac("sha256", key.encode(), b"knnviz class", _PBKDF2_ITERATIONS)
    return "".join(_CODE_ALPHABET[byte % len(_CODE_ALPHABET)] for byte in digest[:_CODE_LENGTH])


class RoomRegistry:
    def __init__(self) -> None:
        self._by_code: dict[str, Room] = {}
        self._by_key: dict[str, Room] = {}
        self._lock = threading.Lock()
        self._next_expiry_time = 0.0

    def create_room(self) -> Room:
        """Create a room with a new random key. Raises ClassroomHTTPError if the server is full."""
        while derive_join_code(key := secrets.token_urlsafe(24)) in self._by_code:
            pass
        return self.open_room(key, {})

    def open_room(self, key: str, parts: dict[str, str]) -> Room:
        """Return the room with `key`. If the server has none, restore it from the backup `parts`.

        Raises ClassroomHTTPError if its code is in use or the server is full.
        """
        if room := self.get_by_key(key):
            return room
        room = Room(key, derive_join_code(key), parts)
        with self._lock:
            for other_room in list(self._by_code.values()):
                retention = TEACHER_ABSENT_SECONDS if other_room.has_ended else RETENTION_SECONDS
                if _is_unattended(other_room, retention):
                    self._remove_room(other_room)
            if key in self._by_key:
                return self._by_key[key]
            if room.code in self._by_code:
                raise ClassroomHTTPError(409, "Another class has its code now.")
            self._ensure_capacity()
            self._by_code[room.code] = self._by_key[key] = room
        return room

    def _ensure_capacity(self) -> None:
        """Evict a class with no teacher if the server is full. Its teacher can still resume it."""
        if len(self._by_code) < MAX_ROOMS:
            return
        candidates = [
            room
            for room in self._by_code.values()
            if room.has_ended or _is_unattended(room, TEACHER_ABSENT_SECONDS)
        ]
        if not candidates:
            raise ClassroomHTTPError(
                503, f"This server already has {MAX_ROOMS} classes. Try again later."
            )
        self._remove_room(
            min(
                candidates,
                key=lambda room: (not room.has_ended, not room.is_empty, room.last_teacher_time),
            )
        )

    def _remove_room(self, room: Room) -> None:
        del self._by_code[room.code], self._by_key[room.key]
        shared_scenes.remove_class(room.code)

    def get_by_key(self, key: str) -> Room | None:
        """Return the room with the teacher's `key`, or None, and record the teacher's activity."""
        if (room := self._by_key.get(key)) is None or _is_unattended(room, RETENTION_SECONDS):
            return None
        room.last_teacher_time = time.monotonic()
        return room

    def get_by_code(self, code: str) -> Room:
        """Return the room with the join `code`. Raises ClassroomHTTPError if it is not active."""
        room = self._by_code.get(code.strip().upper())
        if room and room.has_ended:
            raise ClassroomHTTPError(410, "This class has ended.")
        if room is None or _is_unattended(room, IDLE_SECONDS):
            raise ClassroomHTTPError(
                404, "No class has this code now. Check it, or wait for your teacher."
            )
        return room

    def get_shared_scene(self, token: str) -> SharedScene:
        """Return an active class's scene with `token`. Raises ClassroomHTTPError if it expired."""
        shared = shared_scenes.get(token)
        if shared is None or self._by_code.get(shared.code) not in self._list_live_rooms():
            raise ClassroomHTTPError(
                410, "This scene has expired: its class has ended or moved on."
            )
        return shared

    @property
    def has_phone_capacity(self) -> bool:
        return sum(len(room.phones) for room in self._list_live_rooms()) < MAX_TOTAL_PHONES

    def expire_phones(self) -> None:
        """Expire the inactive phones of all classes, at most once per interval."""
        if (now := time.monotonic()) >= self._next_expiry_time:
            self._next_expiry_time = now + _EXPIRY_INTERVAL_SECONDS
            for room in self._list_live_rooms():
                room.expire_phones()

    def _list_live_rooms(self) -> list[Room]:
        all_rooms = list(self._by_code.values())
        return [r for r in all_rooms if not (r.has_ended or _is_unattended(r, IDLE_SECONDS))]


def _is_unattended(room: Room, seconds: float) -> bool:
    """Return whether the teacher's page has made no request for `seconds`."""
    return time.monotonic() - room.last_teacher_time > seconds


rooms = RoomRegistry()
