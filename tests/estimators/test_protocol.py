"""Our models inside scikit-learn's tools."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from sklearn.base import clone
from sklearn.datasets import make_moons
from sklearn.inspection import DecisionBoundaryDisplay
from sklearn.metrics import r2_score
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from knnviz import KNNClassifier, KNNRegressor, decision_regions
from tests.server import ROOT

NOT_MET = {
    "check_do_not_raise_errors_in_init_or_set_params": "A bad setting is refused at once.",
    "check_fit1d": "A flat list is one feature.",
    "check_fit2d_predict1d": "A flat query is one row, if the model has several features.",
    "check_dtype_object": "A cell that is no number raises ValueError, and not TypeError.",
    "check_estimators_unfitted": "It raises ValueError. NotFittedError is scikit-learn's class.",
    "check_supervised_y_2d": "A one-column y is taken without scikit-learn's warning class.",
}
NOT_MET_BY_NEAREST = {
    "check_classifiers_train": "A tied vote goes to the nearest class, and not to the first share."
}
NOT_RUN = {"check_array_api_input": "scikit-learn skips it unless SCIPY_ARRAY_API is set."}

X, LABELS = make_moons(90, noise=0.3, random_state=0)
NAMES = np.array(["up", "down"])[LABELS]
PAIRS = [
    (KNNClassifier(4, ties="first"), KNeighborsClassifier(4), LABELS),
    (KNNClassifier(4, ties="first"), KNeighborsClassifier(4), NAMES),
    (KNNRegressor(4), KNeighborsRegressor(4), X[:, 0] * X[:, 1]),
]
pairs = pytest.mark.parametrize(("ours", "reference", "y"), PAIRS)
tables = pytest.mark.parametrize("X", [X, pd.DataFrame(X, columns=["a", "b"])])


@pytest.mark.filterwarnings("ignore::UserWarning:sklearn")
@pytest.mark.parametrize(
    ("model", "not_met"),
    [
        (KNNClassifier(), NOT_MET | NOT_MET_BY_NEAREST),
        (KNNClassifier(ties="first"), NOT_MET),
        (KNNRegressor(), NOT_MET),
    ],
)
def test_check_estimator_passes_all_but_the_listed_checks(model, not_met):
    results = check_estimator(model, expected_failed_checks=not_met, on_skip=None)

    def list_checks(status):
        return {result["check_name"] for result in results if result["status"] == status}

    assert list_checks("xfail") == set(not_met)
    assert list_checks("skipped") <= set(NOT_RUN)
    assert len(list_checks("passed")) > 30


def test_the_manual_lists_the_same_checks():
    page = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    assert [
        name for name in NOT_MET | NOT_MET_BY_NEAREST | NOT_RUN if f"`{name}`" not in page
    ] == []


@pairs
@tables
@pytest.mark.parametrize("has_own_scorer", [False, True])
def test_a_pipeline_is_cross_validated_as_in_sklearn(ours, reference, X, y, has_own_scorer):
    scorer = "roc_auc" if ours.is_classifier else "neg_mean_squared_error"
    scoring = scorer if has_own_scorer else None
    scores = [
        cross_val_score(make_pipeline(StandardScaler(), model), X, y, scoring=scoring)
        for model in (ours, reference)
    ]
    np.testing.assert_allclose(*scores, equal_nan=False)


@pairs
@tables
def test_a_grid_search_matches_sklearn(ours, reference, X, y):
    ks, weights = np.arange(1, 8), ["uniform", "distance"]
    results = GridSearchCV(ours, {"k": ks, "weights": weights}).fit(X, y)
    expected = GridSearchCV(reference, {"n_neighbors": ks, "weights": weights}).fit(X, y)
    scores = [search.cv_results_["mean_test_score"] for search in (results, expected)]
    np.testing.assert_allclose(*scores, equal_nan=False)
    assert results.best_params_["k"] == expected.best_params_["n_neighbors"]
    assert results.score(X, y) == pytest.approx(expected.score(X, y))


@pairs
@tables
@pytest.mark.parametrize("method", ["auto", "predict"])
def test_the_boundary_display_matches_sklearn(ours, reference, X, y, method):
    options = {"grid_resolution": 20, "response_method": method, "ax": Figure().subplots()}
    shown = [
        DecisionBoundaryDisplay.from_estimator(clone(model).fit(X, y), X, **options).response
        for model in (ours, reference)
    ]
    np.testing.assert_allclose(*shown)


def test_a_clone_has_the_settings_and_not_the_fit():
    model = KNNClassifier(3, "gower", ties="first", categorical=[False, True]).fit(X, LABELS)
    assert clone(model).get_params() == {
        "k": 3,
        "metric": "gower",
        "p": 2,
        "weights": "uniform",
        "scale": "none",
        "ties": "first",
        "categorical": [False, True],
        "threshold": None,
        "pos_label": None,
    }
    assert not hasattr(clone(model), "classes_")


def test_category_flags_may_be_an_array():
    model = KNNRegressor(2, "gower", categorical=np.array([False, True]))
    distances, _ = clone(model).fit([[0, 1], [4, 9]], [0, 1]).kneighbors([[0, 2]])
    assert distances.tolist() == [[0.5, 1]]


def test_a_new_k_needs_no_new_fit_but_a_new_metric_does():
    model = KNNRegressor(1).fit([0, 1, 9], [10, 20, 90])
    assert model.set_params(k=2).predict([0]).tolist() == [15]
    with pytest.raises(ValueError, match="not fitted"):
        model.set_params(p=3, metric="minkowski").predict([0])


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"n_neighbors": 3}, "one of k, .*n_neighbors"), ({"k": 3, "weights": "x"}, "weights must")],
)
def test_bad_settings_change_nothing(settings, message):
    model = KNNClassifier()
    with pytest.raises(ValueError, match=message):
        model.set_params(**settings)
    assert model.get_params() == KNNClassifier().get_params()


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "hamming"])
def test_regions_refuse_a_k_that_was_raised_above_the_rows(metric):
    model = KNNClassifier(3, metric).fit(X[:10], LABELS[:10]).set_params(k=50)
    with pytest.raises(ValueError, match="k = 50 is more than the 10 training rows"):
        decision_regions(model, (-2, 2), (-2, 2), 32)


def test_only_a_data_frame_gives_feature_names():
    model = KNNClassifier().fit(pd.DataFrame(X, columns=["a", "b"]), LABELS)
    assert model.feature_names_in_.tolist() == ["a", "b"]
    assert not hasattr(model.fit(X, LABELS), "feature_names_in_")


@pytest.mark.filterwarnings("ignore:R.2 score is not well-defined")
@pytest.mark.parametrize("y", [[1, 4], [9, 0], [2, 2], [3, 3], [5]])
def test_r_squared_has_their_special_cases(y):
    score = KNNRegressor(1).fit([0], [2]).score(range(len(y)), y)
    np.testing.assert_allclose(score, r2_score(y, [2] * len(y)))


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [([0, 1], ["a"], "y has 1"), ([0], [None], "missing"), ([], [], "empty"), ([0], [1], "text")],
)
def test_a_score_refuses_bad_labels(X, y, message):
    with pytest.raises(ValueError, match=message):
        KNNClassifier(1).fit([0, 1], ["0", "1"]).score(X, y)


def test_the_models_work_where_scikit_learn_is_missing():
    code = (
        "import sys; sys.modules['sklearn'] = None; from knnviz import KNNClassifier;"
        "print(KNNClassifier().set_params(k=1).fit([0, 9], [0, 1]).score([1, 2], [0, 1]))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "0.5"
