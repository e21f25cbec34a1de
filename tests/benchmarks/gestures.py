"""From pointer to picture, against an empty fragment: python -m tests.benchmarks.gestures"""

import random
from pathlib import Path
from statistics import median

from tests.benchmarks.timing import format_ms, print_header, print_row
from tests.driver import Visitor, launch_browser
from tests.server import Server

FLOOR = Path(__file__).parent / "apps" / "floor.py"

# From the next pointer event of a type until the board has confirmed it and drawn the answer.
ARM = """(type) => { window.elapsedSeconds = new Promise((done) => {
  const board = document.querySelector('[data-testid=board], knn-digits');
  addEventListener(type, () => {
    const started = performance.now();
    let waited = false;
    const watcher = new MutationObserver(() => {
      waited ||= board.dataset.pending !== '0';
      if (!waited || board.dataset.pending !== '0') return;
      watcher.disconnect();
      done((performance.now() - started) / 1000);
    });
    watcher.observe(board, { attributes: true });
  }, { once: true, capture: true });
}) }"""

ARM_CONTROL = """() => { window.elapsedSeconds = new Promise((done) => {
  const { link } = knnviz, before = link.frame.version;
  addEventListener('pointerup', () => {
    const started = performance.now();
    link.addEventListener('frame', () => {
      if (link.frame.version !== before) done((performance.now() - started) / 1000);
    });
  }, { once: true, capture: true });
}) }"""

MODES = {
    "Opening scene": (1.5, lambda app: app),
    "Folds, mistakes ringed": (
        5,
        lambda app: (
            app.press("Validation")
            .select_option("Validation method", "Cross-validation folds")
            .press("Scores")
            .press("Validation", ".st-key-view-rings")
        ),
    ),
    "Regression, one feature": (5, lambda app: app.select_option("Data", "Regression: wave")),
    "Regression, two features": (
        5,
        lambda app: app.select_option("Data", "Regression: hill and dip"),
    ),
    "Compare with k=1": (5, lambda app: app.press("Compare").press("kNN")),
    "Compare with Naive Bayes": (5, lambda app: app.press("Compare").press("Naive Bayes")),
    "Compare with logistic regression": (
        5,
        lambda app: app.press("Compare").press("Logistic regression"),
    ),
    "Compare with a tree": (5, lambda app: app.press("Compare").press("Decision tree")),
    "20 samples": (5, lambda app: app.press("Display").press("Draw 20 samples")),
    "Voronoi cells": (5, lambda app: app.press("Display").press("Voronoi cells")),
    "k-d tree": (5, lambda app: app.press("Display").press("k-d tree")),
    "Vote proportion": (
        5,
        lambda app: app.press("Display").select_option("Shading", "Vote proportion"),
    ),
    "5,000 points": (None, lambda app: app.press("Points and classes").fill_field("Points", 4980)),
}


def measure_round_trip(page):
    return (
        median(page.wait_for_timeout(20) or page.evaluate("roundTrip()") for _ in range(40)) / 1000
    )


def time_event(app, event, action, pause):
    app.page.wait_for_timeout(pause)
    app.page.evaluate(ARM, event)
    action()
    return app.page.evaluate("elapsedSeconds")


def time_drag_step(app):
    mouse, (x, y) = app.page.mouse, app.to_pixels(*app.points[0][:2])
    mouse.move(x, y)
    mouse.down()
    dx, dy = random.uniform(1.5, 3), random.uniform(-2, 2)  # A repeated path would be in the cache.
    steps = [lambda n=n: mouse.move(x + dx * n, y + dy * n) for n in range(8, 48)]
    times = [time_event(app, "pointermove", step, 30) for step in steps]
    mouse.up()
    app.wait_until_idle().press_keys("Control+z")
    return median(times)


def time_click(app):
    locations = [app.to_pixels(random.uniform(1, 9), random.uniform(1, 9)) for _ in range(15)]
    return median(
        time_event(
            app.wait_until_idle(),
            "pointerup",
            lambda location=location: app.page.mouse.click(*location),
            0,
        )
        for location in locations
    )


def time_control_changes(app):
    """Until the board shows another metric, and other data."""
    page = app.page

    def time_until_shown(target):
        app.wait_until_idle().page.evaluate(ARM_CONTROL)
        target.click()
        return page.evaluate("elapsedSeconds")

    def find_radios(*names):
        return [page.get_by_role("radio", name=name) for name in names]

    metrics, data = find_radios("Manhattan", "Euclidean"), find_radios("Spirals", "Blobs", "Moons")
    return median(map(time_until_shown, metrics * 5)), median(map(time_until_shown, data * 3))


def benchmark_controls(browser, server):
    app = Visitor(browser, server.url).wait_until_ready().expect_text("best k")
    rounds = [(time_click(app), *time_control_changes(app)) for _ in range(3)]
    click_seconds, metric, data = map(median, zip(*rounds, strict=True))
    print_header("Until the board shows it", "Time", "Against a click")
    for name, duration in {
        "A click": click_seconds,
        "Another metric": metric,
        "Other data": data,
    }.items():
        print_row(name, format_ms(duration), f"{duration / click_seconds:.1f}x")
    app.context.close()


def time_stroke_step(app):
    """A step of a stroke, until its neighbors are drawn."""
    mouse, box = app.page.mouse, app.page.get_by_test_id("pad").bounding_box()
    locations = [
        (box["x"] + box["width"] * random.uniform(0.2, 0.8), box["y"] + box["height"] * n / 40)
        for n in range(5, 35)
    ]
    mouse.move(*locations[0])
    mouse.down()
    times = [
        time_event(app, "pointermove", lambda location=location: mouse.move(*location), 30)
        for location in locations[1:]
    ]
    mouse.up()
    app.wait_until_idle().press("Clear")
    return median(times)


def main():
    with launch_browser() as browser, Server() as server, Server(FLOOR) as floor_server:
        benchmark_controls(browser, server)
        floor = Visitor(browser, floor_server.url).page
        floor.wait_for_function("window.roundTrip")
        print_header("Mode", "Empty fragment", "Drag step", "Ratio", "Target", "Click", "Ratio")
        for name, (target, prepare) in MODES.items():
            app = prepare(Visitor(browser, server.url).wait_until_ready().expect_text("best k"))
            # Interleaved, so that machine noise affects both.
            rounds = [
                (measure_round_trip(floor), time_drag_step(app.wait_until_idle())) for _ in range(3)
            ]
            (empty, step), click_seconds = map(median, zip(*rounds, strict=True)), time_click(app)
            drag = format_ms(step), f"{step / empty:.1f}x", f"{target}x" if target else ""
            print_row(
                name,
                format_ms(empty),
                *drag,
                format_ms(click_seconds),
                f"{click_seconds / empty:.1f}x",
            )
            app.context.close()
        app = Visitor(browser, f"{server.url}/beyond").wait_until_ready()
        rounds = [(measure_round_trip(floor), time_stroke_step(app)) for _ in range(3)]
        empty, step = map(median, zip(*rounds, strict=True))
        print_row(
            "Drawing a digit",
            format_ms(empty),
            format_ms(step),
            f"{step / empty:.1f}x",
            "5x",
            "",
            "",
        )


if __name__ == "__main__":
    main()
