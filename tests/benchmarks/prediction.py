"""Fit and predict against scikit-learn: python -m tests.benchmarks.prediction [TABLE ...]

Each TABLE is a file, whose numeric columns are the features. Both sides may use every core.
"""

import statistics
import sys
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.model_selection import KFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import scale

from knnviz import KNNClassifier, error_curve, read_table, select_features
from tests.benchmarks.timing import format_ms, measure_seconds, print_header, print_row

PEERS = "Against n_jobs=-1", "Against the faster n_jobs"


def compare_predictions(name, points, metric="euclidean", k=5):
    """Print and return the speedups over `n_jobs=-1`, and over the faster of that and 1."""
    rng = np.random.RandomState(0)
    points = points[rng.permutation(len(points))]
    query_count = min(10_000, len(points) // 5)
    X, Q = points[query_count:], points[:query_count]
    y = rng.randint(0, 3, len(X))
    peers = [KNeighborsClassifier(k, metric=metric, n_jobs=jobs) for jobs in (1, -1)]
    own_seconds, *peer_seconds = (
        measure_seconds(lambda model=model: model.fit(X, y).predict(Q))
        for model in (KNNClassifier(k, metric), *peers)
    )
    size, speedups = (
        f"{len(X):,} x {X.shape[1]}",
        (peer_seconds[1] / own_seconds, min(peer_seconds) / own_seconds),
    )
    print_row(
        name, size, metric, k, format_ms(own_seconds), *(f"{ratio:.2f}x" for ratio in speedups)
    )
    return speedups


def iter_real_tables(paths):
    yield "digits", load_digits().data
    yield "breast cancer", load_breast_cancer().data
    for path in paths:
        yield Path(path).stem, read_table(path).select_dtypes("number").dropna().to_numpy(float)


def benchmark_predictions(paths):
    print_header("Data", "Size", "Metric", "k", "knnviz", *PEERS)
    rng = np.random.RandomState(0)
    KNNClassifier().fit(rng.randn(5000, 2), np.zeros(5000)).kneighbors()  # Imports SciPy.
    ratios = [
        compare_predictions("ratings", rng.randint(1, 8, (60_000, 3)).astype(float)),
        *(compare_predictions("Gaussian", rng.randn(60_000, width)) for width in (2, 6, 12, 64)),
        compare_predictions("Gaussian", rng.randn(60_000, 3), k=50),
        compare_predictions("Gaussian", rng.randn(25_000, 20), "manhattan"),
    ]
    for name, points in iter_real_tables(paths):
        for metric in ("euclidean", "manhattan"):
            ratios.append(compare_predictions(name, points, metric))
            ratios.append(compare_predictions(f"{name}, standardized", scale(points), metric))
    for peer, speedups in zip(PEERS, zip(*ratios, strict=True), strict=True):
        print(f"{peer}: least {min(speedups):.2f}x, median {statistics.median(speedups):.2f}x")


def benchmark_curves():
    print_header("Leave-one-out curve, 20,000 x 30", "Time", "Multiple of Euclidean")
    rng = np.random.RandomState(0)
    X = rng.randn(20_000, 30)
    y = X[:, 0] + rng.randn(len(X)) > 0
    mixed = np.column_stack([np.digitize(X[:, :10], [-1, 0, 1]), X[:, 10:]])
    cases = {
        "Euclidean": (KNNClassifier(), X),
        "Manhattan": (KNNClassifier(metric="manhattan"), X),
        "Gower, all numeric": (KNNClassifier(metric="gower"), X),
        "Gower, 10 categorical": (KNNClassifier(5, "gower", categorical=np.arange(30) < 10), mixed),
    }
    times = {
        name: measure_seconds(partial(error_curve, *case, y), 2) for name, case in cases.items()
    }
    for name, seconds in times.items():
        print_row(name, format_ms(seconds), f"{seconds / times['Euclidean']:.1f}")


def benchmark_selection():
    """The peer can't select all 20 features, so it stops one subset short of our 210."""
    print_header("Forward selection, 5,000 x 20, 5 folds", "knnviz", "scikit-learn", "Speedup")
    rng = np.random.RandomState(0)
    X = rng.randn(5000, 20)
    y = X[:, :6].sum(axis=1) + rng.randn(len(X)) > 0
    own_seconds = measure_seconds(partial(select_features, KNNClassifier(), X, y, KFold(5)))
    for jobs in (1, -1):
        selector = SequentialFeatureSelector(
            KNeighborsClassifier(), n_features_to_select=19, cv=KFold(5), n_jobs=jobs
        )
        peer = measure_seconds(partial(selector.fit, X, y))
        print_row(
            f"n_jobs={jobs}", format_ms(own_seconds), format_ms(peer), f"{peer / own_seconds:.1f}x"
        )


if __name__ == "__main__":
    benchmark_predictions(sys.argv[1:])
    benchmark_curves()
    benchmark_selection()
