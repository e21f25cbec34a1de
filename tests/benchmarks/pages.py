"""Whole actions in the browser, from the first paint on: python -m tests.benchmarks.pages"""

import io
import json
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np

from tests.benchmarks.timing import format_ms, print_header, print_row
from tests.driver import Visitor, launch_browser
from tests.relay import Relay
from tests.server import Server

APPS = Path(__file__).parent / "apps"
BOARD, TEXT = '[data-testid=board][data-pending="0"]', "[data-testid=stText]"
CURVE = ".st-key-curve .scatterlayer path"
ROUND_TRIP = 0.15  # seconds

NOTE_FIRST_PAINTS = """window.painted = {};
new MutationObserver(() => {
  for (const selector of %s) {
    if (document.querySelector(selector)) painted[selector] ??= performance.now() / 1000;
  }
}).observe(document, { subtree: true, childList: true, attributes: true });"""

# From the next key or pointer release until the chart shows the new curve, or the frame
# with the new k is drawn, which includes its regions and its mark on the curve.
TIME_CURVE = """() => { window.elapsedSeconds = new Promise((done, fail) => {
  setTimeout(() => fail(new Error('The change was never shown.')), 30_000);
  const chart = () => document.querySelector('.st-key-curve .js-plotly-plot');
  const shown = () => JSON.stringify([
    chart()?.data?.map((line) => line.y.bdata ?? line.y),
    chart()?.layout?.title?.text,
    document.querySelector('knn-vote > p')?.textContent.match(/of the \\d+/),
  ]);
  const before = shown();
  let started;
  for (const type of ['keydown', 'pointerup']) {
    addEventListener(type, () => (started ??= performance.now()), { once: true, capture: true });
  }
  const poll = setInterval(() => {
    if (!chart()?.querySelector('.scatterlayer path') || shown() === before) return;
    clearInterval(poll);
    done((performance.now() - started) / 1000);
  }, 2);
}) }"""


def measure_paint_times(browser, url, selectors, **size):
    """Seconds until each is first on the page, for a visitor with no browser cache."""
    page = Visitor(browser, url, script=NOTE_FIRST_PAINTS % json.dumps(selectors), **size).page
    times = [
        page.wait_for_function("(selector) => painted[selector]", arg=selector).json_value()
        for selector in selectors
    ]
    page.wait_for_timeout(2000)
    page.context.close()
    return times


def measure_first_paints(browser, server, selector):
    """(cold, warm): a new server's first visitor, and a later one. Neither has a browser cache."""
    with server:
        return [measure_paint_times(browser, server.url, [selector])[0] for _ in range(2)]


def measure_first_visit(browser, server, selectors, **size):
    """The median of the bytes, and of the seconds until each selector, over a distant network."""
    rounds = []
    for _ in range(5):
        with Relay(server, ROUND_TRIP) as relay:
            times = measure_paint_times(browser, relay.url, selectors, **size)
            rounds.append([relay.downloaded_bytes, *times])
    return np.median(rounds, axis=0)


def benchmark_first_visit(browser):
    with Server() as server:
        size, board, curve = measure_first_visit(browser, server, [BOARD, CURVE])
        print_row("Laptop", f"{size / 1e6:.2f} MB", format_ms(board), format_ms(curve))
        size, board = measure_first_visit(browser, server, [BOARD], width=390, height=720)
        print_row("Phone, not scrolled", f"{size / 1e6:.2f} MB", format_ms(board), "not in view")


def compare_with_empty_page(browser):
    command = [sys.executable, "-c", "from knnviz.app.cli import main; main()"]
    starts = [
        (Server(APPS / "empty.py"), TEXT),
        (Server(command=[*command, "--server.address", "127.0.0.1"]), BOARD),
        (Server(), BOARD),
    ]
    # Interleaved, so that machine noise affects all.
    rounds = [[measure_first_paints(browser, *start) for start in starts] for _ in range(9)]
    empty, launched, plain = np.median(rounds, axis=0)
    yield "New server, by `knnviz`", launched[0], empty[0]
    yield "New server, by `streamlit run`", plain[0], empty[0]
    yield "Running server", plain[1], empty[1]


def time_until_curve(app, action):
    if app.page.evaluate("'knnviz' in window"):
        app.wait_until_idle()
    else:  # The plain page has none of our scripts.
        app.page.wait_for_selector("[data-test-script-state=notRunning]")
    app.page.evaluate(TIME_CURVE)
    action()
    return app.page.evaluate("elapsedSeconds")


def compare_with_plain_page(browser):
    with Server() as server, Server(APPS / "plain.py") as plain_server:
        plain = Visitor(browser, plain_server.url).expect_text("n = 120", timeout=120_000)
        app = Visitor(browser, server.url).wait_until_ready()
        app.press("Validation").select_option("Validation method", "Cross-validation")
        sliders = app.page.get_by_role("slider", name="k"), plain.page.get_by_role("slider")
        raise_k = [partial(slider.press, "ArrowRight") for slider in sliders]
        add_point = [
            lambda: app.page.mouse.click(*app.to_pixels(*np.random.uniform(1, 9, 2))),
            plain.page.get_by_text("Add a point").click,
        ]
        for name, actions in (("A change of k", raise_k), ("An added point", add_point)):
            rounds = [
                list(map(time_until_curve, (app, plain), actions, strict=True)) for _ in range(21)
            ]
            yield name, *np.median(rounds, axis=0)
        app.context.close()
        plain.context.close()


def time_features(browser):
    """Time each feature once, until the page reports that it is idle."""
    table = io.StringIO()
    values = np.random.RandomState(0).randn(20_000, 31)
    values[:, -1] = values[:, 0] > 0
    np.savetxt(table, values, "%.4g", ",")
    file = {"name": "large.csv", "mimeType": "text/csv", "buffer": table.getvalue().encode()}

    def download(label):
        with app.page.expect_download():
            app.page.get_by_text(label).click()
        app.wait_until_idle()

    def upload():
        app.page.locator("input[type=file]").set_input_files(file)
        app.expect_text("Use these").wait_until_idle()

    with Server() as server:
        app = Visitor(browser, server.url).wait_until_ready()
        for name, action in [
            ("Another metric", lambda: app.press("Manhattan")),
            ("Arithmetic, first time", lambda: app.press("Arithmetic")),
            ("Scores, with the true error", lambda: app.press("Scores")),
            ("Share, with its QR code", lambda: app.press("Share")),
            (None, lambda: app.press_keys("Escape").press("Export")),
            ("The PNG", lambda: download("as a PNG")),
            (None, lambda: app.press_keys("Escape").press("Error against k").press("Display")),
            ("True error on the curve", lambda: app.press("True error")),
            ("20 samples", lambda: app.press("Draw 20 samples")),
            (None, lambda: app.press("Draw 20 samples").press("True error")),
            ("The k-d tree, with its runs in many dimensions", lambda: app.press("k-d tree")),
            (None, lambda: app.press("k-d tree").press("Display").press("Compare")),
            ("Compare with a tree", lambda: app.press("Decision tree")),
            ("Noise features", lambda: app.press("Add noise features")),
            (None, lambda: app.press("Add noise features").press("Off").press("Compare")),
            (None, lambda: app.press("Error against k").press("Points and classes")),
            ("5,000 points, with their curve", lambda: app.fill_field("Points", 5000)),
            ("k = n = 5,000", lambda: app.fill_field("Type k", 5000)),
            (None, lambda: app.press("Euclidean").press("Voting and scaling")),
            ("The same with 1/d weights", lambda: app.press("1 / distance")),
            ("Open the lessons", lambda: app.press("Lessons")),
            ("Start the lecture", lambda: app.press("Start the lecture")),
            ("A lesson's next step", lambda: app.press("Next")),
            ("Open Practice", lambda: app.press("Practice")),
            (None, lambda: app.press("Worksheets").fill_field("Variants", 40)),
            ("40 worksheets", lambda: download("The worksheets")),
            (None, lambda: app.press("Close")),
            ("Open Digits, with their mistakes", lambda: app.press("Beyond 2D")),
            ("Open Sentences", lambda: app.press("Sentences")),
            ("Another sentence", lambda: app.fill_field("Type a sentence", "Is the soup hot?")),
            ("Open Tables", lambda: app.press("Tables")),
            (None, lambda: app.press("Load your own data")),
            ("Read 20,000 x 31 cells", upload),
            ("Their neighbors and curve", lambda: app.press("Use these 20,000 rows")),
            ("A change of k on them", lambda: app.fill_field("Type k", 9)),
        ]:
            started = time.perf_counter()
            action()
            if name:
                print_row(name, format_ms(time.perf_counter() - started))


def main():
    with launch_browser() as browser:
        print_header("First paint", "knnviz", "Empty page", "Ratio")
        for name, ours, empty in compare_with_empty_page(browser):
            print_row(name, format_ms(ours), format_ms(empty), f"{ours / empty:.1f}x")
        print_header(f"First visit at {format_ms(ROUND_TRIP)}", "Download", "Board", "Curve")
        benchmark_first_visit(browser)
        print_header("Until regions and curve show it", "knnviz", "Plain page", "Ratio")
        for name, ours, plain in compare_with_plain_page(browser):
            print_row(name, format_ms(ours), format_ms(plain), f"{plain / ours:.1f}x")
        print_header("Feature", "Until the page is still")
        time_features(browser)


if __name__ == "__main__":
    main()
