"""Validate a scene from an untrusted source: the constraints that involve several fields."""

import numpy as np

from knnviz.data.catalog import DIGITS, FIXED_SETS, OWN, SENTENCES, WORDS
from knnviz.data.digits import MAX_INTENSITY
from knnviz.data.generators import GENERATORS, NoisyFunction
from knnviz.data.words import MAX_WORDS
from knnviz.scene import digits
from knnviz.scene.kind import Kind
from knnviz.scene.loading import check_fits_board
from knnviz.scene.scene import Scene


def require(condition: object, problem: str) -> None:
    """Raise ValueError("It holds `problem`.") unless `condition` is true."""
    if not condition:
        raise ValueError(f"It holds {problem}.")


def check_scene(scene: Scene) -> None:
    """Raise ValueError if the fields of `scene` contradict one another."""
    check_data(scene)
    check_settings(scene)


def check_data(scene: Scene) -> None:
    """Raise ValueError if the rows, classes, query and axes of `scene` contradict one another."""
    points, slots = scene.points, [label.slot for label in scene.classes]
    names = {label.name for label in scene.classes}
    require(slots == sorted(set(slots)) and len(names) == len(slots), "a duplicate class")
    for column in scene.columns:
        categories = column.categories or ()
        require(len(set(categories)) == len(categories), "a duplicate category")

    require(len(scene.query) == len(scene.columns), "a query of the wrong length")
    require(scene.is_regression or np.isin(points.y, slots).all(), "an unknown class")
    require((points.folds < scene.validation.folds).all(), "a row in an unknown fold")
    for column, values, query_value in zip(scene.columns, points.X.T, scene.query, strict=True):
        if column.categories:
            codes = np.append(values, query_value)
            require(np.isin(codes, np.arange(len(column.categories))).all(), "an unknown category")
    if scene.query_id is not None:
        row = scene.query_row
        require(row is not None and tuple(points.X[row]) == scene.query, "an invalid query row")
    require(scene.on_board or len(points), "a table with no rows")
    require(scene.on_board or not scene.new_rows, "new rows, but no board")
    row_lengths = {len(row) for row in scene.new_rows}
    require(row_lengths <= {len(scene.columns)}, "a new row of the wrong length")

    if scene.on_board:
        check_fits_board(scene)
        require(len(scene.ranges) == scene.coordinates.shape[1], "the wrong number of axes")
    require(len(scene.home_ranges) == len(scene.ranges), "the wrong number of axes")
    for low, high in (*scene.ranges, *scene.home_ranges):
        require(high - low > max(1e-95, 1e-10 * abs(high)), "an axis with an empty range")


def check_settings(scene: Scene) -> None:
    """Raise ValueError if a setting or the source of `scene` doesn't suit its data."""
    has_threshold = any(model.threshold is not None for model in scene.models)
    require(len(scene.classes) == 2 or not has_threshold, "a threshold without exactly 2 classes")
    require(scene.validation.positive in (None, *dict(scene.classes)), "an unknown positive class")
    kinds = [model.kind for model in scene.models]
    require(all(model.metric in scene.metrics for model in scene.models), "an unsuitable metric")
    require(kinds[0] == "knn" and set(kinds) <= set(scene.model_kinds), "an unsuitable model")
    require(scene.on_board or kinds != ["knn", "knn"], "two kNN models on a table")
    require(scene.view.shading in ("regions", *scene.kind.shadings), "an unsuitable view")
    require(scene.validation.fold <= scene.validation.folds, "an unknown held-out fold")
    require(len(set(scene.locks)) == len(scene.locks), "a duplicate lock")
    can_draw = scene.kind is Kind.DIGITS and scene.query_id is None
    require(can_draw or not scene.pad.strokes, "a drawing that is not the query")
    require(_matches_source(scene), "data that doesn't match its source")


def is_generated(scene: Scene) -> bool:
    """Return whether the source of `scene` is a generator that produces its kind of scene."""
    if (generator := GENERATORS.get(scene.source.name)) is None:
        return False
    if not isinstance(generator, NoisyFunction):
        return scene.kind is Kind.CLASSES
    return scene.kind is (Kind.CURVE if generator.feature_count == 1 else Kind.SURFACE)


def _matches_source(scene: Scene) -> bool:
    """Return whether `scene` has a known source, and the structure that the source requires."""
    name = scene.source.name
    if name in GENERATORS:
        return is_generated(scene)
    if name == WORDS:
        return all(scene.categorical) and bool(scene.classes) and len(scene.points) <= MAX_WORDS
    if name == DIGITS:
        is_image = np.isin(scene.query, np.arange(MAX_INTENSITY + 1)).all()
        return bool(is_image) and scene.classes == digits.get_initial_scene().classes
    if name == SENTENCES:
        return (
            scene.kind is Kind.SENTENCES and bool(scene.classes) and scene.models[0].scale == "none"
        )
    return name == OWN or (name in FIXED_SETS and FIXED_SETS[name].on_board == scene.on_board)
