from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from knnviz.analysis import cache
from knnviz.analysis.curve import compute_curve, compute_predictions, get_validation_rows
from knnviz.analysis.fit import create_displayed_fit
from knnviz.analysis.prediction import predict_query
from knnviz.analysis.scores import compute_class_scores, compute_regression_scores
from knnviz.scene import edits
from knnviz.scene.options import Validation
from knnviz.scene.points import TEST
from tests.scenes import generate_scene

SCHEMES = Validation.get_limits("scheme")


def create_validation_scene(scheme, name="blobs"):
    scene = edits.set_model(
        generate_scene(name, noise=0.9, size=60), k=4, scale="standard", ties="first"
    )
    return edits.set_validation(scene, scheme=scheme, test_percent=20)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_both_models_match_scikit_learn_on_the_same_folds(scheme):
    scene = edits.set_second_model(create_validation_scene(scheme), "bayes")
    rows, folds = get_validation_rows(scene)
    X, y = scene.points.X[rows], scene.points.y[rows]
    knn = make_pipeline(StandardScaler(), KNeighborsClassifier(4))
    for index, oracle in enumerate([knn, GaussianNB()]):
        if scheme == "split":
            expected = oracle.fit(X[folds < 0], y[folds < 0]).predict(X[folds == 0])
        else:
            cv = PredefinedSplit(rows if folds is None else folds)
            expected = cross_val_predict(oracle, X, y, cv=cv)
        assert compute_predictions(scene, index).predicted.tolist() == expected.tolist()
    assert compute_curve(scene).validation[3] == compute_predictions(scene).error


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("kind", ["validation", "training"])
@pytest.mark.parametrize("name", ["blobs", "hills"])
def test_query_row_prediction_matches_scored_prediction(scheme, kind, name):
    scene = edits.set_view(create_validation_scene(scheme, name), rings=kind)
    scored = compute_predictions(scene, 0, kind)
    query_scenes = [edits.query_point(scene, scene.points.ids[row]) for row in scored.rows]
    assert [
        predict_query(create_displayed_fit(query_scene)).prediction for query_scene in query_scenes
    ] == pytest.approx(scored.predicted)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_test_set_affects_only_test_score(scheme):
    scene = create_validation_scene(scheme)
    is_test = scene.points.roles == TEST
    moved = replace(scene.points, features=np.where(is_test[:, None], 5.0, scene.points.X))
    other = replace(scene, points=moved)
    assert (compute_curve(other).validation == compute_curve(scene).validation).all()
    assert (compute_curve(other).training == compute_curve(scene).training).all()
    assert (
        predict_query(create_displayed_fit(other)).distances
        == predict_query(create_displayed_fit(scene)).distances
    ).all()
    assert compute_predictions(scene, 0, "test").rows.tolist() == np.flatnonzero(is_test).tolist()


def test_scores_match_scikit_learn():
    scene = create_validation_scene("folds")
    result = compute_predictions(scene)
    scores, pair = compute_class_scores(scene, result), (result.actual, result.predicted)
    assert (scores.confusion == metrics.confusion_matrix(*pair)).all()
    assert scores.precision == pytest.approx(metrics.precision_score(*pair, average=None))
    assert scores.recall == pytest.approx(metrics.recall_score(*pair, average=None))
    result = compute_predictions(create_validation_scene("folds", "wave"))
    scores, pair = compute_regression_scores(result), (result.actual, result.predicted)
    assert scores.mae == pytest.approx(metrics.mean_absolute_error(*pair))
    assert scores.r_squared == pytest.approx(metrics.r2_score(*pair))


def test_cache_evicts_least_recently_used():
    computed_keys = []
    for key in (0, 1, 2, 2, 0):
        size = cache.MAX_BYTES * 2 // 5
        cache.get_or_compute(
            ("test", key),
            lambda key=key, size=size: computed_keys.append(key) or np.zeros(size, bool),
        )
    assert computed_keys == [0, 1, 2, 0]
