"""Rasterization under cosine distance, which depends only on a pixel's angle.

In order of angle, the neighbors are k consecutive points. They change only halfway between a point
and the k-th one after it. If both edges of a wedge have the same neighbors, so does its interior.
"""

from collections.abc import Callable, Iterator

import numpy as np

from knnviz.cancellation.checkpoints import yield_to_scheduler
from knnviz.core.arrays import Bools, Floats, Ints
from knnviz.core.metrics.cosine import Cosine
from knnviz.fast.groups import CHUNK_SIZE
from knnviz.fast.nearest import NeighborReducer, Neighbors
from knnviz.fast.neighbors import merge_batches
from knnviz.fast.protocols import FittedKNN
from knnviz.fast.raster.grid import Grid
from knnviz.fast.ties import DISTINCT_TOLERANCE, argsort_distances

# Returns whether the result can change with the distances, while the neighbors stay the same.
DistanceDependence = Callable[[Neighbors], Bools | bool]

_ORIGIN_ANGLE = 10  # A sentinel angle for a pixel at the origin. It sorts last.


def sort_pixels_by_angle(metric: Cosine, grid: Grid) -> tuple[Ints, Floats]:
    """Return the flat indices of the pixels in order of angle, and their angles in that order."""
    xs, ys = metric.scale_rows(np.column_stack(grid.compute_centers())).T
    angles = np.arctan2(ys[:, None], xs)
    angles[np.ix_(ys == 0, xs == 0)] = _ORIGIN_ANGLE
    yield_to_scheduler()
    order = np.argsort(angles, axis=None)
    yield_to_scheduler()
    return order, angles.take(order)


class Wedges:
    """The pixels of `grid`, partitioned into angular ranges that have the same neighbors."""

    def __init__(self, model: FittedKNN, metric: Cosine, grid: Grid) -> None:
        self.finder, self.k, self.metric, self.grid = model.finder_, model.k, metric, grid
        self.directions = metric.transform_rows(model.X_)
        self.is_zero = metric.is_zero(model.X_)
        self.pixel_order, angles = sort_pixels_by_angle(metric, grid)
        offsets = np.searchsorted(angles, self._compute_edges())
        # Where each wedge starts in `pixel_order`.
        self.offsets = np.unique([0, *offsets, angles.size])

    def _compute_edges(self) -> Floats:
        """Return the sorted angles, in radians, at which the set of k neighbors can change."""
        x, y = self.directions[~self.is_zero].T
        angles = np.sort(np.arctan2(y, x))
        edges = [np.zeros(1), (angles + np.roll(angles, -self.k)) / 2]
        if zeros := int(self.is_zero.sum()):  # They are as far as an orthogonal point.
            edges += [angles + np.pi / 2, (angles + np.roll(angles, zeros - self.k)) / 2]
        # Each edge is a line through the origin. The pixels on it get a thin wedge of their own.
        lines = (np.concatenate(edges) % np.pi + np.pi * np.array([[-1], [0], [1]])).ravel()
        return np.sort(np.concatenate([lines - DISTINCT_TOLERANCE, lines + DISTINCT_TOLERANCE]))

    def rasterize(
        self, reducer: NeighborReducer, depends_on_distance: DistanceDependence
    ) -> Floats:
        """Return the result of `reducer` at each pixel, shape (size, size)."""
        image, step = np.empty(self.grid.size**2), max(1, 2 * CHUNK_SIZE // self.k)
        for start in range(0, len(self.offsets) - 1, step):
            offsets = self.offsets[start : start + step + 1]
            is_wide = np.diff(offsets) > 1
            first, last = (
                merge_batches(self._search_pixels(self.pixel_order[side]), len(side), self.k)
                for side in (offsets[:-1], offsets[1:][is_wide] - 1)
            )
            pixels = self.pixel_order[offsets[0] : offsets[-1]]
            wedge = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
            image[pixels] = reducer(first)[wedge]

            neighbor_rows = np.sort(first.rows, axis=1)
            is_uniform = ~is_wide
            is_uniform[is_wide] = (neighbor_rows[is_wide] == np.sort(last.rows, axis=1)).all(axis=1)
            measured = (is_uniform & depends_on_distance(first) & is_wide)[wedge]
            for neighbors in self._measure_pixels(pixels[measured], wedge[measured], neighbor_rows):
                image[neighbors.queries] = reducer(neighbors)
            if len(searched := pixels[~is_uniform[wedge]]):
                for neighbors in self._search_pixels(searched):
                    image[searched[neighbors.queries]] = reducer(neighbors)
        return image.reshape(self.grid.size, -1)

    def _compute_points(self, pixels: Ints) -> Floats:
        return np.asfortranarray(self.grid.compute_points(*np.divmod(pixels, self.grid.size)))

    def _search_pixels(self, pixels: Ints) -> Iterator[Neighbors]:
        return self.finder.find_nearest(self._compute_points(pixels), self.k)

    def _measure_pixels(
        self, pixels: Ints, wedge: Ints, neighbor_rows: Ints
    ) -> Iterator[Neighbors]:
        """Yield each pixel's distances to the known neighbors of its wedge."""
        step, (x, y) = max(1, CHUNK_SIZE // self.k), self.directions.T.copy()
        for start in range(0, len(pixels), step):
            yield_to_scheduler()
            chunk, rows = pixels[start : start + step], neighbor_rows[wedge[start : start + step]]
            directions = self.metric.transform_rows(self._compute_points(chunk))
            distances = self.metric.reduce_differences(
                [x.take(rows) - directions[:, :1], y.take(rows) - directions[:, 1:]]
            )
            distances[self.is_zero.take(rows) | ~directions.any(axis=1, keepdims=True)] = 1
            order = argsort_distances(distances) + np.arange(0, rows.size, self.k)[:, None]
            yield Neighbors(chunk, distances.take(order), rows.take(order))


def rasterize_by_search(
    model: FittedKNN, grid: Grid, reducer: NeighborReducer, depends_on_distance: DistanceDependence
) -> Floats:
    """Return the result of `reducer` at each pixel, for a metric that is not a norm."""
    if isinstance(model.metric_, Cosine):
        return Wedges(model, model.metric_, grid).rasterize(reducer, depends_on_distance)
    return model.map_neighbors(grid.compute_all_points(), reducer).reshape(grid.size, -1)
