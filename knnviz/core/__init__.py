"""The textbook algorithms, in NumPy.

kNN is `neighbors` and then `voting`: compute distances, sort, take the k nearest, and vote.

Euclidean distance is in metrics/minkowski.py. Voting takes a row for each query, so with one query
its arrays have the shape (1, k).

>>> import numpy as np
>>> from knnviz.core import neighbors, voting
>>> from knnviz.core.metrics import METRICS
>>> X, y = np.array([[1.0, 1], [2, 1], [6, 5], [7, 7]]), np.array([0, 0, 1, 1])
>>> metric = METRICS["euclidean"]().fit(X)
>>> distances, rows = neighbors.find_k_nearest(metric, X, np.array([3.0, 2]), k=3)
>>> rows.tolist()
[1, 0, 2]
>>> labels = y[rows].reshape(1, -1)
>>> weights = voting.compute_weights(distances.reshape(1, -1), "uniform")
>>> totals = voting.count_votes(labels, weights, 2)
>>> voting.select_winners(totals, labels, ties="nearest").tolist()
[0]
"""
