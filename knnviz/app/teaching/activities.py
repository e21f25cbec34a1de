"""Derives a live class's current activity from what the teacher's screen shows."""

from dataclasses import replace
from typing import Literal, NamedTuple

from knnviz.app.state.digests import compute_digest
from knnviz.app.state.session import Session
from knnviz.board.scene_store import PLAYGROUND
from knnviz.classroom.survey import SURVEY_SOURCE
from knnviz.data.catalog import OWN
from knnviz.scene import edits
from knnviz.scene.kind import Kind
from knnviz.scene.scene import Scene


class Activity(NamedTuple):
    """What the class is doing: a lesson step, a question about a scene, or a drawing round."""

    kind: Literal["step", "question", "drawing"]
    name: str
    scene: Scene
    is_open: bool  # Answers or points are accepted.
    figure_inputs: object  # When this changes, the phones are sent a new figure.
    private_digest: str  # Of the teacher's own rows, or "" if it shows none.


def get_activity(state: Session) -> Activity | None:
    """Return the activity on the teacher's screen, or None if there is none."""
    if state.is_on_lesson:
        return _get_step_activity(state)
    # A page without a scene of its own also has the playground's as the current one.
    if state.scenes.key != PLAYGROUND or state.transient.navigation.page:
        return None
    return (
        _get_question_activity(state)
        if state.persisted.teaching.asked
        else _get_drawing_activity(state)
    )


def _get_step_activity(state: Session) -> Activity:
    """Return the step's activity, on the scene that its question is about despite later edits."""
    step, slide = state.lesson_step, state.persisted.slide
    follows_board = step.any_board and step.applies_to(state.scene, slide.is_revealed)
    scene = state.scene if follows_board else step.scene
    scene = edits.set_view(scene, hidden=state.scene.view.hidden, presenting=False)
    is_open = step.has_reveal and not slide.is_revealed
    figure_inputs = scene, slide.noise, state.lesson.title
    return Activity(
        "step", state.step_key.name, scene, is_open, figure_inputs, _compute_consent_digest(scene)
    )


def _get_question_activity(state: Session) -> Activity | None:
    """Return the question asked about the scene, or None if none matches the current scene."""
    scene, name = state.scenes.history.scene, state.persisted.teaching.asked
    if name != compute_question_name(scene):  # The teacher has edited the scene since the reveal.
        return None
    scene = edits.set_view(scene, search_step=0)  # A paused search does not show the vote.
    return Activity(
        "question", name, scene, scene.view.hidden, scene, _compute_consent_digest(scene)
    )


def _get_drawing_activity(state: Session) -> Activity | None:
    """Return the drawing round, or None if the scene's classification data set has none."""
    scene, drawing = state.scenes.history.scene, state.persisted.teaching.drawing
    if (
        drawing is None
        or scene.kind is not Kind.CLASSES
        or drawing.dataset_digest != compute_dataset_digest(scene)
    ):
        return None
    # The round's consent dates from its start, so it does not cover new rows.
    scene = replace(scene, new_rows=())
    # While points arrive, only the projector shows them.
    all_but_points = scene.query, scene.models, scene.ranges, scene.classes, scene.view
    figure_inputs = all_but_points if drawing.is_open else scene
    return Activity(
        "drawing", drawing.name, scene, drawing.is_open, figure_inputs, drawing.private_digest
    )


def compute_question_name(scene: Scene) -> str:
    """Return a name that changes with anything that affects the prediction for `scene`."""
    inputs = scene.points.digest, scene.query, scene.query_id, scene.classes, scene.validation
    return f"scene {compute_digest((*inputs, scene.models[0]))}"


def compute_dataset_digest(scene: Scene) -> str:
    """Return a digest that identifies the scene's data set, and ignores edits to its points."""
    return compute_digest(
        (scene.source.replace_fields(edited=False), scene.columns, scene.home_ranges)
    )


def _compute_consent_digest(scene: Scene) -> str:
    """Return `compute_private_digest(scene)`, extended to cover any new rows."""
    digest = compute_private_digest(scene)
    return compute_digest((digest, scene.new_rows)) if scene.new_rows else digest


def compute_private_digest(scene: Scene) -> str:
    """Return a digest of the scene's data if that is from the teacher's own file, or else "".

    A file's columns and classes are private even if no rows are left.
    """
    is_private = (
        scene.source.name == OWN and scene.source.replace_fields(edited=False) != SURVEY_SOURCE
    )
    return (
        compute_digest((scene.points.rows_digest, compute_dataset_digest(scene)))
        if is_private
        else ""
    )
