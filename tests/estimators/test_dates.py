"""Dates and durations are ordered values, measured in days."""

from datetime import date, datetime, time, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from knnviz import KNNClassifier, KNNRegressor, LinearRegression, decision_regions, distance, plot

DATES = [date(2020, 1, 1), date(2024, 1, 1), date(2023, 12, 31)]
TIMESTAMPS = pd.Series(pd.to_datetime(DATES), name="when")
TABLES = {
    "nanoseconds": TIMESTAMPS.dt.as_unit("ns").to_frame(),
    "seconds": TIMESTAMPS.dt.as_unit("s").to_frame(),
    "time zone": TIMESTAMPS.dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo").to_frame(),
    "period": TIMESTAMPS.dt.to_period("D").to_frame(),
    "polars": pl.DataFrame({"when": DATES}),
    "arrow": pa.table({"when": DATES}),
    "numpy": np.array(DATES, "M8[D]"),
    "list": DATES,
}


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
@pytest.mark.parametrize(("metric", "expected"), [("gower", 1 / 1461), ("manhattan", 1)])
def test_the_nearest_date_wins_in_any_representation(table, metric, expected):
    model = KNNClassifier(1, metric).fit(table[:2], ["old", "new"])
    for queries in (table[2:], DATES[2:]):
        assert model.predict(queries).tolist() == ["new"]
        assert model.kneighbors(queries)[0].item() == pytest.approx(expected)


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
def test_hamming_compares_dates_for_equality(table):
    model = KNNClassifier(3, "hamming").fit(table, [0, 1, 2])
    assert [part.tolist() for part in model.kneighbors(DATES[1:2])] == [[[0, 1, 1]], [[1, 0, 2]]]


def test_dates_mix_with_categories():
    model = KNNClassifier(1, "gower").fit([[DATES[0], "a"], [DATES[1], "a"]], ["old", "new"])
    assert model.predict([DATES[2], "b"]).tolist() == ["new"]


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        (date(2020, 1, 1), datetime(2020, 1, 3, 12), 2.5),
        (timedelta(hours=6), np.timedelta64(1, "D"), 0.75),
        (time(6), time(18), 0.5),
        (np.array(["2020-01-01"], "M8[ns]"), np.array(["2020-01-04"], "M8[ns]"), 3),
    ],
)
def test_distance_is_in_days(a, b, expected):
    assert distance(a, b) == expected
    assert distance(a, b, "gower", ranges=[timedelta(days=2)]) == expected / 2


def test_equal_intervals_tie():
    times = pd.date_range("2024-05-05", periods=401, freq="s").to_numpy()
    model = KNNClassifier(1).fit(times[::2], range(201))
    assert model.predict(times[1::2]).tolist() == list(range(200))


def test_baselines_regions_and_plots_count_days_from_the_earliest_date():
    assert LinearRegression().fit(DATES[:2], [0, 2922]).coef_ == pytest.approx([2])
    X, y = TIMESTAMPS.to_frame().assign(x=0), ["old", "new", "new"]
    model = KNNClassifier(1).fit(X, y)
    assert decision_regions(model, (0, 1461), (-1, 1), 2).tolist() == [[1, 0], [1, 0]]
    assert "when (days since 2020-01-01)" in plot(model, X, y, [DATES[2], 0]).svg
    assert "Predicted value: 8" in plot(KNNRegressor(1), DATES[:2], [1, 8], DATES[2]).svg


@pytest.mark.parametrize(
    ("query", "message"),
    [
        (2023, "must hold dates, as in fit, but holds 2023"),
        ("2023-12-31", "must hold dates"),
        (timedelta(1), "must hold dates"),
        (pd.NaT, "missing"),
    ],
)
def test_a_query_that_is_not_a_date_is_refused(query, message):
    with pytest.raises(ValueError, match=message):
        KNNClassifier(1).fit(DATES, [0, 1, 2]).predict([query])


@pytest.mark.parametrize("column", [[DATES[0], None], np.array(["NaT", "NaT"], "M8[s]")])
def test_a_missing_date_is_refused(column):
    with pytest.raises(ValueError, match="missing"):
        KNNClassifier(1, "gower").fit(column, [0, 1])


def test_a_duration_is_refused_where_numbers_are_expected():
    with pytest.raises(ValueError, match="y must hold numbers"):
        LinearRegression().fit([0, 1], np.array([1, 2], "m8[D]"))
