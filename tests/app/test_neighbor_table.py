"""The table of neighbors in Beyond 2D."""

import re

import numpy as np
from streamlit.testing.v1 import AppTest

from knnviz.app.state.session import Session
from knnviz.board.scene_store import PLAYGROUND
from tests.scenes import generate_table

SCRIPT = """
from knnviz.app.panels.neighbors import render_table_panel
from knnviz.app.ui.session_access import get_session
render_table_panel(get_session().scene)
"""


def test_a_wide_table_lists_the_largest_contributions_and_the_full_rows_on_request():
    scene, app = generate_table(40, 11), AppTest.from_string(SCRIPT, default_timeout=60)
    app.session_state["session"] = state = Session()
    state.scenes.open(PLAYGROUND, lambda: scene)
    app.session_state["section-Full rows"] = True
    summary, full_rows = (element.proto.body for element in app.run().get("html")[:2])

    squares = (scene.points.X - scene.query) ** 2
    nearest = squares[np.argsort(squares.sum(axis=1))[:8]]
    assert re.findall(r"c(\d+)\xa0(\d+)%", summary) == [
        (str(index), f"{100 * row[index] / row.sum():.0f}")
        for row in nearest
        for index in np.argsort(-row)[:3]
    ]
    assert summary.count('<tr class="in">') == 5
    assert full_rows.count('class="contribution"') == 5 * 11
