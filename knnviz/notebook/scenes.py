"""Converts a model and its data to a scene that makes the same predictions."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from knnviz.core.metrics import METRICS
from knnviz.data import limits
from knnviz.data.catalog import OWN
from knnviz.data.dataset import MISSING_CATEGORY, Column, Dataset
from knnviz.estimators.baselines import Baseline, Tree
from knnviz.estimators.encoding import Encoder, convert_to_pandas
from knnviz.estimators.models import KNN, KNNClassifier, KNNRegressor
from knnviz.estimators.settings import convert_model
from knnviz.estimators.validation import check_count
from knnviz.scene import edits
from knnviz.scene.loading import from_dataset
from knnviz.scene.options import MAX_DEPTH, MIN_THRESHOLD, Model, Source
from knnviz.scene.scene import Scene


def fit_copy(model: Any, X: Any, y: Any) -> KNN:
    return replace(convert_model(model)).fit(X, y)


def build_board_scene(model: Any, X: Any, y: Any) -> tuple[Scene, Encoder]:
    """Return the board of any of our models, and the encoder of its queries.

    Raise ValueError if the board cannot hold the data or the model's settings.
    """
    settings: dict[str, Any] = {}
    if isinstance(model, Baseline):
        settings = _convert_baseline(model)
        Encoder(X, None)  # Refuses categories, as the model's own `fit` does.
        # The scene's data comes from a kNN model. A tied leaf goes to the first class.
        ties = "first" if isinstance(model, Tree) else "nearest"
        model = KNNClassifier(1, ties=ties) if model.is_classifier else KNNRegressor(1)
    fitted = fit_copy(model, X, y)
    if reason := explain_board_mismatch(fitted):
        raise ValueError(reason)
    return edits.set_model(build_model_scene(fitted, X, y), **settings), fitted.encoder_


def _convert_baseline(model: Baseline) -> dict[str, Any]:
    """Return the scene's settings for `model`. Raise ValueError if a tree is too deep."""
    if not isinstance(model, Tree):
        return {"kind": "logistic" if model.is_classifier else "linear"}
    check_count("depth", model.depth)
    if model.depth > MAX_DEPTH:
        raise ValueError(f"The board takes a depth from 1 to {MAX_DEPTH}; got {model.depth}.")
    return {"kind": "tree", "depth": int(model.depth)}


def explain_board_mismatch(model: KNN) -> str | None:
    """Return why the board cannot hold the fitted model's data, or None if it can."""
    rows, features = model.encoder_.X.shape
    if model.encoder_.categorical.any():
        return "The board measures numbers, so it has no Hamming distance and no categories."
    if features != 2 and (features != 1 or model.is_classifier):
        return f"The board takes 2 features, or 1 for a regression; X has {features}."
    if rows > limits.MAX_POINTS:
        return f"The board holds {limits.MAX_POINTS:,} points; X has {rows:,}."
    if isinstance(model, KNNClassifier) and len(model.classes_) > limits.MAX_CLASSES:
        return f"The board holds {limits.MAX_CLASSES} classes; y has {len(model.classes_):,}."
    return None


def build_model_scene(model: KNN, X: Any, y: Any) -> Scene:
    """Return a board if the data fits one, or else a table. `model` is fitted on `X` and `y`."""
    classes = _build_class_names(model) if isinstance(model, KNNClassifier) else ()
    _check_size(len(model.y_), model.encoder_.X.shape[1], len(classes))
    columns = _build_columns(model, X)
    target = _get_series_name(y, "class" if classes else "value")
    names = [column.name for column in columns]
    if target in names:  # As when y is `table["age"] > 40`.
        target += " (y)"
    _validate_names([*names, target], "column")
    data = Dataset(columns, model.encoder_.X.astype(float), target, model.y_.astype(float), classes)
    source = Source(name=OWN, title="Your data")
    scene = from_dataset(data, source, on_board=explain_board_mismatch(model) is None)
    if scene.on_board:  # Round the query as if it were placed by hand. A curve ignores its height.
        scene = edits.move_query(scene, (scene.query[0], scene.query[-1]))
    scene = replace(scene, models=(_convert_settings(model, scene),))
    return _copy_threshold(model, scene) if isinstance(model, KNNClassifier) else scene


def _copy_threshold(model: KNNClassifier, scene: Scene) -> Scene:
    """Apply the positive class and threshold of `model`. Raise ValueError if that is too low."""
    if model.threshold is not None or model.pos_label is not None:
        scene = edits.set_validation(scene, positive=model.positive_index)
    if model.threshold is None:
        return scene
    if model.threshold < MIN_THRESHOLD:
        raise ValueError(
            f"The app takes a threshold from {MIN_THRESHOLD:g} to 1; got {model.threshold}."
        )
    return edits.set_threshold(scene, float(model.threshold))


def _check_size(rows: int, columns: int, classes: int) -> None:
    """Raise ValueError if the count of `rows`, `columns` or `classes` exceeds the app's limit."""
    for count, limit, description in (
        (rows, limits.MAX_ROWS, "rows"),
        (columns, limits.MAX_COLUMNS, "features"),
        (classes, limits.MAX_TABLE_CLASSES, "classes"),
    ):
        if count > limit:
            raise ValueError(f"The app holds {limit:,} {description}, not {count:,}.")


def _convert_settings(model: KNN, scene: Scene) -> Model:
    """Convert the parameters of `model`. Raise ValueError if the app lacks its metric or its p."""
    if callable(model.metric):
        raise ValueError("The app knows its metrics by name, so it cannot take a function.")
    if model.metric not in scene.metrics:
        raise ValueError(
            f"For these columns the app has {', '.join(scene.metrics)} distance; "
            f"got {model.metric!r}."
        )
    settings = {"k": int(model.k), "metric": model.metric}
    settings |= {"weights": model.weights, "scale": model.scale}
    if METRICS[model.metric].takes_p:
        lowest, highest = Model.get_limits("p")
        if not lowest <= model.p <= highest:
            raise ValueError(f"The app takes p from {lowest:g} to {highest:g}; got {model.p}.")
        settings["p"] = float(model.p)
    if isinstance(model, KNNClassifier):
        settings["ties"] = model.ties
    return Model.from_dict(settings)


def _build_columns(model: KNN, X: Any) -> tuple[Column, ...]:
    """Build the scene's columns from `model.encoder_`, adding the unit to date column names."""
    encoder = model.encoder_
    features = encoder.X.shape[1]
    numbered = [f"x{number}" for number in range(1, features + 1)]
    names = list(encoder.names or ([_get_series_name(X, "x")] if features == 1 else numbered))
    for index, origin in encoder.date_origins.items():
        is_date = isinstance(origin, np.datetime64)
        since = f" since {np.datetime_as_string(origin, 'auto')}" if is_date else ""
        names[index] = f"{names[index]} (days{since})"
    categories = {
        position: _validate_names(codes, "category") for position, codes in encoder.codes.items()
    }
    return tuple(Column(str(name), categories.get(position)) for position, name in enumerate(names))


def _get_series_name(values: Any, default: str) -> str:
    name = getattr(convert_to_pandas(values), "name", None)
    return name if isinstance(name, str) and name else default


def _build_class_names(model: KNNClassifier) -> tuple[str, ...]:
    """Return the class names, zero-padded if ties="first" needs that to preserve their order.

    Raise ValueError if padding cannot make the text order match `model.classes_`.
    """
    names = _validate_names(model.classes_.tolist(), "class")
    if model.ties != "first" or list(names) == sorted(names):
        return names
    # The app sorts classes as text, where 10 would win a tie against 2. But "02" comes before "10".
    padded = tuple(name.zfill(max(map(len, names))) for name in names)
    if not all(name.lstrip("-").isdecimal() for name in names) or list(padded) != sorted(padded):
        raise ValueError(
            "The app sorts classes as text, so a tied vote would go to another class than in this "
            "model. Pass y as text, or as whole numbers from 0."
        )
    return padded


def _validate_names(values: Iterable[Hashable], description: str) -> tuple[str, ...]:
    """Return `values` as names.

    Raises ValueError, naming `description`, unless valid and unique.
    """
    names = tuple(map(_format_name, values))
    seen = set()
    for name in names:
        if name in seen or not 0 < len(name) <= limits.MAX_NAME_LENGTH:
            raise ValueError(
                f"Each {description} needs its own name, of 1 to {limits.MAX_NAME_LENGTH} "
                f"characters; got {name[:40]!r}{' twice' if name in seen else ''}."
            )
        seen.add(name)
    return names


def _format_name(value: Hashable) -> str:
    if value is None:
        return MISSING_CATEGORY
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
