"""Turn a table's features off and on. The rest of the app sees only those that are on."""

from collections.abc import Collection
from dataclasses import replace

from knnviz.data.dataset import Column
from knnviz.scene.points import Points
from knnviz.scene.scene import ExcludedFeature, Scene


def list_all_columns(scene: Scene) -> tuple[Column, ...]:
    """Return the table's columns in their original order, the excluded ones too."""
    columns = list(scene.columns)
    for feature in scene.excluded:
        columns.insert(feature.position, feature.column)
    return tuple(columns)


def get_included_indices(scene: Scene) -> tuple[int, ...]:
    """Return the indices into `list_all_columns(scene)` of the features that are on."""
    return scene.points.column_indices or tuple(range(len(scene.columns)))


def set_features(scene: Scene, indices: Collection[int]) -> Scene:
    """Turn on exactly the features at `indices` of `list_all_columns(scene)`, and adapt the models.

    Raise ValueError if `indices` is empty.
    """
    result = select_columns(scene, indices)
    first = scene.models[0]
    if first.metric not in result.metrics:
        first = first.replace_fields(metric=result.metrics[0])
        if scene.models[0].metric == "gower" and not any(result.categorical):
            first = first.replace_fields(metric="manhattan", scale="minmax")  # The same neighbors.
    baselines = (
        model.replace_fields(metric=first.metric)
        for model in scene.models[1:]
        if model.kind in result.model_kinds
    )
    return replace(result, models=(first, *baselines))


def include_all_features(scene: Scene) -> Scene:
    return set_features(scene, range(len(list_all_columns(scene)))) if scene.excluded else scene


def delete_excluded_features(scene: Scene) -> Scene:
    """Return `scene` without the names and values of the features that are off."""
    if not scene.excluded:
        return scene
    features = Points.from_arrays(scene.points.X, scene.points.y).features
    points = replace(scene.points, features=features, column_indices=None)
    return replace(scene, points=points, excluded=())


def select_columns(scene: Scene, indices: Collection[int]) -> Scene:
    """As `set_features`, but keep the models, even if they don't suit the columns."""
    columns, query = list_all_columns(scene), list(scene.query)
    if not (included := tuple(index for index in range(len(columns)) if index in indices)):
        raise ValueError("At least one feature must stay on.")
    for feature in scene.excluded:
        query.insert(feature.position, feature.query_value)
    if (row := scene.query_row) is not None:
        query = scene.points.all_features[row].tolist()
    excluded = tuple(
        ExcludedFeature(index, column, query[index])
        for index, column in enumerate(columns)
        if index not in indices
    )
    return replace(
        scene,
        columns=tuple(columns[index] for index in included),
        query=tuple(query[index] for index in included),
        points=replace(scene.points, column_indices=included if excluded else None),
        excluded=excluded,
    )
