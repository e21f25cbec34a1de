"""Runs exported scripts, which must print the values that the screen shows."""

import io
from contextlib import redirect_stdout
from dataclasses import replace

import numpy as np
import pytest

from knnviz.analysis.curve import compute_curve, compute_predictions, get_scoring
from knnviz.analysis.fit import create_displayed_fit
from knnviz.analysis.formatting import format_curve_value, format_percent, get_curve_name
from knnviz.analysis.models import format_model_title, get_model_kind
from knnviz.analysis.prediction import predict_query
from knnviz.analysis.verdict import build_verdict
from knnviz.core.metrics import METRICS
from knnviz.core.scores import SCORINGS
from knnviz.data.catalog import FIXED_SETS
from knnviz.data.dataset import Column, Dataset
from knnviz.export.script import generate_script
from knnviz.scene import edits
from knnviz.scene.loading import from_dataset, get_initial_scene
from knnviz.scene.options import Model, Source
from knnviz.scene.positive_class import get_positive_slot
from tests.scenes import EDGE_CASES, build_scene, generate_scene

pytestmark = pytest.mark.filterwarnings("error")

INJECTION_TEXT = '=1+1"""\nraise SystemExit  # {x} é'
SCHEMES = ["leave-one-out", "folds", "split"]


def run_script(scene):
    """Execute the script of `scene`, and return its output and its source."""
    source = generate_script(scene)
    with redirect_stdout(io.StringIO()) as printed:
        exec(source, {})
    return printed.getvalue().replace(".0%", "%"), source  # The screen writes 5.0% as 5%.


def get_expected_output(scene):
    """Return the output that the script of `scene` should print, from the app's own results."""
    lines = []
    for index, model in enumerate(scene.models):
        fit, scoring = create_displayed_fit(scene, index), get_scoring(scene)
        has_k = get_model_kind(fit).has_k
        if len(scene.models) > 1:
            lines.append(f"== {format_model_title(model, fit.k)} ==")
        if result := predict_query(fit):
            lines.append(f"prediction: {build_verdict(fit).prediction}")
            if not has_k and scene.classes:
                lines.append(f"probability: {format_percent(max(result.totals.values()))}")
        if held_out := compute_predictions(scene, index, with_proportions=True):
            scoring = "accuracy" if scoring == "roc_auc" and not has_k else scoring
            positive = get_positive_slot(scene) if scene.classes else None
            text = format_curve_value(
                scene, scoring, held_out.compute_curve_value(scoring, positive)
            )
            lines.append(f"validation {get_curve_name(scene, scoring)}: {text}")
            if has_k:
                lines.append(f"best k: {compute_curve(scene, index).best_k}")
    return "".join(f"{line}\n" for line in lines)


def assert_matches_screen(scene):
    """Assert that the script of `scene` prints the screen's numbers, and return its source."""
    output, source = run_script(scene)
    assert output == get_expected_output(scene), source
    return source


def has_tie_rules(source):
    return "knnviz's rules" in source or "Tie rule" in source


def create_tied_scene(seed):
    """Return a scene with random settings and a few lattice rows. Some columns are constant."""
    rng = np.random.RandomState(seed)

    def choose(*choices):
        return choices[rng.randint(len(choices))]

    size = choose(3, 6, 12, 20)
    numbers = [
        lambda: rng.randint(0, 4, size + 1) / 10,
        lambda: rng.randint(0, 3, size + 1) * 50 + 1000,
        lambda: rng.choice([0.1 + 0.2, 0.3], size + 1),
        lambda: np.where(np.arange(size + 1) == 1, 7, 0.3),
    ]
    if seed % 2:  # Fewer ties, so that only some of them matter.
        numbers = [lambda: rng.randint(0, 12, size + 1) / 10, lambda: rng.randn(size + 1).round(2)]
    is_category = choose([0], [0, 0], [0, 0], [0, 0, 0], [1, 1, 1], [0, 1, 0])
    columns = [
        Column(f"{INJECTION_TEXT}{index}", ("u", "v", "w") if flag else None)
        for index, flag in enumerate(is_category)
    ]
    table = np.column_stack(
        [rng.randint(0, 3, size + 1) if flag else choose(*numbers)() for flag in is_category]
    ).astype(float)
    classes = choose(
        (), ("z", INJECTION_TEXT, "a"), ("z", "a", "m"), ("10", "2"), ("NA", INJECTION_TEXT)
    )
    y = (
        rng.randint(0, len(classes), size) * 1.0
        if classes
        else rng.randint(-9, 9, size) * choose(0.25, 0.1, 1e4)
    )
    data = Dataset(tuple(columns), table[:-1], "t", y, classes, query=tuple(table[-1].tolist()))
    scene = from_dataset(data, Source(name="own"), on_board=False)
    scene = edits.set_validation(scene, scheme=choose(*SCHEMES), test_percent=choose(0, 20))
    scene = edits.set_validation(scene, scoring=choose("accuracy", *SCORINGS))
    models = [
        Model(
            k=choose(1, 2, 4, 6, 50),
            metric=choose(*scene.metrics),
            weights=choose("uniform", "distance"),
            scale=choose("none", "standard", "minmax"),
            ties=choose("nearest", "first"),
            threshold=choose(None, None, 0.25, 0.5, 1.0),
            kind=kind if kind in scene.model_kinds else "knn",
        )
        for kind in choose(["knn"], ["knn", "knn"], ["knn", "bayes"], ["knn", "bayes"])
    ]
    scene = replace(scene, models=tuple(models))
    return choose(scene, edits.query_row(scene, 0))


@pytest.mark.parametrize(
    "first_seed",
    [0, 40, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(80, 800, 40))],
)
def test_script_matches_screen_with_ties(first_seed):
    scenes = map(create_tied_scene, range(first_seed, first_seed + 40))
    sources = [assert_matches_screen(s) for s in scenes if len(create_displayed_fit(s).rows)]
    assert set(map(has_tie_rules, sources)) == {False, True}


@pytest.mark.parametrize(
    "scheme", ["split", *(pytest.param(scheme, marks=pytest.mark.slow) for scheme in SCHEMES[:2])]
)
@pytest.mark.parametrize(
    "name", ["moons", "wave", *(name for name in FIXED_SETS if name != "blank")]
)
def test_script_matches_screen_on_built_in_datasets(name, scheme):
    scene = edits.set_validation(edits.set_model(generate_scene(name), k=4), scheme=scheme)
    second_kind = "bayes" if "bayes" in scene.model_kinds else "knn"
    assert_matches_screen(edits.set_second_model(scene, second_kind))


@pytest.mark.parametrize("name", [name for name, scene in EDGE_CASES.items() if len(scene.points)])
def test_script_matches_screen_on_edge_cases(name):
    scene = EDGE_CASES[name]
    assert_matches_screen(edits.set_second_model(scene, "bayes" if scene.classes else "knn"))


def test_script_matches_screen_for_k_above_curve_length():
    assert_matches_screen(edits.set_model(generate_scene(size=260), k=230))


def test_opening_scene_is_short_and_has_its_data_last():
    source = assert_matches_screen(get_initial_scene())
    assert not has_tie_rules(source)
    assert len([line for line in source.splitlines() if line]) <= 25
    assert source.splitlines()[-2].startswith("ROWS = ")


@pytest.mark.parametrize(
    ("labels", "k", "ties", "expected"),
    [
        ((0, 0, 1), 1, "nearest", False),  # The rows at equal distances have the same class.
        ((1, 0, 1), 1, "nearest", True),
        ((1, 0, 1), 3, "nearest", False),  # Both are among the k nearest.
        ((1, 1, 0, 0), 4, "nearest", True),  # scikit-learn gives a tied vote to the other class.
        ((1, 1, 0, 0), 4, "first", False),
        ((0, 0, 1, 1), 4, "nearest", False),
    ],
)
def test_query_has_tie_rules_only_if_a_tie_can_change_it(labels, k, ties, expected):
    rows = [(x, 5, label) for x, label in zip((4, 6, 7.3, 9.9), labels, strict=False)]
    source = assert_matches_screen(build_scene(rows, k=k, ties=ties))
    assert ("could differ" in source) == expected


@pytest.mark.parametrize(
    ("name", "ties", "has_vote_rule", "has_distance_rule"),
    [
        ("circles", "first", False, False),
        ("circles", "nearest", True, False),
        ("iris", "nearest", True, True),
    ],
)
def test_curve_has_only_the_tie_rules_that_it_needs(name, ties, has_vote_rule, has_distance_rule):
    source = assert_matches_screen(edits.set_model(generate_scene(name), ties=ties))
    assert ("tied vote" in source, "earlier row" in source) == (has_vote_rule, has_distance_rule)


def create_tie_free_scene(metric="euclidean", classes=()):
    rng = np.random.RandomState(1)
    X = np.c_[
        rng.randn(24, 2) * [1, 30], rng.randint(0, 3, 24) if metric == "gower" else rng.randn(24)
    ]
    categories = ("u", "v", "w") if metric == "gower" else None
    columns = (Column("a"), Column("fold"), Column("c", categories))
    y = (X[:, 0] + rng.randn(24) > 0) * 1.0 if classes else rng.randn(24)
    data = Dataset(columns, X, "a", y, classes, query=(0.1, 2.0, 1.0), scale="standard")
    scene = from_dataset(data, Source(name="own"), on_board=False)
    return edits.set_model(scene, metric=metric, weights="distance")


@pytest.mark.parametrize("scheme", ["leave-one-out", "split"])
@pytest.mark.parametrize("metric", sorted(set(METRICS) - {"hamming"}))
def test_script_is_plain_without_ties(metric, scheme):
    scene = edits.set_validation(create_tie_free_scene(metric), scheme=scheme)
    assert not has_tie_rules(assert_matches_screen(scene))


@pytest.mark.parametrize("scoring", SCORINGS)
def test_plain_script_applies_threshold_and_scoring(scoring):
    scene = edits.set_model(create_tie_free_scene(classes=("b", "a")), threshold=0.3, scale="none")
    scene = edits.set_validation(scene, scoring=scoring)
    assert not has_tie_rules(assert_matches_screen(scene))


@pytest.mark.parametrize("kind", ["bayes", "logistic", "linear", "tree"])
def test_other_models_are_plain_without_ties(kind):
    scene = generate_scene("wave" if kind == "linear" else "moons", size=40)
    scene = edits.set_model(edits.set_second_model(scene, kind), 1, depth=1)
    assert f"def predict_{kind}" not in assert_matches_screen(scene)
