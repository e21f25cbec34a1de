import numpy as np
import pandas as pd
import pytest

from knnviz.data.prepare import prepare_dataset
from knnviz.data.reading.table import ReadOptions, Table, parse_table
from knnviz.data.suggest import suggest_features, suggest_regression, suggest_target
from knnviz.data.words import from_words


def test_ids_constants_and_renamed_targets_are_no_default_features():
    rng = np.random.RandomState(0)
    kind = rng.randint(0, 3, 60)
    frame = pd.DataFrame(
        {
            "column 1": range(60),
            "species": np.array(["a", "b", "c"])[kind],
            "User ID": rng.permutation(60) * 7,
            "name": [f"n{i}" for i in range(60)],
            "lab": 1,
            "species number": kind + 1,
            "paid": rng.randint(10_000, 90_000, 60),
            "width": rng.rand(60),
        }
    )
    assert suggest_target(frame) == "species"
    assert suggest_features(frame, "species") == ["paid", "width"]
    assert suggest_regression(frame.width) and not suggest_regression(frame["species number"])


def test_rows_are_dropped_only_for_missing_values_in_used_columns():
    table = parse_table(b"a,b,c,y\n1,2,u,p\n\n,3,v,q\n4,,u,p\n5,6,?,q\n", ReadOptions())
    assert prepare_dataset(table, ["a", "c"], "y", False, 99, 8).drop_message.endswith(
        "value in a: row 4."
    )
    assert prepare_dataset(
        table, ["b", "c"], "y", False, 99, 8, keep_missing=False
    ).dropped_rows == [5, 6]
    assert (
        "(missing)" in prepare_dataset(table, ["c"], "y", False, 99, 8).data.columns[0].categories
    )


def test_oversized_data_keeps_the_largest_classes_and_a_stratified_sample():
    frame = pd.DataFrame({"x": range(1010), "y": np.repeat([2, 4, 6], [800, 200, 10])})
    prepared = prepare_dataset(Table(frame, np.arange(1010)), ["x"], "y", False, 100, 2)
    assert prepared.data.classes == ("2", "4")
    assert np.bincount(prepared.data.y.astype(int)).tolist() == [80, 20]
    assert prepared.reductions == [
        "the 2 largest of 3 classes",
        "a stratified sample of 100 of 1,000 rows",
    ]


def test_words_are_compared_by_normalized_character():
    data = from_words("caf\u00e9 drink\ncake, Food\ncape;food", "cafe\u0301")
    assert (data.query != data.X).sum(axis=1).tolist() == [0, 2, 2]
    assert data.classes == ("drink", "Food")
    with pytest.raises(ValueError, match='"tea" has 3 characters, not 4'):
        from_words("tea, a\ncake, b\ncape, b", "cafe")


def prepare_frame(frame, drop_duplicates=False):
    table = Table(frame, np.arange(len(frame)) + 2)
    return prepare_dataset(table, ["a", "b"], "y", False, 9999, 8, drop_duplicates=drop_duplicates)


def create_continuous_frame(row_count):
    rng = np.random.RandomState(0)
    return pd.DataFrame(
        {"a": rng.rand(row_count), "b": rng.rand(row_count), "y": np.arange(row_count) % 2}
    )


def create_discrete_frame(row_count):
    return pd.DataFrame(np.random.RandomState(0).randint(0, 3, (row_count, 3)), columns=list("aby"))


@pytest.mark.parametrize(
    "once", [create_continuous_frame(4), create_continuous_frame(50), create_discrete_frame(200)]
)
def test_duplicated_table_is_detected_and_deduplicated(once):
    twice = pd.concat([once, once])
    kept = prepare_frame(twice)
    assert (kept.duplicate_count, len(kept.data.y), kept.drop_message) == (
        len(once),
        len(twice),
        "",
    )
    halved = prepare_frame(twice, drop_duplicates=True)
    np.testing.assert_equal(halved.data.X, prepare_frame(once).data.X)
    assert f"{len(once)} of {len(twice)} rows for repeating an earlier row" in halved.drop_message


def test_duplicates_are_detected_despite_a_row_counter():
    frame = pd.concat([create_continuous_frame(50), create_continuous_frame(50)[:9]]).assign(
        n=range(59)
    )
    assert prepare_frame(frame).duplicate_count == 9


@pytest.mark.parametrize("rows", [6, 30, 500])
def test_rows_equal_by_chance_are_not_duplicates(rows):
    assert prepare_frame(create_discrete_frame(rows)).duplicate_count == 0


def test_rows_keep_their_numbers_from_the_file():
    table = parse_table(b"a,y\n1,p\n\n,q\n4,p\n5,q\n6,r\n7,q\n", ReadOptions())
    assert prepare_dataset(table, ["a"], "y", False, 99, 2).data.row_numbers.tolist() == [
        2,
        5,
        6,
        8,
    ]


def test_file_longer_than_a_scene_is_read_and_sampled_reproducibly():
    rows = "".join(f"{index},{'ab'[index % 5 > 0]}\n" for index in range(50_000))
    table = parse_table(f"x,y\n{rows}".encode(), ReadOptions())
    first, second = (prepare_dataset(table, ["x"], "y", False, 20_000, 32).data for _ in range(2))
    assert len(table.frame) == 50_000
    assert np.bincount(first.y.astype(int)).tolist() == [4_000, 16_000]
    np.testing.assert_equal(first.X, second.X)
