"""Build the receipt that tells one phone the status of its answer or its points."""

import zlib
from collections.abc import Mapping
from typing import NamedTuple

import msgspec

from knnviz.classroom.answer_counting.rounds import Round, compute_guess_key, compute_point_id
from knnviz.classroom.messages import Receipt, Submission
from knnviz.lessons.answers import Guess


class BoardState(NamedTuple):
    """The students' points in the teacher's scene, which alone decides whether one is placed."""

    points: Mapping[int, Guess] = {}  # x, y and the class's slot, by point ID.
    processed_ids: frozenset[int] = frozenset()  # The scene has accepted or rejected these.
    is_full: bool = False


def build_receipt(
    round_: Round, phone_number: int, board: BoardState, is_revealed: bool
) -> Receipt:
    """Return the receipt of the phone with `phone_number`, without its `sequence`."""
    question, submissions = round_.question, []
    for point_index in range(question.max_points):
        key = compute_guess_key(phone_number, point_index)
        if (guess := round_.guesses.get(key)) is None:
            continue
        submission = Submission(point_index, round_.orders.get(key, 0), guess, "counted")
        if question.answer is None:
            point_id = compute_point_id(question.id, key)
            if point_id in board.points:
                submission.guess, submission.status = board.points[point_id], "placed"
            else:
                submission.status = "removed" if point_id in board.processed_ids else "pending"
        elif question.answer.is_typed and not is_revealed:
            submission.guess = ()  # How "1,250" was read depends on the right answer.
        submissions.append(submission)
    if not (submissions or round_.is_closed):
        return Receipt(round=round_.id)
    is_graded = is_revealed and question.answer is not None and bool(submissions)
    receipt = Receipt(
        round=round_.id,
        is_closed=round_.is_closed,
        is_counted=bool(submissions),
        submissions=tuple(submissions),
        is_correct=question.is_correct(submissions[0].guess) if is_graded else None,
        is_board_full=question.answer is None and board.is_full,
    )
    receipt.digest = f"{zlib.crc32(msgspec.json.encode(receipt)):x}"
    return receipt
