"""scikit-learn's models inside our tools."""

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.model_selection import LeaveOneOut, PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor, RadiusNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from knnviz import error_curve

RANDOM = np.random.RandomState(0)
X, VALUES = RANDOM.randn(24, 3), RANDOM.randn(24)
LABELS = RANDOM.choice([10, 2, -1], 24)  # With three classes, many votes are tied.
FOLDS = np.arange(24) % 3


def compute_sklearn_curve(model, X, y, ks, splitter):
    def compute_error(predicted):
        is_classifier = isinstance(model, KNeighborsClassifier)
        return np.mean(predicted != y) if is_classifier else np.mean((predicted - y) ** 2) ** 0.5

    models = [clone(model).set_params(n_neighbors=k) for k in ks]
    return [
        [
            compute_error(at_k.fit(X, y).predict(X)),
            compute_error(cross_val_predict(at_k, X, y, cv=splitter)),
        ]
        for at_k in models
    ]


@pytest.mark.filterwarnings("ignore:Parameter p is found")
@pytest.mark.parametrize(
    ("kind", "y"), [(KNeighborsClassifier, LABELS), (KNeighborsRegressor, VALUES)]
)
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"weights": None},
        {"weights": "distance", "algorithm": "ball_tree"},
        *({"p": p} for p in (1, 3, np.inf)),
        {"metric_params": {"p": 4}},
        *({"metric": name, "p": 3} for name in ("l1", "l2", "cityblock", "infinity")),
        *({"metric": name} for name in ("euclidean", "manhattan", "chebyshev", "cosine")),
    ],
    ids=str,
)
def test_the_curve_agrees_with_their_own_predictions(kind, y, settings):
    model = kind(**settings)
    expected = compute_sklearn_curve(model, X, y, range(1, 5), PredefinedSplit(FOLDS))
    np.testing.assert_allclose(error_curve(model, X, y, 4, FOLDS), expected)
    assert not hasattr(model, "n_samples_fit_")


def test_a_fitted_model_and_leave_one_out():
    model = KNeighborsClassifier().fit(X, LABELS)
    expected = compute_sklearn_curve(model, X, LABELS, (1, 2), LeaveOneOut())
    np.testing.assert_allclose(error_curve(model, X, LABELS, 2), expected)


def test_a_function_as_the_metric_is_carried_over():
    model = KNeighborsRegressor(metric=lambda a, b: np.abs(a - b) @ [1, 5, 0.2])
    expected = compute_sklearn_curve(model, X, VALUES, (1, 2), PredefinedSplit(FOLDS))
    np.testing.assert_allclose(error_curve(model, X, VALUES, 2, FOLDS), expected)


def test_hamming_as_a_proportion_or_a_count_gives_the_same_weights():
    bits, y = np.tri(4, 7, dtype=int)[:, ::-1], VALUES[:4]
    model = KNeighborsRegressor(metric="hamming", weights="distance")
    expected = compute_sklearn_curve(model, bits, y, [3], LeaveOneOut())
    np.testing.assert_allclose(error_curve(model, bits, y).loc[[3]], expected)


class Custom(KNeighborsClassifier):
    pass


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (KNeighborsClassifier(weights=np.exp), "function as weights"),
        (KNeighborsClassifier(metric="precomputed"), "'precomputed' cannot be carried over"),
        (KNeighborsClassifier(metric="mahalanobis"), "'mahalanobis' cannot be carried over"),
        (KNeighborsClassifier(metric_params={"w": [1, 2, 3]}), "metric_params.*got w"),
        (KNeighborsClassifier(p=0.5), "p must"),
        (RadiusNeighborsClassifier(), "got RadiusNeighborsClassifier"),
        (KNeighborsClassifier(metric=max, metric_params={"p": 3}), "metric_params.*got p"),
        (KNeighborsClassifier, r"write KNeighborsClassifier\(\)"),
        (Custom(), "got Custom"),
        (make_pipeline(StandardScaler(), KNeighborsClassifier()), 'got Pipeline.*scale="standard"'),
    ],
)
def test_what_cannot_be_carried_over_is_refused(model, message):
    with pytest.raises(ValueError, match=message):
        error_curve(model, X, LABELS)
