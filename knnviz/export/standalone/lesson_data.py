"""The lookup tables of a slide in a lesson page. lesson_types.js describes them for the browser."""

from collections.abc import Callable
from itertools import product
from typing import Any

import msgspec

from knnviz.drawing.location_answers import draw_guess
from knnviz.export.compact_figure import render_step
from knnviz.export.standalone.blobs import BlobStore
from knnviz.export.standalone.figure_data import FigureChoices, add_figure
from knnviz.export.standalone.lesson_controls import Control, apply_control
from knnviz.export.standalone.lesson_rows import render_rows_table
from knnviz.lessons.experiments import EXHIBIT_NOISE_COUNTS
from knnviz.lessons.lesson import Step
from knnviz.scene import edits
from knnviz.scene.kind import Kind
from knnviz.scene.scene import Scene

_GRID_SIZE = 61


def shows_board(step: Step) -> bool:
    return step.exhibit is None and step.scene.on_board


def list_enabled_controls(step: Step, controls: list[Control], is_revealed: bool) -> list[Control]:
    """Return those of `controls` that `step` shows before the reveal, or after if `is_revealed`."""
    names = step.list_enabled_controls(is_revealed)
    return controls if is_revealed else [control for control in controls if control.name in names]


def list_reveal_states(step: Step) -> list[bool]:
    """Return the values of `is_revealed` that `step` can have."""
    return [False, True] if step.has_reveal else [True]


def build_slide_data(
    blobs: BlobStore,
    step: Step,
    controls: list[Control],
    moves_query: bool,
    on_variant_added: Callable[[], None],
) -> dict[str, Any]:
    """Return the data of `step`, adding its figure for each combination of `controls` to `blobs`.

    A variant's key is 1 if revealed, else 0, and then the index of each enabled control's value.
    """
    variants, handout_figures = {}, []
    for is_revealed in list_reveal_states(step):
        initial_scene = edits.set_view(
            step.scene, hidden=step.scene.view.hidden and not is_revealed
        )
        enabled = list_enabled_controls(step, controls, is_revealed)
        can_move = moves_query and (is_revealed or not (step.answer or step.scene.view.hidden))
        for combination in product(*(enumerate(control.labels) for control in enabled)):
            scene, noise = initial_scene, EXHIBIT_NOISE_COUNTS[-1]
            for control, (_, value) in zip(enabled, combination, strict=True):
                scene = apply_control(scene, control, value)
                noise = value if control.name == "noise" else noise
            if shows_board(step):
                choices = FigureChoices(
                    moves_query=can_move and scene.view.query,
                    grid_size=_GRID_SIZE,
                    has_curve=False,
                    is_slide=True,
                )
                figure = add_figure(blobs, scene, choices)
            else:
                figure = _add_static_figure(blobs, step, scene, is_revealed, noise)
            key = ",".join(map(str, [int(is_revealed), *(index for index, _ in combination)]))
            variants[key] = {"figure": figure, "applies": step.applies_to(scene, is_revealed)}
            on_variant_added()
        handout_figures.append(
            _add_static_figure(blobs, step, initial_scene, is_revealed, EXHIBIT_NOISE_COUNTS[-1])
        )
    names_before_reveal = [control.name for control in list_enabled_controls(step, controls, False)]
    return {
        "hasReveal": step.has_reveal,
        "anyBoard": step.any_board,
        "answer": _build_answer_data(step),
        "controls": [
            {
                "name": control.name,
                "labels": list(control.labels.values()),
                "initialIndex": control.initial_index,
                "needsReveal": control.name not in names_before_reveal,
            }
            for control in controls
        ],
        "variants": variants,
        "handoutFigures": handout_figures if step.has_figure else [],
    }


def _add_static_figure(
    blobs: BlobStore, step: Step, scene: Scene, is_revealed: bool, noise: int
) -> str:
    """Add the static figure of `step` with `scene` to `blobs`, and return the blob's name."""
    if step.exhibit is None and not scene.on_board and scene.kind is not Kind.DIGITS:
        return blobs.add_json(render_rows_table(scene))
    return blobs.add_json(render_step(step, scene, is_revealed, is_revealed, noise).svg)


def _build_answer_data(step: Step) -> dict[str, Any] | None:
    """Return the guesses that `step` accepts, or None if it has no answer."""
    if (answer := step.answer) is None:
        return None
    center, radii = answer.get_correct_region(step.scene.ranges)
    return {
        "center": center,
        "radii": radii,
        "isTyped": answer.is_typed,
        "isOnBoard": answer.is_on_board,
        "unit": answer.describe_input()[1],
        "guessMarks": msgspec.to_builtins(draw_guess(center) if answer.is_on_board else []),
        "solutionMarks": msgspec.to_builtins(answer.draw_solution(step.scene.ranges)),
    }
