"""The controls of a slide in a lesson page. Each has a finite list of values, computed ahead."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from knnviz.analysis.fit import create_full_fit
from knnviz.analysis.formatting import get_positive_name
from knnviz.lessons.experiments import EXHIBIT_NOISE_COUNTS
from knnviz.lessons.lesson import Step
from knnviz.lessons.slide_choices import SCALING_LABELS, WEIGHTING_LABELS, build_metric_labels
from knnviz.lessons.uniform_points import DIMENSION_COUNTS
from knnviz.scene import edits
from knnviz.scene.positive_class import supports_threshold
from knnviz.scene.scene import Scene

_MIN_SLIDER_VALUE_COUNT = 3
_K_GROWTH = 1.06  # Above 50, as on the app's slider.


class Control(NamedTuple):
    name: str
    title: str
    labels: dict[Any, str]  # By value, in display order.
    initial_value: Any
    is_slider: bool = False

    @property
    def initial_index(self) -> int:
        return list(self.labels).index(self.initial_value)


def list_controls(step: Step, max_combination_count: int) -> list[Control]:
    """Return the controls of `step`, with fewer slider values if they have too many combinations.

    The result exceeds `max_combination_count` only if no slider can be reduced further.
    """
    controls = [control for control in _create_controls(step) if len(control.labels) > 1]
    while (count := count_combinations(controls)) > max_combination_count:
        longest = max(controls, key=lambda control: control.is_slider * len(control.labels))
        if not longest.is_slider or len(longest.labels) <= _MIN_SLIDER_VALUE_COUNT:
            break
        value_count = len(longest.labels)
        target = max(value_count * max_combination_count // count, value_count // 2)
        controls[controls.index(longest)] = _subsample_values(longest, target)
    return controls


def count_combinations(controls: Iterable[Control]) -> int:
    return math.prod(len(control.labels) for control in controls)


def apply_control(scene: Scene, control: Control, value: Any) -> Scene:
    """Return `scene` with `control` set to `value`. The noise count is not part of a scene."""
    if value == control.initial_value or control.name == "noise":
        return scene
    match control.name:
        case "threshold":
            return edits.set_threshold(scene, value)
        case "fold":
            return edits.hold_out_fold(scene, value)
        case "dimensions":
            return edits.set_view(scene, dimensions=value)
    return edits.set_model(scene, **{control.name: value})


def _create_controls(step: Step) -> list[Control]:
    """Return each control of `step` that applies to its scene, with all of its values."""
    if not step.has_figure:
        return []
    scene, model, names = step.scene, step.scene.models[0], step.controls
    controls = []
    if "k" in names:
        ks = _list_ks(len(create_full_fit(scene, model).rows))
        controls.append(_create_slider("k", "k neighbors", ks, model.k))
    if "threshold" in names and supports_threshold(scene):
        thresholds = {percent / 100 for percent in range(5, 101, 5)} | {model.threshold or 0.5}
        labels: dict[Any, str] = {None: "off"} if model.threshold is None else {}
        labels |= {value: f"{100 * value:g}%" for value in sorted(thresholds)}
        title = f"Threshold for {get_positive_name(scene)}"
        controls.append(Control("threshold", title, labels, model.threshold, is_slider=True))
    if "dimensions" in names:
        dimensions = scene.view.dimensions
        controls.append(_create_slider("dimensions", "Dimensions D", DIMENSION_COUNTS, dimensions))
    if "metric" in names:
        labels = build_metric_labels(scene, model.metric)
        controls.append(Control("metric", "Distance", labels, model.metric))
    if "scale" in names and not model.unfitted_metric.fixed_scale:
        controls.append(Control("scale", "Scaling", SCALING_LABELS, model.scale))
    if "weights" in names:
        controls.append(Control("weights", "Votes", WEIGHTING_LABELS, model.weights))
    if "fold" in names and scene.validation.scheme == "folds":
        folds = range(scene.validation.folds + 1)
        labels = {fold: str(fold or "None") for fold in folds}
        controls.append(Control("fold", "Hold out", labels, scene.validation.fold))
    if step.exhibit == "dimensions":
        counts = EXHIBIT_NOISE_COUNTS
        controls.append(_create_slider("noise", "Noise features", counts, counts[-1]))
    return controls


def _create_slider(name: str, title: str, values: Sequence[int], initial_value: int) -> Control:
    labels = {value: str(value) for value in sorted({*values, initial_value})}
    return Control(name, title, labels, initial_value, is_slider=True)


def _list_ks(max_k: int) -> list[int]:
    """Return each k up to 50, then a geometric series that ends at `max_k`.

    >>> _list_ks(60)[47:]
    [48, 49, 50, 53, 56, 59, 60]
    """
    ks = [1]
    while ks[-1] < max_k:
        ks.append(min(ks[-1] + 1 if ks[-1] < 50 else round(ks[-1] * _K_GROWTH), max_k))
    return ks


def _subsample_values(slider: Control, value_count: int) -> Control:
    """Return `slider` with at most `value_count` values, or 3: always its ends and initial value.

    The values of k are denser at the low end, where a step changes the most.
    """
    values = list(slider.labels)
    bounds = 1, len(values), max(value_count, _MIN_SLIDER_VALUE_COUNT) - 1
    numbers = (np.geomspace(*bounds) if slider.name == "k" else np.linspace(*bounds)).round()
    indices = sorted({*(int(number) - 1 for number in numbers), slider.initial_index})
    return slider._replace(labels={values[i]: slider.labels[values[i]] for i in indices})
