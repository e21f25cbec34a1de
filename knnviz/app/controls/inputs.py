"""The values that the controls are rendered from. The page reruns when they change."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from knnviz.analysis import ground_truth, samples
from knnviz.analysis.fit import get_held_out_fold, get_trainable_mask
from knnviz.analysis.formatting import describe_scheme, format_row_values, get_positive_name
from knnviz.analysis.models import format_model_title
from knnviz.app.ui.escaping import escape_markdown
from knnviz.data.dataset import Column
from knnviz.scene import features, sentences
from knnviz.scene.kind import Kind
from knnviz.scene.options import Model, Options, Source, Validation, View
from knnviz.scene.points import TEST
from knnviz.scene.positive_class import get_threshold
from knnviz.scene.scene import ClassLabel, Scene, TextQuery


class ModelSettings(Options, frozen=True):
    """The fields of a `Model` other than k and the threshold, whose sliders frames update."""

    kind: str
    metric: str
    p: float
    weights: str
    scale: str
    ties: str
    depth: int

    @classmethod
    def from_model(cls, model: Model) -> Self:
        return cls(*(getattr(model, name) for name in cls.__struct_fields__))

    @classmethod
    def get_limits(cls, name: str) -> Any:  # type: ignore[override]
        return Model.get_limits(name)


class TableInput(NamedTuple):
    """The query and the rows of a table, a word list or a sentence list."""

    columns: tuple[Column, ...]
    query: tuple[float, ...]
    query_id: int | None
    row_range: tuple[int, int]  # The displayed numbers of the first and the last row.
    text: TextQuery
    query_word: str
    lines: str  # The words or the sentences, as editable text.
    all_columns: tuple[Column, ...]  # Including the features that are turned off.
    included_indices: tuple[int, ...]


@dataclass(frozen=True)
class ControlsInput:
    """Everything that the controls show of a scene. A drag or a change of k leaves it equal."""

    kind: Kind
    source: Source
    classes: tuple[ClassLabel, ...]
    locks: tuple[str, ...]
    locked_settings: tuple[str, ...]  # Lines of Markdown.
    models: tuple[ModelSettings, ...]
    has_thresholds: tuple[bool, ...]  # By model.
    model_kinds: tuple[str, ...]
    metrics: tuple[str, ...]
    validation: Validation
    held_out_fold: int | None
    split_sizes: tuple[int, int, int] | None  # Training, validation and test rows.
    view: View
    can_sample: bool
    truth_name: str
    unknown_truth_reason: str
    table: TableInput | None  # None if frames show the query.


def build_controls_input(scene: Scene) -> ControlsInput:
    """Return the values of `scene` that the controls show."""
    return ControlsInput(
        kind=scene.kind,
        source=scene.source,
        classes=scene.classes,
        locks=scene.locks,
        locked_settings=_describe_locked_settings(scene),
        models=tuple(map(ModelSettings.from_model, scene.models)),
        has_thresholds=tuple(get_threshold(scene, model) is not None for model in scene.models),
        model_kinds=scene.model_kinds,
        metrics=scene.metrics,
        validation=scene.validation,
        held_out_fold=get_held_out_fold(scene),
        split_sizes=_count_split_rows(scene),
        view=scene.view.replace_fields(neighbor=0),  # Frames show which neighbor is selected.
        can_sample=samples.can_sample(scene),
        truth_name=ground_truth.get_line_name(scene),
        unknown_truth_reason=ground_truth.explain_unknown(scene),
        table=None if scene.kind.has_live_query else _build_table_input(scene),
    )


def _describe_locked_settings(scene: Scene) -> tuple[str, ...]:
    """Return Markdown lines that describe the model and validation settings that are locked."""
    lines = []
    if "model" in scene.locks:
        lines = [f"**{format_model_title(model)}**" for model in scene.models]
        if get_threshold(scene, scene.models[0]) is not None:
            lines.append(f"The threshold is for {escape_markdown(get_positive_name(scene))}.")
        elif not scene.is_regression and scene.models[0].ties == "first":
            lines.append("A tied vote goes to the first class by name.")
    if "validation" in scene.locks:
        lines.append(f"Validation: {describe_scheme(scene)}")
    return tuple(lines)


def _count_split_rows(scene: Scene) -> tuple[int, int, int] | None:
    if scene.validation.scheme != "split" and not scene.validation.test_percent:
        return None
    training, test = int(get_trainable_mask(scene).sum()), int((scene.points.roles == TEST).sum())
    return training, len(scene.points) - training - test, test


def _build_table_input(scene: Scene) -> TableInput:
    """Return the table controls' input, with the rows as text for a sentence or word scene."""
    word = lines = ""
    if scene.kind is Kind.SENTENCES:
        lines = sentences.format_lines(scene)
    elif scene.kind is Kind.WORDS:
        word, *words = (
            "".join(format_row_values(scene, row)) for row in (scene.query, *scene.points.X)
        )
        rows = zip(words, scene.points.y, strict=True)
        lines = "\n".join(f"{letters}, {scene.get_class_name(slot)}" for letters, slot in rows)
    row_range = (scene.get_row_number(0), scene.get_row_number(-1)) if len(scene.points) else (1, 1)
    return TableInput(
        scene.columns,
        scene.query,
        scene.query_id,
        row_range,
        scene.text,
        word,
        lines,
        features.list_all_columns(scene),
        features.get_included_indices(scene),
    )
