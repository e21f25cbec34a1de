"""Steps through the cross-validation folds of a slide that offers the control "fold"."""

from knnviz.app.state.session import Session
from knnviz.scene import edits


def step_fold(state: Session, offset: int) -> bool:
    """Hold out the fold `offset` after the current one, and return whether there is such a fold.

    The range is from the step's initial fold to the last one.
    """
    step, scene = state.lesson_step, state.scene
    fold = scene.validation.fold + offset
    can_step = (
        "fold" in step.list_enabled_controls(state.persisted.slide.is_revealed)
        and "validation" not in scene.locks
        and scene.validation.scheme == "folds"
        and step.scene.validation.fold <= fold <= scene.validation.folds
    )
    if can_step:
        state.edit_scene(edits.hold_out_fold, fold)
    return can_step
