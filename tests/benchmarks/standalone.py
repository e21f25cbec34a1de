"""The standalone figure: its size, build time, first paint and time of a step.

Run `python -m tests.benchmarks.standalone`.
"""

import gzip
import statistics
import tempfile
import time
from pathlib import Path

from knnviz.analysis.cache import clear_cache
from knnviz.export.standalone.figure_page import render_class_figure, render_figure_page
from knnviz.scene import edits
from knnviz.scene.loading import get_initial_scene
from tests.benchmarks.timing import format_ms, print_header, print_row
from tests.driver import launch_browser
from tests.scenes import generate_scene

SCENES = {
    "Opening scene": get_initial_scene(),
    "1/d weights": edits.set_model(get_initial_scene(), weights="distance"),
    "Regression, 1 feature": generate_scene("wave"),
    "Regression, 2 features": generate_scene("hills"),
    "5,000 points": generate_scene(size=5_000),
}
PROJECTOR = {"viewport": {"width": 1280, "height": 720}}
PHONE = {"viewport": {"width": 390, "height": 844}, "device_scale_factor": 2}
FIGURES = {"Exported": (render_figure_page, PROJECTOR), "In a class": (render_class_figure, PHONE)}
RECORD_FIRST_PAINT = """new MutationObserver((_, observer) => {
    if (!document.querySelector("[data-pending='0']")) return;
    observer.disconnect();
    requestAnimationFrame(() => (window.firstPaintMs = performance.now()));
}).observe(document, { subtree: true, attributes: true })"""
# Returns the milliseconds from each input to the end of its painting, for k and for the query.
MEASURE_STEPS = """async () => {
    const figure = document.querySelector("knn-figure");
    const [slider, board] = ["input", "[data-testid=board]"].map((s) => figure.querySelector(s));
    const { left, top, width } = board.getBoundingClientRect();
    const measure = async (count, act) => {
        const durations = [];
        for (let step = 1; step <= count; step++) {
            await new Promise((resolve) => setTimeout(resolve, 100));
            const start = performance.now();
            act(step);
            await figure.rendered;
            durations.push(performance.now() - start);
        }
        return durations;
    };
    const clickMs = await measure(25, (step) => board.dispatchEvent(new MouseEvent("click", {
        clientX: left + (step * width) / 26, clientY: top + width / 2 })));
    const kMs = await measure(Number(slider.max), (step) => {
        slider.value = step;
        slider.dispatchEvent(new Event("input"));
    });
    return [kMs, clickMs];
}"""


def format_durations(milliseconds):
    median, longest = statistics.median(milliseconds), max(milliseconds)
    return f"{format_ms(median / 1000)} ({format_ms(longest / 1000)})"


def measure_figure(page, path, render, scene):
    """Return the table cells for the figure that `render` builds from `scene`, opened in `page`."""
    clear_cache()
    start_time = time.perf_counter()
    content = render(scene, "http://localhost:8501").encode()
    build_seconds = time.perf_counter() - start_time
    path.write_bytes(content)
    page.add_init_script(RECORD_FIRST_PAINT)
    page.goto(path.as_uri())
    while (first_paint_ms := page.evaluate("window.firstPaintMs")) is None:
        page.wait_for_timeout(200)
    k_ms, click_ms = page.evaluate(MEASURE_STEPS)
    size = f"{len(content) / 1000:,.0f} / {len(gzip.compress(content, 6)) / 1000:,.0f} KB"
    times = format_ms(build_seconds), format_ms(first_paint_ms / 1000)
    return size, len(k_ms), *times, *map(format_durations, (k_ms, click_ms))


def main():
    steps = "Step of k: median (max)", "Step of the query"
    with launch_browser() as browser, tempfile.TemporaryDirectory() as directory:
        for title, (render, page_options) in FIGURES.items():
            print_header(title, "Size / gzipped", "Values of k", "Build", "First paint", *steps)
            for name, scene in SCENES.items():
                with browser.new_page(**page_options) as page:
                    path = Path(directory, "figure.html")
                    print_row(name, *measure_figure(page, path, render, scene))


if __name__ == "__main__":
    main()
