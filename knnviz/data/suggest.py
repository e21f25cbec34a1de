"""Heuristics that suggest a table's target, task, features and row names."""

import re

import numpy as np
import pandas as pd
from pandas.api.types import is_datetime64_dtype, is_numeric_dtype

from knnviz.cancellation.checkpoints import yield_to_scheduler
from knnviz.data.limits import MAX_TABLE_CLASSES

# These match a name after `_normalize_name`: "petLabel" and "pet_label" are both "pet label".
_TARGET = r"(class|classe|label|target|outcome|species|diagnosis|survived)e?s?"
_TARGET_NAME = re.compile(rf"{_TARGET}|types?|category")
_TARGET_SUFFIX = re.compile(rf"(.* )?({_TARGET}|results?)( (name|id|code|number|\d+))?")
_AMOUNT_SUFFIX = re.compile(r"(.* )?(price|cost|charges|sales|salary|profit|score|target)")
_CODE_NAME = re.compile(r"(.* )?(id|uuid|key|no|nr|idx|code)|id .*|unnamed.*|row|index|")
# These name an identifier only if nearly all values differ: "PID", "custid", "ticket number".
_IDENTIFIER_NAME = re.compile(
    r"(.* )?(\w*id\d*|ids|identifier|number|num|nbr|serial|ref|seqn?|ssn|isbn|sku|mrn|sno)( \d+)?"
)
_WORD_ENDING_IN_ID = re.compile(
    r"(.* )?(aid|bid|mid|kid|grid|covid|\w*(paid|caid|acid|lipid|[lr]oid|fluid|liquid|[ao]lid"
    r"|humid|hybrid|rapid)) ?\d*"
)
_RECORD_TIME_NAME = re.compile(r"timestamp|(created|updated|modified|submitted)( (at|on))?")
_POSITION_NAME = re.compile(r".* (row|index)")  # An id, or a measurement such as a heat index.
_SPLIT = r"train(ing)?|test(ing)?|val|valid|validation|holdout"
_SPLIT_NAME = re.compile(rf"((is|in) )?({_SPLIT})( ({_SPLIT}|set|flag|split))*|split|fold")
_UNNAMED = re.compile(r"column \d+")
_MAX_DISCRETE_VALUES = 10


def is_ordered(values: pd.Series[float]) -> bool:
    """Return whether `values` are numbers or dates, rather than categories."""
    return is_numeric_dtype(values) or is_datetime64_dtype(values)


def suggest_target(frame: pd.DataFrame) -> str:
    """Return the name of the likeliest target column, judged by names, values and position."""
    if frame.attrs.get("target") in frame.columns:
        return str(frame.attrs["target"])
    names = [name for name in _list_informative(frame) if not is_datetime64_dtype(frame[name])]
    names = names or list(frame.columns)
    first, last = names[0], names[-1]
    # A target is most often the last column, and otherwise the first.
    candidates = [last, *names[:-1]]
    for name in candidates:
        if _TARGET_NAME.fullmatch(_normalize_name(name)):
            return name
    for name in candidates:
        if _TARGET_SUFFIX.fullmatch(_normalize_name(name)) and _is_class_column(frame[name]):
            return name
    if "y" in names and "x" not in names:
        return "y"
    if _AMOUNT_SUFFIX.fullmatch(_normalize_name(last)) or frame[last].nunique() == 2:
        return last
    for name in (last, first):
        if not is_numeric_dtype(frame[name]) and _is_class_column(frame[name]):
            return name
    if _is_class_column(frame[first]) and not _is_class_column(frame[last]):
        # A few whole numbers could also be a count, such as of bedrooms. Counts are seldom sorted.
        values = frame[first].dropna()
        if _UNNAMED.fullmatch(first) or values.nunique() == 2 or values.is_monotonic_increasing:
            return first
    return last


def suggest_regression(target: pd.Series[float]) -> bool:
    """Return whether `target` looks continuous: dates, fractions or many distinct integers."""
    values = target.dropna()
    if not is_numeric_dtype(values):
        return is_datetime64_dtype(values)
    return bool(
        values.nunique() > min(_MAX_DISCRETE_VALUES, max(2, len(values) / 2))
        or not _is_integral(values)
    )


def suggest_features(frame: pd.DataFrame, target: str) -> list[str]:
    """Return all columns but `target`, IDs, constants, train/test flags and leaking features.

    Dates come last, since the board takes only the first two features.
    """
    informative = [name for name in _list_informative(frame) if name != target]
    informative.sort(key=lambda name: is_datetime64_dtype(frame[name]))
    leaking = _filter_leaking(frame, informative, target)
    if informative:
        return [name for name in informative if name not in leaking]
    return [name for name in frame.columns if name != target and _count_distinct(frame[name]) > 1]


def find_leaking_features(frame: pd.DataFrame, target: str) -> list[str]:
    """Return the features that are deselected by default because they leak `target`."""
    return _filter_leaking(
        frame, [name for name in _list_informative(frame) if name != target], target
    )


def is_row_counter(values: pd.Series[float]) -> bool:
    """Return whether `values` are consecutive integers from 0 or 1."""
    if not is_numeric_dtype(values) or len(values) <= 4 or values.iloc[0] not in (0, 1):
        return False
    return _is_consecutive(values)


def _is_consecutive(values: pd.Series[float]) -> bool:
    return np.array_equal(values, values.iloc[0] + np.arange(len(values)))


def _normalize_name(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+", spaced)).lower()


def _count_distinct(values: pd.Series[float]) -> int:
    yield_to_scheduler()
    return values.nunique()


def _is_integral(values: pd.Series[float]) -> bool:
    array = values.to_numpy()
    return bool((array == np.round(array)).all())


def _is_class_column(values: pd.Series[float]) -> bool:
    """Return whether `values` look like class labels."""
    return _count_distinct(values) <= MAX_TABLE_CLASSES and not suggest_regression(values)


def _list_informative(frame: pd.DataFrame) -> list[str]:
    ignored = frame.attrs.get("ignored", [])
    return [name for name in frame.columns if name not in ignored and _is_informative(frame, name)]


def _is_informative(frame: pd.DataFrame, name: str) -> bool:
    """Return whether the column `name` is not a constant, an ID, a timestamp or a split flag."""
    values = frame[name].dropna()
    distinct_count = _count_distinct(values)
    if distinct_count < 2 or (
        distinct_count <= _MAX_DISCRETE_VALUES and _is_split_flag(name, values)
    ):
        return False
    if is_datetime64_dtype(values):
        return not _RECORD_TIME_NAME.fullmatch(_normalize_name(name))
    is_varied = distinct_count > 0.8 * len(values)
    if not is_numeric_dtype(values):
        return not (is_varied and distinct_count > 4) and distinct_count <= max(
            50, len(values) / 10
        )
    if not _is_integral(values):
        return True
    if _CODE_NAME.fullmatch(_normalize_name(name)) and (
        is_varied or distinct_count > _MAX_DISCRETE_VALUES
    ):
        return False
    if is_varied and _is_identifier(name, values, len(frame.columns)):
        return False
    if _POSITION_NAME.fullmatch(_normalize_name(name)) and _is_consecutive(values):
        return False
    is_unnamed = bool(_UNNAMED.fullmatch(name))
    if is_row_counter(values) and (len(frame.columns) > 3 or is_unnamed):
        return False
    return not (is_unnamed and name == frame.columns[0] and is_varied and values.min() >= 10_000)


def _is_identifier(name: str, values: pd.Series[float], column_count: int) -> bool:
    """Return whether a column of mostly distinct integers identifies its rows."""
    words = _normalize_name(name)
    if _IDENTIFIER_NAME.fullmatch(words) or name.endswith("#"):
        return not _WORD_ENDING_IN_ID.fullmatch(words)
    if column_count <= 3 or len(values) < 20 or not values.is_unique:
        return False
    # Whatever the name: 1001, 1002, and so on, unless they are years.
    if _is_consecutive(values):
        return bool(values.iloc[0] >= 100 and not 1500 <= values.iloc[-1] <= 2100)
    # Or codes of one length, with at least 9 digits.
    lengths = {len(f"{value:.0f}") for value in (values.min(), values.max())}
    return bool(len(lengths) == 1 and values.min() >= 10**8 and (values % 10 != 0).any())


def _is_split_flag(name: str, values: pd.Series[float]) -> bool:
    """Return whether a column assigns the rows to training and test sets, or to folds."""
    seen = [str(value).lower() for value in values.unique()]
    if all(re.fullmatch(rf"{_SPLIT}|fold \d+", value) for value in seen):
        return True
    words = _normalize_name(name)
    # A column called "test" may hold a medical test's result, or a score.
    is_plain_flag = words != "test" and (len(seen) == 2 or words in ("split", "fold"))
    return is_plain_flag and bool(_SPLIT_NAME.fullmatch(words))


def _filter_leaking(frame: pd.DataFrame, features: list[str], target: str) -> list[str]:
    leaking = [name for name in features if _leaks_target(name, frame[name], frame[target])]
    return leaking if len(leaking) < len(features) else []  # At least one feature must remain.


def _leaks_target(name: str, feature: pd.Series[float], target: pd.Series[float]) -> bool:
    """Return whether `feature` leaks `target`: it is a recoding, or the target in other units."""
    yield_to_scheduler()
    known = feature.notna() & target.notna()
    if not known.all():
        feature, target = feature[known], target[known]
    (codes, values), (labels, classes) = pd.factorize(feature), pd.factorize(target)
    if len(classes) < 2 or len(values) < 2:
        return False
    are_continuous = (
        is_numeric_dtype(feature)
        and is_numeric_dtype(target)
        and len(classes) > _MAX_DISCRETE_VALUES
    )
    if are_continuous and abs(_compute_correlation(feature, target)) > 0.99999:
        return True  # The target in other units, maybe rounded.
    # A measurement that separates the classes is a good feature, but a code for them is leakage.
    is_measurement = is_ordered(feature) and not _CODE_NAME.fullmatch(_normalize_name(name))
    if is_measurement and len(values) != len(classes):
        return False
    if len(pd.unique(codes * len(classes) + labels)) > len(values):
        return False  # Some value occurs with two labels.
    # In a tiny table, or where values seldom recur, each may have a single label by chance.
    match_probability = np.square(np.bincount(labels) / len(labels)).sum()
    return bool(float(match_probability) ** (len(labels) - len(values)) < 0.1)


def _compute_correlation(first: pd.Series[float], second: pd.Series[float]) -> float:
    """Return Pearson's correlation. `Series.corr` starts threads, and takes 10 times as long."""
    a, b = first.to_numpy(float), second.to_numpy(float)
    with np.errstate(all="ignore"):
        return float(((a - a.mean()) * (b - b.mean())).mean() / (a.std() * b.std()))


def suggest_names(frame: pd.DataFrame, used_columns: list[str]) -> str | None:
    """Return the first text column not in `used_columns` whose values are nearly all distinct."""
    unused = (
        name for name in frame if name not in used_columns and not is_numeric_dtype(frame[name])
    )
    return next((str(name) for name in unused if frame[name].nunique() >= 0.9 * len(frame)), None)
