"""Lines that can be laid over the board: 20 samples, Voronoi cells, and the k-d tree."""

from typing import NamedTuple

import numpy as np

from knnviz.analysis import samples, shapes
from knnviz.analysis.cache import get_or_compute
from knnviz.analysis.fit import Fit
from knnviz.analysis.tree_search import TreeSearch, get_tree
from knnviz.analysis.voronoi import find_nearest_rows
from knnviz.core import kdtree
from knnviz.core.arrays import Array, Floats
from knnviz.drawing import boundaries, layers, palette
from knnviz.drawing.marks import Mark, Path, Pen, Regions
from knnviz.drawing.progressive import LayerRenderer
from knnviz.fast.raster.grid import Grid
from knnviz.scene import axes
from knnviz.scene.kind import Kind
from knnviz.scene.positive_class import get_positive_slot
from knnviz.scene.scene import Scene

_SAMPLE_SIZE, _SAMPLE_STEPS = 64, 256  # Pixels across, for a boundary and for a curve.
_MAX_SAMPLE_LENGTH = 12  # In widths of the board. Longer boundaries become one image.
_SAMPLE_PEN = Pen(palette.ACCENT, 1, 0.4)
_CELL_PEN = Pen("ink", 1, 0.35)
_SPLIT_PEN = Pen("ink", 1, 0.3)
_SKIPPED_PEN = Pen(fill=palette.NEUTRAL, fill_opacity=0.45)
_MEASURED_PEN = Pen(palette.SECOND_ACCENT, 1.5)
_CURRENT_PEN = Pen(palette.ACCENT, 4)


class Overlay(NamedTuple):
    marks: list[Mark]
    keys: list[list[str]]


def draw_path(scene: Scene, lines: list[Floats], pen: Pen) -> Path:
    """Return a path through `lines`, each of shape (points, 2), at the board's precision."""
    digits = max(axes.count_decimals(limits) for limits in scene.ranges[:2]) + 1
    return Path([line.round(digits).ravel().tolist() for line in lines], pen)


def draw_samples(fit: Fit, renderer: LayerRenderer) -> Overlay:
    """Return the boundaries or curves of 20 samples, or of fewer at a lower resolution."""
    scene, source = fit.scene, samples.clear_edited_flag(fit.scene.source)
    positive_slot = None if fit.threshold is None else get_positive_slot(scene)

    def compute(size: int) -> tuple[list[Mark], int]:
        count = samples.SAMPLE_COUNT * size**3 // _SAMPLE_SIZE**3  # 2 at half the size, then 0.
        if not count:
            return [], 0
        fits = samples.create_sample_fits(source, fit.settings, positive_slot, count)
        if scene.kind is Kind.CURVE:
            curves = (shapes.compute_fitted_curve(sample_fit, _SAMPLE_STEPS) for sample_fit in fits)
            return [draw_path(scene, [curve], _SAMPLE_PEN) for curve in curves], count
        grid = Grid(scene.ranges[0], scene.ranges[1], size)
        rasters = [samples.compute_zones(sample_fit, grid) for sample_fit in fits]
        return _draw_boundaries(rasters), count

    # A drag stays within the axes, so it never changes them.
    key = "sample lines", source, fit.settings, positive_slot, scene.ranges[:2]
    overlay_marks, count = renderer.draw_layer(key, compute, _SAMPLE_SIZE)
    label = samples.format_samples_title(source, count)
    if scene.kind is Kind.SURFACE:
        label += f" at {samples.CONTOUR_LEVELS[0]} and {samples.CONTOUR_LEVELS[1]}"
    return Overlay(overlay_marks, [["samples", label]])


def _draw_boundaries(rasters: list[Array]) -> list[Mark]:
    if np.mean([boundaries.measure_length(raster) for raster in rasters]) > _MAX_SAMPLE_LENGTH:
        return [layers.draw_edges(rasters, palette.ACCENT, _SAMPLE_PEN.opacity / 8)]
    # A mark for each, so that they darken where they agree.
    return [_trace_raster(raster, _SAMPLE_PEN) for raster in rasters]


def _trace_raster(raster: Array, pen: Pen) -> Regions:
    """Trace the boundaries between the labels of `raster`, as a mark with lines but no fills."""
    lines = [boundary.line for boundary in boundaries.trace_boundaries(raster)]
    return Regions(
        len(raster) * boundaries.UNITS_PER_PIXEL, lines, [], list(range(len(lines))), pen, 0
    )


def draw_voronoi_cells(fit: Fit, renderer: LayerRenderer) -> Overlay:
    """Return the Voronoi cells of the training points, traced on a raster."""

    def compute(size: int) -> Mark:
        raster = find_nearest_rows(fit, size)
        if boundaries.measure_length(raster) > layers.MAX_TRACED_LENGTH:
            return layers.draw_edges([raster], palette.NEUTRAL, 0.7)
        return _trace_raster(raster, _CELL_PEN)

    at_any_k = Fit(fit.scene, fit.settings.replace_fields(k=1), fit.rows)
    overlay_marks = renderer.draw_layer(("voronoi", at_any_k.key, fit.scene.ranges), compute)
    return Overlay([overlay_marks], [["cells", "Voronoi cells"]])


def draw_kdtree(fit: Fit, search: TreeSearch | None) -> Overlay:
    """Return the k-d tree's splits, and the boxes that `search` has measured or skipped."""
    scene = fit.scene
    key = ("cuts", scene.points.rows_digest, hash(fit.rows.tobytes()), scene.ranges)
    cuts = get_or_compute(key, lambda: draw_path(scene, _list_split_lines(fit), _SPLIT_PEN))
    if search is None:
        return Overlay([cuts], [["cells", "k-d tree"]])

    def draw_boxes(steps: list[kdtree.Step], pen: Pen) -> Mark:
        corners = (_clip_box(scene, step.box.low, step.box.high) for step in steps)
        return draw_path(scene, [_list_corners(*pair) for pair in corners], pen)

    overlay_marks = [
        draw_boxes([step for step in search.steps if step.is_skipped], _SKIPPED_PEN),
        cuts,
        draw_boxes([step for step in search.steps if not step.is_skipped], _MEASURED_PEN),
        draw_boxes([] if search.is_finished else search.steps[-1:], _CURRENT_PEN),
    ]
    return Overlay(overlay_marks, [["measured", search.summary], ["skipped", "skipped"]])


def _list_split_lines(fit: Fit) -> list[Floats]:
    """Return each split's segment, from the upper box's low corner to the lower's high corner."""
    cuts = kdtree.iter_splits(get_tree(fit))
    return [_clip_box(fit.scene, cut.above.low, cut.below.high) for cut in cuts]


def _clip_box(scene: Scene, low: Floats, high: Floats) -> Floats:
    """Return two corners clipped to the axes. With one feature, a box is as tall as the board."""
    edges = np.array(scene.ranges[:2]).T
    corners = edges.copy()
    corners[:, : len(low)] = low, high
    return corners.clip(*edges)


def _list_corners(low: Floats, high: Floats) -> Floats:
    return np.array([low, [low[0], high[1]], high, [high[0], low[1]], low])
