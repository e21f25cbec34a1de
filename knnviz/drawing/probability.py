"""SVG figures for the probability lesson: two rolls of a die, and two balls from a bag."""

from itertools import permutations, product

from knnviz.drawing import palette, svg
from knnviz.drawing.marks import Pen

BAG = ("red", "red", "red", "blue", "blue")

_COLORS = {"red": "#c2410c", "blue": palette.get_color(0)}
_FONT_SIZE = 22
_CORNERS, _SIDES = [(-1, -1), (1, 1), (1, -1), (-1, 1)], [(-1, 0), (1, 0)]


def _list_pips(face: int) -> list[tuple[int, int]]:
    pairs = (_CORNERS + _SIDES)[: face - face % 2]
    return [*pairs, (0, 0)] if face % 2 else pairs


def _render_box(x: float, y: float, width: float, height: float, **style: object) -> str:
    corner = {"x": x - width / 2, "y": y - height / 2}
    return svg.render_element(
        "rect", "", **corner, width=width, height=height, rx=height / 6, **style
    )


def _render_die(face: int, x: float, y: float, side: float) -> str:
    """Render a die that shows `face` pips, centered at (`x`, `y`)."""
    pips = (
        svg.render_circle((x + dx * side / 4, y + dy * side / 4), side / 11, Pen(fill="ink"))
        for dx, dy in _list_pips(face)
    )
    return _render_box(
        x, y, side, side, fill=svg.BACKGROUND, stroke=svg.FOREGROUND, stroke_width=2
    ) + "".join(pips)


def _render_caption(text: str, top: float) -> str:
    return svg.render_text((350, top), text, _FONT_SIZE, "middle", "ink", font_weight=700)


def render_dice(is_revealed: bool) -> tuple[str, str]:
    """Return the description and the SVG content: two dice, or once revealed all 36 outcomes."""
    if not is_revealed:
        return "Two dice, each showing six", _render_die(6, 210, 320, 220) + _render_die(
            6, 490, 320, 220
        )
    title = "The 36 equally likely ways for two rolls to go"
    parts = [_render_caption(title, 28)]
    for first, second in product(range(1, 7), repeat=2):
        x, y = 114 * second - 49, 10 + 96 * first
        if first == second == 6:
            parts.append(_render_box(x, y, 108, 70, fill=palette.ACCENT, fill_opacity=0.5))
        parts += [_render_die(first, x - 23, y, 42), _render_die(second, x + 23, y, 42)]
    return title, "".join(parts)


def _render_ball(color: str, x: float, y: float, radius: float) -> str:
    letter = svg.render_text((x, y), color[0].upper(), max(radius, _FONT_SIZE), "middle", "paper")
    return svg.render_circle((x, y), radius, Pen(fill=_COLORS[color])) + letter


def render_balls(is_revealed: bool) -> tuple[str, str]:
    """Return the description and the SVG content: a bag, or once revealed all 20 outcomes."""
    if not is_revealed:
        outline = "M250 90Q300 150 260 190C90 330 70 580 350 580S610 330 440 190Q400 150 450 90Z"
        bag = svg.render_element(
            "path", d=outline, fill="#f1ece2", stroke=svg.FOREGROUND, stroke_width=3
        )
        centers = [(240, 470), (405, 365), (460, 470), (295, 365), (350, 490)]
        balls = (_render_ball(color, x, y, 50) for color, (x, y) in zip(BAG, centers, strict=True))
        return "A bag with 3 red balls and 2 blue balls", bag + "".join(balls)
    title = "The 20 equally likely ways to draw two balls"
    parts = [_render_caption(title, 28), _render_caption("Marked: red, and then blue", 615)]
    for index, (first, second) in enumerate(permutations(BAG, 2)):
        x, y = 110 + 160 * (index % 4), 110 + 106 * (index // 4)
        if (first, second) == ("red", "blue"):
            parts.append(_render_box(x, y, 144, 90, fill=palette.ACCENT, fill_opacity=0.3))
        parts += [_render_ball(first, x - 32, y, 28), _render_ball(second, x + 32, y, 28)]
    return title, "".join(parts)
