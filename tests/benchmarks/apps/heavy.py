"""The app, where one visitor can start on a table or a board that is too large for a link."""

import numpy as np
import streamlit as st

from knnviz.app import main as site
from knnviz.app.http.routes import build_middleware, build_routes
from knnviz.app.persistence import deep_links
from knnviz.app.ui.session_access import get_session
from knnviz.data.dataset import Column, Dataset
from knnviz.scene.loading import from_dataset, from_source
from knnviz.scene.options import Source


def generate_table():
    X = np.random.randn(20_000, 30).round(3)
    columns = tuple(Column(str(n)) for n in range(30))
    data = Dataset(columns, X, "y", (X[:, 0] > 0) * 1.0, ("a", "b"))
    return from_dataset(data, Source(name="own"), on_board=False)


def main():
    if (heavy := st.query_params.get("heavy")) and not get_session().scenes.histories:
        scene = generate_table() if heavy == "table" else from_source(Source(size=5000))
        deep_links.open_scene(get_session(), scene)
    site.main()


app = st.App(main, routes=build_routes(), middleware=build_middleware())
