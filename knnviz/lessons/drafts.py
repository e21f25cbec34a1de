"""Edits to a draft lesson. Each returns a new lesson or step, or raises ValueError."""

from collections.abc import Sequence

from msgspec import structs

from knnviz.analysis.fit import create_displayed_fit
from knnviz.analysis.prediction import predict_query
from knnviz.lessons import files
from knnviz.lessons.answers import ANSWER_TYPES
from knnviz.lessons.lesson import MAX_STEPS, NO_BOARD_MESSAGE, Lesson, Step
from knnviz.scene import document, edits
from knnviz.scene.scene import Scene


def replace_steps(lesson: Lesson, steps: Sequence[Step]) -> Lesson:
    if len(steps) > MAX_STEPS:
        raise ValueError(files.TOO_MANY_STEPS_MESSAGE)
    return structs.replace(lesson, steps=tuple(steps))


def append_lesson(lesson: Lesson, original: Lesson) -> Lesson:
    """Return `lesson` with the steps of `original` appended. An empty one also takes its title."""
    if not lesson.steps:
        lesson = Lesson(original.title, original.teaches)
    copies = [step.replace_fields(name="", checks=()) for step in original.steps]
    return replace_steps(lesson, [*lesson.steps, *copies])


def replace_step(lesson: Lesson, index: int, step: Step | None) -> Lesson:
    """Return `lesson` with `step` at `index`. None deletes the step there."""
    replacement = [step] if step else []
    return replace_steps(lesson, [*lesson.steps[:index], *replacement, *lesson.steps[index + 1 :]])


def move_step(lesson: Lesson, index: int, new_index: int) -> Lesson:
    steps = list(lesson.steps)
    steps.insert(new_index, steps.pop(index))
    return replace_steps(lesson, steps)


def save_scene(step: Step, scene: Scene) -> Step:
    """Return `step` with `scene` saved in it, unlocked and out of presentation mode."""
    if scene.points.is_large:
        raise ValueError(f"This table is too large. {files.TOO_LARGE_MESSAGE}")
    scene = edits.set_locks(edits.set_view(scene, presenting=False), ())
    return step.replace_fields(setup={}, saved_scene=document.to_json(scene).decode())


def replace_scene(step: Step, scene: Scene) -> Step:
    """Return `step` with `scene`, keeping hidden what it hid. An answer off the board is reset."""
    view = step.scene.view
    shows_query = scene.view.query and (view.query or not step.is_answered_on_board)
    step = save_scene(step, edits.set_view(scene, hidden=view.hidden, query=shows_query))
    if step.answer and not step.answer.is_within(step.scene.ranges):
        return set_answer_kind(step, step.answer.kind)
    return step


def replace_step_scene(lesson: Lesson, index: int, scene: Scene) -> Lesson:
    if index >= len(lesson.steps):
        raise ValueError(f"The lesson no longer has a step {index + 1}.")
    return replace_step(lesson, index, replace_scene(lesson.steps[index], scene))


def set_exhibit(step: Step, exhibit: str | None) -> Step:
    """Return `step` with `exhibit` as its figure, or with its scene if that is None."""
    if not step.has_figure:  # It may have no setup, which any figure needs.
        step = save_scene(step, step.scene)
    return step.replace_fields(exhibit=exhibit)


def set_answer_kind(step: Step, kind: str) -> Step:
    """Return `step` with a new answer of `kind`, based on the model's prediction.

    An unknown `kind` removes the answer. Raises ValueError if it needs a board and has none.
    """
    if step.is_answered_on_board and not step.scene.view.query:  # Undo the hiding below.
        step = save_scene(step, edits.set_view(step.scene, query=True))
    if (answer_type := ANSWER_TYPES.get(kind)) is None:
        return step.replace_fields(answer=None)
    scene = step.scene
    if answer_type.is_on_board:
        if not scene.on_board or step.exhibit:
            raise ValueError(NO_BOARD_MESSAGE)
        # The query marker would disclose the answer.
        step = save_scene(step, edits.set_view(scene, query=False))
    prediction = (
        result.prediction if (result := predict_query(create_displayed_fit(scene))) else None
    )
    return step.replace_fields(answer=answer_type.from_prediction(scene, prediction))
