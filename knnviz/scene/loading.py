"""Create a scene from new data, keeping the previous scene's settings that still apply."""

from dataclasses import replace
from functools import cache

import numpy as np

from knnviz.data.catalog import DIGITS, FIXED_SETS
from knnviz.data.dataset import Dataset
from knnviz.data.generators import GENERATORS
from knnviz.data.limits import MAX_CLASSES, MAX_POINTS
from knnviz.data.tokens import TEXT_VERSION
from knnviz.scene import axes, digits, edits
from knnviz.scene.kind import Kind
from knnviz.scene.options import Model, Source, Validation
from knnviz.scene.points import Points
from knnviz.scene.scene import ClassLabel, Scene


@cache
def get_initial_scene() -> Scene:
    """Return the scene that a new session starts with."""
    return replace(from_source(Source()), query=(7.4, 5.2), models=(Model(k=7),))


def from_source(source: Source, previous: Scene | None = None) -> Scene:
    """Load or generate the catalog entry `source`, keeping the settings of `previous`."""
    if source.name == DIGITS:
        return digits.get_initial_scene()
    source = source.replace_fields(edited=False, title="", note="", import_id="")
    if source.name in FIXED_SETS:
        entry = FIXED_SETS[source.name]
        return from_dataset(entry.load(), source, previous, entry.on_board)
    data = GENERATORS[source.name].sample(source.size, source.noise, source.classes, source.seed)
    scene = from_dataset(data, source, previous)
    if previous is None or previous.source.name != source.name:
        return scene
    # The same generator: keep the query and the class names, so that only the points change.
    names = dict(previous.classes)
    classes = tuple(ClassLabel(slot, names.get(slot, name)) for slot, name in scene.classes)
    if len({label.name for label in classes}) < len(classes):
        classes = scene.classes
    scene = replace(scene, classes=classes, models=previous.models, new_rows=previous.new_rows)
    return edits.set_query(_adapt_positive_class(scene, previous), previous.query)


def from_dataset(
    data: Dataset, source: Source, previous: Scene | None = None, on_board: bool = True
) -> Scene:
    """Create a scene of `data`, keeping the applicable settings of `previous`.

    Raise ValueError if `on_board` and the data doesn't fit the board.
    """
    classes = tuple(ClassLabel(*label) for label in enumerate(data.classes))
    query = data.query or _compute_default_query(data)
    ids = None if data.row_numbers is None else data.row_numbers - 1
    points = Points.from_arrays(data.X, data.y, ids, data.names)
    kind = Kind.from_data(len(data.columns), bool(classes), on_board, source.name)
    scene = Scene(kind, data.columns, data.target, classes, points, (), (), query, source=source)
    if kind is Kind.SENTENCES:
        scene = replace(scene, text=scene.text.replace_fields(version=TEXT_VERSION))
    if on_board:
        check_fits_board(scene)
        ranges = data.ranges or tuple(
            axes.fit_inlier_range(values) for values in scene.coordinates.T
        )
        scene = edits.fit_axes(replace(scene, ranges=ranges, home_ranges=ranges))
    if previous:
        # A worked example, which sets its own k, assumes that every row votes.
        validation = (
            Validation() if data.k and "validation" not in previous.locks else previous.validation
        )
        scene = replace(scene, locks=previous.locks, validation=validation).apply_view(
            previous.view
        )
    points = scene.points.assign_splits(scene.strata, scene.validation)
    scene = replace(scene, models=_adapt_models(data, scene, previous), points=points)
    return _adapt_positive_class(scene, previous) if previous else scene


def _adapt_positive_class(scene: Scene, previous: Scene) -> Scene:
    """Keep the positive class and the thresholds only for the same source, target and classes."""
    is_same_target = (scene.source.name, scene.target) == (previous.source.name, previous.target)
    if is_same_target and scene.classes == previous.classes:
        return edits.set_validation(scene, positive=previous.validation.positive)
    scene = edits.set_validation(edits.clear_thresholds(scene), positive=None)
    return edits.set_scoring(scene, scene.validation.scoring if scene.classes else "accuracy")


def _adapt_models(data: Dataset, scene: Scene, previous: Scene | None) -> tuple[Model, ...]:
    """Return the models of `previous`, or the default ones, adapted to `data`."""
    models = [
        model if model.metric in scene.metrics else model.replace_fields(metric=scene.metrics[0])
        for model in (previous or scene).models
        if model.kind in scene.model_kinds
    ]
    if "model" in scene.locks:
        return tuple(models)
    if data.k:  # A worked example's answer assumes the default metric, weights and tie rule.
        metric = scene.metrics[0]
        models = [Model(kind=old.kind, k=old.k, metric=metric, depth=old.depth) for old in models]
    elif previous and len(scene.columns) == 1 < len(previous.columns):
        # With one feature, the cosine distance between any two values of the same sign is 0.
        models = [
            old.replace_fields(metric="euclidean") if old.metric == "cosine" else old
            for old in models
        ]
    # A choice of scaling carries over from one generator to the next, but not to other units.
    if not (previous and previous.source.name in GENERATORS and scene.source.name in GENERATORS):
        models = [model.replace_fields(scale=data.scale) for model in models]
    return (models[0].replace_fields(k=data.k or models[0].k), *models[1:])


def check_fits_board(scene: Scene) -> None:
    """Raise ValueError if the features, point count or class count exceed the board's limits."""
    if any(scene.categorical) or len(scene.columns) != (1 if scene.kind is Kind.CURVE else 2):
        raise ValueError("The board takes two numeric features, or one for a regression.")
    if len(scene.points) > MAX_POINTS:
        raise ValueError(f"The board holds {MAX_POINTS:,} points, not {len(scene.points):,}.")
    if any(label.slot >= MAX_CLASSES for label in scene.classes):
        raise ValueError(f"The board holds {MAX_CLASSES} classes.")


def _compute_default_query(data: Dataset) -> tuple[float, ...]:
    """Return each column's median, or its mode if it is categorical."""
    return tuple(
        float(np.bincount(values.astype(int)).argmax())
        if column.categories
        else float(np.sort(values)[len(values) // 2])
        for column, values in zip(data.columns, data.X.T, strict=True)
    )
