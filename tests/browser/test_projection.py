"""The chart of a table's two-dimensional projection."""

import numpy as np
from playwright.sync_api import expect

from knnviz.scene import sharing
from tests.scenes import generate_table


def test_a_tap_on_a_point_asks_about_that_row(visit):
    scene = generate_table(8, 3)
    path = f"beyond?s={sharing.to_token(scene)}"
    phone = visit(path, width=390, height=720, has_touch=True, is_mobile=True).wait_until_ready()
    phone.page.locator(".st-key-projection").scroll_into_view_if_needed()
    point = phone.page.locator(".st-key-projection .point").first
    expect(point).to_be_attached()
    row_number = point.evaluate("point => point.__data__.data")  # Plotly's customdata.
    expected_query = scene.points.X[row_number - 1].tolist()
    assert not np.allclose(phone.frame["query"], expected_query)
    point.scroll_into_view_if_needed()
    phone.wait_until_idle()
    box = point.bounding_box()
    phone.page.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    phone.wait_until(lambda: phone.frame["query"] == expected_query)
