"""Append a setup's `add` rows in one pass. The result equals `edits.add_point` for each row."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from knnviz.core.arrays import Floats, Ints
from knnviz.data.limits import MAX_POINTS
from knnviz.scene import axes, edits
from knnviz.scene.consistency import require
from knnviz.scene.kind import Kind
from knnviz.scene.points import HELD_OUT, TRAIN, Points
from knnviz.scene.scene import Scene


def add_points(scene: Scene, rows: Sequence[tuple[float, float, float]]) -> Scene:
    """Return `scene` with `rows` of (x, y, target) appended. `scene` must have no test set."""
    if not rows:
        return scene
    require(scene.on_board, "added points, but no board")
    if len(scene.points) + len(rows) > MAX_POINTS:
        raise ValueError(edits.BOARD_FULL_MESSAGE)
    table = np.array(rows, float)
    for axis, limits in enumerate(scene.ranges[:2]):
        decimals = axes.count_decimals(limits)
        table[:, axis] = np.clip([round(row[axis], decimals) for row in rows], *limits)
    table = table[:, : 2 if scene.kind is Kind.CURVE else 3] + 0.0
    X, y, points, ranges = table[:, :-1], table[:, -1], scene.points, scene.ranges
    if scene.kind is Kind.SURFACE:
        for value in y.tolist():
            if not ranges[2][0] <= value <= ranges[2][1]:
                ranges = (*ranges[:2], *axes.expand_ranges(ranges[2:], np.array([[value]])))
    folds, roles = _assign_validation(scene, np.zeros(len(y)) if scene.is_regression else y)
    points = Points(
        np.vstack([points.X, X]),
        np.append(points.y, y),
        np.append(points.ids, points.ids.max(initial=-1) + 1 + np.arange(len(y))),
        np.append(points.folds, folds),
        np.append(points.roles, roles),
        points.names + ("",) * len(y) if points.names else (),
    )
    return replace(
        scene, points=points, ranges=ranges, source=scene.source.replace_fields(edited=True)
    )


def _assign_validation(scene: Scene, strata: Floats) -> tuple[Ints, Ints]:
    """Return the folds and roles of new rows in `strata`, using running counts for each stratum."""
    points, validation = scene.points, scene.validation
    held_counts = Counter(scene.strata[points.roles == HELD_OUT].tolist())
    fold_sizes = np.bincount(points.folds, minlength=validation.folds).tolist()
    stratum_sizes: dict[float, list[int]] = defaultdict(lambda: [0] * validation.folds)
    for stratum in np.unique(scene.strata).tolist():
        folds_in_stratum = points.folds[scene.strata == stratum]
        stratum_sizes[stratum] = np.bincount(folds_in_stratum, minlength=validation.folds).tolist()
    folds, roles = [], []
    for stratum in strata.tolist():
        sizes = stratum_sizes[stratum]
        *_, fold = min(zip(sizes, fold_sizes, range(validation.folds), strict=True))
        sizes[fold] += 1
        fold_sizes[fold] += 1
        is_held_out = sum(sizes) * validation.held_percent - 100 * held_counts[stratum] > 50
        held_counts[stratum] += is_held_out
        folds.append(fold)
        roles.append(HELD_OUT if is_held_out else TRAIN)
    return np.array(folds), np.array(roles)
