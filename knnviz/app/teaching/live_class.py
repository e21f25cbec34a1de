"""Starts and restores a teacher's live class, and broadcasts the teacher's screen to its phones."""

from dataclasses import replace

from msgspec import structs

from knnviz.app.scheduling.jobs import pause_visitors_until
from knnviz.app.state.persisted import TeachingState
from knnviz.app.state.session import Session
from knnviz.app.teaching import slides
from knnviz.app.teaching.activities import Activity, compute_question_name, get_activity
from knnviz.board.scene_store import PLAYGROUND
from knnviz.classroom.messages import View
from knnviz.classroom.registry import rooms
from knnviz.classroom.room import Broadcast, Room
from knnviz.lessons.markdown_parser import text_to_markdown
from knnviz.scene import edits


def update_teaching(state: Session, **changes: object) -> None:
    """Replace the fields of the persisted `TeachingState` that `changes` names."""
    state.persist(teaching=state.persisted.teaching.replace_fields(**changes))


def start_class(state: Session) -> None:
    """Start a class, unless one is active. If the server refuses, set the alert."""
    if get_active_room(state):  # A double click must not change the join code.
        return
    try:
        room = rooms.create_room()
    except ValueError as error:
        state.transient.alert = f"The class could not be started. {error}"
        return
    room.controller_id = state.edit_log.session_id
    state.persist(teaching=TeachingState(key=room.key))
    slides.reset_progress(state)


def restore_class(state: Session, parts: dict[str, str]) -> None:
    """Take control of the visitor's class. If the server has lost it, restore it from `parts`."""
    try:
        if key := state.persisted.teaching.key:
            room = rooms.open_room(key, parts)
            room.controller_id, room.broadcast_source = state.edit_log.session_id, None
    except ValueError as error:
        state.transient.alert = f"Your class could not be restored. {error}"


def release_class(state: Session) -> None:
    """Forget the class and its key, because it has ended or another tab controls it."""
    if state.persisted.dialog == "end_class" and get_active_room(state):
        state.persist(dialog="")
    state.persist(teaching=TeachingState())


def get_room(state: Session) -> Room | None:
    """Return the class that this session controls, even if it has ended."""
    key = state.persisted.teaching.key
    room = rooms.get_by_key(key) if key else None
    return room if room and room.controller_id == state.edit_log.session_id else None


def get_active_room(state: Session) -> Room | None:
    """Return the class that this session controls, or None if there is none or it has ended."""
    room = get_room(state)
    return room if room and not room.has_ended else None


def is_teacher(state: Session) -> bool:
    """Return whether this session controls a live class."""
    return get_active_room(state) is not None


def publish_activity(state: Session) -> None:
    """Broadcast the current activity to the phones, if it has changed since the last broadcast."""
    if (room := get_active_room(state)) is None:
        return
    room.phones.is_locked = state.persisted.teaching.is_locked
    is_asking = state.persisted.teaching.asked and state.scenes.key == PLAYGROUND
    if is_asking and state.scene.view.hidden:
        # The question follows the board.
        update_teaching(state, asked=compute_question_name(state.scene))
    activity = get_activity(state)
    if activity is None or needs_consent(state, activity):
        if room.broadcast_source != "nothing":
            room.publish(Broadcast(View()), "nothing")
    elif room.broadcast_source != (
        broadcast_key := (activity.name, activity.is_open, activity.figure_inputs)
    ):
        broadcast = _build_broadcast(state, activity, room.hash_question_name(activity.name))
        pause_visitors_until(room.publish(broadcast, broadcast_key))


def _build_broadcast(state: Session, activity: Activity, question_id: str) -> Broadcast:
    """Return the broadcast for `activity`, which is empty if its scene can't be asked about."""
    from knnviz.classroom import broadcasts

    scene, drawing = activity.scene, state.persisted.teaching.drawing
    if activity.kind == "drawing" and drawing:
        return broadcasts.build_drawing_broadcast(
            question_id, scene, drawing.max_points, activity.is_open
        )
    if activity.kind == "step":
        title, step = state.lesson.title, state.lesson_step
    else:
        try:
            title, step = "Your guess?", broadcasts.build_prediction_step(scene)
        except ValueError:  # The board has been cleared since.
            return Broadcast(View())
    noise = state.persisted.slide.noise
    broadcast = broadcasts.build_step_broadcast(
        question_id, title, step, scene, not activity.is_open, noise
    )
    if broadcast.question is None:
        return broadcast
    # The CSV identifies a question by its number on the screen, or else by its context.
    if activity.kind == "question":
        number, text = "", f"{step.question} {text_to_markdown(broadcasts.describe_scene(scene))}"
    else:
        position = slides.get_position(state)
        prefix = "" if position.in_lecture else f"{text_to_markdown(title)}: "
        number, text = str(position.question_number), prefix + step.question
    return replace(
        broadcast, question=structs.replace(broadcast.question, number=number, text=text)
    )


def needs_consent(state: Session, activity: Activity) -> bool:
    """Return whether `activity` shows private rows that the teacher has not agreed to send."""
    return (
        bool(activity.private_digest)
        and activity.private_digest not in state.persisted.teaching.agreed
    )


def grant_consent(state: Session, digest: str) -> None:
    """Allow the private rows with this `digest` to be sent to the phones."""
    if digest and digest not in (agreed := state.persisted.teaching.agreed):
        update_teaching(state, agreed=(*agreed, digest))


def ask_question(state: Session) -> None:
    """Hide the prediction and ask the class for it. If the scene is unsuitable, set the alert."""
    from knnviz.classroom import broadcasts

    try:
        broadcasts.build_prediction_step(state.scene)
    except ValueError as error:
        state.transient.alert = str(error)
        return
    state.edit_scene(edits.set_view, hidden=True)
    update_teaching(state, asked=compute_question_name(state.scene))
