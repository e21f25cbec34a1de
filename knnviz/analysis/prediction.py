"""Computes the prediction for a scene's query."""

from knnviz.analysis.cache import get_or_compute
from knnviz.analysis.fit import Fit, requires_shared_word
from knnviz.analysis.models import get_model_kind
from knnviz.analysis.results import QueryResult
from knnviz.scene.kind import Kind
from knnviz.scene.scene import Scene


def has_no_known_word(scene: Scene) -> bool:
    """Return whether the query is a sentence with no word in the vocabulary."""
    return scene.kind is Kind.SENTENCES and not any(scene.query)


def has_no_shared_word(fit: Fit) -> bool:
    """Return whether a vote requires a shared word, and no training sentence has one."""
    return requires_shared_word(fit.scene) and not (fit.X @ fit.scene.query).any()


def is_blank(scene: Scene) -> bool:
    """Return whether the query is an empty digit image."""
    return scene.kind is Kind.DIGITS and not any(scene.query)


def predict_query(fit: Fit, runners_up: int = 3) -> QueryResult | None:
    """Return the cached result for the scene's query, or None if nothing can be predicted.

    kNN returns a `Vote`, which also lists `runners_up` rows after the k-th.
    """
    if not len(fit.rows) or has_no_known_word(fit.scene) or is_blank(fit.scene):
        return None
    if has_no_shared_word(fit):
        return None
    key = ("answer", fit.key, fit.scene.query, runners_up)
    return get_or_compute(key, lambda: get_model_kind(fit).predict_query(fit, runners_up))
