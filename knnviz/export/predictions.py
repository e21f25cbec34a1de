"""Predictions as CSV: those for a file of new rows, and the training rows' in validation."""

__lazy_modules__ = ["knnviz.analysis.new_rows", "knnviz.data.new_rows"]  # They import pandas.

from collections.abc import Iterator

from knnviz.analysis.curve import compute_predictions
from knnviz.analysis.models import format_model_title
from knnviz.analysis.new_rows import NewPredictions
from knnviz.data.new_rows import NewRows
from knnviz.data.reading.cells import iterate_cells
from knnviz.data.reading.escaping import escape_cell, escape_raw_cell
from knnviz.export.tables import encode_csv, format_exact_number
from knnviz.scene.scene import Scene


def export_new_rows_csv(scene: Scene, new_rows: NewRows, result: NewPredictions) -> bytes:
    """Return every row and column of the file, followed by the columns of `result` and a note."""
    added_names = [
        f"predicted {scene.target}",
        *(f"vote proportion {label.name}" for label in scene.classes),
        *(f"neighbor {rank + 1} row" for rank in range(result.neighbors.shape[1])),
        "note",
    ]
    row_numbers = scene.points.ids + 1

    def iterate_rows() -> Iterator[list[object]]:
        index = 0
        file_rows = zip(*map(iterate_cells, new_rows.texts.values()), strict=True)
        for cells, is_complete, note in zip(
            file_rows, new_rows.is_complete, new_rows.notes, strict=True
        ):
            added: list[object] = [""] * (len(added_names) - 1)
            if is_complete:
                added = [
                    _format_prediction(scene, result.predicted[index]),
                    *map(format_exact_number, result.proportions[index].tolist()),
                    *row_numbers[result.neighbors[index]].tolist(),
                ]
                index += 1
            yield [*map(escape_raw_cell, cells), *added, escape_cell(note)]

    return encode_csv(_append_names(list(new_rows.texts), added_names), iterate_rows())


def export_validation_csv(scene: Scene) -> bytes:
    """Return each validated row, with its target and each model's prediction while held out."""
    results = list(filter(None, (compute_predictions(scene, i) for i in range(len(scene.models)))))
    points, has_folds = scene.points, scene.validation.scheme == "folds"
    added_names = [f"predicted {scene.target}"]
    if len(results) > 1:
        pairs = zip(scene.models, results, strict=True)
        added_names = [f"{added_names[0]} ({format_model_title(m, r.k)})" for m, r in pairs]
    added_names += ["row", *["name"] * bool(points.names), *["fold"] * has_folds]

    def iterate_rows() -> Iterator[list[object]]:
        for index, row in enumerate(results[0].rows.tolist()):
            yield [
                *(
                    escape_cell(column.categories[int(value)])
                    if column.categories
                    else format_exact_number(value)
                    for column, value in zip(scene.columns, points.X[row].tolist(), strict=True)
                ),
                _format_target(scene, points.y[row]),
                *(_format_prediction(scene, result.predicted[index]) for result in results),
                scene.get_row_number(row),
                *([escape_cell(points.names[row])] if points.names else []),
                *([points.folds[row] + 1] if has_folds else []),
            ]

    names = [*(column.name for column in scene.columns), scene.target]
    return encode_csv(_append_names(names, added_names), iterate_rows())


def _format_prediction(scene: Scene, prediction: float) -> str:
    """Format `prediction`, without a mean's rounding error: 42.2, not 42.199999999999996."""
    return _format_target(scene, float(f"{prediction:.15g}"))


def _format_target(scene: Scene, target: float) -> str:
    if scene.is_regression:
        return format_exact_number(float(target))
    return escape_cell(scene.get_class_name(target))


def _append_names(names: list[str], added_names: list[str]) -> list[str]:
    """Return `names` and `added_names`, numbering any added one that is taken, as in "note (2)"."""
    names = list(names)
    for stem in added_names:
        name, number = stem, 2
        while name in names:
            name, number = f"{stem} ({number})", number + 1
        names.append(name)
    return names
