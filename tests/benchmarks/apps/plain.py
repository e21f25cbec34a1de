"""The baseline: the same regions and curve, written the usual way with scikit-learn and Plotly."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st
from sklearn.model_selection import validation_curve
from sklearn.neighbors import KNeighborsClassifier

from knnviz.scene.loading import get_initial_scene


@st.cache_data
def compute_errors(X, y):
    ks = {"param_name": "n_neighbors", "param_range": range(1, len(y) * 4 // 5)}
    return [
        1 - scores.mean(axis=1)
        for scores in validation_curve(KNeighborsClassifier(), X, y, cv=5, **ks)
    ]


if st.button("Add a point"):
    st.session_state.added = [*st.session_state.get("added", []), np.random.rand(2) * 10]
added, points = st.session_state.get("added", []), get_initial_scene().points
X, y = np.vstack([points.X, *added]), np.append(points.y, [0] * len(added)).astype(int)
k = st.slider("k", 1, 50, 7)

axis = (np.arange(512) + 0.5) * 10 / 512
pixels = np.stack(np.meshgrid(axis, axis), axis=2).reshape(-1, 2)
regions = KNeighborsClassifier(k).fit(X, y).predict(pixels).reshape(512, 512)
board = [go.Heatmap(x=axis, y=axis, z=regions), go.Scatter(x=X[:, 0], y=X[:, 1], mode="markers")]
left, right = st.columns(2)
left.plotly_chart(go.Figure(board))
right.plotly_chart(
    go.Figure(
        [go.Scatter(y=line) for line in compute_errors(X, y)], {"title": f"k = {k}, n = {len(y)}"}
    ),
    key="curve",
)
