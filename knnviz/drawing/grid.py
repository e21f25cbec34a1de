"""A plot's grid lines, frame, ticks and axis names."""

from functools import lru_cache
from itertools import pairwise
from math import ceil

from knnviz.analysis.formatting import format_exact
from knnviz.data.dataset import Range
from knnviz.drawing.marks import Axis, Length, Mark, Path, Pen, Places, Scale, Texts, place_beside
from knnviz.drawing.svg import estimate_text_width
from knnviz.scene import axes

Ticks = dict[float, str]

# At its largest, the grid's text just fills the margins that painter.js leaves.
GRID_SCALE = Scale(460, 0.9, 1.15)
_LEFT, _DOWN = [-1.0, 0.0], [0.0, -1.0]
_FONT_SIZE = 12
_TICK_GAP = 4  # From the frame to a number, and on both sides of it.
_LABEL_OFFSET = 9.5  # From the frame to the middle of a number that runs along it.
_OVERHANG = 10  # How far a number may reach past the plot's top or its sides.


@lru_cache(maxsize=64)
def draw_board_grid(x_name: str, x_limits: Range, y_name: str, y_limits: Range) -> tuple[Mark, ...]:
    """Return the marks of the board's grid, with automatic ticks."""
    x_axis, y_axis = Axis(x_name, list(x_limits), 0), Axis(y_name, list(y_limits), 0)
    return tuple(draw_grid(x_axis, y_axis, _label_ticks(x_limits), _label_ticks(y_limits)))


def _label_ticks(limits: Range) -> Ticks:
    """Return the label of each tick within `limits`, using fewer ticks if the labels are long."""
    longest = max(len(format_exact(tick)) for tick in axes.compute_ticks(limits))
    ticks = axes.compute_ticks(limits, 10 if longest <= 3 else 7)
    # A narrow range far from 0 needs more figures than other numbers get.
    return {
        tick: format_exact(tick) if float(format_exact(tick)) == tick else f"{tick:.14g}"
        for tick in ticks
    }


def draw_grid(
    x_axis: Axis, y_axis: Axis, x_ticks: Ticks, y_ticks: Ticks, name_gap: float = 28.5
) -> list[Mark]:
    """Return the marks of a plot's grid lines, frame, tick labels and axis names."""
    (left, right), (bottom, top) = x_axis.limits, y_axis.limits
    lines = [[x, bottom, x, top] for x in x_ticks] + [[left, y, right, y] for y in y_ticks]
    frame = [left, bottom, left, top, right, top, right, bottom, left, bottom]
    x_name = place_beside([[(left + right) / 2, bottom]], _DOWN, 23)
    y_name = place_beside([[left, (bottom + top) / 2]], _LEFT, name_gap)
    return [
        _draw_x_labels(x_ticks, x_axis, bottom),
        _draw_y_labels(y_ticks, y_axis, left, max_width=name_gap - _FONT_SIZE / 2 - _TICK_GAP),
        Path(lines, Pen("ink", 1, opacity=0.07)),
        Texts(x_name, [x_axis.name], _FONT_SIZE, 600, "ink"),
        Texts(y_name, [y_axis.name], _FONT_SIZE, 600, "ink", turned=True),
        Path([frame], Pen("ink", 1, opacity=0.22)),
    ]


def _draw_x_labels(ticks: Ticks, axis: Axis, bottom: float) -> Texts:
    shifts, min_sizes = _space_labels(ticks, axis, _estimate_label_widths(ticks), _OVERHANG)
    offsets = [[shift, -_LABEL_OFFSET] for shift in shifts]
    positions = Places([[x, bottom] for x in ticks], offsets, Length(1), min_sizes)
    return Texts(positions, list(ticks.values()), _FONT_SIZE, 400, "ink", 0.72)


def _draw_y_labels(ticks: Ticks, axis: Axis, left: float, max_width: float) -> Texts:
    """Return the y tick labels, rotated if they are wider than `max_width`."""
    if turned := max(_estimate_label_widths(ticks)) > max_width:
        # None reaches below the plot, where the other axis has its first number.
        shifts, min_sizes = _space_labels(ticks, axis, _estimate_label_widths(ticks), 0)
    else:
        shifts, min_sizes = _space_labels(ticks, axis, [_FONT_SIZE] * len(ticks), _OVERHANG)
    offsets = [[-_LABEL_OFFSET - 1 if turned else -_TICK_GAP, shift] for shift in shifts]
    positions = Places([[left, y] for y in ticks], offsets, Length(1), min_sizes)
    texts = list(ticks.values())
    return Texts(
        positions, texts, _FONT_SIZE, 400, "ink", 0.72, "middle" if turned else "end", turned
    )


def _estimate_label_widths(ticks: Ticks) -> list[float]:
    return [_FONT_SIZE * estimate_text_width(text) for text in ticks.values()]


def _space_labels(
    ticks: Ticks, axis: Axis, sizes: list[float], low_overhang: float
) -> tuple[list[float], list[int]]:
    """Return each tick label's offset along its axis, and the minimum axis length that shows it."""
    low, high = axis.limits
    fractions = [(tick - low) / (high - low) for tick in ticks]
    shifts, min_sizes = [], []
    for fraction, size in zip(fractions, sizes, strict=True):
        below, above = max(size / 2 - low_overhang, 0), max(size / 2 - _OVERHANG, 0)
        # One at an end of the axis moves inward. One near an end waits for a longer axis.
        is_first, is_last = fraction < 0.01, fraction > 0.99
        shifts.append(round(below if is_first else -above if is_last else 0, 1))
        min_sizes.append(
            0 if is_first or is_last else max(below / fraction, above / (1 - fraction))
        )

    def get_min_length(first: int, second: int) -> float:
        spacing = (
            (sizes[first] + sizes[second]) / 2 + 2 * _TICK_GAP + shifts[first] - shifts[second]
        )
        return spacing / (fractions[second] - fractions[first])

    # As the axis shrinks, every other number goes, again and again, until one is left.
    shown, last_left = list(range(len(ticks))), _find_center_tick(list(ticks))
    thinnings = []
    while len(shown) > 1:
        thinnings.append(shown)
        shown = shown[shown.index(last_left) % 2 :: 2]
    seen, needed = {last_left}, 0.0
    for shown in reversed(thinnings):
        needed = max(needed, *(get_min_length(*pair) for pair in pairwise(shown)))
        for index in set(shown) - seen:
            min_sizes[index] = max(min_sizes[index], needed)
        seen.update(shown)
    return shifts, [ceil(min_size) for min_size in min_sizes]


def _find_center_tick(ticks: list[float]) -> int:
    """Return the index of a tick near the middle, preferring an even multiple of the step."""
    if len(ticks) < 4:
        return len(ticks) // 2
    middle = (len(ticks) - 1) // 2
    return middle + round(ticks[middle] / (ticks[1] - ticks[0])) % 2
