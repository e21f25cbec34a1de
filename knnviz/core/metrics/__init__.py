"""The distance metrics. A new one is a subclass of `Metric`, with an entry in `METRICS`.

It also needs an entry in analysis/metric_display.py and in export/script_knn.py.
"""

from knnviz.core.metrics.categorical import Gower, Hamming
from knnviz.core.metrics.cosine import Cosine
from knnviz.core.metrics.mahalanobis import Mahalanobis
from knnviz.core.metrics.metric import Metric
from knnviz.core.metrics.minkowski import Chebyshev, Euclidean, Manhattan, Minkowski

__all__ = ["METRICS", "Metric"]

METRICS: dict[str, type[Metric]] = {
    metric.name: metric
    for metric in (Euclidean, Manhattan, Chebyshev, Minkowski, Cosine, Mahalanobis, Hamming, Gower)
}
