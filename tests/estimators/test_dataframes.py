"""Polars and Arrow input gives the same results as pandas."""

from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from knnviz import (
    KNNClassifier,
    KNNRegressor,
    LinearRegression,
    LogisticRegression,
    TreeClassifier,
    TreeRegressor,
    distance,
    error_curve,
    link,
    plot,
)

TABLE = pd.DataFrame(
    {
        "age": [20, 30, 40, 50, 60, 25],
        "income": [1.5, 9.0, 4.0, 2.5, 7.0, 8.0],
        "city": ["Rome", "Oslo", None, "Rome", "Oslo", "Rome"],
        "buys": ["no", "yes", "no", "no", "yes", "yes"],
    }
)
X = TABLE[["age", "income"]]
pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(params=[pl.from_pandas, pa.Table.from_pandas, pa.RecordBatch.from_pandas])
def convert(request):
    return request.param


@pytest.mark.parametrize(
    "model",
    [
        *(KNNClassifier(3), LogisticRegression(), TreeClassifier()),
        *(KNNRegressor(3), LinearRegression(), TreeRegressor()),
    ],
)
def test_models_match_columns_by_name(convert, model):
    target = "buys" if model.is_classifier else "age"
    expected = model.fit(X, TABLE[target]).predict(X).tolist()
    reordered = convert(TABLE[["buys", "income", "age"]])
    assert model.predict(reordered).tolist() == expected
    for y in (convert(TABLE)[target], convert(TABLE[[target]])):
        assert model.fit(convert(X), y).predict(reordered).tolist() == expected
        assert model.score(reordered, y) == model.score(X, TABLE[target])
    assert model.feature_names_in_.tolist() == ["age", "income"]
    with pytest.raises(ValueError, match="lacks the column 'income'"):
        model.predict(convert(TABLE[["age"]]))


def test_error_curve_plot_and_link_match_pandas(convert):
    model, y = KNNClassifier(3), convert(TABLE)["buys"]
    assert error_curve(model, convert(X), y).equals(error_curve(model, X, TABLE.buys))
    query = convert(TABLE[["income", "age"]][:1])
    y = convert(TABLE[["buys"]])
    assert plot(model, convert(X), y, query) == plot(model, X, TABLE[["buys"]], [20, 1.5])
    assert link(model, convert(X), y) == link(model, X, TABLE[["buys"]])


def test_a_polars_series_names_the_target_unless_it_has_no_name():
    model, labels = KNNClassifier(3), TABLE.buys.tolist()
    assert link(model, X, pl.Series("buys", labels)) == link(model, X, TABLE.buys)
    assert link(model, X, pl.Series(labels)) == link(model, X, labels)


def test_distance_matches_one_row_tables_by_name(convert):
    a, b = convert(X[:1]), convert(X[["income", "age"]][1:2])
    assert distance(a, b, "manhattan") == 17.5
    expected = distance(X.iloc[0], X.iloc[1], "mahalanobis", rows=X)
    assert distance(a, b, "mahalanobis", rows=convert(X[["income", "age"]])) == expected


def test_text_nulls_and_categories_match_pandas(convert):
    table = TABLE[["age", "city"]].assign(zone=pd.Categorical(list("abcabc")))
    actual, expected = (
        KNNClassifier(6, "gower").fit(each, TABLE.buys).kneighbors(each)
        for each in (convert(table), table)
    )
    np.testing.assert_array_equal(actual, expected)


@pytest.mark.parametrize("create_table", [pl.DataFrame, pa.table])
def test_decimals_are_numbers_and_a_null_number_is_refused(create_table):
    model = KNNRegressor(1, "gower").fit(create_table({"x": [Decimal(0), Decimal(4)]}), [0, 1])
    assert model.kneighbors(create_table({"x": [Decimal(3)]}))[0].tolist() == [[0.25]]
    with pytest.raises(ValueError, match=r"'x' of X .* missing \(NaN\), in row 1"):
        model.fit(create_table({"x": [1, None]}), [0, 1])


def test_a_lazy_frame_is_refused_with_the_remedy():
    with pytest.raises(ValueError, match=r"call \.collect\(\)"):
        KNNClassifier(3).fit(pl.from_pandas(X).lazy(), TABLE.buys)
