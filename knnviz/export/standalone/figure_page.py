"""A scene as one interactive HTML file."""

from dataclasses import replace
from string.templatelib import Template

from knnviz.data.catalog import FIXED_SETS
from knnviz.drawing.html import render_html
from knnviz.drawing.progressive import FULL_SIZE
from knnviz.export.figure import describe_source
from knnviz.export.standalone.blobs import BlobStore
from knnviz.export.standalone.figure_data import (
    FigureChoices,
    add_figure,
    build_figure,
    list_default_ks,
)
from knnviz.export.standalone.page import render_page
from knnviz.fast.sweep import ProgressCallback
from knnviz.scene import edits, sharing
from knnviz.scene.scene import Scene

_MAX_DATA_BYTES = 930_000  # The scripts, the styles and the link take under 70,000 more.
_HIDDEN_DATA_BYTES = 100_000  # Reserved for the frames that show no answer.
_DEFAULT_TITLE = "knnviz figure"
# Gzip undoes the base64, so with the scripts and styles a class's page is sent as under 250 KB.
_CLASS_CHOICES = FigureChoices(max_bytes=290_000, max_cpu_seconds=2.5, has_curve=False)
_CLASS_GRID_SIZES = 81, 51  # 4 and 7 pixels a step on a phone.
_MIN_CLASS_GRID_SIZE = 11
_MAX_CLASS_NEIGHBOR_COUNT = 170_000  # Locations times the largest k.
_MAX_SMALL_POINT_COUNT = 500
# Each frame of "20 samples" fits 20 models, and their variance vanishes only at a large k.
_SAMPLE_KS = (1, 5, 15, 25, 50)


def build_default_choices(scene: Scene) -> FigureChoices:
    """Return the choices of an exported figure: k and two metrics, unless the model is locked."""
    if "model" in scene.locks:
        return FigureChoices(max_bytes=_MAX_DATA_BYTES)
    metric = scene.models[0].metric
    metrics: tuple[str, ...] = ("euclidean", "manhattan" if metric == "euclidean" else metric)
    if len(scene.columns) == 1 and metric != "cosine":  # The others rank one feature alike.
        metrics = (metric,)
    return FigureChoices(list_default_ks(scene), metrics, max_bytes=_MAX_DATA_BYTES)


def _add_figure_element(
    blobs: BlobStore, scene: Scene, progress: ProgressCallback | None
) -> Template:
    """Store the figure of `scene`, and its revealed version if hidden. Return their element."""
    choices = build_default_choices(scene)
    if not scene.view.hidden:
        name = add_figure(blobs, scene, choices, progress)
        return t'<knn-figure data-figure="{name}"></knn-figure>'
    choices = replace(choices, max_bytes=choices.max_bytes - _HIDDEN_DATA_BYTES)
    revealed_scene = scene.apply_view(scene.view.replace_fields(hidden=False))
    revealed = build_figure(blobs, revealed_scene, choices, progress)
    # Both offer the same k and locations, so that Reveal answers the question on the screen.
    ks = tuple(map(int, revealed.controls[0].values))
    hidden = build_figure(blobs, scene, replace(choices, ks=ks))
    hidden.grid = revealed.grid
    name, revealed_name = blobs.add_json(hidden), blobs.add_json(revealed)
    return t'<knn-figure data-figure="{name}" data-revealed="{revealed_name}"></knn-figure>'


def render_figure_page(
    scene: Scene,
    app_url: str | None = None,
    title: str | None = None,
    progress: ProgressCallback | None = None,
) -> str:
    """Return the HTML file of the board of `scene`. Equal arguments give equal files.

    The page links to the scene in the app at `app_url`, if that is given and a link can hold the
    scene. A hidden answer gets a Reveal button. Raise ValueError if `scene` has no board.
    """
    blobs = BlobStore()
    figure = _add_figure_element(blobs, scene, progress)
    token = app_url and sharing.to_link_token(scene)
    url = sharing.build_link(app_url, s=token) if app_url and token else ""
    link = t'<a href="{url}" target="_blank">Open in knnviz</a>'
    has_link = 0 < len(url) <= sharing.MAX_LINK_LENGTH
    notes = [paragraph.text for paragraph in describe_source(scene)]
    return _render_document(scene, figure, blobs, notes, link if has_link else None, title)


def _build_class_choices(scene: Scene) -> FigureChoices:
    """Return the choices of a class's figure, with a grid that is likely to fit its size limit."""
    is_small = len(scene.points) <= _MAX_SMALL_POINT_COUNT
    # A count of votes has few distinct values, so it compresses far better than a mean or a weight.
    has_counts = all(model.weights == "uniform" for model in scene.models) and bool(scene.classes)
    fine_size, coarse_size = _CLASS_GRID_SIZES
    grid_size = fine_size if is_small and (has_counts or len(scene.columns) == 1) else coarse_size
    ks = _SAMPLE_KS if scene.view.samples else list_default_ks(scene)
    max_k = min(max(*ks, *(model.k for model in scene.models)), len(scene.points)) or 1
    grid_size = min(grid_size, int((_MAX_CLASS_NEIGHBOR_COUNT / max_k) ** (1 / len(scene.columns))))
    return replace(
        _CLASS_CHOICES,
        ks=ks,
        moves_query=grid_size >= _MIN_CLASS_GRID_SIZE,
        grid_size=grid_size,
        min_grid_size=coarse_size if has_counts else coarse_size // 2,
        shading_size=FULL_SIZE if is_small else FULL_SIZE // 2,
    )


def render_class_figure(scene: Scene, playground_url: str) -> str:
    """Return a small, quickly built page for a live class's phones, with only the scene's metric.

    It shows the query even if the slide does not, and omits the error curve, which would answer
    later questions. Raise ValueError if `scene` has no board.
    """
    blobs, scene = BlobStore(), edits.set_view(scene, query=True)
    choices = _build_class_choices(scene)
    figure = t'<knn-figure data-figure="{add_figure(blobs, scene, choices)}"></knn-figure>'
    link = t'<a href="{playground_url}" target="_blank">Open in the playground</a>'
    fixed_set = FIXED_SETS.get(scene.source.name)
    return _render_document(scene, figure, blobs, [fixed_set.credit] if fixed_set else [], link)


def _render_document(
    scene: Scene,
    figure: Template,
    blobs: BlobStore,
    notes: list[str],
    link: Template | None,
    title: str | None = None,
) -> str:
    """Return the page with the element `figure`, and a footer with `notes` and `link`."""
    heading = t"<h1>{title}</h1>" if title else t'<h1 class="knn-unseen">{_DEFAULT_TITLE}</h1>'
    if scene.view.distances or scene.view.units or scene.view.tree_search:
        notes = [*notes, "Distances, units and search steps are drawn only for the original query."]
    footer = t"<footer>{' '.join(notes)}{t' {link} to edit the points.' if link else ''}</footer>"
    body = render_html(t'<main class="knn-figure-page">{heading}{figure}{footer}</main>')
    return render_page(
        title or _DEFAULT_TITLE, body, "frontend/standalone/figure_element.js", blobs
    )
