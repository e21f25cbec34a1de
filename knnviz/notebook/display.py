"""`plot` and `link`, which fit a copy of a model and show it in a notebook or in the app."""

import os
import re
from dataclasses import dataclass, field
from datetime import date, timedelta
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from knnviz.drawing.html import render_html
from knnviz.export.figure import render_board_slide
from knnviz.export.standalone.figure_page import render_figure_page
from knnviz.notebook.scenes import build_board_scene, build_model_scene, fit_copy
from knnviz.scene import edits, sharing
from knnviz.scene.scene import Scene

_WIDTH = 880
_LOCAL_APP_URL = "http://localhost:8501"
_SCALAR_TYPES = (Real, date, timedelta, np.datetime64)


@dataclass(frozen=True)
class Picture:
    """The board as SVG. A notebook shows it when it is a cell's last value."""

    svg: str = field(repr=False)
    scene: Scene = field(repr=False, compare=False)
    title: str | None = None

    def _repr_svg_(self) -> str:
        return self.svg

    def save(self, path: str | os.PathLike[str], app: str = _LOCAL_APP_URL) -> None:
        """Write the SVG to `path`, or for .html an interactive page that links to `app`.

        Raises ValueError unless `path` ends in .svg or .html.
        """
        suffix = Path(path).suffix.lower()
        if suffix not in (".svg", ".html"):
            raise ValueError(f"path must end in .svg or .html; got {path}.")
        _check_app_url(app)
        text = self.svg if suffix == ".svg" else render_figure_page(self.scene, app, self.title)
        Path(path).write_text(text, encoding="utf-8")


class Link(str):
    """A URL, which a notebook displays as a short hyperlink."""

    def _repr_html_(self) -> str:
        return render_html(t'<a href="{self}" target="_blank">Open in knnviz</a>')


def plot(model: Any, X: Any, y: Any, query: Any = None, title: str | None = None) -> Picture:
    """Draw the points with the model's decision regions or regression curve.

    Parameters
    ----------
    model : any of knnviz's models, or scikit-learn's equivalent of a kNN model
        Supplies the settings. It is not modified.
    X : array-like of shape (n_rows, 2), or (n_rows, 1) for a regression
    y : array-like of shape (n_rows,)
    query : array-like of shape (n_features,), optional
        A point whose neighbors and prediction are drawn too.
    title : str, optional

    Returns
    -------
    Picture

    Raises
    ------
    ValueError
        If the board cannot hold the data, or `query` is not one point.
    """
    if not isinstance(title, str | None):
        raise ValueError(f"title must be text or None; got {title!r}.")
    scene, encoder = build_board_scene(model, X, y)
    if query is not None:
        points = encoder.encode([query] if isinstance(query, _SCALAR_TYPES) else query)
        if len(points) != 1:
            raise ValueError(f"query must be one point; got {len(points)}.")
        scene = edits.set_query(scene, points[0].tolist())
    return Picture(render_board_slide(scene, _WIDTH, query is not None, title), scene, title)


def link(model: Any, X: Any, y: Any, app: str = _LOCAL_APP_URL) -> Link:
    """Return the URL that opens the model and its data in the app. The URL contains the rows.

    Parameters
    ----------
    model : KNNClassifier, KNNRegressor, or scikit-learn's equivalent
    X : array-like of shape (n_rows, n_features)
    y : array-like of shape (n_rows,)
    app : str, default="http://localhost:8501"
        The app's root URL.

    Raises
    ------
    ValueError
        If the app cannot represent the model, or the data is too large for a link.
    """
    _check_app_url(app)
    scene = build_model_scene(fit_copy(model, X, y), X, y)
    token = sharing.to_link_token(scene)
    url = token and sharing.build_link(app, s=token)
    if not url or len(url) > sharing.MAX_LINK_LENGTH:
        raise ValueError(
            f"These {len(scene.points):,} rows are too much for a link, which holds "
            f"{sharing.MAX_LINK_LENGTH:,} characters. Round the numbers, use fewer rows, or save "
            "the data as CSV and load it in the app."
        )
    return Link(url)


def _check_app_url(app: object) -> None:
    if not isinstance(app, str) or not re.match(r"https?://[^/?#\s]+", app):
        raise ValueError(
            f"app must be an address that starts with http:// or https://; got {app!r}."
        )
