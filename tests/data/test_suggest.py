import numpy as np
import pandas as pd
import pytest

from knnviz.data.catalog import FIXED_SETS
from knnviz.data.suggest import (
    find_leaking_features,
    suggest_features,
    suggest_regression,
    suggest_target,
)

ROW_COUNT = 60
RNG = np.random.RandomState(0)
KG, SHINE = RNG.rand(2, ROW_COUNT)
TWO_CLASSES, FLAG, THREE_CLASSES = (
    RNG.randint(1, 3, ROW_COUNT),
    RNG.randint(0, 2, ROW_COUNT),
    RNG.randint(1, 4, ROW_COUNT),
)


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("pet_label", THREE_CLASSES),
        ("diagnosis_result", THREE_CLASSES),
        ("column 1", THREE_CLASSES),
        ("pet", TWO_CLASSES),
    ],
)
def test_a_numbered_class_in_the_first_column_is_the_target(name, labels):
    frame = pd.DataFrame({name: labels, "kg": KG, "shine": SHINE})
    assert suggest_target(frame) == name and not suggest_regression(frame[name])


@pytest.mark.parametrize(
    ("first", "values", "last"),
    [
        ("bedrooms", THREE_CLASSES, "rent"),
        ("class_size", THREE_CLASSES, "mark"),
        ("garden", FLAG, "SalePrice"),
    ],
)
def test_count_or_flag_in_the_first_column_is_not_the_target(first, values, last):
    assert suggest_target(pd.DataFrame({first: values, "kg": KG, last: SHINE})) == last


@pytest.mark.parametrize(
    ("name", "flags"),
    [("train", FLAG), ("is_test", FLAG), ("part", np.where(FLAG, "train", "test"))],
)
def test_a_train_flag_is_neither_target_nor_feature(name, flags):
    frame = pd.DataFrame({"kg": KG, "shine": SHINE, "pet": THREE_CLASSES, name: flags})
    assert (suggest_target(frame), suggest_features(frame, "pet")) == ("pet", ["kg", "shine"])


def test_a_measurement_named_like_an_id_is_a_feature():
    values = RNG.permutation(500)[:ROW_COUNT]
    frame = pd.DataFrame(
        {"centroid_row": values, "heat index": values, "PetID": values, "c": TWO_CLASSES}
    )
    frame["sheet row"] = np.arange(ROW_COUNT) + 2
    assert suggest_features(frame, "c") == ["centroid_row", "heat index"]


def test_leaking_features_are_reported_and_excluded():
    breed = np.arange(ROW_COUNT) % 6
    frame = pd.DataFrame(
        {
            "breed": np.array(list("abcdef"))[breed],
            "kg": KG + 5 * (breed > 2),  # Separates the species perfectly, as a good feature may.
            "teeth": np.where(breed > 2, 40, 28) + THREE_CLASSES,
            "odor": np.where(breed == 0, "fish", np.where(breed == 5, "mud", "none")),
            "species": np.where(breed > 2, "dog", "cat"),
        }
    )
    assert find_leaking_features(frame, "species") == ["breed"]
    assert suggest_features(frame, "species") == ["kg", "teeth", "odor"]
    assert (
        find_leaking_features(frame.iloc[[0, 1, 3, 4, 6]], "species") == []
    )  # Too few rows to tell.


def test_target_in_other_units_is_leakage():
    frame = pd.DataFrame({"lb": (KG * 220.46).round(1), "shine": SHINE, "kg": KG * 100})
    assert find_leaking_features(frame, "kg") == ["lb"]


def test_no_iris_measurement_is_leakage():
    iris = FIXED_SETS["iris-table"].load()
    frame = pd.DataFrame(iris.X, columns=list("abcd")).assign(species=iris.y)
    assert (
        find_leaking_features(frame, "species")
        == find_leaking_features(frame[:100], "species")
        == []
    )


@pytest.mark.parametrize(
    "name", ["PID", "pid", "UID", "custid", "StudentID2", "Parcel Number", "SEQN", "Ticket #"]
)
def test_identifier_name_is_no_default_feature(name):
    frame = pd.DataFrame({name: np.arange(ROW_COUNT) ** 2, "kg": KG, "pet": TWO_CLASSES})
    assert suggest_features(frame, "pet") == ["kg"]


@pytest.mark.parametrize("name", ["paid", "uric acid", "Lipid", "highest bid", "number of visits"])
def test_measurement_with_a_similar_name_is_a_feature(name):
    frame = pd.DataFrame({name: np.arange(ROW_COUNT) ** 2, "kg": KG, "pet": TWO_CLASSES})
    assert suggest_features(frame, "pet") == [name, "kg"]


@pytest.mark.parametrize(
    ("values", "is_feature"),
    [
        (526_301_100 + 977 * np.arange(ROW_COUNT) ** 2, False),
        (1001 + np.arange(ROW_COUNT), False),
        (1961 + np.arange(ROW_COUNT), True),
        (1 + 7_000 * np.arange(ROW_COUNT) ** 3, True),
    ],
)
def test_identifier_is_recognized_by_its_values(values, is_feature):
    frame = pd.DataFrame({"a": values, "kg": KG, "shine": SHINE, "pet": TWO_CLASSES})
    assert ("a" in suggest_features(frame, "pet")) == is_feature
