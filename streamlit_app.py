import streamlit as st

from knnviz.app.http.routes import build_middleware, build_routes
from knnviz.app.http.shutdown import watch_shutdown_signals
from knnviz.app.main import main

app = st.App(
    main, routes=build_routes(), middleware=build_middleware(), lifespan=watch_shutdown_signals
)
