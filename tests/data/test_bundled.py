import numpy as np
import pytest
from sklearn.datasets import load_iris

from knnviz.data.catalog import FIXED_SETS


def test_iris_matches_fishers_data():
    iris = FIXED_SETS["iris-table"].load()
    assert iris.X[[34, 37]].tolist() == [[4.9, 3.1, 1.5, 0.2], [4.9, 3.6, 1.4, 0.1]]
    np.testing.assert_equal(iris.X, load_iris().data)


@pytest.mark.parametrize(("name", "rows"), [("iris", 150), ("tips", 244), ("gapminder", 142)])
def test_a_built_in_set_has_all_its_rows_and_no_file_numbers(name, rows):
    data = FIXED_SETS[name].load()
    assert (len(data.y), data.row_numbers) == (rows, None)
