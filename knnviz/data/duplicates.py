"""Detect rows that were entered more than once, as opposed to rows that are equal by chance."""

import math

import numpy as np
import pandas as pd

from knnviz.cancellation.checkpoints import yield_to_scheduler
from knnviz.core.arrays import Bools, Ints
from knnviz.data.suggest import is_row_counter


def find_duplicate_rows(frame: pd.DataFrame) -> Bools:
    """Return a mask of the rows that duplicate an earlier one, ignoring row-counter columns."""
    no_duplicates = np.zeros(len(frame), bool)
    groups = np.zeros(len(frame), np.intp)  # Equal rows share a group.
    match_probabilities = []  # For each column, the probability that two rows match in it.
    for name in frame:
        yield_to_scheduler()
        if len(frame.columns) > 2 and is_row_counter(frame[name]):
            continue
        codes, distinct = pd.factorize(frame[name], use_na_sentinel=False)
        groups, seen = pd.factorize(groups * len(distinct) + codes)
        if len(seen) == len(frame):
            return no_duplicates
        match_probabilities.append(float(np.square(np.bincount(codes) / len(frame)).sum()))

    sizes = np.bincount(groups)
    occurrence = pd.Series(groups).groupby(groups).cumcount().to_numpy()
    copy_count = _count_table_copies(groups, sizes)
    if _is_beyond_chance(len(frame) // copy_count, len(sizes), match_probabilities):
        return occurrence > 0
    # Rows that are equal within one copy of the table are not duplicates.
    return occurrence >= sizes[groups] // copy_count


def _count_table_copies(groups: Ints, sizes: Ints) -> int:
    """Return how many times the whole table was entered."""
    gcd = math.gcd(*sizes.tolist())
    # With few distinct rows, each may occur an even number of times by chance.
    if len(sizes) >= 8:
        return gcd
    is_pasted_twice = np.array_equal(groups[: len(groups) // 2], groups[len(groups) // 2 :])
    return 2 if len(sizes) > 2 and gcd == 2 and is_pasted_twice else 1


def _is_beyond_chance(
    row_count: int, distinct_count: int, match_probabilities: list[float]
) -> bool:
    """Return whether the number of duplicates is far above what chance would produce."""
    # Columns are correlated, so a product over all of them would underestimate the probability.
    probability = math.prod(sorted(match_probabilities)[:3])
    expected = math.comb(row_count, 2) * probability
    return row_count - distinct_count > max(2, row_count / 20, 5 * expected)
