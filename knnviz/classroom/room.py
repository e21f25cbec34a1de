"""One live class: the view that its phones show, and its rounds of answers.

The teacher's session and the server's event loop both use a room, so its methods take a lock.
"""

import gzip
import hashlib
import secrets
import threading
import time
from concurrent.futures import Future
from dataclasses import dataclass
from typing import NamedTuple

import msgspec
from msgspec import structs

from knnviz.classroom.answer_counting.receipts import BoardState, build_receipt
from knnviz.classroom.answer_counting.results_csv import build_results_csv
from knnviz.classroom.answer_counting.rounds import (
    MAX_POINTS_PER_PHONE,
    Question,
    Round,
    compute_guess_key,
)
from knnviz.classroom.limits import MAX_ROUNDS, ClassroomHTTPError
from knnviz.classroom.messages import Counts, Receipt, Reply, View
from knnviz.classroom.notifier import ChangeNotifier
from knnviz.classroom.phones import Phone, PhoneRegistry
from knnviz.classroom.shared_scenes import shared_scenes
from knnviz.scene.scene import Scene

_PHONES_PART = "phones"  # The only part of the browser's backup that is not a round.


@dataclass(frozen=True)
class Broadcast:
    """The view for all phones, the question that it asks, and the scene that its link opens."""

    view: View
    question: Question | None = None
    revealed_scene: Scene | None = None


class EncodedView(NamedTuple):
    """A view, encoded and compressed once for all phones."""

    version: str
    json: bytes
    gzipped: bytes


class Room:
    def __init__(self, key: str, code: str, parts: dict[str, str]) -> None:
        """Create the room, restoring any phones and rounds in `parts`, the browser's backup."""
        self.key, self.code = key, code
        self.last_teacher_time = time.monotonic()
        self.has_ended = False
        self.controller_id = ""  # The ID of the only session that may publish.
        self.phone_notifier, self.teacher_notifier = ChangeNotifier(), ChangeNotifier()
        self.broadcast_source: object = None  # The `source` of the last `publish`.
        self.board_source: object = None  # The `source` of the last `set_board`.
        self._lock = threading.Lock()
        self._instance_id, self._view_count, self._change_count = secrets.token_hex(4), 0, 0
        self._rounds = _restore_rounds(parts)
        answered_numbers = {
            key // MAX_POINTS_PER_PHONE
            for round_ in self._rounds.values()
            for key in round_.guesses
        }
        self.phones = PhoneRegistry(parts.get(_PHONES_PART, ""), answered_numbers)
        self._phones_version, self._board = self.phones.version, BoardState()
        self._part_versions: dict[str, int] = {}  # The change count at each part's last change.
        self._round: Round | None = None
        self._receipt_count = 0
        self.publish(Broadcast(View()))

    def hash_question_name(self, name: str) -> str:
        """Return a keyed hash of `name` for phones, since `name` may disclose the answer."""
        return hashlib.blake2s(f"{self.key} {name}".encode(), digest_size=6).hexdigest()

    def publish(self, broadcast: Broadcast, source: object = None) -> Future[None]:
        """Send `broadcast` to all phones, and select the round that collects their replies.

        Reopening a closed question starts a new round, unless it asks for points or its last round
        is paused. `source` identifies the state that `broadcast` was built from, so that the
        caller can skip duplicates. The result is done once every waiting phone has been woken.
        """
        with self._lock:
            self.broadcast, self.broadcast_source, self._round = broadcast, source, None
            is_open = broadcast.view.is_open
            if question := broadcast.question:
                self._round = self._select_round(question, is_open)
                if not is_open:
                    self._close_round(self._round)
                is_open = is_open and not self._round.is_paused
            self._view_count += 1
            version = f"{self._instance_id}-{self._view_count}"
            round_id = self._round.id if self._round else ""
            scene = broadcast.revealed_scene
            # This reference keeps the current link valid, whatever the store evicts.
            self._shared_scene = shared_scenes.add(self.code, scene) if scene else None
            link = self._shared_scene.path if self._shared_scene else ""
            view = structs.replace(
                broadcast.view, version=version, round=round_id, is_open=is_open, link=link
            )
            json = msgspec.json.encode(view)
            self.encoded_view = EncodedView(version, json, gzip.compress(json, 6))
            self._record_change()
        return self.phone_notifier.notify_all()

    def _select_round(self, question: Question, is_open: bool) -> Round:
        """Return the last round of `question`, or a new one if `is_open` asks it again."""
        rounds = self._find_rounds(question.id)
        if not rounds:
            return Round(question, 1)
        last_round = rounds[-1]
        if is_open and question.answer is None:
            last_round.is_closed = False
        elif is_open and last_round.is_closed and not last_round.is_paused:
            return Round(question, len(rounds) + 1)
        last_round.question = question
        return last_round

    def close_round(self, question_id: str | None = None) -> None:
        """Stop counting replies in the last round of `question_id`, or else in the current round.

        This does not reveal the answer.
        """
        with self._lock:
            rounds = self._find_rounds(question_id) if question_id else [self._round]
            if rounds and rounds[-1]:
                self._close_round(rounds[-1])
            self.broadcast_source = None

    def pause_round(self, question_id: str) -> bool:
        """Close the open round of `question_id` to display its votes, until `close_round`.

        Returns False, and changes nothing, if that round has no votes.
        """
        with self._lock:
            rounds = self._find_rounds(question_id)
            if not rounds or rounds[-1].is_closed:
                return False
            self._close_round(last_round := rounds[-1])
            last_round.is_paused = last_round.is_displayed = True
            self.broadcast_source = None
            return True

    def _close_round(self, round_: Round) -> None:
        if round_.is_paused or not round_.is_closed:
            round_.is_closed, round_.is_paused = True, False
            self._record_change(round_.id if round_.guesses else None)

    def end(self) -> None:
        """Close the current round, mark the class as ended, free its figures, and notify phones."""
        self.close_round()
        with self._lock:
            self.has_ended = True
            shared_scenes.remove_class(self.code)
            self._record_change()
        self.phone_notifier.notify_all()

    @property
    def is_empty(self) -> bool:
        return not self._rounds

    @property
    def has_placed_points(self) -> bool:
        return bool(self._board.points)

    def set_board(self, board: BoardState, source: object = None) -> None:
        """Record which of the students' points the scene holds, and notify their phones.

        `source` identifies the state that `board` was built from, as in `publish`.
        """
        self.board_source = source
        if board != self._board:
            self._board = board
            self.phone_notifier.notify_all()

    def admit_phone(self, phone_id: str, may_join: bool) -> Phone:
        """Return the phone with `phone_id`, and apply its rate limit. Raises ClassroomHTTPError."""
        with self._lock:
            phone = self.phones.get_or_add(phone_id, may_join)
            self._record_phones_change()
            phone.consume_token()
            return phone

    def expire_phones(self) -> None:
        with self._lock:
            self.phones.expire_inactive()
            self._record_phones_change()

    def _record_phones_change(self) -> None:
        if self._phones_version != self.phones.version:
            self._phones_version = self.phones.version
            self._record_change(_PHONES_PART)

    def submit_reply(self, phone: Phone, reply: Reply) -> Receipt:
        """Count `reply` once, if its round is open, and return the phone's receipt.

        Raises ValueError if the guess is invalid or a limit is reached.
        """
        with self._lock:
            if (current_round := self._round) is None or current_round.id != reply.round:
                return Receipt()
            if not current_round.is_closed:
                self._count_reply(current_round, phone, reply)
        return self.get_receipt(phone)

    def _count_reply(self, current_round: Round, phone: Phone, reply: Reply) -> None:
        """Record the guess in `reply`, unless it is outdated or would change a placed point.

        Raises ClassroomHTTPError if the guess is invalid, the class has reached `MAX_ROUNDS`, or
        the board is full. Raises ValueError if a typed answer cannot be parsed.
        """
        guess, key = (
            current_round.question.extract_guess(reply),
            compute_guess_key(phone.number, reply.index),
        )
        if not current_round.can_record(key, reply.order):
            return
        if current_round.id not in self._rounds and len(self._rounds) >= MAX_ROUNDS:
            raise ClassroomHTTPError(409, f"A class may have up to {MAX_ROUNDS} rounds of answers.")
        if current_round.question.answer is None and self._board.is_full:
            raise ClassroomHTTPError(409, "Your point was not placed: the board is full.")
        current_round.record_guess(key, guess, reply.order)
        self._rounds[current_round.id], phone.has_answered = current_round, True
        self._record_change(current_round.id)

    def get_receipt(self, phone: Phone) -> Receipt:
        """Build the current round's receipt for `phone`, with the next sequence number.

        Returns an empty Receipt if there is no current round.
        """
        with self._lock:
            if self._round is None:
                return Receipt()
            is_revealed = not self.broadcast.view.is_open
            receipt = build_receipt(self._round, phone.number, self._board, is_revealed)
            receipt.sequence = self._receipt_count = self._receipt_count + 1
            return receipt

    def list_rounds(self, question_id: str | None = None) -> list[Round]:
        """Return copies of the rounds with answers, in order: all, or those of `question_id`."""
        with self._lock:
            matching_rounds = (
                self._find_rounds(question_id) if question_id else self._rounds.values()
            )
            return [
                structs.replace(round_, guesses=dict(round_.guesses)) for round_ in matching_rounds
            ]

    def _find_rounds(self, question_id: str) -> list[Round]:
        return [round_ for round_ in self._rounds.values() if round_.question.id == question_id]

    @property
    def counts_version(self) -> str:
        return f"{self._instance_id}-{self._change_count}"

    def get_counts(self, known_version: str) -> Counts:
        """Return the teacher's counts, with the backup parts changed since `known_version`."""
        instance_id, _, change_count = known_version.partition("-")
        with self._lock:
            names = [_PHONES_PART, *self._rounds]
            if instance_id == self._instance_id and change_count.isdecimal():
                names = [
                    name for name in names if self._part_versions.get(name, 0) > int(change_count)
                ]
            current_round = self._round
            is_drawing = current_round is not None and current_round.question.answer is None
            return Counts(
                version=self.counts_version,
                joined=len(self.phones),
                answered=current_round.phone_count if current_round else 0,
                is_asking=current_round is not None,
                csv=build_results_csv(list(self._rounds.values())).decode()
                if self.has_ended
                else None,
                drawing=current_round.question.id if current_round and is_drawing else "",
                points=len(current_round.guesses) if current_round and is_drawing else 0,
                parts={name: self._serialize_part(name) for name in names},
            )

    def _serialize_part(self, name: str) -> str:
        if name == _PHONES_PART:
            return self.phones.serialize()
        return msgspec.json.encode(self._rounds[name]).decode()

    def _record_change(self, part: str | None = None) -> None:
        """Increase the version, mark the backup `part` as changed, and notify the teacher."""
        self._change_count += 1
        if part:
            self._part_versions[part] = self._change_count
        self.teacher_notifier.notify_all()


def _restore_rounds(parts: dict[str, str]) -> dict[str, Round]:
    """Decode up to `MAX_ROUNDS` rounds from the saved `parts`, and return them by ID.

    Raises ValueError if one of them cannot be decoded.
    """
    texts = [text for name, text in parts.items() if name != _PHONES_PART][:MAX_ROUNDS]
    try:
        rounds = [msgspec.json.decode(text, type=Round) for text in texts]
    except msgspec.DecodeError:
        raise ValueError("Its saved results are corrupted.") from None
    return {round_.id: round_ for round_ in rounds}
