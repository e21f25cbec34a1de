"""Scores, thresholds and splitters, compared with scikit-learn on tie-free data."""

import numpy as np
import pytest
from sklearn import metrics, model_selection
from sklearn.neighbors import KNeighborsClassifier

from knnviz import KNNClassifier, KNNRegressor, compute_score_curve, error_curve
from knnviz.core.scores import SCORINGS, compute_roc_curve
from knnviz.estimators.regions import compute_regions
from knnviz.fast.raster.fields import compute_winning_proportion
from knnviz.fast.raster.grid import Grid

rng = np.random.default_rng(0)
X = rng.normal(size=(90, 2))
y = np.where(X[:, 0] + rng.normal(size=90) > 1, "good", "plain")
y3 = np.where(X[:, 1] > 0.8, "other", y)
SPLITTER = model_selection.StratifiedKFold(4, shuffle=True, random_state=0)


def compute_expected_score(scoring, actual, predicted, proportions, positive):
    if scoring == "roc_auc":
        return metrics.roc_auc_score(actual == positive, proportions)
    if scoring.endswith("accuracy"):
        return getattr(metrics, f"{scoring}_score")(actual, predicted)
    formula = getattr(metrics, f"{scoring}_score")
    return formula(actual == positive, predicted == positive, zero_division=0)


@pytest.mark.parametrize("scoring", SCORINGS)
@pytest.mark.parametrize(("labels", "weights"), [(y, "uniform"), (y3, "distance")])
def test_score_curve_matches_scikit_learn(scoring, labels, weights):
    model = KNeighborsClassifier(weights=weights)
    curve = compute_score_curve(model, X, labels, scoring, 60, SPLITTER, pos_label="good")
    for k in (1, 4, 60):
        model.set_params(n_neighbors=k).fit(X, labels)
        held_out = model_selection.cross_val_predict(
            model, X, labels, cv=SPLITTER, method="predict_proba"
        )
        for name, proportions in (("validation", held_out), ("training", model.predict_proba(X))):
            predicted = model.classes_[proportions.argmax(axis=1)]
            expected = compute_expected_score(scoring, labels, predicted, proportions[:, 0], "good")
            assert curve[name][k] == pytest.approx(expected)


def test_roc_curve_matches_scikit_learn():
    proportions = KNeighborsClassifier(7).fit(X, y).predict_proba(X)[:, 0]
    expected = metrics.roc_curve(y == "good", proportions, drop_intermediate=False)
    np.testing.assert_allclose(compute_roc_curve(y == "good", proportions), expected)


@pytest.mark.parametrize("pos_label", ["good", None])
@pytest.mark.parametrize("threshold", [0, 0.25, 0.5, 1])
def test_threshold_matches_scikit_learn(threshold, pos_label):
    model = KNNClassifier(8, threshold=threshold, pos_label=pos_label)
    reference = model_selection.FixedThresholdClassifier(
        KNeighborsClassifier(8), threshold=float(threshold), pos_label=pos_label
    )
    assert (model.fit(X, y).predict(X + 0.1) == reference.fit(X, y).predict(X + 0.1)).all()
    predicted = model_selection.cross_val_predict(reference, X, y, cv=SPLITTER)
    assert error_curve(model, X, y, 8, SPLITTER).validation[8] == np.mean(predicted != y)
    expected = metrics.f1_score(y, predicted, pos_label=pos_label or "plain")
    assert compute_score_curve(model, X, y, "f1", 8, SPLITTER).validation[8] == pytest.approx(
        expected
    )


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine"])
@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize(("k", "threshold"), [(1, 0.3), (4, 0.5), (10, 0.3), (5, 1), (3, 0)])
def test_threshold_raster_equals_predictions(metric, weights, k, threshold):
    grid = Grid((-2, 2), (-2, 2), 100)
    pixels = grid.compute_all_points()
    for points in (X, X.round()):  # The rounded points have duplicates.
        model = KNNClassifier(k, metric, weights=weights, threshold=threshold, pos_label="good")
        expected, _ = model.fit(points, y).compute_votes(pixels)
        winners, tied = compute_regions(model, grid)
        assert (winners.ravel() == expected).all()
        assert not tied.any()
        proportions = model.predict_proba(pixels)[np.arange(len(pixels)), expected]
        np.testing.assert_allclose(compute_winning_proportion(model, grid).ravel(), proportions)


def test_leave_one_out_splitter_equals_default():
    curve = error_curve(KNNClassifier(), X, y, 9, model_selection.LeaveOneOut())
    assert curve.equals(error_curve(KNNClassifier(), X, y, 9))


@pytest.mark.parametrize(
    ("folds", "message"),
    [
        (model_selection.RepeatedKFold(random_state=0), "RepeatedKFold holds out some rows more"),
        (model_selection.TimeSeriesSplit(), "does not train on exactly"),
        (model_selection.ShuffleSplit(1, test_size=30), "never holds out 60 of the 90 rows"),
        (model_selection.KFold, r"write KFold\(\)"),
        ("five", "folds must be None"),
    ],
)
def test_invalid_splitter_is_rejected(folds, message):
    with pytest.raises(ValueError, match=message):
        error_curve(KNNClassifier(), X, y, folds=folds)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: KNNClassifier(threshold=25), "from 0 to 1, or None; got 25"),
        (lambda: KNNClassifier(threshold=np.nan), "got nan"),
        (lambda: KNNClassifier(threshold="0.2"), "got '0.2'"),
        (lambda: KNNClassifier(threshold=0.2).fit(X, y3), "exactly 2 classes; y has 3"),
        (lambda: KNNClassifier().fit(X, y3).set_params(threshold=0.2).predict(X), "y has 3"),
        (lambda: KNNClassifier(pos_label=1).fit(X, y), r"\('good', 'plain'\); got 1"),
        (lambda: compute_score_curve(KNNClassifier(), X, y, "auc"), "scoring must be one of"),
        (lambda: compute_score_curve(KNNClassifier(), X, y3, "f1"), "or a pos_label"),
        (lambda: compute_score_curve(KNNRegressor(), X, X[:, 0], "f1"), "must be a classifier"),
    ],
)
def test_invalid_parameter_is_rejected(call, message):
    with pytest.raises(ValueError, match=message):
        call()
