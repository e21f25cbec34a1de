"""The Lesson and Step structs, for both built-in and user-written lessons."""

import zlib
from dataclasses import replace
from functools import cached_property
from typing import Annotated, Any

import msgspec
from msgspec import Meta, field

from knnviz.lessons.answers import Answer
from knnviz.lessons.setups import build_scene
from knnviz.scene import document, edits
from knnviz.scene.options import LOCKS, Options, one_of, within
from knnviz.scene.scene import Scene

MAX_STEPS = 60
MAX_MARKDOWN_LENGTH = 2_000  # characters
MAX_TITLE_LENGTH = 120
MAX_MINUTES = 600

# The controls that a slide can offer, each with the scene lock that it opens.
CONTROLS = {
    "k": "model",
    "metric": "model",
    "scale": "model",
    "weights": "model",
    "points": "data",
    "validation": "validation",
    "fold": "validation",
    "dimensions": "",  # It changes only the view.
    "threshold": "model",
}
EXHIBITS = (
    *("curve", "bias", "splits", "repeats", "timing", "dimensions", "dice", "balls"),
    *("cube", "distances", "1-nn", "sample-size", "confusion", "roc"),
)
TEXT_ONLY = "text"  # The exhibit of a slide that has no figure.
NO_BOARD_MESSAGE = "A location can only be the answer on a board."

Markdown = Annotated[str, Meta(max_length=MAX_MARKDOWN_LENGTH)]


class Step(Options, frozen=True, omit_defaults=True, dict=True):
    """One slide: a scene and its text, with an optional question. See docs/lessons.md."""

    name: Annotated[str, Meta(pattern=r"\A([a-z][a-z0-9-]{0,39})?\Z")] = ""
    title: Annotated[str, Meta(max_length=MAX_TITLE_LENGTH)] = ""  # A heading, in plain text.
    text: Markdown = ""
    question: Markdown = ""
    answer: Answer | None = None
    reveal: Markdown = ""
    controls: tuple[Annotated[str, one_of(*CONTROLS)], ...] = ()
    any_board: bool = False  # The reveal stays true, whatever a student does to the board.
    exhibit: Annotated[str, one_of(*EXHIBITS, TEXT_ONLY)] | None = None  # Replaces the board.
    setup: dict[str, Any] = field(default_factory=dict)
    saved_scene: str = ""  # A scene file's text, used instead of `setup`.
    checks: tuple[str, ...] = ()  # Expressions for its claims, evaluated only by the tests.

    @cached_property
    def scene(self) -> Scene:
        """The step's scene. Raises ValueError if `setup` or `saved_scene` is invalid."""
        saved_json = self.saved_scene.encode()
        needs_data = self.has_figure or "data" in self.setup or "points" in self.setup
        setup = self.setup if needs_data else {"points": []}
        scene = document.from_json(saved_json) if saved_json else build_scene(setup)
        if self.exhibit == "dimensions" and not scene.on_board:
            raise ValueError("That exhibit needs a scene on the board.")
        if self.is_answered_on_board and (self.exhibit or not scene.on_board):
            raise ValueError(NO_BOARD_MESSAGE)
        return edits.set_locks(edits.set_view(scene, presenting=False), ())

    @cached_property
    def digest(self) -> int:
        """A checksum of all fields, which identifies the step in saved progress and widget keys."""
        return zlib.crc32(msgspec.msgpack.encode(self))

    @property
    def is_answered_on_board(self) -> bool:
        return self.answer is not None and self.answer.is_on_board

    @property
    def has_figure(self) -> bool:
        return self.exhibit != TEXT_ONLY

    @property
    def has_question(self) -> bool:
        return bool(self.question or self.answer)

    @property
    def has_reveal(self) -> bool:
        return bool(
            self.has_question or self.reveal or (self.has_figure and self.scene.view.hidden)
        )

    def list_enabled_controls(self, is_revealed: bool) -> tuple[str, ...]:
        """Return the controls to show: none while they could disclose the answer."""
        return self.controls if is_revealed or self.answer is None else ()

    def get_locks(self, is_revealed: bool) -> set[str]:
        """Return the scene locks that none of the enabled controls needs to open."""
        return set(LOCKS) - {CONTROLS[name] for name in self.list_enabled_controls(is_revealed)}

    def applies_to(self, scene: Scene, is_revealed: bool = True) -> bool:
        """Return whether the step's text is true of `scene`.

        With `any_board`, the reveal holds for any scene, but an open question only for any query.
        """
        if self.any_board and (is_revealed or self.answer is None):
            return True
        step_scene = self.scene
        if self.any_board:
            scene = replace(
                scene, query_id=step_scene.query_id, pad=step_scene.pad, text=step_scene.text
            )
        if self.any_board or not step_scene.view.query:
            scene = replace(scene, query=step_scene.query)
        if "fold" in self.list_enabled_controls(is_revealed):
            validation = scene.validation.replace_fields(fold=step_scene.validation.fold)
            scene = replace(scene, validation=validation)
        view = step_scene.view.replace_fields(dimensions=scene.view.dimensions)
        return replace(scene, view=view, locks=()) == step_scene


class Lesson(Options, frozen=True, omit_defaults=True):
    title: Annotated[str, Meta(min_length=1, max_length=MAX_TITLE_LENGTH)]
    teaches: Annotated[str, Meta(max_length=2 * MAX_TITLE_LENGTH)] = ""
    in_lecture: bool = False  # Whether a built-in lesson is required, not optional.
    minutes: Annotated[int, within(1, MAX_MINUTES)] | None = None  # Its duration in a class.
    steps: Annotated[tuple[Step, ...], Meta(max_length=MAX_STEPS)] = ()
