"""What a browser downloads, and when."""

import re
from functools import partial

import pytest
from playwright.sync_api import expect

from knnviz.app.http import assets
from tests.driver import Visitor
from tests.relay import Relay

CHART = ".st-key-curve .js-plotly-plot"


@pytest.fixture
def visit(visit):
    return partial(visit, is_cached=False)


def has_fetched_plotly(app):
    return any("Plotly" in url for url in app.requests)


def test_a_first_visit_is_small_and_a_second_fetches_no_file_again(visit, server):
    with Relay(server) as relay:
        app = visit(url=relay.url).wait_until_ready()
        expect(app.page.locator(CHART)).to_be_visible()
        assert 1e6 < relay.downloaded_bytes <= 3.2e6
        app.page.goto("about:blank")
        app.page.goto(relay.url)
        expect(app.wait_until_ready().page.locator(CHART)).to_be_visible()
        sizes = app.page.evaluate(
            "performance.getEntriesByType('resource').map((file) => [file.name, file.transferSize])"
        )
        files = {url: size for url, size in sizes if url.endswith((".js", ".css", ".woff2"))}
        assert any("/knnviz/" in url for url in files) and not any(files.values())
        app.close_tab()


def test_the_page_preloads_exactly_the_modules_that_the_board_imports(browser, server):
    # This is Streamlit's page with no preloads, so the browser fetches only what is imported.
    app = Visitor(browser, f"{server.url}/index.html").wait_until_ready()
    imported = {url.removeprefix(f"{server.url}/") for url in app.requests}
    app.context.close()
    preloaded = set(
        re.findall(r'"modulepreload" href="\./(.*?)"', assets.render_index_page().decode())
    )
    assert {name for name in imported if re.match(r"knnviz/.*\.js", name)} <= preloaded <= imported


def test_on_a_phone_the_curve_comes_when_scrolled_to_and_moves_nothing(visit):
    app = visit(width=390, height=720).wait_until_ready()
    placeholder, caption = app.page.locator(".st-key-curve"), app.page.get_by_text("at the best k")

    def measure_layout():
        box = placeholder.bounding_box()
        return [box["width"], box["height"], caption.bounding_box()["y"] - box["y"]]

    before = measure_layout()
    assert not has_fetched_plotly(app.click(1, 1))
    placeholder.scroll_into_view_if_needed()
    expect(app.page.locator(f"{CHART} .scatterlayer path").first).to_be_attached()
    expect(
        app.wait_until_idle().page.locator("knn-marker").get_by_text("k = ").first
    ).to_be_visible()
    assert measure_layout() == pytest.approx(before, abs=0.5)
    assert app.page.locator(CHART).bounding_box()["height"] == pytest.approx(before[1], abs=1)


def test_a_page_with_no_chart_fetches_no_plotly(visit):
    assert not has_fetched_plotly(visit("practice").expect_text("Your answer").wait_until_idle())


def test_two_charts_in_view_both_appear(visit):
    app = visit("beyond").wait_until_ready().press("Tables")
    for chart in ("curve", "projection"):
        expect(app.page.locator(f".st-key-{chart} .js-plotly-plot")).to_be_visible()
