"""The classifier for word vectors under cosine distance."""

import numpy as np

from knnviz.core.arrays import Bools, Floats
from knnviz.core.ties import is_at_least
from knnviz.estimators.models import KNNClassifier


def is_unrelated(distances: Floats) -> Bools:
    """Return which cosine `distances` are 1: those between sentences that share no word."""
    return is_at_least(distances, 1)


class SentenceClassifier(KNNClassifier):
    """Gives no vote to a neighbor that shares no word with the query.

    If no neighbor shares a word, all k vote, since validation needs a prediction for every row.
    """

    def compute_weights(self, distances: Floats) -> Floats:
        unrelated = is_unrelated(distances)
        return np.where(unrelated & ~unrelated[:, :1], 0, super().compute_weights(distances))
