"""The figure of each model's error against the number of noise features."""

from collections.abc import Sequence

from knnviz.analysis.formatting import format_model_error, get_error_name
from knnviz.drawing import palette
from knnviz.drawing.figures import Figure, build_figure, build_hover, get_font_scale
from knnviz.scene.scene import Scene


def build_noise_figure(
    scene: Scene, added: Sequence[int], titles: list[str], errors: list[list[float]]
) -> Figure:
    """Plot each model's validation `errors` against the counts of noise features in `added`."""
    if len(set(titles)) < len(titles):
        titles = [titles[0], "second model"]
    traces = [
        {"type": "scatter", "mode": "lines+markers", "name": title, "line": {"color": color}}
        | {"x": list(added), "y": model_errors}
        | build_hover([format_model_error(scene, error) for error in model_errors])
        for title, model_errors, color in zip(titles, errors, palette.MODEL_COLORS, strict=False)
    ]
    x_axis = {"title": {"text": "noise features added"}, "tickvals": list(added), "zeroline": False}
    y_axis = {"title": {"text": f"validation {get_error_name(scene)}"}, "rangemode": "tozero"}
    if not scene.is_regression:
        y_axis["tickformat"] = ".1~%"
    return build_figure(
        traces, get_font_scale(scene), xaxis=x_axis, yaxis=y_axis, hovermode="x unified"
    )
