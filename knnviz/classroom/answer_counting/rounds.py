"""Validate, record and count a class's answers to one question, one round at a time."""

import zlib
from collections import Counter
from typing import Annotated

from msgspec import Meta, Struct, field

from knnviz.classroom.limits import MAX_PHONES, ClassroomHTTPError
from knnviz.classroom.messages import Reply
from knnviz.data.dataset import Range
from knnviz.lessons.answers import Answer, Guess, is_inside

MAX_POINTS_PER_PHONE = 3  # For each student.


class Question(Struct, frozen=True):
    """A question as it was broadcast, with what is needed to validate and grade the replies."""

    id: str
    text: str  # Markdown, for the CSV.
    answer: Answer | None  # None asks for points.
    ranges: tuple[Range, ...] = ()
    slots: tuple[int, ...] = ()  # The classes that a point may have.
    max_points: int = field(default=1, name="most_points")  # The key in stored backups.
    number: str = ""  # As the screen shows it. A question on the playground has none.

    def extract_guess(self, reply: Reply) -> Guess:
        """Return the guess in `reply`. Raises ValueError, with a message for the student.

        The result has only numbers, so no text from a student is ever stored.
        """
        if not 0 <= reply.index < self.max_points:
            raise ClassroomHTTPError(400, "You have placed all of your points.")
        guess = (self.answer and self.answer.parse_guess(reply.typed)) or reply.guess
        if not self.is_valid_guess(guess):
            raise ClassroomHTTPError(400, "That is not a valid answer to this question.")
        return guess

    def is_valid_guess(self, guess: Guess) -> bool:
        if self.answer:
            return self.answer.is_valid(guess, self.ranges)
        return len(guess) == 3 and is_inside(guess, self.ranges) and guess[2] in self.slots

    def is_correct(self, guess: Guess) -> bool:
        return self.answer is not None and self.answer.is_correct(guess, self.ranges)


def compute_guess_key(phone_number: int, point_index: int) -> int:
    """Return one integer key for a phone's guess or point, since JSON keys cannot be tuples."""
    return MAX_POINTS_PER_PHONE * phone_number + point_index


def compute_point_id(question_id: str, key: int) -> int:
    """Return the ID that the point with this guess `key` has in `Points.origins`."""
    return zlib.crc32(question_id.encode()) * MAX_PHONES * MAX_POINTS_PER_PHONE + key + 1


class Round(Struct):
    """One vote on a question: the latest guess of each phone, or each point that it placed."""

    question: Question
    number: int  # Among its question's rounds, from 1.
    is_closed: bool = False
    # By `compute_guess_key`, in order of arrival.
    guesses: Annotated[dict[int, Guess], Meta(max_length=MAX_PHONES * MAX_POINTS_PER_PHONE)] = (
        field(default_factory=dict)
    )
    orders: dict[int, int] = field(default_factory=dict)  # Each guess's `Reply.order`.
    is_displayed: bool = False  # The teacher has shown its votes before the reveal.
    is_paused: bool = False  # It was closed to show its votes, and no new round may open yet.

    def can_record(self, key: int, order: int) -> bool:
        """Return whether a reply with the sequence number `order` may set the guess at `key`."""
        # A point belongs to the scene once it arrives, so the phone cannot change it.
        is_newer = self.question.answer is not None and order >= self.orders.get(key, 0)
        return key not in self.guesses or is_newer

    def record_guess(self, key: int, guess: Guess, order: int) -> None:
        self.guesses[key], self.orders[key] = guess, order

    @property
    def id(self) -> str:
        return f"{self.question.id}-{self.number}"

    @property
    def phone_count(self) -> int:
        return len({key // MAX_POINTS_PER_PHONE for key in self.guesses})

    @property
    def guess_counts(self) -> Counter[Guess]:
        return Counter(self.guesses.values())

    @property
    def correct_count(self) -> int:
        return sum(
            count for guess, count in self.guess_counts.items() if self.question.is_correct(guess)
        )
