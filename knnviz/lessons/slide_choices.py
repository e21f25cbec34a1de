"""The choices that a slide's controls offer, with their labels, in the app and in a lesson page."""

from knnviz.analysis.metric_display import METRIC_DISPLAYS
from knnviz.scene.scene import Scene

SCALING_LABELS = {"none": "No scaling", "standard": "Standardize", "minmax": "Min-max"}
WEIGHTING_LABELS = {"uniform": "Equal votes", "distance": "1 / distance"}


def build_metric_labels(scene: Scene, *metrics_in_use: str) -> dict[str, str]:
    """Return a label by name for each metric of `scene` that is basic or in `metrics_in_use`."""
    return {
        name: name.title()
        for name in scene.metrics
        if METRIC_DISPLAYS[name].is_basic or name in metrics_in_use
    }
