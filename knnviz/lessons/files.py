"""Encode and decode a lesson as a TOML file or a link token. See docs/lessons.md for the format.

Both are untrusted input. Nothing in them is executed, and every part is checked against its limit.
"""

import tomllib
from collections.abc import Iterator
from contextlib import contextmanager

import msgspec
import tomli_w

from knnviz.cancellation.checkpoints import yield_to_scheduler
from knnviz.lessons.lesson import CONTROLS, MAX_STEPS, Lesson
from knnviz.lessons.limits import check_markdown_limits, check_toml_limits
from knnviz.scene import sharing
from knnviz.scene.migrations import Fields, from_version_1
from knnviz.scene.parsing import NEWER_VERSION_MESSAGE
from knnviz.scene.validation_errors import describe_validation_error

VERSION = 2
MAX_BYTES = 2**20
MAX_FEATURE_VALUES = 8_000_000  # Enough for the digits in every step.
TOO_LARGE_MESSAGE = f"A lesson may have up to {MAX_BYTES >> 20} MB, with its scenes."
TOO_MANY_STEPS_MESSAGE = f"A lesson may have up to {MAX_STEPS} steps."


def encode_file(lesson: Lesson) -> bytes:
    fields = {"knnviz_lesson": VERSION, **msgspec.to_builtins(lesson)}
    fields["step"] = fields.pop("steps", [])
    return tomli_w.dumps(fields).encode()


def encode_token(lesson: Lesson) -> str:
    return sharing.pack_token(encode_file(lesson), VERSION)


def decode_token(token: str) -> Lesson:
    """Return the validated lesson in a link's `token`. Raises ValueError."""
    return decode_file(sharing.unpack_token(token, VERSION, MAX_BYTES + 1))


def decode_file(data: bytes) -> Lesson:
    """Return the validated lesson in the TOML file `data`. Raises ValueError."""
    return validate_lesson(parse_file(data))


def parse_file(data: bytes) -> Lesson:
    """Return the lesson in `data`, without building or validating its scenes. Raises ValueError."""
    if len(data) > MAX_BYTES:
        raise ValueError(TOO_LARGE_MESSAGE)
    try:
        text = data.decode("utf-8-sig")
        check_toml_limits(text)
        fields = tomllib.loads(text)
    except UnicodeError:
        raise ValueError("It is not UTF-8 text.") from None
    except ValueError as error:
        raise ValueError(f"It is not a lesson in TOML. {str(error)[:200]}") from None
    try:
        return _convert_lesson(fields)
    except TypeError, AttributeError:  # Such as a scalar where a table is expected.
        raise ValueError("It has a missing or malformed field.") from None


def _convert_lesson(fields: Fields) -> Lesson:
    """Return the lesson for the parsed TOML `fields`, migrated to the current version."""
    version = fields.pop("knnviz_lesson", 1)
    if version > VERSION:
        raise ValueError(NEWER_VERSION_MESSAGE)
    shared_setup, steps = fields.pop("setup", {}), fields.pop("step", [])
    if len(steps) > MAX_STEPS:
        raise ValueError(TOO_MANY_STEPS_MESSAGE)
    steps = [step | {"setup": shared_setup | step.get("setup", {})} for step in steps]
    if version == 1:
        steps = [_migrate_step_from_version_1(step) for step in steps]
    # A saved scene replaces the setup, which is then never validated.
    steps = [step | {"setup": {}} if step.get("saved_scene") else step for step in steps]
    try:
        return msgspec.convert(fields := fields | {"steps": steps}, Lesson)
    except msgspec.ValidationError as error:
        detail = describe_validation_error(error, fields)
        raise ValueError(f"It has a missing or malformed field. {detail}") from None


def _migrate_step_from_version_1(step: Fields) -> Fields:
    """Return `step` in format 2. In format 1, it offered every control that was not locked."""
    view = {"locks": ["validation"]} | step["setup"].get("view", {})
    setup = from_version_1(step["setup"] | {"view": view})
    locks = setup.pop("locks")
    del setup["query_trains"]
    version_1_controls = ("k", "metric", "points", "validation")
    controls = [name for name in version_1_controls if CONTROLS[name] not in locks]
    return step | {"setup": setup, "controls": controls}


def validate_lesson(lesson: Lesson) -> Lesson:
    """Return `lesson`, or raise ValueError if it exceeds a limit or has an invalid scene.

    The checks that need no scene come first, since they are the cheapest.
    """
    _check_file_size(lesson)
    for number, step in enumerate(lesson.steps, 1):
        with _name_step_in_errors(number):
            options = step.answer.describe_input()[0] if step.answer else ()
            for text in (step.text, step.question, step.reveal, *options):
                check_markdown_limits(text)
    value_count = 0
    for number, step in enumerate(lesson.steps, 1):
        yield_to_scheduler()
        with _name_step_in_errors(number):
            value_count += len(step.scene.points) * len(step.scene.columns)
            step.digest  # noqa: B018 (MessagePack raises OverflowError past 64 bits.)
        if value_count > MAX_FEATURE_VALUES:
            raise ValueError(
                f"A lesson's scenes may have up to {MAX_FEATURE_VALUES:,} feature values in total."
            )
    return lesson


def _check_file_size(lesson: Lesson) -> None:
    """Raise ValueError if `encode_file(lesson)` exceeds MAX_BYTES."""
    # A shared setup is written out for each step, so a small file can become 60 times as large.
    byte_count = 0
    for step in lesson.steps:
        yield_to_scheduler()
        byte_count += len(tomli_w.dumps(msgspec.to_builtins(step)))
        if byte_count > MAX_BYTES:
            raise ValueError(TOO_LARGE_MESSAGE)
    if len(encode_file(lesson)) > MAX_BYTES:
        raise ValueError(TOO_LARGE_MESSAGE)


@contextmanager
def _name_step_in_errors(number: int) -> Iterator[None]:
    """Re-raise a ValueError or OverflowError as a ValueError that names step `number`."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"Step {number}: {str(error)[:200]}") from None
    except OverflowError:
        raise ValueError(f"Step {number}: An integer may have up to 64 bits.") from None
