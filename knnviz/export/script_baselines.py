"""The exported script's part for naive Bayes, least squares, logistic regression and the tree."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from knnviz.analysis.curve import compute_predictions, get_scoring, get_validation_rows
from knnviz.analysis.fit import Fit, create_displayed_fit
from knnviz.analysis.prediction import predict_query
from knnviz.cancellation.checkpoints import yield_to_scheduler
from knnviz.core.arrays import Floats, Ints
from knnviz.core.decision_tree import evaluate_splits, is_pure
from knnviz.core.logistic import MIN_PENALTY
from knnviz.core.ties import FLOAT_NOISE, TOLERANCE
from knnviz.export import script_report as report
from knnviz.export.script_conditioning import (
    compute_min_spreads,
    has_all_classes,
    has_full_rank,
    list_training_masks,
)
from knnviz.scene.positive_class import get_positive_slot
from knnviz.scene.scene import Scene

# Past these limits, a tree gets the tie rules without a complete check.
_MAX_LEAVE_ONE_OUT_ROWS = 500
_MAX_LEAF_COUNT = 2000

# The bodies of `predict_<kind>(model, X, y, queries)`, for data where scikit-learn could differ.
# A regressor returns the values, and a classifier the classes and their probabilities.
_VARIES = f"varies = np.ptp(X, axis=0) > {FLOAT_NOISE} * abs(X.max(axis=0))"
_WINNERS = f"""
    best = scores.max(axis=1, keepdims=True)
    is_best = scores >= best - {TOLERANCE} - {FLOAT_NOISE} * abs(best)  # The first of them wins.
    return np.unique(y)[is_best.argmax(axis=1)], softmax(scores, axis=1).max(axis=1)"""
_CATEGORICAL_BAYES = "\n    scores = model.fit(X, y).predict_joint_log_proba(queries)" + _WINNERS
_GAUSSIAN_BAYES = f"""
    {_VARIES}  # A constant column adds nothing.
    scores = np.tile(np.log(np.unique_counts(y).counts), (len(queries), 1))
    if varies.any():
        scores = model.fit(X[:, varies], y).predict_joint_log_proba(queries[:, varies]){_WINNERS}"""
_LINEAR = f"""
    {_VARIES}  # A constant column adds nothing.
    if not varies.any():
        return np.full(len(queries), y.mean())
    X, scaler = X[:, varies], StandardScaler()
    if np.linalg.matrix_rank(scaler.fit_transform(X), rtol={TOLERANCE}) == varies.sum():
        model = make_pipeline(scaler, model)  # The same fit, but accurate in any units.
    return model.fit(X, y).predict(queries[:, varies])"""
_LOGISTIC = f"""
    if len(set(y)) == 1:
        return np.full(len(queries), y[0]), np.ones(len(queries))
    # Centering changes no prediction. Huge units are shrunk until the weights' penalty counts.
    center, powers = X.mean(axis=0), np.log2(np.maximum(X.std(axis=0), 1)).round()
    units = np.maximum(2**powers * {MIN_PENALTY} ** 0.5, 1)
    with catch_warnings(action="ignore"):  # It warns on reaching the limit of a float's accuracy.
        scores = model.fit((X - center) / units, y).decision_function((queries - center) / units)
    if scores.ndim == 1:  # Of two classes, the first scores 0.
        scores = np.column_stack([np.zeros(len(scores)), scores]){_WINNERS}"""
_REGRESSION_TREE = """
    return np.array([find_leaf_mean(X, y[:, None], q, model.max_depth)[0] for q in queries])"""
_CLASSIFICATION_TREE = """
    one_hot = y[:, None] == np.unique(y)  # Its squared error is the Gini impurity.
    proportions = np.array([find_leaf_mean(X, one_hot, q, model.max_depth) for q in queries])
    return np.unique(y)[proportions.argmax(axis=1)], proportions.max(axis=1)"""
_LEAF_MEAN = f'''\
def find_leaf_mean(X, targets, query, depth):
    """Follow query down the tree. Of equal cuts, take the first feature and lowest threshold."""
    centered, sizes = targets - targets.mean(axis=0), np.arange(1, len(X))
    order, values = np.argsort(X.T), np.sort(X.T)
    thresholds = (values[:, :-1] + values[:, 1:]) / 2
    is_cut = values[:, 1:] - thresholds > {FLOAT_NOISE} * abs(values[:, 1:])
    if not depth or not is_cut.any() or (abs(centered) <= {FLOAT_NOISE} * abs(targets)).all():
        return targets.mean(axis=0)
    gains = (centered[order[:, :-1]].cumsum(axis=1) ** 2).sum(axis=2) / sizes / sizes[::-1] * len(X)
    is_best = is_cut & (gains >= gains[is_cut].max() - {TOLERANCE} * (centered**2).sum())
    feature, index = np.argwhere(is_best)[0]
    is_left = query[feature] - thresholds[feature, index] <= {FLOAT_NOISE} * abs(query[feature])
    rows = order[feature, : index + 1] if is_left else order[feature, index + 1 :]
    return find_leaf_mean(X[rows], targets[rows], query, depth - 1)'''


def generate_baseline(scene: Scene, index: int) -> tuple[list[str], list[str]]:
    """Return the statements that report on `scene.models[index]`, and the functions they call."""
    fit = create_displayed_fit(scene, index)
    estimator, body = _get_sources(fit)
    name, is_plain = f"predict_{fit.settings.kind}", _is_reproducible(scene, index)
    lines, arguments = report.generate_training_rows(fit)
    lines.insert(0, f"model = {estimator}")
    if result := predict_query(fit):
        prediction, probability = "prediction", "probability"
        if is_plain:
            prediction = f"model.fit({arguments}).predict(query)[0]"
            probability = "model.predict_proba(query).max()"
        else:
            targets = "[prediction], [probability]" if scene.classes else "[prediction]"
            lines.append(f"{targets} = {name}(model, {arguments}, np.array(query))")
        lines.append(report.generate_prediction_print(scene, prediction, result.prediction))
        if scene.classes:
            largest = max(result.totals.values())
            lines.append(report.generate_print("probability", probability, largest, ".1%"))
    if held_out := compute_predictions(scene, index):
        if is_plain:
            output, actual = report.generate_cross_validation(scene)
            lines.append(f"predicted = {output}")
        else:
            call = f"{name}(model, X[train], y[train], X[test]){'[0]' if scene.classes else ''}"
            loop, actual = report.generate_split_loop(scene, "predicted", call)
            lines += [*loop, "predicted = np.array(predicted)"]
        # Only kNN has a ROC AUC on the screen.
        scoring = "accuracy" if get_scoring(scene) == "roc_auc" else get_scoring(scene)
        positive = get_positive_slot(scene) if scene.classes else None
        value = held_out.compute_curve_value(scoring, positive)
        assert value is not None
        variable = "error" if scoring == "accuracy" else "score"
        lines += [
            f"{variable} = {report.generate_score(scene, scoring, actual)}",
            report.generate_score_print(scene, scoring, variable, value),
        ]
    if is_plain:
        return lines, []
    docstring = '"""Predict by knnviz\'s rules for ties and degenerate data."""'
    function = f"def {name}(model, X, y, queries):\n    {docstring}{body}"
    return lines, [function, _LEAF_MEAN] if fit.settings.kind == "tree" else [function]


def _get_sources(fit: Fit) -> tuple[str, str]:
    """Return the expression that constructs the model, and the body of its exact function."""
    match fit.settings.kind:
        case "bayes" if any(fit.category_counts):
            return f"CategoricalNB(min_categories={list(fit.category_counts)})", _CATEGORICAL_BAYES
        case "bayes":
            return "GaussianNB()", _GAUSSIAN_BAYES
        case "linear":
            return "LinearRegression()", _LINEAR
        case "logistic":  # The default solver stops a few digits short of the optimum.
            arguments = 'solver="newton-cholesky", tol=1e-12, max_iter=1000'
            return f"LogisticRegression({arguments})", _LOGISTIC
    if fit.scene.is_regression:
        return f"DecisionTreeRegressor(max_depth={fit.settings.depth})", _REGRESSION_TREE
    return f"DecisionTreeClassifier(max_depth={fit.settings.depth})", _CLASSIFICATION_TREE


def _is_reproducible(scene: Scene, index: int) -> bool:
    """Return whether scikit-learn alone must print the screen's numbers for that model."""
    fit, (rows, folds) = create_displayed_fit(scene, index), get_validation_rows(scene)
    cases: list[tuple[Fit, Ints | None]] = [(fit, np.full(len(fit.rows), -1))]
    if held_out := compute_predictions(scene, index):
        cases.append((replace(fit, rows=rows), folds))
    if fit.settings.kind == "tree":
        return all(_is_tree_unique(*case) for case in cases)
    if not all(_is_well_conditioned(*case) for case in cases):
        return False
    if scene.is_regression:
        return True
    # A tie goes to the first class by name, so reversing the order of the names reveals any.
    ranks = {slot: len(fit.slots) - rank for rank, slot in enumerate(fit.slots.tolist())}
    classes = tuple(label._replace(name=f"{ranks[label.slot]:03}") for label in scene.classes)
    reversed_scene, query = replace(scene, classes=classes), np.array([scene.query])
    if replace(fit, scene=reversed_scene).predict(query) != fit.predict(query):
        return False
    reversed_held_out = compute_predictions(reversed_scene, index)
    return not (held_out and reversed_held_out) or np.array_equal(
        held_out.predicted, reversed_held_out.predicted
    )


def _is_well_conditioned(fit: Fit, folds: Ints | None) -> bool:
    """Return whether every training set has units and a rank that scikit-learn handles exactly."""
    if any(fit.category_counts):
        return True
    spreads = compute_min_spreads(fit, folds)
    if spreads.min() < 1e-12 or (np.abs(fit.X).max(axis=0) > 1e3 * spreads).any():
        return False
    if fit.settings.kind == "linear":
        return bool(spreads.max() < 1e3 * spreads.min()) and has_full_rank(fit, folds)
    return fit.settings.kind == "bayes" or (
        bool(spreads.max() < 100) and has_all_classes(fit, folds)
    )


def _is_tree_unique(fit: Fit, folds: Ints | None) -> bool:
    """Return whether every choice among equally good cuts gives the same results."""
    X, y, scene = fit.X, fit.labels, fit.scene
    # scikit-learn rounds the features to float32, and ignores a tiny impurity.
    margin = 1e-6 * max(1, np.abs(X).max())
    columns = [*X.T, y] if scene.is_regression else X.T
    differences = [np.diff(np.unique(c)) / max(1, np.abs(c).max()) for c in columns]
    if np.hstack(differences).min(initial=1) < 1e-6 or (
        folds is None and len(X) > _MAX_LEAVE_ONE_OUT_ROWS
    ):
        return False
    for mask in list_training_masks(np.arange(len(X)) if folds is None else folds):
        yield_to_scheduler()
        targets = fit.model.encode_targets(y[mask])
        is_query = bool(mask.all())
        Q = np.array([scene.query]) if is_query else X[~mask]
        leaves = _iter_possible_leaves(
            X[mask], targets, Q, np.arange(len(Q)), fit.settings.depth, margin
        )
        results = np.full((len(Q), len(targets)), np.nan)
        for count, (queries, mean) in enumerate(leaves):
            # Validation prints no probability, so only the class matters there.
            result = mean if is_query or scene.is_regression else mean.argmax()
            differs = np.abs(results[queries] - result) > FLOAT_NOISE * np.abs(result)
            if differs.any() or count > _MAX_LEAF_COUNT:
                return False
            results[queries] = result
    return True


def _iter_possible_leaves(
    X: Floats, targets: Floats, Q: Floats, queries: Ints, depth: int, margin: float
) -> Iterator[tuple[Ints, Floats]]:
    """Yield (indices into `Q`, mean target) for each leaf that some of the `queries` may reach.

    Any of the best cuts may be taken, and a query within `margin` of one may go either way.
    """
    mean = targets.mean(axis=1)
    if not depth or is_pure(targets) or not np.ptp(X, axis=0).any():
        yield queries, mean
        return
    centered = targets - mean[:, None]
    splits = evaluate_splits(X, centered)
    tolerance = TOLERANCE * np.square(centered).sum() + FLOAT_NOISE * np.square(targets).sum()
    for feature, index in np.argwhere(splits.gains >= splits.gains.max() - 2 * tolerance):
        offsets = Q[queries, feature] - splits.values[feature, index : index + 2].mean()
        halves = np.split(splits.order[feature], [index + 1])
        for rows, is_reached in zip(halves, (offsets <= margin, offsets >= -margin), strict=True):
            if is_reached.any():
                yield from _iter_possible_leaves(
                    X[rows], targets[:, rows], Q, queries[is_reached], depth - 1, margin
                )
