"""The standalone figure, opened from a file with no server."""

import html
import json
from dataclasses import replace

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from knnviz import KNNClassifier, plot
from knnviz.analysis.fit import create_displayed_fits
from knnviz.analysis.prediction import predict_query
from knnviz.analysis.results import Vote
from knnviz.analysis.shapes import compute_neighborhood_outline
from knnviz.board.frame_contents import _build_model
from knnviz.drawing.html import render_html
from knnviz.export.standalone.blobs import BlobStore
from knnviz.export.standalone.figure_data import FigureChoices, build_figure
from knnviz.export.standalone.figure_page import build_default_choices, render_figure_page
from knnviz.export.standalone.page import render_page
from knnviz.scene import edits
from knnviz.scene.loading import get_initial_scene
from tests.scenes import build_scene, generate_scene

OPENING = get_initial_scene()
# Whole coordinates give tied distances, tied votes and exact matches.
LATTICE = build_scene(np.random.default_rng(0).integers(0, [11, 11, 3], (40, 3)).tolist())
SCENES = {
    "opening": OPENING,
    "ties": LATTICE.apply_view(LATTICE.view.replace_fields(snap=True)),
    "weighted-ties": edits.set_model(LATTICE, weights="distance", ties="first", metric="cosine"),
    "threshold": edits.set_threshold(edits.set_model(OPENING, weights="distance"), 0.25),
    "held-out": edits.query_row(edits.set_validation(OPENING, scheme="split"), 3),
    "scaled": edits.set_model(OPENING, scale="standard", metric="mahalanobis"),
    "curve": generate_scene("wave"),
    "surface": edits.set_model(generate_scene("hills"), weights="distance"),
    "two-models": replace(
        OPENING, models=(OPENING.models[0], OPENING.models[0].replace_fields(kind="bayes"))
    ),
}
# Sets the controls, clicks a location, and returns what each board shows.
READ_ANSWERS = """async ([kIndex, metricIndex, fractions]) => {
    const figure = document.querySelector("knn-figure");
    const boards = [...figure.querySelectorAll("[data-testid=board]")];
    const slider = figure.querySelector("input");
    slider.value = kIndex + 1;
    slider.dispatchEvent(new Event("input"));
    figure.querySelectorAll("[aria-label=Metric] button")[metricIndex]?.click();
    const { left, top, width } = boards[0].getBoundingClientRect();
    const [clientX, clientY] = [left + fractions[0] * width, top + fractions[1] * width];
    if (fractions.length) boards[0].dispatchEvent(new MouseEvent("click", { clientX, clientY }));
    window.outlines = [];
    await figure.rendered;
    return [...figure.querySelectorAll(".knn-figure-verdict")].map((verdict, index) => ({
        ...boards[index].dataset,
        texts: ["headline", "reason", "notes"].map(
            (name) => verdict.querySelector(`.knn-figure-${name}`).textContent),
        totals: [...verdict.querySelectorAll("li b")].map((total) => total.textContent),
        outline: outlines.map((vertex) => vertex.map((pixels) => pixels / boards[0].clientWidth)),
    }));
}"""
# Records the vertices of the last path stroked with the outline's opacity.
RECORD_OUTLINES = """(() => {
    const prototype = CanvasRenderingContext2D.prototype;
    const { beginPath, lineTo, stroke } = prototype;
    let path = [];
    prototype.beginPath = function () { path = []; beginPath.call(this); };
    prototype.lineTo = function (x, y) { path.push([x, y]); lineTo.call(this, x, y); };
    prototype.stroke = function () {
        if (Math.abs(this.globalAlpha - 0.85) < 0.001) window.outlines = path;
        stroke.call(this);
    };
})()"""


@pytest.fixture
def open_file(browser, tmp_path):
    """Opens a page from disk. The test fails if it logs an error or makes a request."""
    pages, problems = [], []

    def open_page(text, **options):
        path = tmp_path / "figure.html"
        path.write_text(text, encoding="utf-8")
        pages.append(page := browser.new_page(**options))
        page.on("pageerror", problems.append)
        page.on("console", lambda message: message.type == "error" and problems.append(message))
        page.on("request", lambda request: request.url == path.as_uri() or problems.append(request))
        page.add_init_script(RECORD_OUTLINES)
        page.goto(path.as_uri())
        return page

    yield open_page
    for page in pages:
        page.close()
    assert problems == []


def wait_for_board(page):
    board = page.get_by_test_id("board").first
    expect(board).to_have_attribute("data-pending", "0")
    return board


def read_answers(page, steps):
    """Return `READ_ANSWERS` of each step. One JSON string is far faster to transfer than arrays."""
    script = f"""async (steps) => {{
        const answers = [];
        for (const step of steps) answers.push(await ({READ_ANSWERS})(step));
        return JSON.stringify(answers);
    }}"""
    return json.loads(page.evaluate(script, steps))


def assert_matches_engine(scene, answers):
    for fit, answer in zip(create_displayed_fits(scene), answers, strict=True):
        expected, result = _build_model(fit), predict_query(fit)
        assert answer["prediction"] == expected.prediction
        assert answer["texts"] == [expected.headline, expected.reason, " ".join(expected.notes)]
        assert answer["totals"] == [bar.text for bar in expected.bars]
        if not isinstance(result, Vote):
            continue
        assert answer["neighbors"] == ",".join(map(str, result.rows[: result.k]))
        low, high = np.array(scene.ranges[:2]).T
        outline = (compute_neighborhood_outline(fit, result)[1:] - low) / (high - low)
        drawn = np.array(answer["outline"]) * [1, -1] + [0, 1]
        if fit.settings.metric == "cosine":  # The wedge is unbounded, so compare its directions.
            outline, drawn = (np.exp(1j * np.angle(v[:-1] @ [1, 1j])) for v in (outline, drawn))
            if not any(scene.query):
                continue
        np.testing.assert_allclose(drawn, outline, atol=0.002)


@pytest.mark.parametrize("name", SCENES)
def test_answers_match_the_engine_at_every_k(open_file, name):
    scene, blobs, rng = SCENES[name], BlobStore(), np.random.default_rng(0)
    choices = build_default_choices(scene)
    if name != "opening":
        choices = FigureChoices(choices.ks, choices.metrics, max_bytes=10**7, grid_size=21)
    figure = build_figure(blobs, scene, choices)
    body = render_html(t'<knn-figure data-figure="{blobs.add_json(figure)}"></knn-figure>')
    text = render_page(name, body, "frontend/standalone/figure_element.js", blobs)
    page = open_file(text, viewport={"width": 360, "height": 800})
    wait_for_board(page)
    ks, metrics = (control.values for control in figure.controls[:2])
    assert len(ks) == 25
    initial = [ks.index(str(scene.models[0].k)), metrics.index(scene.models[0].metric), []]
    assert_matches_engine(scene, read_answers(page, [initial])[0])
    steps = [
        [k_index, metric_index, rng.random(2).tolist()]
        for k_index, metric_index, _ in np.ndindex(len(ks), len(metrics), 2)
    ]
    notes = ""
    for (k_index, metric_index, _), answers in zip(steps, read_answers(page, steps), strict=True):
        query = [float(value) for value in answers[0]["query"].split(",")]
        moved = edits.set_model(scene, k=int(ks[k_index]), metric=metrics[metric_index])
        assert_matches_engine(edits.set_query(moved, query), answers)
        notes += answers[0]["texts"][2]
    assert name != "ties" or ("Tied vote" in notes and "equally far" in notes)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_phone_supports_touch_keys_and_reveal_with_no_axe_violation(open_file, scheme):
    scene = generate_scene("wave")
    text = render_figure_page(scene.apply_view(scene.view.replace_fields(hidden=True)))
    viewport = {"width": 320, "height": 640}
    page = open_file(text, viewport=viewport, has_touch=True, color_scheme=scheme)
    board = wait_for_board(page)
    board.tap()
    expect(board).to_have_attribute("data-query", "5")
    board.press("ArrowRight")
    page.get_by_role("slider", name="k").fill("2")
    board.press("]")
    expect(page.get_by_text("k = 3", exact=True)).to_be_visible()
    expect(board).to_have_attribute("data-prediction", "")
    page.get_by_role("button", name="Reveal").tap()
    expect(page.get_by_text("The 3 points nearest").first).to_be_visible()
    expect(board).to_have_attribute("data-query", "5.1")
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert Axe().run(page).response["violations"] == []


def test_names_stay_text_in_a_sandboxed_frame(open_file, tmp_path):
    name, path = "</script><img src=x>", tmp_path / "saved.html"
    X, y = [[0, 0], [1, 1], [9, 9]], [name, name, "b"]
    plot(KNNClassifier(1), X, y, [8.123456, 8], title=name).save(path)
    source = html.escape(path.read_text(encoding="utf-8"))
    page = open_file(f'<iframe sandbox="allow-scripts" width=720 height=520 srcdoc="{source}">')
    frame = page.frame_locator("iframe")
    board = wait_for_board(frame)
    expect(board).to_have_attribute("data-query", "8.123456,8")
    board.click(position={"x": 20, "y": 300})
    expect(frame.get_by_text(f"Prediction: {name}", exact=True)).to_be_visible()
    expect(frame.get_by_role("heading")).to_have_text(name)
    expect(frame.locator("img")).to_have_count(0)


def test_export_downloads_the_figure(app, open_file):
    app.press("Export")
    with app.page.expect_download(timeout=60_000) as download:
        app.page.get_by_role("button", name="The board, as interactive HTML").click()
    page = open_file(download.value.path().read_text(encoding="utf-8"))
    expect(wait_for_board(page)).to_have_attribute("data-points", "120")
    link = page.get_by_role("link", name="Open in knnviz").get_attribute("href")
    assert link.startswith(app.page.url.partition("#")[0].partition("?")[0])
