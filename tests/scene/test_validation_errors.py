import json
from typing import Annotated, Literal

import msgspec
import pytest
from msgspec import Meta

from knnviz.scene import sharing
from knnviz.scene.options import Model, Options, Validation, within
from knnviz.scene.pad import Pad
from knnviz.scene.validation_errors import describe_validation_error
from tests.scenes import build_scene


@pytest.mark.parametrize(
    "field_type, value, expected",
    [
        (int, "many", 'must be an integer, not "many"'),
        (int | None, [1], "must be an integer or empty, not a list"),
        (bool, None, "must be true or false, not empty"),
        (str, {1}, "must be text, not another type"),
        (int, "é" * 99, f'must be an integer, not "{"é" * 40}…"'),
        (Annotated[str, Meta(pattern="a")], "\ud800", 'cannot be "?"'),
        (Annotated[float, Meta(gt=0)], 0, "must be greater than 0, not 0"),
        (Annotated[float, Meta(le=0.5)], float("nan"), "must be at most 0.5, not NaN"),
        (Annotated[int, Meta(le=9)], 10**400, "must be at most 9"),
        (float, 10**400, "is out of range"),
        (Annotated[str, Meta(max_length=2)], "abc", "must have at most 2 characters, not 3"),
        (Annotated[list, Meta(min_length=1)], [], "must have at least 1 item, not 0"),
        (tuple[int, int], [1], "must have exactly 2 items, not 1"),
        (Annotated[str, Meta(pattern=r"\A[a-z]+\Z")], "A", 'cannot be "A"'),
        (Literal["a"], "b", 'cannot be "b"'),
    ],
    ids=lambda value: type(value).__name__,
)
def test_message_states_the_requirement_and_the_value(field_type, value, expected):
    with pytest.raises(msgspec.ValidationError) as caught:
        msgspec.convert({"x": value}, msgspec.defstruct("Record", [("x", field_type)]))
    message = describe_validation_error(caught.value, {"x": value})
    assert message == f'The value of "x" {expected}.'


@pytest.mark.parametrize(
    "text, value_type, expected",
    [
        ("[", list, "The data is truncated, or is not valid JSON."),
        ("1", Model, "The value must be a group of named fields, not an integer."),
        ('{"a": 1}', dict[str, str], "The value of an entry must be text, not an integer."),
        ('{"a": 1}', dict[int, int], "A key must be an integer, not text."),
        ('[{"q": 1}]', list[Model], 'The field "q" in item 1 is unknown.'),
        ('[{"strokes": [[1]]}]', list[Pad], "A stroke is one or more pairs of x and y."),
    ],
)
def test_message_without_the_input(text, value_type, expected):
    with pytest.raises(msgspec.DecodeError) as caught:
        msgspec.json.decode(text, type=value_type)
    assert describe_validation_error(caught.value) == expected


def test_invalid_choice_lists_the_choices():
    with pytest.raises(ValueError, match=r'one of "leave-one-out", "folds", "split", not "all"\.$'):
        Validation().replace_fields(scheme="all")


@pytest.mark.parametrize(
    "changes, expected",
    [
        ({"models": [{"k": 0}]}, '"k" in item 1 in "models" must be at least 1, not 0.'),
        ({"knnviz": "2"}, '"knnviz" must be an integer, not text.'),
        ({"x": [["a"], [1]]}, 'item 1 in "x" must be a number, not text.'),
        ({"names": 3}, '"names" must be a list, not an integer.'),
        ({"columns": [{}, {}]}, 'The field "name" in "columns" is missing.'),
    ],
)
def test_invalid_scene_file_names_the_field(changes, expected):
    fields = json.loads(sharing.to_file(build_scene([(1, 1, 0)]))) | changes
    with pytest.raises(ValueError) as caught:
        sharing.from_file(json.dumps(fields).encode())
    assert str(caught.value).endswith(expected)


class RenamedOptions(Options, frozen=True):
    row_count: Annotated[int, within(1, 9)] = msgspec.field(default=1, name="size")
    seed: int = 0


def test_renamed_field_is_replaced_validated_and_stored_under_its_key():
    options = RenamedOptions().replace_fields(row_count=2).replace_fields(seed=3)
    assert msgspec.to_builtins(options) == {"size": 2, "seed": 3}
    assert options.replace_fields(size=4) == RenamedOptions(4, 3)
    assert RenamedOptions.get_limits("row_count") == (1, 9)
    with pytest.raises(ValueError, match='"size" must be at most 9, not 10'):
        options.replace_fields(row_count=10)
