"""The state machine of a lesson's slides: navigation, guesses and reveals."""

from collections.abc import Collection
from itertools import takewhile
from typing import NamedTuple

from knnviz.app.state.persisted import SlideState, StepProgress
from knnviz.app.state.session import Session
from knnviz.app.teaching.fold_steps import step_fold
from knnviz.board.edit_types import Backward, Forward, PickLocation, SlideCommand, ToggleReveal
from knnviz.drawing import location_answers
from knnviz.drawing.marks import Mark
from knnviz.lessons.answers import Answer, Guess
from knnviz.lessons.course import load_builtin_lessons
from knnviz.lessons.experiments import EXHIBIT_NOISE_COUNTS
from knnviz.scene import edits
from knnviz.scene.history import History


class SlidePosition(NamedTuple):
    slide_number: int
    slide_count: int
    question_number: int  # The count of questions up to and including this slide.
    in_lecture: bool


def open_contents(state: Session) -> None:
    state.persist(slide=state.persisted.slide.replace_fields(shows_contents=True))


def close_contents(state: Session) -> None:
    """Return to the current step, as it was left."""
    state.persist(slide=state.persisted.slide.replace_fields(shows_contents=False))


def go_to_step(
    state: Session,
    lesson: str,
    step: int = 1,
    locks: Collection[str] | None = None,
    is_backward: bool = False,
) -> None:
    """Go to step number `step` of `lesson`, keeping presentation mode and, by default, the locks.

    A step that the user has answered is restored as it was left. So is any step if `is_backward`.
    """
    previous = state.persisted.slide
    progress, new_locks = dict(previous.progress), previous.locks if locks is None else tuple(locks)
    if previous.is_revealed or previous.guess:
        progress[str(previous.digest)] = StepProgress(previous.is_revealed, previous.guess)
    slide = previous.replace_fields(lesson=lesson, step=step, locks=new_locks)
    state.persist(slide=slide)
    digest = state.lesson_step.digest
    saved = progress.pop(str(digest), StepProgress())
    is_revealed = saved.is_revealed and (is_backward or bool(saved.guess))
    state.persist(
        slide=SlideState(lesson, step, digest, locks=slide.locks, presenting=slide.presenting)
    )
    update_slide(state, is_revealed=is_revealed, guess=saved.guess, progress=progress)
    if saved.is_revealed and not is_revealed:
        reset_board(state)
    if "fold" in state.lesson_step.controls and not is_backward:  # Start at the first fold again.
        state.scenes.update(state.step_key, lambda history: history.amend(state.lesson_step.scene))
        _sync_step_scene(state)


def reset_progress(state: Session) -> None:
    """Forget the other steps' answers, so that a rehearsal reveals nothing to an audience."""
    state.persist(slide=state.persisted.slide.replace_fields(progress={}))


def open_step(state: Session) -> None:
    """Make the current step's scene the one on the screen."""
    _sync_step_scene(state)
    state.scenes.open(state.step_key, lambda: state.lesson_step.scene)


def _sync_step_scene(state: Session) -> None:
    """Apply the slide's reveal, locks and presentation mode to the step's scene."""
    slide, step, key = state.persisted.slide, state.lesson_step, state.step_key
    if slide.digest != step.digest:  # It is another step, or has been rewritten.
        slide = slide.replace_fields(digest=step.digest, is_revealed=False, guess=())
    if not step.has_reveal:  # Its exhibit and its controls have nothing to wait for.
        slide = slide.replace_fields(is_revealed=True)
    state.persist(slide=slide)
    history = state.scenes.histories.get(key, History(step.scene))
    is_hidden = step.scene.view.hidden and not slide.is_revealed
    scene = edits.set_view(history.scene, hidden=is_hidden, presenting=slide.presenting)
    scene = edits.set_locks(scene, step.get_locks(slide.is_revealed) | set(slide.locks))
    state.scenes.histories[key] = history.amend(scene)


def update_slide(state: Session, **changes: object) -> None:
    """Replace the fields of `SlideState` that `changes` names, and update the step's scene."""
    if changes.get("presenting"):
        reset_progress(state)
    state.persist(slide=state.persisted.slide.replace_fields(**changes))
    _sync_step_scene(state)


def reset_board(state: Session) -> None:
    """Reset the board to the step's scene, as an undoable edit, if it has been changed."""
    step, key = state.lesson_step, state.step_key
    if not step.applies_to(state.scenes.histories[key].scene, state.persisted.slide.is_revealed):
        state.scenes.update(key, lambda history: history.commit(step.scene))
        _sync_step_scene(state)


def reveal_answer(state: Session, guess: Guess | None = None) -> None:
    """Record `guess` and reveal the answer, resetting the board to the scene that it is about."""
    if not state.persisted.slide.is_revealed:
        reset_board(state)
        update_slide(state, is_revealed=True, guess=guess or state.persisted.slide.guess)


def hide_answer(state: Session) -> None:
    """Clear the guess and hide the answer, resetting the board to the step's scene."""
    update_slide(state, is_revealed=False, guess=(), noise=EXHIBIT_NOISE_COUNTS[-1])
    reset_board(state)


def list_steps(state: Session) -> list[tuple[str, int]]:
    """Return each reachable (lesson, step number) in order, across all the built-in lessons."""
    name = state.lesson_key
    reachable = load_builtin_lessons() if name in load_builtin_lessons() else {name: state.lesson}
    return [
        (key, index + 1) for key, lesson in reachable.items() for index in range(len(lesson.steps))
    ]


def get_position(state: Session) -> SlidePosition:
    """Return the current step's position in the lecture, or else in its own lesson."""
    builtin = load_builtin_lessons()
    lecture = {name: lesson for name, lesson in builtin.items() if lesson.in_lecture}
    lessons = lecture if state.lesson_key in lecture else {state.lesson_key: state.lesson}
    steps = [step for lesson in lessons.values() for step in lesson.steps]
    earlier_names = takewhile(lambda name: name != state.lesson_key, lessons)
    number = sum(len(lessons[name].steps) for name in earlier_names) + state.step_number
    question_count = sum(step.has_question for step in steps[:number])
    return SlidePosition(number, len(steps), question_count, lessons is lecture)


def move_steps(state: Session, offset: int) -> None:
    """Move `offset` steps from the current one, unless that is out of range."""
    entries = list_steps(state)
    index = entries.index((state.lesson_key, state.step_number)) + offset
    if 0 <= index < len(entries):
        go_to_step(state, *entries[index], is_backward=offset < 0)


def run_command(state: Session, command: SlideCommand) -> None:
    """Apply a command from a clicker or the board, if a slide is on the screen."""
    if not state.is_on_lesson:
        return
    has_reveal, is_revealed = state.lesson_step.has_reveal, state.persisted.slide.is_revealed
    match command:
        case Forward() | Backward() if step_fold(state, 1 if isinstance(command, Forward) else -1):
            pass
        case Forward() if has_reveal and not is_revealed:
            reveal_answer(state)
        case Backward() if has_reveal and is_revealed:
            hide_answer(state)
        case Forward() | Backward():
            move_steps(state, 1 if isinstance(command, Forward) else -1)
        case ToggleReveal():
            (hide_answer if is_revealed else reveal_answer)(state)
        case PickLocation(location) if is_picking(state) and len(location) == 2:
            update_slide(state, guess=location)
        case _:
            return
    open_step(state)
    state.transient.render.needs_page_rerun = True


def get_board_answer(state: Session) -> Answer | None:
    """Return the answer of the step on the screen, if it is given by a click on the board."""
    is_on_board = state.is_on_lesson and state.lesson_step.is_answered_on_board
    return state.lesson_step.answer if is_on_board else None


def is_picking(state: Session) -> bool:
    """Return whether a click on the board is a guess."""
    return get_board_answer(state) is not None and not state.persisted.slide.is_revealed


def draw_guess_and_solution(state: Session) -> list[Mark]:
    """Return the marks for the user's guess and the revealed solution, if those are locations."""
    if (answer := get_board_answer(state)) is None:
        return []
    slide, step = state.persisted.slide, state.lesson_step
    marks = location_answers.draw_guess(slide.guess) if len(slide.guess) == 2 else []
    if slide.is_revealed and step.applies_to(state.scene):
        marks += answer.draw_solution(step.scene.ranges)
    return marks
