"""Formats numbers and settings as plain text, which the caller must escape."""

from collections.abc import Callable, Iterable
from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache

from knnviz.core.scores import POSITIVE_CLASS_SCORINGS
from knnviz.scene.kind import Kind
from knnviz.scene.points import HELD_OUT, TRAIN
from knnviz.scene.positive_class import get_positive_slot
from knnviz.scene.scene import Scene

SCALE_ADJECTIVES = {"standard": "standardized", "minmax": "min-max scaled"}
_ROW_NOUNS = {Kind.DIGITS: "image", Kind.SENTENCES: "sentence", Kind.WORDS: "word"}
_MAX_DIGITS = 10
SCORE_NAMES = {
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced accuracy",
    "precision": "precision",
    "recall": "recall",
    "f1": "F1",
    "roc_auc": "ROC AUC",
}
DECIMAL_SCORINGS = ("f1", "roc_auc")  # By convention, these are not written as percentages.


def _to_decimal(value: float) -> Decimal:
    """Convert `value` to 14 significant digits, so that 2.675 is not 2.67499..."""
    return Decimal(f"{value:.14g}")


def _round_half_up(number: Decimal, decimals: int) -> float:
    """Round half away from zero. Python's `round` rounds half to even: 6.25 to 6.2."""
    return float(number.quantize(Decimal(1).scaleb(-decimals), ROUND_HALF_UP)) + 0.0


def _format_significant(number: Decimal, digits: int) -> str:
    return f"{_round_half_up(number, digits - 1 - number.adjusted()):.{digits}g}"


def format_exact(value: float) -> str:
    """Format an input `value` as it was entered, to at most 10 significant digits.

    >>> format_exact(4.0), format_exact(0.1 + 0.2), format_exact(150000)
    ('4', '0.3', '150000')
    """
    return _format_significant(_to_decimal(value), _MAX_DIGITS)


def format_rounded(value: float, digits: int = 4) -> str:
    """Format `value` to `digits` significant digits, but keep all of its integer digits.

    >>> tuple(map(format_rounded, (5**0.5, 218 / 3, 0.24739, 3.0, 123456.7)))
    ('2.236', '72.67', '0.2474', '3', '123457')
    """
    number = _to_decimal(value)
    integer_digits = number.adjusted() + 1
    if digits <= integer_digits < 12:
        return f"{_round_half_up(number, 0):.0f}"
    return _format_significant(number, digits)


@lru_cache(maxsize=4096)  # A curve formats the same few errors hundreds of times.
def format_percent(proportion: float, decimals: int = 1) -> str:
    """Format `proportion` as a percentage, with at most `decimals` decimal places.

    >>> format_percent(6 / 96), format_percent(0.5), format_percent(0.125, 0)
    ('6.3%', '50%', '13%')
    """
    return f"{_round_half_up(_to_decimal(proportion) * 100, decimals):g}%"


def find_min_digits[Result](
    recompute: Callable[[int], Result], expected: Result, minimum: int = 4
) -> int:
    """Return the fewest digits, from `minimum` to 10, at which `recompute(digits) == expected`.

    A reader who repeats a calculation from terms with that many digits gets the displayed result.
    """
    sufficient = (digits for digits in range(minimum, _MAX_DIGITS) if recompute(digits) == expected)
    return next(sufficient, _MAX_DIGITS)


def format_model_error(scene: Scene, error: float) -> str:
    """Format `error` as an RMSE for a regression, or else as a percentage."""
    return format_rounded(error, 3) if scene.is_regression else format_percent(error)


def get_error_name(scene: Scene) -> str:
    return "RMSE" if scene.is_regression else "error"


def get_curve_name(scene: Scene, scoring: str) -> str:
    """Return the name of what a `Curve` holds under `scoring`: the error, or else the score."""
    return get_error_name(scene) if scoring == "accuracy" else SCORE_NAMES[scoring]


def describe_curve_name(scene: Scene, scoring: str) -> str:
    """Return `get_curve_name`, with the positive class if the score has one: "F1 for good"."""
    if scoring not in POSITIVE_CLASS_SCORINGS:
        return get_curve_name(scene, scoring)
    suffix = " against the rest" if len(scene.classes) > 2 else ""
    return f"{SCORE_NAMES[scoring]} for {get_positive_name(scene)}{suffix}"


def format_curve_value(scene: Scene, scoring: str, value: float) -> str:
    """Format `value`, an error or a score of a `Curve` under `scoring`."""
    if scoring in DECIMAL_SCORINGS:
        return format_rounded(value, 3)
    return format_model_error(scene, value)


def get_positive_name(scene: Scene) -> str:
    return scene.get_class_name(get_positive_slot(scene))


def format_threshold(threshold: float) -> str:
    return format_percent(threshold, 4)


def format_count(number: int, noun: str) -> str:
    """Return `number` and `noun`, pluralized unless `number` is 1."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def join_names(names: list[str]) -> str:
    """Join `names` as in "a, b and c"."""
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def describe_neighbors(scene: Scene, k: int) -> str:
    """Return a noun phrase for the `k` neighbors, for a reader new to the term "query"."""
    number, plural = ("", "") if k == 1 else (f"{k:,} ", "s")
    if scene.on_board:
        return f"{number}point{plural} nearest to the ?"
    return f"{number}nearest {_ROW_NOUNS.get(scene.kind, 'row')}{plural}"


def format_target(scene: Scene, target: float) -> str:
    """Return the class name of the slot `target`, or the rounded value for a regression."""
    return format_rounded(target) if scene.is_regression else scene.get_class_name(target)


def format_row_values(scene: Scene, row: Iterable[float]) -> list[str]:
    """Format each value of `row` as a number or as its category's name."""
    return [
        format_exact(value) if column.categories is None else column.categories[int(value)]
        for column, value in zip(scene.columns, row, strict=True)
    ]


def describe_scheme(scene: Scene) -> str:
    """Return a short description of the validation scheme, such as "5 folds"."""
    validation = scene.validation
    training, held_out = (int((scene.points.roles == role).sum()) for role in (TRAIN, HELD_OUT))
    split = f"split: {training:,} train, {held_out:,} held out"
    return {"folds": f"{validation.folds} folds", "split": split}.get(
        validation.scheme, validation.scheme
    )
