from playwright.sync_api import expect


def test_a_bare_figure_ignores_the_query_and_the_1_over_k_axis_sets_k(app):
    query = app.frame["query"]
    app.press("Display").press("Query", ".st-key-controls").press("1/k axis")
    expect(app.page.locator("knn-vote h2")).to_have_text("k = 7, Euclidean")
    app.drag(query, (1, 1)).board.press("ArrowLeft")
    assert app.wait_until_idle().frame["query"] == query
    plot = app.page.locator(".nsewdrag").bounding_box()
    app.page.mouse.click(plot["x"] + plot["width"] - 4, plot["y"] + 10)
    assert app.wait_until_idle().frame["models"][0]["k"] == 1
