"""A k-nearest-neighbors playground, and the small library behind it."""

# These need pandas or the drawing code, which are slow to import.
__lazy_modules__ = ["knnviz.data.reading.table", "knnviz.notebook.display"]

from knnviz.data.reading.table import read_table
from knnviz.estimators.baselines import (
    LinearRegression,
    LogisticRegression,
    TreeClassifier,
    TreeRegressor,
)
from knnviz.estimators.curve import compute_score_curve, error_curve
from knnviz.estimators.distance import distance
from knnviz.estimators.feature_selection import select_features
from knnviz.estimators.models import KNNClassifier, KNNRegressor
from knnviz.estimators.regions import decision_regions
from knnviz.notebook.display import link, plot

__all__ = [
    "KNNClassifier",
    "KNNRegressor",
    "LinearRegression",
    "LogisticRegression",
    "TreeClassifier",
    "TreeRegressor",
    "compute_score_curve",
    "decision_regions",
    "distance",
    "error_curve",
    "link",
    "plot",
    "read_table",
    "select_features",
]
