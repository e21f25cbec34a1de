"""The baseline models: their explanations, shadings, errors and scripts."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import LeaveOneOut, PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsRegressor

from knnviz.analysis.curve import compute_predictions
from knnviz.analysis.fit import create_displayed_fit, create_displayed_fits
from knnviz.analysis.models import get_model_kind
from knnviz.analysis.prediction import predict_query
from knnviz.analysis.shading import compute_shading
from knnviz.analysis.verdict import build_verdict
from knnviz.board.frame_contents import build_contents
from knnviz.core.folds import assign_folds
from knnviz.data.dataset import Column, Dataset
from knnviz.drawing.picture import draw_board
from knnviz.fast.raster.grid import Grid
from knnviz.lessons.experiments import add_noise_features, compute_noise_errors
from knnviz.scene import edits, sharing
from knnviz.scene.loading import from_dataset
from knnviz.scene.options import Source
from tests.export.test_script import SCHEMES, get_expected_output, run_script
from tests.scenes import EDGE_CASES, build_scene, generate_scene, generate_table


def create_scene(X, y, query, classes=()):
    X = np.array(X, float).reshape(len(y), -1)
    columns = (Column("u"), Column("v"))[: X.shape[1]]
    data = Dataset(columns, X, "t", np.array(y, float), classes, query=query)
    return from_dataset(data, Source(name="own"))


def create_scaled_scene(name, unit):
    scene = generate_scene(name, size=16)
    names = tuple(label.name for label in scene.classes)
    return create_scene(scene.points.X * unit, scene.points.y, (4 * unit, 6 * unit), names)


SCENES = EDGE_CASES | {
    **{name: generate_scene(name, size=24) for name in ("moons", "blobs", "wave", "hills")},
    "separable": build_scene([(1, 1, 0), (2, 1, 0), (8, 8, 2), (9, 7, 2)]),
    "collinear values": create_scene(
        [(x, 2 * x) for x in range(6)], [1, 3, 2, 5, 4, 7], (1.0, 5.0)
    ),
    "repeated values": create_scene([3, 3, 3], [1, 2, 6], (1.0,)),
    **{
        f"{name} {u}": create_scaled_scene(name, u)
        for name in ("moons", "hills")
        for u in (1e-30, 1e30)
    },
}
PAIRS = [
    (name, kind)
    for name, scene in SCENES.items()
    for kind in ("linear", "logistic", "tree")
    if kind in scene.model_kinds
]


def create_baseline_fit(scene, kind, **settings):
    return create_displayed_fit(
        edits.set_model(edits.set_second_model(scene, kind), 1, **settings), 1
    )


@pytest.mark.parametrize(("name", "kind"), PAIRS)
def test_script_output_matches_screen(name, kind):
    for scheme in SCHEMES:
        scene = edits.set_second_model(edits.set_validation(SCENES[name], scheme=scheme), kind)
        assert build_contents(scene, 64, False)[0].models[1].reason
        if len((fit := create_displayed_fit(scene, 1)).rows):
            assert get_model_kind(fit).build_calculation(fit, predict_query(fit)).rows
            assert run_script(scene)[0] == get_expected_output(scene), scheme


def test_model_kinds_depend_on_data():
    assert generate_scene().model_kinds == ("knn", "bayes", "logistic", "tree")
    assert generate_scene("wave").model_kinds == ("knn", "linear", "tree")
    assert generate_table(9, 3).model_kinds == ("knn", "bayes")


def test_a_link_keeps_the_depth():
    scene = create_baseline_fit(generate_scene(), "tree", depth=7).scene
    assert sharing.from_token(sharing.to_token(scene)).models[1].depth == 7


def test_least_squares_explanation():
    fit = create_baseline_fit(create_scene([0, 1, 2], [5, 4, 0], (4.0,)), "linear")
    assert build_verdict(fit).reason == "The fitted line gives 5.5 − 2.5 × 4 = -4.5."
    assert not build_verdict(fit).notes
    assert draw_board(create_displayed_fits(fit.scene), 64).panes[1].query == pytest.approx(
        [4, -4.5]
    )
    assert (
        "flattest"
        in build_verdict(create_baseline_fit(SCENES["collinear values"], "linear")).notes[0]
    )


def test_tree_explanation():
    scene = create_scene(range(6), [0, 0, 1, 1, 1, 0], (3.2,))
    fit = create_baseline_fit(scene, "tree", depth=2)
    assert build_verdict(fit).reason == "Where 1.5 < u ≤ 4.5, 3 points have the mean 1."
    assert get_model_kind(fit).build_calculation(fit, predict_query(fit)).rows == [
        ["start", "", "6", "0.5"],
        ["u", "3.2 ≤ 1.5? No", "4", "0.75"],
        ["u", "3.2 ≤ 4.5? Yes", "3", "1"],
    ]
    tied = build_verdict(create_baseline_fit(EDGE_CASES["duplicates"], "tree"))
    assert tied.reason == "With no split, 2 of 4 points are A."
    assert tied.notes == ("Tied between A and B: A sorts first.",)


def test_logistic_calculation_is_reproducible():
    fit = create_baseline_fit(generate_scene("blobs"), "logistic")
    *terms, scores, probabilities = (
        row[1:] for row in get_model_kind(fit).build_calculation(fit, predict_query(fit)).rows
    )
    for *parts, score in zip(*terms, scores, strict=True):
        total = eval(" ".join(parts).replace("×", "*").replace("−", "-"))
        assert total == pytest.approx(float(score), rel=5e-3)
    powers = np.exp(np.array(scores, float))
    assert [f"{round(100 * p, 1):g}%" for p in powers / powers.sum()] == probabilities


@pytest.mark.parametrize(
    ("name", "kind"),
    [("blobs", "logistic"), ("blobs", "tree"), ("hills", "linear"), ("hills", "tree")],
)
def test_the_shading_is_the_prediction_at_each_pixel(name, kind):
    scene = generate_scene(name)
    if scene.classes:  # The classes' order by name is then not their order by slot.
        scene = edits.set_view(edits.rename_class(scene, 0, "Z"), shading="share")
    fit = create_baseline_fit(scene, kind, depth=6)
    result = compute_shading(fit, 64)
    pixels = result.values if scene.is_regression else result.slots
    assert pixels.ravel() == pytest.approx(
        fit.predict(Grid(*scene.ranges[:2], 64).compute_all_points())
    )
    if scene.classes:
        probabilities = fit.model.predict_proba(Grid(*scene.ranges, 32).compute_all_points())
        assert result.proportion.ravel() == pytest.approx(probabilities.max(axis=1))


@pytest.mark.parametrize("scheme", ["leave-one-out", "folds"])
def test_least_squares_validation_matches_scikit_learn(scheme):
    scene = edits.set_validation(generate_scene("hills", size=30), scheme=scheme)
    points = scene.points
    folds = PredefinedSplit(points.folds) if scheme == "folds" else LeaveOneOut()
    expected = cross_val_predict(LinearRegression(), points.X, points.y, cv=folds)
    assert compute_predictions(
        edits.set_second_model(scene, "linear"), 1
    ).predicted == pytest.approx(expected)


def test_noise_features_degrade_knn_more_than_least_squares():
    scene = edits.set_second_model(generate_scene("wave"), "linear")
    knn, linear = compute_noise_errors(scene).errors
    assert knn[0] < linear[0] and knn[-1] - knn[0] > 2 * (linear[-1] - linear[0])
    points = add_noise_features(scene, 20).points
    folds = PredefinedSplit(assign_folds(scene.strata, 5, 0))
    for actual, model in ((knn, KNeighborsRegressor()), (linear, LinearRegression())):
        errors = cross_val_predict(model, points.X, points.y, cv=folds) - points.y
        assert actual[-1] == pytest.approx(np.sqrt(np.mean(errors**2)))


def test_noise_experiment_excludes_test_set_and_is_stratified():
    scene = edits.set_validation(generate_scene(size=100), test_percent=20)
    assert compute_noise_errors(scene).point_count == 80
    many = generate_scene(size=900)
    by_class = replace(many, points=replace(many.points, y=np.sort(many.points.y)))
    assert np.bincount(add_noise_features(by_class, 1).points.y.astype(int)).min() > 100


def create_lattice_scene(seed):
    """Return a scene of a few lattice points, with ties of every kind."""
    rng = np.random.RandomState(seed)
    size, classes = rng.choice([3, 6, 14]), ("z", "a", "m") if seed % 2 else ()
    width = 2 if classes else rng.randint(1, 3)
    *X, query = rng.randint(0, 4, (size + 1, width)) * rng.choice([0.1, 1, 50])
    y = rng.randint(0, 3, size) * (1 if classes else 0.25)
    scene = create_scene(X, y, tuple(query.tolist()), classes)
    return edits.set_validation(scene, scheme=SCHEMES[seed % 3])


@pytest.mark.parametrize("seed", range(48, 72))
def test_script_tie_breaking_matches_screen(seed):
    for kind in create_lattice_scene(seed).model_kinds[-2:]:
        scene = edits.set_second_model(create_lattice_scene(seed), kind)
        assert run_script(scene)[0] == get_expected_output(scene), kind


@pytest.mark.parametrize("name", ["a line", "collinear values", "moons 1e+30", "hills 1e-30"])
def test_models_handle_more_features_than_rows(name):
    scene = edits.set_model(SCENES[name], metric="mahalanobis", k=50)
    for kind in scene.model_kinds:
        assert np.isfinite(compute_noise_errors(edits.set_second_model(scene, kind)).errors).all()
