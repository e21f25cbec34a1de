import numpy as np
import pytest

from knnviz import distance
from knnviz.analysis import calculation, shapes
from knnviz.analysis.curve import compute_curve
from knnviz.analysis.fit import create_displayed_fit
from knnviz.analysis.prediction import predict_query
from knnviz.analysis.verdict import build_verdict
from knnviz.data.dataset import Column, Dataset
from knnviz.scene import edits
from knnviz.scene.loading import from_dataset
from knnviz.scene.options import Source
from tests.scenes import build_scene, generate_scene


@pytest.mark.parametrize(
    ("metric", "expected"),
    [
        ("euclidean", "√((1 − 2)² + (3 − (−5))²)"),
        ("manhattan", "|1 − 2| + |3 − (−5)|"),
        ("chebyshev", "max(|1 − 2|, |3 − (−5)|)"),
        ("minkowski", "(|1 − 2|^(3) + |3 − (−5)|^(3))^(1/3)"),
    ],
)
def test_formulas_substitute_values(metric, expected):
    fit = create_displayed_fit(build_scene([(2, -5, 0)], (1, 3), metric=metric))
    assert calculation.format_calculation(fit, predict_query(fit), 0, calculation.PLAIN) == expected


def test_people_dataset_calculation():
    fit = create_displayed_fit(generate_scene("people"))
    vote = predict_query(fit)
    assert vote.distances[vote.rows.tolist().index(0)] == pytest.approx(3.01, abs=0.005)
    assert calculation.format_mean(fit, vote, calculation.PLAIN) == "(80 + 60 + 78) / 3 = 72.67"
    assert (
        build_verdict(create_displayed_fit(edits.set_model(fit.scene, scale="standard"))).prediction
        == "65.33"
    )


def test_verdict_notes_each_tie_rule():
    scene = build_scene([(5, 6, 1), (5, 3, 0), (7, 5, 2)], k=2)
    assert build_verdict(create_displayed_fit(scene)).notes == (
        "Tied vote between A and B: B has the nearest neighbor.",
        "Rows ranked 2 and 3 are equally far (2): the earlier is used.",
    )
    by_name = edits.set_model(scene, ties="first")
    assert build_verdict(create_displayed_fit(by_name)).prediction == "A"
    assert (
        build_verdict(create_displayed_fit(edits.rename_class(by_name, 0, "Z"))).prediction == "B"
    )


def test_best_k_is_smallest_among_ties():
    result = compute_curve(build_scene([(x, 0, int(x > 5)) for x in (0, 1, 2, 8, 9, 10)]))
    assert (result.best_k, result.tied_ks) == (1, [2, 3, 4])


def test_k_is_limited_to_row_count():
    scene = build_scene([(1, 1, 0), (2, 2, 1)], k=3)
    assert "Using k = 2" in build_verdict(create_displayed_fit(scene)).notes[0]
    assert predict_query(create_displayed_fit(edits.add_point(scene, (3, 3), 0))).k == 3


def test_kth_and_next_distance_format_distinctly():
    vote = predict_query(create_displayed_fit(build_scene([(5, 7.00001, 0), (5, 3, 1)], k=1)))
    assert calculation.format_distances(vote) == ["2", "2.00001"]


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev", "minkowski"])
def test_outline_is_at_kth_distance(metric):
    fit = create_displayed_fit(
        edits.set_model(generate_scene("people"), metric=metric, scale="standard")
    )
    vote, spread = predict_query(fit), fit.X.std(axis=0)
    query = np.array(fit.scene.query) / spread
    p = 3 if metric == "minkowski" else 2
    distances = [
        distance(query, vertex / spread, metric, p)
        for vertex in shapes.compute_neighborhood_outline(fit, vote)
    ]
    assert distances == pytest.approx([vote.distances[2]] * len(distances))


@pytest.mark.parametrize(
    ("metric", "points", "query", "note"),
    [
        ("cosine", [(1, 2), (3, 1)], (0, 0), "The new point is at the origin"),
        ("cosine", [(0, 0), (3, 1)], (1, 1), "A neighbor is at the origin"),
        ("mahalanobis", [(1, 1), (2, 2), (5, 5)], (1, 3), "spread in 1 of 2 directions"),
    ],
)
def test_verdict_notes_metric_special_cases(metric, points, query, note):
    X, y = np.array(points, float), np.zeros(len(points))
    data = Dataset((Column("x"), Column("y")), X, "class", y, ("A",), query=query)
    scene = edits.set_model(from_dataset(data, Source(name="own"), on_board=True), metric=metric)
    fit = create_displayed_fit(scene)
    assert note in " ".join(build_verdict(fit).notes)
    assert np.isfinite(shapes.compute_neighborhood_outline(fit, predict_query(fit))).all()
