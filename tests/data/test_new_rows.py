"""A second file is matched to the training columns, predicted, scored and exported."""

import csv
import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.preprocessing import StandardScaler

from knnviz.analysis.curve import compute_predictions
from knnviz.analysis.new_rows import (
    MAX_LISTED_NEIGHBORS,
    build_schema,
    create_new_rows_fit,
    pair_with_labels,
    predict_new_rows,
)
from knnviz.analysis.scores import compute_class_scores
from knnviz.data.limits import MAX_FILE_ROWS, MAX_NEW_ROWS
from knnviz.data.new_rows import UNSEEN, read_new_rows
from knnviz.data.prepare import prepare_dataset
from knnviz.data.reading.table import ReadOptions, parse_table
from knnviz.export.predictions import export_new_rows_csv, export_validation_csv
from knnviz.scene import edits
from knnviz.scene.loading import from_dataset
from knnviz.scene.options import Source
from tests.scenes import generate_scene

PETS = "body mass,coat,pet\n4,short,cat\n5,long,cat\n30,short,dog\n25,long,dog\n"


def train_scene(text, target="pet", regression=False, k=1, **options):
    table = parse_table(text.encode(), ReadOptions(**options))
    features = [name for name in table.frame if name != target]
    data = prepare_dataset(table, features, target, regression, 20_000, 32).data
    return edits.set_model(from_dataset(data, Source(name="own"), on_board=False), k=k)


def read_rows(scene, text, file_columns=(), **options):
    return read_new_rows(text.encode(), ReadOptions(**options), build_schema(scene, file_columns))


def predict_rows(scene, text):
    fit, new_rows = create_new_rows_fit(scene), read_rows(scene, text)
    return fit, new_rows, predict_new_rows(fit, new_rows, lambda fraction: None)


def export_rows(scene, text):
    content = export_new_rows_csv(scene, *predict_rows(scene, text)[1:])
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"))))


def generate_frame(row_count, seed):
    rng = np.random.RandomState(seed)
    frame = pd.DataFrame(rng.randn(row_count, 3) * [1, 50, 0.1] + seed, columns=list("abc"))
    return frame.assign(y=(frame.a + rng.randn(row_count) > 0.5) * 1).round(6)


@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize("regression", [False, True])
def test_download_matches_scikit_learn_with_the_training_rows_scaling(regression, weights):
    training, new = generate_frame(200, 0), generate_frame(2_100, 1)
    scene = train_scene(training.to_csv(index=False), "y", regression, k=5)
    scene = edits.set_model(scene, weights=weights)
    header, *rows = export_rows(scene, new[["c", "a", "b"]].to_csv(index=False))
    actual = pd.DataFrame(rows, columns=header).drop(columns="note").astype(float)

    scaler = StandardScaler().fit(training[list("abc")])
    model = (KNeighborsRegressor if regression else KNeighborsClassifier)(weights=weights)
    model.fit(scaler.transform(training[list("abc")]), training.y)
    Q = scaler.transform(new[list("abc")])
    assert np.allclose(actual["predicted y"], model.predict(Q))
    assert np.array_equal(actual.filter(like="neighbor"), model.kneighbors(Q)[1] + 2)
    if not regression:
        assert np.allclose(actual.filter(like="vote proportion"), model.predict_proba(Q))


@pytest.mark.parametrize("settings", [{"ties": "first"}, {"ties": "nearest"}, {"threshold": 0.25}])
def test_predictions_equal_the_models_under_ties_and_a_threshold(settings):
    scene = train_scene(generate_frame(60, 0).round(0).to_csv(index=False), "y", k=4)
    scene = edits.set_validation(edits.set_model(scene, **settings), test_percent=20)
    fit, new_rows, result = predict_rows(scene, generate_frame(300, 1).round(0).to_csv(index=False))
    assert np.array_equal(result.predicted, fit.predict(new_rows.X))
    assert len(fit.rows) == 48 and np.isin(result.neighbors, fit.rows).all()


def test_a_large_k_lists_only_the_nearest_neighbors_and_reports_progress():
    scene = train_scene(generate_frame(500, 0).to_csv(index=False), "y", k=400)
    new_rows, fractions = read_rows(scene, generate_frame(1_000, 1).to_csv(index=False)), []
    result = predict_new_rows(create_new_rows_fit(scene), new_rows, fractions.append)
    assert result.neighbors.shape == (1_000, MAX_LISTED_NEIGHBORS)
    assert fractions == [0, 0.5, 1]


def test_a_row_that_is_the_query_still_trains():
    assert len(create_new_rows_fit(edits.query_row(train_scene(PETS), 0)).rows) == 4


@pytest.mark.parametrize(
    "text",
    [
        "coat,body mass\nlong,6\n",
        "COAT\tid\tBody_Mass\n Long \t7\t6\n",
        "coat;body.mass\nlong;6,0\n",
        "6,long\n",
        "6,long,cat\n",
        "@relation r\n@attribute coat {long}\n@attribute bodyMass real\n@data\nlong,6\n",
    ],
)
def test_columns_match_by_name_or_else_by_position(text):
    assert read_rows(train_scene(PETS), text).X.tolist() == [[6, 0]]


def test_one_row_of_known_categories_is_not_a_header():
    scene = train_scene("a,b,pet\nx,u,cat\ny,v,dog\n")
    assert read_rows(scene, "y,u\n").X.tolist() == [[1, 0]]


def test_a_name_may_omit_the_models_unit_but_not_change_it():
    scene = train_scene("mass (kg),pet\n4,cat\n30,dog\n")
    assert read_rows(scene, "mass\n6\n").X.tolist() == [[6]]
    with pytest.raises(ValueError, match=r'lacks the column "mass \(kg\)"'):
        read_rows(scene, "id,mass (lb)\n1,6\n")


def test_names_that_differ_only_by_case_are_not_confused():
    scene = train_scene("a,A,pet\n1,2,cat\n3,5,dog\n")
    assert read_rows(scene, "A,a\n7,8\n").X.tolist() == [[8, 7]]
    with pytest.raises(ValueError, match='lacks the column "A"'):
        read_rows(scene, "a,b\n7,8\n")


@pytest.mark.parametrize("file_columns", [(), ("column 1", "column 2", "column 3")])
def test_a_headerless_file_may_omit_a_leading_target(file_columns):
    scene = train_scene("cat,1,2\ndog,3,5\ncat,1,4\ndog,4,5\ncat,0,2\n", "column 1")
    assert read_rows(scene, "7,8\n", file_columns).X.tolist() == [[7, 8]]
    labeled = read_rows(scene, "dog,7,8\n", file_columns)
    assert (labeled.X.tolist(), labeled.y.tolist()) == ([[7, 8]], [1])
    with pytest.raises(ValueError, match="no header, and its column count of 4"):
        read_rows(scene, "7,8,9,1\n", file_columns)


def test_a_headerless_file_may_have_the_training_files_unused_columns():
    file_columns = ("id", "coat", "body mass", "pet")
    assert read_rows(train_scene(PETS), "17,long,6\n", file_columns).X.tolist() == [[6, 0]]


def test_dates_count_from_the_training_rows_origin():
    scene = train_scene("born,pet\n2020-01-01,cat\n2020-03-01,dog\n")
    assert read_rows(scene, "id,born\n1,2019-12-31\n2,11.01.2020\n").X.tolist() == [[-1], [10]]
    assert read_rows(scene, "id,born (days since 2020-01-01)\n1,7\n").X.tolist() == [[7]]
    assert not read_rows(scene, "id,born\n1,01/02/2020\n").is_complete.any()
    assert read_rows(scene, "id,born\n1,01/02/2020\n", day_first=True).X.tolist() == [[31]]


def test_the_training_rows_decide_each_columns_type():
    scene = train_scene("code,n,pet\n01,1,cat\n2,2,dog\n3+,3,dog\n", types={"code": "categories"})
    new_rows = read_rows(scene, "code,n\n01,7\n2.0,many\n4,lots\n")
    assert np.array_equal(new_rows.X, [[0, 7], [1, np.nan], [UNSEEN, np.nan]], equal_nan=True)
    assert new_rows.notes[1] == 'No prediction: "many" is not a valid value of n.'


def test_a_missing_category_is_predicted_only_if_the_training_rows_have_one():
    text = "body mass,coat\n6,?\n"
    assert not read_rows(train_scene(PETS), text).is_complete.any()
    assert read_rows(train_scene(PETS + "7,,cat\n"), text).is_complete.all()


def test_download_keeps_every_cell_and_escapes_formulas():
    text = (
        "id;note;body mass;coat;predicted pet\n"
        "007;=1+1;-4,50;SHORT;?\n"
        "008;'=2;;long;\n"
        "009;N/A;29;@curly;-\n"
    )
    assert export_rows(train_scene(PETS.replace("dog", "=dog")), text) == [
        [
            *("id", "note", "body mass", "coat", "predicted pet", "predicted pet (2)"),
            *("vote proportion =dog", "vote proportion cat", "neighbor 1 row", "note (2)"),
        ],
        ["007", "'=1+1", "-4,50", "SHORT", "?", "cat", "0", "1", "2", ""],
        ["008", "'=2", "", "long", "", "", "", "", "", "No prediction: body mass is missing."],
        [
            *("009", "N/A", "29", "'@curly", "-", "'=dog", "1", "0", "4"),
            'Unseen category "@curly" in coat.',
        ],
    ]


def test_an_unseen_label_is_a_mistake_and_a_missing_one_is_not_scored():
    text = "body mass,coat,pet\n4,short,Cat\n4,short,fox\n4,short,\n,short,dog\n30,short,dog\n"
    scene, predictions = pair_with_labels(*predict_rows(train_scene(PETS), text))
    scores = compute_class_scores(scene, predictions)
    assert scores.confusion.tolist() == [[1, 0, 0], [0, 1, 0], [1, 0, 0]]
    assert pair_with_labels(*predict_rows(train_scene(PETS), "body mass,coat\n4,long\n")) is None


@pytest.mark.parametrize("row_count", [MAX_NEW_ROWS + 1, 2 * MAX_FILE_ROWS])
def test_too_many_rows_are_refused(row_count):
    with pytest.raises(ValueError, match="limit of 100,000 new rows"):
        read_rows(train_scene(PETS), "body mass,coat\n" + "4,a\n" * row_count)


@pytest.mark.parametrize("scheme", ["leave-one-out", "folds", "split"])
def test_validation_export_has_the_screens_predictions(scheme):
    scene = edits.set_validation(generate_scene(), scheme=scheme, test_percent=10)
    scene = edits.set_second_model(replace(scene, target="row"), "bayes")
    frame = pd.read_csv(io.BytesIO(export_validation_csv(scene)))
    for index, name in enumerate(frame.filter(like="predicted")):
        result = compute_predictions(scene, index)
        assert frame["row (2)"].tolist() == (result.rows + 1).tolist()
        assert (frame[name] != frame["row"]).mean() == pytest.approx(result.error)
    assert index == 1 and ("fold" in frame) == (scheme == "folds")
