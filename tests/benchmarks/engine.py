"""The Python API against scikit-learn: python -m tests.benchmarks.engine [PART ...]"""

import sys
from functools import partial

import numpy as np
from sklearn import linear_model
from sklearn.datasets import make_moons
from sklearn.model_selection import validation_curve
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from knnviz import (
    KNNClassifier,
    KNNRegressor,
    LinearRegression,
    LogisticRegression,
    TreeClassifier,
    TreeRegressor,
    decision_regions,
    error_curve,
)
from knnviz.fast.raster.fields import compute_regression_surface
from knnviz.fast.raster.grid import Grid
from tests.benchmarks.timing import (
    format_ms,
    measure_peak_megabytes,
    measure_seconds,
    print_header,
    print_row,
)

GRID = Grid((-2, 3), (-2.25, 2.75), 512)


def compare_times(name, own_work, peer_work, target):
    own_seconds, peer_seconds = measure_seconds(own_work), measure_seconds(peer_work)
    memory = f"{measure_peak_megabytes(own_work):.0f} MB"
    print_row(
        name,
        format_ms(own_seconds),
        format_ms(peer_seconds),
        f"{peer_seconds / own_seconds:.{0 if peer_seconds > 10 * own_seconds else 1}f}x",
        f"{target}x",
        memory,
    )


def compare_curves(name, model, peer, X, y, target):
    ks = {"param_name": "n_neighbors", "param_range": range(1, 51)}
    peer_work = partial(validation_curve, peer, X, y, cv=5, **ks)
    compare_times(name, partial(error_curve, model, X, y, 50, 5), peer_work, target)


def benchmark_pictures():
    pixels, rng = GRID.compute_all_points(), np.random.RandomState(0)
    for n, target in ((200, 50), (2000, 10)):
        X, y = make_moons(n, noise=0.25, random_state=0)
        own_work = partial(decision_regions, KNNClassifier(15).fit(X, y), GRID.xlim, GRID.ylim)
        peer_work = partial(KNeighborsClassifier(15).fit(X, y).predict, pixels)
        compare_times(f"Regions, moons, n={n:,}, k=15", own_work, peer_work, target)

    X, y = make_moons(200, noise=0.25, random_state=0)
    values = np.sin(2 * X[:, 0]) + X[:, 1] + rng.randn(200) / 5
    own_work = partial(compute_regression_surface, KNNRegressor(15).fit(X, values), GRID)
    peer_work = partial(KNeighborsRegressor(15).fit(X, values).predict, pixels)
    compare_times("Regression surface, n=200, k=15", own_work, peer_work, 5)


def benchmark_curves():
    rng, (X, y) = np.random.RandomState(0), make_moons(200, noise=0.25, random_state=0)
    values = np.sin(2 * X[:, 0]) + X[:, 1] + rng.randn(200) / 5
    compare_curves("Curve, n=200", KNNClassifier(), KNeighborsClassifier(), X, y, 50)
    compare_curves("Regression curve, n=200", KNNRegressor(), KNeighborsRegressor(), X, values, 50)

    for columns, metric in ((2, "euclidean"), (30, "euclidean"), (22, "hamming")):
        X = rng.randn(10_000, columns)
        y = X[:, 0] + X[:, 1] + rng.randn(10_000) > 0
        X = np.digitize(X, [-1, 0, 1]) if metric == "hamming" else X
        models = KNNClassifier(metric=metric), KNeighborsClassifier(metric=metric)
        compare_curves(f"Curve, n=10,000, {columns} columns, {metric}", *models, X, y, 10)


def benchmark_baselines():
    rng = np.random.RandomState(0)
    for rows, columns, classes in ((120, 2, 2), (5_000, 2, 8), (100_000, 10, 3)):
        X = rng.randn(rows, columns)
        scores = X @ rng.randn(columns, classes) + rng.randn(rows, classes)
        values, labels = scores[:, 0], scores.argmax(axis=1)
        for model, peer, y in (
            (LinearRegression(), linear_model.LinearRegression(), values),
            (LogisticRegression(), linear_model.LogisticRegression(), labels),
            (TreeClassifier(3), DecisionTreeClassifier(max_depth=3), labels),
            (TreeClassifier(10), DecisionTreeClassifier(max_depth=10), labels),
            (TreeRegressor(3), DecisionTreeRegressor(max_depth=3), values),
        ):
            name = f"{model}, {rows:,} rows, {columns} columns"
            name += f", {classes} classes" if model.is_classifier else ""
            compare_times(f"Fit, {name}", partial(model.fit, X, y), partial(peer.fit, X, y), 1)
            compare_times(
                f"Predict, {name}", partial(model.predict, X), partial(peer.predict, X), 1
            )


PARTS = {
    "pictures": benchmark_pictures,
    "curves": benchmark_curves,
    "baselines": benchmark_baselines,
}

if __name__ == "__main__":
    print_header("Work", "knnviz", "scikit-learn", "Ratio", "Target", "Extra memory")
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
