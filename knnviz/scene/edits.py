"""Scene edits. Each returns a new scene, or raises ValueError with a message for the user."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from string import ascii_uppercase
from typing import Any

import numpy as np

from knnviz.core.arrays import Floats
from knnviz.core.scores import POSITIVE_CLASS_SCORINGS
from knnviz.data.limits import MAX_CLASSES, MAX_NAME_LENGTH, MAX_POINTS
from knnviz.estimators.encoding import MAX_MAGNITUDE
from knnviz.scene import axes
from knnviz.scene.digit_folds import assign_digit_folds
from knnviz.scene.kind import Kind
from knnviz.scene.options import LOCKS
from knnviz.scene.points import HELD_OUT, Points
from knnviz.scene.positive_class import get_positive_slot, supports_threshold
from knnviz.scene.scene import ClassLabel, Scene

BOARD_FULL_MESSAGE = f"The board is full: it holds {MAX_POINTS:,} points. Erase some to add more."


def add_point(
    scene: Scene, location: Sequence[float], target: float, held_out: bool = False
) -> Scene:
    """Add a point of class or value `target` at `location`. With one feature, y is its value."""
    x, y = _snap_location(scene, location)
    if scene.kind is Kind.CURVE:
        return append_row(scene, [x], y, held_out)
    return append_row(scene, [x, y], target, held_out)


def append_row(scene: Scene, row: Sequence[float], target: float, held_out: bool = False) -> Scene:
    """Append the features `row` with `target`. If `held_out`, pin it to the validation set."""
    points = scene.points
    if len(points) >= MAX_POINTS:
        raise ValueError(BOARD_FULL_MESSAGE)
    target = _check_target(scene, target)
    # No other point changes its fold or its role.
    in_stratum = scene.strata == (0 if scene.is_regression else target)
    role = HELD_OUT if held_out else points.choose_role(in_stratum, scene.validation)
    fold = points.choose_fold(in_stratum, scene.validation)
    points = points.append_row(_check_finite(row), target, fold, role)
    if held_out:
        scene = replace(scene, pinned_ids=(*scene.pinned_ids, int(points.ids[-1])))
    return _set_points(scene, points)


def move_point(scene: Scene, point_id: int, location: Sequence[float]) -> Scene:
    x, y = _snap_location(scene, location)
    if scene.kind is Kind.CURVE:
        return set_row(scene, point_id, [x], y)
    return set_row(scene, point_id, [x, y])


def set_row(
    scene: Scene, point_id: int, row: Sequence[float], target: float | None = None
) -> Scene:
    """Set the features of the point `point_id` to `row`, and its `target` if that is given."""
    is_row = scene.points.ids == point_id
    X, y = scene.points.X.copy(), scene.points.y.copy()
    X[is_row] = _check_finite(row)
    if target is not None:
        y[is_row] = _check_target(scene, target)
    return _set_points(scene, replace(scene.points, features=X, y=y))


def relabel_points(scene: Scene, ids: Sequence[int], target: float) -> Scene:
    y = np.where(np.isin(scene.points.ids, ids), _check_target(scene, target), scene.points.y)
    return _set_points(scene, replace(scene.points, y=y))


def erase_points(scene: Scene, ids: Sequence[int]) -> Scene:
    return _set_points(scene, scene.points.select_rows(~np.isin(scene.points.ids, ids)))


def clear_points(scene: Scene) -> Scene:
    return erase_points(scene, scene.points.ids.tolist())


def fit_axes(scene: Scene) -> Scene:
    """Reset the axes to `home_ranges`, expanded to contain the points, query and new rows."""
    if not scene.on_board:
        return scene
    ranges = axes.expand_ranges(scene.home_ranges, scene.coordinates)
    return replace(
        scene, ranges=axes.expand_ranges(ranges, np.array([scene.query, *scene.new_rows]))
    )


def move_query(scene: Scene, location: Sequence[float]) -> Scene:
    """Move the query to the board's `location`, rounded and clamped to the axes."""
    query = _snap_location(scene, location)[: len(scene.columns)]
    return replace(scene, query=tuple(query), query_id=None, query_trains=False)


def set_query(scene: Scene, values: Sequence[float]) -> Scene:
    """Set the query to exactly `values`, one for each column, and expand the axes to show it."""
    query = _check_finite(values)
    if query.shape != (len(scene.columns),):
        raise ValueError(f"The query needs {len(scene.columns)} numbers.")
    return fit_axes(replace(scene, query=tuple(query.tolist()), query_id=None, query_trains=False))


def set_query_value(scene: Scene, column: int, value: float) -> Scene:
    return set_query(scene, [*scene.query[:column], value, *scene.query[column + 1 :]])


def query_point(scene: Scene, point_id: int) -> Scene:
    """Make the point `point_id` the query. It is held out, unless training errors are shown."""
    if scene.points.find_row(point_id) is None:
        return scene
    trains = scene.view.rings == "training"
    validation = scene.validation.replace_fields(fold=0) if trains else scene.validation
    scene = replace(scene, query_id=point_id, query_trains=trains, validation=validation)
    return _sync_query(scene)


def query_row(scene: Scene, row: int) -> Scene:
    """Make the row at index `row` the query, if it exists."""
    return query_point(scene, int(scene.points.ids[row])) if row < len(scene.points) else scene


def query_row_number(scene: Scene, number: int) -> Scene:
    """Make the row displayed as `number` the query. Raise ValueError if there is none."""
    if scene.points.find_row(number - 1) is None:
        raise ValueError(f"Row {number} is not among the rows in use.")
    return query_point(scene, number - 1)


def hold_out_fold(scene: Scene, fold: int) -> Scene:
    """Hold out `fold` (from 1, or 0 for none). This detaches the query from its row and fold."""
    return set_validation(set_query(scene, scene.query), fold=fold)


def add_class(scene: Scene) -> Scene:
    """Add a class in the lowest free slot, named with an unused letter. This removes thresholds.

    Raise ValueError if `scene` is a regression, or already has `MAX_CLASSES` classes.
    """
    if scene.is_regression or len(scene.classes) >= MAX_CLASSES:
        raise ValueError(f"The board holds up to {MAX_CLASSES} classes.")
    names = dict(scene.classes)
    slot = min(set(range(MAX_CLASSES)) - set(names))
    name = next(letter for letter in ascii_uppercase[slot:] if letter not in names.values())
    classes = tuple(sorted([*scene.classes, ClassLabel(slot, name)]))
    return clear_thresholds(replace(scene, classes=classes))


def remove_class(scene: Scene, slot: int) -> Scene:
    if len(scene.classes) <= 2:
        raise ValueError("The board needs at least 2 classes.")
    scene = _set_points(scene, scene.points.select_rows(scene.points.y != slot))
    if scene.validation.positive == slot:
        scene = set_validation(scene, positive=None)
    return replace(scene, classes=tuple(label for label in scene.classes if label.slot != slot))


def rename_class(scene: Scene, slot: int, name: str) -> Scene:
    """Rename the class in `slot`, collapsing whitespace and truncating to `MAX_NAME_LENGTH`.

    Raise ValueError if `name` is blank, or another class has it.
    """
    name = " ".join(name.split())[:MAX_NAME_LENGTH]
    if not name:
        raise ValueError("A class needs a name.")
    if any(label.name == name and label.slot != slot for label in scene.classes):
        raise ValueError(f"Another class is already called {name}.")
    renamed = (ClassLabel(slot, name) if label.slot == slot else label for label in scene.classes)
    return replace(scene, classes=tuple(renamed))


def set_model(scene: Scene, index: int = 0, **changes: Any) -> Scene:
    """Apply `changes` to the fields of the model at `index`."""
    models = (m.replace_fields(**changes) if i == index else m for i, m in enumerate(scene.models))
    return replace(scene, models=tuple(models))


def set_threshold(scene: Scene, threshold: float | None, index: int = 0) -> Scene:
    """Set the threshold of the model at `index`, or with None restore the majority vote.

    Raise ValueError unless `scene` has two classes.
    """
    if not supports_threshold(scene):
        raise ValueError("A threshold needs exactly 2 classes.")
    return set_model(_pin_positive_class(scene), index, threshold=threshold)


def clear_thresholds(scene: Scene) -> Scene:
    """Restore the majority vote in every model."""
    return replace(scene, models=tuple(m.replace_fields(threshold=None) for m in scene.models))


def set_scoring(scene: Scene, scoring: str) -> Scene:
    """Set the score that the curve of a classification scene shows."""
    scene = set_validation(scene, scoring=scoring)
    return _pin_positive_class(scene) if scoring in POSITIVE_CLASS_SCORINGS else scene


def set_positive_class(scene: Scene, slot: int) -> Scene:
    """Make the class in `slot` the positive class. Raise ValueError if there is no such class."""
    return set_validation(scene, positive=int(_check_target(scene, slot)))


def _pin_positive_class(scene: Scene) -> Scene:
    """Store the current positive class, so that adding points cannot change it."""
    validation = scene.validation.replace_fields(positive=get_positive_slot(scene))
    return replace(scene, validation=validation)


def set_second_model(scene: Scene, kind: str | None) -> Scene:
    """Set the second model's `kind`, keeping its other settings. None removes the model.

    A new second model copies the first one's settings, with a very different k.
    """
    first = scene.models[0]
    if kind is None:
        return replace(scene, models=(first,))
    if len(scene.models) > 1:
        return set_model(scene, 1, kind=kind)
    scene = set_view(scene, dots=False)
    return replace(
        scene, models=(first, first.replace_fields(kind=kind, k=1 if first.k > 3 else 15))
    )


def set_validation(scene: Scene, /, **changes: Any) -> Scene:
    """Apply `changes` to the validation settings, and reassign the affected folds and roles."""
    validation = scene.validation.replace_fields(**changes)
    if validation.fold > validation.folds:
        validation = validation.replace_fields(fold=0)
    if scene.kind is Kind.DIGITS:  # An added drawing is never held out.
        points = assign_digit_folds(scene.points, validation, scene.validation)
    else:
        points = scene.points.assign_splits(
            scene.strata, validation, scene.validation, scene.pinned_ids
        )
    return replace(scene, validation=validation, points=points)


def set_view(scene: Scene, **changes: Any) -> Scene:
    return replace(scene, view=scene.view.replace_fields(**changes))


def set_locks(scene: Scene, locks: Collection[str]) -> Scene:
    if unknown := set(locks) - set(LOCKS):
        raise ValueError(f"There is no lock called {min(unknown)}.")
    return replace(scene, locks=tuple(name for name in LOCKS if name in locks))


def _set_points(scene: Scene, points: Points) -> Scene:
    """Replace the points, and update the pinned IDs, source, axes and query to match."""
    if points == scene.points:
        return scene
    pinned_ids = tuple(points.ids[np.isin(points.ids, scene.pinned_ids)].tolist())
    source = scene.source.replace_fields(edited=True)
    scene = replace(scene, points=points, pinned_ids=pinned_ids, source=source)
    return _sync_query(replace(scene, ranges=axes.expand_ranges(scene.ranges, scene.coordinates)))


def _sync_query(scene: Scene) -> Scene:
    """Copy the query's values from the row `query_id`, or detach it if that row is gone."""
    if (row := scene.query_row) is None:
        return replace(scene, query_id=None, query_trains=False)
    if scene.kind is Kind.SENTENCES:
        scene = replace(scene, text=scene.text.replace_fields(query=scene.points.names[row]))
    if scene.pad.strokes:
        scene = replace(scene, pad=scene.pad.replace_fields(strokes=()))
    excluded = tuple(
        feature._replace(query_value=float(scene.points.all_features[row, feature.position]))
        for feature in scene.excluded
    )
    return replace(scene, query=tuple(scene.points.X[row].tolist()), excluded=excluded)


def _snap_location(scene: Scene, location: Sequence[float]) -> list[float]:
    """Return `location` rounded, and clamped to the axes."""
    if not scene.on_board or len(location) != 2:
        raise ValueError("A location needs two coordinates, and a scene with a board.")
    return [
        min(max(round(value, axes.count_decimals(limits, scene.view.snap)), limits[0]), limits[1])
        + 0.0
        for value, limits in zip(_check_finite(location).tolist(), scene.ranges[:2], strict=True)
    ]


def _check_finite(values: Sequence[float]) -> Floats:
    """Return `values` as floats, with -0.0 replaced by 0.0.

    Raise ValueError for NaN, or a magnitude over `MAX_MAGNITUDE / 10`.
    """
    numbers = np.array(values, float)
    if not (np.abs(numbers) <= MAX_MAGNITUDE / 10).all():
        raise ValueError(
            f"Enter a number between -{MAX_MAGNITUDE / 10:g} and {MAX_MAGNITUDE / 10:g}."
        )
    return numbers + 0.0


def _check_target(scene: Scene, target: float) -> float:
    if not scene.is_regression and target not in dict(scene.classes):
        raise ValueError("That class is no longer on the board.")
    return float(_check_finite([target])[0])
