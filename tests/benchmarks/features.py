"""Every feature of the engine, on random scenes: python -m tests.benchmarks.features [seed]

scikit-learn's time grows in step with the pixels, the values of k and the folds. So it does a
part of each, and its time is multiplied up; doing them all would take hours.
"""

import random
import sys
from functools import partial
from itertools import product
from statistics import median

import numpy as np
from sklearn import naive_bayes, neighbors
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from knnviz.analysis import cache
from knnviz.analysis.curve import compute_curve, compute_curve_length, get_validation_rows
from knnviz.analysis.fit import create_displayed_fit
from knnviz.analysis.models import format_model_title
from knnviz.analysis.shading import compute_shading
from knnviz.data.examples import from_rows
from knnviz.data.generators import GENERATORS
from knnviz.drawing.picture import draw_board
from knnviz.fast.raster.grid import Grid
from knnviz.scene import edits
from knnviz.scene.loading import from_dataset
from knnviz.scene.options import Model, Source, Validation
from tests.benchmarks.timing import (
    format_ms,
    measure_peak_megabytes,
    measure_seconds,
    print_header,
    print_row,
)
from tests.scenes import generate_scene

MINKOWSKI_METRICS = ("euclidean", "manhattan", "chebyshev", "minkowski")
SCALERS = {"standard": [StandardScaler], "minmax": [MinMaxScaler], "none": []}


def generate_lattice(size, classes, seed):
    draws = np.random.RandomState(seed).randint(0, [11, 11, classes], (size, 3))
    return from_dataset(from_rows(draws, tuple("ABCDEFGH"[:classes])), Source(name="blank"))


def generate_scenes(seed):
    rng = random.Random(seed)
    for name in [*sorted(GENERATORS.keys() - {"wave", "line"}), "lattice", "lattice"] * 5:
        size, classes = rng.choice([25, 90, 300, 1100, 4700]), rng.choice([2, 3, 8])
        scene = generate_lattice(size, classes, seed)
        if name != "lattice":
            scene = generate_scene(name, size=size, classes=classes, noise=rng.random(), seed=seed)
        settings = {key: rng.choice(Model.get_limits(key)) for key in ("weights", "scale", "ties")}
        k = rng.choice([1, 2, 6, 13, 40, size])
        scene = edits.set_model(scene, k=k, metric=rng.choice(scene.metrics), **settings)
        scene = edits.set_view(scene, shading=rng.choice(["regions", *scene.kind.shadings[:-1]]))
        yield name, edits.set_validation(scene, scheme=rng.choice(Validation.get_limits("scheme")))


def build_sklearn_model(scene, k):
    model = scene.models[0]
    kind = neighbors.KNeighborsRegressor if scene.is_regression else neighbors.KNeighborsClassifier
    p = model.p if model.metric == "minkowski" else 2
    scalers = [scaler() for scaler in SCALERS[model.scale]]
    options = {"metric": model.metric, "p": p, "weights": model.weights}
    if model.metric == "mahalanobis":  # Scaling makes no difference to it.
        scalers, options["metric_params"] = [], {"VI": np.linalg.inv(np.cov(scene.points.X.T))}
    return make_pipeline(*scalers, kind(k, **options))


def time_sklearn_shading(fit):
    """The same pixels: a smooth shading has 256 x 256, and vote share has regions over it."""
    scene, model = fit.scene, build_sklearn_model(fit.scene, fit.k).fit(fit.X, fit.labels)

    def measure_peer(query_peer, size):
        step = 4 if fit.k < 50 else 64 if fit.k < 1000 else 512
        pixels = Grid(*scene.ranges[:2], size).compute_all_points()[:: step + 1]
        return measure_seconds(partial(query_peer, pixels), 0.01) * size**2 / len(pixels)

    if scene.view.shading == "density":
        scale = model[:-1].transform if len(model) > 1 else np.asarray
        return measure_peer(lambda pixels: model[-1].kneighbors(scale(pixels)), 256)
    return measure_peer(model.predict, 512)


def time_sklearn_curve(scene):
    """For each k and fold, a fit and its held-out predictions; for each k, the training error."""
    (rows, folds), X, y = get_validation_rows(scene), scene.points.X, scene.points.y
    held = rows == 0 if folds is None else folds == 0
    repeats = len(rows) if folds is None else len(set(folds) - {-1})
    trained = ~held if scene.validation.scheme == "split" else rows >= 0

    def time_at_k(k):
        model = build_sklearn_model(scene, k)
        validation = measure_seconds(lambda: model.fit(X[~held], y[~held]).predict(X[held]), 0.01)
        return repeats * validation + measure_seconds(
            lambda: model.fit(X[trained], y[trained]).predict(X[trained]), 0.01
        )

    last = compute_curve_length(scene)
    return last * np.mean(
        [time_at_k(max(1, round(last * fraction))) for fraction in (1 / 6, 1 / 2, 5 / 6)]
    )


def run_uncached(work, *args):
    cache.clear_cache()
    return work(*args)


def benchmark_worst_case(seed):
    """5,000 points of pure noise in 8 classes: nearly every pixel is close to a boundary."""
    noise = generate_scene("noise", size=5000, classes=8, seed=seed)
    print_header("Hardest board", "Least", "At", "Median")
    for kind in noise.kind.shadings[:-1]:
        ratios = {}
        for k, metric, weights in product(
            (2, 3, 6, 13), MINKOWSKI_METRICS, Model.get_limits("weights")
        ):
            scene = edits.set_model(noise, k=k, metric=metric, weights=weights)
            fit = create_displayed_fit(edits.set_view(scene, shading=kind))
            ratio = time_sklearn_shading(fit) / measure_seconds(
                partial(compute_shading, fit, 512), 0.3
            )
            ratios[format_model_title(fit.settings, k)] = ratio
        worst = min(ratios, key=ratios.get)
        print_row(kind, f"{ratios[worst]:.1f}x", worst, f"{median(ratios.values()):.1f}x")


def main(seed):
    ratios, peak_memory = {"Shading": [], "Curve": []}, 0
    print_header("Scene", "Shading", "Ratio", "Curve", "Ratio", "Extra memory")
    for name, scene in generate_scenes(seed):
        fit = create_displayed_fit(scene)
        shade, sweep = (
            measure_seconds(partial(compute_shading, fit, 512), 0.1),
            measure_seconds(partial(run_uncached, compute_curve, scene), 0.1),
        )
        ratios["Shading"].append(time_sklearn_shading(fit) / shade)
        ratios["Curve"].append(time_sklearn_curve(scene) / sweep)
        memory = max(
            measure_peak_megabytes(partial(run_uncached, *job))
            for job in ((draw_board, [fit]), (compute_curve, scene))
        )
        peak_memory = max(peak_memory, memory)
        about = f"{name}, n={len(scene.points)}, {len(scene.classes)} classes, "
        about += format_model_title(fit.settings, fit.k)
        about += f", {scene.view.shading}, {scene.validation.scheme}"
        print_row(
            about,
            format_ms(shade),
            f"{ratios['Shading'][-1]:.1f}x",
            format_ms(sweep),
            f"{ratios['Curve'][-1]:.0f}x",
            f"{memory:.0f} MB",
        )

    print_header("Work", "Least", "Median")
    for work, result in (*ratios.items(), ("Both", ratios["Shading"] + ratios["Curve"])):
        print_row(work, f"{min(result):.1f}x", f"{median(result):.0f}x")
    bayes = create_displayed_fit(
        edits.set_second_model(generate_scene("blobs", size=300, classes=8), "bayes"), 1
    )
    peer_model = naive_bayes.GaussianNB().fit(bayes.X, bayes.labels)
    pixels = Grid((0, 10), (0, 10), 512).compute_all_points()
    ratio = measure_seconds(partial(peer_model.predict, pixels)) / measure_seconds(
        partial(compute_shading, bayes, 512)
    )
    print(f"\nNaive Bayes regions: {ratio:.0f}x. Most extra memory: {peak_memory:.0f} MB.")
    for name in ("moons", "noise"):
        fits = [
            create_displayed_fit(generate_scene(name, size=size, classes=8, seed=seed))
            for size in (500, 5000)
        ]
        small, large = (measure_seconds(partial(compute_shading, fit, 512)) for fit in fits)
        print(f"Ten times the points, {name}: {large / small:.1f}x the time.")
    benchmark_worst_case(seed)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1)
