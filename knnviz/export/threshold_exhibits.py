"""The confusion matrix and the ROC curve of a two-class scene's validation predictions."""

from knnviz.analysis.formatting import format_percent, get_positive_name
from knnviz.analysis.roc import Roc, compute_roc, explain_missing_roc
from knnviz.drawing import palette, svg
from knnviz.drawing.roc import (
    CHANCE_LABEL,
    CHANCE_PEN,
    CURVE_PEN,
    build_roc_painter,
    format_curve_label,
)
from knnviz.export.exhibit_layout import (
    FONT_SIZE,
    WIDTH,
    ZOOM,
    Drawing,
    draw_notice,
    render_legend,
    render_line,
)
from knnviz.scene.positive_class import get_positive_slot
from knnviz.scene.scene import Scene

# By true class, then predicted class, with the positive class first.
_CELL_NAMES = ("true positives", "false negatives"), ("false positives", "true negatives")
_LEFT, _TOP, _CELL_WIDTH, _CELL_HEIGHT = 80, 100, 270, 180
_MAX_NAME_LENGTH = 10


def _describe_rule(scene: Scene, roc: Roc) -> str:
    threshold = scene.models[0].threshold
    rule = "majority vote" if threshold is None else f"threshold {format_percent(threshold)}"
    return f"k = {roc.k:,}, {rule}"


def _shorten_name(name: str) -> str:
    return name if len(name) <= _MAX_NAME_LENGTH else f"{name[: _MAX_NAME_LENGTH - 1]}…"


def _describe_scores(scene: Scene, counts: list[list[int]], baseline: float) -> list[str]:
    """Return the calculation of each score, from `counts` in the order of `_CELL_NAMES`."""
    (true_positives, false_negatives), (false_positives, true_negatives) = counts
    ratios = {
        "accuracy": (true_positives + true_negatives, sum(map(sum, counts))),
        "recall": (true_positives, true_positives + false_negatives),
        "precision": (true_positives, true_positives + false_positives),
    }
    lines = []
    for name, (count, total) in ratios.items():
        value = format_percent(count / total) if total else "undefined"
        note = f" (baseline {format_percent(baseline)})" if name == "accuracy" else ""
        is_last = name in (scene.validation.scoring, "precision")
        is_hidden = is_last and scene.view.hidden
        lines.append(f"{name} = {'?' if is_hidden else f'{count:,} / {total:,} = {value}{note}'}")
        if is_last:
            break
    return lines


def draw_confusion(scene: Scene) -> Drawing:
    """Draw the confusion matrix, above its scores. `View.hidden` omits the last score.

    The scores are accuracy, recall and precision. If `Validation.scoring` is one of them, they end
    with that one, and the cells of its denominator are outlined.
    """
    if (roc := compute_roc(scene)) is None:
        return draw_notice(explain_missing_roc(scene, "This figure"))
    scores = roc.current.scores
    positive = [label.slot for label in scene.classes].index(get_positive_slot(scene))
    order = [positive, 1 - positive]
    names = [_shorten_name(scene.classes[index].name) for index in order]
    counts = scores.confusion[order][:, order].tolist()
    title = _describe_rule(scene, roc)
    parts, sentences = [render_line(title, 18, font_weight=700)], [title]
    for row, name in enumerate(names):
        top = _TOP + row * _CELL_HEIGHT
        middle = top + _CELL_HEIGHT / 2
        parts += [
            render_line(f"predicted {name}", _TOP - 22, _LEFT + (row + 0.5) * _CELL_WIDTH),
            svg.render_text(
                (_LEFT - 22, middle), f"actual {name}", FONT_SIZE, "middle", "ink", True
            ),
        ]
        for column, (count, cell_name) in enumerate(
            zip(counts[row], _CELL_NAMES[row], strict=True)
        ):
            left = _LEFT + column * _CELL_WIDTH
            center = left + _CELL_WIDTH / 2
            parts += [
                svg.render_element(
                    "rect",
                    x=left + 3,
                    y=top + 3,
                    width=_CELL_WIDTH - 6,
                    height=_CELL_HEIGHT - 6,
                    rx=8,
                    fill=palette.CLASS_COLORS[2 if row == column else 4],
                    fill_opacity=0.2,
                ),
                svg.render_text((center, middle - 18), f"{count:,}", 60, "middle", "ink"),
                render_line(cell_name, middle + 44, center),
            ]
            sentences.append(f"{cell_name}: {count:,}")

    scoring = scene.validation.scoring
    lines = _describe_scores(scene, counts, scores.baseline)
    if scoring in ("recall", "precision") and not scene.view.hidden:
        rows, columns = (1, 2) if scoring == "recall" else (2, 1)
        size = {"width": columns * _CELL_WIDTH, "height": rows * _CELL_HEIGHT}
        outline = {"fill": "none", "stroke": palette.ACCENT, "stroke_width": 5}
        parts.append(svg.render_element("rect", "", x=_LEFT, y=_TOP, rx=10, **size, **outline))
    parts += [
        svg.render_text((WIDTH / 2, 505 + 48 * index), line, 26, "middle", "ink")
        for index, line in enumerate(lines)
    ]
    sentences.append(f"The positive class is {get_positive_name(scene)}")
    return f"{'. '.join([*sentences, *lines])}.", "".join(parts)


def draw_roc(scene: Scene) -> Drawing:
    """Draw the ROC curve with the threshold's point. `View.hidden` omits the point's rates."""
    if (roc := compute_roc(scene)) is None:
        return draw_notice(explain_missing_roc(scene, "This figure"))
    label, point = "ROC curve" if scene.view.hidden else format_curve_label(roc), roc.current
    true_rate, false_rate = (
        "?" if scene.view.hidden else format_percent(rate)
        for rate in (point.true_positive_rate, point.false_positive_rate)
    )
    rule = f"● {_describe_rule(scene, roc)}"
    rates = f"true positive rate {true_rate}, false positive rate {false_rate}"
    return f"{label}. At {rule[2:]}: {rates}.", (
        render_legend({CHANCE_LABEL: CHANCE_PEN, label: CURVE_PEN})
        + build_roc_painter(scene, 260, 260).paint(140, 46, ZOOM)
        + render_line(rule, 590, font_weight=700)
        + render_line(rates, 620)
    )
