"""The points and the curve as CSV."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from knnviz.analysis import ground_truth
from knnviz.analysis.curve import compute_curve, compute_curve_length, get_scoring
from knnviz.analysis.formatting import describe_curve_name
from knnviz.analysis.models import MODELS, format_model_title
from knnviz.analysis.scores import compute_model_value
from knnviz.cancellation.checkpoints import yield_to_scheduler
from knnviz.core.arrays import Floats
from knnviz.data.reading.escaping import escape_cell
from knnviz.scene.points import HELD_OUT, TEST
from knnviz.scene.scene import Scene


def export_points_csv(scene: Scene) -> bytes:
    """Return the rows as CSV: any names, the features, any fold or set, and the target."""
    points = scene.points
    has_sets = scene.validation.scheme != "leave-one-out" or (points.roles == TEST).any()
    header = [column.name for column in scene.columns] + (["set"] if has_sets else [])
    if points.names:
        header.insert(0, "name")
    categories = [column.categories for column in scene.columns]

    def iter_rows() -> Iterator[list[str]]:
        for row, target in enumerate(points.y.tolist()):
            cells = [
                format_exact_number(value) if names is None else escape_cell(names[int(value)])
                for value, names in zip(points.X[row].tolist(), categories, strict=True)
            ]
            if points.names:
                cells.insert(0, escape_cell(points.names[row]))
            if has_sets:
                cells.append(_get_set_name(scene, row))
            if scene.is_regression:
                yield [*cells, format_exact_number(target)]
            else:
                yield [*cells, escape_cell(scene.get_class_name(target))]

    return encode_csv([*header, scene.target], iter_rows())


def _get_set_name(scene: Scene, row: int) -> str:
    """Return the subset that `row` belongs to: "test", "fold N", "validation" or "training"."""
    role, scheme = scene.points.roles[row], scene.validation.scheme
    if role == TEST:
        return "test"
    if scheme == "folds":
        return f"fold {scene.points.folds[row] + 1}"
    return "validation" if scheme == "split" and role == HELD_OUT else "training"


def export_curve_csv(scene: Scene) -> bytes:
    """Return each model's errors or scores at each k as CSV. Columns name any score or model."""
    scoring = get_scoring(scene)
    suffix = "" if scoring == "accuracy" else f" {describe_curve_name(scene, scoring)}"
    columns: dict[str, list[float]] = {"k": list(range(1, compute_curve_length(scene) + 1))}
    for index, model in enumerate(scene.models):
        title = format_model_title(model).removeprefix(f"k = {model.k}, ")
        prefix = f"model {index + 1} ({title}): " if len(scene.models) > 1 else ""
        for name, errors in _compute_error_columns(scene, index).items():
            columns[prefix + name + suffix] = errors.tolist()
    if scene.view.true_error and not suffix and ground_truth.is_known(scene) and columns["k"]:
        true_errors = ground_truth.compute_true_errors(scene).tolist()
        columns["true" if len(scene.models) == 1 else "model 1: true"] = true_errors
        least_errors = [ground_truth.get_ground_truth(scene).min_error] * len(true_errors)
        columns["noise" if scene.is_regression else "Bayes"] = least_errors
    return encode_csv(list(columns), zip(*columns.values(), strict=True))


def _compute_error_columns(scene: Scene, index: int) -> dict[str, Floats]:
    """Return model `index`'s errors at each k, by column name. Unavailable columns are omitted."""
    if not MODELS[scene.models[index].kind].has_k:  # Its errors are the same in each row.
        return {
            name: np.full(compute_curve_length(scene), value)
            for name in ("training", "validation")
            if (value := compute_model_value(scene, index, name)) is not None
        }
    if (result := compute_curve(scene, index)) is None:
        return {}
    by_fold = {f"fold {fold + 1}": errors for fold, errors in result.by_fold.items()}
    return {"training": result.training, "validation": result.validation} | by_fold


def format_exact_number(value: float) -> str:
    """Return the shortest text that parses to `value`."""
    return repr(value).removesuffix(".0")


def encode_csv(names: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """Return a CSV file. `names` are escaped here, and the caller escapes any text in `rows`."""
    content = io.BytesIO()
    # Excel needs the byte order mark to read UTF-8.
    with io.TextIOWrapper(content, "utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(escape_cell, names))
        for row in rows:
            yield_to_scheduler()
            writer.writerow(row)
        file.flush()
        return content.getvalue()
