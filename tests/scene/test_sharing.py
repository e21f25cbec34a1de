import base64
import json
import tracemalloc
import zlib
from pathlib import Path

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knnviz.analysis.curve import compute_curve
from knnviz.analysis.fit import create_displayed_fit
from knnviz.analysis.verdict import build_verdict
from knnviz.data.catalog import FIXED_SETS
from knnviz.data.generators import GENERATORS
from knnviz.drawing.picture import draw_board
from knnviz.scene import edits, sharing
from knnviz.scene.loading import get_initial_scene
from knnviz.scene.options import Model, Source, Validation, View
from tests.scenes import EDGE_CASES, build_scene, generate_scene, generate_table

GOLDEN = Path(__file__).parent / "golden"


@pytest.mark.parametrize("name", [*GENERATORS, *FIXED_SETS, *EDGE_CASES])
def test_a_link_and_a_file_restore_the_scene_exactly(name):
    scene = EDGE_CASES.get(name) or generate_scene(name)
    scene = edits.set_validation(edits.query_row(scene, 2), scheme="folds", test_percent=10)
    if name != "sentences":  # Those are edited as text.
        scene = edits.erase_points(scene, [1])
    scene = edits.set_locks(edits.set_validation(scene, fold=2), ["data"])
    assert sharing.from_token(sharing.to_token(scene)) == scene
    assert sharing.from_file(sharing.to_file(scene)) == scene


def test_only_default_folds_and_roles_are_omitted():
    def get_split_keys(scene):
        assert sharing.from_file(sharing.to_file(scene)) == scene
        return json.loads(sharing.to_file(scene)).keys() & {"folds", "roles"}

    scene = generate_scene()
    assert not get_split_keys(scene)
    assert not get_split_keys(edits.set_validation(scene, seed=1, folds=3))
    assert get_split_keys(edits.relabel_points(scene, range(30), 0)) == {"folds", "roles"}


def test_three_hundred_placed_points_fit_in_four_kilobytes():
    rng, scene = np.random.RandomState(0), build_scene([])
    for _ in range(300):
        scene = edits.add_point(scene, rng.rand(2) * 10, rng.randint(3))
    assert (
        len(sharing.build_link("https://knnviz.streamlit.app/", s=sharing.to_token(scene))) < 4000
    )


def test_the_opening_scenes_link_is_short_enough_to_scan():
    link = sharing.build_link(
        "https://knnviz-lecture.streamlit.app/", s=sharing.to_token(get_initial_scene())
    )
    assert len(link) < 1000


# The expected headline and training row count.
EXPECTED_RESULTS = {
    "board": ("Prediction: Hund", 5),
    "people": ("Predicted weight (kg): 72.67", 7),
    "words": ("Prediction: class 2", 8),
    "training": ("Prediction: B", 14),
    "fold": ("Prediction: B", 9),
}


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("name", EXPECTED_RESULTS)
def test_released_links_and_files_still_open_with_the_same_answer(version, name):
    scene = sharing.from_token((GOLDEN / f"v{version}-{name}.link").read_text().strip())
    assert scene == sharing.from_file((GOLDEN / f"v{version}-{name}.json").read_bytes())
    assert scene == sharing.from_file((GOLDEN / f"v1-{name}.json").read_bytes())
    fit = create_displayed_fit(scene)
    assert (build_verdict(fit).headline, len(fit.rows)) == EXPECTED_RESULTS[name]


@pytest.mark.parametrize(
    "name, headline, first_name",
    [
        ("sentences", "Prediction: weather", "Boil the pasta in salted water for ten minutes."),
        ("own-sentences", "Prediction: Tier", "Der Hund bellt."),
        ("names", "Predicted weight (kg): 72.67", "Ana"),
    ],
)
def test_released_links_with_names_still_open(name, headline, first_name):
    scene = sharing.from_token((GOLDEN / f"v2-{name}.link").read_text().strip())
    assert (build_verdict(create_displayed_fit(scene)).headline, scene.points.names[0]) == (
        headline,
        first_name,
    )


@pytest.mark.parametrize("name", EXPECTED_RESULTS)
def test_version_1_migration_keeps_every_field(name):
    file = (GOLDEN / f"v1-{name}.json").read_bytes()
    old, scene, values = json.loads(file), sharing.from_file(file), msgspec.structs.asdict
    points, fold = scene.points, old["view"].pop("fold")
    assert [points.X.T.tolist(), points.y.tolist()] == [old["x"], old["y"]]
    assert [points.folds.tolist(), points.roles.tolist()] == [old["folds"], old["roles"]]
    assert np.diff(points.ids, prepend=-1).tolist() == old["id_steps"]
    assert set(scene.locks) == set(old["view"].pop("locks"))
    # Later settings have their defaults.
    assert values(scene.view) == values(View()) | old["view"]
    assert values(scene.source) == values(Source()) | old["source"]
    assert list(map(values, scene.models)) == [values(Model()) | model for model in old["models"]]
    assert values(scene.validation) == values(Validation()) | old["validation"] | {
        "fold": 0 if name == "training" else fold
    }
    for field in ("ranges", "classes", "query", "query_id", "target"):
        assert json.loads(json.dumps(getattr(scene, field))) == old[field]


def test_omitted_defaults_never_change():
    released = {
        Model: ("knn", 5, "euclidean", 3, "uniform", "none", "nearest"),
        Validation: ("leave-one-out", 5, 0, 20, 0, 0),
        Source: ("moons", "", "", 120, 0.4, 3, 44, False),
        View: ("regions", "curve", "none", False, False, False, False, False),
    }
    for kind, defaults in released.items():
        assert msgspec.structs.astuple(kind())[: len(defaults)] == defaults


def test_a_large_table_is_restored_from_its_rows_and_its_later_settings():
    table = generate_table(3000, 20)
    later = edits.set_validation(edits.query_row(edits.set_model(table, k=9), 5), test_percent=10)
    settings = sharing.to_token(later, with_table=False)
    assert len(settings) < 1000
    assert (
        sharing.from_snapshot_token(settings, sharing.from_snapshot_token(sharing.to_token(table)))
        == later
    )


def build_file_with_field(name, text):
    fields = json.loads(sharing.to_file(build_scene([(1, 1, 0)]))) | {name: "HERE"}
    return json.dumps(fields).encode().replace(b'"HERE"', text)


ITEM_COUNT = 4_000_000
OVERSIZED_FILES = {
    "rows": lambda: build_file_with_field("y", b"[%s0]" % (b"0.5," * ITEM_COUNT)),
    "values": lambda: build_file_with_field("x", b"[[%s0],[0]]" % (b"0.5," * ITEM_COUNT)),
    "columns": lambda: build_file_with_field("x", b"[%s0]" % (b"[]," * ITEM_COUNT)),
    "models": lambda: build_file_with_field("models", b"[%s{}]" % (b"{}," * ITEM_COUNT)),
    "categories": lambda: build_file_with_field(
        "columns", b'[{"name":"x","categories":[%s"a"]},{"name":"y"}]' % (b'"ab",' * ITEM_COUNT)
    ),
}


@pytest.mark.parametrize("what", OVERSIZED_FILES)
def test_rejecting_a_huge_file_takes_less_memory_than_the_file(what):
    file = OVERSIZED_FILES[what]()
    tracemalloc.start()
    with pytest.raises(ValueError, match=r'20,000 rows|"x" must have at most 200 items'):
        sharing.from_file(file)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(file) / 4


def build_token(data):
    return "1." + base64.urlsafe_b64encode(zlib.compress(data, 9)).decode().rstrip("=")


TOKEN = sharing.to_token(generate_scene())
INVALID_TOKENS = {
    "truncated": (TOKEN[:-9], "truncated"),
    "modified": (TOKEN[:90] + TOKEN[90:99].swapcase() + TOKEN[99:], "modified"),
    "not a token": ("hello", "modified"),
    "newer": ("3" + TOKEN[1:], "newer"),
    "long": (TOKEN * 9, "longer than"),
    "bomb": (build_token(b" " * 5_000_000), "unpacks to more"),
    "deep": (build_token(b"[" * 100_000), "not a scene"),
    "surrogate": (build_token(b'{"knnviz": 1, "target": "\\ud800"}'), "not a scene"),
    "a later setting": (build_token(b'{"knnviz": 2, "view": {"zoom": 2}}'), "newer"),
}


@pytest.mark.parametrize("name", INVALID_TOKENS)
def test_invalid_token_has_a_readable_error(name):
    token, message = INVALID_TOKENS[name]
    with pytest.raises(ValueError, match=message):
        sharing.from_token(token)


@settings(max_examples=1500)
@given(st.sampled_from(sorted(GOLDEN.glob("*.json"))), st.data())
def test_mutated_field_is_rejected_or_gives_a_valid_scene(file, data):
    document = parent = json.loads(file.read_bytes())
    while True:
        key = data.draw(
            st.sampled_from(list(parent if isinstance(parent, dict) else range(len(parent))))
        )
        if not (
            parent[key] and isinstance(parent[key], dict | list) and data.draw(st.integers(0, 4))
        ):
            break
        parent = parent[key]
    invalid_values = [
        None,
        True,
        -1,
        0,
        2,
        9,
        0.5,
        10**400,
        1e99,
        float("nan"),
        "",
        "own",
        "hamming",
        [],
        [[]],
        {},
    ]
    parent[key] = data.draw(st.sampled_from(invalid_values))
    try:
        scene = sharing.from_file(json.dumps(document).encode())
    except ValueError as error:
        assert str(error).startswith(("It ", "The "))
        return
    fits = [create_displayed_fit(scene, index) for index in range(len(scene.models))]
    assert build_verdict(fits[0]).headline and compute_curve(scene)
    assert not scene.on_board or json.dumps(
        msgspec.to_builtins(draw_board(fits, 32)), allow_nan=False
    )
