"""Static checks of knnviz/frontend: its generated types and its dependency rules."""

import re
from graphlib import TopologicalSorter

import pytest

from tests import generate_js_types
from tests.server import ROOT

FRONTEND = (ROOT / "knnviz/frontend").resolve()
SOURCES = {path: path.read_text(encoding="utf-8") for path in sorted(FRONTEND.rglob("*.js"))}

# A module may import only from its own directory and from those listed after it.
APP_LAYERS = ["main.js", "teacher", "components", "board", "sync", "streamlit", "persistence"]
ALLOWED_IMPORTS = {layer: {*APP_LAYERS[index:], "shared"} for index, layer in enumerate(APP_LAYERS)}
ALLOWED_IMPORTS |= {layer: {layer, "shared"} for layer in ("student", "deployment_check", "shared")}
ALLOWED_IMPORTS["standalone"] = {"standalone", "board", "sync", "shared"}

STREAMLIT_INTERNALS = re.compile(
    r"st-key-|\bst[A-Z]\w+|data-stale|data-test-|dataset\.test[A-Z]|role\W+(?:dialog|listbox)"
    r"|_stcore|WebSocket"
)


def get_layer(path):
    return path.relative_to(FRONTEND).parts[0]


def find_imports(path):
    """Return the paths of the modules that `path` imports, including those for JSDoc types."""
    specifiers = re.findall(r'(?:from |import[ (])"(\.[^"]+)"', SOURCES[path])
    return {(path.parent / specifier).resolve() for specifier in specifiers}


def test_generated_types_are_up_to_date():
    committed = generate_js_types.OUTPUT_PATH.read_text(encoding="utf-8")
    assert committed == generate_js_types.generate_source(), "python -m tests.generate_js_types"


@pytest.mark.parametrize("layer", ALLOWED_IMPORTS)
def test_directory_imports_only_lower_layers(layer):
    imports = [find_imports(path) for path in SOURCES if get_layer(path) == layer]
    assert imports
    assert set(map(get_layer, set().union(*imports))) <= ALLOWED_IMPORTS[layer]


def test_every_directory_has_a_layer():
    assert set(map(get_layer, SOURCES)) == set(ALLOWED_IMPORTS)


def test_modules_have_no_import_cycle():
    graph = {path: find_imports(path) for path in SOURCES}
    assert set(TopologicalSorter(graph).static_order()) == set(SOURCES)


def test_only_streamlit_directory_uses_streamlit_internals():
    paths = [path for path, source in SOURCES.items() if STREAMLIT_INTERNALS.search(source)]
    assert [path.name for path in paths if get_layer(path) != "streamlit"] == []
    assert paths
