"""Peer instruction: a question's rounds of voting, showing the votes, and asking again."""

from typing import Literal, NamedTuple

from knnviz.app.state.session import Session
from knnviz.app.teaching import live_class, slides
from knnviz.app.teaching.activities import get_activity
from knnviz.board.edit_types import Backward, Forward, PollCommand, ToggleVotes
from knnviz.classroom.answer_counting.rounds import Round
from knnviz.classroom.room import Room
from knnviz.drawing import location_answers
from knnviz.drawing.marks import Mark
from knnviz.scene import edits

_MAX_DISPLAYED_ROUNDS = 2

type Phase = Literal["voting", "paused", "revealed"]  # "paused" shows the votes, not the answer.


class Poll(NamedTuple):
    """The question that the class is asked, and the rounds whose votes the projector shows."""

    room: Room
    question_id: str
    phase: Phase
    displayed_rounds: list[Round]


def get_poll(state: Session) -> Poll | None:
    """Return the poll on the teacher's screen, or None if no class is asked a question."""
    room = live_class.get_active_room(state)
    if room is None or (activity := get_activity(state)) is None or activity.kind == "drawing":
        return None
    if activity.kind == "step" and not state.lesson_step.answer:
        return None
    question_id = room.hash_question_name(activity.name)
    rounds = room.list_rounds(question_id)
    if not activity.is_open:
        return Poll(room, question_id, "revealed", rounds[-_MAX_DISPLAYED_ROUNDS:])
    if rounds and rounds[-1].is_paused:
        return Poll(room, question_id, "paused", rounds[-_MAX_DISPLAYED_ROUNDS:])
    # An open round is never displayed, since late voters would follow its majority.
    previous_rounds = [round_ for round_ in rounds if round_.is_closed][-1:]
    displayed_rounds = [round_ for round_ in previous_rounds if round_.is_displayed]
    return Poll(room, question_id, "voting", displayed_rounds)


def show_votes(state: Session) -> None:
    """Close the open round and display its votes without the answer. With none, set a notice."""
    poll = get_poll(state)
    if poll and poll.phase == "voting" and not _pause_poll(state, poll):
        state.scenes.notice = "No one has voted in this round yet."


def _pause_poll(state: Session, poll: Poll) -> bool:
    """Pause the open round of `poll`, and return whether it had any votes."""
    state.scenes.notice = ""
    return poll.room.pause_round(poll.question_id)


def repeat_question(state: Session) -> None:
    """Close the current round and hide the answer, which opens a new round of the question."""
    if poll := get_poll(state):
        poll.room.close_round(poll.question_id)
    if state.is_on_lesson:
        slides.hide_answer(state)
    else:
        state.edit_scene(edits.set_view, hidden=True)


def run_command(state: Session, command: PollCommand) -> bool:
    """Apply a clicker's `command` to the poll. Returns False if it is left to the slides."""
    if (poll := get_poll(state)) is None:
        return False
    match command, poll.phase:
        case Forward(), "voting" if _pause_poll(state, poll):
            pass
        case Forward(), _ if not state.is_on_lesson:
            state.edit_scene(edits.set_view, hidden=False)
        case ToggleVotes(), "voting":
            show_votes(state)
        case (Backward() | ToggleVotes(), "paused") | (Backward(), "revealed"):
            repeat_question(state)
        case _:
            return False
    state.transient.render.needs_page_rerun = True
    return True


def draw_guesses(state: Session) -> list[Mark]:
    """Return the marks for the displayed rounds' guesses, if the answer is a location."""
    if slides.get_board_answer(state) is None or (poll := get_poll(state)) is None:
        return []
    rounds = poll.displayed_rounds if state.lesson_step.applies_to(state.scene) else []
    return [
        location_answers.draw_class_guesses(list(round_.guess_counts), round_ is rounds[-1])
        for round_ in rounds
    ]
