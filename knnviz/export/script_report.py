"""The statements of the exported script that every kind of model shares."""

from collections.abc import Sequence

import numpy as np

from knnviz.analysis.curve import get_validation_rows
from knnviz.analysis.fit import Fit, get_held_out_fold
from knnviz.analysis.formatting import DECIMAL_SCORINGS, get_curve_name
from knnviz.scene.positive_class import get_positive_slot
from knnviz.scene.scene import Scene

_SCORE_CALLS = {
    "accuracy": "(predicted != {y}).mean()",
    "balanced_accuracy": 'recall_score({y}, predicted, labels=np.unique({y}), average="macro")',
    "precision": "precision_score({y} == {positive}, predicted == {positive}, zero_division=0)",
    "recall": "recall_score({y} == {positive}, predicted == {positive})",
    "f1": "f1_score({y} == {positive}, predicted == {positive})",
    "roc_auc": "roc_auc_score({y} == {positive}, predicted)",
}


def format_positive_class(scene: Scene) -> str:
    """Return the positive class's name as a string literal."""
    return ascii(scene.get_class_name(get_positive_slot(scene)))


def generate_training_rows(fit: Fit) -> tuple[list[str], str]:
    """Return the statements that select the rows of the displayed `fit`, and the arguments."""
    scene, (rows, folds) = fit.scene, get_validation_rows(fit.scene)
    conditions = []
    fold = 0 if scene.validation.scheme == "split" else get_held_out_fold(scene)
    is_excluded = ~np.isin(rows, fit.rows)
    if folds is not None and fold is not None:
        conditions.append(f"folds != {fold}")
        is_excluded &= folds != fold
    conditions += [f"data.index != {index}" for index in np.flatnonzero(is_excluded)]
    if not conditions:
        return [], "X, y"
    mask = conditions[0] if len(conditions) == 1 else f"({') & ('.join(conditions)})"
    return [f"is_training = {mask}"], "X[is_training], y[is_training]"


def generate_cross_validation(scene: Scene, method: str = "predict") -> tuple[str, str]:
    """Return expressions for the result of `model`'s `method` on held-out rows, and their y."""
    if scene.validation.scheme == "split":
        fitted = "model.fit(X[folds != 0], y[folds != 0])"
        return f"{fitted}.{method}(X[folds == 0])", "y[folds == 0]"
    argument = "" if method == "predict" else f', method="{method}"'
    return f"cross_val_predict(model, X, y, cv={format_splitter(scene)}{argument})", "y"


def generate_split_loop(
    scene: Scene, results: str, call: str, statements: Sequence[str] = ()
) -> tuple[list[str], str]:
    """Return a loop that extends the list `results` with `call`, and an expression for their y.

    Each iteration runs `statements` first.
    """
    loop = [
        f"for train, test in {format_splitter(scene)}.split(X):",
        *(f"    {statement}" for statement in statements),
        f"    {results}.extend({call})",
    ]
    if scene.validation.scheme == "folds":
        return [
            f"{results}, actual = [], []",
            *loop,
            "    actual.extend(y[test])",
        ], "np.array(actual)"
    return [
        f"{results} = []",
        *loop,
    ], "y[folds == 0]" if scene.validation.scheme == "split" else "y"


def format_splitter(scene: Scene) -> str:
    is_leave_one_out = scene.validation.scheme == "leave-one-out"
    return "LeaveOneOut()" if is_leave_one_out else "PredefinedSplit(folds)"


def generate_score(scene: Scene, scoring: str, actual: str) -> str:
    """Return an expression for the error or score of `predicted` against the targets `actual`."""
    if scene.is_regression:
        return f"root_mean_squared_error({actual}, predicted)"
    return _SCORE_CALLS[scoring].format(y=actual, positive=format_positive_class(scene))


def generate_print(title: str, expression: str, value: float, format_spec: str) -> str:
    """Return a statement that prints `expression`, whose result is `value`, as the screen does."""
    comment = ""
    if format(value * (1 - 1e-13), format_spec) != format(value * (1 + 1e-13), format_spec):
        expression, comment = f"{expression} * (1 + 1e-12)", "  # Round half up."
    return f'print(f"{title}: {{{expression}:{format_spec}}}"){comment}'


def generate_value_print(
    scene: Scene, title: str, expression: str, value: float, digits: int
) -> str:
    """As `generate_print`, for a `value` in the target's units, to `digits` significant digits."""
    if value == 0:
        decimals = 12 - int(np.log10(np.abs(scene.points.y).max() or 1))
        return generate_print(title, f"round({expression}, {decimals})", 0, "zg")
    is_integer = 10 ** (digits - 1) <= abs(value) < 1e11
    return generate_print(title, expression, value, ".0f" if is_integer else f".{digits}g")


def generate_prediction_print(scene: Scene, expression: str, prediction: float) -> str:
    if scene.is_regression:
        return generate_value_print(scene, "prediction", expression, prediction, 4)
    return f'print("prediction:", {expression})'


def generate_score_print(scene: Scene, scoring: str, expression: str, value: float) -> str:
    title = f"validation {get_curve_name(scene, scoring)}"
    if scene.is_regression:
        return generate_value_print(scene, title, expression, value, 3)
    return generate_print(title, expression, value, ".3g" if scoring in DECIMAL_SCORINGS else ".1%")
