import math
import subprocess
import sys
from urllib.parse import parse_qs, urlsplit
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

import knnviz
from knnviz import KNNClassifier, KNNRegressor, link, plot
from knnviz.analysis.fit import create_displayed_fit
from knnviz.drawing import palette
from knnviz.scene.kind import Kind
from knnviz.scene.sharing import from_token

RANDOM = np.random.RandomState(0)
WIDE, VALUES = RANDOM.randn(40, 4) * [1, 30, 1, 1], RANDOM.randn(40)
X, LABELS = WIDE[:, :2], RANDOM.choice([2, 10, 33], 40)
PETS = pd.DataFrame({"kg": [4, 5, 20, 30], "cm": [25, 30, 50, 60]})
KINDS = pd.Series(["cat", "cat", "dog", "dog"], name="kind")
ONE = KNNClassifier(1)


def decode_link(address):
    (token,) = parse_qs(urlsplit(address).fragment)["s"]
    return from_token(token)


def list_texts(picture):
    return " ".join(" ".join(ElementTree.fromstring(picture._repr_svg_()).itertext()).split())


@pytest.mark.parametrize(
    ("model", "X", "y", "kind"),
    [
        (KNNClassifier(np.int64(4), "minkowski", 3, scale="minmax"), X, LABELS, Kind.CLASSES),
        (KNNClassifier(2, ties="first"), X, LABELS.astype(float), Kind.CLASSES),
        (KNeighborsClassifier(2), X, LABELS, Kind.CLASSES),
        (KNeighborsClassifier(2, metric="cosine"), X, LABELS, Kind.CLASSES),
        (KNNClassifier(metric="mahalanobis"), X, LABELS, Kind.CLASSES),
        (KNeighborsClassifier(2, p=1), X, LABELS - 3, Kind.CLASSES),
        (KNeighborsClassifier(2), X, np.arange(40) % 12, Kind.CLASS_TABLE),
        (KNeighborsClassifier(2, p=np.inf), WIDE, LABELS, Kind.CLASS_TABLE),
        (KNNClassifier(), X[:, :1], LABELS, Kind.CLASS_TABLE),
        (KNeighborsRegressor(weights="distance"), X[:, :1], VALUES, Kind.CURVE),
        (KNNRegressor(scale="standard"), X, VALUES, Kind.SURFACE),
        (KNeighborsRegressor(), WIDE, LABELS, Kind.VALUE_TABLE),
    ],
)
def test_a_link_holds_a_scene_that_predicts_as_the_model_does(model, X, y, kind):
    scene, queries = decode_link(link(model, X, y)), X * 0.7 + 0.1
    predicted = create_displayed_fit(scene).predict(queries)
    if scene.classes:
        predicted = [int(scene.get_class_name(slot)) for slot in predicted]
    assert scene.kind is kind
    np.testing.assert_array_equal(scene.points.X, X)
    np.testing.assert_allclose(predicted, clone(model).fit(X, y).predict(queries))


def test_a_link_keeps_names_and_categories():
    table = PETS.assign(coat=["long", None, "short", "long"])
    scene = decode_link(link(KNNClassifier(3, "gower"), table, KINDS))
    assert [column.name for column in scene.columns] == ["kg", "cm", "coat"]
    assert scene.columns[2].categories == ("long", "(missing)", "short")
    assert scene.points.X[:, 2].tolist() == [0, 1, 2, 0]
    assert (scene.target, scene.classes) == ("kind", ((0, "cat"), (1, "dog")))


def test_the_query_starts_on_round_numbers_near_the_middle():
    assert decode_link(link(ONE, [[0, 0], [10 / 3, 20 / 3], [9, 9]], [0, 1, 1])).query == (
        3.33,
        6.67,
    )


def test_a_target_named_after_a_feature_is_told_apart():
    assert decode_link(link(ONE, PETS, PETS.kg > 10)).target == "kg (y)"


def test_words_open_as_a_table_of_letters():
    scene = decode_link(link(KNNClassifier(1, "hamming"), ["cat", "cot"], [True, False]))
    assert [column.categories for column in scene.columns] == [("c",), ("a", "o"), ("t",)]
    assert [scene.get_class_name(slot) for slot in scene.points.y] == ["True", "False"]


def test_a_link_is_text_that_a_notebook_shows_as_a_link():
    address = link(ONE, PETS, KINDS, app='https://school.example/"knn"')
    assert address.startswith('https://school.example/"knn"#s=')
    assert ElementTree.fromstring(address._repr_html_()).get("href") == address


@pytest.mark.parametrize(("rows", "decimals"), [(250, 17), (1400, 2)])
def test_a_link_holds_as_many_points_as_the_manual_says(rows, decimals):
    X = np.random.RandomState(0).randn(rows, 2).round(decimals)
    assert len(decode_link(link(ONE, X, X[:, 0] > 0)).points) == rows


@pytest.mark.parametrize(
    "query",
    [(22, 48), [[22, 48]], pd.Series({"cm": 48, "kg": 22}), pd.DataFrame({"cm": [48], "kg": [22]})],
)
def test_a_plot_answers_its_query(query):
    shown = list_texts(plot(KNeighborsClassifier(3), PETS, KINDS, query))
    assert all(part in shown for part in ("Prediction: dog", "(22, 48)", "k = 3", "kg", "cm"))


def test_one_feature_takes_a_plain_number_as_its_query():
    shown = list_texts(plot(KNNRegressor(2), PETS.kg, PETS.cm, query=3))
    assert all(part in shown for part in ("27.5", "kg", "cm"))


def test_without_a_query_a_plot_has_the_model_and_no_answer():
    shown = list_texts(plot(ONE, PETS, KINDS))
    assert "k = 1" in shown and "dog" in shown
    assert "query" not in shown and "?" not in shown
    assert palette.ACCENT in plot(KNNRegressor(2), PETS.kg, PETS.cm).svg  # The fitted curve.


def test_a_fitted_model_is_left_as_it_is():
    model = KNNClassifier(1).fit([[0, 0]], ["other"])
    assert plot(model, PETS, KINDS) == plot(ONE, PETS, KINDS)
    assert model.classes_.tolist() == ["other"] and not hasattr(ONE, "classes_")


@pytest.mark.parametrize(
    ("model", "features", "target"),
    [
        (knnviz.TreeClassifier(2), PETS, KINDS),
        (knnviz.LogisticRegression(), PETS, KINDS),
        (knnviz.TreeRegressor(1), PETS.kg, PETS.cm),
        (knnviz.LinearRegression(), PETS.kg, PETS.cm),
    ],
)
def test_plot_of_a_baseline_shows_its_prediction_and_title(model, features, target, tmp_path):
    query = [[22, 48]] if model.is_classifier else [22]
    picture = plot(model, features, target, query, title="Pets & <co>")
    expected = clone(model).fit(features, target).predict(query)[0]
    expected = expected if model.is_classifier else f"{expected:.4g}"
    assert f": {expected}" in list_texts(picture) and "Pets & <co>" in list_texts(picture)
    picture.save(tmp_path / "a.html")
    assert "<h1>Pets &amp; &lt;co&gt;</h1>" in (tmp_path / "a.html").read_text(encoding="utf-8")


def test_a_saved_plot_keeps_names_as_text(tmp_path):
    picture = plot(ONE, PETS, ["<b>кот", "<b>кот", "a&b", "a&b"])
    picture.save(tmp_path / "a.svg")
    assert (tmp_path / "a.svg").read_text(encoding="utf-8") == picture._repr_svg_()
    assert "<b>кот" in list_texts(picture) and "a&b" in list_texts(picture)
    with pytest.raises(ValueError, match=r"must end in \.svg"):
        picture.save(tmp_path / "a.png")


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda: plot(ONE, WIDE, LABELS), "2 features.*X has 4"),
        (lambda: plot(ONE, VALUES, LABELS), "2 features.*X has 1"),
        (lambda: plot(ONE, X, range(40)), "8 classes; y has 40"),
        (lambda: plot(ONE, np.zeros((5001, 2)), np.zeros(5001)), "5,000 points"),
        (lambda: plot(KNNClassifier(1, "hamming"), X, LABELS), "no Hamming"),
        (lambda: plot(KNNClassifier(1, "gower"), X, LABELS), "got 'gower'"),
        (lambda: plot(KNeighborsClassifier(p=11), X, LABELS), "p from 1 to 10"),
        (lambda: plot(KNeighborsClassifier(), PETS, KINDS), "more than the 4"),
        (lambda: plot(KNeighborsClassifier(), X, -LABELS), "sorts classes as text"),
        (lambda: plot(KNNClassifier(1, math.dist), X, LABELS), "cannot take a function"),
        (lambda: plot(knnviz.TreeClassifier(11), X, LABELS), "depth from 1 to 10"),
        (lambda: plot(ONE, X, LABELS, title=3), "title must be text"),
        (lambda: plot("knn", X, LABELS), "model must be"),
        (lambda: plot(ONE, X, LABELS, X[:2]), "one point; got 2"),
        (lambda: plot(ONE, X, LABELS, [1, 2, 3]), "3 features"),
        (lambda: plot(ONE, X, LABELS, [1, np.nan]), "missing"),
        (lambda: link(ONE, PETS, [1, 1, "1", "1"]), "class needs its own name.*'1' twice"),
        (lambda: link(ONE, PETS, ["", "", "a", "a"]), "class needs its own name"),
        (lambda: link(ONE, PETS.rename(columns={"kg": "k" * 201}), KINDS), "1 to 200"),
        (lambda: link(ONE, X, range(40)), "32 classes, not 40"),
        (lambda: link(ONE, np.eye(2, 201), [0, 1]), "200 features, not 201"),
        (lambda: link(ONE, RANDOM.randn(500, 2), np.zeros(500)), "500 rows are too much"),
        (lambda: link(ONE, np.zeros((20_000, 7)), np.zeros(20_000)), "too much for a link"),
        (lambda: link(ONE, X, LABELS, app="localhost:8501"), "starts with http"),
    ],
)
def test_what_the_app_cannot_hold_is_refused(action, message):
    with pytest.raises(ValueError, match=message):
        action()


def test_drawing_loads_on_first_use_and_needs_no_streamlit():
    code = (
        "import sys, knnviz; print({'pandas', 'knnviz.scene'} & set(sys.modules));"
        "knnviz.plot(knnviz.KNNRegressor(1), [1, 2], [3, 4]);"
        "print({'streamlit', 'sklearn'} & set(sys.modules), 'plot' in dir(knnviz))"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed.split() == ["set()", "set()", "True"]
