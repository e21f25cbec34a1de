"""The query's nearest digits, as images."""

from dataclasses import dataclass

import numpy as np

from knnviz.analysis.calculation import format_distances
from knnviz.analysis.fit import Fit
from knnviz.analysis.prediction import predict_query
from knnviz.analysis.results import Vote
from knnviz.data.digits import IMAGE_COUNT

MAX_IMAGE_COUNT = 20


@dataclass(frozen=True)
class NeighborImage:
    pixels: list[int]
    slot: int
    distance: str
    is_added: bool
    differences: list[int]  # The query's pixel values minus this image's.


def find_nearest_images(fit: Fit) -> list[NeighborImage]:
    """Return the neighbors, nearest first, or [] if there is no prediction or it is hidden."""
    scene = fit.scene
    if scene.view.hidden or not isinstance(vote := predict_query(fit), Vote):
        return []
    rows = vote.rows[: min(vote.k, MAX_IMAGE_COUNT)]
    images, query = scene.points.X[rows].astype(int), np.array(scene.query, int)
    return [
        NeighborImage(
            image.tolist(),
            int(scene.points.y[row]),
            distance,
            row >= IMAGE_COUNT,
            (query - image).tolist(),
        )
        for row, image, distance in zip(rows.tolist(), images, format_distances(vote), strict=False)
    ]


def format_images_title(fit: Fit, image_count: int) -> str:
    """Return the heading for a list of `image_count` nearest images."""
    if image_count < fit.k:
        return f"The first {image_count} of the {fit.k:,} nearest images, with their distances"
    if image_count == 1:
        return "The nearest image, with its distance"
    return f"The {image_count} nearest images, with their distances"
