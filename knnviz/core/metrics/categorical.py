"""The metrics for categories, whose difference is 1 for a mismatch and 0 for a match."""

from collections.abc import Iterable
from functools import reduce

import numpy as np

from knnviz.core.arrays import Array
from knnviz.core.metrics.metric import ColumnTypes
from knnviz.core.metrics.minkowski import ColumnMetric


class Hamming(ColumnMetric):
    """The number of columns that differ."""

    name = "hamming"
    column_types = ColumnTypes.CATEGORIES
    fixed_scale = "none"
    is_norm = False

    def reduce_differences(self, differences: Iterable[Array]) -> Array:
        return reduce(np.add, differences, np.zeros(1, np.int32))


class Gower(ColumnMetric):
    """The mean over columns of |a - b| / range for a number, and of a != b for a category."""

    name = "gower"
    column_types = ColumnTypes.MIXED
    fixed_scale = "minmax"
    is_norm = False

    def reduce_differences(self, differences: Iterable[Array]) -> Array:
        total, n_columns = np.zeros(1), 0
        for difference in differences:
            total, n_columns = total + np.abs(difference), n_columns + 1
        return total / n_columns
