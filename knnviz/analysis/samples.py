"""Resamples a scene's generator, independently of the scene's own points and query."""

from dataclasses import replace

import numpy as np

from knnviz.analysis.cache import get_or_compute
from knnviz.analysis.fit import Fit
from knnviz.analysis.models import get_model_kind
from knnviz.cancellation.checkpoints import yield_to_scheduler
from knnviz.core.arrays import Array
from knnviz.data.dataset import Dataset
from knnviz.data.generators import GENERATORS
from knnviz.fast.raster.grid import Grid
from knnviz.scene.consistency import is_generated
from knnviz.scene.loading import from_dataset
from knnviz.scene.options import MAX_SEED, Model, Source, Validation
from knnviz.scene.points import Points
from knnviz.scene.scene import Scene

SAMPLE_COUNT = 20
# A surface has no boundary, so each sample shows its contours at these values.
CONTOUR_LEVELS = (4, 6)


def can_sample(scene: Scene) -> bool:
    """Return whether `scene` came from a generator, even if its points were then edited."""
    return is_generated(scene)


def clear_edited_flag(source: Source) -> Source:
    return source.replace_fields(edited=False)


def format_samples_title(source: Source, count: int = SAMPLE_COUNT) -> str:
    name = GENERATORS[source.name].title.removeprefix("Regression: ").lower()
    amount = SAMPLE_COUNT if count == SAMPLE_COUNT else f"{count} of {SAMPLE_COUNT}"
    return f"{amount} fresh samples ({name}, {source.size:,} points)"


def create_sample_fits(
    source: Source, settings: Model, positive_slot: int | None = None, count: int = SAMPLE_COUNT
) -> list[Fit]:
    """Return a fit with `settings` on each of `count` new samples from `source`.

    A threshold in `settings` applies to the class in `positive_slot`.
    """
    source = clear_edited_flag(source)

    def draw_sample(number: int) -> Dataset:
        yield_to_scheduler()
        unused_seed = source.seed + number * (MAX_SEED + 1)
        return GENERATORS[source.name].sample(
            source.size, source.noise, source.classes, unused_seed
        )

    def create_scenes() -> list[Scene]:
        datasets = [draw_sample(number) for number in range(1, count + 1)]
        first = from_dataset(datasets[0], source)  # They differ only in their points.
        return [replace(first, points=Points.from_arrays(data.X, data.y)) for data in datasets]

    rows = np.arange(source.size)
    validation = Validation(positive=positive_slot)
    scenes = get_or_compute(("samples", source, count), create_scenes)
    return [Fit(replace(scene, validation=validation), settings, rows) for scene in scenes]


def compute_zones(fit: Fit, grid: Grid) -> Array:
    """Return each pixel's predicted class slot, or the number of `CONTOUR_LEVELS` it reaches."""
    yield_to_scheduler()
    shading = get_model_kind(fit).compute_shading(fit, grid, grid)
    if shading.values is not None:
        return np.digitize(shading.values, CONTOUR_LEVELS)
    assert shading.slots is not None
    return shading.slots
