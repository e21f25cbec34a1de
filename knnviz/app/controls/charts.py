"""The menu of theory charts."""

__lazy_modules__ = ["knnviz.export.exhibits"]  # The first screen doesn't need it.

from knnviz.app.ui.session_access import get_session
from knnviz.app.ui.widgets import render_menu
from knnviz.export.exhibits import EXHIBIT_TITLES
from knnviz.scene import edits
from knnviz.scene.options import View


def render_chart_menu(view: View) -> None:
    """Render the menu that opens a chart in the Theory tab."""

    def open_chart(name: str) -> None:
        panel = view.panel if name == "none" else "chart"
        get_session().edit_scene(edits.set_view, chart=name, panel=panel)

    titles = {name: EXHIBIT_TITLES.get(name, "None") for name in View.get_limits("chart")}
    render_menu("Theory chart", "view-chart", view.chart, titles, open_chart)
