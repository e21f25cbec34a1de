"""The figures that explain a distance, the units, the errors and the folds."""

import re
from itertools import combinations

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from knnviz.analysis.curve import compute_curve
from knnviz.analysis.fit import create_displayed_fits
from knnviz.analysis.formatting import format_model_error
from knnviz.drawing import marks, palette
from knnviz.drawing.picture import draw_board
from knnviz.export.compact_figure import render_scene
from knnviz.export.figure import render_board_slide
from knnviz.lessons.setups import build_scene
from knnviz.scene import edits, sharing
from knnviz.scene.points import TEST
from tests.lessons.drawn_slide import list_annotations, list_ringed_rows, read_strip

TWO_POINTS = {"points": [[6, 6, 0], [8, 3, 1]], "query": [3, 3]}
MOONS = {"name": "moons", "size": 100, "noise": 0.6, "seed": 1}
ALL_FIGURES = {"distances": True, "units": True, "fold_errors": True}


def draw_pane(scene):
    return draw_board(create_displayed_fits(scene), 32).panes[0]


def list_solid_lines(pane):
    """Return the vertices of the thick, colored lines, which are the distances."""
    paths = (mark for mark in pane.inside if isinstance(mark, marks.Path))
    solid = (path for path in paths if path.pen.stroke != "ink" and not path.pen.dash)
    return [line for path in solid if path.pen.width >= 1.8 for line in path.lines]


def build_two_points(metric, **view):
    model = {"k": 1, "metric": metric}
    return build_scene(TWO_POINTS | {"model": model, "view": {"distances": True} | view})


@pytest.mark.parametrize(
    ("metric", "labels", "lines"),
    [
        ("euclidean", ["3", "3", "d = 4.24", "d = 5"], [[3, 3, 6, 6], [3, 3, 8, 3]]),
        (
            "manhattan",
            ["3", "3", "5", "d = 5", "d = 6"],
            [[3, 3, 3, 6], [3, 6, 6, 6], [3, 3, 8, 3]],
        ),
        ("chebyshev", ["3", "3", "5", "d = 3", "d = 5"], [[3, 3, 3, 6], [3, 3, 8, 3]]),
    ],
)
def test_each_metric_has_its_own_lines_and_labels(metric, labels, lines):
    pane = draw_pane(build_two_points(metric))
    assert (list_annotations(pane), list_solid_lines(pane)) == (labels, lines)


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev", "minkowski", "cosine"])
def test_hidden_answer_has_no_label_that_equals_a_distance(metric):
    legs = [] if metric in ("chebyshev", "cosine") else ["3", "3"]
    pane = draw_pane(build_two_points(metric, hidden=True))
    assert list_annotations(pane) == [*legs, "d = ?", "d = ?"]


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine", "mahalanobis"])
def test_standardized_labels_match_scipy(metric):
    X, query = np.array([[1.0, 2], [9, 1], [8, 9]]), np.array([4.0, 6])
    scene = build_scene(
        {
            "points": [[*row, index % 2] for index, row in enumerate(X.tolist())],
            "query": query.tolist(),
            "model": {"k": 3, "metric": metric, "scale": "standard"},
            "view": {"distances": True},
        }
    )
    rows, (center,) = ((values - X.mean(0)) / X.std(0) for values in (X, query[None]))
    options = {"VI": np.linalg.inv(np.cov(rows.T))} if metric == "mahalanobis" else {}
    distances = cdist([center], rows, metric.replace("manhattan", "cityblock"), **options)[0]
    expected = [f"d = {distance:.3g}" for distance in distances]
    if metric in ("euclidean", "manhattan"):
        expected += [f"{difference:.3g}" for difference in np.abs(rows - center).ravel()]
    assert list_annotations(draw_pane(scene), 440) == sorted(expected)


@pytest.mark.parametrize(("k", "ranks"), [(1, [0, 1]), (5, range(6)), (20, [19, 20])])
def test_full_board_draws_only_the_neighbors_and_the_next_row(k, ranks):
    scene = build_scene({"data": MOONS, "model": {"k": k}, "view": {"distances": True}})
    nearest = scene.points.X[np.argsort(cdist([scene.query], scene.points.X)[0])]
    assert [line[2:] for line in list_solid_lines(draw_pane(scene))] == nearest[ranks].tolist()
    if k == 5:
        distance = np.linalg.norm(nearest[0] - scene.query)
        assert draw_pane(scene).keys[-1][1].endswith(f"(nearest: {distance:.3g})")
    assert list_solid_lines(draw_pane(edits.set_view(scene, hidden=True))) == []


def test_labels_do_not_overlap_on_a_phone():
    scene = build_scene({"data": MOONS | {"size": 12}, "view": ALL_FIGURES})
    pattern = r'<text x="([\d.]+)" y="([\d.]+)" font-size="([\d.]+)"[^>]*paint-order[^>]*>([^<]+)'
    for query in np.random.RandomState(0).uniform(1, 9, (5, 2)):
        labels = re.findall(pattern, render_scene(edits.move_query(scene, query)).svg)
        assert len(labels) >= 4
        for (x1, y1, size, first), (x2, y2, _, second) in combinations(labels, 2):
            min_dx = 0.22 * float(size) * len(first + second)
            dx, dy = abs(float(x1) - float(x2)), abs(float(y1) - float(y2))
            assert dx > min_dx or dy > 0.8 * float(size)


@pytest.mark.parametrize("scale", ["none", "standard"])
def test_scale_bars_are_one_unit_of_distance_and_the_neighborhood_has_its_radius(scale):
    setup = {"data": {"name": "people"}, "model": {"scale": scale}, "view": {"units": True}}
    scene = build_scene(setup)
    feet, years = spreads = scene.points.X.std(0) if scale == "standard" else np.ones(2)
    radius = np.sort(np.linalg.norm((scene.points.X - scene.query) / spreads, axis=1))[2]
    labels = sorted([f"{feet:.3g} ft", f"{years:.3g} year{'s' * int(years != 1)}"])
    pane = draw_pane(scene)
    assert list_annotations(pane) == [*labels, f"neighborhood: d ≤ {radius:.3g}"]
    assert list_annotations(draw_pane(edits.set_view(scene, hidden=True))) == labels
    (bars,) = (mark for mark in pane.inside if isinstance(mark, marks.Path) and mark.pen.width == 3)
    extents = [np.ptp(np.reshape(line, (2, 2)), axis=0) for line in bars.lines[::2]]
    assert np.array(extents) == pytest.approx(np.diag(spreads), abs=1e-3)


def test_rings_mark_exactly_the_leave_one_out_errors_in_every_figure():
    view = {"rings": "validation", "query": False}
    scene = build_scene({"data": MOONS, "model": {"k": 1}, "view": view})
    X, y = scene.points.X, scene.points.y
    nearest = np.argsort(cdist(X, X), axis=1)[:, 1]
    assert list_ringed_rows(draw_pane(scene)) == np.flatnonzero(y[nearest] != y).tolist()
    for figure in (render_scene(scene).svg, render_board_slide(scene, 480)):
        assert "Ringed: 17 of 100 misclassified when held out" in figure
        strokes = re.findall(r'<circle [^>]*fill="none" stroke="(#\w+)"', figure)
        assert sum(stroke in palette.CLASS_COLORS for stroke in strokes) == 17
    hidden = edits.set_view(scene, hidden=True)
    assert list_ringed_rows(draw_pane(hidden)) == [] and "17" not in render_scene(hidden)[0]


@pytest.mark.parametrize(
    ("data", "summary"),
    [
        (MOONS, "Validation error (mean)"),
        (MOONS | {"size": 47}, "Validation error (size-weighted mean)"),
        ({"name": "wave", "size": 23, "seed": 2}, "Validation RMSE (pooled)"),
    ],
)
def test_strip_matches_scikit_learn_at_each_fold_and_ends_at_the_curve(data, summary):
    validation = {"scheme": "folds", "test_percent": 20}
    scene = build_scene(
        {"data": data, "model": {"k": 3}, "validation": validation, "view": {"fold_errors": True}}
    )
    X, y, is_used = scene.points.X, scene.points.y, scene.points.roles != TEST
    model = (KNeighborsRegressor if scene.is_regression else KNeighborsClassifier)(3)
    losses = []

    def format_loss(values):
        return format_model_error(scene, values.mean() ** (0.5 if scene.is_regression else 1))

    for fold in range(5):
        is_held_out = is_used & (scene.points.folds == fold)
        is_training = is_used & ~is_held_out
        predicted = model.fit(X[is_training], y[is_training]).predict(X[is_held_out])
        losses.append((predicted - y[is_held_out]) ** 2)
        pane = draw_pane(edits.hold_out_fold(scene, fold + 1))
        errors, line = read_strip(pane)
        assert errors == [format_loss(values) for values in losses]
        assert line.endswith(f": {format_loss(np.concatenate(losses))}")
        if scene.is_regression:
            paths = (mark for mark in pane.inside if isinstance(mark, marks.Path))
            (residuals,) = (path.lines for path in paths if path.pen.opacity == 0.8)
            expected = np.column_stack([X[is_held_out], y[is_held_out], X[is_held_out], predicted])
            assert np.array(residuals) == pytest.approx(expected, abs=1e-3)
        else:
            assert list_ringed_rows(pane) == np.flatnonzero(is_held_out)[losses[-1] > 0].tolist()
    assert line == f"{summary}: {format_model_error(scene, compute_curve(scene).validation[2])}"
    hidden = edits.set_view(edits.hold_out_fold(scene, 2), hidden=True)
    assert read_strip(draw_pane(hidden)) == (["?", "?"], "Fold 2 is held out")


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev", "cosine", "mahalanobis"])
@pytest.mark.parametrize(
    "setup",
    [
        {"points": []},
        {"points": [[5, 5, 0]]},
        {"points": [[5, 5, 0], [5, 5, 1], [5, 7, 1]]},
        {"data": {"name": "wave", "size": 4}},
        {"data": {"name": "people"}, "rival": {"kind": "tree"}},
    ],
)
def test_degenerate_scene_is_drawn_and_shared(setup, metric):
    model, validation = {"metric": metric, "scale": "standard"}, {"scheme": "folds", "fold": 5}
    scene = build_scene(setup | {"model": model, "validation": validation, "view": ALL_FIGURES})
    figure = render_scene(scene).svg
    assert "Fold 5" in figure and not re.search(r"\b(nan|inf)\b", figure)
    assert sharing.from_token(sharing.to_token(scene)) == scene


def test_setup_ranges_set_the_axes_and_expand_to_show_every_point():
    assert build_scene(TWO_POINTS | {"ranges": [[1, 9], [0, 8]]}).ranges == ((1, 9), (0, 8))
    assert build_scene(TWO_POINTS | {"ranges": [[1, 7], [0, 8]]}).ranges[0][1] > 8
    with pytest.raises(ValueError, match="empty range"):
        build_scene(TWO_POINTS | {"ranges": [[9, 1], [0, 8]]})
