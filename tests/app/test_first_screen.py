"""The playground's first screen: its definition of kNN, its thumbnails and its imports."""

import re
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest

from knnviz.data.catalog import BOARD_TITLES, FEATURED, GROUPS, get_short_title
from knnviz.drawing import palette
from knnviz.drawing.thumbnails import SIDE, render_thumbnail
from tests.app.conftest import MAIN_SCRIPT
from tests.scenes import generate_scene


def find_galleries(app):
    return [pills for pills in app.pills if pills.key.startswith("sets-")]


def test_each_thumbnail_loads_and_selects_its_data_set(run_app):
    app = run_app()
    assert [len(pills.options) for pills in find_galleries(app)] == [len(FEATURED)]
    for name, title in BOARD_TITLES.items():
        app.session_state["section-More data sets"] = True
        [pills] = [
            gallery
            for gallery in find_galleries(app.run())
            if get_short_title(name) in gallery.options
        ]
        pills.set_value(name)
        app.session_state["section-More data sets"] = True
        assert not app.run().exception
        assert app.session_state["session"].scene.source.name == name
        assert [gallery.value for gallery in find_galleries(app) if gallery.value] == [name]
        assert f"Data: **{title}**" in [text.value for text in app.markdown]


def test_group_titles_match_their_data_sets():
    assert not any(generate_scene(name).is_regression for name in GROUPS["Classes"])
    assert all(generate_scene(name).is_regression for name in GROUPS["Regression"])
    assert GROUPS["Real data"] == ["iris", "gapminder", "tips"]


@pytest.mark.parametrize(
    ("name", "pattern"), [("moons", "class .* vote"), ("wave", "value .* mean")]
)
def test_definition_matches_task(run_app, name, pattern):
    bodies = [element.proto.body for element in run_app(generate_scene(name)).get("html")]
    assert any(re.search(f"kNN predicts the {pattern}", body) for body in bodies)


def test_thumbnail_has_point_positions_and_colors():
    scene, paths = generate_scene("iris"), ElementTree.fromstring(render_thumbnail("iris"))
    low, high = np.array(scene.ranges).T
    dots = {path.get("stroke"): re.findall(r"M(\d+) (\d+)", path.get("d")) for path in paths}
    for slot, _ in scene.classes:
        x, y = np.array(dots[palette.get_color(slot)], float).T / SIDE
        expected = (scene.points.X[scene.points.y == slot] - low) / (high - low)
        assert np.column_stack([x, 1 - y]) == pytest.approx(expected, abs=0.51 / SIDE)


@pytest.mark.skipif(sys.version_info < (3, 15), reason="Lazy imports need Python 3.15.")
def test_the_first_run_imports_only_its_own_page_and_panel():
    code = (
        "import sys; from streamlit.testing.v1 import AppTest;"
        f"assert not AppTest.from_string({MAIN_SCRIPT!r}).run(timeout=60).exception; "
        "print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {name for name in modules if re.match(r"knnviz\.app\.(pages|panels)\.", name)} == {
        "knnviz.app.pages.playground",
        "knnviz.app.panels.tabs",
        "knnviz.app.panels.curve",
    }
    assert "knnviz.app.dialogs.writer" not in modules
    assert not {"scipy", "pandas"} & set(modules)


def test_featured_thumbnails_are_small_and_skip_pandas():
    assert sum(len(render_thumbnail(name)) for name in FEATURED) < 8000
    code = (
        "import sys; from knnviz.drawing.thumbnails import render_thumbnail;"
        f"[*map(render_thumbnail, {FEATURED})]; assert 'pandas' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.skipif(sys.version_info < (3, 15), reason="Lazy imports need Python 3.15.")
def test_lesson_scenes_load_without_pandas():
    code = (
        "import sys; from knnviz.lessons.course import load_builtin_lessons as load;"
        "assert all(step.scene for lesson in load().values() for step in lesson.steps);"
        "assert 'pandas' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
