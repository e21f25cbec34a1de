"""Builds the part of a frame that shows a drawn digit, its pixels and its neighbors."""

from knnviz.analysis.fit import Fit
from knnviz.analysis.images import find_nearest_images, format_images_title
from knnviz.board.frames import AddedDrawing, Digits, Neighbor
from knnviz.data.digits import IMAGE_COUNT, MAX_INTENSITY
from knnviz.data.strokes import PAD_SIDE
from knnviz.scene.digits import is_drawing_finished, list_drawings
from knnviz.scene.pad import MAX_STROKE_POINTS


def build_digits(fit: Fit) -> Digits:
    """Return the frame's digit data: the pad, the nearest images and the added drawings.

    Pixel differences are included only if `view.neighbor` is the rank of one of those images.
    """
    scene, nearest = fit.scene, find_nearest_images(fit)
    rank = scene.view.neighbor if scene.view.neighbor <= len(nearest) else 0
    differences = nearest[rank - 1].differences if rank else None
    return Digits(
        pad_side=PAD_SIDE,
        most_spots=MAX_STROKE_POINTS,
        full=MAX_INTENSITY,
        strokes=scene.pad.strokes,
        is_finished=is_drawing_finished(scene),
        centered=scene.pad.centered,
        title=format_images_title(fit, len(nearest)) if nearest else "",
        neighbors=[Neighbor(n.pixels, n.slot, n.distance, n.is_added) for n in nearest],
        compared=rank,
        gaps=differences,
        pixels_title=(
            f"{sum(map(bool, differences))} of {len(differences)} pixels differ"
            if differences
            else "What the model sees"
        ),
        drawings=tuple(
            AddedDrawing(point_id, drawing.digit, list(drawing.pixels))
            for point_id, drawing in enumerate(list_drawings(scene), IMAGE_COUNT)
        ),
    )
