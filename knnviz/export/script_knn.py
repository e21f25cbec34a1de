"""kNN's part of the exported script."""

from dataclasses import replace
from textwrap import indent
from typing import NamedTuple

import numpy as np

from knnviz.analysis.curve import (
    Curve,
    compute_curve,
    compute_max_k,
    compute_predictions,
    get_validation_rows,
)
from knnviz.analysis.fit import Fit, create_displayed_fit, requires_shared_word
from knnviz.analysis.prediction import predict_query
from knnviz.core.metrics.mahalanobis import RANK_TOLERANCE
from knnviz.core.ties import FLOAT_NOISE, TOLERANCE
from knnviz.export import script_report as report
from knnviz.export.script_conditioning import compute_min_spreads, has_float_noise
from knnviz.export.script_ties import is_curve_reproducible, is_query_reproducible
from knnviz.scene.positive_class import get_positive_slot
from knnviz.scene.scene import Scene

_SCALERS = {"none": [], "standard": ["StandardScaler()"], "minmax": ["MinMaxScaler()"]}
_SPREADS = {"standard": "X.std(axis=0)", "minmax": "np.ptp(X, axis=0)"}
_ORIGINS = {"standard": "X.mean(axis=0)", "minmax": "X.min(axis=0)"}

# Each computes the `distances` from `query` to the rows of `X`, as core/ does.
METRIC_SCRIPTS = {
    "euclidean": "distances = np.linalg.norm({differences}, axis=1)",
    "manhattan": "distances = np.abs({differences}).sum(axis=1)",
    "chebyshev": "distances = np.abs({differences}).max(axis=1)",
    "minkowski": "distances = np.linalg.norm({differences}, ord={p}, axis=1)",
    "hamming": "distances = (X != query).sum(axis=1)",
    "gower": "distances = np.where({categorical}, X != query, abs({differences})).mean(axis=1)",
    "cosine": f"""\
points = np.vstack([query, X]){{centering}}
lengths = np.linalg.norm(points, axis=1, keepdims=True)
points = points / np.where(lengths, lengths, np.nan)
distances = np.nan_to_num(((points[1:] - points[0]) ** 2).sum(axis=1) / 2, nan=1)  # 1 - cos
distances[distances <= {FLOAT_NOISE**2:g}] = 0""",
    "mahalanobis": f"""\
_, sizes, axes = np.linalg.svd((X - X.mean(axis=0)) / spread, full_matrices=False)
kept = sizes > {RANK_TOLERANCE} * sizes[0]  # A direction with no spread adds nothing.
distances = np.linalg.norm({{differences}} @ axes[kept].T / sizes[kept], axis=1)
distances[distances * np.sqrt(len(X) - 1) <= {TOLERANCE}] = 0""",
}
_CENTERING = f"""
points = (points - {{origin}}) / spread
points[abs(points) <= {FLOAT_NOISE} * (abs({{origin}}) / spread + 1)] = 0"""
_TIE_RULE = f"""\
order = np.argsort(distances)
ranks = np.cumsum(np.diff(distances[order], prepend=0) > {TOLERANCE} * distances[order])
rows = order[np.lexsort((order, ranks))][:k]  # Tie rule: the earlier row is nearer."""
_WEIGHTS = "weights = distances[rows] == 0 if distances.min() == 0 else 1 / distances[rows]"
_SHARED_WORD_RULE = f"""\
is_unrelated = distances[rows] >= 1 - {TOLERANCE}  # It shares no word, so it has no vote.
weights = np.where(is_unrelated & ~is_unrelated[0], 0, {{weights}})"""
_WEIGHTED_VOTE = f'''\
def count_votes(labels, weights, classes):
    """Return the class with the most weight. A tie goes to the first of them in classes."""
    totals = np.array([weights[labels == label].sum() for label in classes])
    return classes[np.argmax(totals >= totals.max() * (1 - {TOLERANCE}))]'''
_IS_CONSTANT = f"np.ptp(X, axis=0) <= {FLOAT_NOISE} * abs(X.max(axis=0))"
_REMOVE_NOISE = f'''\
def remove_noise(X):
    """Make constant each column that varies only by rounding error."""
    return np.where({_IS_CONSTANT}, X[0], X)'''
_GOWER_ENCODER = """\
encoder = ColumnTransformer(  # With Manhattan distance, this gives Gower's.
    [("numbers", MinMaxScaler(), {numeric})],
    remainder=OneHotEncoder(categories=[{categories}]),
    transformer_weights={{"numbers": 2}},  # A mismatch changes two one-hot columns.
    sparse_threshold=0,
)"""


class ValidationSteps(NamedTuple):
    setup: list[str]
    loop_body: list[str]  # Computes `predicted` at one `k`.
    actual: str  # An expression for the targets of the rows in `predicted`.


def generate_knn(scene: Scene, index: int) -> tuple[list[str], list[str]]:
    """Return the statements that report on `scene.models[index]`, and the functions they call."""
    fit = create_displayed_fit(scene, index)
    first_class_fit = replace(fit, settings=fit.settings.replace_fields(ties="first"))
    name = "find_neighbors_2" if index else "find_neighbors"
    result = predict_query(fit)
    is_query_plain = not result or is_query_reproducible(first_class_fit, result.prediction)
    lines = _generate_model(fit)
    if result:
        lines += _generate_query(fit, result.prediction, None if is_query_plain else name)
    if curve := compute_curve(scene, index):
        held_out = compute_predictions(scene, index, with_proportions=curve.scoring == "roc_auc")
        assert held_out is not None
        k, positive = held_out.k, get_positive_slot(scene) if scene.classes else None
        value = held_out.compute_curve_value(curve.scoring, positive)
        assert value is not None
        rows, folds = get_validation_rows(scene)

        def is_reproducible(candidate: Fit) -> bool:
            return is_curve_reproducible(replace(candidate, rows=rows), folds, curve, k, value)

        # Add as little as will do: nothing, the rule for tied votes, or that for distances too.
        is_plain = is_reproducible(first_class_fit)
        has_vote_rule = fit.settings.ties == "nearest" and bool(scene.classes)
        # Under leave-one-out, refitting a scaler for each row and each k would take minutes.
        if is_plain and not (folds is None and _list_transformers(fit)):
            steps = _generate_sklearn_validation(fit, curve)
        elif is_plain and is_query_plain:
            steps = _generate_shared_search(first_class_fit, curve, k, None)
        elif is_query_plain and has_vote_rule and is_reproducible(fit):
            steps = _generate_shared_search(fit, curve, k, None)
        else:
            steps = _generate_shared_search(fit, curve, k, name)
        if has_float_noise(scene.points.X[rows]):
            steps.setup.insert(0, "X = remove_noise(X)")
        lines += ["", *_generate_curve(scene, curve, k, value, steps)]
    functions = {
        name: _generate_exact_search(fit, name),
        "count_votes": _WEIGHTED_VOTE,
        "remove_noise": _REMOVE_NOISE,
    }
    return lines, [source for key, source in functions.items() if f"{key}(" in "".join(lines)]


def _has_weights(fit: Fit) -> bool:
    return fit.settings.weights == "distance" or requires_shared_word(fit.scene)


def _list_transformers(fit: Fit) -> list[str]:
    """Return the source of the pipeline's steps before the kNN estimator."""
    metric = fit.settings.unfitted_metric
    steps = {"mahalanobis": ["StandardScaler()", "PCA(whiten=True)"], "gower": ["encoder"]}
    return steps.get(metric.name, _SCALERS[metric.effective_scale])


def _generate_model(fit: Fit) -> list[str]:
    """Return the statements that define `model`, the scikit-learn equivalent of `fit`."""
    metric, arguments, lines = fit.settings.unfitted_metric, [f"n_neighbors={fit.k}"], []
    if metric.name == "gower":
        numeric = [index for index, count in enumerate(fit.category_counts) if not count]
        categories = ", ".join(f"range({count})" for count in fit.category_counts if count)
        lines.append(_GOWER_ENCODER.format(numeric=numeric, categories=categories))
    name = {"gower": "manhattan", "mahalanobis": "euclidean"}.get(metric.name, metric.name)
    if name != "euclidean":
        arguments.append(f"p={metric.p}" if metric.takes_p else f'metric="{name}"')
    if fit.settings.weights == "distance":
        arguments.append('weights="distance"')
        if name in ("euclidean", "minkowski"):  # Brute force rounds a distance of 0 to about 1e-8.
            arguments.append('algorithm="kd_tree"')
    kind = "KNeighborsRegressor" if fit.scene.is_regression else "KNeighborsClassifier"
    steps = [*_list_transformers(fit), f"{kind}({', '.join(arguments)})"]
    model = f"make_pipeline({', '.join(steps)})" if len(steps) > 1 else steps[0]
    return [*lines, f"model = {model}"]


def _generate_query(fit: Fit, prediction: float, search_name: str | None) -> list[str]:
    """Return the statements that print `prediction`, by the function `search_name` or `model`."""
    lines, arguments = report.generate_training_rows(fit)
    fitted = f"model.fit({arguments})"
    if search_name:
        if has_float_noise(fit.X):
            arguments = "remove_noise({}), {}".format(*arguments.split(", "))
        lines += [
            "# model.predict(query) could differ here, without knnviz's rules.",
            f"[{_format_neighbors(fit)}] = {search_name}({arguments}, query, {fit.k})",
        ]
        expression = _generate_vote(fit, "", has_tolerance=True)
    elif fit.threshold is None:
        expression = f"{fitted}.predict(query)[0]"
    else:
        lines.append(f"proportion = {fitted}.predict_proba(query)[0, {fit.positive_label}]")
        expression = _generate_threshold(fit, "proportion")
    return [*lines, report.generate_prediction_print(fit.scene, expression, prediction)]


def _generate_threshold(fit: Fit, proportion: str, tolerance: str = "") -> str:
    """Return an expression for the class that the threshold assigns to `proportion`."""
    negative = fit.scene.get_class_name(fit.slots[1 - fit.positive_label])
    classes = f"{report.format_positive_class(fit.scene)}, {negative!a}"
    return f"np.where({proportion} >= {fit.threshold}{tolerance}, {classes})"


def _format_neighbors(fit: Fit) -> str:
    """Return the loop target for one query's item from the script's `find_neighbors`."""
    targets = "values" if fit.scene.is_regression else "labels"
    return f"({targets}, weights)" if _has_weights(fit) else targets


def _generate_vote(
    fit: Fit, subscript: str, has_tolerance: bool, is_proportion: bool = False
) -> str:
    """Return an expression for the prediction, or the positive proportion, of the neighbors."""
    labels, weights = f"labels{subscript}", f"weights{subscript}"
    mean = f"np.average({{}}, weights={weights})" if _has_weights(fit) else "np.mean({})"
    if fit.scene.is_regression:
        return mean.format(f"values{subscript}")
    proportion = mean.format(f"{labels} == {report.format_positive_class(fit.scene)}")
    if is_proportion:
        return f"{proportion}.round(12)" if _has_weights(fit) else proportion
    if fit.threshold is not None:
        return _generate_threshold(fit, proportion, f" * (1 - {TOLERANCE})" * has_tolerance)
    prefers_nearest = fit.settings.ties == "nearest"
    if _has_weights(fit):
        classes = f"pd.unique({labels})" if prefers_nearest else f"np.unique({labels})"
        return f"count_votes({labels}, {weights}, {classes})"
    return f"mode({labels})" if prefers_nearest else f"min(multimode({labels}))"


def _generate_sklearn_validation(fit: Fit, curve: Curve) -> ValidationSteps:
    """Return the steps by which scikit-learn validates each k."""
    is_auc = curve.scoring == "roc_auc"
    method = "predict_proba" if is_auc or fit.threshold is not None else "predict"
    (output, actual), comment = report.generate_cross_validation(fit.scene, method), ""
    if fit.scene.validation.scheme == "leave-one-out":
        output, comment = f"model.fit(X, y).{method}(None)", "  # None is leave-one-out."
    column = "" if method == "predict" else f"[:, {fit.positive_label}]"
    body = [
        f"model{'[-1]' if _list_transformers(fit) else ''}.set_params(n_neighbors=k)",
        f"predicted = {output}{column}{comment}",
    ]
    if column and not is_auc:
        body.append(f"predicted = {_generate_threshold(fit, 'predicted')}")
    return ValidationSteps([], body, actual)


def _generate_shared_search(
    fit: Fit, curve: Curve, k: int, search_name: str | None
) -> ValidationSteps:
    """Return the steps that search once, by the function `search_name` or `model`, for every k."""
    count, is_scaled = max(k, len(curve.validation)), bool(_list_transformers(fit))
    search, item = [], f"{search_name}(X[train], y[train], X[test], {count})"
    if not search_name:
        knn, queries = (
            ("model[-1]", "model[:-1].transform(X[test])") if is_scaled else ("model", "X[test]")
        )
        search = [
            "model.fit(X[train], y[train])",
            f"distances, rows = {knn}.kneighbors({queries}, {count})",
        ]
        item = "y[train][rows]"
        if _has_weights(fit):
            item = f"zip({item}, [d == 0 if d[0] == 0 else 1 / d for d in distances])"
    setup, actual = report.generate_split_loop(fit.scene, "neighbors", item, search)
    setup[0] += "  # One search for each held-out row serves every k."
    if fit.scene.validation.scheme == "leave-one-out" and not (
        search_name or is_scaled or _has_weights(fit)
    ):
        setup = [
            f"distances, rows = model.fit(X, y).kneighbors(None, {count})  # Leave-one-out.",
            "neighbors = y[rows]",
        ]
    vote = _generate_vote(fit, "[:k]", bool(search_name), curve.scoring == "roc_auc")
    body = [f"predicted = np.array([{vote} for {_format_neighbors(fit)} in neighbors])"]
    if vote.startswith("mode("):
        body.insert(0, "# Tie rule: mode gives a tied vote to the class of the nearest neighbor.")
    return ValidationSteps(setup, body, actual)


def _generate_curve(
    scene: Scene, curve: Curve, k: int, value: float, steps: ValidationSteps
) -> list[str]:
    """Return the statements that print the validation `value` at `k`, and the best k."""
    length = len(curve.validation)
    results, best = ("errors", "min") if curve.scoring == "accuracy" else ("scores", "max")
    score = f"{results}[k] = {report.generate_score(scene, curve.scoring, steps.actual)}"
    lines = [
        *steps.setup,
        f"ks, {results} = range(1, {length + 1}), {{}}",
        f"for k in {'ks' if k <= length else f'[*ks, {k}]'}:",
        *(f"    {line}" for line in [*steps.loop_body, score]),
        report.generate_score_print(scene, curve.scoring, f"{results}[{k}]", value),
    ]
    if not curve.tied_ks or (curve.scoring == "accuracy" and scene.classes):
        return [*lines, f'print("best k:", {best}(ks, key={results}.get))']
    noise = FLOAT_NOISE * (np.abs(scene.points.y).mean() if scene.is_regression else 1)
    tolerance = TOLERANCE * curve.loss.min() + noise
    return [
        *lines,
        f"best = {best}({results}[k] for k in ks)  # Several ks tie, but for rounding error.",
        f'print("best k:", min(k for k in ks if abs({results}[k] - best) <= {tolerance:.1g}))',
    ]


def _generate_exact_search(fit: Fit, name: str) -> str:
    """Return the source of the function `name`, which searches by the rules of core/."""
    scene, metric = fit.scene, fit.settings.unfitted_metric
    scale = "standard" if metric.name == "mahalanobis" else metric.effective_scale
    setup = []
    if scale != "none":
        setup.append(f"spread = {_SPREADS[scale]}")
        if _can_be_constant(fit, scale):
            setup.append(f"spread[{_IS_CONSTANT}] = np.inf  # A constant column adds nothing.")
    distances = METRIC_SCRIPTS[metric.name].format(
        differences="(X - query) / spread" if setup else "X - query",
        p=metric.p,
        categorical=[int(flag) for flag in scene.categorical],
        centering=_CENTERING.format(origin=_ORIGINS[scale]) if setup else "",
    )
    body, weights = [distances, _TIE_RULE], "1"
    if fit.settings.weights == "distance":
        body.append(_WEIGHTS)
        weights = "weights"
    if requires_shared_word(scene):
        body.append(_SHARED_WORD_RULE.format(weights=weights))
    body.append("yield y[rows], weights" if _has_weights(fit) else "yield y[rows]")
    lines = [
        '"""Yield the targets of each query\'s k nearest rows, by knnviz\'s rules."""',
        *setup,
        "for query in queries:",
        indent("\n".join(body), "    "),
    ]
    return f"def {name}(X, y, queries, k):\n" + indent("\n".join(lines), "    ")


def _can_be_constant(fit: Fit, scale: str) -> bool:
    """Return whether a column is constant in the displayed `fit`, or in any validation fit."""
    rows, folds = get_validation_rows(fit.scene)
    if len(fit.rows) < 2 or not compute_min_spreads(fit, np.full(len(fit.rows), -1), scale).all():
        return True
    validation_fit = Fit(fit.scene, fit.settings, rows)
    return (
        bool(compute_max_k(fit.scene))
        and not compute_min_spreads(validation_fit, folds, scale).all()
    )
