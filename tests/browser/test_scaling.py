"""Text on boards of every size, measured where the canvas really puts its ink."""

from dataclasses import replace
from itertools import combinations

import pytest

from knnviz.analysis.fit import create_displayed_fit
from knnviz.drawing.painter import Painter
from knnviz.drawing.picture import build_styles, draw_board
from knnviz.scene import sharing
from knnviz.scene.loading import get_initial_scene
from tests.scenes import build_scene

SIDES = [148, 200, 260, 320, 460, 600, 900]
RANGES = [
    (0, 10),
    (0, 100),
    (-1, 1),
    (1990, 2020),
    (1e-7, 9e-7),
    (-123456789, 987654321),
    (123456789, 123456789.2),
    (-0.00035, -0.00012),
]
# Keeps the box of each text of the last painting, in the canvas's pixels.
RECORD = """
const canvas = CanvasRenderingContext2D.prototype;
const { fillText, clearRect } = canvas;
canvas.clearRect = function (...rest) { window.texts = []; clearRect.apply(this, rest); };
canvas.fillText = function (words, x, y, most) {
  const ink = this.measureText(words);
  const [from, to] = [
    { x: x - ink.actualBoundingBoxLeft, y: y - ink.actualBoundingBoxAscent },
    { x: x + ink.actualBoundingBoxRight, y: y + ink.actualBoundingBoxDescent },
  ].map((corner) => this.getTransform().transformPoint(corner));
  const box = new DOMRectReadOnly(from.x, from.y, to.x - from.x, to.y - from.y).toJSON();
  const { width, height } = this.canvas;
  const fits = box.left >= 0 && box.top >= 0 && box.right <= width && box.bottom <= height;
  window.texts?.push({ ...box, words, fits, isBold: /^(bold|700)/.test(this.font) });
  fillText.call(this, words, x, y, most);
};
"""
RESIZE = """async (plot, side) => {
  plot.style.cssText = `width: ${side}px !important; max-width: none !important`;
  for (const _ of [1, 2, 3]) await new Promise(requestAnimationFrame);
  return window.texts;
}"""


def open_scene(visit, scene):
    return visit(f"?s={sharing.to_token(scene)}", script=RECORD).wait_until_ready()


def find_overlaps(texts):
    return [
        (a["words"], b["words"])
        for a, b in combinations(texts, 2)
        if max(a["left"], b["left"]) < min(a["right"], b["right"])
        and max(a["top"], b["top"]) < min(a["bottom"], b["bottom"])
    ]


def build_empty_board(limits):
    ranges = (limits, limits)
    return replace(build_scene([]), ranges=ranges, home_ranges=ranges, query=(sum(limits) / 2,) * 2)


@pytest.mark.parametrize("limits", RANGES, ids=str)
def test_ticks_and_names_are_whole_and_apart_at_any_size(visit, limits):
    app = open_scene(visit, build_empty_board(limits))
    for side in SIDES:
        texts = app.board.evaluate(RESIZE, side)
        assert find_overlaps(texts) == [] and all(text["fits"] for text in texts), side
        ticks = [float(text["words"]) for text in texts if text["words"] not in "xy?"]
        assert len(ticks) >= (2 if side < 320 else 4), side
        assert all(ticks.count(tick) <= 2 and limits[0] <= tick <= limits[1] for tick in ticks)


def test_ranks_and_the_question_mark_grow_with_the_board_and_stay_apart(visit):
    app, heights = open_scene(visit, get_initial_scene()), []
    for side in SIDES:
        bold = [text for text in app.board.evaluate(RESIZE, side) if text["isBold"]]
        assert find_overlaps(bold) == [], side
        assert side < 460 or len(bold) == 8
        heights.append(bold[-1]["bottom"] - bold[-1]["top"])
    assert heights == sorted(heights) and heights[0] >= 8 and heights[-1] > 1.3 * heights[0]


def test_a_small_svg_leaves_out_ticks_too():
    scene = build_empty_board((1990, 2020))
    drawn = draw_board([create_displayed_fit(scene)])
    small, large = (
        Painter(drawn, drawn.panes[0], build_styles(scene), side, side).paint(0, 0, 1)
        for side in (148, 460)
    )
    assert (small.count(">2005<"), large.count(">2005<"), small.count(">2010<")) == (0, 2, 2)
