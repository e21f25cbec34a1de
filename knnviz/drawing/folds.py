"""Draws cross-validation: a strip of the folds with their errors, below the board."""

import numpy as np

from knnviz.analysis.curve import Predictions, compute_predictions
from knnviz.analysis.fit import get_held_out_fold
from knnviz.analysis.formatting import format_count, format_model_error, get_error_name
from knnviz.drawing import palette
from knnviz.drawing.marks import Boxes, Mark, Pen, Texts, place_beside
from knnviz.drawing.overlays import Overlay, draw_path
from knnviz.scene.scene import Scene

# In pixels. The strip starts below the x axis's name.
STRIP_HEIGHT = 58
_TOP, _BOX_HEIGHT = 36, 32
_BOX_WIDTH = 0.94  # As a fraction of a fold's part of the strip.
_DOWN = [0.0, -1.0]


def has_strip(scene: Scene) -> bool:
    return scene.view.fold_errors and scene.validation.scheme == "folds"


def predict_held_out_fold(scene: Scene, index: int) -> Predictions | None:
    """Return the predictions of model `index` for the fold that the board holds out, if any."""
    fold = get_held_out_fold(scene)
    if fold is None or (result := compute_predictions(scene, index)) is None:
        return None
    return result.select_rows(scene.points.folds[result.rows] == fold)


def draw_strip(scene: Scene, index: int, with_errors: bool) -> list[Mark]:
    """Return a box for each fold, and `with_errors` model `index`'s up to the held-out fold."""
    fold_count, held_out = scene.validation.folds, get_held_out_fold(scene)
    (left, right), bottom = scene.ranges[0], scene.ranges[1][0]
    centers = (np.arange(fold_count) + 0.5) / fold_count
    width = _BOX_WIDTH / fold_count
    spans = np.column_stack([centers - width / 2, centers + width / 2]).round(4).tolist()
    values, summary = _format_errors(scene, index, held_out, with_errors)
    values += [""] * (fold_count - len(values))
    names = [f"{'Fold ' if fold_count <= 6 else ''}{fold + 1}" for fold in range(fold_count)]

    def draw_row(texts: list[str], offset: float, size: float, weight: int) -> Texts:
        """Return `texts`, spaced evenly across the plot, `offset` pixels below the strip's top."""
        xs = left + (np.arange(len(texts)) + 0.5) / len(texts) * (right - left)
        places = place_beside([[x, bottom] for x in xs.tolist()], _DOWN, _TOP + offset)
        return Texts(places, texts, size, weight, "ink", room=round(_BOX_WIDTH / len(texts), 3))

    training = [span for fold, span in enumerate(spans) if fold != held_out]
    current = [] if held_out is None else [spans[held_out]]
    return [
        Boxes(training, _TOP, _BOX_HEIGHT, Pen(fill=palette.NEUTRAL, fill_opacity=0.22)),
        Boxes(current, _TOP, _BOX_HEIGHT, Pen(palette.ACCENT, 2.4)),
        draw_row(names, 9, 11, 400),
        draw_row(values, 23, 13, 700),
        draw_row([summary], _BOX_HEIGHT + 12, 13, 700),
    ]


def _format_errors(
    scene: Scene, index: int, held_out: int | None, with_errors: bool
) -> tuple[list[str], str]:
    """Return the error of each fold up to `held_out`, and a line with their combined error.

    That is the error over all of their rows, as on the curve. It is the plain mean of the folds'
    errors only for classes, in folds of equal size, and the line says which it is.
    """
    if held_out is None:
        return [], "Each fold is held out in turn"
    if scene.view.hidden or not with_errors:
        return ["?" if scene.view.hidden else "…"] * (
            held_out + 1
        ), f"Fold {held_out + 1} is held out"
    if (result := compute_predictions(scene, index)) is None:
        return [], "There are too few points to validate"
    folds = scene.points.folds[result.rows]
    sizes = np.bincount(folds, minlength=held_out + 1)[: held_out + 1]
    values = [
        format_model_error(scene, result.select_rows(folds == fold).error) if size else "empty"
        for fold, size in enumerate(sizes)
    ]
    if not sizes.any():
        return values, f"Fold {held_out + 1} is empty"
    error = format_model_error(scene, result.select_rows(folds <= held_out).error)
    method = "mean" if len(set(sizes[sizes > 0])) == 1 else "size-weighted mean"
    method = "pooled" if scene.is_regression else method
    name = get_error_name(scene)
    if 0 < result.k < scene.models[index].k:
        name += f" at k = {result.k}"
    if held_out + 1 == scene.validation.folds:
        return values, f"Validation {name} ({method}): {error}"
    fold_count = format_count(int(np.count_nonzero(sizes)), "fold")
    return values, f"{method.capitalize()} {name} of {fold_count}: {error}"


def draw_residuals(scene: Scene, result: Predictions) -> Overlay:
    """Return a line from each row of `result` to its prediction, for a one-feature regression."""
    xs = scene.points.X[result.rows, 0]
    lines = np.column_stack([xs, result.actual, xs, result.predicted]).reshape(-1, 2, 2)
    path = draw_path(scene, list(lines), Pen("ink", 1.8, 0.8))
    return Overlay([path], [["residual", "errors in the held-out fold"]])
