import csv
import io
import re
import tracemalloc
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from knnviz import read_table
from knnviz.analysis.curve import compute_curve, compute_predictions
from knnviz.data.dataset import Column, Dataset
from knnviz.data.reading.escaping import escape_cell, unescape_cell
from knnviz.data.suggest import suggest_features
from knnviz.export.script import generate_data
from knnviz.export.tables import export_curve_csv, export_points_csv
from knnviz.scene import edits
from knnviz.scene.loading import from_dataset
from knnviz.scene.options import Source
from tests.scenes import generate_scene


def read_columns(content):
    header, *rows = csv.reader(io.StringIO(content.decode("utf-8-sig")))
    return dict(zip(header, np.array(rows, float).T.tolist(), strict=True))


def test_the_points_read_back_and_hold_no_live_formula():
    scene = edits.set_validation(edits.rename_class(generate_scene(), 0, "=cmd()"), scheme="folds")
    frame = read_table(export_points_csv(scene))
    assert (frame[["x", "y"]].to_numpy() == scene.points.X).all()
    assert set(frame["class"]) == {"=cmd()", "B"}
    assert b",'=cmd()" in export_points_csv(scene) and b",=" not in export_points_csv(scene)
    assert frame["set"].tolist() == [f"fold {fold + 1}" for fold in scene.points.folds]


@pytest.mark.parametrize(
    "labels",
    [
        ("+", "-"),
        ("-", "1"),
        ("'+", "+"),
        ("?", "null"),
        ("@a", "a;=b"),
        ("'?", "it's"),
        ("++", "--"),
    ],
)
def test_labels_and_names_round_trip(labels):
    columns = (Column("-x"), Column("=y", labels))
    X = np.column_stack([np.arange(6.0) + 0.5, np.arange(6) % 2])
    data = Dataset(columns, X, "+t", X[:, 1], labels)
    content = export_points_csv(from_dataset(data, Source(name="own"), on_board=False))
    expected = {"-x": X[:, 0].tolist(), "=y": [*labels] * 3, "+t": [*labels] * 3}
    assert read_table(content).to_dict("list") == expected
    assert not re.search(r"(^|[,;\n])\"?[-+=@]", content.decode("utf-8-sig"))


@given(st.text("'\"+-=@;? \t\nanul1", max_size=8))
def test_escaping_is_reversible(text):
    assert unescape_cell(escape_cell(text)) == text


def test_the_exported_folds_are_no_default_feature():
    frame = read_table(export_points_csv(edits.set_validation(generate_scene(), scheme="folds")))
    assert suggest_features(frame, "class") == ["x", "y"]


def test_the_curve_holds_each_fold():
    scene = edits.set_validation(generate_scene(), scheme="folds")
    columns = read_columns(export_curve_csv(scene))
    assert columns["validation"] == compute_curve(scene).validation.tolist()
    assert columns["fold 5"] == compute_curve(scene).by_fold[4].tolist()


def test_the_curve_holds_both_models():
    scene = edits.set_model(edits.set_second_model(generate_scene(), "knn"), 1, metric="manhattan")
    columns = read_columns(export_curve_csv(scene))
    assert columns["model 1 (Euclidean): validation"] == compute_curve(scene, 0).validation.tolist()
    assert columns["model 2 (Manhattan): validation"] == compute_curve(scene, 1).validation.tolist()
    scene = edits.set_second_model(generate_scene(), "bayes")
    errors = read_columns(export_curve_csv(scene))["model 2 (Naive Bayes): validation"]
    assert set(errors) == {compute_predictions(scene, 1).error}


@pytest.mark.parametrize("export", [export_points_csv, generate_data])
def test_a_wide_table_is_written_a_row_at_a_time(export):
    X = np.random.RandomState(0).randint(0, 100, (1000, 200)) * 1.0
    data = Dataset(
        tuple(Column(f"x{index}") for index in range(200)), X, "t", X[:, 0] % 2, ("a", "b")
    )
    scene = from_dataset(data, Source(name="own"), on_board=False)
    pauses = []
    with mock.patch(f"{export.__module__}.yield_to_scheduler", lambda: pauses.append(None)):
        tracemalloc.start()
        size, peak = len(export(scene)), tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < 3 * size
    assert len(pauses) >= len(X)
