"""Steady drags through a relay that adds delay: python -m tests.benchmarks.network"""

import math
import time
from itertools import pairwise
from statistics import mean

from tests.benchmarks.timing import format_ms, print_header, print_row
from tests.driver import Visitor, launch_browser
from tests.relay import Relay
from tests.server import Server

ROUND_TRIPS, SECONDS, WARM_UP, EVENTS_A_SECOND = (0, 0.05, 0.15, 0.25), 4, 0.5, 60

# Notes when each step is made, and when the answer to one is drawn.
WATCH = """(type) => {
  const { link } = knnviz, made = new Map();
  const preview = link.previewEdit;
  link.previewEdit = (edit) => {
    made.set(String(edit.at ?? edit.k), performance.now());
    preview.call(link, edit);
  };
  const answered = {
    query: (frame) => frame.query,
    move: ({ picture: { points } }) => [points.x[0], points.y[0]],
    k: (frame) => frame.models[0].k,
  }[type];
  window.answers = [];
  link.addEventListener('frame', () => {
    const step = made.get(String(answered(link.frame)));
    if (step > (answers.at(-1)?.[1] ?? 0)) answers.push([performance.now(), step]);
  });
}"""


def build_pointer_path(app, kind):
    """Where the pointer is after so many seconds. It never comes back to a spot, or a k, soon."""
    if kind == "k":
        box = app.page.get_by_role("slider", name="k", exact=True).bounding_box()
        y = box["y"] + box["height"] / 2
        return lambda t: (box["x"] + box["width"] * (0.05 + 0.9 * (t % 1)), y)
    x, y = app.to_pixels(*(app.frame["query"] if kind == "query" else app.points[0][:2]))
    cx, cy = app.to_pixels(5, 5)
    radius, start = math.hypot(x - cx, y - cy), math.atan2(y - cy, x - cx)
    return lambda t: (
        cx + radius * (1 - t / 10) * math.cos(start + t),
        cy + radius * (1 - t / 10) * math.sin(start + t),
    )


def measure_drag(app, kind):
    """Answers a second, the mean age of the one on the screen, and a step's bytes."""
    get_position, mouse = build_pointer_path(app, kind), app.page.mouse
    devtools = app.context.new_cdp_session(app.page)
    app.page.evaluate(WATCH, kind)
    mouse.move(*get_position(0))
    mouse.down()
    start_time = time.monotonic()
    for event in range(SECONDS * EVENTS_A_SECOND):
        time.sleep(max(0, start_time + event / EVENTS_A_SECOND - time.monotonic()))
        x, y = get_position(time.monotonic() - start_time)
        move = {"type": "mouseMoved", "x": x, "y": y, "button": "left", "buttons": 1}
        devtools.send("Input.dispatchMouseEvent", move)
    answers = app.page.evaluate("answers")
    mouse.up()
    sizes = app.page.evaluate(
        "performance.getEntriesByType('resource').filter((e) => e.name.endsWith('/preview'))"
        ".map((e) => [e.decodedBodySize, e.encodedBodySize])"
    )
    answers = [pair for pair in answers if pair[0] > answers[0][0] + 1000 * WARM_UP]
    span = answers[-1][0] - answers[0][0]
    # An answer grows older until the next one replaces it.
    pairs = pairwise(answers)
    age = (
        sum((end - start) * ((start + end) / 2 - step) for (start, step), (end, _) in pairs) / span
    )
    plain, compressed = map(mean, zip(*sizes, strict=True))
    return 1000 * (len(answers) - 1) / span, age / 1000, plain, compressed


def main():
    print_header("Gesture", "Round trip", "Answers a second", "Age on screen", "A step", "As sent")
    with launch_browser() as browser, Server() as server:
        for kind, name in {"query": "The query", "move": "A point", "k": "k"}.items():
            for round_trip in ROUND_TRIPS:
                with Relay(server, round_trip) as relay:
                    app = (
                        Visitor(browser, relay.url)
                        .wait_until_ready()
                        .expect_text("best k")
                        .wait_until_idle()
                    )
                    rate, age, *sizes = measure_drag(app, kind)
                    kilobytes = [f"{size / 1000:.1f} KB" for size in sizes]
                    print_row(
                        name,
                        f"{round_trip * 1000:.0f} ms",
                        f"{rate:.0f}",
                        format_ms(age),
                        *kilobytes,
                    )
                    app.context.close()


if __name__ == "__main__":
    main()
